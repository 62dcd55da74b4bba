"""What can be set: the environment of a process, and the settings of a workspace."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct

from trodden.engine.jsonpath import Json
from trodden.model.errors import BadInput
from trodden.model.urls import origin_of, site_of

_LIST_ITEM = re.compile(r"""\[[\da-fA-F:]+\](?::\d+)?|[^\s,;'"\[\]]+""")
"""Quotes and brackets only separate, but for those of an IPv6 address."""
_HOST = re.compile(r"(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d+)?")
_SWITCH_WORDS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


@dataclass(frozen=True, kw_only=True)
class Environment:
    """The `TRODDEN_*` variables. Those that may hold a password are never printed."""

    home: Path
    database_url: str = field(default="", repr=False)
    broker_url: str = field(default="", repr=False)
    wallet_key: str = field(default="", repr=False)
    new_wallet_key: str = field(default="", repr=False)
    local_only: bool = False
    background_capture: bool = True
    browser: str = ""
    browser_args: str = ""
    model: str = ""
    """A folder with the `semantic` extra's model, or `off`."""

    @classmethod
    def read(cls) -> Self:
        return cls(
            home=Path(_variable("HOME") or "~/.trodden").expanduser().absolute(),
            database_url=_variable("DATABASE_URL"),
            broker_url=_variable("BROKER_URL"),
            wallet_key=_variable("WALLET_KEY"),
            new_wallet_key=_variable("NEW_WALLET_KEY"),
            local_only=_switch("TRODDEN_LOCAL_ONLY", _variable("LOCAL_ONLY") or "0"),
            background_capture=_switch("TRODDEN_BG_API_CAPTURE", _variable("BG_API_CAPTURE") or "1"),
            browser=_variable("BROWSER"),
            browser_args=_variable("BROWSER_ARGS"),
            model=_variable("MODEL"),
        )


class Settings(Struct, frozen=True, kw_only=True):
    """One workspace's choices. An empty URL means that there is none."""

    auto_publish_checkpoints: bool = True
    share_pointers: bool = True
    auto_review: bool = True
    publish_domain_blacklist: tuple[str, ...] = ()
    publish_domain_promptlist: tuple[str, ...] = ()
    shared_words: tuple[str, ...] = ()
    """Words that a person found to be the site's own, and that exports and manifests may therefore hold."""
    registry_url: str = ""
    registry_key: str = ""
    trusted_publishers: tuple[Annotated[str, Meta(pattern="^[0-9a-f]{64}$")], ...] = ()
    searxng_url: str = ""
    keep_logins: bool = True
    """Whether a user name and password that were typed during a visit go into the vault."""
    auto_import_cookies: bool = False
    """Whether a site that wants a login gets its cookies from the user's own browser, without asking."""
    result_max_age: Annotated[int, Meta(ge=0, le=86_400)] = 0
    """For how many seconds a task's answer may be given again without asking the site."""
    login_check_seconds: Annotated[int, Meta(ge=0, le=86_400)] = 60
    """How long a login is taken to hold, where an answer does not show whether it does."""
    capture_retention_days: Annotated[int, Meta(ge=0, le=36_500)] = 30

    def __repr__(self) -> str:
        return "<Settings>"

    def shown(self) -> dict[str, Json]:
        """Every setting by name, as it may be printed."""
        values = msgspec.structs.asdict(self) | {"telemetry": self.share_pointers or self.auto_publish_checkpoints}
        return {name: "(set)" if value and name.endswith("_key") else value for name, value in values.items()}


def checked_changes(changes: Mapping[str, Json]) -> dict[str, Json]:
    """The changes as typed values. Each may be given as JSON has it, or as a person types it."""
    checked: dict[str, Json] = {}
    for name, value in changes.items():
        if name == "telemetry":
            checked |= dict.fromkeys(("share_pointers", "auto_publish_checkpoints"), _switch(name, value))
        else:
            checked[name] = _checked(name, value)
    return checked


def no_such_setting() -> BadInput:
    return BadInput(f"There is no such setting. Choose one of: {', '.join(Settings().shown())}.")


def _checked(name: str, value: Json) -> Json:
    setting = next((each for each in msgspec.structs.fields(Settings) if each.name == name), None)
    if setting is None:
        raise no_such_setting()
    if setting.type is bool:
        return _switch(name, value)
    if isinstance(value, str):
        value = _LIST_ITEM.findall(value) if isinstance(setting.default, tuple) else value.strip()
    try:
        value = msgspec.convert(value, setting.type, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"That is not a value for {name}. {error}.") from None
    if "_domain_" in name:
        domains = {site_of(domain.removeprefix("*").removeprefix(".")) for domain in value}
        if not all(map(_HOST.fullmatch, domains)):
            raise BadInput(f"{name} takes domains, such as bank.example.")
        return tuple(sorted(domains))
    return _web_url(name, value) if name.endswith("_url") and value else value


def _web_url(name: str, url: str) -> str:
    try:
        if not _HOST.fullmatch(origin_of(url).partition("://")[2]) or len(url.split()) > 1:
            raise ValueError("not a host")
    except ValueError:
        raise BadInput(f"{name} takes a URL that starts with http:// or https://, or '' for none.") from None
    return url.rstrip("/")


def _switch(name: str, value: Json) -> bool:
    try:
        return _SWITCH_WORDS[str(value).strip().lower()]
    except KeyError:
        raise BadInput(f"{name} is a switch. Set it to true or false.") from None


def _variable(name: str) -> str:
    return os.environ.get(f"TRODDEN_{name}", "").strip()
