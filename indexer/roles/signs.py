"""What each recorded call shows of its role. Answers are seen one at a time, so little is kept of each."""

import re
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import islice, pairwise
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from trodden.content.bodies import NOT_JSON
from trodden.content.calls import Call, split_path
from trodden.content.names import secret_kind
from trodden.content.pages import Page
from trodden.content.spelling import id_kind, string_format
from trodden.engine.forms import Form
from trodden.engine.http import header
from trodden.engine.jsonpath import Json, last_key, leaves
from trodden.indexer.roles import requests
from trodden.indexer.roles.answers import AnswerKind, answer_kind, is_id_field, rows_in
from trodden.model.evidence import CallSign, Sign
from trodden.model.exchange import Exchange
from trodden.model.route import Slot
from trodden.model.schema import type_of
from trodden.model.words import split_words, word_set

_MOST_LEAVES = 2000
_MOST_ROWS = 100
_SHORTEST_WORD = 3
_SHORTEST_STEM = 5
_LONGEST_NOTICE = 200
_SHARE_OF_HITS = 0.8
_LIST_CONTROLS = word_set("count direction from limit offset order page per rows size skip sort start take")
_IDS_OF_A_CALL = word_set("correlation query request scroll trace")
_TEXT_FILE = re.compile(r"\.(csv|js|log|md|py|txt|ya?ml)$")
_TAG = re.compile(r"</?[a-z][^<>]{0,200}>")
_EPOCH = re.compile(r"1\d{9}(\d{3})?(\.\d+)?")


@dataclass(slots=True, kw_only=True)
class CallNote:
    """One answered call."""

    call: Call
    fields: frozenset[str]
    sent: dict[Slot, str]
    """Its query's and body's values in lower case, without secrets."""
    answer: AnswerKind | None = None
    """None if the answer shows nothing either way."""
    shape: frozenset[str] = frozenset()
    """The answer's type, and its own field names."""
    rows: frozenset[int] = frozenset()
    totals: frozenset[int] = frozenset()
    """The numbers beside its rows."""
    digest: int = 0
    on_load: bool = False
    amid_others: bool = False
    issues_token: bool = False
    signs: set[Sign] = field(default_factory=set)

    @property
    def is_safe(self) -> bool:
        return self.call.method in requests.SAFE_METHODS

    def call_signs(self) -> Iterator[CallSign]:
        kind = zlib.crc32(repr((sorted(self.fields), sorted(self.shape))).encode())
        signs: set[Sign] = self.signs or {"unknown"}
        return (CallSign(kind, sign) for sign in signs)


