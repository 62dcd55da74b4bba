"""A finished walk, written as a template."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trodden.content.names import stems
from trodden.content.spelling import is_api_prefix
from trodden.content.verbs import ASKING, CHANGING
from trodden.engine.templates import PLACEHOLDER, anonymous, parameter_names
from trodden.indexer.templating.trie import Parameter, Walker, is_placeholder
from trodden.model.evidence import WHOLE, Shape
from trodden.model.site import Pin

_VERBS = CHANGING | ASKING
_DATE = re.compile(r"(19|20)\d\d/(0[1-9]|1[0-2])(/[0-3]\d)?")
_NAMES_OF_MASKS = {"{key}": "key", "{date}": "date", "{secret}": "secret"}


class Template(NamedTuple):
    path: str
    """Without a trailing slash."""
    parameters: tuple[Parameter, ...]

    def parameter_at(self, position: int, length: int | None = None, part: int = WHOLE) -> str | None:
        """The parameter that covers the segment or, given a length, exactly those segments or that part."""
        covering = (each for each in self.parameters if each.start <= position < each.end)
        spot = (position, position + (length or 0), part)
        return next(
            (each.name for each in covering if length is None or (each.start, each.end, each.part) == spot), None
        )

    def named_like(self, path: str) -> "Template":
        """The template with the parameter names of `path`, which must differ from its own in nothing else."""
        pairs = zip(self.parameters, parameter_names(path), strict=True)
        return Template(path, tuple(mine._replace(name=name) for mine, name in pairs))


def template_of(walker: Walker) -> Template:
    pieces: list[str] = []
    names: list[str] = []
    done = 0
    for parameter in walker.parameters:
        pieces += walker.shape.segments[done : parameter.start]
        if parameter.part <= 0:
            pieces.append(parameter.frame or "{}")
        before = [*pieces[:-1], *filter(None, [re.split(r"[(;{]", pieces[-1])[0]])]
        hint = _date_part(walker, parameter) or parameter.name or _by_spelling(walker, parameter)
        names.append(parameter_name(hint, before, names))
        pieces[-1] = pieces[-1].replace("{}", f"{{{names[-1]}{'+' if parameter.spans else ''}}}", 1)
        done = parameter.end
    named = tuple(each._replace(name=name) for each, name in zip(walker.parameters, names, strict=True))
    return Template("/" + "/".join((*pieces, *walker.shape.segments[done:])), named)


def pinned_template(pin: Pin, shape: Shape) -> Template:
    pieces = pin.path.strip("/").split("/")
    surplus = len(shape.segments) - len(pieces)
    parameters, position, reason = [], 0, "a person pinned it"
    for piece in pieces:
        placeholder = PLACEHOLDER.fullmatch(piece)
        spans = bool(placeholder and placeholder.group(2))
        length, surplus = (1 + surplus, 0) if spans else (1, surplus)
        if placeholder:
            parameters.append(Parameter(position, position + length, spans, placeholder.group(1), reason))
        else:
            parts = enumerate(parameter_names(piece))
            parameters += (
                Parameter(position, position + 1, False, name, reason, anonymous(piece), n) for n, name in parts
            )
        position += length
    return Template(pin.path.rstrip("/") or "/", tuple(parameters))


def parameter_name(hint: str, before: Sequence[str], taken: Iterable[str]) -> str:
    """A name that is not taken. `id` after `orders` is `order_id`, and after `orders/edit` too."""
    nouns = (_noun(segment) for segment in reversed(before[-2:]) if segment not in _VERBS)
    noun = next(nouns, "")
    is_bare = hint in ("id", "name", "key", "number", "uuid")
    name = (
        "page"
        if (noun, hint) == ("page", "id") and before[-1] == "page"
        else f"{noun}_{hint}"
        if noun and is_bare
        else hint
    )
    qualified = [f"{noun}_{name}"] if noun and not name.startswith(noun) else []
    used = set(taken)
    nested = (f"{'sub_' * depth}{name}" for depth in range(1, len(used) + 2))
    return next(candidate for candidate in (name, *qualified, *nested) if candidate not in used)


def _date_part(walker: Walker, parameter: Parameter) -> str:
    """`year`, `month` or `day`, for one of a run of numbers that spell a date."""
    for offset, name in enumerate(("year", "month", "day")):
        start = parameter.start - offset
        runs = ["/".join(each.segments[start : start + max(2, offset + 1)]) for each in walker.shape.samples]
        if start >= 0 and runs and all(map(_DATE.fullmatch, runs)):
            return name
    return ""


def _by_spelling(walker: Walker, parameter: Parameter) -> str:
    word = parameter.spelling_in(walker.shape)
    return "path" if parameter.spans else _NAMES_OF_MASKS.get(word, "id" if is_placeholder(word) else "name")


def _noun(segment: str) -> str:
    if is_placeholder(segment) or is_api_prefix(segment) or not segment.isascii() or not segment[:1].isalpha():
        return ""
    *qualifiers, head = stems(re.split(r"[(;]", segment)[0])
    return "_".join((*qualifiers, head))
