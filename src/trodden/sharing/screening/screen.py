"""The last check: does this text hold a sealed value, or a data value of the site's captures?"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import unquote

import inflection

from trodden.model.privacy import Vocabulary
from trodden.model.route import Route
from trodden.model.secrets import Secret
from trodden.model.site import SiteMap
from trodden.model.words import split_words, word_hash
from trodden.sharing.screening.plain_words import is_plain, is_plain_word

_TOKEN = re.compile(r"\w+")
_PART_SEPARATOR = re.compile(r"[./:]")
_EMAIL_ADDRESS = re.compile(r"\w@[\w-]+\.[^\W\d]")
_LONGEST_RUN = 8
_SEPARATORS = (" ", "_", "-", ".", "/", "")


class Screen:
    """Values are matched as whole tokens: `ann` is found in `ann.json` and `for ann`, but not in `channel`."""

    def __init__(self, vocabulary: Vocabulary, secrets: Sequence[Secret], site_map: SiteMap) -> None:
        self._vocabulary = vocabulary
        self._sealed = {secret.value.casefold() for secret in secrets if self._is_distinctive(secret)}
        kept = [secret for secret in secrets if secret.site == site_map.site and not is_plain(secret.value)]
        self._cookies = {secret.value.casefold() for secret in kept if secret.kind == "cookie"}
        self._logins = {secret.value.casefold() for secret in kept if secret.kind != "cookie"}
        self._identifiers = {value.casefold() for route in site_map.routes for value in _path_values(route)}
        self._own_names: set[str] = set()
        self._own_words: set[str] = set()

    def vouch_for(self, names: Iterable[str]) -> None:
        """Take these names for structure, but for any that signed in or picked out an object."""
        for name in names:
            if name.casefold() not in self._identifiers and not self._is_login(name):
                self._own_names.add(name.casefold())
                self._own_words |= stems(name)

    def holds_secret(self, text: str) -> bool:
        """A long secret counts wherever it stands, also inside a token and also if a script held it."""
        folded = f"{text}\n{unquote(text)}".casefold()
        return any(value in folded for value in self._sealed)

    def is_sites_word(self, text: str) -> bool:
        return word_hash(text) in self._vocabulary.site

    def is_structure(self, name: str) -> bool:
        """It is plain, the site's scripts say it, or its place vouches for it; or all parts of `a.b/c` are so."""
        return self.is_sites_word(name) or all(
            part.casefold() in self._own_names or self.is_sites_word(part) or is_plain(part)
            for part in _PART_SEPARATOR.split(name)
        )

    def is_data(self, text: str) -> bool:
        """The text is, as a whole, a value of the user's."""
        if self._is_login(text):
            return True
        folded = text.casefold()
        seen = self._vocabulary.is_private(text) or folded in self._cookies or folded in self._identifiers
        return seen and not self._is_own_word(folded) and not self.is_structure(text)

    def hits_name(self, name: str) -> bool:
        """For a key, a parameter or a path segment. `ann_lee` is also a hit where the value was `Ann Lee`."""
        is_private = self._is_login if self.is_structure(name) else self.is_data
        return self._hits_as_written(name, is_private) or any(map(is_private, _spellings(split_words(name))))

    def is_a_title(self, name: str) -> bool:
        """Code seldom puts a space in a name, and people do. That is data, though no capture held it as a value."""
        return " " in name and not self.is_structure(name)

    def hits_prose(self, text: str) -> bool:
        """For a route's name or description, in which a value may have been taken apart into words."""
        words = split_words(text)
        runs = (words[first : last + 1] for first, last in spans(len(words)))
        foreign = (run for run in runs if not all(is_plain_word(word) or self._is_own_word(word) for word in run))
        spelled = (spelling for run in foreign for spelling in _spellings(run))
        return self._hits_as_written(text, self.is_data) or any(map(self.is_data, spelled))

    def _hits_as_written(self, text: str, is_private: Callable[[str], bool]) -> bool:
        if self.holds_secret(text) or _EMAIL_ADDRESS.search(text) or is_private(text):
            return True
        tokens = list(_TOKEN.finditer(text))
        return any(is_private(text[tokens[first].start() : tokens[last].end()]) for first, last in spans(len(tokens)))

    def _is_login(self, text: str) -> bool:
        return text.casefold() in self._logins

    def _is_distinctive(self, secret: Secret) -> bool:
        """A user name, a word, or a cookie that holds a preference or an address may well be part of an honest name."""
        value = unquote(secret.value)
        is_word = value.isalpha() and len(value) < 16 and (is_plain_word(value.casefold()) or self.is_sites_word(value))
        if secret.kind == "username" or len(value) < 8 or is_word:
            return False
        is_address = value.startswith(("/", "http://", "https://"))
        return secret.kind != "cookie" or (not is_address and (len(value) >= 20 or any(map(str.isdigit, value))))

    def _is_own_word(self, word: str) -> bool:
        """With a field called `ferryId`, `ferries` is the site's word."""
        return word not in self._identifiers and (word in self._own_words or _singular(word) in self._own_words)


def stems(text: str) -> set[str]:
    """The words by which a name made from this text could be known."""
    return {stem for word in split_words(text) if not is_plain_word(word) for stem in (word, _singular(word))}


def spans(count: int) -> Iterator[tuple[int, int]]:
    """The first and last index of each short run in a sequence."""
    return ((first, last) for first in range(count) for last in range(first, min(first + _LONGEST_RUN, count)))


def _singular(word: str) -> str:
    return inflection.singularize(word) if word.endswith("s") else word


def _spellings(words: Sequence[str]) -> set[str]:
    return {separator.join(words) for separator in _SEPARATORS}


def _path_values(route: Route) -> Iterator[str]:
    for inputs in route.examples:
        for value in inputs.get("path", {}).values():
            yield from str(value).split("/")
