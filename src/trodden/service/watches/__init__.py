"""Watching a list, or whether a site's reads still work, and telling what has changed since the last check."""
