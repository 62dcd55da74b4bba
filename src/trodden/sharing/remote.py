"""Speaking to another daemon's registry. Every request to one is made here."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from trodden.config.settings import Environment, Settings
from trodden.model.errors import NotAllowed, NotFound, TroddenError
from trodden.model.urls import origin_of

API_PATH = "/api/v1/registry"
MAX_STATEMENT_MEGABYTES = 16
_MAX_ANSWER_BYTES = (MAX_STATEMENT_MEGABYTES + 1) * 2**20
_TIMEOUT_SECONDS = 30.0
_LONGEST_QUOTE = 300


class RegistryUnavailable(TroddenError):
    """The registry could not be reached, or failed. Trying again may help."""

    code = "registry_unavailable"
    http_status = 502


class RegistryRefused(TroddenError):
    """The registry said no, or said something that no registry says."""

    code = "registry_refused"
    http_status = 502


class _Error(Struct):
    code: str
    message: str


class _Refusal(Struct):
    error: _Error


@dataclass(frozen=True)
class Remote:
    environment: Environment
    url: str = field(repr=False)
    key: str = field(repr=False)
    timeout: float = _TIMEOUT_SECONDS

    @classmethod
    def configured(cls, environment: Environment, settings: Settings) -> Self | None:
        """The remote registry that the settings name. None where the registry is the local one."""
        if not settings.registry_url or environment.local_only:
            return None
        return cls(environment, settings.registry_url.removesuffix("/api/v1"), settings.registry_key)

    @property
    def name(self) -> str:
        """The URL without a user name or password."""
        return origin_of(self.url) + urlsplit(self.url).path

    def get[Value](self, path: str, kind: type[Value], **query: str | int | bool | None) -> Value:
        """Send a GET, without the key: reading needs none."""
        return self._ask("GET", path, kind, query={name: value for name, value in query.items() if value})

    def post[Value](self, path: str, kind: type[Value], body: object) -> Value:
        return self._ask("POST", path, kind, body=msgspec.json.encode(body))

    def _ask[Value](
        self, method: str, path: str, kind: type[Value], *, query: dict[str, str | int] | None = None, body: bytes = b""
    ) -> Value:
        if self.environment.local_only:
            raise NotAllowed(f"TRODDEN_LOCAL_ONLY cuts off {self.name}. Unset it, and try again.")
        status, answer = self._exchange(method, path, query, body)
        if status >= 300:
            raise self._error(status, answer)
        try:
            return msgspec.json.decode(answer, type=kind)
        except (ValueError, RecursionError):
            raise RegistryRefused(f"{self.name} does not answer as a registry does. Check registry_url.") from None

    def _exchange(self, method: str, path: str, query: dict[str, str | int] | None, body: bytes) -> tuple[int, bytes]:
        import httpx2  # Here, because most users have no remote registry.

        # Nothing is compressed, so that the limit on an answer's size bounds its memory too.
        headers = {"content-type": "application/json", "accept-encoding": "identity"}
        if body and self.key:
            headers["authorization"] = f"Bearer {self.key}"
        url, answer = f"{self.url}{API_PATH}{path}", bytearray()
        try:
            with httpx2.stream(method, url, params=query, content=body, headers=headers, timeout=self.timeout) as reply:
                for chunk in reply.iter_raw():
                    answer += chunk
                    if len(answer) > _MAX_ANSWER_BYTES:
                        raise RegistryRefused(f"{self.name} answered with more than a manifest may hold.")
                return reply.status_code, bytes(answer)
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            remedy = "Check registry_url and registry_key, and that the daemon there is running."
            raise RegistryUnavailable(f"{self.name} cannot be reached ({type(error).__name__}). {remedy}") from None

    def _error(self, status: int, answer: bytes) -> TroddenError:
        if status == 401:
            remedy = "Ask its operator for one, and run `trodden config set registry_key KEY`."
            return RegistryRefused(f"{self.name} wants a valid key for that. {remedy}")
        if status == 429 or status >= 500:
            return RegistryUnavailable(f"{self.name} failed with status {status}. Try again later.")
        try:
            error = msgspec.json.decode(answer, type=_Refusal).error
        except (ValueError, RecursionError):
            return RegistryRefused(f"{self.name} answered {status}, and not as a registry does. Check registry_url.")
        kind = NotFound if error.code == NotFound.code else RegistryRefused
        return kind(f"{self.name} says: {error.message[:_LONGEST_QUOTE]}")
