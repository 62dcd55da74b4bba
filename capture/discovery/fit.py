"""Whether a response holds what an intent asks for."""

from collections.abc import Iterable
from itertools import islice

from trodden.content.answers import content_of
from trodden.content.bodies import NOT_JSON
from trodden.content.calls import calls_in
from trodden.content.intents import Intent
from trodden.content.pages import Page
from trodden.content.terms import terms_of
from trodden.content.triage import triage
from trodden.engine.jsonpath import Json, leaves
from trodden.indexer.roles.requests import may_change
from trodden.model.exchange import Exchange

_LEAST_SHARE = 2 / 3
_MOST_LEAVES = 5000
_LONGEST_VALUE = 1000


class BestFit:
    """The best of the responses that it is offered."""

    def __init__(self, intent: Intent | None) -> None:
        self.exchange: Exchange | None = None
        self.asked: set[str] = set()
        """The intent's terms that its request names: "open orders" is `/orders?status=open` more than `/orders`."""
        self._wanted = set(intent.terms if intent else ())
        self._values = intent.values if intent else frozenset()
        self._score = (0, 0, False, 0)

    def offer(self, exchange: Exchange) -> None:
        if not self._wanted or exchange.status != 200 or triage(exchange).role not in ("api", "page"):
            return
        data, page = content_of(exchange)
        if data is NOT_JSON or may_change(exchange) or (page and not _is_content(page)):
            return
        calls = calls_in(exchange)
        named = _terms(name for call in calls for name in (*call.segments, call.operation or ""))
        sent = [value for call in calls for slot, value in call.slots() if slot.place in ("query", "body")]
        if page:
            data, named = [page.records, page.fields, page.text], named | _terms((page.title, *page.headings[:2]))
        covered = self._wanted & (named | _held(data, sent))
        asked = covered & (named | _terms(sent))
        score = (len(covered), len(asked), page is None, -len(named - covered))
        fits = asked and self._values <= covered and len(covered) >= _LEAST_SHARE * len(self._wanted)
        if fits and score > self._score:
            self.exchange, self.asked, self._score = exchange, asked, score


def says(text: str, intent: Intent) -> bool:
    """Whether a text has the intent's values, and most of its other words."""
    covered = set(intent.terms).intersection(term for line in text.splitlines() for term in _terms([line]))
    return intent.values <= covered and len(covered) >= _LEAST_SHARE * len(intent.terms)


def _is_content(page: Page) -> bool:
    wants_a_password = any(field.type == "password" for form in page.forms for field in form.controls)
    return page.has_data and (bool(page.records) or not wants_a_password)


def _held(data: Json, sent: list[Json]) -> set[str]:
    """The terms of an answer, less the sent values that a search repeats even when it found nothing."""
    found = [(path, value) for path, value in islice(leaves(data), _MOST_LEAVES) if len(path) > 1 or value not in sent]
    return _terms(text for path, value in found for text in (*path, value))


def _terms(texts: Iterable[Json]) -> set[str]:
    return {term for text in texts if isinstance(text, str) for term in terms_of(text[:_LONGEST_VALUE])}
