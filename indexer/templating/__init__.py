"""Shapes to path templates.

The paths of an origin form a trie. At each node, `values` says which of the words that follow are values.
Those become one parameter, their subtrees are laid over each other, and the walk goes on. So what one call shows about
a segment holds for every call that passes through it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from trodden.content.calls import encoded_path
from trodden.engine.templates import match
from trodden.indexer.templating.naming import Template, pinned_template, template_of
from trodden.indexer.templating.parts import advance_past_parts, beside_affixes, numbered, plain_parts
from trodden.indexer.templating.spans import advance
from trodden.indexer.templating.trie import DeclaredPath, TrieNode, Walker, declared_paths
from trodden.indexer.templating.values import Lexicon, values_among
from trodden.model.declared import Declared
from trodden.model.evidence import Shape
from trodden.model.site import Pin

__all__ = ["Lexicon", "Template", "templates_for"]


def templates_for(
    shapes: Collection[Shape], declared: Sequence[Declared], pins: Sequence[Pin], words: Lexicon
) -> dict[str, Template]:
    """By shape key."""
    pinned = {shape.key: pinned_template(pin, shape) for shape in shapes if (pin := _pin_for(shape, pins))}
    by_origin: dict[str, list[Walker]] = defaultdict(list)
    for shape in shapes:
        by_origin[shape.origin].append(Walker(shape))
    learned = {
        walker.shape.key: template_of(walker)
        for origin, walkers in by_origin.items()
        for walker in _walk(walkers, declared_paths(declared, origin), words)
    }
    return learned | pinned


def _walk(walkers: list[Walker], declared: list[DeclaredPath], words: Lexicon) -> Iterator[Walker]:
    pending = [(walkers, declared)]
    while pending:
        walkers, declared = pending.pop()
        yield from (walker for walker in walkers if not walker.rest)
        node = TrieNode.of((walker for walker in walkers if walker.rest), declared)
        frames = plain_parts(node)
        values = values_among(node.without(frames), words)
        frames |= beside_affixes(node.without(frames), values, words) | numbered(node, values)
        values = {word: reason for word, reason in values.items() if word not in frames}
        pending += advance_past_parts(node, frames)
        for word, group in node.groups.items():
            if word not in values and word not in frames:
                pending.append(([walker.past_literal() for walker in group], node.declared_past(word)))
        if values:
            pending.append((advance(node, values, words), node.declared_past(None)))


def _pin_for(shape: Shape, pins: Iterable[Pin]) -> Pin | None:
    """The most literal of those that fit."""
    paths = [encoded_path(sample.segments) for sample in shape.samples]
    fitting = (
        pin
        for pin in pins
        if (pin.method, pin.origin) == (shape.method, shape.origin)
        and paths
        and all(match(pin.path, path) is not None for path in paths)
    )
    return min(fitting, key=lambda pin: (pin.path.count("{"), pin.path), default=None)
