"""What one recorded success looked like: its status fields, or where it redirected to."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import parse_qsl, urldefrag, urlencode, urljoin, urlsplit

from msgspec.structs import replace

from trodden.content.bodies import NOT_JSON
from trodden.content.calls import Call, split_path
from trodden.content.names import names_a_cursor, names_an_id
from trodden.content.spelling import id_kind
from trodden.engine.body_errors import STATUS_NAME, says_it_failed
from trodden.engine.confirmations import SILENCE, confirmations, digest_of
from trodden.engine.cookies import cookies_set
from trodden.engine.exact import as_text
from trodden.engine.http import header
from trodden.engine.jsonpath import Json, JsonPath
from trodden.engine.judging import NOTICE, without_numbers
from trodden.engine.notices import Notice, notices_of_data
from trodden.engine.page import Page
from trodden.engine.placeholders import wording_of
from trodden.engine.recipe import LoginSign
from trodden.engine.strangers import LOGIN_PATH, shows_way_out
from trodden.engine.templates import encode_segment
from trodden.indexer.extract.observed import ObservedCall
from trodden.indexer.roles.answers import rows_in
from trodden.model.exchange import Exchange
from trodden.model.route import Answer
from trodden.model.words import split_words

_WORDS = re.compile(r"[^\W\d][^\d]{0,39}|0+|200")
_COUNTS = re.compile(r"more|next|prev|last|first|total|count|page|size|limit|offset|skip|start|took|time")
_DEEPEST = 3
_MOST_MARKS = 12


class Landings:
    """Gives each call that a browser followed with a page the messages of that page."""

    def __init__(self) -> None:
        self._awaited: dict[str, ObservedCall] = {}
        """By the URL to which it was redirected."""

    def note(self, observed: ObservedCall, exchange: Exchange) -> None:
        cause = self._awaited.pop(exchange.url, None) if exchange.method == "GET" else None
        if 300 <= exchange.status < 400:
            with suppress(ValueError):
                target = urljoin(exchange.url, header(exchange.response_headers, "location"))
                self._awaited[urldefrag(target).url] = cause or observed
        elif (cause or exchange.method != "GET") and exchange.status < 300 and (page := _page_of(exchange)):
            cause = cause or observed
            sent = [*cause.call.segments, *(as_text(value) for _, value in cause.call.slots())]
            digests = {digest_of(each, sent) for each in confirmations(page, is_the_answer=cause is observed)}
            cause.answer = replace(cause.answer, confirmations=frozenset(digests or {SILENCE}))


def with_success(answer: Answer, call: Call, exchange: Exchange, data: Json) -> Answer:
    """Add to the answer what later ones are compared with."""
    sent = {str(value).lower() for _, value in call.slots()} | {segment.lower() for segment in call.segments}
    if location := header(exchange.response_headers, "location") if 300 <= exchange.status < 400 else "":
        return replace(answer, redirects=frozenset(_redirect(exchange.url, location, sent)))
    if not 200 <= exchange.status < 300 or (isinstance(data, dict) and says_it_failed(data)):
        return answer
    if answer.missing and data is NOT_JSON:
        return answer  # A body that the recording lost does not differ from the others.
    page = _page_of(exchange)
    answer = replace(answer, login_signs=frozenset(_login_signs(exchange, page, data)))
    if page:
        heading = ("heading",), without_numbers(page.heading)
        return replace(answer, marks=(heading, *_kinds(page.notices)), wordings=frozenset({wording_of(page)}))
    if not isinstance(data, dict | list):
        word = exchange.text[:50] if data is NOT_JSON else data
        if type(word) is int:
            return replace(answer, marks=(((), 1),) if word > 0 else ())
        is_a_word = isinstance(word, str) and re.fullmatch(r"[^\W\d]{2,12}\s?", word) and word.lower() not in sent
        return replace(answer, marks=(((), word),) if word is True or is_a_word else ())
    given = {key for slot, _ in call.slots() for key in (slot.name, *slot.inner)}
    scalars = list(_envelope(data, ()))
    marks = [(path, value) for path, value in scalars if _is_mark(path, value, sent, given)]
    if len(scalars) == 1 and scalars[0][1] == 1 and not marks and _is_no_count(data, scalars[0][0], given):
        marks = scalars
    marks = sorted(marks, key=lambda mark: (len(mark[0]), mark[0]))[:_MOST_MARKS]
    return replace(answer, marks=(*marks, *_kinds(notices_of_data(data))))


def _page_of(exchange: Exchange) -> Page | None:
    is_html = "html" in exchange.media_type and exchange.response_body.lstrip().startswith(b"<")
    return Page(exchange.url, exchange.text) if is_html else None


def _login_signs(exchange: Exchange, page: Page | None, data: Json) -> Iterator[LoginSign]:
    if page and shows_way_out(page):
        yield "way_out"
    elif page:
        to_login = page.links_at("a[href]", lambda link: LOGIN_PATH.search(link.url.partition("?")[0]))
        yield "way_in" if to_login or page.asks_for_password else "no_way"
    elif not rows_in(data):
        yield "no_rows"
    if any(cookies_set(exchange.url, exchange.response_headers, exchange.started)):
        yield "sets_cookie"


def _kinds(notices: list[Notice]) -> list[tuple[JsonPath, Json]]:
    """The mark for the kind of notice that a script gave, if there was one kind."""
    kinds = {each.kind for each in notices}
    return [(NOTICE, kinds.pop())] if len(kinds) == 1 and not notices[0].is_error else []


def _envelope(value: Json, path: JsonPath) -> Iterator[tuple[JsonPath, Json]]:
    """The scalars outside any list."""
    for key, child in value.items() if isinstance(value, dict) and len(path) < _DEEPEST else ():
        if isinstance(child, dict):
            yield from _envelope(child, (*path, key))
        elif not isinstance(child, list):
            yield (*path, key), child


def _is_mark(path: JsonPath, value: Json, sent: set[str], given: set[str]) -> bool:
    """Whether the value could be saying how the call went, and is no id, count or echo of the request."""
    name = path[-1]
    if STATUS_NAME.search(name) or name == "__typename":
        return name not in given and not isinstance(value, float) and len(str(value)) <= 40
    if name in given or names_an_id(name) or names_a_cursor(name) or _COUNTS.search(name.lower()) or len(path) > 2:
        return False
    if isinstance(value, str):
        words = {word for text in sent for word in split_words(text)}
        is_echo = not words.isdisjoint(split_words(value)) or any(not text.isascii() and text in value for text in sent)
        return not is_echo and _WORDS.fullmatch(value) is not None
    return value is True or (type(value) in (int, bool) and value in (0, 200) and len(path) == 1)


def _is_no_count(data: Json, path: JsonPath, given: set[str]) -> bool:
    """Whether a lone 1 may say that it worked, since it is no id, no echo, and the length of no list."""
    lists = (each for each in data.values() if isinstance(each, list))
    return path[-1] not in given and not names_an_id(path[-1]) and all(len(each) != 1 for each in lists)


def _redirect(url: str, location: str, sent: set[str]) -> Iterator[str]:
    """The target as a path template and its query's fields. Of their values, only words of the site's own stay."""
    words = {word for text in sent for word in split_words(text)}
    try:
        target = urlsplit(urljoin(url, location))
    except ValueError:
        return
    own = set(split_path(urlsplit(url).path))
    path = (
        "{}" if id_kind(text) or (text not in own and words.issuperset(split_words(text))) else encode_segment(text)
        for text in split_path(target.path)
    )
    fields = {
        name: value if value.isalpha() and len(value) < 20 and value.lower() not in sent else ""
        for name, value in parse_qsl(target.query, keep_blank_values=True)
    }
    yield f"/{'/'.join(path)}?{urlencode(sorted(fields.items()))}"
