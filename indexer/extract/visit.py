"""One site's part of a capture, on its way to becoming evidence."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

from msgspec.structs import replace

from trodden.content import schemas
from trodden.content.answers import answers_to, content_of
from trodden.content.bodies import NOT_JSON, declared_charset
from trodden.content.calls import call_hash, calls_in, split_path
from trodden.content.operations import persisted_id
from trodden.content.pages import Page, fragment_in
from trodden.content.triage import Role
from trodden.engine.protocols import asks_for_document
from trodden.indexer.extract import flows
from trodden.indexer.extract.cookies import CookieJar, cookies_set_by
from trodden.indexer.extract.credentials import Nonces, Sealer
from trodden.indexer.extract.excerpts import Excerpts
from trodden.indexer.extract.forms import Forms
from trodden.indexer.extract.links import LinkMarks, link_value, pager_params
from trodden.indexer.extract.observed import ObservedCall
from trodden.indexer.extract.outputs import Output, OutputIndex
from trodden.indexer.extract.screens import Screens
from trodden.indexer.extract.shapes import mask_crowds, shapes_of
from trodden.indexer.extract.snapshots import Snapshots
from trodden.indexer.extract.successes import Landings, with_success
from trodden.indexer.extract.variants import set_variants
from trodden.indexer.extract.visitors import may_identify
from trodden.indexer.extract.words import WordCollector
from trodden.indexer.roles.loads import Timing, sent_amid_others, sent_on_load, timing_of
from trodden.indexer.roles.requests import changing_word
from trodden.indexer.roles.signs import CallNote, SignCollector, compare_calls
from trodden.indexer.scripts import join_findings
from trodden.indexer.specs import declared_by_document
from trodden.model.declared import Declared
from trodden.model.edges import Source
from trodden.model.evidence import Evidence, Flow
from trodden.model.exchange import Exchange
from trodden.model.route import Answer
from trodden.model.scripts import ScriptFindings
from trodden.model.secrets import Visitor
from trodden.model.urls import origin_of
from trodden.model.words import word_hash

MAX_INLINE_SCRIPTS = 200


class Outcome(NamedTuple):
    site: str
    evidence: Evidence
    visitors: list[Visitor]


class Visit:
    def __init__(self, site: str, read_script: Callable[[bytes], ScriptFindings]) -> None:
        self.awaited: dict[int, list[ObservedCall]] = {}
        self._site, self._read_script = site, read_script
        self._outputs, self._links, self._jar = OutputIndex(), LinkMarks(), CookieJar(site)
        self._screens, self._words = Screens(), WordCollector()
        self._scripts: dict[str, ScriptFindings] = {}
        self._inline_scripts: dict[str, ScriptFindings] = {}
        self._script_count = 0
        self._forms = Forms()
        self._excerpts, self._snapshots = Excerpts(), Snapshots()
        self._nonces, self._landings = Nonces(), Landings()
        self._signs, self._timings = SignCollector(), list[Timing]()
        self._documented: list[Declared] = []
        self._dismissed: set[int] = set()
        self._segments: set[str] = set()
        self._charset = ""
        self._unknown_hashes: dict[str | None, ObservedCall] = {}

    def note_request(self, number: int, exchange: Exchange, role: Role) -> None:
        self._screens.note_request(exchange)
        if role != "socket":
            self._timings.append(timing_of(number, exchange, is_document=role == "page", is_call=role == "api"))
        for cookie in cookies_set_by(exchange, self._site):
            self._jar.note_set(cookie, (exchange.started, number))
        if role == "script":
            self._note_script(exchange)
        if role == "script" or role == "left_out":
            segments = split_path(urlsplit(exchange.url).path)
            self._dismissed.add(call_hash(exchange.method, origin_of(exchange.url), segments))
            return
        referer = exchange.referer or exchange.page_url
        screen = exchange.url if role == "page" else referer
        self.awaited[number] = [
            ObservedCall(call, role, exchange.status, (exchange.started, number), exchange.page_url, screen, referer)
            for call in calls_in(exchange, self._charset)
        ]
        if role == "page" and exchange.response_body:
            self._charset = declared_charset(exchange)
        for observed in self.awaited[number]:
            self._outputs.want(flows.sent_values(observed))
            self._nonces.note_request(observed)
            self._forms.expect(observed)
            self._segments.update(observed.call.segments[1:])
            self._signs.expect(observed.call)

    def note_answer(self, number: int, exchange: Exchange) -> None:
        calls = self.awaited[number]
        self._nonces.note_answer(exchange)
        data, page = content_of(exchange)
        answers = answers_to([each.call for each in calls], data, exchange.status)
        for observed, (status, answer) in zip(calls, answers, strict=True):
            observed.status, observed.answer = status, Answer(exchange.media_type, missing=exchange.truncated)
            if observed.call.message.encoding == "graphql":
                self._note_persisted(observed, answer)
            if answer is not NOT_JSON:
                self._note_data(observed, answer, is_page=page is not None)
                self._excerpts.note(observed, answer, page, len(exchange.response_body))

            observed.answer = with_success(observed.answer, observed.call, exchange, answer)
            self._landings.note(observed, exchange)
            self._note_headers(observed, exchange)
            observed.note = self._signs.note(observed.call, exchange, status, answer, page)
            if observed.kind == "page" and _is_an_action(observed.note):
                observed.kind = "api"  # A link that changes something is no page to read.
        if page is not None:
            self._outputs.add_builds(calls[0], exchange.response_body)
            self._note_page(calls[0], page, exchange)
        elif calls[0].kind == "page":
            calls[0].holds_data = False
        elif data is not NOT_JSON:
            self._documented += declared_by_document(exchange.url, data)
            if self._snapshots.has_room(calls[0]) and (fragment := fragment_in(answers[0][1], exchange.url)):
                self._snapshots.note(calls[0], fragment)

    def conclude(self, left_out: Counter[str]) -> Outcome | None:
        calls = sorted((each for batch in self.awaited.values() for each in batch), key=lambda each: each.order)
        sealer = Sealer(self._site, self._outputs, self._jar, self._nonces, self._forms)
        sealer.seal(calls)
        consumed = list(sealer.flows)
        for observed in calls:
            observed.clues.update(flows.path_clues(observed, self._outputs))
            observed.clues.update(self._links.clues(observed.call.origin, observed.call.segments))
            observed.clues.update(flows.body_echoes(observed))
            consumed += (
                (observed, each) for each in flows.consumed(observed, self._outputs, self._words.may_be_the_sites)
            )
            self._words.add_data(value for slot, value in observed.call.slots() if slot.place != "header")
        self._words.add_data(sealer.values)

        token_producers = {output.producer for _, (output, _) in sealer.flows}
        build_producers = {output.producer for _, (output, _) in consumed if output.names_a_build}
        routes = self._keep_routes(_without_shells(calls), token_producers | build_producers, left_out)
        if not routes:
            if self._script_count:
                left_out["scripts of pages that called no API"] += self._script_count
            return None
        mask_crowds(routes)
        self._settle_signs(routes, token_producers)
        set_variants(routes, self._outputs)
        kept = set(routes)
        shapes, into_forms = self._forms.beside(routes, shapes_of(routes, self._screens), self._links, sealer.values)
        into_calls = (
            Flow(output.producer.key, output.source, consumer.key, slot, output.identifies)
            for consumer, (output, slot) in consumed
            if consumer in kept and output.producer in kept
        )
        evidence = Evidence(
            shapes=shapes,
            flows=frozenset((*into_calls, *into_forms)),
            scripts=join_findings((*self._scripts.values(), *self._inline_scripts.values())),
            script_urls=frozenset(self._scripts),
            page_origins=frozenset(origin_of(each.call.origin) for each in calls if each.kind == "page"),
            documented=tuple(self._documented),
            vocabulary=self._words.vocabulary(self._segments),
            dismissed=frozenset(self._dismissed),
            snapshots=self._snapshots.by_shape(routes),
            excerpts=self._excerpts.by_shape(routes, sealer.values),
        )
        return Outcome(self._site, evidence, sealer.visitors())

    def _keep_routes(
        self, calls: list[ObservedCall], token_producers: set[ObservedCall], left_out: Counter[str]
    ) -> list[ObservedCall]:
        """A page is a route if its data is in its markup, or if a token or a build's id has to be read from it."""
        routes, with_data = [], {each.key for each in calls if each.status < 300 and each.holds_data}
        for observed in calls:
            call = observed.call
            is_useful = observed.status < 300 and (observed.holds_data or observed in token_producers)
            if observed.kind != "page" or is_useful or (observed.is_completed and observed.key in with_data):
                routes.append(observed)
            else:
                self._dismissed.add(call_hash(call.method, call.origin, call.segments))
                left_out[
                    "pages whose body is missing" if observed.answer.missing else "pages with no data in them"
                ] += 1
        return routes

    def _note_persisted(self, observed: ObservedCall, answer: object) -> None:
        """A persisted query that the server did not know, and the retry with its text, are one call."""
        query_id = persisted_id(observed.call.message.envelope)
        if asks_for_document(answer):
            observed.status = 404
            self._unknown_hashes[query_id] = observed
        elif observed.call.message.document and (first_try := self._unknown_hashes.pop(query_id, None)):
            self._dismissed.add(call_hash(observed.call.method, observed.call.origin, observed.call.segments))
            observed.call.method, observed.call.operation = first_try.call.method, first_try.call.operation

    def _settle_signs(self, routes: list[ObservedCall], token_producers: set[ObservedCall]) -> None:
        on_load, amid_others = set(sent_on_load(self._timings)), set(sent_amid_others(self._timings))
        notes: dict[str, list[CallNote]] = defaultdict(list)
        for observed in routes:
            if note := observed.note:
                note.on_load, note.amid_others = observed.order[1] in on_load, observed.order[1] in amid_others
                note.issues_token = observed in token_producers
                notes[observed.key].append(note)
        for group in notes.values():
            compare_calls(group)

    def _note_script(self, exchange: Exchange) -> None:
        self._script_count += 1
        if exchange.response_body:
            findings = self._scripts[exchange.url.partition("?")[0]] = self._read_script(exchange.response_body)
            self._words.add_script(findings)

    def _note_data(self, observed: ObservedCall, data: object, *, is_page: bool) -> None:
        schema = schemas.infer([data]) if is_page else schemas.infer([data], self._is_data_key)
        observed.answer = replace(observed.answer, schema=schema)
        for path, values in schemas.columns([data], schema):
            self._words.add_data(values)
            if observed.succeeded:
                if observed.call.method != "OPTIONS":  # That describes the route, and lists no objects.
                    self._outputs.add_column(observed, path, values)
                if values and isinstance(values[0], str) and may_identify(path):
                    observed.identity_fields[path] = values[0]
                observed.clues.update(flows.echoes(observed, path, values))

    def _is_data_key(self, key: str) -> bool:
        """A key that turns up in a path, and that no script knows, is an id."""
        return key in self._segments and not self._words.may_be_the_sites(key)

    def _note_headers(self, observed: ObservedCall, exchange: Exchange) -> None:
        for cookie in cookies_set_by(exchange, self._site):
            self._outputs.add(unquote(cookie.value), Output(observed, Source("cookie", (cookie.name,)), False))
        for name, value in exchange.response_headers:
            if name == "link" and "next" in value:
                observed.traits.add("link_header")
            elif name == "location" and observed.kind == "page":
                observed.is_completed = _adds_to_the_query(exchange.url, value)
            elif name == "location" and exchange.status == 201:
                made = split_path(urlsplit(urljoin(exchange.url, value)).path)
                self._outputs.add(link_value(made), Output(observed, Source("link"), False))
            elif len(value) >= 8 and (name.startswith("x-") or "token" in name or name in ("authorization", "etag")):
                self._outputs.add(value.rpartition(" ")[2], Output(observed, Source("header", (name,)), False))

    def _note_page(self, observed: ObservedCall, page: Page, exchange: Exchange) -> None:
        url = exchange.url
        observed.holds_data, observed.skeleton = page.has_data, page.skeleton
        observed.has_empty_table = not all(page.records.values())
        self._words.add_site(map(word_hash, page.site_words))
        for script in page.inline_scripts:
            if script not in self._inline_scripts and len(self._inline_scripts) < MAX_INLINE_SCRIPTS:
                # The server writes a page's data into its inline scripts, so their words are not the site's own.
                findings = self._read_script(script.encode(errors="replace"))
                self._inline_scripts[script] = replace(findings, words=frozenset())
        if not observed.succeeded:
            return
        self._snapshots.note(observed, page.snapshot)
        self._screens.note_page(url, page)
        self._links.read(observed, page, self._outputs)
        observed.pager_params = pager_params(page, url)
        observed.clues.update(flows.title_echoes(observed, page))
        self._forms.read(observed, page, exchange.text)


def _without_shells(calls: list[ObservedCall]) -> list[ObservedCall]:
    """A page may come with an empty table, and ask its own address for the rows. The route is then that second call."""
    asked_again = {
        each.key
        for each in calls
        if each.kind == "api" and each.succeeded and split_path(urlsplit(each.referer).path) == each.call.segments
    }
    return [each for each in calls if not (each.kind == "page" and each.has_empty_table and each.key in asked_again)]


def _adds_to_the_query(url: str, location: str) -> bool:
    try:
        asked, target = urlsplit(url), urlsplit(urljoin(url, location))
    except ValueError:
        return False
    return asked.path == target.path and not parse_qs(target.query).keys() <= parse_qs(asked.query, True).keys()


def _is_an_action(note: CallNote) -> bool:
    call = note.call
    is_worded = changing_word(call.segments, call.operation, [call.inputs["query"]]) is not None
    return "redirected" in note.signs or (is_worded and "blank_form" not in note.signs)