class SignCollector:
    """Notes the signs of one site's calls, in the order in which they were answered."""

    def __init__(self) -> None:
        self._posted: set[str] = set()
        self._posted_to: set[str] = set()
        self._shown: set[int] = set()
        """Hashes of the ids, and of the posted values, that answers have held so far."""
        self._objects: dict[tuple[tuple[str, ...], str], frozenset[str]] = {}
        """By collection and id, an object's field names."""
        self._lists: set[frozenset[str]] = set()
        """The ids of each list's rows."""
        self._pages: dict[tuple[str, ...], tuple[str, frozenset[int]]] = {}

    def expect(self, call: Call) -> None:
        """Note a call's values, before any answer is noted."""
        if call.method not in requests.SAFE_METHODS and not call.message.document:
            self._posted_to.add(_address(call))
            self._posted.update(_sent(call).values())

    def note(self, call: Call, exchange: Exchange, status: int, data: Json, page: Page | None) -> CallNote:
        fields = frozenset(name for place in ("query", "body") for name in call.inputs[place])
        note = CallNote(call=call, fields=fields, sent=_sent(call))
        if call.method in (*requests.SAFE_METHODS, "POST") and not call.message.document:
            if 200 <= status < 300:
                self._note_answer(note, exchange, data, page)
            elif status in (301, 302, 303) and (not note.is_safe or self._leads_back(call, exchange)):
                note.signs.add("redirected")
        if self._posted_to and data is not NOT_JSON:
            held = ((path, str(value).lower()) for path, value in islice(leaves(data), _MOST_LEAVES))
            self._shown.update(hash(text) for path, text in held if text in self._posted or is_id_field(last_key(path)))
        return note

    def _note_answer(self, note: CallNote, exchange: Exchange, data: Json, page: Page | None) -> None:
        call = note.call
        if isinstance(data, dict) and "jsonrpc" in data:
            data = data.get("result", {"error": True})
        note.answer = _kind_of_answer(note, exchange, data, page)
        if exchange.status in (201, 202):
            note.signs.add("created")
        note.shape = _shape(data)
        if note.answer not in ("data", "thin", "notice", "empty"):
            return
        if note.is_safe:
            note.signs.update(self._doubts_of_a_get(call, data, page))
        else:
            note.signs.add("code" if requests.carries_code(call) else "posted")
        if note.signs - {"blank_form", "confirmation"} and data is not NOT_JSON:
            self._compare(note, page.records if page else data)

    def _doubts_of_a_get(self, call: Call, data: Json, page: Page | None) -> Iterator[Sign]:
        segments, query = call.segments, call.inputs["query"]
        if requests.has_form_token(query):
            yield "token" if isinstance(data, dict | list) or _TEXT_FILE.search("/".join(segments)) else "acknowledged"
        if page is not None:
            if any(
                _is_blank(form) and not requests.names_an_object(segments, _beside(query, form)) for form in page.forms
            ):
                yield "blank_form"
            if _address(call) in self._posted_to and any(_only_confirms(form, call) for form in page.forms):
                yield "confirmation"
            look = self._pages[segments] = (page.title, page.skeleton)
            is_an_action = requests.acts_on_an_object(segments)
            if is_an_action and look in (self._pages.get(segments[:-1]), self._pages.get(segments[:-2])):
                yield "same_object"
        elif self._repeats_its_object(segments, data):
            yield "same_object"
        elif self._repeats_a_list(call, data):
            yield "same_list"
        elif requests.word_for_an_action(segments, query) and not rows_in(data):
            yield "worded"

    def _repeats_a_list(self, call: Call, data: Json) -> bool:
        """Whether the answer is an earlier list less the row that the call names, or whole for `/things/7/word`."""
        ids = frozenset(str(row["id"]) for row in rows_in(data)[:_MOST_ROWS] if isinstance(row, dict) and "id" in row)
        in_query = (str(value) for name, value in call.inputs["query"].items() if not requests.limits_a_list(name))
        named = {text for text in (*call.segments, *in_query) if id_kind(text)}
        is_less = any(ids | {each} in self._lists for each in named - ids)
        is_whole = ids in self._lists and not ids.isdisjoint(call.segments[-2:-1])
        if len(ids) > 1 and not (is_less or is_whole):
            self._lists.add(ids)
        return bool(ids) and (is_less or is_whole)

    def _repeats_its_object(self, segments: tuple[str, ...], data: Json) -> bool:
        """Whether `/things/7/word` answers with the thing itself, or says that the word is now true of it."""
        if isinstance(data, dict) and requests.acts_on_an_object(segments) and _says_it_is_done(segments[-1], data):
            return True
        objects = [data] if isinstance(data, dict) and "id" in data else rows_in(data)[:_MOST_ROWS]
        for each in (each for each in objects if isinstance(each, dict) and "id" in each):
            id_ = str(each["id"])
            if each is data and segments[-2:-1] == (id_,):
                known = self._objects.get((segments[:-2], id_))
                return known is not None and len(each.keys() - known) <= 1
            self._objects[segments[:-1] if segments[-1:] == (id_,) else segments, id_] = frozenset(each)
        return False

    def _compare(self, note: CallNote, data: Json) -> None:
        """Note how the answer relates to what was sent, and to earlier answers."""
        rows = [_texts(row) for row in rows_in(data)[:_MOST_ROWS]]
        note.rows, note.digest = frozenset(map(hash, rows)), hash(_texts(data))
        beside_rows = data.values() if isinstance(data, dict) and rows else ()
        note.totals = frozenset(n for n in beside_rows if type(n) is int and str(n) not in note.sent.values())
        chosen = {text for slot, text in note.sent.items() if not _controls_a_list(slot)}
        words = {text for text in chosen if len(text) >= _SHORTEST_WORD and not id_kind(text)}
        is_alone = len(chosen) == 1
        selecting = {word for word in words if _selects(word, rows, is_alone=is_alone)}
        new = (word for word in words - selecting if hash(word) not in self._shown and _is_one_row(word, rows))
        if is_alone and words and _finds_another_spelling(note.call, rows_in(data)[:_MOST_ROWS]):
            note.signs.add("selects")
        elif not note.is_safe and any(new):  # Whatever else of the form all rows may have in common.
            note.signs.add("new_row")
        elif selecting:
            note.signs.add("selects")
        elif rows and any(all(text in row for row in rows) for text in chosen if len(text) >= _SHORTEST_WORD):
            note.signs.add("narrows")
        ids = (text for text in _own_ids(data) if text not in note.sent.values() and text not in note.call.segments)
        if not note.is_safe and any(hash(text) not in self._shown for text in ids):
            note.signs.add("new_id")
        if not note.is_safe and not rows and _is_saved(note.sent, data):
            note.signs.add("echoed")

    def _leads_back(self, call: Call, exchange: Exchange) -> bool:
        """Whether a redirect returns to where the person was, as after an action, and does not lead on."""
        target = urlsplit(urljoin(exchange.url, header(exchange.response_headers, "location")))
        path, own = split_path(target.path), urlsplit(exchange.url)
        asked = {name for name, value in parse_qsl(own.query) if not secret_kind(name)}
        if target.netloc != own.netloc or (call.segments and own.path in unquote(target.query)):
            return False  # To a sign-in page, which is told where to return to.
        if path == call.segments:
            kept = dict(parse_qsl(target.query)).keys()
            ids = {name for name, value in parse_qsl(own.query) if name in asked and id_kind(value)}
            return 2 * len(asked & kept) < len(asked) or (kept < asked and not ids <= kept)
        referer = exchange.referer
        was_there = path in self._pages or (bool(referer) and path == split_path(urlsplit(referer).path))
        is_above = path == call.segments[: len(path)]
        return bool(asked or any(map(id_kind, call.segments))) and (was_there or is_above)


