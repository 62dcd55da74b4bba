"""Compiling each route, once, into the recipe that replay runs, `show` prints and exports write out."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import msgspec

from trodden.content.names import names_an_id, secret_kind
from trodden.content.operations import persisted_id
from trodden.content.spelling import looks_random
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, last_key
from trodden.engine.protocols import is_hash_of
from trodden.engine.recipe import Input, Issued, Pagination, Producer, Recipe, SecretRef
from trodden.graph.dependencies import Dependencies, may_be_an_id, producer_for, recorded_values
from trodden.graph.input_names import named_inputs
from trodden.graph.objects import IF_MATCH, current_values, version_tag
from trodden.graph.sources import Sources
from trodden.graph.success import fills_the_table_of, pagination_of, success_of
from trodden.model.edges import Binding
from trodden.model.route import Credential, Route
from trodden.model.site import SiteMap
from trodden.model.urls import origin_of
from trodden.model.words import split_words, word_set

_PRODUCERS_KEPT = 4
_ABOUT_THE_USER = word_set("account me profile self session settings user viewer whoami")


def with_recipes(site: SiteMap, *, across_origins: bool = True) -> SiteMap:
    """The site with a recipe for each route. A stranger's site passes no value from one origin to another."""
    compiler = _Compiler(site, across_origins=across_origins)
    return msgspec.structs.replace(site, recipes={route.id: compiler.recipe(route) for route in site.routes})


