"""What an expression can be known to be. It evaluates to a few alternatives, and to none if it is null or undefined."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby, islice, product

from tree_sitter import Node

from trodden.model.route import Encoding

MAX_ALTERNATIVES = 8
MAX_TEXT_LENGTH = 100_000
MAX_TEXT_PARTS = 200


@dataclass(frozen=True, slots=True)
class Hole:
    """A value that is only known when the script runs."""

    name: str = ""
    reference: str = ""
    owner: Node | None = None
    """The function from whose parameters it comes."""
    spans: bool = False
    """It was split at slashes, so it can hold some."""
    base: "Values" = ()
    """The base URL that it was made with, which makes it an HTTP client."""


@dataclass(frozen=True, slots=True)
class Text:
    """A string, or a number or boolean as it would be spelled in one."""

    parts: tuple[str | Hole, ...]
    type: str = "string"

    @property
    def known(self) -> str:
        return "".join(piece for piece in self.parts if isinstance(piece, str))

    @property
    def holes(self) -> list[Hole]:
        return [piece for piece in self.parts if isinstance(piece, Hole)]


@dataclass(eq=False, slots=True)
class Frame:
    """One call of a function. A parameter that no frame covers is a hole."""

    function: Node | None = None
    arguments: "tuple[Values, ...]" = ()
    this: "Value | None" = None
    outer: "Frame | None" = None
    memo: "dict[int, Values]" = field(default_factory=dict)


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    """An object. Its fields are evaluated when they are asked for."""

    fields: dict[str, tuple[Node, Frame]]
    node: Node
    encoding: Encoding | None = None
    """How it was serialised, if it was."""


@dataclass(frozen=True, eq=False, slots=True)
class Items:
    values: "tuple[Values, ...]"


@dataclass(frozen=True, slots=True)
class Function:
    node: Node
    frame: Frame
    this: "Value | None" = None


@dataclass(frozen=True, slots=True)
class Instance:
    """A class, or an object of it."""

    node: Node
    frame: Frame
    arguments: "tuple[Values, ...] | None" = None


type Value = Hole | Text | Record | Items | Function | Instance
type Values = tuple[Value, ...]

UNKNOWN: Values = (Hole(),)


def literal(text: str, type: str = "string") -> Values:
    return (Text((text,) if text else (), type),)


def either(alternatives: Iterable[Values]) -> Values:
    return tuple(islice(dict.fromkeys(value for values in alternatives for value in values), MAX_ALTERNATIVES))


def only[T](kind: type[T], values: Values) -> list[T]:
    return [value for value in values if isinstance(value, kind)]


def constant(values: Values) -> str | None:
    """The text, if there is no doubt about it."""
    match values:
        case (Text() as text,) if not text.holes:
            return text.known
    return None


def as_text(value: Value) -> Text:
    match value:
        case Text():
            return value
        case Hole():
            return Text((value,))
        case Record(encoding="form"):
            return Text(("".join(f"{key}=&" for key in value.fields) or "&",))
    return Text((Hole(),))


def concatenated(pieces: Iterable[Values]) -> Values:
    texts = [Text(())]
    for piece in pieces:
        pairs = islice(product(texts, map(as_text, piece or UNKNOWN)), MAX_ALTERNATIVES)
        texts = list(dict.fromkeys(_joined(left, right) for left, right in pairs))
        if any(len(text.parts) > MAX_TEXT_PARTS or len(text.known) > MAX_TEXT_LENGTH for text in texts):
            return UNKNOWN
    return tuple(texts)


def separated(pieces: Iterable[Values], separator: Values) -> Values:
    return concatenated([each for piece in pieces for each in (separator, piece)][1:])


def _joined(left: Text, right: Text) -> Text:
    parts: list[str | Hole] = []
    for is_known, run in groupby((*left.parts, *right.parts), lambda piece: isinstance(piece, str)):
        pieces = list(run)
        parts += ["".join(map(str, pieces))] if is_known else pieces
    return Text(tuple(parts))


def has_path(values: Values) -> bool:
    return any("/" in text.known for text in only(Text, values))


def is_blank(value: Value) -> bool:
    """Whether it is an empty string or a number, as a variable holds until it gets its real value."""
    return isinstance(value, Text) and (not value.parts or value.type != "string")
