"""Health, for probes and for the operator."""

from fastapi import Request

from trodden.server.api.authentication import Viewer
from trodden.server.api.routing import Router
from trodden.service.health import Check, Health, check_health
from trodden.store.errors import StoreUnavailable
from trodden.store.workspace import DEFAULT_WORKSPACE

router = Router(tags=["health"])

_VITAL = frozenset({"database", "migrations", "wallet"})


@router.get("/health")
@router.get("/v1/health", include_in_schema=False)
@router.get("/api/v1/health", include_in_schema=False)
def get_health(request: Request, viewer: Viewer) -> Health:
    """Check the daemon's health.

    503 if the store cannot be used. The details name paths and servers, so they take a key of `default`.
    """
    health = check_health(request.app.state.store, wants_browser=request.app.state.options.policy.may_browse)
    if broken := [check.name for check in health.checks if check.state == "broken" and check.name in _VITAL]:
        raise StoreUnavailable(f"The {broken[0]} check fails. Run `trodden health` on the daemon's machine.")
    if viewer == DEFAULT_WORKSPACE:
        return health
    return Health(health.status, [Check(check.name, check.state, "") for check in health.checks])
