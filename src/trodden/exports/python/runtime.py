"""What joins the engine to httpx2 and to the environment, in an exported client. It runs on Python 3.11."""

import base64
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any, TextIO

import httpx2

from trodden.engine.answers import Reply
from trodden.engine.binding import Draft, bind
from trodden.engine.cookies import Cookie, cookies_sent
from trodden.engine.credentials import Credentials
from trodden.engine.errors import AnswerLost, CallError, InputRequired, NotSent, Problem
from trodden.engine.formats import Format, format_rows
from trodden.engine.http import Request, Response, same_origin
from trodden.engine.paging import Pager
from trodden.engine.placeholders import check_not_made_up
from trodden.engine.query import Selection, read_query
from trodden.engine.recipe import Given, Recipe, SecretRef
from trodden.engine.session import Session

_MOST_PAGES = 1_000_000


class SiteError(Exception):
    """The site did not give what was asked for. The message holds no URL, since a URL can hold a secret."""

    def __init__(self, message: str, response: httpx2.Response) -> None:
        super().__init__(message)
        self.response = response


class SignInError(SiteError):
    """The site wants a login, or refused the one that it was given."""


class OutcomeUnknown(SiteError):
    """A write was sent, and may have been made. Look before you repeat it."""


def query_rows(
    rows: Iterable[Any], where: str | Iterable[str] = (), sort: str | Iterable[str] = (), limit: int | None = None
) -> Iterator[Any]:
    """Filter, order and cut the rows of an `iter_…` method: `query_rows(rows, "hours>8", "-hours", 4)`.

    Raises ValueError for a field that the rows lack, or that holds nothing to compare.
    """
    yield from (selection := Selection(read_query(where, sort, limit), rows))
    for condition, dropped in selection.unjudged.items():
        if dropped:
            raise ValueError(f"{condition} left out {dropped} rows that have no plain number or date there.")


def write_rows(rows: Iterable[Any], file: TextIO, form: Format = "csv") -> None:
    """Write rows as json, ndjson, csv or a table. Open a file for CSV with `newline=""`."""
    file.writelines(format_rows(rows, form))


def variable_for(secret: SecretRef) -> str:
    """What follows the site's prefix in the name of the environment variable that gives the secret."""
    name = secret.kind if secret.kind in ("username", "password") else secret.name
    return "_".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", name)).upper() or "SECRET"


class _EnvironmentCredentials(Credentials):
    def __init__(self, given: Mapping[str, str], host: str) -> None:
        super().__init__()
        self.given = given
        for name, value in cookies_sent(given.get("COOKIE", "")):
            if value:
                self.set_cookie(Cookie(name, value, host.removeprefix("www."), host_only=False), "")

    def secret(self, wanted: SecretRef) -> str | None:
        if wanted.pointer in self._secrets:
            return super().secret(wanted)
        if wanted.prefix == "Basic " and "PASSWORD" in self.given and variable_for(wanted) not in self.given:
            return base64.b64encode(f"{self.given.get('USERNAME', '')}:{self.given['PASSWORD']}".encode()).decode()
        if wanted.kind == "client_id":  # A name that a client chooses for itself, to be given a CSRF token under.
            self.set_secret(wanted, str(uuid.uuid4()))
        return super().secret(wanted) or self.given.get(variable_for(wanted))


