"""Splitting a capture's secrets by the person they belong to, since one recording may show several accounts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from trodden.content.names import secret_kind
from trodden.engine.jsonpath import WILDCARDS, JsonPath, last_key
from trodden.indexer.extract.cookies import holds_a_session
from trodden.indexer.extract.observed import ObservedCall, is_mask
from trodden.model.secrets import Secret, Visitor, fingerprint, value_digest
from trodden.model.words import split_words

_NAMES_A_USER = re.compile(r"(user|login|account|screen|nick)? ?name|login|user|e? ?mail( address)?|handle")
_SOMEONE_ELSE = re.compile(r"owner|author|creat|assign|admin|support|contact|sender|manager|\bby\b")
_MOST_PROFILE_FIELDS = 64
_CALLS_OF_A_FAILED_SIGN_IN = 3


@dataclass(eq=False)
class Step:
    """The secrets that one exchange sent and was given. An exchange that is no call has no `observed`."""

    order: tuple[float, int]
    observed: ObservedCall | None = None
    sent: list[Secret] = field(default_factory=list)
    given: list[Secret] = field(default_factory=list)
    spent: list[str] = field(default_factory=list)
    """The refresh tokens that it used up."""

    def sent_as(self, kind: str) -> str:
        return next((secret.value for secret in self.sent if secret.kind == kind), "")


@dataclass(eq=False)
class _Party:
    username: str = ""
    password: str = ""
    secrets: dict[str, Secret] = field(default_factory=dict)
    sessions: list[Secret] = field(default_factory=list)
    inherited: dict[str, Secret] = field(default_factory=dict)
    profile: dict[str, str] = field(default_factory=dict)
    calls: int = 0
    may_have_signed_in: bool = False
    in_doubt: bool = False

    def hold(self, secrets: Iterable[Secret]) -> None:
        for secret in secrets:
            if secret.seen_at >= self.secrets.setdefault(secret.pointer, secret).seen_at:
                self.secrets[secret.pointer] = secret


def identifies(secret: Secret) -> bool:
    """Whether the secret tells a site who is calling, short of being a login."""
    is_session = holds_a_session(secret) if secret.cookie else secret.kind in ("token", "refresh_token")
    return is_session and bool(secret.value)


def may_identify(path: JsonPath) -> bool:
    """Whether the field of an answer may hold the visitor's name, or their next token."""
    name = " ".join(split_words(last_key(path)))
    is_single = 0 < len(path) <= 4 and not any(step in WILDCARDS for step in path)
    return is_single and bool(_NAMES_A_USER.fullmatch(name) or secret_kind(name) or "refresh" in name)


def visitors_of(site: str, steps: Iterable[Step], issued: set[str]) -> list[Visitor]:
    """Who made the calls, the last one last. `issued` has the sent values that an answer of the capture gave."""
    in_order = sorted(steps, key=lambda step: step.order)
    tracker = _Tracker(issued, Counter(secret.value for step in in_order for secret in step.sent))
    for step in in_order:
        tracker.follow(step)
    spent = [value_digest(value) for step in in_order for value in step.spent]
    return [_visitor(site, party, spent) for party in tracker.kept_parties()]


