"""Which of the permitted controls to use next: one that names the intent, or else one unlike those that were used."""

import mimetypes
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from trodden.capture.discovery.controls import Control
from trodden.capture.discovery.navigation import Navigation, carries_token
from trodden.capture.discovery.robots import Robots
from trodden.content.intents import Intent, read_intent
from trodden.content.terms import terms_of, words_of
from trodden.indexer.roles.known import KnownRoutes
from trodden.indexer.roles.requests import may_change
from trodden.model.exchange import Exchange
from trodden.model.urls import is_web_url, site_of
from trodden.model.words import split_words, word_set

CLICKS_ON_A_PAGE = 8
CLICKS_IN_A_LIST = 2
"""Two records show which part of an address is theirs."""

_CHALLENGE_WORDS = word_set("captcha human robot")


class Step(NamedTuple):
    control: Control
    navigates: bool
    """It is shown to be navigation. Any other button is pressed only under a stricter guard."""


class Frontier:
    def __init__(self, site: str, known: KnownRoutes, intent: Intent | None, pages: int) -> None:
        self.pages_left = pages
        self.robots = Robots()
        self._site, self._known, self._intent = site, known, intent
        self._links: dict[str, Control] = {}
        self._met: set[str] = set()
        self._opened: set[str] = set()
        self._looked_at: set[str] = set()
        self._objects: set[str] = set()
        """The addresses to which rows' titles lead."""
        self._menu_buttons: set[str] = set()
        self._pressed: set[tuple[str, str]] = set()
        self._uses: Counter[str] = Counter()
        self._clicks_here: Counter[str] = Counter()

    @property
    def unopened(self) -> int:
        """How many of the site's links were met, and never shown to be navigation."""
        return len(self._met - self._opened - self._links.keys())

    def note_page(self, url: str) -> None:
        self.pages_left -= 1
        self._clicks_here.clear()
        self.note_address(url)

    def note_address(self, url: str) -> None:
        self._opened.add(_address(url))
        self._links.pop(_address(url), None)

    def choose(self, url: str, controls: Sequence[Control], sought: Set[str], *, any_will_do: bool) -> Step | None:
        """The next step from the page at `url`, or else from a link of an earlier page."""
        here = list(self._look_at(url, controls))
        links = (Step(link, navigates=True) for link in self._links.values() if self.pages_left > 0)
        best = max((*here, *links), key=lambda each: self._priority(each.control, sought), default=None)
        if best is None or not (any_will_do or self._relevance(best.control, sought)):
            return None
        if (control := best.control).kind == "link":
            self._uses[_shape(control.url)] += 1
        else:
            self._pressed.add((control.kind, control.label))
            self._clicks_here["" if control.in_menu else control.listing] += 1
        return best

    def words_for(self, box: Control, sought: Set[str]) -> str:
        """What the intent names, or else a word that the site itself uses."""
        if self._intent:
            terms = self._intent.values or sought - set(terms_of(f"search {box.label}"))
            if words := [word for word in self._intent.text.split() if not terms.isdisjoint(terms_of(word))]:
                return " ".join(word.strip("\"'\u201c\u201d,?") for word in words)
        links = sorted(self._links.values(), key=lambda link: link.in_menu)
        return next((word for link in links for word in words_of(link.label)), "a")

    def _look_at(self, url: str, controls: Sequence[Control]) -> Iterator[Step]:
        """Remember the links that may be followed, and give the page's other steps."""
        navigation = Navigation(url, controls, on_an_object=_address(url) in self._objects)
        # A menu that only a click brings up is one of actions, such as a row's or the account's.
        is_as_loaded = _address(url) not in self._looked_at
        self._looked_at.add(_address(url))
        for control in controls:
            if control.kind == "link" and not self._is_new_page(control.url):
                continue
            if control.kind == "link":
                self._met.add(_address(control.url))
            if control.acts or _sounds_unsafe(control.label):
                continue
            is_menu_entry = is_as_loaded and navigation.is_menu_entry(control)
            if control.kind == "link":
                self._offer_link(control, navigation, is_menu_entry=is_menu_entry)
                continue
            if is_menu_entry:
                self._menu_buttons.add(control.label)
            navigates = control.label in self._menu_buttons or control.discloses or navigation.is_title(control)
            if self._may_press(control) and (navigates or not navigation.is_row_action(control)):
                yield Step(control, navigates or control.kind == "search")

    def _offer_link(self, link: Control, navigation: Navigation, *, is_menu_entry: bool) -> None:
        request = Exchange(started=0, method="GET", url=link.url)
        if may_change(request) or self._known.is_write(request) or not self.robots.allows(link.url):
            return
        is_title = navigation.is_title(link)
        if is_title and not is_menu_entry:
            self._objects.add(_address(link.url))
        is_known = self._known.is_read(request) and not carries_token(link.url, ids=1)
        if is_menu_entry or is_title or is_known or navigation.is_pager(link):
            self._links.setdefault(_address(link.url), link)

    def _may_press(self, control: Control) -> bool:
        is_spent = control.listing and self._clicks_here[control.listing] >= CLICKS_IN_A_LIST
        has_turns = not is_spent and self._clicks_here.total() < CLICKS_ON_A_PAGE
        is_named = bool(split_words(control.label)) or control.kind == "search"
        return has_turns and is_named and (control.kind, control.label) not in self._pressed

    def _is_new_page(self, url: str) -> bool:
        if not is_web_url(url) or site_of(url) != self._site or _address(url) in self._opened:
            return False
        media_type = mimetypes.guess_type(urlsplit(url).path)[0] or ""
        is_file = media_type.startswith(("image/", "audio/", "video/")) or media_type.endswith(("pdf", "zip", "tar"))
        return not is_file and _address(url) not in self._links

    def _priority(self, control: Control, sought: Set[str]) -> tuple[int, int]:
        return self._relevance(control, sought), -self._repetition(control)

    def _relevance(self, control: Control, sought: Set[str]) -> int:
        terms = set(terms_of(f"{control.label} {unquote(''.join(urlsplit(control.url)[2:]))}"))
        if control.kind == "search":
            return len(sought & {"search"}) * 2 + bool(self._intent and sought & self._intent.values)
        return len(sought & terms)

    def _repetition(self, control: Control) -> int:
        """How many like it were used. Each entry of a menu leads somewhere else, whatever its address."""
        return 0 if control.kind != "link" or control.in_menu else 1 + self._uses[_shape(control.url)]


def _sounds_unsafe(label: str) -> bool:
    """Whether it names a change, or a challenge that is meant for people."""
    words = split_words(label)
    return bool(words) and (read_intent(label).wish == "change" or not _CHALLENGE_WORDS.isdisjoint(words))


def _address(url: str) -> str:
    """The URL by which a page is known. It has the fragment only where an application routes by fragment."""
    page, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) and fragment[1:] else page.rstrip("/")


def _shape(url: str) -> str:
    return _address(url).partition("?")[0].rpartition("/")[0]
