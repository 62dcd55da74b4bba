"""Finding a capture's secrets, by name and by where they flow, and taking them out of its calls."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from trodden.content.names import secret_kind
from trodden.content.spelling import looks_random
from trodden.engine.jsonpath import EACH_ITEM, Json, last_key
from trodden.indexer.extract.cookies import CookieJar, holds_a_session
from trodden.indexer.extract.flows import Consumed, nearest_first
from trodden.indexer.extract.forms import Forms
from trodden.indexer.extract.observed import ObservedCall
from trodden.indexer.extract.outputs import DISTINCTIVE_LENGTH, Output, OutputIndex
from trodden.indexer.extract.visitors import Step, visitors_of
from trodden.model.exchange import Exchange
from trodden.model.route import WHOLE_BODY, Credential, Slot
from trodden.model.secrets import Secret, SecretKind, Visitor
from trodden.model.words import split_words

BLANK = "\0secret"
"""Stands for a secret that was sent as data."""

_SCHEME = re.compile(r"[A-Za-z-]+ (?=\S)")
_JWT = re.compile(r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*")
_INLINE_ARGUMENT = re.compile(r'(\w+)(\s*:\s*)"((?:\\.|[^"\\])*)"')
_SIGN_IN = re.compile(r"log ?[io]n|sign ?in|auth|session|token")
_NO_SIGN_IN = re.compile(r"register|sign ?up|change|reset|update|setting|delete|invit")
_USER_FIELD = re.compile(r"user|login|e ?mail|account|ident|phone|name|^log$")
_MADE_AFRESH = re.compile(r"(?!.*[cx]srf).*(nonce|idempoten|request (id|token)|client token)")
_ASSIGNMENT = re.compile(  # name=value, "name": "value", <name a="b">value and <a b="name">value
    r"""\b([\w.-]{3,60})\b(?=(?:["']?\s{0,9}[:=]\s{0,9}["']?|["']?(?: [^<>]{0,200})?>)([^<>"'&;,\r\n]{0,4096}))"""
)
_NO_PLAIN_NAME = re.compile(r"[<|{\n]")
_NAME = re.compile(r"[A-Za-z][\w-]{2,60}")
_SIGN_IN_BY_NAME = re.compile(r"log.?[io]n|sign.?in|authenticate", re.IGNORECASE)
_MOST_SEARCHED_FOR = 2000
_MOST_NONCES = 200
_A_MOMENT = 1e-3


class Carried(NamedTuple):
    slot: Slot
    kind: SecretKind
    value: str
    prefix: str = ""


class Nonces:
    """Tells the values that a page made up for one call from the tokens of the same name that a site hands out."""

    def __init__(self) -> None:
        self._calls: dict[str, int] = defaultdict(int)
        self._unseen: list[str] = []
        self._seen: set[str] = set()

    def note_request(self, observed: ObservedCall) -> None:
        for slot, value in observed.call.slots():
            name = last_key((slot.name, *slot.inner))
            if isinstance(value, str) and secret_kind(name) and _MADE_AFRESH.match(" ".join(split_words(name))):
                self._calls[value] += 1
                if len(self._calls) <= _MOST_NONCES and value not in self._unseen:
                    self._unseen.append(value)

    def note_answer(self, exchange: Exchange) -> None:
        """Search the whole answer, since a token may stand in a script, where no field holds it."""
        sent = exchange.url.encode() + exchange.request_body + repr(exchange.request_headers).encode()
        for value in self._unseen:
            if value not in self._seen and value.encode() in exchange.response_body and value.encode() not in sent:
                self._seen.add(value)

    def is_made_up(self, value: str) -> bool:
        return self._calls.get(value) == 1 and value not in self._seen


class Sealer:
    """Fills in each call's credentials, and gathers what the vault should hold for them."""

    def __init__(self, site: str, outputs: OutputIndex, jar: CookieJar, nonces: Nonces, forms: Forms) -> None:
        self._site, self._outputs, self._jar, self._nonces, self._forms = site, outputs, jar, nonces, forms
        self._steps: dict[ObservedCall, Step] = {}
        self._issued: set[str] = set()
        self._sources: dict[str, tuple[Secret, Output]] = {}
        self.values: dict[str, SecretKind] = {}
        self.flows: list[tuple[ObservedCall, Consumed]] = []

    def seal(self, calls: Sequence[ObservedCall]) -> None:
        self._steps = {each: Step(each.order, each, given=self._jar.set_by.pop(each.order, [])) for each in calls}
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
        self._note_issued_tokens(calls)

    def visitors(self) -> list[Visitor]:
        other_steps = (Step(order, given=cookies) for order, cookies in self._jar.set_by.items())
        return visitors_of(self._site, (*self._steps.values(), *other_steps), self._issued)

    def _note_cookies(self, calls: Sequence[ObservedCall]) -> None:
        for observed in calls:
            for name, value in observed.call.inputs.pop("cookie").items():
                cookie = self._jar.note_sent(observed.call, name, value)
                self._steps[observed].sent.append(cookie)
                is_session = holds_a_session(cookie)
                if is_session:
                    observed.credentials.add(Credential(Slot("cookie", name), "cookie", cookie.pointer))
                    self._note_cookie_set_by_script(observed, name, unquote(value))
                    if self._producers(observed, unquote(value)):
                        self._issued.add(value)
                if (is_session or secret_kind(name)) and looks_random(value):
                    self.values[unquote(value)] = "token" if is_session else "csrf"

    def _note_cookie_set_by_script(self, observed: ObservedCall, name: str, value: str) -> None:
        """Note the answer from which the page took a cookie that the server never set, as a later sign-in must."""
        producers = self._producers(observed, value)
        if all(each.source.place != "cookie" for each in producers) and (output := _best_source(producers, observed)):
            self.flows.append((observed, (output, Slot("cookie", name))))

    def _by_name(self, observed: ObservedCall, shared_headers: set[str]) -> Iterator[Carried]:
        texts = [(slot, value) for slot, value in observed.call.slots() if isinstance(value, str) and value]
        by_form = self._forms.secrets_of(observed)
        signs_in = self._signs_in(observed, texts, by_form)
        if signs_in:
            observed.traits.add("signs_in")
            yield from _username(texts, by_form)
        for slot, text in texts:
            name = last_key((slot.name, *slot.inner))
            kind = secret_kind(name) or ("token" if _JWT.fullmatch(text) else by_form.get(name))
            if kind == "username":
                continue
            if self._nonces.is_made_up(text) and not self._producers(observed, text):
                continue
            if slot.place == "header" and (kind or text in shared_headers):
                scheme = _SCHEME.match(text)
                prefix = scheme.group() if scheme else ""
                yield Carried(slot, kind or self._kind_of_unnamed(observed, text), text.removeprefix(prefix), prefix)
            elif kind == "password":
                yield Carried(slot, "password" if signs_in else "other", text)
            elif kind and (len(text) >= DISTINCTIVE_LENGTH or kind == "csrf"):
                yield Carried(
                    slot, kind if signs_in or self._authenticates(observed, slot, kind, text) else "other", text
                )
            elif name == "key" and slot.place == "query" and looks_random(text) and not self._producers(observed, text):
                yield Carried(slot, "api_key", text)
            elif slot.place != "header":
                yield from _inside(slot, text)

    def _by_flow(self, observed: ObservedCall, found: set[Slot]) -> list[Carried]:
        """Slots of any name that hold a known secret, or what an answer handed out under a secret's name."""
        path = [(Slot("path", str(position)), text) for position, text in enumerate(observed.call.segments)]
        carried = []
        for slot, text in [*path, *observed.call.slots()]:
            if slot in found or not isinstance(text, str) or len(text) < DISTINCTIVE_LENGTH:
                continue
            kinds = [self.values.get(text), *(secret_kind(each.name) for each in self._producers(observed, text))]
            kind = next(filter(None, kinds), None)
            if kind in ("password", "other") and slot.place != "path":
                carried.append(Carried(slot, "other", text))
            elif kind and kind not in ("password", "other") and not text.isalpha():
                carried.append(Carried(slot, kind, text))
        return carried

    def _signs_in(self, observed: ObservedCall, texts: list[tuple[Slot, str]], by_form: dict[str, SecretKind]) -> bool:
        names = [last_key((slot.name, *slot.inner)) for slot, _ in texts if slot.place != "header"]
        called = " ".join(split_words(observed.subject()))
        passwords = [name for name in names if (secret_kind(name) or by_form.get(name)) == "password"]
        if len(passwords) != 1 or _NO_SIGN_IN.search(called):
            return False
        if "username" in by_form.values() and any(map(holds_a_session, self._steps[observed].given)):
            return True  # In whatever language: a stranger gave a name and a password, and got a session.
        is_answered_with_a_key = self._outputs.issues_keys(observed)
        had_a_token = any(secret_kind(slot.name) == "token" for slot, _ in texts if slot.place == "header")
        return bool(_SIGN_IN.search(called)) or (is_answered_with_a_key and not had_a_token)

    def _authenticates(self, observed: ObservedCall, slot: Slot, kind: SecretKind, text: str) -> bool:
        """Whether the secret lets the call in. An API key that is saved in a settings form is only data."""
        is_top_level = not slot.inner or (EACH_ITEM not in slot.inner and len(slot.inner) == 1)
        is_the_sites = kind in ("csrf", "refresh_token") or bool(self._producers(observed, text))
        return slot.place == "query" or (
            is_top_level and (is_the_sites or _SIGN_IN.search(observed.subject()) is not None)
        )

    def _kind_of_unnamed(self, observed: ObservedCall, text: str) -> SecretKind:
        return self.values.get(text) or ("token" if self._producers(observed, text) else "api_key")

    def _producers(self, observed: ObservedCall, text: str) -> list[Output]:
        return self._outputs.before(observed, text)

    def _keep(self, observed: ObservedCall, carried: Carried) -> None:
        call, slot = observed.call, carried.slot
        name = last_key((slot.name, *slot.inner)) if slot.place != "path" else "path"
        secret = Secret(
            site=self._site, origin=call.origin, kind=carried.kind, name=name, value=carried.value, seen_at=call.started
        )
        step = self._steps[observed]
        if observed.status not in (401, 403):
            step.sent.append(secret)
        if carried.kind == "other":
            return
        observed.credentials.add(Credential(slot, carried.kind, secret.pointer, carried.prefix))
        if carried.kind in ("username", "password"):
            return
        if (successor := _successor(observed, carried, name)) is not None:
            step.spent += [carried.value] if successor != carried.value else []
            step.given.append(replace(secret, value=successor, seen_at=call.started + _A_MOMENT))
        if output := _best_source(self._producers(observed, carried.value), observed):
            self.flows.append((observed, (output, slot)))
            self._issued.add(carried.value)
            self._sources[secret.pointer] = secret, output

    def _note_issued_tokens(self, calls: Sequence[ObservedCall]) -> None:
        """Note each token that an answer gave where a sent one came from. The recording may end before it is used."""
        for observed in (each for each in calls if each.identity_fields):
            for secret, output in self._sources.values():
                value = observed.identity_fields.get(output.source.path) if secret_kind(output.name) else None
                # A refresh token comes first from a sign-in, and then from using it.
                if value and (observed.key == output.producer.key or secret.kind == "refresh_token"):
                    self._steps[observed].given.append(
                        replace(secret, value=value, seen_at=observed.call.started + _A_MOMENT)
                    )


def _successor(observed: ObservedCall, carried: Carried, name: str) -> str | None:
    """The token that replaces a used refresh token: "" if the recording lost it, and None if it is good again."""
    if carried.kind != "refresh_token" and not (carried.kind == "token" and "refresh" in name.lower()):
        return None
    for path, value in observed.identity_fields.items():
        if secret_kind(last_key(path)) == "refresh_token" or last_key(path) == name:
            return value
    shows_its_answer = observed.succeeded and bool(observed.answer.schema.properties)
    return None if shows_its_answer else ""


def _inside(slot: Slot, text: str) -> Iterator[Carried]:
    """The secrets in text that was not taken apart, such as XML. The text is then a secret as a whole."""
    values = [value.strip() for name, value in _ASSIGNMENT.findall(text) if _is_guarded(name)]
    is_whole_body = slot == Slot("body", WHOLE_BODY)
    if any(values) or (is_whole_body and _speaks_of_a_login(text)):
        yield Carried(slot, "other", text)
        yield from (Carried(slot, "other", each) for each in values if looks_random(each) and " " not in each)


def _speaks_of_a_login(text: str) -> bool:
    return bool(_SIGN_IN_BY_NAME.search(text)) or any(map(_is_guarded, _NAME.findall(text)))


def _is_guarded(name: str) -> bool:
    return secret_kind(name) not in (None, "csrf")


def _best_source(producers: list[Output], consumer: ObservedCall) -> Output | None:
    """The answer that a value came from. A body comes before a cookie, which is often only the page's copy of it."""
    nearest = min(nearest_first(producers, consumer), key=lambda each: each.source.place != "body", default=None)
    if nearest is None or nearest.producer.holds_data:
        return nearest
    # Every shell of an app holds the same token, and one is enough: at best a page that is a route anyway.
    pages = (each for each in producers if each.source == nearest.source)
    return min(
        pages, key=lambda each: (len(each.producer.masked) > 1, not each.producer.holds_data, len(each.producer.masked))
    )


def _random_headers_on_several_routes(calls: Sequence[ObservedCall]) -> set[str]:
    """The random header values that stay the same from route to route: credentials, whatever they are called."""
    routes: dict[str, set[str]] = defaultdict(set)
    for observed in calls:
        for name, value in observed.call.inputs["header"].items():
            if not re.search(r"version|build|release|hash|revision|commit|^if-", name):
                routes[value].add(observed.key)
    return {value for value, keys in routes.items() if len(keys) > 1 and len(value) >= 16 and looks_random(value)}


def _username(texts: list[tuple[Slot, str]], by_form: dict[str, SecretKind]) -> Iterator[Carried]:
    for slot, text in texts:
        name = last_key((slot.name, *slot.inner))
        is_named = "username" not in by_form.values() and _USER_FIELD.search(" ".join(split_words(name)))
        if slot.place != "header" and not secret_kind(name) and (is_named or by_form.get(name) == "username"):
            yield Carried(slot, "username", text)
            return


def _strip(observed: ObservedCall, found: list[Carried], known: re.Pattern[str]) -> None:
    """Take the credentials out of a call's inputs, and blank other secrets, whose parameters are still learned."""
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
    for name, value in list(call.inputs["body"].items()):
        if _NO_PLAIN_NAME.search(name) and _speaks_of_a_login(f"{name}={value}"):  # Text that was sent as a form.
            del call.inputs["body"][name]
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
