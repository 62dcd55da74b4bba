"""Writing Python source. Whatever a site said comes out as a string literal, or as a name of plain letters."""

import keyword
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trodden.engine.jsonpath import Json
from trodden.model.words import split_words

WIDTH = 120
INDENT = "    "
TYPE_NAMES = frozenset({"bool", "bytes", "dict", "float", "int", "list", "object", "str", "tuple"})
"""A field, argument or method of such a name would hide the type from the annotations after it."""

type Code = str | Bracketed


class Bracketed(NamedTuple):
    """On one line if that fits, and else an item a line."""

    opening: str
    items: Sequence[Code]
    closing: str


class Names:
    """Hands out each name once."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {*reserved, *keyword.kwlist, *TYPE_NAMES}

    def take(self, *wishes: str) -> str:
        numbered = (f"{wishes[-1].rstrip('_')}{number}" for number in range(2, len(self._taken) + 3))
        name = next(name for names in (wishes, numbered) for name in names if name not in self._taken)
        self._taken.add(name)
        return name

    def snake(self, text: str, fallback: str) -> str:
        name = snake_case(text, fallback)
        return self.take(name, f"{name}_")


def snake_case(text: str, fallback: str) -> str:
    name = "_".join(word for word in split_words(text) if word.isascii())
    return name if name[:1].isalpha() else f"{fallback}_{name}".rstrip("_")


def pascal_case(text: str, fallback: str) -> str:
    return snake_case(text, fallback).title().replace("_", "")


def lines(code: Code, indent: str = "", after: str = "") -> list[str]:
    flat = indent + _flat(code) + after
    if isinstance(code, str) or (len(flat) <= WIDTH and "\n" not in flat):
        return [flat]
    inner = [line for item in code.items for line in lines(item, indent + INDENT, ",")]
    return [indent + code.opening, *inner, indent + code.closing.removeprefix(",") + after]


def _flat(code: Code) -> str:
    return code if isinstance(code, str) else code.opening + ", ".join(map(_flat, code.items)) + code.closing


def prefixed(text: str, code: Code) -> Code:
    return text + code if isinstance(code, str) else code._replace(opening=text + code.opening)


def call(function: str, *arguments: Code, **keywords: Code | None) -> Bracketed:
    named = [prefixed(f"{name}=", value) for name, value in keywords.items() if value is not None]
    return Bracketed(f"{function}(", [*arguments, *named], ")")


def mapping(entries: Iterable[tuple[str, Code]]) -> Bracketed:
    return Bracketed("{", [prefixed(f"{string(key)}: ", value) for key, value in entries], "}")


def literal(value: Json) -> Code:
    """For JSON, and for tuples of text."""
    match value:
        case str():
            return _long_string(value) if "\n" in value else string(value)
        case dict():
            return mapping((key, literal(child)) for key, child in value.items())
        case list():
            return Bracketed("[", [*map(literal, value)], "]")
        case tuple():
            return f"({', '.join(map(string, value))}{',' * (len(value) == 1)})"
    return repr(value)


def string(text: str) -> str:
    return f'"{_escaped(text)}"'


def docstring(paragraphs: Sequence[str], indent: str = "") -> list[str]:
    wrapped = (textwrap.wrap(" ".join(text.split()), WIDTH - len(indent) - 6) for text in paragraphs if text.strip())
    text = "\n\n".join("\n".join(paragraph) for paragraph in wrapped)
    return textwrap.indent(_long_string(f"{text}\n" if "\n" in text else text), indent).split("\n")


def _long_string(text: str) -> str:
    # Tools such as mypy take orders from a line that starts with "#", even inside a string.
    return '"""' + re.sub(r"(?m)^#", r"\\x23", "\n".join(map(_escaped, text.split("\n")))) + '"""'


def _escaped(text: str) -> str:
    return "".join('\\"' if character == '"' else repr(character)[1:-1] for character in text)
