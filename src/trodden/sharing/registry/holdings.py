"""The manifests that this store's registry holds, and which of their routes are in shadow."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from trodden.model.errors import BadInput
from trodden.model.route import Route
from trodden.model.site import SiteMap
from trodden.sharing.manifest import canonical_json, digest_of
from trodden.sharing.registry.listings import Listing, without_shadow
from trodden.sharing.registry.reading import read_signed
from trodden.store import registry as registry_store
from trodden.store.preferences import load_settings
from trodden.store.workspace import DEFAULT_WORKSPACE, Store


@dataclass(frozen=True)
class Holding:
    """One publisher's latest version of a site."""

    version: registry_store.Version
    listing: Listing
    site_map: SiteMap
    trusted: bool

    def shown(self, *, shadow: bool = False) -> SiteMap:
        return self.site_map if shadow else without_shadow(self.site_map, self.listing)


def holdings_in(store: Store, viewer: str | None, site: str | None) -> list[Holding]:
    """By site. Of several publishers' versions of one, the trusted come first, and then the best corroborated."""
    versions = registry_store.visible_versions(store, viewer, **({"host": site} if site else {}))
    if not versions:
        return []
    trusted, corroborated = load_settings(store.workspace()).trusted_publishers, registry_store.corroborated(store)
    held = []
    for latest in {(version.host, version.publisher): version for version in versions}.values():
        is_operators = latest.workspace == DEFAULT_WORKSPACE and latest.site != ""
        with suppress(BadInput):  # One that was just withdrawn, or that today's reader refuses, hides no other.
            held.append(_holding(store, latest, corroborated, trusted=is_operators or latest.publisher in trusted))
    return sorted(held, key=_precedence)


def fingerprint(route: Route) -> str:
    """Corroboration is of a route exactly as it was, so a publisher cannot change one under it."""
    return digest_of(canonical_json(route))


def _precedence(holding: Holding) -> tuple[str, bool, int, float]:
    listing = holding.listing
    return listing.site, not holding.trusted, len(listing.shadow_routes) - listing.routes, -listing.signed_at


@lru_cache(maxsize=1024)
def _read(store: Store, version: registry_store.Version) -> tuple[SiteMap, dict[str, str]]:
    site_map = read_signed(registry_store.open_version(store, version))
    return site_map, {route.id: fingerprint(route) for route in site_map.routes}


def _holding(store: Store, version: registry_store.Version, corroborated: set[str], *, trusted: bool) -> Holding:
    site_map, fingerprints = _read(store, version)
    in_shadow = () if trusted else tuple(route for route, each in fingerprints.items() if each not in corroborated)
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
    return Holding(version, listing, site_map, trusted)
