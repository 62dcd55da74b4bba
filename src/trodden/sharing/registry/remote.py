"""Another daemon's registry, and the choice between that and ours."""

from dataclasses import dataclass, replace
from urllib.parse import quote

from msgspec import Struct

from trodden.model.publishing import SignedReport
from trodden.sharing.registry.listings import Credit, Fault, Listing, Match, Offer, Registry
from trodden.sharing.registry.local import LocalRegistry
from trodden.sharing.remote import Remote
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace


class Listings(Struct, frozen=True):
    sites: list[Listing]


class Matches(Struct, frozen=True):
    routes: list[Match]


class Credits(Struct, frozen=True):
    credits: list[Credit]


class Faults(Struct, frozen=True):
    faults: list[Fault]


@dataclass(frozen=True)
class RemoteRegistry:
    remote: Remote

    @property
    def name(self) -> str:
        return self.remote.name

    def listings(self, site: str | None = None, *, shadow: bool = False) -> list[Listing]:
        return self.remote.get("/sites", Listings, site=site, shadow=shadow).sites

    def offer(self, site: str, *, publisher: str | None = None, shadow: bool = False) -> Offer:
        return self.remote.get(f"/sites/{quote(site, safe=':')}", Offer, publisher=publisher, shadow=shadow)

    def search(self, intent: str, site: str | None = None, *, shadow: bool = False, limit: int = 10) -> list[Match]:
        return self.remote.get("/search", Matches, q=intent, site=site, shadow=shadow, limit=limit).routes[:limit]

    def credits(self, site: str) -> list[Credit]:
        return self.remote.get("/credits", Credits, site=site).credits

    def faults(self, site: str) -> list[Fault]:
        return self.remote.get("/reports", Faults, site=site).faults

    def send_report(self, signed: SignedReport) -> None:
        self.remote.post("/reports", Faults, signed)


def registry_of(workspace: Workspace, *, timeout: float | None = None) -> Registry:
    """The registry at `registry_url`. Without that setting, or with TRODDEN_LOCAL_ONLY, this store's."""
    remote = Remote.configured(workspace.environment, load_settings(workspace))
    if remote is None:
        return LocalRegistry(workspace.store, workspace.name)
    return RemoteRegistry(remote if timeout is None else replace(remote, timeout=timeout))
