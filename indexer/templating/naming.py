"""A finished walk, written as a template."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trodden.content.names import stems
from trodden.content.spelling import is_api_prefix
from trodden.content.verbs import ASKING, CHANGING
from trodden.indexer.templating.walkers import Parameter, Walker, is_placeholder
from trodden.model.evidence import Shape
from trodden.model.site import Pin
from trodden.model.templates import PLACEHOLDER

_VERBS = CHANGING | ASKING
_NAMES_OF_MASKS = {"{date}": "date", "{secret}": "secret"}


class Template(NamedTuple):
    path: str
    """Without a trailing slash."""
    parameters: tuple[Parameter, ...]

    def parameter_at(self, position: int, length: int | None = None) -> str | None:
        """The parameter that covers the segment or, given a length, exactly those segments."""
        covering = (each for each in self.parameters if each.start <= position < each.end)
        exact = (each for each in covering if length is None or (each.start, each.end) == (position, position + length))
        return next((each.name for each in exact), None)

    def named_like(self, other: "Template") -> "Template":
        """A route has one name for a parameter, though its calls may suggest several."""
        pairs = zip(self.parameters, other.parameters, strict=True)
        return Template(other.path, tuple(mine._replace(name=theirs.name) for mine, theirs in pairs))


def template_of(walker: Walker) -> Template:
    pieces: list[str] = []
    names: list[str] = []
    done = 0
    for parameter in walker.parameters:
        pieces += walker.shape.segments[done : parameter.start]
        names.append(parameter_name(parameter.name or _by_spelling(walker, parameter), pieces, names))
        pieces.append(f"{{{names[-1]}{'+' if parameter.spans else ''}}}")
        done = parameter.end
    named = tuple(each._replace(name=name) for each, name in zip(walker.parameters, names, strict=True))
    return Template("/" + "/".join((*pieces, *walker.shape.segments[done:])), named)


def pinned_template(pin: Pin, shape: Shape) -> Template:
    pieces = pin.path.strip("/").split("/")
    surplus = len(shape.segments) - len(pieces)
    parameters, position = [], 0
    for piece in pieces:
        placeholder = PLACEHOLDER.fullmatch(piece)
        spans = bool(placeholder and placeholder.group(2))
        length, surplus = (1 + surplus, 0) if spans else (1, surplus)
        if placeholder:
            parameters.append(Parameter(position, position + length, spans, placeholder.group(1), "a person pinned it"))
        position += length
    return Template(pin.path.rstrip("/") or "/", tuple(parameters))


def parameter_name(hint: str, before: Sequence[str], taken: Iterable[str]) -> str:
    """`id` after `orders` is `order_id`, and after `orders/edit` too."""
    nouns = (_noun(segment) for segment in reversed(before[-2:]) if segment not in _VERBS)
    noun = next(nouns, "")
    is_bare = hint in ("id", "name", "key", "number", "uuid")
    name = f"{noun}_{hint}" if noun and is_bare else hint
    used = set(taken)
    candidates = (name, f"{noun}_{name}" if noun else name, *(f"{name}_{number}" for number in range(2, len(used) + 3)))
    return next(candidate for candidate in candidates if candidate not in used)


def _by_spelling(walker: Walker, parameter: Parameter) -> str:
    word = walker.shape.segments[parameter.start]
    return "path" if parameter.spans else _NAMES_OF_MASKS.get(word, "id" if is_placeholder(word) else "name")


def _noun(segment: str) -> str:
    if is_placeholder(segment) or is_api_prefix(segment) or not segment.isascii() or not segment[:1].isalpha():
        return ""
    *qualifiers, head = stems(segment)
    return "_".join((*qualifiers, head))