class _Compiler:
    def __init__(self, site: SiteMap, *, across_origins: bool) -> None:
        self._dependencies = Dependencies(site, across_origins=across_origins)
        self._reads = [route for route in site.live_routes if route.only_reads and not route.disabled]
        self._pages = [route for route in site.live_routes if route.kind == "page"]
        self._token_sources = {
            credential.pointer: found
            for route in site.live_routes
            for credential in route.credentials
            if (found := self._dependencies.bindings(route, listed=False).get(credential.slot.path))
        }
        self._subjects: dict[str, list[JsonPath]] = {}

    def recipe(self, route: Route) -> Recipe:
        pagination, forms, row = self._pagination(route), self._forms(route), self._row(route)
        page_origin = origin_of(route.page_urls[-1]) if route.page_urls else route.origin
        logins = self._logins(route)
        return Recipe(
            id=route.id,
            name=route.name,
            role=route.role,
            method=route.method,
            origin=route.origin,
            path=route.path,
            encoding=route.encoding or "",
            content_type=route.content_type,
            charset=route.charset or "utf-8",
            message=_message(route),
            document=_held_back(route),
            page_origin="" if page_origin == route.origin else page_origin,
            inputs=tuple(
                named_inputs(route, [*self._inputs(route, pagination, forms, row), *self._secrets(route, forms, row)])
            ),
            forms=forms,
            logins=logins,
            login_check=self._login_check(route, logins),
            issues=tuple(dict.fromkeys(self._issues(route))),
            pagination=pagination,
            success=success_of(route, self._pages, pagination),
            wrapper=route.wrapper,
        )

    def _inputs(
        self, route: Route, pagination: Pagination | None, forms: tuple[Producer, ...], row: dict[JsonPath, Producer]
    ) -> Iterator[Input]:
        listed, with_forms = self._dependencies.bindings(route, listed=True), {each.route for each in forms}
        fetched = {
            slot: producers
            for slot, found in self._dependencies.bindings(route, listed=False).items()
            if (
                producers := [
                    self._producer(*each, route) for each in found if self._may_fetch(*each, route, with_forms)
                ]
            )
        }
        if route.role == "write" and (versioned := version_tag(route, self._reads, self._subjects_of)):
            fetched.setdefault(IF_MATCH, [versioned])
        edits = route.role == "write" and not forms
        current = row | (current_values(route, self._reads, self._subjects_of) if edits else {})
        names_the_page = {each.key for each in row.values()}
        if forms and route.role == "write":
            page = self._dependencies.routes[forms[-1].route]
            names_the_page |= {ours for theirs, ours in forms[-1].passes if _is_always_sent(page, theirs)}
        yield from (Input("", each.slot.path, "selector", each.value) for each in route.selectors)
        if ("body",) in current:
            yield Input("", ("body",), "current", producers=(current["body",],))
        for each in Sources(route, pagination, set(listed), set(fetched), current, bool(forms)).inputs():
            producers = [current[each.slot]] if each.source == "current" else fetched.get(each.slot, [])
            if each.slot in names_the_page:
                each = replace(each, source="caller", value=None)
            lists = (self._producer(*found, route) for found in listed.get(each.slot, ()))
            is_an_id = each.slot in listed or each.slot[0] == "path" or names_an_id(last_key(each.slot))
            each = replace(each, names_object=is_an_id and route.role == "read" and each.source != "constant")
            yield replace(each, producers=tuple(producers[:_PRODUCERS_KEPT]), lists=tuple(lists))
        # The page that shows a form may need to be told which object is meant, though the form itself does not say.
        yield from (Input("", ours, "caller") for form in forms[-1:] for _, ours in form.passes if ours[0] == "page")

    def _secrets(self, route: Route, forms: tuple[Producer, ...], row: dict[JsonPath, Producer]) -> Iterator[Input]:
        fetched = self._dependencies.bindings(route, listed=False)
        for credential in route.credentials:
            slot, producers = credential.slot.path, []
            # A token is seldom for one route alone, so what serves another will do.
            found = fetched.get(slot) or self._token_sources.get(credential.pointer) or []
            for producer, binding in sorted(
                (each for each in found if each[0].id != route.id),
                key=lambda found: found[1].source.path[:1] == ("state",),
            ):
                subjects = self._subjects_of(producer)
                recorded = tuple((each, value) for each in subjects for value in recorded_values(producer, each)[-1:])
                producers.append(replace(self._producer(producer, binding, route), recorded=recorded))
            producers.sort(key=lambda each: all(each.route != form.route for form in forms))
            usable = (row[slot],) if slot in row else () if slot[0] == "cookie" else tuple(producers[:_PRODUCERS_KEPT])
            yield Input("", slot, "secret", secret=_secret(route, credential), producers=usable)

    def _producer(self, producer: Route, binding: Binding, consumer: Route) -> Producer:
        source, fills_list = binding.source, binding.slot.path[-1] == EACH_ITEM
        named = producer_for(producer, self._subjects_of(producer), consumer, source.place, source.path)
        return replace(named, fills_list=fills_list, piece=source.piece)

    def _may_fetch(self, producer: Route, binding: Binding, route: Route, with_forms: set[str]) -> bool:
        """Whether the value may be taken from there unasked. For a write, it must be a token or the object's own."""
        if route.role != "write":
            return producer.only_reads
        subjects, source = self._subjects_of(producer), binding.source
        passes = dict(self._producer(producer, binding, route).passes)
        is_named = len(passes) == len(subjects) or producer.id in with_forms
        is_for_this_object = is_named and binding.slot.path not in passes.values()
        name = last_key(binding.slot.path)
        is_token = source.place == "header" or secret_kind(name) is not None or source.path[:1] == ("hidden",)
        is_version = (
            re.search(r"(?:^|_)(?:rev|revision|version|etag|if-match|updated_at|modified|lock)$", name.lower())
            is not None
        )
        return producer.only_reads and is_for_this_object and (is_version or (is_token and not names_an_id(name)))

    def _subjects_of(self, route: Route) -> list[JsonPath]:
        """A read's slots that say which object it is called for."""
        if route.id not in self._subjects:
            listed, fetched = (set(self._dependencies.bindings(route, listed=each)) for each in (True, False))
            pagination = pagination_of(route, self._dependencies.paging(route))
            self._subjects[route.id] = [
                each.slot
                for each in Sources(route, pagination, listed, fetched).inputs()
                if not each.within and each.slot[0] != "header"
                if each.source == "caller"
                or (
                    each.source in ("recorded", "fetched")
                    and (each.slot[0] == "path" or each.slot in listed or names_an_id(last_key(each.slot)))
                )
            ]
        return self._subjects[route.id]

    def _forms(self, route: Route) -> tuple[Producer, ...]:
        """Of the pages that show the route's form, the one that the route's own inputs name best.

        Where a route both creates and edits, the page of an object's own form comes before it.
        """
        offers, echoes = [], {}
        for edge, page in self._dependencies.into(route) if route.role != "read" else ():
            shown = [each.source for each in edge.bindings if each.source.place == "form"]
            if page.only_reads and shown:
                seen = {
                    each.source.path: each.slot.path
                    for each in reversed(edge.bindings)
                    if each.source.place == "request"
                }
                echoes[page.id] = {slot: ours for slot, ours in seen.items() if _is_echo(page, slot, route, ours)}
                ids = (slot for slot in seen if names_an_id(last_key(slot)))
                subjects = list(dict.fromkeys((*self._subjects_of(page), *ids)))
                seen = {
                    slot: ours
                    for slot, ours in seen.items()
                    if slot in subjects and (may_be_an_id(slot) or ours[0] == "path")
                }
                guessed = dict(producer_for(page, subjects, route, "form", ()).passes)
                in_path = {slot: ours for slot, ours in guessed.items() if ours[0] == "path"}
                passes = {slot: ("page", last_key(slot)) for slot in subjects} | guessed | seen | in_path
                offers.append(Producer(page.id, "form", shown[0].path, tuple(passes.items())))
        offers.sort(key=lambda each: (sum(ours[0] == "page" for _, ours in each.passes), len(each.passes)))
        named = [{ours for _, ours in each.passes} for each in offers]
        is_own = [each > named[0] and all(slot[0] != "page" for slot in each - named[0]) for each in named]
        last = [replace(each, passes=tuple((echoes[each.route] | dict(each.passes)).items())) for each in offers[:1]]
        return (*[each for each, own in zip(offers, is_own, strict=True) if own][:1], *last)

    def _row(self, route: Route) -> dict[JsonPath, Producer]:
        """By slot, the cells of the list's row from which a person makes the write."""
        offers: list[dict[JsonPath, Producer]] = [{}]
        for edge, page in self._dependencies.into(route) if route.role == "write" else ():
            keys = [each.slot.path for each in edge.bindings if each.source.place == "row"]
            subjects = self._subjects_of(page) if len(keys) == 1 and page.only_reads else None
            if subjects is not None and len((named := producer_for(page, subjects, route, "cell", ())).passes) == len(
                subjects
            ):
                cells = (each for each in reversed(edge.bindings) if each.source.place == "cell")
                given = {keys[0], *(ours for _, ours in named.passes)}
                found = {each.slot.path: replace(named, path=each.source.path, key=keys[0]) for each in cells}
                offers.append({slot: found[slot] for slot in found if slot not in given})
        return max(offers, key=len)

    def _pagination(self, route: Route) -> Pagination | None:
        paging = self._dependencies.paging(route)
        pagination = pagination_of(route, paging)
        later = paging and self._dependencies.usable(paging.continues_at or "", route)
        if pagination and later and later.only_reads:
            subjects = [slot for slot in self._subjects_of(later) if slot != pagination.slot]
            return replace(pagination, continues_at=producer_for(later, subjects, route, "body", ()))
        if pagination and route.wrapper and any(fills_the_table_of(route, each) for each in self._reads):
            return replace(pagination, is_scripted=True)
        return pagination

    def _logins(self, route: Route) -> tuple[str, ...]:
        """The routes that hand out its login: a refresh first, and one that takes a password last."""
        logins = {each.id: each for edge, each in self._dependencies.into(route) if edge.type == "auth"}
        kinds = {
            id_: {each.kind for each in login.credentials} for id_, login in logins.items() if login.role == "sign_in"
        }
        return tuple(sorted(kinds, key=lambda id_: ("password" in kinds[id_], "refresh_token" not in kinds[id_])))

    def _login_check(self, route: Route, logins: tuple[str, ...]) -> str:
        """Another read that goes by the same login."""
        if route.role == "sign_in" or not route.carries_login or (route.role == "read" and route.refused_a_stranger):
            return ""
        pointers = {each.pointer for each in route.credentials if each.kind != "csrf"}
        alike = (
            each for each in self._checks if each is not route and pointers <= {c.pointer for c in each.credentials}
        )
        return next((each.id for each in alike if not logins or set(logins) & set(self._logins(each))), "")

    @cached_property
    def _checks(self) -> list[Route]:
        """The reads that need no input. A public one is sent the login too, so the likeliest to need it come first."""

        def doubt(read: Route) -> tuple[int, ...]:
            tells = success_of(read, (), None).shows_way_out
            is_about_the_user = not _ABOUT_THE_USER.isdisjoint(split_words(f"{read.path} {read.operation or ''}"))
            # To open a form may reserve a draft or lock an object.
            fed = (binding for edge, _ in self._dependencies.out_of(read) for binding in edge.bindings)
            has_form = any(binding.source.place == "form" for binding in fed)
            return not read.refused_a_stranger, not tells, not is_about_the_user, has_form, len(read.params), -read.seen

        seen = (each for each in self._reads if each.seen and each.success and each.carries_login)
        return sorted((each for each in seen if not self._subjects_of(each)), key=doubt)

    def _issues(self, route: Route) -> Iterator[Issued]:
        for edge, consumer in self._dependencies.out_of(route):
            carried = {credential.slot: credential for credential in consumer.credentials}
            for binding in edge.bindings:
                if binding.slot in carried and binding.source.place in ("body", "header"):
                    yield Issued(_secret(consumer, carried[binding.slot]), binding.source.place, binding.source.path)


