"""How each route has fared in real calls."""

import time
from collections.abc import Callable

from msgspec import Struct

from trodden.store.rows import Table
from trodden.store.sql import given
from trodden.store.workspace import Workspace

ROUTE_STATS = Table("standing", ("workspace", "site", "route"))

LEAST_RELIABILITY = 0.2
FAILURES_IN_A_ROW = 3
FAILING_SECONDS = 600


class RouteStats(Struct, frozen=True, kw_only=True):
    reliability: float = 1.0
    """A moving average of outcomes, drift and feedback, from 0 to 1."""
    calls: int = 0
    successes: int = 0
    reuses: int = 0
    """The successes of the route as a registry gave it, and not as it was learned here."""
    failures_in_a_row: int = 0
    last_called_at: float = 0
    last_code: str = ""
    """Why the last call did not succeed."""
    drift: tuple[str, ...] = ()
    retry_at: float = 0
    """The site asked not to be called before then."""

    @property
    def confirmed(self) -> bool:
        """Whether a call has worked, which is all that vouches for a route known only from a script."""
        return self.successes > 0

    @property
    def usable(self) -> bool:
        """Whether a task may pick the route. One that is called by name always runs."""
        now = time.time()
        failing = self.failures_in_a_row >= FAILURES_IN_A_ROW and now < self.last_called_at + FAILING_SECONDS
        return self.reliability >= LEAST_RELIABILITY and not failing and now >= self.retry_at


def of_route(workspace: Workspace, site: str, route_id: str) -> RouteStats:
    return workspace.load(ROUTE_STATS, RouteStats, site=site, route=route_id) or RouteStats()


def of_site(workspace: Workspace, site: str | None) -> dict[str, RouteStats]:
    """By route id, the statistics of the site's routes that were called or rated. With None, of every site."""
    rows = workspace.select(ROUTE_STATS, **given(site=site))
    return {row["route"]: workspace.unseal(ROUTE_STATS, row, RouteStats) for row in rows}


def change(workspace: Workspace, site: str, route_id: str, changed: Callable[[RouteStats], RouteStats]) -> RouteStats:
    with workspace.transaction():
        stats = changed(of_route(workspace, site, route_id))
        workspace.save(ROUTE_STATS, stats, site=site, route=route_id)
    return stats
