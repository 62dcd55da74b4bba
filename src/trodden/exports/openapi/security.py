"""Security schemes, from the slots that routes fill from the vault."""

import re
from itertools import count

from trodden.engine.jsonpath import Json
from trodden.model.route import Credential, Route


class Schemes:
    def __init__(self) -> None:
        self.by_name: dict[str, dict[str, Json]] = {}

    def required_by(self, route: Route) -> dict[str, list[str]]:
        """Credentials in a path or a body have no scheme: they are described where they stand."""
        carried = (each for each in route.credentials if each.slot.place in ("header", "query", "cookie"))
        return {self._named(_scheme(credential)): [] for credential in carried}

    def _named(self, scheme: dict[str, Json]) -> str:
        stem = re.sub(r"[^A-Za-z0-9_-]", "_", scheme.get("scheme") or f"{scheme['name']}_{scheme['in']}")
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        return next(name for name in names if self.by_name.setdefault(name, scheme) == scheme)


def _scheme(credential: Credential) -> dict[str, Json]:
    slot, word = credential.slot, credential.prefix.strip().lower()
    if (slot.place, slot.name.lower()) == ("header", "authorization") and word in ("bearer", "basic"):
        return {"type": "http", "scheme": word}
    scheme = {"type": "apiKey", "in": slot.place, "name": slot.name}
    return scheme | ({"description": f"Put `{credential.prefix}` before the value."} if credential.prefix else {})
