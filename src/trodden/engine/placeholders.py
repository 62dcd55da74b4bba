"""Telling a real object from the placeholder that some sites make up for any id."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import unquote

from trodden.engine.answers import Reply
from trodden.engine.binding import Draft, bind
from trodden.engine.body_errors import BLANKS
from trodden.engine.errors import Problem
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json, JsonPath, leaves, values_at
from trodden.engine.judging import NO_SUCH_THING
from trodden.engine.page import Page
from trodden.engine.paging import Pager, Reader
from trodden.engine.recipe import Given, Input, Producer, is_within

_PAGES_SEARCHED = 20
_ITEMS_TALLIED = 20
_WORDS_OF_A_NOTICE = 80
_NO_TIME = ("0001-01-01T00:00:00", "1970-01-01T00:00:00")
"""What a time that was never set comes out as."""
_FOR_ANY_ID = Problem(
    "not_found", "The site gives this answer for any id, so it may have no such thing. Check the inputs."
)


def check_not_made_up(session: Reader, draft: Draft, reply: Reply) -> None:
    """Fail an answer that says next to nothing, unless its object is shown to exist."""
    ids = dict(_given_ids(draft))
    if reply.problem or not ids or not _says_little(draft, reply, _texts([*ids.values()])):
        return
    is_listed = _is_listed(session, draft, ids)
    if is_listed or (is_listed is None and not _lacks_its_object(draft, reply, ids)):
        return
    # A list may leave out what exists, as a folder's does what is further down. So an id that nothing has is tried too.
    varied = {slot: value for slot, value in ids.items() if value not in ("0", "1")} or ids  # `hash=0` is a switch.
    unknown = {slot: _unknown_like(value) for slot, value in varied.items()}
    other = session.read(replace(draft, given=draft.given | unknown))
    if other.code == "not_found":
        return
    echoes = {*_words([*ids.values(), *unknown.values()])}
    is_same = not other.problem and {*_words(other.data)} - echoes == {*_words(reply.data)} - echoes
    if is_same or (is_listed is False and not isinstance(reply.data, list)):
        reply.problem, reply.verified = NO_SUCH_THING if is_listed is False else _FOR_ANY_ID, False


def wording_of(page: Page) -> int:
    """A digest of a page's words, without its numbers and those of its own address."""
    words = {word for word in _words(page.text) if word.isalpha()} - {*_words(unquote(page.url))}
    return zlib.crc32(" ".join(sorted(words)).encode())


def _given_ids(draft: Draft) -> Iterator[tuple[JsonPath, Json]]:
    """What the caller said of which object is meant, outermost first. A wildcard such as `*` is no id."""
    for each in draft.recipe.inputs:
        if each.names_object and any(is_within(each.slot, slot) for slot in draft.given):
            values = values_at(draft.values(), each.slot)
            yield from ((each.slot, value) for value in values if value and any(map(str.isalnum, as_text(value))))


def _says_little(draft: Draft, reply: Reply, ids: set[str]) -> bool:
    if reply.page:
        return _may_be_a_notice(reply) and wording_of(reply.page) not in draft.recipe.success.wordings
    if draft.recipe.pagination and isinstance(reply.data, list):
        # Rows such as the days of a chart, which are there whether or not anything is in them.
        frames = [row for row in reply.data[:_ITEMS_TALLIED] if isinstance(row, dict) and "id" not in row]
        contents = [value for row in frames for value in row.values() if isinstance(value, list)]
        return bool(contents) and not any(contents)
    blank, telling = _tally(reply.data, ids)
    return 0 < blank >= telling


def _may_be_a_notice(reply: Reply) -> bool:
    """Whether a page is short, and lacks the fields and rows by which an object shows itself."""
    if reply.scraped is None or reply.scraped.layout.rows is not None:
        return False
    data = reply.scraped.data
    found = sum(bool(value) for name, value in (data["fields"] | data["records"]).items() if name != "heading")
    return found < (1 if reply.verified else 2) and not any(islice(_words(data), _WORDS_OF_A_NOTICE, None))


