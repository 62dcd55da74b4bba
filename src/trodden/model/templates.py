"""Path templates. `{name}` is one whole segment, and `{name+}` is one or more. Literal segments are percent-encoded."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import quote, unquote

PLACEHOLDER = re.compile(r"\{([^{}/+]*)(\+?)\}")


def encode_segment(text: str) -> str:
    return quote(text, safe="@:+,=!$&'()*~;")


def parameter_names(template: str) -> list[str]:
    return [name for name, _ in PLACEHOLDER.findall(template)]


def anonymous(template: str) -> str:
    """The template without its parameter names: `/users/{}/files/{+}`."""
    return PLACEHOLDER.sub(r"{\2}", template)


def match(template: str, path: str) -> dict[str, str] | None:
    """The parameters' decoded values, if the URL path fits the template. A trailing slash makes no difference."""
    canonical = "/".join(encode_segment(unquote(segment)) for segment in path.split("/"))
    found = _pattern(template).fullmatch(canonical)
    return dict(zip(parameter_names(template), map(unquote, found.groups()), strict=True)) if found else None


@lru_cache(maxsize=4096)
def _pattern(template: str) -> re.Pattern[str]:
    pieces = PLACEHOLDER.split(template.rstrip("/"))
    groups = ["(.+?)" if plus else "([^/]+)" for plus in pieces[2::3]]
    return re.compile(
        "".join(re.escape(text) + group for text, group in zip(pieces[::3], [*groups, "/?"], strict=True))
    )


def fill(template: str, values: Mapping[str, str]) -> str:
    """The URL path for those values. Raises ValueError, naming the parameter, for one that would change the route."""

    def encoded(placeholder: re.Match[str]) -> str:
        name, spans = placeholder.groups()
        segments = values[name].strip("/").split("/") if spans else [values[name]]
        # Servers and clients resolve dot segments even when they are percent-encoded.
        if {".", "..", ""}.intersection(segments):
            raise ValueError(name)
        return "/".join(map(encode_segment, segments))

    return PLACEHOLDER.sub(encoded, template)
