"""The manifest, laid out for reading."""

from core.model.site import SiteMap
from workers.publishing.manifest import manifest_of


def as_json(screened: SiteMap) -> str:
    return f"{manifest_of(screened).readable()}\n"