def _is_listed(session: Reader, draft: Draft, ids: Given) -> bool | None:
    """Whether the list that feeds the route has the innermost id. None if there is no whole list to tell."""
    wanted = next((each for each in reversed(draft.recipe.inputs) if each.lists and each.slot in ids), None)
    if wanted is None:
        return None
    producer, listing = next(_whole_lists(session, draft, wanted), (None, None))
    if not (producer and listing) or (first := session.read(listing)).problem:
        return None
    missing = _texts(ids[wanted.slot])
    pager = Pager(session, listing, first, _PAGES_SEARCHED)
    for page, _ in pager:
        missing -= {as_text(producer.piece_of(each)) for each in page.values("body", producer.path)}
        if not missing:
            return True
    return False if pager.stopped == "end" else None


def _whole_lists(session: Reader, draft: Draft, wanted: Input) -> Iterator[tuple[Producer, Draft]]:
    """The lists that feed an input, and that need nothing more and are narrowed by no recorded value."""
    for producer in (each for each in wanted.lists if each.place == "body" and each.route in session.recipes):
        listing = bind(session.recipes[producer.route], draft.passed_to(producer))
        if not (listing.missing or any(listing.open_inputs("recorded")) or listing.recipe.wrapper):
            yield producer, listing


def _lacks_its_object(draft: Draft, reply: Reply, ids: Given) -> bool:
    """Whether it has only the id to show for an object. A count of none or an empty list is true of any id."""
    if reply.page:
        return not draft.recipe.pagination
    texts = _texts([*ids.values()])
    _, telling = _tally(reply.data, texts)
    own_ids = (as_text(leaf) for path, leaf in leaves(reply.data) if path[-1:] == ("id",))
    claims_it = any(text in each for each in own_ids for text in texts)
    is_hollow = not draft.recipe.pagination and _lacks_fields(reply.data, draft.recipe.success.shape)
    return not telling and (claims_it or is_hollow)


def _tally(value: Json, ids: set[str], key: str = "") -> tuple[int, int]:
    """How many of an answer's values are blank, and how many say more than the ids that it was asked for."""
    if value in BLANKS or value == 0 or (isinstance(value, str) and value.startswith(_NO_TIME)):
        return 1, 0
    if not isinstance(value, dict | list):
        return 0, key not in ("__typename", "cursor") and not any(each in as_text(value) for each in ids)
    children = value.items() if isinstance(value, dict) else ((key, item) for item in value[:_ITEMS_TALLIED])
    tallies = [_tally(child, ids, name) for name, child in children]
    return sum(blank for blank, _ in tallies), sum(telling for _, telling in tallies)


def _lacks_fields(value: Json, shape: Json) -> bool:
    """Whether a field that recorded objects had is absent or null."""
    if not isinstance(value, dict) or not isinstance(shape, dict):
        return False
    fields = ((value.get(name.removesuffix("?")), child) for name, child in shape.items() if child)
    return any(each is None or _lacks_fields(each, child) for each, child in fields)


def _unknown_like(value: Json) -> Json:
    """An id of the same type and format that names nothing."""
    if isinstance(value, list):
        return [*value[:-1], *map(_unknown_like, value[-1:])]
    if isinstance(value, dict):
        return {name: _unknown_like(child) for name, child in value.items()}
    if as_text(value).isdecimal():
        return type(value)(2_000_000_011)
    is_hexadecimal = re.fullmatch(r"[0-9a-fA-F-]{16,}", as_text(value))
    return f"{value[:-8]}0badc0de" if is_hexadecimal else f"{value}qzxj"


def _texts(value: Json) -> set[str]:
    return {as_text(leaf) for _, leaf in leaves(value)}


def _words(data: Json) -> Iterator[str]:
    return (word[0].lower() for _, leaf in leaves(data) for word in re.finditer(r"[^\W_]+", as_text(leaf)))
