"""Finding a capture's secrets, by name and by where they flow, and taking them out of its calls."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from trodden.content.names import secret_kind
from trodden.content.spelling import looks_random
from trodden.indexer.extract.cookies import Jar, holds_a_session
from trodden.indexer.extract.flows import Taken, nearest_first
from trodden.indexer.extract.handouts import DISTINCTIVE_LENGTH, Handout, Handouts
from trodden.indexer.extract.observed import Observed
from trodden.model.jsonpath import EACH_ITEM, Json, last_key
from trodden.model.route import Credential, Slot
from trodden.model.secrets import Secret, SecretKind
from trodden.model.words import split_words

BLANK = "\0secret"
"""Stands for a secret that was sent as data."""

_SCHEME = re.compile(r"[A-Za-z-]+ (?=\S)")
_JWT = re.compile(r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*")
_INLINE_ARGUMENT = re.compile(r'(\w+)(\s*:\s*)"((?:\\.|[^"\\])*)"')
_SIGN_IN = re.compile(r"log ?[io]n|sign ?in|auth|session|token")
_NO_SIGN_IN = re.compile(r"register|sign ?up|change|reset|update|setting|delete|invit")
_USER_FIELD = re.compile(r"user|login|e ?mail|account|ident|phone|name|^log$")
_MOST_SEARCHED_FOR = 2000


class Carried(NamedTuple):
    slot: Slot
    kind: SecretKind
    value: str
    prefix: str = ""


class Sealer:
    """Fills in each call's credentials, and gathers what the vault should hold for them."""

    def __init__(self, site: str, handouts: Handouts, jar: Jar) -> None:
        self._site, self._handouts, self._jar = site, handouts, jar
        self._latest: dict[str, Secret] = {}
        self.values: dict[str, SecretKind] = {}
        self.flows: list[tuple[Observed, Taken]] = []

    def seal(self, calls: Sequence[Observed]) -> None:
        self._note_cookies(calls)
        shared_headers = _random_headers_on_several_routes(calls)
        named = {each: list(self._by_name(each, shared_headers)) for each in calls}
        for carried in (one for found in named.values() for one in found):
            if carried.kind != "username" and len(carried.value) >= DISTINCTIVE_LENGTH:
                self.values.setdefault(carried.value, carried.kind)
        known = re.compile("|".join(map(re.escape, list(self.values)[-_MOST_SEARCHED_FOR:])) or "(?!)")
        for observed, found in named.items():
            found += self._by_flow(observed, {each.slot for each in found})
            for carried in found:
                self._keep(observed, carried)
            _strip(observed, found, known)

    def secrets(self) -> list[Secret]:
        return [*self._jar.cookies(), *self._latest.values()]

    def _note_cookies(self, calls: Sequence[Observed]) -> None:
        for observed in calls:
            for name, value in observed.call.inputs.pop("cookie").items():
                cookie = self._jar.note_sent(observed.call, name, value)
                is_session = holds_a_session(cookie)
                if is_session:
                    observed.credentials.add(Credential(Slot("cookie", name), "cookie", cookie.pointer))
                    self._note_cookie_set_by_script(observed, name, unquote(value))
                if (is_session or secret_kind(name)) and looks_random(value):
                    self.values[unquote(value)] = "token" if is_session else "csrf"

    def _note_cookie_set_by_script(self, observed: Observed, name: str, value: str) -> None:
        """The server never set it: the page took it from an answer, and so must whoever signs in later."""
        givers = self._givers(observed, value)
        if all(each.source.place != "cookie" for each in givers) and (handout := _best_source(givers, observed)):
            self.flows.append((observed, (handout, Slot("cookie", name))))

    def _by_name(self, observed: Observed, shared_headers: set[str]) -> Iterator[Carried]:
        texts = [(slot, value) for slot, value in observed.call.slots() if isinstance(value, str) and value]
        signs_in = self._signs_in(observed, texts)
        if signs_in:
            observed.traits.add("signs_in")
            yield from _username(texts)
        for slot, text in texts:
            name = last_key((slot.name, *slot.inner))
            kind = secret_kind(name) or ("token" if _JWT.fullmatch(text) else None)
            if slot.place == "header" and (kind or text in shared_headers):
                scheme = _SCHEME.match(text)
                prefix = scheme.group() if scheme else ""
                yield Carried(slot, kind or self._kind_of_unnamed(observed, text), text.removeprefix(prefix), prefix)
            elif kind == "password":
                yield Carried(slot, "password" if signs_in else "other", text)
            elif kind and (len(text) >= DISTINCTIVE_LENGTH or kind == "csrf"):
                yield Carried(
                    slot, kind if signs_in or self._opens_doors(observed, slot, kind, text) else "other", text
                )
            elif name == "key" and slot.place == "query" and looks_random(text) and not self._givers(observed, text):
                yield Carried(slot, "api_key", text)

    def _by_flow(self, observed: Observed, found: set[Slot]) -> list[Carried]:
        """Slots of any name that hold a known secret, or what an answer handed out under a secret's name."""
        path = [(Slot("path", str(position)), text) for position, text in enumerate(observed.call.segments)]
        carried = []
        for slot, text in [*path, *observed.call.slots()]:
            if slot in found or not isinstance(text, str) or len(text) < DISTINCTIVE_LENGTH:
                continue
            kinds = [self.values.get(text), *(secret_kind(each.name) for each in self._givers(observed, text))]
            kind = next(filter(None, kinds), None)
            if kind in ("password", "other") and slot.place != "path":
                carried.append(Carried(slot, "other", text))
            elif kind and kind not in ("password", "other") and not text.isalpha():
                carried.append(Carried(slot, kind, text))
        return carried

    def _signs_in(self, observed: Observed, texts: list[tuple[Slot, str]]) -> bool:
        names = [last_key((slot.name, *slot.inner)) for slot, _ in texts if slot.place != "header"]
        called = " ".join(split_words(observed.subject()))
        if sum(secret_kind(name) == "password" for name in names) != 1 or _NO_SIGN_IN.search(called):
            return False
        is_answered_with_a_key = self._handouts.issues_keys(observed)
        had_a_token = any(secret_kind(slot.name) == "token" for slot, _ in texts if slot.place == "header")
        return bool(_SIGN_IN.search(called)) or (is_answered_with_a_key and not had_a_token)

    def _opens_doors(self, observed: Observed, slot: Slot, kind: SecretKind, text: str) -> bool:
        """An API key that is saved in a settings form is data; the one that lets the call in is a credential."""
        is_top_level = not slot.inner or (EACH_ITEM not in slot.inner and len(slot.inner) == 1)
        is_the_sites = kind in ("csrf", "refresh_token") or bool(self._givers(observed, text))
        return slot.place == "query" or (
            is_top_level and (is_the_sites or _SIGN_IN.search(observed.subject()) is not None)
        )

    def _kind_of_unnamed(self, observed: Observed, text: str) -> SecretKind:
        return self.values.get(text) or ("token" if self._givers(observed, text) else "api_key")

    def _givers(self, observed: Observed, text: str) -> list[Handout]:
        return self._handouts.before(observed, text)

    def _keep(self, observed: Observed, carried: Carried) -> None:
        call, slot = observed.call, carried.slot
        name = last_key((slot.name, *slot.inner)) if slot.place != "path" else "path"
        secret = Secret(
            site=self._site, origin=call.origin, kind=carried.kind, name=name, value=carried.value, seen_at=call.started
        )
        if observed.status not in (401, 403):
            self._remember(secret)
        if carried.kind == "other":
            return
        observed.credentials.add(Credential(slot, carried.kind, secret.pointer, carried.prefix))
        if carried.kind in ("username", "password"):
            return
        if handout := _best_source(self._givers(observed, carried.value), observed):
            self.flows.append((observed, (handout, slot)))
            if newer := self._handouts.latest_like(handout):
                self._remember(replace(secret, value=newer.value, seen_at=newer.at))

    def _remember(self, secret: Secret) -> None:
        if secret.seen_at >= self._latest.setdefault(secret.pointer, secret).seen_at:
            self._latest[secret.pointer] = secret


