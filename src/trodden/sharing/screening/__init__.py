"""Removing the user's data from a site. Every manifest and every export starts from `shareable.shareable`."""
