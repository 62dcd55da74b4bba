"""This store's registry."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from trodden.model.errors import NotFound
from trodden.model.publishing import Signed, SignedReport
from trodden.sharing.publishing.proposal import LOCAL_REGISTRY
from trodden.sharing.registry.entries import Entry, registry_entries
from trodden.sharing.registry.faults import faults_of, take_report
from trodden.sharing.registry.listings import Credit, Fault, Listing, Match, Offer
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

    def entries(self, site: str | None = None, *, publisher: str | None = None, shadow: bool = False) -> list[Entry]:
        return [
            each
            for each in registry_entries(self.store, self.viewer, site)
            if (shadow or not each.listing.shadow) and each.listing.publisher.startswith(publisher or "")
        ]

    def entry(self, site: str, *, publisher: str | None = None, shadow: bool = False) -> Entry:
        """The site's best entry."""
        if entries := self.entries(site, publisher=publisher, shadow=shadow):
            return entries[0]
        if self.entries(site, publisher=publisher, shadow=True):
            raise NotFound(f"{site} is in shadow: nothing has corroborated it. Ask with --shadow to have it anyway.")
        raise NotFound(f"The registry has no such version of {site}. `trodden registry` lists what it holds.")

    def listings(self, site: str | None = None, *, shadow: bool = False) -> list[Listing]:
        return [entry.listing for entry in self.entries(site, shadow=shadow)]

    def offer(self, site: str, *, publisher: str | None = None, shadow: bool = False) -> Offer:
        entry = self.entry(site, publisher=publisher, shadow=shadow)
        return Offer(entry.listing, registry_store.open_version(self.store, entry.version))

    def by_digest(self, digest: str) -> Signed:
        """Find any version that is still kept, in shadow or not."""
        if versions := registry_store.visible_versions(self.store, self.viewer, digest=digest):
            return registry_store.open_version(self.store, versions[0])
        raise NotFound("The registry has no manifest with that digest. It may have been withdrawn.")

    def search(self, intent: str, site: str | None = None, *, shadow: bool = False, limit: int = 10) -> list[Match]:
        return search(self.entries(site, shadow=shadow), intent, shadow=shadow, limit=limit)

    def credits(self, site: str) -> list[Credit]:
        """List each route's first publisher. A route in shadow earns nothing, or anyone could claim one by guessing."""
        claims = [claim for entry in self.entries(site) for claim in self._claims(entry)]
        firsts = {claim.route: claim for claim in sorted(claims, key=lambda claim: -claim.published_at)}
        return sorted(firsts.values(), key=lambda credit: credit.signature)

    def faults(self, site: str) -> list[Fault]:
        found = [fault for entry in self.entries(site, shadow=True) for fault in faults_of(self.store, entry)]
        return sorted(found, key=lambda fault: -fault.reported_at)

    def send_report(self, signed: SignedReport) -> None:
        assert self.viewer, "A report takes a key."
        take_report(self.store.workspace(self.viewer), signed)

    def _claims(self, entry: Entry) -> Iterator[Credit]:
        debuts, publisher = registry_store.debuts_of(self.store, entry.version), entry.listing.publisher
        for route in entry.shown().routes:
            if debut := debuts.get(route.id):  # Else a newer version has just come without it.
                about = {"route": route.id, "signature": route.signature, "publisher": publisher}
                yield Credit(**about, version=debut.version, published_at=debut.at)


def receive(workspace: Workspace, signed: Signed) -> int:
    """Take a statement that another daemon sent with this workspace's key. Returns the version that it became."""
    if signed.statement.digest:
        read_signed(signed)
    else:
        check_signature(signed)
    if signed.statement.signed_at > time.time() + _CLOCK_SKEW_SECONDS:
        raise BadManifest("it is dated in the future, so one of the two clocks is wrong")
    return registry_store.add_version(workspace, signed, over_http=True)
