"""Taking a site from the registry, and trusting it."""

from msgspec import Struct

from trodden.graph.recipes import with_recipes
from trodden.model.errors import Conflict, NotFound
from trodden.model.publishing import Statement
from trodden.model.site import SiteMap
from trodden.model.urls import site_of
from trodden.sharing.registry.listings import without_shadow
from trodden.sharing.registry.reading import BadManifest, read_signed
from trodden.sharing.registry.remote import registry_of
from trodden.store import cache
from trodden.store.sharing import change_sharing, load_sharing
from trodden.store.sites import load_site, revision_of, save_site, set_trust
from trodden.store.workspace import Workspace


class Pulled(Struct, frozen=True, kw_only=True):
    site: str
    registry: str
    publisher: str
    version: int
    digest: str | None
    routes: int
    left_in_shadow: int
    trusted: bool
    trust_ended: bool
    """It was trusted, but this version has another publisher, or calls an origin that the last one did not."""
    also_learned: bool
    """What was learned here is untouched, and comes first."""


class Trust(Struct, frozen=True):
    site: str
    trusted: bool
    origins: list[str]


def pull(
    workspace: Workspace,
    host_or_url: str,
    *,
    publisher: str | None = None,
    shadow: bool = False,
    timeout: float | None = None,
) -> Pulled:
    site, registry = site_of(host_or_url), registry_of(workspace, timeout=timeout)
    offer = registry.offer(site, publisher=publisher, shadow=shadow)
    statement, whole = offer.signed.statement, read_signed(offer.signed)
    if whole.site != site or not statement.publisher.startswith(publisher or ""):
        raise BadManifest("it is not of the site or the publisher that was asked for")
    site_map = whole if shadow else without_shadow(whole, offer.listing)
    was_trusted, is_trusted = _keep(workspace, site_map, statement)
    return Pulled(
        site=site,
        registry=registry.name,
        publisher=statement.publisher,
        version=offer.listing.version,
        digest=statement.digest,
        routes=len(site_map.routes),
        left_in_shadow=len(whole.routes) - len(site_map.routes),
        trusted=is_trusted,
        trust_ended=was_trusted and not is_trusted,
        also_learned=revision_of(workspace, site) is not None,
    )


def trust(workspace: Workspace, host_or_url: str, *, trusted: bool = True) -> Trust:
    site = site_of(host_or_url)
    pulled = load_site(workspace, site, "pulled")
    if pulled is None:
        raise NotFound(f"{site} was not pulled, and what was learned here needs no trust. Try `trodden pull {site}`.")
    with workspace.transaction():
        save_site(workspace, with_recipes(pulled.map, across_origins=trusted), "pulled")
        set_trust(workspace, site, trusted=trusted)
        cache.drop_site(workspace, site)
    return Trust(site, trusted, sorted(_origins(pulled.map)))


def _keep(workspace: Workspace, site_map: SiteMap, statement: Statement) -> tuple[bool, bool]:
    """Store a pulled site. Returns whether it was trusted before, and whether it is now."""
    site = site_map.site
    with workspace.transaction():
        before, last = load_site(workspace, site, "pulled"), load_sharing(workspace, site).pulled
        is_same_publisher = last is not None and last.publisher == statement.publisher
        if last and is_same_publisher and statement.signed_at < last.signed_at and statement.digest != last.digest:
            raise Conflict(f"The registry offers an older version of {site} than you have. Yours was kept.")
        was_trusted = before is not None and before.trusted
        stays = before is not None and was_trusted and is_same_publisher and _origins(site_map) <= _origins(before.map)
        save_site(workspace, with_recipes(site_map, across_origins=stays), "pulled")
        set_trust(workspace, site, trusted=stays)
        change_sharing(workspace, site, pulled=statement)
    return was_trusted, stays


def _origins(site_map: SiteMap) -> set[str]:
    return {route.origin for route in site_map.routes}
