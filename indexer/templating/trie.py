"""The trie of an origin's paths, and the state of the walk down it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from trodden.engine.templates import PLACEHOLDER, anonymous, canonical_segment, part_values
from trodden.model.declared import Declared
from trodden.model.evidence import WHOLE, Clue, Shape
from trodden.model.route import ANY_METHOD


class Parameter(NamedTuple):
    start: int
    end: int
    spans: bool
    name: str
    """Empty where nothing names it."""
    reason: str
    frame: str = ""
    """Where it takes a part of a segment: that segment, with `{}` for each part."""
    part: int = WHOLE

    def value_in(self, segments: tuple[str, ...]) -> str:
        """Its value in a call's decoded segments."""
        if not self.frame:
            return "/".join(segments[self.start : self.end])
        return "".join(part_values(self.frame, segments[self.start])[self.part : self.part + 1])

    def spelling_in(self, shape: Shape) -> str:
        """The mask, such as `{number}`, or else the word that the shape has where it begins."""
        word = shape.segments[self.start]
        masks = [found[0] for found in PLACEHOLDER.finditer(word)]
        return masks[self.part] if self.frame and anonymous(word) == self.frame else word


class Walker(NamedTuple):
    """A shape, and how far along its path the walk has come."""

    shape: Shape
    position: int = 0
    parameters: tuple[Parameter, ...] = ()

    @property
    def rest(self) -> tuple[str, ...]:
        return self.shape.segments[self.position :]

    @property
    def clues(self) -> list[Clue]:
        return [clue for clue in self.shape.clues if clue.position == self.position and clue.part == WHOLE]

    @property
    def part_clues(self) -> list[Clue]:
        return [clue for clue in self.shape.clues if clue.position == self.position and clue.part != WHOLE]

    @property
    def follows_parameter(self) -> bool:
        return bool(self.parameters) and self.parameters[-1].end == self.position

    def past_literal(self) -> Self:
        return self._replace(position=self.position + 1)

    def past(self, parameter: Parameter) -> Self:
        return self._replace(position=parameter.end, parameters=(*self.parameters, parameter))


class DeclaredPath(NamedTuple):
    """What remains of a declared template that has fitted the path so far."""

    route: Declared
    rest: tuple[str, ...]

    def fits(self, walker: Walker, span: int = 1) -> bool:
        """Whether it is the template of that very call, with its next placeholder taking so many segments."""
        rest = walker.rest[span:]
        return (
            self.route.method in (walker.shape.method, ANY_METHOD)
            and len(self.rest) - 1 == len(rest)
            and all(is_placeholder(mine) or mine == theirs for mine, theirs in zip(self.rest[1:], rest, strict=True))
        )

    @property
    def name(self) -> str:
        return self.rest[0].strip("{+}")


@dataclass(frozen=True)
class TrieNode:
    """The walkers at one node of the trie, by the segment that comes next."""

    groups: dict[str, list[Walker]]
    declared: list[DeclaredPath]

    @classmethod
    def of(cls, walkers: Iterable[Walker], declared: list[DeclaredPath]) -> Self:
        groups: dict[str, list[Walker]] = defaultdict(list)
        for walker in walkers:
            groups[walker.rest[0]].append(walker)
        return cls(dict(sorted(groups.items())), [path for path in declared if path.rest])

    def without(self, words: Container[str]) -> Self:
        return type(self)({word: group for word, group in self.groups.items() if word not in words}, self.declared)

    @cached_property
    def declared_words(self) -> set[str]:
        return {path.rest[0] for path in self.declared if "{" not in path.rest[0]}

    @cached_property
    def declared_placeholders(self) -> list[DeclaredPath]:
        return [path for path in self.declared if is_placeholder(path.rest[0])]

    def walkers(self, words: Iterable[str]) -> Iterator[Walker]:
        return (walker for word in words for walker in self.groups[word])

    def declared_past(self, word: str | None) -> list[DeclaredPath]:
        """Past that word, or past a parameter."""
        declared = (
            self.declared_placeholders if word is None else (each for each in self.declared if each.rest[0] == word)
        )
        return [DeclaredPath(path.route, path.rest[1:]) for path in declared]


def declared_paths(declared: Iterable[Declared], origin: str) -> list[DeclaredPath]:
    return [
        DeclaredPath(route, tuple(map(canonical_segment, segments)))
        for route in declared
        if route.origin == origin and route.kind == "api" and (segments := route.path.strip("/").split("/")) != [""]
    ]


def is_placeholder(segment: str) -> bool:
    return PLACEHOLDER.fullmatch(segment) is not None
