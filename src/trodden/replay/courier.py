"""Sending one route's request, with its secrets, and judging what comes back."""

import time
from collections.abc import Callable
from functools import cached_property
from urllib.parse import unquote

import httpx2
from msgspec.structs import replace

from trodden.content.names import secret_kind
from trodden.model.jsonpath import last_key, leaves
from trodden.model.route import Credential, Inputs, Route
from trodden.model.site import SiteMap
from trodden.replay.answers.judging import judge
from trodden.replay.answers.masking import MASK
from trodden.replay.answers.reading import Reading, read
from trodden.replay.asking.encoding import encode
from trodden.replay.asking.settling import holds, put
from trodden.replay.asking.ties import Ties, secret_kinds
from trodden.replay.line import Line
from trodden.replay.outcome import Halt, Preview
from trodden.replay.wire.curl import curl_line
from trodden.replay.wire.messages import Request

LONGEST_PAUSE_SECONDS = 10


class Courier:
    def __init__(self, site: SiteMap, line: Line, *, trusted: bool) -> None:
        self.site = site
        self.line = line
        self.keyring = line.keyring
        self.sent: dict[str, Request] = {}
        """The last request for each route, by id."""
        self._trusted = trusted
        self._ties: dict[str, Ties] = {}

    def ties(self, route: Route) -> Ties:
        if route.id not in self._ties:
            self._ties[route.id] = Ties(self.site, route, same_origin_only=not self._trusted)
        return self._ties[route.id]

    def send(
        self, route: Route, values: Inputs, *, url: str | None = None, before_sending: Callable[[], None] | None = None
    ) -> Reading:
        """`url` is a paging link, which takes the place of the path and the query."""
        request = self._request(route, values, url)
        self.sent[route.id] = request
        reading = self._answer(route, request, before_sending)
        pause = reading.problem.retry_after if reading.problem else None
        if request.repeatable and pause is not None and pause < min(LONGEST_PAUSE_SECONDS, self.line.seconds_left):
            time.sleep(pause)
            reading = self._answer(route, request, None)
        if reading.problem is None or reading.problem.code == "schema_mismatch":
            self._take_secrets(route, reading)
        return reading

    def preview(self, route: Route, values: Inputs) -> Preview:
        for credential in route.credentials:
            if credential.slot.place != "cookie":
                shown = MASK if credential.kind != "username" else "USERNAME"
                values = put(values, credential.slot, credential.prefix + shown)
        request = encode(route, values)
        headers = dict(self.line.with_cookies(request).headers)
        if "cookie" in headers:
            headers["cookie"] = "; ".join(f"{pair.partition('=')[0]}={MASK}" for pair in headers["cookie"].split("; "))
        mask = self.keyring.mask()
        url, headers, body = mask([request.url.replace("%2A", "*"), headers, request.body.decode(errors="replace")])
        masked = replace(request, url=url, headers=tuple(headers.items()), body=body.encode())
        return Preview(request.method, url, headers, body, curl_line(masked))

    def _request(self, route: Route, values: Inputs, url: str | None) -> Request:
        secret_query = {}
        for credential in route.credentials:
            if credential.slot.place == "cookie" or holds(values, credential.slot):
                continue
            if (secret := self._secret(route, credential)) is not None:
                values = put(values, credential.slot, credential.prefix + secret)
                if credential.slot.place == "query":
                    secret_query[credential.slot.name] = credential.prefix + secret
            elif credential.slot.place == "path":
                raise Halt("login_required", "The route's path holds a secret that the vault does not have.")
        request = encode(route, values)
        if url is None:
            return request
        return replace(request, url=str(httpx2.URL(url).copy_merge_params(secret_query)) if secret_query else url)

    def _secret(self, route: Route, credential: Credential) -> str | None:
        mirrored = self.ties(route).mirrored.get(credential.slot)
        if mirrored and (cookie := self.keyring.cookie_named(mirrored)):
            return unquote(self.keyring.use(cookie))
        secret = self.keyring.secret_for(route, credential)
        return self.keyring.use(secret) if secret else None

    def _answer(self, route: Route, request: Request, before_sending: Callable[[], None] | None) -> Reading:
        reading = read(self.line.follow(request, before_sending))
        judge(route, reading, self._login_urls)
        return reading

    def _take_secrets(self, route: Route, reading: Reading) -> None:
        for source, taker, credential in self.ties(route).handed_out:
            if (value := next(reading.values(source), None)) is not None:
                self.keyring.take(taker, credential, str(value))
        # A refresh token is often good for one use, and no recording shows its successor being sent.
        for credential in (each for each in route.credentials if each.kind == "refresh_token"):
            for path, value in leaves(reading.data):
                if value and isinstance(value, str) and secret_kind(last_key(path)) == "refresh_token":
                    self.keyring.take(route, credential, value)

    @cached_property
    def _login_urls(self) -> set[str]:
        logins = (route for route in self.site.routes if "password" in secret_kinds(route))
        return {route.origin + route.path.rstrip("/") for route in logins if not route.operation and route.path != "/"}