def _best_source(givers: list[Handout], taker: Observed) -> Handout | None:
    """A body comes before a cookie, which is often only the page's own copy of it."""
    nearest = min(nearest_first(givers, taker), key=lambda each: each.source.place != "body", default=None)
    if nearest is None or nearest.giver.holds_data:
        return nearest
    # Every shell of an app holds the same token, and one is enough: at best a page that is a route anyway.
    pages = (each for each in givers if each.source == nearest.source)
    return min(pages, key=lambda each: (len(each.giver.masked) > 1, not each.giver.holds_data, len(each.giver.masked)))


def _random_headers_on_several_routes(calls: Sequence[Observed]) -> set[str]:
    """A random value that stays the same from route to route is a credential, whatever its header is called."""
    routes: dict[str, set[str]] = defaultdict(set)
    for observed in calls:
        for name, value in observed.call.inputs["header"].items():
            if not re.search(r"version|build|release|hash|revision|commit", name):
                routes[value].add(observed.key)
    return {value for value, keys in routes.items() if len(keys) > 1 and len(value) >= 16 and looks_random(value)}


def _username(texts: list[tuple[Slot, str]]) -> Iterator[Carried]:
    for slot, text in texts:
        name = last_key((slot.name, *slot.inner))
        if slot.place != "header" and not secret_kind(name) and _USER_FIELD.search(" ".join(split_words(name))):
            yield Carried(slot, "username", text)
            return


def _strip(observed: Observed, found: list[Carried], known: re.Pattern[str]) -> None:
    """A credential leaves the call's inputs. Any other secret is blanked, so that its parameter is still learned."""
    call = observed.call
    values = {carried.value for carried in found}

    def blanked(value: Json) -> Json:
        if isinstance(value, dict):
            return {key: blanked(child) for key, child in value.items()}
        if isinstance(value, list):
            return [blanked(child) for child in value]
        return BLANK if isinstance(value, str) and (value in values or known.search(value)) else value

    for slot, kind, _, _ in found:
        if slot.place == "path":
            observed.mask(int(slot.name), "secret")
        elif kind != "other":
            _remove(call.inputs[slot.place], (slot.name, *slot.inner))
    call.segments = tuple("" if text in values else text for text in call.segments)
    call.inputs = {place: blanked(fields) for place, fields in call.inputs.items()}
    call.message = replace(call.message, document=_INLINE_ARGUMENT.sub(_without_secret, call.message.document))


def _remove(holder: Json, path: tuple[str, ...]) -> None:
    if isinstance(holder, dict) and path[0] in holder:
        if len(path) == 1:
            del holder[path[0]]
        else:
            _remove(holder[path[0]], path[1:])


def _without_secret(argument: re.Match[str]) -> str:
    return f'{argument.group(1)}{argument.group(2)}""' if secret_kind(argument.group(1)) else argument.group()
