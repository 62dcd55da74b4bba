"""What is known of a word: that it is the site's own, or that it is a secret or a value of the user's."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import unquote

from trodden.content.names import singular
from trodden.model.evidence import Evidence
from trodden.model.route import Route
from trodden.model.secrets import Secret
from trodden.model.site import SiteMap
from trodden.model.words import split_words, word_hash
from trodden.sharing.screening.words import is_plain, is_plain_word, is_spelled_as_name, stems

_TOKEN = re.compile(r"\w+")
_PART_SEPARATOR = re.compile(r"[./:]")
_EMAIL_ADDRESS = re.compile(r"\w@[\w-]+\.[^\W\d]")
_LONGEST_RUN = 8
_SEPARATORS = (" ", "_", "-", ".", "/", "")


class Screen:
    """Judges words. Values are matched as whole tokens: `ann` is found in `ann.json`, but not in `channel`."""

    def __init__(
        self, site_map: SiteMap, evidence: Evidence, secrets: Sequence[Secret], reviewed: Iterable[str]
    ) -> None:
        self._data, self._page_words = evidence.vocabulary.data, evidence.vocabulary.site
        self._script_words = evidence.scripts.words
        self._reviewed = {word.casefold() for word in reviewed}
        self._sealed = {secret.value.casefold() for secret in secrets if self._is_distinctive(secret)}
        kept = [secret for secret in secrets if secret.site == site_map.site and not is_plain(secret.value)]
        self._cookies = {secret.value.casefold() for secret in kept if secret.kind == "cookie"}
        self._logins = {secret.value.casefold() for secret in kept if secret.kind != "cookie"}
        self._identifiers = {value.casefold() for route in site_map.routes for value in _path_values(route)}
        self._code_names: set[str] = set()
        self._code_words: set[str] = set()

    def vouch_for(self, names: Iterable[str]) -> None:
        """Take these names, and their words, for the site's own, but for any that signed in or picked out an object."""
        for name in list(names):
            if name.casefold() not in self._identifiers and not self._is_login(name):
                self._code_names.add(name.casefold())
                self._code_words |= stems(name)

    def may_share(self, name: str, *, in_menus: bool = False) -> bool:
        """Whether the name is shown to be the site's own, and holds nothing of the user's.

        With `in_menus`, the words of the site's menus, labels and headings count too. They are evidence only for a
        name that stands somewhere else, since a heading can be a person's name.
        """
        if self.is_structure(name):
            return not self.hits_name(name)
        words = split_words(name)
        is_known = all(
            self._is_known_word(word) or (in_menus and word_hash(word) in self._page_words) for word in words
        )
        return is_known and is_spelled_as_name(name.replace(" ", "_")) and not self.hits_name(name)

    def knows_words_of(self, prose: str, besides: set[str]) -> bool:
        return all(word in besides or self._is_known_word(word) for word in split_words(prose))

    def holds_secret(self, text: str) -> bool:
        """Whether a long secret stands in the text, even inside a token and even if a script held it."""
        folded = f"{text}\n{unquote(text)}".casefold()
        return any(value in folded for value in self._sealed)

    def is_sites_word(self, text: str) -> bool:
        """Whether the site's scripts have it, or a person reviewed it."""
        return word_hash(text) in self._script_words or text.casefold() in self._reviewed

    def is_structure(self, name: str) -> bool:
        """Whether it is plain, the site's word or vouched for as a whole; or all parts of `a.b/c` are so."""
        return (
            name.casefold() in self._code_names
            or self.is_sites_word(name)
            or all(
                part.casefold() in self._code_names or self.is_sites_word(part) or is_plain(part)
                for part in _PART_SEPARATOR.split(name)
            )
        )

    def is_data(self, text: str) -> bool:
        """Whether the text is, as a whole, a value of the user's."""
        if self._is_login(text):
            return True
        folded = text.casefold()
        is_value = word_hash(text) in self._data and word_hash(text) not in self._page_words
        seen = is_value or folded in self._cookies or folded in self._identifiers
        return seen and not self._is_code_word(folded) and not self.is_structure(text)

    def hits_name(self, name: str) -> bool:
        """Whether a key, parameter or path segment holds a value of the user's, as `ann_lee` holds `Ann Lee`."""
        is_private = self._is_login if self.is_structure(name) else self.is_data
        return self._hits_as_written(name, is_private) or any(map(is_private, _spellings(split_words(name))))

    def hits_prose(self, text: str) -> bool:
        """Whether a name or description holds a value of the user's, which may have been taken apart into words."""
        words = split_words(text)
        runs = (words[first : last + 1] for first, last in spans(len(words)))
        foreign = (run for run in runs if not all(is_plain_word(word) or self._is_code_word(word) for word in run))
        spelled = (spelling for run in foreign for spelling in _spellings(run))
        return self._hits_as_written(text, self.is_data) or any(map(self.is_data, spelled))

    def _hits_as_written(self, text: str, is_private: Callable[[str], bool]) -> bool:
        if self.holds_secret(text) or _EMAIL_ADDRESS.search(text) or is_private(text):
            return True
        tokens = list(_TOKEN.finditer(text))
        return any(is_private(text[tokens[first].start() : tokens[last].end()]) for first, last in spans(len(tokens)))

    def _is_known_word(self, word: str) -> bool:
        return is_plain_word(word) or self._is_code_word(word) or self.is_sites_word(word)

    def _is_login(self, text: str) -> bool:
        return text.casefold() in self._logins

    def _is_distinctive(self, secret: Secret) -> bool:
        """Whether no honest name would hold it, as one may hold a user name, a word, a preference or an address."""
        value = unquote(secret.value)
        is_word = value.isalpha() and len(value) < 16 and (is_plain_word(value.casefold()) or self.is_sites_word(value))
        if secret.kind == "username" or len(value) < 8 or is_word:
            return False
        is_address = value.startswith(("/", "http://", "https://"))
        return secret.kind != "cookie" or (not is_address and (len(value) >= 20 or any(map(str.isdigit, value))))

    def _is_code_word(self, word: str) -> bool:
        """Whether a name that was vouched for has it, as `ferryId` has `ferries`."""
        return word not in self._identifiers and (word in self._code_words or singular(word) in self._code_words)


def spans(count: int) -> Iterator[tuple[int, int]]:
    """The first and last index of each short run in a sequence."""
    return ((first, last) for first in range(count) for last in range(first, min(first + _LONGEST_RUN, count)))


def _spellings(words: Sequence[str]) -> set[str]:
    return {separator.join(words) for separator in _SEPARATORS}


def _path_values(route: Route) -> Iterator[str]:
    for inputs in route.examples:
        for value in inputs.get("path", {}).values():
            yield from str(value).split("/")