def compare_calls(notes: Sequence[CallNote]) -> None:
    """Add the signs that come from comparing the calls of one path and action."""
    with_data = [note for note in notes if note.answer == "data"]
    shapes = {note.shape for note in with_data}
    has_empty = any(note.answer in ("empty", "notice") for note in notes)
    answered = {_request_kind(note) for note in with_data if has_empty}
    for note in notes:
        has_a_target = requests.has_a_target(note.call)
        is_unprompted = note.on_load or (note.is_safe and note.amid_others)
        if note.answer in ("data", "thin", "notice") or (note.is_safe and note.issues_token):
            note.signs.update(("data", "on_load") if note.on_load else ("data",))
            if note.answer == "thin" and has_a_target and not note.issues_token:
                note.signs.add("thin")
            elif note.answer == "notice" and _request_kind(note) not in answered:
                note.signs.update(("thin", "on_load") if is_unprompted else ("thin",))
        elif note.answer == "empty" and _request_kind(note) in answered:
            note.signs &= {"created", "code"}  # The same question found nothing this time.
        elif (note.answer == "empty" and not (note.is_safe and has_a_target)) or _is_bare_wrapper(note, shapes):
            note.signs.update(("thin", "on_load") if is_unprompted else ("thin",))
        elif note.answer in ("empty", "acknowledgement"):
            note.signs.add("acknowledged")
    _note_repeats([note for note in notes if "data" in note.signs and note.digest])
    harmless = {(note.shape, note.fields) for note in with_data if note.signs & {"on_load", "paged", "repeated"}}
    for note in with_data:
        filters = {name for name in note.fields if not _controls_a_list(Slot("body", name))}
        if filters < note.fields and any(note.shape == shape and filters <= fields for shape, fields in harmless):
            note.signs.add("asks_less")


def _is_bare_wrapper(note: CallNote, shapes: Set[frozenset[str]]) -> bool:
    """Whether it is a list's wrapper without the list, as a call gets that only wants the count."""
    return note.is_safe and note.answer == "acknowledgement" and any(frozenset() < note.shape < each for each in shapes)


