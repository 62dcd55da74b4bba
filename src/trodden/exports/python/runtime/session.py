"""Calling routes as someone who is signed in."""

import base64
import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any
from urllib.parse import unquote

import httpx2

from trodden.exports.python.runtime.pages import Page
from trodden.exports.python.runtime.requests import _request
from trodden.exports.python.runtime.routes import SignInError, SiteError, _Need, _Route, _to_bring
from trodden.exports.python.runtime.values import _Answer, _as_text, _values_at, _with_value

_REFUSALS = (401, 403, 419)
_MOST_REDIRECTS = 10


class _Session:
    def __init__(
        self,
        routes: Mapping[str, _Route],
        login: str,
        prefix: str,
        base_url: str,
        credentials: Mapping[str, str],
        http: httpx2.Client,
    ) -> None:
        self.routes, self.http = routes, http
        self._login, self._prefix, self._base_url = login, prefix, base_url.rstrip("/")
        from_environment = {key.removeprefix(prefix): os.environ[key] for key in os.environ if key.startswith(prefix)}
        self._given = from_environment | {name.upper(): value for name, value in credentials.items()}
        self._handed_out: dict[str, _Answer] = {}
        self._asking: set[str] = set()

    def call(self, name: str, extra: Mapping[str, Any] | None, **places: Mapping[str, Any]) -> Any:
        return self.ask(name, self.values(name, extra, places)).data

    def events(self, name: str, extra: Mapping[str, Any] | None, **places: Mapping[str, Any]) -> Iterator[str]:
        """The data of each server-sent event."""
        data: list[str] = []
        with closing(self.ask(name, self.values(name, extra, places)).response) as response:
            for line in response.iter_lines():
                if line.startswith("data:"):
                    data.append(line.removeprefix("data:").removeprefix(" "))
                elif data and not line:
                    yield "\n".join(data)
                    data = []

    def values(self, name: str, extra: Mapping[str, Any] | None, places: Mapping[str, Any]) -> dict[str, Any]:
        """By place. An argument that is None is left out, and `extra` goes as it is."""
        route = self.routes[name]
        values = {place: dict(named) for place, named in route.constants.items()}
        for place, named in places.items():
            values.setdefault(place, {}).update({key: value for key, value in named.items() if value is not None})
        has_body = route.encoding or route.method in ("POST", "PUT", "PATCH")
        values.setdefault("body" if has_body else "query", {}).update(extra or {})
        return values

    def ask(self, name: str, values: Mapping[str, Any]) -> _Answer:
        """A call that is turned away is sent once more, if what it was sent with may have expired."""
        may_have_expired = bool(self._handed_out)
        try:
            return self._attempt(name, values)
        except SignInError:
            self._forget()
            if not may_have_expired:
                raise
        return self.ask(name, values)

    def sign_in(self) -> None:
        self._forget()
        self._handout(self._login, {})

    def _forget(self) -> None:
        self._handed_out.clear()
        self.http.cookies.clear()

    def _attempt(self, name: str, values: Mapping[str, Any]) -> _Answer:
        route = self.routes[name]
        if self._login and "PASSWORD" in self._given:
            self._handout(self._login, {})
        for need in route.needs:
            if not _values_at(values, need.slot) and (value := self._value(need, route, values)) is not None:
                values = _with_value(values, need.slot, need.prefix + value)
        request = _request(self.http, route.origin or self._base_url, route, values)
        return self._checked(name, self._send(request, values.get("cookie", {})))

    def _value(self, need: _Need, taker: _Route, values: Mapping[str, Any]) -> str | None:
        """None if it cannot be had. The call then goes without, since the site may not insist on it."""
        if need.variable in self._given:
            return self._given[need.variable]
        if need.prefix == "Basic " and "PASSWORD" in self._given:
            return base64.b64encode(f"{self._given.get('USERNAME', '')}:{self._given['PASSWORD']}".encode()).decode()
        if need.made_up:
            return str(uuid.uuid4())
        if need.source[:1] == ("cookie",):
            if need.source[1] not in self._cookies():
                self._offered(need.giver, values)
            return unquote(self._cookies().get(need.source[1], "")) or None
        if need.fresh and taker.writes and not self.routes[need.giver].writes:
            self._handed_out.pop(need.giver, None)
        answer = self._offered(need.giver, values)
        value = answer.value(need.source) if answer else None
        return None if value is None else _as_text(value).removeprefix(need.prefix)

    def _offered(self, giver: str, values: Mapping[str, Any]) -> _Answer | None:
        if giver and (giver != self._login or "PASSWORD" in self._given):
            with suppress(SignInError):
                return self._handout(giver, {"path": values.get("path", {})})
        return None

    def _handout(self, giver: str, places: Mapping[str, Any]) -> _Answer | None:
        if giver not in self._handed_out and giver not in self._asking:
            self._asking.add(giver)
            try:
                answer = self._attempt(giver, self.values(giver, None, places))
            finally:
                self._asking.remove(giver)
            if giver == self._login:
                self._handed_out.clear()  # What came before it was for a stranger.
            self._handed_out[giver] = answer
        return self._handed_out.get(giver)

    def _cookies(self) -> dict[str, str]:
        return self._given_cookies() | {cookie.name: cookie.value or "" for cookie in self.http.cookies.jar}

    def _given_cookies(self) -> dict[str, str]:
        return _cookie_pairs(self._given.get("COOKIE", ""))

    def _send(self, request: httpx2.Request, cookies: Mapping[str, str]) -> httpx2.Response:
        """Redirects are followed only within the origin, so that no credential leaves it."""
        if f".{request.url.host}".endswith(f".{httpx2.URL(self._base_url).host.removeprefix('www.')}"):
            cookies = {**self._given_cookies(), **cookies}
        history: list[httpx2.Response] = []
        while True:
            if sent := {**cookies, **_cookie_pairs(request.headers.get("cookie", ""))}:
                request.headers["cookie"] = "; ".join(f"{name}={value}" for name, value in sent.items())
            response = self.http.send(request, stream=True, follow_redirects=False)
            response.history = history
            if "event-stream" not in response.headers.get("content-type", ""):
                response.read()
            following = response.next_request
            if not following or not _same_origin(following.url, request.url) or len(history) == _MOST_REDIRECTS:
                return response
            request, history = following, [*history, response]

    def _checked(self, name: str, response: httpx2.Response) -> _Answer:
        route, status, data = self.routes[name], response.status_code, _data(response)
        errors = data.get("errors") or data.get("error") if route.message and isinstance(data, dict) else None
        shows_login = isinstance(data, Page) and data.password_fields == 1
        if (
            status in _REFUSALS
            or (shows_login and (response.history or route.answers_json or name == self._login))
            or "UNAUTHENTICATED" in _values_at(errors, ("[]", "extensions", "code"))
        ):
            raise SignInError(f"{name} was refused (HTTP {status}). Check {self._variables(route)}.", response)
        if errors:
            raise SiteError(f"{name} answered with an error: {_as_text(errors)[:500]}", response)
        if not response.is_success:
            raise SiteError(f"{name} answered HTTP {status}.", response)
        if route.answers_json and isinstance(data, Page):
            raise SiteError(f"{name} answered with a page, where it used to answer with data.", response)
        return _Answer(response, data)

    def _variables(self, route: _Route) -> str:
        needs = self.routes[self._login].needs if self._login else route.needs
        return " and ".join(self._prefix + name for name in _to_bring(needs) or ["COOKIE"])


def _data(response: httpx2.Response) -> Any:
    """JSON, a Page, text or bytes, as the answer's media type says. None if it is empty, or a stream."""
    media_type = response.headers.get("content-type", "")
    if "event-stream" in media_type or not response.content:
        return None
    if "ndjson" in media_type or "jsonl" in media_type:
        return [json.loads(line) for line in response.text.splitlines() if line]
    if "json" in media_type or response.content.startswith((b"{", b"[")):
        with suppress(ValueError):
            return response.json()
    if "html" in media_type:
        return Page(str(response.url), response.text)
    return response.text if media_type.startswith("text/") else response.content


def _cookie_pairs(header: str) -> dict[str, str]:
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in header.split(";")) if value}


def _same_origin(one: httpx2.URL, other: httpx2.URL) -> bool:
    return (one.scheme, one.netloc) == (other.scheme, other.netloc)
