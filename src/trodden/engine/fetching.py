"""Fetching what a request takes from other answers: tokens, an object's current values, its form and its row."""

from dataclasses import replace
from typing import Protocol

from trodden.engine.answers import Reply
from trodden.engine.binding import Draft, bind
from trodden.engine.errors import CallError, InputRequired, Problem
from trodden.engine.filling import fill_from_form, fill_from_row
from trodden.engine.http import Request
from trodden.engine.jsonpath import Json, values_at
from trodden.engine.paging import Pager, Reader
from trodden.engine.recipe import BY_SCRIPT, Input, Producer, SecretRef

_PRODUCERS_TRIED = 3
_PAGES_SEARCHED_FOR_A_ROW = 50


class Keeper(Reader, Protocol):
    """What fetching needs of a session."""

    under_way: list[str]

    def request(self, draft: Draft) -> Request: ...

    def secret_for(self, wanted: Input) -> str | None: ...

    def keep(self, secret: SecretRef, value: str) -> None: ...


class Fetcher:
    """Fills one draft, and reads each producer once for that."""

    def __init__(self, session: Keeper, draft: Draft) -> None:
        self._session, self._draft = session, draft
        self._replies: dict[str, Reply] = {}

    def fetch(self, *, secrets_too: bool) -> None:
        """Ask the producers for the draft's fetched and current values, and for its secrets: all, or those it lacks."""
        session, draft = self._session, self._draft
        for each in draft.open_inputs("current", "fetched", "secret"):
            if draft.form_page is not None and each.slot in draft.filled:
                continue
            if each.source == "current":
                self._fetch_current(each)
            elif each.producers and (secrets_too or not each.secret or not session.secret_for(each)):
                value = self._fetch_one(each)
                if value is not None and each.source == "fetched":
                    draft.filled[each.slot] = value
                elif each.source == "fetched":
                    raise InputRequired([each.slot], "The site did not hand out a value. ")
                elif value is not None and each.secret:  # A page may have a token of that name for each action.
                    session.keep(each.secret, str(value))

    def fetch_for_a_write(self) -> None:
        """Its object's row or form as it is now, and fresh tokens."""
        self._fill_from_row()
        if (form := self._draft.form_source()) and form.route in self._session.recipes:
            self._fill_from_form(form)
        self.fetch(secrets_too=True)

    def refresh(self, code: str | None) -> bool:
        """Fetch again what may have gone stale, such as a CSRF token or a build's id. Returns whether any changed."""
        draft = self._draft
        before = self._session.request(draft)
        for each in draft.open_inputs("recorded", *(() if code == "not_found" else ("secret",))):
            if (value := self._fetch_one(each)) is not None and each.source == "recorded":
                draft.filled[each.slot] = value
        return self._session.request(draft) != before

    def _fetch_current(self, wanted: Input) -> None:
        producer = wanted.producers[0]
        if producer.route not in self._session.recipes:
            raise InputRequired([wanted.slot], "The route that reads the object is not at hand. ")
        if (reply := self._produced(producer)).problem:
            raise _unread("object", reply)
        for value in values_at(reply.data, producer.path):  # What the object lacks now is left out.
            self._draft.filled[wanted.slot] = value

    def _fetch_one(self, wanted: Input) -> Json:
        recipes, under_way = self._session.recipes, self._session.under_way
        usable = [each for each in wanted.producers if each.route in recipes and each.route not in under_way]
        for producer in (each for each in usable[:_PRODUCERS_TRIED] if recipes[each.route].role == "read"):
            try:
                reply = self._produced(producer)
            except InputRequired:
                continue
            # An app's shell has no data by which to know it, and still hands out a token or its build's id.
            if reply.code is None or ((wanted.secret or reply.page) and reply.code == "schema_mismatch"):
                value = next(reply.values(producer.place, producer.path), None)
                if value is not None or producer.place == "cookie":
                    return value
        return None

    def _produced(self, producer: Producer) -> Reply:
        if producer.route not in self._replies:
            self._replies[producer.route] = self._session.read(self._producing(producer))
        return self._replies[producer.route]

    def _producing(self, producer: Producer) -> Draft:
        theirs = bind(self._session.recipes[producer.route], self._draft.passed_to(producer))
        if theirs.missing:
            theirs = bind(theirs.recipe, dict(producer.recorded))
        if theirs.missing:
            raise InputRequired([ours for _, ours in producer.passes])
        return theirs

    def _fill_from_form(self, form: Producer) -> None:
        draft, reply = self._draft, self._produced(form)
        is_write = draft.recipe.role == "write"
        if is_write and (not reply.page or reply.code not in (None, "schema_mismatch")):
            raise _unread("form", reply)
        try:
            if reply.page:
                by_script = form.path == BY_SCRIPT
                draft.recipe = draft.recipe if by_script else replace(draft.recipe, charset=reply.response.charset)
                fill_from_form(draft, reply.page, by_script=by_script)
        except CallError:
            if is_write:  # A login page shows no form to someone who is half signed in.
                raise

    def _fill_from_row(self) -> None:
        """Take the values that the object's row holds, on whichever page of its list that is now."""
        session, draft = self._session, self._draft
        inputs = [each for each in draft.open_inputs("current", "secret") if _is_in_a_row(each)]
        if not inputs or (producer := inputs[0].producers[0]).route not in session.recipes:
            return
        theirs = self._producing(producer)
        if (first := session.read(theirs)).problem:
            raise _unread("list", first)
        for reply, _ in Pager(session, theirs, first, _PAGES_SEARCHED_FOR_A_ROW):
            if reply.page and fill_from_row(draft, reply.page, inputs):
                self._replies[producer.route] = reply
                return
        raise CallError("not_found", "The list has no row for that object, so nothing was sent. Check the inputs.")


def _is_in_a_row(wanted: Input) -> bool:
    return any(each.place == "cell" for each in wanted.producers)


def _unread(what: str, reply: Reply) -> CallError:
    problem = reply.problem or Problem("schema_mismatch", "It is not a page.")
    return CallError(problem.code, f"The {what} could not be read first, so nothing was sent. {problem.message}")
