"""What the calls came to, from their receipts: how many worked, and what they saved against the browser."""

from collections import defaultdict
from statistics import fmean

from msgspec import Struct

from trodden.store import receipts, route_stats
from trodden.store.workspace import Workspace


class Tally(Struct, kw_only=True):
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
    total: Tally
    sites: dict[str, Tally]


def stats_of(workspace: Workspace, site: str | None = None) -> Stats:
    total, sites = Tally(), defaultdict[str, Tally](Tally)
    if not workspace.store.exists:
        return Stats(total, {})
    for receipt in receipts.in_order(workspace):
        if site in (None, receipt.site):
            total.add(receipt)
            sites[receipt.site].add(receipt)
    for name, tally in (*sites.items(), (site, total)):
        called = [each.reliability for each in route_stats.of_site(workspace, name).values() if each.calls]
        tally.reliability = round(fmean(called), 2) if called else None
    return Stats(total, dict(sorted(sites.items())))
