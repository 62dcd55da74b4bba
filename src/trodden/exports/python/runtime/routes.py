"""What a client knows of a route, and the errors that it raises."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx2


class SiteError(Exception):
    """The site did not give what was asked for. The message holds no URL, since a URL can hold a secret."""

    def __init__(self, message: str, response: httpx2.Response) -> None:
        super().__init__(message)
        self.response = response


class SignInError(SiteError):
    """The site wants a login, or refused the one that it was given."""


@dataclass(frozen=True)
class _Need:
    """A value that the client fills in: from the environment, or else from the answer of the route `giver`."""

    slot: tuple[str, ...]
    variable: str = ""
    prefix: str = ""
    giver: str = ""
    source: tuple[str, ...] = ()
    fresh: bool = False
    """It is fetched anew for each write."""
    made_up: bool = False
    """It is an id that the client chooses."""


@dataclass(frozen=True)
class _Paging:
    style: str
    slot: tuple[str, ...] = ()
    first: int = 0
    source: tuple[str, ...] = ()
    items: tuple[str, ...] | None = None
    continues_at: str = ""


@dataclass(frozen=True)
class _Route:
    method: str
    path: str
    origin: str = ""
    """Empty for the client's base URL."""
    writes: bool = False
    answers_json: bool = False
    encoding: str = ""
    content_type: str = ""
    message: Mapping[str, Any] = field(default_factory=dict)
    """The members of a GraphQL or JSON-RPC message, but for its arguments."""
    holds_json: Sequence[str] = ()
    constants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    needs: Sequence[_Need] = ()
    paging: _Paging | None = None


def _to_bring(needs: Iterable[_Need]) -> list[str]:
    """The variables for what no route hands out."""
    own = [need for need in needs if need.variable and not need.giver]
    return sorted(
        {name for need in own for name in (("USERNAME", "PASSWORD") if need.prefix == "Basic " else (need.variable,))}
    )
