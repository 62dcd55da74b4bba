"""Who is signed in: cookie sessions with their CSRF values, and bearer tokens that expire."""

import base64
import hashlib
import time
from collections import Counter
from typing import Literal, NamedTuple

type Kind = Literal["session", "csrf", "access", "refresh"]

SESSION_COOKIE = "shop_session"
TOKEN_SECONDS = 900


class Session(NamedTuple):
    id: str
    csrf: str
    signed_in: bool


def nth_secret(seed: str, kind: Kind, number: int) -> str:
    """Secrets follow from a seed, so those in a recording can be named, and honoured by another shop."""
    return base64.urlsafe_b64encode(hashlib.sha256(f"{seed} {kind} {number}".encode()).digest()[:24]).decode()


class Logins:
    def __init__(self, seed: str) -> None:
        self.issued: list[str] = []
        self.sessions: dict[str, Session] = {}
        self.access_expiry: dict[str, float] = {}
        self.refresh_tokens: set[str] = set()
        self._seed = seed
        self._counts: Counter[Kind] = Counter()

    def open_session(self, *, signed_in: bool) -> Session:
        session = Session(self._mint("session"), self._mint("csrf"), signed_in)
        self.sessions[session.id] = session
        return session

    def grant_tokens(self) -> dict[str, str | int]:
        access, refresh = self._mint("access"), self._mint("refresh")
        self._honour(access, refresh)
        return {"access_token": access, "token_type": "Bearer", "expires_in": TOKEN_SECONDS, "refresh_token": refresh}

    def accepts(self, access_token: str) -> bool:
        return time.monotonic() < self.access_expiry.get(access_token, 0)

    def resume(self, visit: str) -> None:
        """Honour the login that a recorded visit ended with. Each visit renews all four of its secrets once."""
        session = Session(nth_secret(visit, "session", 2), nth_secret(visit, "csrf", 2), signed_in=True)
        self.sessions[session.id] = session
        self._honour(nth_secret(visit, "access", 2), nth_secret(visit, "refresh", 2))

    def expire_tokens(self) -> None:
        """Access tokens stop working. Refresh tokens and sessions go on."""
        self.access_expiry.clear()

    def rotate_csrf(self) -> None:
        self.sessions = {key: session._replace(csrf=self._mint("csrf")) for key, session in self.sessions.items()}

    def wipe(self) -> None:
        """Only the password gets anyone in again."""
        self.sessions.clear()
        self.access_expiry.clear()
        self.refresh_tokens.clear()

    def _honour(self, access: str, refresh: str) -> None:
        self.access_expiry[access] = time.monotonic() + TOKEN_SECONDS
        self.refresh_tokens.add(refresh)

    def _mint(self, kind: Kind) -> str:
        self._counts[kind] += 1
        self.issued.append(nth_secret(self._seed, kind, self._counts[kind]))
        return self.issued[-1]
