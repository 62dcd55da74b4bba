"""Reading the pages' forms."""

from collections.abc import Mapping
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request

_SHOWN = "shown."


async def _fields(request: Request) -> dict[str, str]:
    pairs = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
    return {name: value.replace("\r\n", "\n") for name, value in pairs}


Form = Annotated[dict[str, str], Depends(_fields)]


def shown(form: Mapping[str, str]) -> dict[str, str]:
    """What each field held when its page was made, which the form carries in hidden fields."""
    return {name.removeprefix(_SHOWN): value for name, value in form.items() if name.startswith(_SHOWN)}


def changed(form: Mapping[str, str]) -> dict[str, str]:
    """The fields that the person changed. The others are left alone, so an old tab undoes nothing."""
    typed = {name: form.get(name, "").strip() for name in shown(form)}
    return {name: typed[name] for name, before in shown(form).items() if typed[name] != before.strip()}


def prefixed(form: Mapping[str, str], prefix: str) -> dict[str, str]:
    """The filled fields whose names start so, without the prefix."""
    return {name.removeprefix(prefix): value for name, value in form.items() if name.startswith(prefix) and value}
