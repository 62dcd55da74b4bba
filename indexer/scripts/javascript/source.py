"""A parsed script, the ways to find things in it, and the bounds on doing so."""

import re
import zlib
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

from tree_sitter import Node

from trodden.content.javascript import children, parse, unescape
from trodden.indexer.scripts.patterns import Patterns

MAX_STEPS = 3_000_000
MAX_STEPS_PER_ATTEMPT = 5_000
MAX_TREE_DEPTH = 500

FUNCTIONS = frozenset(
    {
        "arrow_function",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)
CLASSES = frozenset({"class", "class_declaration"})
CALLS = frozenset({"call_expression", "new_expression"})

# These two read the script backwards, where a match starts at a rare character and not at any letter.
_ASSIGNED = re.compile(rb"=(?<![=>]=)\+?\s?([\w$]++)")
_CALLED = re.compile(rb"\(\)?([\w$]++)")


class TooComplex(Exception):
    """Ends one attempt. What was found before it stands."""


class Source:
    def __init__(self, data: bytes) -> None:
        # The grammar takes `await(a).b()` for a call of a function named await. It has no such doubt about yield.
        self.data = data.replace(b"await(", b"yield(")
        self.root = parse(self.data)
        self._digest = zlib.crc32(data)
        self._parents: dict[int, Node] = {}
        self._way_down = [self.root]
        """To the node whose parent was last looked for. The next one is mostly near it."""
        self._steps = 0
        self._limit = MAX_STEPS

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Work on one spot, which is given up when it takes too many steps."""
        self._limit = min(MAX_STEPS, self._steps + MAX_STEPS_PER_ATTEMPT)
        with suppress(TooComplex):
            yield

    @property
    def exhausted(self) -> bool:
        return self._steps >= MAX_STEPS

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > self._limit:
            raise TooComplex

    def text(self, node: Node | None) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def key(self, node: Node | None) -> str:
        """A property's name, or a string's content."""
        return unescape(self.text(node)[1:-1]) if node and node.type == "string" else self.text(node)

    def reference(self, node: Node) -> str:
        """Stands for the node, and for nothing in any other script."""
        return f"@{self._digest:x}:{node.start_byte:x}"

    def at(self, position: int) -> Node:
        self.spend()
        node = self.root.descendant_for_byte_range(position, position + 1) or self.root
        self.parent(node)
        return node

    def matches(self, pattern: re.Pattern[bytes] | Patterns) -> Iterator[int]:
        """Where each match starts, for as long as there are steps left to look at it."""
        for found in pattern.finditer(self.data):
            if self.exhausted:
                return
            yield found.start()

    def parent(self, node: Node) -> Node:
        """The node's parent, or the root for itself. Tree-sitter walks down for each, so all it passes are cached."""
        if (wanted := node.id) not in self._parents:
            way, (start, end) = self._way_down, node.byte_range
            while len(way) > 1 and not way[-1].start_byte < start < end < way[-1].end_byte:
                way.pop()
            above = way[-1]
            while len(way) <= MAX_TREE_DEPTH:
                if above.id == wanted or (below := above.child_with_descendant(node)) is None:
                    break
                self._parents[below.id] = above
                way.append(above := below)
            else:
                self.spend(above.descendant_count // 50)
                raise TooComplex
        return self._parents.get(wanted, self.root)

    def ancestors(self, node: Node) -> Iterator[Node]:
        parents, root = self._parents, self.root.id
        while (identity := node.id) != root:
            node = parents.get(identity) or self.parent(node)
            yield node

    def enclosing(self, node: Node, types: frozenset[str]) -> Node | None:
        return next((above for above in self.ancestors(node) if above.type in types), None)

    def assigned(self, name: str, within: Node) -> Sequence[int]:
        """Where the name stands before `=` or `+=`."""
        return _within(self._assigned.get(name.encode(), ()), within)

    def called(self, name: str, within: Node) -> Sequence[int]:
        """Where the name stands before an opening bracket."""
        return _within(self._called.get(name.encode(), ()), within)

    @cached_property
    def _assigned(self) -> dict[bytes, Sequence[int]]:
        return _positions(_ASSIGNED, self.data)

    @cached_property
    def _called(self) -> dict[bytes, Sequence[int]]:
        return _positions(_CALLED, self.data)


def _positions(pattern: re.Pattern[bytes], data: bytes) -> dict[bytes, Sequence[int]]:
    positions: dict[bytes, array[int]] = defaultdict(lambda: array("I"))
    length = len(data)
    for found in pattern.finditer(data[::-1]):
        positions[found[1]].append(length - found.end())
    return {name[::-1]: places[::-1] for name, places in positions.items()}


def _within(positions: Sequence[int], node: Node) -> Sequence[int]:
    return positions[bisect_left(positions, node.start_byte) : bisect_left(positions, node.end_byte)]


def part(node: Node, name: str) -> Node:
    """A child that the grammar demands. In a broken script it can be missing all the same."""
    if (child := node.child_by_field_name(name)) is None:
        raise TooComplex
    return child


def unwrapped(node: Node) -> Node:
    """The expression inside brackets and sequences: `b` for `(a, b)`."""
    while node.type in ("parenthesized_expression", "sequence_expression") and (inner := children(node)):
        node = inner[-1]
    return node


def callee_of(call: Node) -> Node:
    return unwrapped(part(call, "constructor" if call.type == "new_expression" else "function"))


def arguments_of(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return children(listed) if listed and listed.type == "arguments" else []


def size(node: Node) -> int:
    return node.end_byte - node.start_byte


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