def _request_kind(note: CallNote) -> Hashable:
    """What a call asks, apart from the object that it asks about."""
    return note.fields, frozenset(note.call.candidates())


def _note_repeats(notes: Sequence[CallNote]) -> None:
    same: Mapping[Hashable, list[CallNote]] = defaultdict(list)
    alike: Mapping[Hashable, list[CallNote]] = defaultdict(list)
    for note in notes:
        same[note.call.segments, frozenset(note.sent.items())].append(note)
        chosen = frozenset(item for item in note.sent.items() if not requests.turns_pages(_name(item[0])))
        alike[note.call.segments, chosen].append(note)
    for group in same.values():
        if len({note.call.fingerprint for note in group}) > 1 and len({note.digest for note in group}) == 1:
            for note in group:
                note.signs.discard("new_id")
                note.signs.add("repeated")
    for one, other in (pair for group in alike.values() for pair in pairwise(group)):
        if one.sent != other.sent and one.rows and one.rows.isdisjoint(other.rows):
            one.signs.add("paged")
            other.signs.add("paged")
    for one, other in pairwise(notes):
        if _is_next_page(one, other):
            one.signs.add("paged")
            other.signs.add("paged")


def _is_next_page(one: CallNote, other: CallNote) -> bool:
    """Whether a number, whatever its name, moved on to other rows of a list whose total stayed the same."""
    moved = [slot for slot in one.sent.keys() | other.sent.keys() if one.sent.get(slot) != other.sent.get(slot)]
    numbers = [note.sent.get(slot, "") for slot in moved for note in (one, other)]
    if len(moved) != 1 or not all(each.isdecimal() and len(each) < 10 for each in numbers) or not other.rows:
        return False
    has_a_total = any(total >= len(one.rows | other.rows) for total in one.totals & other.totals)
    return has_a_total and one.rows.isdisjoint(other.rows) and int(numbers[1]) - int(numbers[0]) in (1, len(one.rows))


def _kind_of_answer(note: CallNote, exchange: Exchange, data: Json, page: Page | None) -> AnswerKind | None:
    if not exchange.response_body:
        if exchange.status == 204:
            return "acknowledgement"
        return "empty" if header(exchange.response_headers, "content-length") == "0" else None
    if page is not None:
        has_data = page.records or page.fields.keys() - {"heading"} or page.forms or page.state
        is_notice = not has_data and len(page.text) < _LONGEST_NOTICE
        is_prompted = requests.has_a_target(note.call) or note.sent
        return "notice" if is_notice and is_prompted else "thin" if is_notice and not page.title else "data"
    if data is NOT_JSON:
        if _TEXT_FILE.search("/".join(note.call.segments)):
            return "data"
        data = exchange.text[: 2 * _LONGEST_NOTICE]
    return answer_kind(data, {*note.sent.values(), *(segment.lower() for segment in note.call.segments)})


def _shape(data: Json) -> frozenset[str]:
    if isinstance(data, dict):
        return frozenset({"object", *(name for name in data if not id_kind(name))})
    return frozenset({"text" if data is NOT_JSON else type_of(data).replace("integer", "number")})


def _beside(query: Mapping[str, Json], form: Form) -> dict[str, Json]:
    """The query without what the form only carries on to its own submission."""
    return {name: value for name, value in query.items() if form.hidden.get(name) != value}


def _address(call: Call) -> str:
    return repr((call.segments, call.inputs["query"]))


def _only_confirms(form: Form, call: Call) -> bool:
    """Whether it has nothing to fill in, and posts to the very address that the call opened."""
    action = urlsplit(form.action)
    is_own = (split_path(action.path), dict(parse_qsl(action.query))) == (call.segments, call.inputs["query"])
    return is_own and form.method == "POST" and all(each.type in ("hidden", "submit") for each in form.controls)


def _is_blank(form: Form) -> bool:
    typed = (each for each in form.controls if each.type in ("text", "textarea"))
    return form.method == "POST" and any(not any(each.values) for each in typed)


