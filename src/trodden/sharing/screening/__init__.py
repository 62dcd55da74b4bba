"""A site without its user in it. Every manifest and every export starts from `shareable.shareable`."""
