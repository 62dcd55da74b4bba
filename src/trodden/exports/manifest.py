"""The manifest, laid out for reading."""

from trodden.model.site import SiteMap
from trodden.sharing.manifest import manifest_of


def as_json(screened: SiteMap) -> str:
    return f"{manifest_of(screened).readable()}\n"
