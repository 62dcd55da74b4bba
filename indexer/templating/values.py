"""Which of the words at a node are values, and why: value flow first, then scripts, siblings and spelling."""

import itertools
import re
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple, Self
from urllib.parse import unquote

from trodden.content.spelling import is_api_prefix, is_free_text, is_plain_word, names_a_program
from trodden.engine.templates import PLACEHOLDER
from trodden.indexer.templating.siblings import answer_alike, fits_beneath, show_different_screens
from trodden.indexer.templating.trie import TrieNode, Walker, is_placeholder
from trodden.model.evidence import WHOLE, Evidence, Shape
from trodden.model.privacy import Vocabulary
from trodden.model.scripts import ENOUGH_SCRIPT_WORDS
from trodden.model.words import split_words, word_hash, word_set

_GENERIC_NAMES = word_set("action api collection endpoint entity method model path resource route service uri url")
_RESERVED = re.compile(r"[_$][a-z][a-z_]+")
"""As `_search` and `$count` are, so that they cannot be taken for ids."""
_MOST_SCREENS = 50
_PRONOUNS = word_set("all current latest me mine my new self")

_CLUE_REASONS = {
    "named": "an earlier answer gave it as the id of such a thing",
    "flow": "an earlier answer handed it out",
    "echo": "the call's own answer or body repeats it as an id",
    "link": "it is what differs between the links of a list",
}


class Lexicon(NamedTuple):
    vocabulary: Vocabulary
    of_scripts: frozenset[int]
    proven: Mapping[tuple[str, ...], Set[int]]
    """Pairs of segments whose second is known to be a value somewhere on the site, with its positions there."""

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        proven: dict[tuple[str, ...], set[int]] = {}
        for shape in evidence.shapes.values():
            for clue in shape.clues:
                if clue.position and clue.kind in ("link", "echo") and clue.part == WHOLE:
                    proven.setdefault(_pair_at(shape, clue.position), set()).add(clue.position)
        return cls(evidence.vocabulary, evidence.scripts.words, proven)

    @property
    def know_the_scripts(self) -> bool:
        return len(self.of_scripts) >= ENOUGH_SCRIPT_WORDS

    def is_the_sites(self, word: str) -> bool:
        return word_hash(unquote(word)) in self.vocabulary.site or word in _PRONOUNS

    def is_data(self, word: str) -> bool:
        """Whether the recorded scripts lack a word that the site's data has."""
        return self.is_foreign(word) and word_hash(word) in self.vocabulary.data

    def is_foreign(self, word: str) -> bool:
        """The site's scripts were recorded, and the word is in none of them."""
        return self.know_the_scripts and not self.is_the_sites(word)


def values_among(node: TrieNode, words: Lexicon) -> dict[str, str]:
    """The words that are values, each with the reason."""
    values = {word: reason for word in node.groups if (reason := _own_evidence(word, node, words))}
    open_words = [word for word in node.groups if word not in values and not _is_fixed(word, node)]
    values |= _alike_siblings([word for word in open_words if not words.is_the_sites(word)], node)
    values |= _articles(node)
    known = list(node.walkers(values))
    for word in open_words:
        if known and word not in values and fits_beneath(word, node.groups[word], known, words.is_the_sites(word)):
            values[word] = "its siblings are values, and it is used as they are"
    return {word: reason for word, reason in values.items() if not _is_another_screen(word, values, node, words)}


def _articles(node: TrieNode) -> dict[str, str]:
    """Pages of one layout that are each an article under its own title, also where the menu links to them."""
    titled = [word for word, group in node.groups.items() if any(_is_an_article(each) for each in group)]
    return _alike_siblings([word for word in titled if not names_a_program(word)], node)


def _is_an_article(walker: Walker) -> bool:
    return len(walker.rest) == 1 and any(clue.kind == "title" or clue.name == "slug" for clue in walker.clues)


def _is_another_screen(word: str, values: Iterable[str], node: TrieNode, words: Lexicon) -> bool:
    """Whether its page is unlike those of all the other values, and only a list of links made it seem to be one."""
    group = node.groups[word]
    kinds = {clue.kind for walker in group for clue in walker.clues}
    if "{" in word or not kinds.isdisjoint(("named", "echo", "flow")) or any(map(str.isdigit, word)):
        return False
    others = list(itertools.islice(node.walkers(each for each in values if each != word), _MOST_SCREENS))
    return show_different_screens(group, others)


def _own_evidence(word: str, node: TrieNode, words: Lexicon) -> str | None:
    group = node.groups[word]
    kinds = {clue.kind for walker in group for clue in walker.clues}
    if PLACEHOLDER.search(word) and not is_placeholder(word):
        return _first_reason(kinds) or "a part of it is spelled as an id"
    if is_placeholder(word):
        return _first_reason(kinds - {"flow"} if word == "{number}" else kinds) or f"it is spelled as a {word[1:-1]}"
    if _is_fixed(word, node):
        return None
    if reason := _first_reason(_trusted(kinds, word, group, words)):
        return reason
    if _scripts_leave_it_open(word, node, words):
        return "the site's own template has a parameter there"
    if any(_is_a_value_in_another_view(walker, words) for walker in group) and not _has_unlike_sibling(word, node):
        return "it is a value at the same place in another of the object's paths"
    return "it is free text" if is_free_text(unquote(word)) and not _is_at_the_root(group[0]) else None


