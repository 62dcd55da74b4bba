"""The demo: learn the shop from a recorded visit, and ask it for something that the visit never opened."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from msgspec import Struct

from trodden.config.settings import Environment
from trodden.demo.recording import FIRST_VISIT, repointed
from trodden.demo.shop.server import Shop, running_shop
from trodden.learn.recordings import Recording, learn
from trodden.model.route import PageCost
from trodden.replay.execute import execute
from trodden.replay.result import Result
from trodden.sites.catalog import Located, RouteSummary, find_site, list_routes, summarize
from trodden.store.workspace import Store, Workspace

ORDER = 5012
CALLS_TIMED = 9


class Tour(Struct, frozen=True, kw_only=True):
    routes: list[RouteSummary]
    called: RouteSummary
    inputs: dict[str, int]
    first: Result
    """It had to sign in: the shop that runs now has never seen the recorded session."""
    milliseconds: float
    """The median of the calls after it."""
    browser: PageCost | None
    """What the page with the same data cost Chromium when the visit was recorded."""


def take_tour() -> Tour:
    with _scratch_workspace() as workspace, running_shop() as shop:
        learn(workspace, [Recording.from_stream(FIRST_VISIT.name, io.BytesIO(repointed(FIRST_VISIT, shop.url)))])
        located, inputs = _order_route(workspace, shop), {"order_id": ORDER}
        first, *later = (execute(workspace, located, inputs) for _ in range(1 + CALLS_TIMED))
        return Tour(
            routes=[summarize(route) for route in list_routes(workspace)],
            called=summarize(located.route),
            inputs=inputs,
            first=first,
            milliseconds=median(outcome.milliseconds for outcome in later),
            browser=located.route.browser_cost,
        )


@contextmanager
def _scratch_workspace() -> Iterator[Workspace]:
    """The user's own store is left as it is."""
    with TemporaryDirectory(prefix="trodden-demo-") as home, closing(Store(Environment(home=Path(home)))) as store:
        yield store.workspace()


def _order_route(workspace: Workspace, shop: Shop) -> Located:
    site = find_site(workspace, shop.url)
    route = next(each for each in site.map.live_routes if each.signature == "GET /api/orders/{order_id}")
    return Located(site, route)
