"""What the calls came to, from their receipts: how many worked, and what they saved against the browser."""

from collections import defaultdict
from statistics import fmean

from msgspec import Struct

from trodden.store import receipts, route_stats
from trodden.store.sharing import load_sharing
from trodden.store.sites import load_sites
from trodden.store.workspace import Workspace


class CallTotals(Struct, kw_only=True):
    calls: int = 0
    succeeded: int = 0
    reliability: float | None = None
    """The mean over the routes that were called."""
    milliseconds: float = 0
    transferred_bytes: int = 0
    compared: int = 0
    """Calls that succeeded, of routes whose page has a recorded cost. Only they count toward the savings."""
    saved_milliseconds: float = 0
    saved_bytes: int = 0

    def add(self, call: receipts.Call) -> None:
        self.calls += 1
        self.succeeded += call.status == "succeeded"
        self.milliseconds = round(self.milliseconds + call.milliseconds, 1)
        self.transferred_bytes += call.transferred_bytes
        if call.status == "succeeded" and call.browser_milliseconds:
            self.compared += 1
            self.saved_milliseconds = round(self.saved_milliseconds + call.browser_milliseconds - call.milliseconds, 1)
            self.saved_bytes += call.browser_bytes - call.transferred_bytes


class Stats(Struct, frozen=True):
    total: CallTotals
    sites: dict[str, CallTotals]


def stats_of(workspace: Workspace, site: str | None = None) -> Stats:
    total, sites = CallTotals(), defaultdict[str, CallTotals](CallTotals)
    if not workspace.store.exists:
        return Stats(total, {})
    for receipt in receipts.in_order(workspace):
        if site in (None, receipt.site):
            total.add(receipt)
            sites[receipt.site].add(receipt)
    for name, totals in (*sites.items(), (site, total)):
        called = [each.reliability for each in route_stats.of_site(workspace, name).values() if each.calls]
        totals.reliability = round(fmean(called), 2) if called else None
    return Stats(total, dict(sorted(sites.items())))


class Flywheel(Struct, frozen=True, kw_only=True):
    """How far what is known has come: from learned to working and shared, and from pulled to reused."""

    sites_learned: int
    routes_learned: int
    sites_published: int
    sites_pulled: int
    routes_pulled: int
    routes_called: int
    routes_that_worked: int
    calls_of_pulled_routes: int
    """Those that succeeded."""


def flywheel_of(workspace: Workspace, site: str | None = None) -> Flywheel:
    stored = load_sites(workspace, site)
    learned, pulled = ([each.map for each in stored if each.source == source] for source in ("learned", "pulled"))
    standings = list(route_stats.of_site(workspace, site).values()) if stored else []
    return Flywheel(
        sites_learned=len(learned),
        routes_learned=sum(len(each.listed_routes) for each in learned),
        sites_published=sum(bool(load_sharing(workspace, each.site).published) for each in learned),
        sites_pulled=len(pulled),
        routes_pulled=sum(len(each.listed_routes) for each in pulled),
        routes_called=sum(each.calls > 0 for each in standings),
        routes_that_worked=sum(each.confirmed for each in standings),
        calls_of_pulled_routes=sum(each.reuses for each in standings),
    )
