"""Routes that a site tells of without their being called: in its scripts, its forms or its own API document."""

import json
from typing import Any

from msgspec import Struct

from trodden.model.route import Answer, Encoding, Kind, Param, Place, Provenance


class Declared(Struct, frozen=True, kw_only=True, omit_defaults=True):
    provenance: Provenance
    kind: Kind = "api"
    """`page` for an entry in the app's own client-side router. Those never become routes."""
    method: str
    origin: str
    path: str
    """A whole template, base URL included. A parameter whose name is unknown is `{}`."""
    base_path: str = ""
    """How the recorded calls of the same client began."""
    operation: str | None = None
    document: str = ""
    params: tuple[Param, ...] = ()
    """Query and body parameters."""
    encoding: Encoding | None = None
    answer: Answer | None = None
    name: str = ""
    """What the site's own code calls it, if that says anything."""
    description: str = ""
    literals_as_json: tuple[tuple[Place, str, str], ...] = ()

    @property
    def literals(self) -> dict[tuple[Place, str], Any]:
        """By place and name, the fields that every call in the scripts sends with one and the same literal value."""
        return {(place, name): json.loads(value) for place, name, value in self.literals_as_json}


class SeenCall(Struct, frozen=True, order=True):
    """A call in the traffic, which shows what a script's base URL is and which of its wrappers speak HTTP."""

    method: str
    origin: str
    path: str
    operation: str = ""
