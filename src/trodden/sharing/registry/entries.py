"""The manifests that this store's registry holds, and which of their routes are in shadow."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from trodden.model.errors import BadInput
from trodden.model.site import SiteMap
from trodden.sharing.registry.fingerprints import corroborated, fingerprints_in
from trodden.sharing.registry.listings import Listing, without_shadow
from trodden.sharing.registry.reading import read_signed
from trodden.store import registry as registry_store
from trodden.store.preferences import load_settings
from trodden.store.workspace import DEFAULT_WORKSPACE, Store


@dataclass(frozen=True)
class Entry:
    """One publisher's latest version of a site."""

    version: registry_store.Version
    listing: Listing
    site_map: SiteMap
    fingerprints: dict[str, str]
    trusted: bool

    def shown(self, *, shadow: bool = False) -> SiteMap:
        return self.site_map if shadow else without_shadow(self.site_map, self.listing)


def registry_entries(store: Store, viewer: str | None, site: str | None) -> list[Entry]:
    """List what the viewer may see, by site. Within a site the trusted come first, and then the best corroborated."""
    versions = registry_store.visible_versions(store, viewer, **({"host": site} if site else {}))
    if not versions:
        return []
    trusted, confirmed = load_settings(store.workspace()).trusted_publishers, corroborated(store)
    entries = []
    for latest in {(version.host, version.publisher): version for version in versions}.values():
        is_operators = latest.workspace == DEFAULT_WORKSPACE and latest.site != ""
        with suppress(BadInput):  # One that was just withdrawn, or that today's reader refuses, hides no other.
            entries.append(_entry(store, latest, confirmed, trusted=is_operators or latest.publisher in trusted))
    return sorted(entries, key=_precedence)


def _precedence(entry: Entry) -> tuple[str, bool, int, float]:
    listing = entry.listing
    return listing.site, not entry.trusted, len(listing.shadow_routes) - listing.routes, -listing.signed_at


@lru_cache(maxsize=1024)
def _read(store: Store, version: registry_store.Version) -> tuple[SiteMap, dict[str, str]]:
    signed = registry_store.open_version(store, version)
    return read_signed(signed), fingerprints_in(signed.manifest)


def _entry(store: Store, version: registry_store.Version, confirmed: set[str], *, trusted: bool) -> Entry:
    site_map, fingerprints = _read(store, version)
    in_shadow = () if trusted else tuple(route for route, each in fingerprints.items() if each not in confirmed)
    listing = Listing(
        site=version.host,
        title=site_map.title,
        publisher=version.publisher,
        version=version.version,
        digest=version.digest,
        signed_at=version.signed_at,
        reviewed_at=version.reviewed_at,
        routes=len(site_map.routes),
        shadow_routes=in_shadow,
        shadow=len(in_shadow) == len(site_map.routes),
    )
    return Entry(version, listing, site_map, fingerprints, trusted)
