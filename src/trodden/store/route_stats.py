"""How each route has fared in real calls."""

import time
from collections.abc import Callable

from msgspec import Struct
from sqlmodel import Field, select

from trodden.store import direct
from trodden.store.rows import Columns, SealedRow
from trodden.store.workspace import Workspace

LEAST_RELIABILITY = 0.2
FAILURES_IN_A_ROW = 3
FAILING_SECONDS = 600


class Standing(Struct, frozen=True, kw_only=True):
    reliability: float = 1.0
    """A moving average of outcomes, drift and feedback, from 0 to 1."""
    calls: int = 0
    successes: int = 0
    failures_in_a_row: int = 0
    last_called_at: float = 0
    last_code: str = ""
    """Why the last call did not succeed."""
    drift: tuple[str, ...] = ()
    retry_at: float = 0
    """The site asked not to be called before then."""

    @property
    def confirmed(self) -> bool:
        """A call has worked, which is all that vouches for a route known only from a script."""
        return self.successes > 0

    @property
    def usable(self) -> bool:
        """Whether a task may pick the route. One that is called by name always runs."""
        now = time.time()
        failing = self.failures_in_a_row >= FAILURES_IN_A_ROW and now < self.last_called_at + FAILING_SECONDS
        return self.reliability >= LEAST_RELIABILITY and not failing and now >= self.retry_at


class StandingRow(SealedRow, table=True):
    __tablename__ = "standing"

    site: str = Field(primary_key=True)
    route: str = Field(primary_key=True)


def of_route(workspace: Workspace, site: str, route_id: str) -> Standing:
    return next(iter(workspace.unseal_all(StandingRow, Standing, site=site, route=route_id)), Standing())


def of_site(workspace: Workspace, site: str | None) -> dict[str, Standing]:
    """By route id, for the routes that were ever called or rated. With None, those of every site."""
    query = select(StandingRow).filter_by(workspace=workspace.name)
    with workspace.reading() as db:
        rows = db.exec(query if site is None else query.filter_by(site=site)).all()
    return {row.route: workspace.unseal(row, Standing) for row in rows}


def change(workspace: Workspace, site: str, route_id: str, changed: Callable[[Standing], Standing]) -> Standing:
    address: Columns = {"workspace": workspace.name, "site": site, "route": route_id}
    with workspace.transaction() as db:
        standing = changed(of_route(workspace, site, route_id))
        direct.put(db, StandingRow, workspace.seal_columns(StandingRow, address, standing))
    return standing
