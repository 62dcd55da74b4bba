import pytest

from trodden.engine.templates import anonymous
from trodden.replay.call import CallOptions
from trodden.replay.execute import execute
from trodden.sites.catalog import Located, find_site


@pytest.fixture
def locate(learned_shop, workspace):
    """Finds a route of the shop by its signature, without parameter names."""
    stored = find_site(workspace, learned_shop.url)
    routes = {anonymous(route.signature): route for route in stored.map.live_routes}
    return lambda signature: Located(stored, routes[signature])


@pytest.fixture
def call(locate, workspace):
    return lambda signature, inputs=None, **terms: execute(
        workspace, locate(signature), inputs or {}, CallOptions(**terms)
    )
