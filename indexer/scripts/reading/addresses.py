"""From a URL with holes to a template and the keys of its query."""

import re

from trodden.engine.templates import PLACEHOLDER, encode_segment
from trodden.indexer.scripts.javascript.values import Hole, Text
from trodden.model.scripts import Address

MAX_URL_LENGTH = 400
MAX_SEGMENTS = 16

_HOLE = "\0"
_ORIGIN = re.compile(r"(?:https?:|\0:?)?//[^/?#]*(?<=[^/])")
_MARKER = re.compile(
    r"(?:\$?\{\{?\+?([\w.-]*)[*?]?\}\}?|[:$]([A-Za-z_]\w*)(?:\(.*\))?[?*+]?|<(?:\w+:)?(\w+)>|\[(\w+)\]|%[sd])"
)
_LITERAL = re.compile(r"[\w~@$-][\w.~@:$-]*|\.well-known", re.ASCII)
_QUERY_KEY = re.compile(r"[?&]([A-Za-z_$][\w.\[\]-]*)=")
_QUERY_NAME = re.compile(r"(query|search|url)_?(string|params?)|qs|params", re.IGNORECASE)
_BASE_NAME = re.compile(r"(url|base|prefix|root|endpoint|version|base_?path)$", re.IGNORECASE)
_LEADING_METHOD = re.compile(r"(GET|POST|PUT|PATCH|DELETE|HEAD)(?: +|: *(?=/))")
_MEDIA_TYPE = re.compile(r"(application|text|image|audio|video|multipart|font)/[\w.+-]+")


def address_of(url: Text) -> Address | None:
    """The URL's base and template. None for text that is no URL, or whose holes are no whole segments."""
    spelled = _spelled(url)
    if len(spelled) > MAX_URL_LENGTH or _MEDIA_TYPE.fullmatch(spelled) or spelled.count(_HOLE) != len(url.holes):
        return None
    path, holes = re.split(r"[?#&]|[\w.\[\]-]+=&", spelled, maxsplit=1)[0], url.holes
    origin = ""
    base: list[str] = []
    # `${a}//b` is a base with a slash too many, not an origin.
    if (found := _ORIGIN.match(path)) and not re.match(r"\0//[^\0]", path):
        path, unknown = path[found.end() :], found[0].count(_HOLE)
        origin, base, holes = ("", ["//"], holes[unknown:]) if unknown else (found[0], [], holes)
    while path.startswith(_HOLE) or (path.startswith(f"/{_HOLE}") and base and _is_shared(holes[0])):
        base.append(holes.pop(0).reference)
        path = path.removeprefix("/")[1:]
    rooted = path.startswith("/")
    segments = [segment for segment in path.split("/") if segment not in ("", ".", "..")]
    if len(segments) > MAX_SEGMENTS:
        return None
    template = []
    for index, segment in enumerate(segments):
        own = [holes.pop(0) for _ in range(segment.count(_HOLE))]
        if (spelling := _segment(segment, own, is_last=index == len(segments) - 1)) is None:
            return None
        template.append(spelling)
    ending = "/" if path.endswith("/") and template else ""
    return Address(tuple(base), origin + "/" * rooted + "/".join(template) + ending)


def split_method(url: Text) -> tuple[str, Text]:
    """The method of `POST /a` or `POST:/a`, and the URL without it. The method is empty for any other text."""
    first = url.parts[0] if url.parts else ""
    if isinstance(first, str) and (found := _LEADING_METHOD.match(first)):
        return found[1], Text((first[found.end() :], *url.parts[1:]))
    return "", url


def query_keys(url: Text) -> list[str]:
    return _QUERY_KEY.findall(_spelled(url))


def literal_segments(address: Address) -> list[str]:
    return [segment for segment in address.path.split("/") if segment and not PLACEHOLDER.fullmatch(segment)]


def _spelled(url: Text) -> str:
    return "".join(piece if isinstance(piece, str) else _HOLE for piece in url.parts)


def _is_shared(hole: Hole) -> bool:
    """Whether it is a second part of the base, as in `${origin}/${apiPrefix}/users`."""
    return bool(_BASE_NAME.search(hole.name)) or ("#" in hole.reference and not hole.reference.endswith("()"))


def _segment(text: str, holes: list[Hole], *, is_last: bool) -> str | None:
    if not holes:
        if marker := _MARKER.fullmatch(text):
            return _placeholder(next(filter(None, marker.groups()), ""), spans=text.startswith("{+"))
        return encode_segment(text) if _LITERAL.fullmatch(text) else None
    if is_last and text == _HOLE and _QUERY_NAME.fullmatch(holes[0].name):
        return ""
    if re.fullmatch(r"\0[\0.,:@_-]*", text):
        return _placeholder(holes[0].name, spans=holes[0].spans)
    # What follows the last word without a slash is its query. Elsewhere, a hole beside a word could be anything.
    word = text.rstrip(_HOLE)
    if is_last and _HOLE not in word and word[-1] not in "-_.:@":
        return _segment(word, [], is_last=True)
    return None


def _placeholder(name: str, *, spans: bool) -> str:
    name = re.sub(r"\W", "_", name, flags=re.ASCII)
    return f"{{{name if name.isidentifier() else ''}{'+' * spans}}}"
