"""What a list's row holds for an action on its object: the token in its Delete link, or the values for a dialog."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from trodden.engine.wrapper import part_of_url

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode


class CellSpot(NamedTuple):
    """Where a value is in markup."""

    selector: str
    attribute: str = ""
    """Empty for the element's text."""
    part: str = ""
    """`?name` or `/-1` for a part of a URL, or a frame such as `post-{}`."""

    def read(self, node: "LexborNode") -> str | None:
        text = node.attrs.sget(self.attribute) if self.attribute else node.text().strip()
        if self.part.startswith(("?", "/")):
            return part_of_url(text, self.part)
        found = re.fullmatch(re.escape(self.part or "{}").replace(r"\{\}", "(.*)"), text, re.DOTALL)
        return found[1] if found else None


class Cell(NamedTuple):
    """A value of the row that has an object's id."""

    key: CellSpot
    """Where each row has its id."""
    height: int
    """How far above that element the row is."""
    value: CellSpot

    @classmethod
    def at(cls, path: Sequence[str]) -> "Cell":
        return cls(CellSpot(*path[:3]), int(path[3]), CellSpot(*path[4:]))

    @property
    def path(self) -> tuple[str, ...]:
        """The cell as a producer's path has it."""
        return *self.key, str(self.height), *self.value

    def row_in(self, tree: "LexborHTMLParser", id_: str) -> "LexborNode | None":
        row = next((node for node in tree.css(self.key.selector) if self.key.read(node) == id_), None)
        for _ in range(self.height):
            row = row and row.parent
        return row

    def value_in(self, row: "LexborNode") -> str | None:
        node = row.css_first(self.value.selector)
        return None if node is None else self.value.read(node)
