"""The workspace's settings, by the names that `trodden config` uses."""

from core.model.jsonpath import Json
from core.store.preferences import load_settings
from trodden.daemon.authentication import Calling
from trodden.daemon.routing import Router

router = Router(tags=["settings"])


@router.get("/v1/settings")
@router.get("/api/v1/settings", include_in_schema=False)
def get_settings(principal: Calling) -> dict[str, Json]:
    """Show the workspace's settings."""
    return load_settings(principal.workspace).shown()


@router.post("/v1/settings")
@router.post("/api/v1/settings", include_in_schema=False)
def change_settings(principal: Calling, body: dict[str, Json]) -> dict[str, Json]:
    """Change settings.

    All of the changes are made, or none. Answers with every setting.
    """
    return principal.change_settings(body).shown()
