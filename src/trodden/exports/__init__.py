"""A site in the forms that people take away. Each is written from the screened site, so none holds its user's data."""

import pkgutil
from typing import NamedTuple

from trodden.model.errors import BadInput
from trodden.model.site import SiteMap


class Format(NamedTuple):
    writer: str
    """`module:function` in this package, from a `SiteMap` to text. It is imported when it is first used."""
    media_type: str
    suffix: str


FORMATS = {
    "openapi": Format("openapi:as_json", "application/json", ".openapi.json"),
    "openapi-yaml": Format("openapi:as_yaml", "application/yaml", ".openapi.yaml"),
    "manifest": Format("manifest:as_json", "application/json", ".manifest.json"),
    "python": Format("python.module:as_module", "text/x-python", "_client.py"),
    "skill": Format("skill:as_skill", "text/markdown", ".SKILL.md"),
    "harness": Format("harness:as_harness", "application/yaml", ".harness.yaml"),
}


def written(screened: SiteMap, format_name: str) -> str:
    """Pass what `trodden.sharing.screening.sources.screened_site` gives, or a site from the registry."""
    if format_name not in FORMATS:
        raise BadInput(f"There is no such format. Choose one of: {', '.join(FORMATS)}.")
    text: str = pkgutil.resolve_name(f"{__name__}.{FORMATS[format_name].writer}")(screened)
    return text
