"""How many segments a parameter takes. A file's path is one value, though it holds slashes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote

from trodden.content.names import names_an_id
from trodden.content.spelling import is_numbered_slug
from trodden.indexer.templating.trie import Parameter, TrieNode, Walker, is_placeholder
from trodden.indexer.templating.values import Lexicon
from trodden.model.evidence import OWNER
from trodden.model.words import split_words, word_set

_MEANINGLESS_NAMES = word_set("param params value val arg args data item obj options props this results rows")


def advance(node: TrieNode, values: Mapping[str, str], words: Lexicon) -> list[Walker]:
    """The walkers whose next segment is a value, each moved past it."""
    walkers = list(node.walkers(values))
    lengths = [_proven_length(walker, node, words) for walker in walkers]
    spans = max(lengths) > 1 or any(path.rest[0].endswith("+}") for path in node.declared_placeholders)
    if spans:
        endings = _endings(walkers, lengths, node, words)
        lengths = [_up_to_ending(walker, length, endings) for walker, length in zip(walkers, lengths, strict=True)]
    holds_slashes = spans or any("/" in unquote(word) for word in values)
    name = _name(walkers, node, spans)
    return [
        walker.past(
            Parameter(walker.position, walker.position + length, spans and holds_slashes, name, values[walker.rest[0]])
        )
        for walker, length in zip(walkers, lengths, strict=True)
    ]


def _proven_length(walker: Walker, node: TrieNode, words: Lexicon) -> int:
    produced_span = max((clue.span for clue in walker.clues), default=1)
    return max(produced_span, _page_path_length(walker), _overflow(walker, node, words))


def _page_path_length(walker: Walker) -> int:
    """Three listed words in a row after a fixed one, or a run that ends in a file name, are a tree being browsed."""
    if walker.shape.kind != "page" or not walker.position or walker.follows_parameter:
        return 1
    listed = {clue.position for clue in walker.shape.clues if clue.kind not in ("menu", "title")}
    labelled = {clue.position for clue in walker.shape.clues if clue.kind == "menu"}
    run = range(walker.position, len(walker.shape.segments))
    is_tree = len(run) >= 3 and sum(position in listed for position in run) >= len(run) - 1 and labelled.isdisjoint(run)
    # In `/tandems-4/topic/brakes-9`, a word stands between two things to say what the second is.
    between = (walker.shape.segments[each - 1 : each + 2 : 2] for each in run[1:-1] if each not in listed)
    is_nested = any(all(map(is_numbered_slug, pair)) for pair in between)
    return len(run) if is_tree and not (is_nested or any(map(is_placeholder, walker.rest[1:]))) else 1


def _overflow(walker: Walker, node: TrieNode, words: Lexicon) -> int:
    """A script's template ends in a parameter, and the call goes on with words that no script knows."""
    declared = node.declared_placeholders
    if any(path.fits(walker) for path in declared) or len(walker.rest) < 2 or not words.is_foreign(walker.rest[-1]):
        return 1
    ends_here = any(len(path.rest) == 1 for path in declared)
    goes_on = any(path.rest[1:2] and path.rest[1] in (walker.rest[1], "{}") for path in declared)
    has_an_id = is_placeholder(walker.rest[0]) or is_placeholder(walker.rest[-1])
    return len(walker.rest) if ends_here and not (goes_on or has_an_id) else 1


def _endings(walkers: list[Walker], lengths: list[int], node: TrieNode, words: Lexicon) -> set[str]:
    """The fixed words that may follow the value, such as `checkpoints` after a file's path."""
    declared = {path.rest[1] for path in node.declared_placeholders if len(path.rest) > 1}
    after_proven = {
        walker.rest[length]
        for walker, length in zip(walkers, lengths, strict=True)
        if 1 < length < len(walker.rest) and not _is_data(walker, walker.position + length, words)
    }
    return {word for word in declared | after_proven if not is_placeholder(word)}


def _is_data(walker: Walker, position: int, words: Lexicon) -> bool:
    word = walker.shape.segments[position]
    has_clues = any(clue.position <= position < clue.position + clue.span for clue in walker.shape.clues)
    return "." in word or words.is_foreign(word) or (has_clues and not words.is_the_sites(word))


def _up_to_ending(walker: Walker, proven: int, endings: set[str]) -> int:
    return next(
        (length for length in range(proven, len(walker.rest)) if walker.rest[length] in endings), len(walker.rest)
    )


def _name(walkers: list[Walker], node: TrieNode, spans: bool) -> str:
    """The site's own name for it, or else that of the field that held its values."""
    declared = (path.name for path in node.declared_placeholders if len(path.name) > 2)
    clues = [clue for walker in walkers for clue in walker.clues if not (spans and clue.name == OWNER)]
    fields = (clue.name for clue in clues if clue.kind != "flow")
    paired = () if spans else _paired_names(walkers)
    others = (clue.name for clue in clues)
    return commonest_name(declared) or commonest_name(paired) or commonest_name(fields) or commonest_name(others)


def _paired_names(walkers: list[Walker]) -> Iterator[str]:
    """The names of two segments that were handed out as one value."""
    for walker in walkers:
        owners = {clue.position for clue in walker.shape.clues if clue.name == OWNER}
        if walker.position in owners:
            yield OWNER
        elif walker.position - 1 in owners:
            yield from (clue.name for clue in walker.clues if not names_an_id(clue.name))


def commonest_name(names: Iterable[str]) -> str:
    counts = Counter("_".join(split_words(name)) for name in names if name.isascii())
    meaningful = (name for name in counts if name[:1].isalpha() and name not in _MEANINGLESS_NAMES)
    return min(meaningful, key=lambda name: (-counts[name], name), default="")