class _Connection:
    """Runs a site's recipes over an httpx2 client."""

    def __init__(
        self,
        recipes: Sequence[Recipe],
        login: str,
        prefix: str,
        origins: tuple[str, str],
        credentials: Mapping[str, str],
        http: httpx2.Client,
    ) -> None:
        recorded, base_url = origins[0], origins[1].rstrip("/")
        moved = (replace(each, origin=base_url) if each.origin == recorded else each for each in recipes)
        given = {key.removeprefix(prefix): os.environ[key] for key in os.environ if key.startswith(prefix)}
        given |= {name.upper(): value for name, value in credentials.items()}
        self.http, self._prefix, self._login = http, prefix, login
        self._credentials = _EnvironmentCredentials(given, httpx2.URL(base_url).host)
        self._session = Session({each.id: each for each in moved}, self._credentials, self._transmit)
        self._origins = {each.origin for each in self._session.recipes.values()}
        self._must_sign_in = bool(login) and "PASSWORD" in given
        self._last = httpx2.Response(599)
        self._writing = False

    def call(self, name: str, extra: Mapping[str, Any] | None, **places: Mapping[str, Any]) -> Any:
        reply = self._answer(self._draft(name, extra, places))
        if reply.page:
            reply.page.data = reply.data
        is_binary = isinstance(reply.data, dict) and reply.data.keys() == {"media_type", "base64"}
        return reply.response.body if is_binary else reply.page or reply.data

    def each_item(self, name: str, extra: Mapping[str, Any] | None, **places: Mapping[str, Any]) -> Iterator[Any]:
        """Every row of a list, or every page of an HTML one. Raises at the end, unless the list is whole."""
        draft = self._draft(name, extra, places)
        pager = Pager(self._session, draft, self._answer(draft), _MOST_PAGES)
        for reply, rows in pager:
            if reply.page:
                reply.page.data = reply.data
            yield from [reply.page] if reply.page else rows
        if pager.stopped != "end":
            why = pager.problem.message if pager.problem else "The site repeats a page, or shows no way to the next."
            raise SiteError(f"{name} gave only a part of its list. {why}", self._last)

    def events(self, name: str, extra: Mapping[str, Any] | None, **places: Mapping[str, Any]) -> Iterator[str]:
        """The data of each server-sent event."""
        self._answer(self._draft(name, extra, places))
        data: list[str] = []
        with closing(self._last) as response:
            for line in response.iter_lines():
                if line.startswith("data:"):
                    data.append(line.removeprefix("data:").removeprefix(" "))
                elif data and not line:
                    yield "\n".join(data)
                    data = []

    def sign_in(self) -> None:
        self._must_sign_in = False
        login = self._session.recipes[self._login]
        with self._raising(login):
            if problem := self._session.sign_in(login).problem:
                raise CallError("login_required", problem.message)

    def _draft(self, name: str, extra: Mapping[str, Any] | None, places: Mapping[str, Mapping[str, Any]]) -> Draft:
        """An argument that is None is left out, and `extra` goes as it is."""
        recipe = self._session.recipes[name]
        given: Given = {(place, key): v for place in places for key, v in places[place].items() if v is not None}
        place = "body" if recipe.encoding or recipe.method in ("POST", "PUT", "PATCH") else "query"
        given |= {(place, key): value for key, value in (extra or {}).items()}
        for slot, value in given.items():
            if recipe.encoding == "multipart" and isinstance(value, tuple):
                given[slot] = {"filename": value[0], "base64": base64.b64encode(value[1]).decode()}
        return bind(recipe, given)

    def _answer(self, draft: Draft) -> Reply:
        session, recipe = self._session, draft.recipe
        if self._must_sign_in:
            self.sign_in()
        session.start_call()
        with self._raising(recipe):
            if recipe.role == "read":
                check_not_made_up(session, draft, reply := session.read(draft))
            elif draft.missing and recipe.role == "write":
                raise InputRequired(draft.missing)
            else:
                session.prepare(draft)
                reply = session.write(draft, lambda: setattr(self, "_writing", recipe.role == "write"))
                self._writing &= not reply.refused
            if reply.problem:
                raise CallError(reply.problem.code, reply.problem.message)
        return reply

    @contextmanager
    def _raising(self, recipe: Recipe) -> Iterator[None]:
        try:
            yield
        except InputRequired as error:
            names = ", ".join(".".join(slot[1:]) for slot in error.slots)
            raise ValueError(f"{error}{recipe.id} needs a value for {names}.") from None
        except CallError as error:
            raise self._error(
                recipe, error.problem, self._writing and not isinstance(error, NotSent)
            ) from error.__cause__
        finally:
            self._writing = False

    def _error(self, recipe: Recipe, problem: Problem, may_have_written: bool) -> SiteError:
        message = f"{recipe.id}: {problem.message}"
        if may_have_written:
            return OutcomeUnknown(f"{message} The write may have been made: look before you repeat it.", self._last)
        if problem.code not in ("login_required", "login_renewed", "forbidden"):
            return SiteError(message, self._last)
        secrets = self._session.recipes.get(self._login, recipe).secrets("username", "password", "token", "api_key")
        variables = sorted({self._prefix + variable_for(each) for each in secrets}) or [f"{self._prefix}COOKIE"]
        return SignInError(f"{message} Check {' and '.join(variables)}.", self._last)

    def _transmit(self, request: Request) -> Response:
        if not any(same_origin(request.url, origin) for origin in self._origins):
            raise NotSent("redirected", f"The site led to another origin (HTTP {self._last.status_code}).")
        built = self.http.build_request(request.method, request.url, headers=request.headers, content=request.body)
        try:
            self._last = response = self.http.send(built, stream=True, follow_redirects=False)
            body = b"" if "event-stream" in response.headers.get("content-type", "") else response.read()
        except httpx2.TransportError as error:
            if not self._writing or isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise
            raise AnswerLost("connection_lost", "The site's answer was lost.") from error
        headers = tuple((name.lower(), value) for name, value in response.headers.multi_items())
        return Response(url=request.url, status=response.status_code, headers=headers, body=body)
