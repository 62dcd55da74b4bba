"""This store's registry."""

import time
from dataclasses import dataclass

from trodden.model.errors import NotFound
from trodden.model.publishing import Signed
from trodden.sharing.publishing.proposal import LOCAL_REGISTRY
from trodden.sharing.registry.holdings import Holding, holdings_in
from trodden.sharing.registry.listings import Listing, Match, Offer
from trodden.sharing.registry.reading import BadManifest, check_signature, read_signed
from trodden.sharing.registry.searching import search
from trodden.store import registry as registry_store
from trodden.store.workspace import Store, Workspace

_CLOCK_SKEW_SECONDS = 3600


@dataclass(frozen=True)
class LocalRegistry:
    store: Store
    viewer: str | None = None
    """The asker's workspace. None for a caller without a key."""

    name = LOCAL_REGISTRY

    def holdings(self, site: str | None = None, *, publisher: str | None = None, shadow: bool = False) -> list[Holding]:
        return [
            each
            for each in holdings_in(self.store, self.viewer, site)
            if (shadow or not each.listing.shadow) and each.listing.publisher.startswith(publisher or "")
        ]

    def holding(self, site: str, *, publisher: str | None = None, shadow: bool = False) -> Holding:
        """The best one."""
        if held := self.holdings(site, publisher=publisher, shadow=shadow):
            return held[0]
        if self.holdings(site, publisher=publisher, shadow=True):
            raise NotFound(f"{site} is in shadow: nothing has corroborated it. Ask with --shadow to have it anyway.")
        raise NotFound(f"The registry has no such version of {site}. `trodden registry` lists what it holds.")

    def listings(self, site: str | None = None, *, shadow: bool = False) -> list[Listing]:
        return [holding.listing for holding in self.holdings(site, shadow=shadow)]

    def offer(self, site: str, *, publisher: str | None = None, shadow: bool = False) -> Offer:
        holding = self.holding(site, publisher=publisher, shadow=shadow)
        return Offer(holding.listing, registry_store.open_version(self.store, holding.version))

    def by_digest(self, digest: str) -> Signed:
        """Any version that is still kept. Whoever knows its digest has asked for it, in shadow or not."""
        if versions := registry_store.visible_versions(self.store, self.viewer, digest=digest):
            return registry_store.open_version(self.store, versions[0])
        raise NotFound("The registry has no manifest with that digest. It may have been withdrawn.")

    def search(self, intent: str, site: str | None = None, *, shadow: bool = False, limit: int = 10) -> list[Match]:
        return search(self.holdings(site, shadow=shadow), intent, shadow=shadow, limit=limit)


def receive(workspace: Workspace, signed: Signed) -> int:
    """Take a statement that another daemon sent with this workspace's key. Returns the version that it became."""
    if signed.statement.digest:
        read_signed(signed)
    else:
        check_signature(signed)
    if signed.statement.signed_at > time.time() + _CLOCK_SKEW_SECONDS:
        raise BadManifest("it is dated in the future, so one of the two clocks is wrong")
    return registry_store.shelve(workspace, signed, over_http=True)
