"""Parameters that take only a part of a segment, as in `Kilns({id})` and `{slug}.json`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import unquote

from trodden.content.segments import parts_of
from trodden.engine.templates import PLACEHOLDER, anonymous, match, parameter_names
from trodden.indexer.templating.siblings import answer_alike
from trodden.indexer.templating.spans import commonest_name
from trodden.indexer.templating.trie import DeclaredPath, Parameter, TrieNode, Walker, is_placeholder
from trodden.indexer.templating.values import Lexicon

_OWN_ID = frozenset({"named", "flow", "echo"})
_NUMBERED = re.compile(r"([A-Za-z]{2,})\d+")
_KEY_NAME = re.compile(r"([A-Za-z]\w*)=[a-z]*'?$")


def plain_parts(node: TrieNode) -> dict[str, str]:
    """By word, the frame of those whose spelling, or the site's own template, says that a part is a value."""
    frames = {}
    for word, group in node.groups.items():
        if is_placeholder(word) or word in node.declared_words:
            continue
        if frame := _declared_frame(group, node.declared):
            frames[word] = frame
        elif PLACEHOLDER.search(word) and not _is_whole(group, node):
            frames[word] = anonymous(word)
    return frames


def beside_affixes(node: TrieNode, values: Mapping[str, str], words: Lexicon) -> dict[str, str]:
    """By word, the frame of those with a value before an extension or after a prefix. `values` are whole ones."""
    by_frame: dict[str, list[str]] = defaultdict(list)
    for word, group in node.groups.items():
        parts = parts_of(unquote(word))
        if parts and not parts.has_keys and word not in node.declared_words and not _is_whole(group, node):
            by_frame[parts.template(("",))].append(word)
    frames: dict[str, str] = {}
    for frame, group_words in by_frame.items():
        if frame.endswith("{}"):
            frames |= dict.fromkeys(group_words if _are_one_kind(group_words, node) else (), frame)
            continue
        if any("." in word and word not in group_words for word in values):
            continue  # Files of several types are values as a whole.
        known = [word for word in group_words if word in values or _has_clues(node.groups[word], words)]
        walkers = list(node.walkers(known))
        frames |= {word: frame for word in group_words if word in known or answer_alike(node.groups[word], walkers)}
    return frames


def numbered(node: TrieNode, values: Mapping[str, str]) -> dict[str, str]:
    """By word, the frame of those that are a collection's name and a number, as `bug7` and `bug9` are beside `bug`."""
    members: dict[str, list[str]] = defaultdict(list)
    for word in node.groups:
        if (found := _NUMBERED.fullmatch(word)) and found[1] in node.groups and found[1] not in values:
            members[found[1]].append(word)
    return {
        word: f"{name}{{}}"
        for name, words in members.items()
        if all(word in values for word in words) and not answer_alike(node.groups[name], node.groups[words[0]])
        for word in words
    }


def advance_past_parts(node: TrieNode, frames: Mapping[str, str]) -> Iterator[tuple[list[Walker], list[DeclaredPath]]]:
    """For each frame, the walkers moved past it, and the declared paths that go on with them."""
    for frame in sorted(set(frames.values())):
        walkers = list(node.walkers(word for word in frames if frames[word] == frame))
        declared = [path for path in node.declared if anonymous(path.rest[0]) == frame]
        names = list(_names(frame, walkers, declared))
        reason = "it is the part of the segment that names an object"
        moved = []
        for walker in walkers:
            start = walker.position
            for part, name in enumerate(names):
                walker = walker.past(Parameter(start, start + 1, False, name, reason, frame, part))
            moved.append(walker)
        yield moved, [DeclaredPath(path.route, path.rest[1:]) for path in declared]


def _are_one_kind(words: Sequence[str], node: TrieNode) -> bool:
    """Whether there are several, and all are answered alike. A prefix may as well group a site's own screens."""
    first, *others = (node.groups[word] for word in words)
    return bool(others) and all(answer_alike(first, other) for other in others)


def _declared_frame(group: Sequence[Walker], declared: Sequence[DeclaredPath]) -> str | None:
    partial = (path.rest[0] for path in declared if "{" in path.rest[0] and not is_placeholder(path.rest[0]))
    texts = [PLACEHOLDER.sub("0", walker.rest[0]) for walker in group[:1]]
    fitting = (anonymous(frame) for frame in partial if all(match(frame, text) for text in texts))
    return max(fitting, key=lambda frame: (len(frame), frame), default=None)


def _is_whole(group: Sequence[Walker], node: TrieNode) -> bool:
    """Whether the site gave the whole segment as an id, as it does a file's name, or has a parameter for all of it."""
    if any(clue.kind in _OWN_ID or clue.span > 1 for walker in group for clue in walker.clues):
        return True
    declared = node.declared_placeholders if "(" not in group[0].rest[0] else ()
    return any(path.rest[0].endswith("+}") or path.fits(walker) for path in declared for walker in group)


def _has_clues(group: Sequence[Walker], words: Lexicon) -> bool:
    kinds = {clue.kind for walker in group for clue in walker.part_clues}
    stem = group[0].rest[0].rpartition(".")[0]
    return bool(kinds - {"flow"}) or (bool(kinds) and not words.is_the_sites(stem) and not stem.isalpha())


def _names(frame: str, walkers: Sequence[Walker], declared: Sequence[DeclaredPath]) -> Iterator[str]:
    """The site's own name for each part, or else its key's, or that of the field that held its values."""
    for part, before in enumerate(frame.split("{}")[:-1]):
        own = (name for path in declared if len(name := parameter_names(path.rest[0])[part]) > 2)
        fields = (clue.name for walker in walkers for clue in walker.part_clues if clue.part == part)
        name = commonest_name(own) or commonest_name(_KEY_NAME.findall(before)) or commonest_name(fields)
        yield name or ("id" if all(_NUMBERED.fullmatch(walker.rest[0]) for walker in walkers) else "")
