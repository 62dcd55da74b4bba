"""Path templates. `{name}` is a segment or a part of one, and `{name+}` one or more. The rest is percent-encoded."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import quote, unquote

PLACEHOLDER = re.compile(r"\{([^{}/+]*)(\+?)\}")


def encode_segment(text: str) -> str:
    return quote(text, safe="@:+,=!$&'()*~;")


def canonical_segment(segment: str) -> str:
    """A template's segment, with the text around its placeholders percent-encoded as a route has it."""
    pieces = re.split(r"(\{[^{}/]*\})", segment)
    return "".join(text if number % 2 else encode_segment(unquote(text)) for number, text in enumerate(pieces))


def parameter_names(template: str) -> list[str]:
    return [name for name, _ in PLACEHOLDER.findall(template)]


def anonymous(template: str) -> str:
    """The template without its parameter names: `/users/{}/files/{+}`."""
    return PLACEHOLDER.sub(r"{\2}", template)


def match(template: str, path: str) -> dict[str, str] | None:
    """The parameters' decoded values, if the URL path fits the template. A trailing slash makes no difference."""
    found = _pattern(template).fullmatch(_canonical_path(path))
    return dict(zip(parameter_names(template), _decoded(template, found), strict=True)) if found else None


def part_values(frame: str, segment: str) -> list[str]:
    """The values in a decoded segment that fits a one-segment template, such as `Kilns({})`."""
    found = _pattern(frame).fullmatch(encode_segment(segment))
    return _decoded(frame, found) if found else []


@lru_cache(maxsize=16)  # One path is usually tried on many templates in a row.
def _canonical_path(path: str) -> str:
    return "/".join(encode_segment(unquote(segment)) for segment in path.split("/"))


def _decoded(template: str, found: re.Match[str]) -> list[str]:
    pairs = zip(PLACEHOLDER.finditer(template), map(unquote, found.groups()), strict=True)
    return [value.replace("''", "'") if _neighbours(each) == "''" else value for each, value in pairs]


def _neighbours(placeholder: re.Match[str]) -> str:
    """The characters on either side of it, within its segment."""
    text = f"/{placeholder.string}/"
    return (text[placeholder.start()] + text[placeholder.end() + 1]).replace("/", "")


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
        if _neighbours(placeholder) == "''":  # OData doubles a quote within a string.
            return quote(values[name].replace("'", "''"), safe="'")
        if _neighbours(placeholder) and not spans:
            return quote(values[name], safe="@:")
        return "/".join(map(encode_segment, segments))

    return PLACEHOLDER.sub(encoded, template)
