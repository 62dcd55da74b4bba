"""Which control to use next: one that names the intent, or else one unlike those that were used."""

import mimetypes
from collections import Counter
from collections.abc import Iterable, Set
from urllib.parse import unquote, urlsplit

from trodden.capture.discovery.controls import Control
from trodden.capture.messages import is_web_url
from trodden.content.intents import Intent, read_intent
from trodden.content.terms import terms_of, words_of
from trodden.indexer.roles.requests import may_change
from trodden.model.exchange import Exchange
from trodden.model.urls import site_of
from trodden.model.words import split_words, word_set

CLICKS_ON_A_PAGE = 8
CLICKS_IN_A_LIST = 2
"""Two records show which part of an address is theirs."""

_CHALLENGE_WORDS = word_set("captcha human robot")


class Itinerary:
    def __init__(self, site: str, intent: Intent | None, pages: int) -> None:
        self.pages_left = pages
        self._site = site
        self._intent = intent
        self._links: dict[str, Control] = {}
        self._opened: set[str] = set()
        self._pressed: set[tuple[str, str]] = set()
        self._uses: Counter[str] = Counter()
        self._clicks_here: Counter[str] = Counter()

    def note_page(self, url: str) -> None:
        self.pages_left -= 1
        self._clicks_here.clear()
        self.note_address(url)

    def note_address(self, url: str) -> None:
        self._opened.add(_address(url))
        self._links.pop(_address(url), None)

    def choose(self, controls: Iterable[Control], sought: Set[str], *, may_wander: bool) -> Control | None:
        """Links are remembered from page to page. Unless it may wander, only a control with a sought term will do."""
        usable = [control for control in controls if self._is_usable(control)]
        for link in (control for control in usable if control.kind == "link"):
            self._links.setdefault(_address(link.url), link)
        here = [control for control in usable if control.kind != "link"]
        choices = [*here, *(self._links.values() if self.pages_left > 0 else ())]
        best = max(choices, key=lambda each: (self._relevance(each, sought), -self._wear(each)), default=None)
        if best is None or not (may_wander or self._relevance(best, sought)):
            return None
        if best.kind == "link":
            self._uses[_shape(best.url)] += 1
        else:
            self._pressed.add((best.kind, best.label))
            self._clicks_here[best.listing] += 1
        return best

    def words_for(self, box: Control, sought: Set[str]) -> str:
        """What the intent names, or else a word that the site itself uses."""
        if self._intent:
            terms = self._intent.values or sought - set(terms_of(f"search {box.label}"))
            if words := [word for word in self._intent.text.split() if not terms.isdisjoint(terms_of(word))]:
                return " ".join(word.strip("\"'\u201c\u201d,?") for word in words)
        links = sorted(self._links.values(), key=lambda link: not link.listing)
        return next((word for link in links for word in words_of(link.label)), "a")

    def _is_usable(self, control: Control) -> bool:
        if _sounds_unsafe(control.label):
            return False
        if control.kind == "link":
            return self._is_new_page(control.url)
        is_spent = control.listing and self._clicks_here[control.listing] >= CLICKS_IN_A_LIST
        has_turns = not is_spent and self._clicks_here.total() < CLICKS_ON_A_PAGE
        is_named = bool(split_words(control.label)) or control.kind == "search"
        return has_turns and is_named and (control.kind, control.label) not in self._pressed

    def _is_new_page(self, url: str) -> bool:
        if not is_web_url(url) or site_of(url) != self._site or _address(url) in self._opened:
            return False
        media_type = mimetypes.guess_type(urlsplit(url).path)[0] or ""
        is_file = media_type.startswith(("image/", "audio/", "video/")) or media_type.endswith(("pdf", "zip", "tar"))
        return not is_file and not may_change(Exchange(started=0, method="GET", url=url))

    def _relevance(self, control: Control, sought: Set[str]) -> int:
        terms = set(terms_of(f"{control.label} {unquote(''.join(urlsplit(control.url)[2:]))}"))
        if control.kind == "search":
            return len(sought & {"search"}) * 2 + bool(self._intent and sought & self._intent.values)
        return len(sought & terms)

    def _wear(self, control: Control) -> int:
        """How many like it were used. Each entry of a menu leads somewhere else, whatever its address."""
        return 0 if control.kind != "link" or control.in_menu else 1 + self._uses[_shape(control.url)]


def _sounds_unsafe(label: str) -> bool:
    """The proxy would stop the write, but not one that an innocent-looking GET makes."""
    words = split_words(label)
    return bool(words) and (read_intent(label).wish == "change" or not _CHALLENGE_WORDS.isdisjoint(words))


def _address(url: str) -> str:
    """A fragment is part of it only where an application routes by fragment."""
    page, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) and fragment[1:] else page.rstrip("/")


def _shape(url: str) -> str:
    return _address(url).partition("?")[0].rpartition("/")[0]
