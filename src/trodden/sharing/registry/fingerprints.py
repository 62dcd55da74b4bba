"""Fingerprints of published routes. A corroboration is of one fingerprint, so a changed route goes back to shadow."""

import hashlib
from contextlib import suppress

import msgspec

from trodden.engine.jsonpath import Json
from trodden.model.errors import NotFound
from trodden.sharing.manifest import SharedCredential, canonical_json, digest_of
from trodden.store import registry as registry_store
from trodden.store.workspace import Store

_FIRST_FORMAT = "sha256:"


def fingerprints_in(manifest: str) -> dict[str, str]:
    """Each route's fingerprint, by its id. It is of the JSON that was signed, so no release of trodden changes it."""
    document = msgspec.json.decode(manifest)
    return {route["id"]: _fingerprint(document["site"], route) for route in document["routes"]}


def corroborated(store: Store) -> set[str]:
    """The fingerprints that were corroborated. Those in the first release's format are converted once."""
    stored = registry_store.corroborated(store)
    if outdated := {each for each in stored if each.startswith(_FIRST_FORMAT)}:
        registry_store.corroborate(store, _converted(store, outdated), in_place_of=outdated)
        return registry_store.corroborated(store)
    return stored


def _fingerprint(site: str, route: Json) -> str:
    return hashlib.sha256(canonical_json([site, route])).hexdigest()


def _converted(store: Store, outdated: set[str]) -> set[str]:
    converted = set()
    for version in registry_store.all_versions(store):
        with suppress(NotFound):
            routes = msgspec.json.decode(registry_store.open_version(store, version).manifest)["routes"]
            known = (route for route in routes if _first_fingerprint(version.host, route) in outdated)
            converted |= {_fingerprint(version.host, route) for route in known}
    return converted


def _first_fingerprint(site: str, route: Json) -> str:
    """The digest of a read as the first release kept it once it was pulled."""
    credentials = msgspec.convert(route.get("credentials", ()), list[SharedCredential])
    fields = route | {
        "site": site,
        "kind": route["kind"] != "api" and route["kind"],
        "credentials": [each.in_our_vault(site, route["origin"]) for each in credentials],
        "observed": None,
        "seen": int(route.get("observed", False)),
        "provenance": "registry",
        "reasons": ["A registry's manifest says so."],
    }
    return digest_of(canonical_json({name: value for name, value in fields.items() if value}))
