"""The workspace's settings, by the names that `trodden config` uses."""

from trodden.engine.jsonpath import Json
from trodden.server.api.authentication import Caller
from trodden.server.api.routing import Router
from trodden.store.preferences import load_settings

router = Router(tags=["settings"])


@router.get("/v1/settings")
@router.get("/api/v1/settings", include_in_schema=False)
def get_settings(principal: Caller) -> dict[str, Json]:
    """Show the workspace's settings."""
    return load_settings(principal.workspace).shown()


@router.post("/v1/settings")
@router.post("/api/v1/settings", include_in_schema=False)
def change_settings(principal: Caller, body: dict[str, Json]) -> dict[str, Json]:
    """Change settings.

    All of the changes are made, or none. Answers with every setting.
    """
    return principal.change_settings(body).shown()