def _is_a_value_in_another_view(walker: Walker, words: Lexicon) -> bool:
    """As `en` is in `/notes/7/print/language/en`, once it is known to be one in `/notes/7/read/language/en`."""
    is_beneath_an_object = bool(walker.parameters) and walker.position - walker.parameters[-1].end > 1
    return is_beneath_an_object and walker.position in words.proven.get(_pair_at(walker.shape, walker.position), ())


def _pair_at(shape: Shape, position: int) -> tuple[str, ...]:
    return shape.segments[position - 1 : position + 1]


def _first_reason(kinds: Iterable[str]) -> str | None:
    return next((reason for kind, reason in _CLUE_REASONS.items() if kind in kinds), None)


def _is_fixed(word: str, node: TrieNode) -> bool:
    group = node.groups[word]
    kinds = {clue.kind for walker in group for clue in walker.clues}
    is_a_prefix = is_api_prefix(word) and _is_at_the_root(group[0]) and not word.isdigit()
    is_declared = word in node.declared_words and not _names_one_object(word, kinds)
    is_a_procedure = any(walker.shape.message.encoding == "trpc" and len(walker.rest) == 1 for walker in group)
    is_code = is_a_procedure or (names_a_program(word) and "echo" not in kinds)
    is_reserved = _RESERVED.fullmatch(word) is not None and kinds.isdisjoint(("named", "echo"))
    is_a_prefix = is_a_prefix or _is_a_mount(word, group)
    return is_declared or is_code or is_reserved or is_a_prefix or ("menu" in kinds and "echo" not in kinds)


def _is_a_mount(word: str, group: list[Walker]) -> bool:
    """Whether a whole application is served from it. A user who is called `admin` makes `/admin` no parameter."""
    beneath = {"".join(split_words(walker.rest[1])) for walker in group if walker.rest[1:] and not walker.position}
    return len(beneath) > 2 and (word == "admin" or not beneath.isdisjoint(("login", "signin")))


def _names_one_object(word: str, kinds: Set[str]) -> bool:
    """A script may ask for one thing by its id, as in `/settings/@app/editor:keys`. That makes the id no route."""
    return "echo" in kinds and not kinds.isdisjoint(("named", "flow")) and not is_plain_word(unquote(word))


def _trusted(kinds: Set[str], word: str, group: list[Walker], words: Lexicon) -> Set[str]:
    """A common word collides with data by chance: a menu's `orders`, or a `status` whose name is "status"."""
    is_a_page = any(walker.shape.kind == "page" for walker in group)
    has_digits = any(character.isdigit() for character in word)
    if _is_at_the_root(group[0]) and not is_a_page and not has_digits:
        return kinds & {"link"} if not words.is_foreign(word) else kinds & {"link", "echo"}
    if any(_pair_at(walker.shape, walker.position) in words.proven for walker in group):
        return kinds
    if words.is_the_sites(word):
        return kinds & {"named", "echo", "link"}
    is_distinctive = words.know_the_scripts or not word.isalpha()
    return kinds if is_distinctive else kinds - {"flow"}


def _scripts_leave_it_open(word: str, node: TrieNode, words: Lexicon) -> bool:
    group = node.groups[word]
    ids = list(node.walkers(filter(is_placeholder, node.groups)))
    if is_plain_word(word) and answer_alike(group, ids) is False:
        return False
    fitting = [path for path in node.declared_placeholders if any(path.fits(walker) for walker in group)]
    if any(path.route.provenance == "spec" for path in fitting):
        return True
    if node.declared_placeholders and not _is_at_the_root(group[0]) and words.is_foreign(word):
        return True
    # `/api/${resource}/${id}` stands for many routes, and says nothing about any of them.
    specific = [path for path in fitting if _GENERIC_NAMES.isdisjoint(split_words(path.name)[-1:])]
    return bool(specific) and not _is_at_the_root(group[0]) and not _has_unlike_sibling(word, node)


def _has_unlike_sibling(word: str, node: TrieNode) -> bool:
    others = [other for other in node.groups if other != word and other not in node.declared_words]
    return any(answer_alike(node.groups[word], node.groups[other]) is False for other in others[:20])


def _alike_siblings(candidates: list[str], node: TrieNode) -> dict[str, str]:
    reason = "paths that differ only there are answered alike"
    found: dict[str, str] = {}
    models: list[str] = []
    for word in candidates:
        group = node.groups[word]
        if _is_at_the_root(group[0]) and all(walker.shape.kind != "page" for walker in group):
            continue
        if twin := next((model for model in models if answer_alike(group, node.groups[model])), None):
            found |= {word: reason, twin: reason}
        elif len(models) < 50:
            models.append(word)
    return found


def _is_at_the_root(walker: Walker) -> bool:
    """Where the names of resources stand: first in the path, or after `api` or a version."""
    return not walker.position or (
        not walker.follows_parameter and is_api_prefix(walker.shape.segments[walker.position - 1])
    )
