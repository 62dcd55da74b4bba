"""Telling a user's data from a site's structure."""

from msgspec import Struct


class Vocabulary(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a site's captures said, as hashes. Whatever is shared is checked against it."""

    data: frozenset[int] = frozenset()
    """String values in answers and requests, keys of maps, and the cells of a page's records."""
    site: frozenset[int] = frozenset()
    """Words of the site's own scripts, and of the navigation and forms of its pages."""