def _is_echo(page: Route, theirs: JsonPath, route: Route, ours: JsonPath) -> bool:
    """Whether an optional field of a page's query comes back hidden in its form, and so may choose the form."""
    hidden = {(each.place, each.name) for each in route.params if each.field and each.field.type == "hidden"}
    is_optional = theirs[0] == "query" and not _is_always_sent(page, theirs)
    words = [each for each in recorded_values(route, ours) if not looks_random(str(each))]
    return is_optional and ours in hidden and theirs[1] == ours[1] and bool(words)


def _is_always_sent(route: Route, slot: JsonPath) -> bool:
    return any(each.required for each in route.params if (each.place, each.name) == slot[:2])


def _secret(route: Route, credential: Credential) -> SecretRef:
    slot = credential.slot
    name = "path" if slot.place == "path" else last_key(slot.path)
    return SecretRef(credential.pointer, credential.kind, name, route.origin, credential.prefix, slot.place == "cookie")


def _message(route: Route) -> dict[str, Json]:
    if route.encoding == "jsonrpc":
        return {"jsonrpc": "2.0", "id": 1, **route.envelope, "method": route.operation}
    if route.encoding != "graphql":
        return route.envelope
    # An operation with no name is listed under one that its document does not know, or under its id.
    declaration = rf"\b(?:query|mutation|subscription)\s+{re.escape(route.operation or '')}\b"
    is_named = (
        re.search(declaration, route.document) if route.document else route.operation != persisted_id(route.envelope)
    )
    members = {
        "query": "" if _held_back(route) else route.document,
        "operationName": route.operation if is_named else None,
    }
    return route.envelope | {name: value for name, value in members.items() if value}


def _held_back(route: Route) -> str:
    """The text of a persisted query. A write is sent only once, so it takes its text along if the hash is of that."""
    goes_along = route.role != "read" and is_hash_of(route.envelope, route.document)
    return route.document if persisted_id(route.envelope) and not goes_along else ""
