"""A plan, written as the command that repeats it."""

import shlex
from collections.abc import Mapping, Sequence

from trodden.content.names import secret_kind
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json
from trodden.model.route import Route
from trodden.replay.masking import MASK
from trodden.replay.result import Offer


def command_for(route: Route, inputs: Mapping[str, Json], flags: Sequence[str] = ()) -> str:
    words = ["trodden", "execute", f"{route.site}/{route.name}"]
    for name, value in _masked(inputs).items():
        is_plain = isinstance(value, str | int)  # `execute` reads text as whatever the input holds.
        words += ["-p", f"{name}{'=' if is_plain else ':='}{as_text(value)}"]
    return shlex.join([*words, *flags])


def offer_of(route: Route, inputs: Mapping[str, Json], missing: Sequence[str] = (), where: Sequence[str] = ()) -> Offer:
    command = command_for(route, inputs, [word for each in where for word in ("--where", each)])
    return Offer(f"{route.site}/{route.name}", _masked(inputs), command, tuple(missing), tuple(where))


def _masked(inputs: Mapping[str, Json]) -> dict[str, Json]:
    return {name: MASK if secret_kind(name) else value for name, value in inputs.items()}