class _Tracker:
    def __init__(self, issued: set[str], uses: Counter[str]) -> None:
        self._issued, self._uses = set(issued), uses
        self._parties = [_Party()]
        self._owners: dict[str, _Party] = {}
        self._replaced: list[_Party] = []

    def follow(self, step: Step) -> None:
        observed, party = step.observed, self._sender(step)
        if observed and step.sent_as("password"):
            if observed.status >= 400:
                step.sent = [secret for secret in step.sent if secret.kind not in ("username", "password")]
            else:
                party = self._signed_in(party, step)
        self._make_current(party)
        party.hold((*step.sent, *step.given))
        self._issued.update(secret.value for secret in step.given)
        for secret in filter(identifies, (*step.sent, *step.given)):
            if secret.value not in self._owners:
                party.sessions.append(secret)
                if secret.value not in self._issued:
                    party.inherited.setdefault(secret.pointer, secret)
            self._owners.setdefault(secret.value, party)
        if observed:
            party.calls += 1
            party.may_have_signed_in |= observed.call.method != "GET" or 300 <= observed.status < 400
            _note_profile(party, observed)

    def kept_parties(self) -> list[_Party]:
        """Of whoever was there before a sign-in, only one who was signed in too."""

        def was_someone(party: _Party) -> bool:
            own = [each for each in party.inherited.values() if self._owners[each.value] is party]
            return bool(own and (party.profile or any(each.cookie is None for each in own)))

        kept = [party for party in self._parties if party not in self._replaced or was_someone(party)]
        for party in kept:
            party.secrets = {
                pointer: secret
                for pointer, secret in party.secrets.items()
                if not (secret.cookie and self._owners.get(secret.value, party) is not party)
            }
        return [party for party in kept if party.secrets]

    def _sender(self, step: Step) -> _Party:
        current, carried = self._parties[-1], list(filter(identifies, step.sent))
        owners = [self._owners[each.value] for each in carried if each.value in self._owners]
        strange = [each for each in carried if self._is_strange(each, current)]
        if strange and not (owners and all(each.cookie is None for each in strange)):
            return _Party()
        if current in owners:  # A cookie that outlives a sign-in, as a device's does, goes with the browser.
            self._owners.update((each.value, current) for each in carried if each.value in self._owners)
            return current
        return owners[0] if owners and owners[0] not in self._replaced else self._continued(current, carried)

    def _continued(self, party: _Party, carried: Sequence[Secret]) -> _Party:
        """The party goes on with values from before its sign-in, which name it only if it was given none."""
        if not party.sessions:
            party.sessions += (each for each in carried if each.value in self._owners)
        self._owners.update((each.value, party) for each in carried if each.value in self._owners)
        return party

    def _is_strange(self, secret: Secret, party: _Party) -> bool:
        """Whether it takes the place of the party's session, though nothing in the capture handed it out."""
        held = party.secrets.get(secret.pointer)
        was_renewed = any(each.kind == "refresh_token" and not each.value for each in party.secrets.values())
        return (
            (secret.cookie is not None or (secret.name == "authorization" and not was_renewed))
            and held is not None
            and held.value != secret.value
            and secret.value not in self._owners
            and secret.value not in self._issued
            and self._uses[secret.value] > 1
            and not (party.password and not party.sessions)  # The sign-in's answer is missing from the recording.
        )

    def _signed_in(self, before: _Party, step: Step) -> _Party:
        username, password = step.sent_as("username").casefold(), step.sent_as("password")
        same = (each for each in self._parties if each.password and each.username == username)
        party = next((each for each in same if username or each.password == password), _Party(username, password))
        if party is before:
            return party
        carried = list(filter(identifies, step.sent))
        is_answered = any(map(identifies, step.given)) or _issues_a_token(step.observed)
        failed = bool(before.password) and before.calls <= _CALLS_OF_A_FAILED_SIGN_IN and not before.sessions
        if before.password and not failed and carried and not is_answered:
            # The session stays as it was, so the recording does not show whose it is now.
            party.hold(each for each in step.sent if each.kind in ("username", "password"))
            step.sent = [each for each in step.sent if each.kind not in ("username", "password")]
            self._make_current(party)
            return self._continued(_Party(in_doubt=True), carried)
        if failed or not before.password:
            self._replaced.append(before)
            party.hold(each for each in before.secrets.values() if _outlives_a_sign_in(each, before))
        else:
            party.hold(each for each in before.secrets.values() if each.cookie and not identifies(each))
        self._owners.update((each.value, party) for each in carried if each.value in self._owners)
        return party

    def _make_current(self, party: _Party) -> None:
        if self._parties[-1] is not party:
            self._parties = [*(each for each in self._parties if each is not party), party]


def _issues_a_token(observed: ObservedCall | None) -> bool:
    return observed is not None and any(secret_kind(last_key(path)) == "token" for path in observed.identity_fields)


def _outlives_a_sign_in(secret: Secret, holder: _Party) -> bool:
    if secret.kind in ("username", "password", "refresh_token"):
        return False
    return not (holder.inherited and (identifies(secret) or holder.profile))


def _note_profile(party: _Party, observed: ObservedCall) -> None:
    """Only a call that names nobody and nothing can be asking who is signed in."""
    call = observed.call
    if any(map(is_mask, observed.masked)) or call.inputs.get("query") or call.inputs.get("body"):
        return
    for path, value in observed.identity_fields.items():
        words = " ".join(word for step in path for word in split_words(step))
        is_a_name = _NAMES_A_USER.fullmatch(" ".join(split_words(last_key(path)))) and value not in call.segments
        if is_a_name and not _SOMEONE_ELSE.search(words) and len(party.profile) < _MOST_PROFILE_FIELDS:
            party.profile[f"{observed.key} {'.'.join(path)}"] = value.casefold()


def _visitor(site: str, party: _Party, spent: list[str]) -> Visitor:
    secrets = list(party.secrets.values())
    keys = [] if party.sessions or party.password else [each for each in secrets if each.kind == "api_key"]
    sessions = party.sessions or keys or list(filter(identifies, secrets))
    return Visitor(
        site=site,
        username=party.username,
        secrets=secrets,
        sessions=[fingerprint(each) for each in sessions],
        inherited=[fingerprint(each) for each in (*party.inherited.values(), *keys)],
        profile=party.profile,
        spent=spent,
        in_doubt=party.in_doubt,
        signed_out=not (
            party.password or party.in_doubt or party.inherited or keys or (sessions and party.may_have_signed_in)
        ),
    )
