"""The manifest, laid out for reading."""

import msgspec

from core.model.site import SiteMap
from workers.publishing.manifest import manifest_of


def as_json(screened: SiteMap) -> str:
    return f"{msgspec.json.format(manifest_of(screened).canonical(), indent=2).decode()}\n"