def _sent(call: Call) -> dict[Slot, str]:
    slots = islice((each for each in call.slots() if each[0].place in ("query", "body")), _MOST_LEAVES)
    sent: dict[Slot, str] = {}
    for slot, value in slots:
        if value not in (None, "") and not secret_kind(_name(slot)):
            again = Slot(slot.place, slot.name, (*slot.inner, str(len(sent))))  # The items of a list share a slot.
            sent[again if slot in sent else slot] = str(value).lower()
    return sent


def _name(slot: Slot) -> str:
    return last_key((slot.name, *slot.inner))


def _controls_a_list(slot: Slot) -> bool:
    return not _LIST_CONTROLS.isdisjoint(split_words(_name(slot)))


def _texts(value: Json) -> tuple[str, ...]:
    """Its values in lower case, without the times, which move by themselves."""
    texts = (str(leaf) for _, leaf in islice(leaves(value), _MOST_LEAVES))
    return tuple(text.lower() for text in texts if not _is_time(text))


def _is_time(text: str) -> bool:
    return text[:1].isdigit() and (_EPOCH.fullmatch(text) is not None or string_format(text) == "date-time")


def _selects(word: str, rows: Sequence[tuple[str, ...]], *, is_alone: bool) -> bool:
    """Whether the rows are those that have the word. One row that merely repeats it may have been made from it."""
    # A row's link repeats the words of the page's own address.
    hits = [row for row in rows if any(word in text for text in row if not text.startswith(("http://", "https://")))]
    is_searched = any(word not in map(_without_tags, row) for row in hits) or (is_alone and len(hits) > 1)
    return is_searched and len(hits) >= _SHARE_OF_HITS * len(rows)


def _without_tags(text: str) -> str:
    return _TAG.sub("", text).strip()


def _finds_another_spelling(call: Call, rows: Sequence[Json]) -> bool:
    """Whether each row has the word that was sent, but in another case and field, and so was not made from it."""
    sent = {(_name(slot), value) for slot, value in call.slots() if slot.place == "body" and isinstance(value, str)}

    def is_found(row: Json) -> bool:
        texts = [(last_key(path), text) for path, text in islice(leaves(row), _MOST_LEAVES) if isinstance(text, str)]
        alike = [(key, text, name, word) for key, text in texts for name, word in sent if text.lower() == word.lower()]
        return bool(alike) and all(key != name and text != word for key, text, name, word in alike)

    return bool(rows) and all(map(is_found, rows))


def _is_saved(sent: Mapping[Slot, str], data: Json) -> bool:
    """Whether an object has, under their own names, more of the values that were sent than it takes to look it up."""
    held = {(last_key(path), str(value).lower()) for path, value in islice(leaves(data), _MOST_LEAVES)}
    typed = ((_name(slot), text) for slot, text in sent.items() if slot.place == "body" and not _controls_a_list(slot))
    echoed = [text for name, text in typed if (name, text) in held and not is_id_field(name) and not id_kind(text)]
    return len(echoed) > 2 or any(" " in text for text in echoed)


def _is_one_row(word: str, rows: Sequence[tuple[str, ...]]) -> bool:
    return len(rows) > 1 and sum(word in row for row in rows) == 1


def _own_ids(data: Json) -> Iterator[str]:
    """The ids and tokens of the answer itself, or of the one object that it wraps."""
    parts = [data, *data.values()] if isinstance(data, dict) and not rows_in(data) else [data]
    for name, value in (item for part in parts if isinstance(part, dict) for item in part.items()):
        is_id = is_id_field(name) and _IDS_OF_A_CALL.isdisjoint(split_words(name))
        if isinstance(value, str | int) and (is_id or secret_kind(name) == "token"):
            yield str(value).lower()


def _says_it_is_done(word: str, answer: Mapping[str, Json]) -> bool:
    """Whether it is like `/7/archivar` answering `"archivada": true` or `"estado": "archivada"`."""
    states = (name if value is True else value for name, value in answer.items())
    stem = word[: max(_SHORTEST_STEM, len(word) - 3)].lower()
    words = (each.lower() for each in states if isinstance(each, str) and each.replace("_", "").isalpha())
    # `/7/invoices` may answer `"type": "invoice"`.
    return any(stem in each and not word.lower().startswith(each) for each in words)
