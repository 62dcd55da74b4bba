"""The settings tool. A page can talk an agent into anything, so an agent may only make trodden keep and share less."""

from typing import Annotated

from msgspec import Meta

from trodden.config.settings import checked_changes
from trodden.engine.jsonpath import Json
from trodden.mcp.tools import hints, tool
from trodden.model.errors import NotAllowed
from trodden.service.principals import Principal
from trodden.sharing.publishing.modes import SWITCHES
from trodden.store.preferences import load_settings

_MAY_BE_TURNED_OFF = (*SWITCHES, "keep_logins")
_MAY_GROW = ("publish_domain_blacklist", "publish_domain_promptlist")


@tool(hints())
def settings(
    principal: Principal,
    changes: Annotated[dict[str, Json], Meta(description='By name: {"share_pointers": false}.')] = {},  # noqa: B006
) -> dict[str, Json]:
    """Read the settings, or tighten them: turn a sharing switch off, or give a longer list of domains that are not
    published. Any other change is the user's to make."""
    workspace = principal.workspace
    if not changes:
        return load_settings(workspace).shown()
    with workspace.transaction():
        current = load_settings(workspace)
        for name, value in checked_changes(changes).items():
            if not _is_no_looser(name, getattr(current, name), value):
                raise NotAllowed(f"An agent may not make that change. Ask the user to run `trodden config set {name}`.")
        return principal.change_settings(changes).shown()


def _is_no_looser(name: str, old: Json, new: Json) -> bool:
    if name in _MAY_GROW:
        return set(old) <= set(new)
    return name in _MAY_BE_TURNED_OFF and (old or not new)
