"""Who is calling, and what they may do. REST, MCP and the dashboard all decide by this."""

from collections.abc import Mapping
from dataclasses import dataclass

from trodden.config.settings import Settings, checked_changes
from trodden.engine.jsonpath import Json
from trodden.model.errors import NotAllowed
from trodden.store.keys import RIGHTS, Right
from trodden.store.network_rules import NetworkRules
from trodden.store.preferences import change_settings
from trodden.store.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class AccessPolicy:
    """How far the operator lets callers make this process go. The defaults suit a user's own machine."""

    browser: bool = True
    public_only: bool = False
    """Private, loopback and link-local addresses are refused."""
    only_sites: frozenset[str] = frozenset()
    """If there are any, requests go to these and nowhere else."""

    @property
    def may_browse(self) -> bool:
        """A page loads what it likes, so a browser cannot keep to a list of sites."""
        return self.browser and not self.only_sites

    @property
    def rules(self) -> NetworkRules:
        return NetworkRules(self.public_only, self.only_sites)

    @property
    def is_restricted(self) -> bool:
        return self.public_only or bool(self.only_sites)


@dataclass(frozen=True)
class Principal:
    """`Principal(workspace)` is the user at their own machine, who may do everything."""

    workspace: Workspace
    id: str = "local"
    rights: tuple[Right, ...] = RIGHTS
    policy: AccessPolicy = AccessPolicy()

    def require_browser(self) -> None:
        if not self.policy.may_browse:
            raise NotAllowed("This daemon opens no browser. Upload a HAR file instead, or ask its operator.")

    def change_settings(self, changes: Mapping[str, Json]) -> Settings:
        """Change them. Workers call a setting's URL whatever the reach, so a restricted daemon wants a right for it."""
        urls = [name for name, value in checked_changes(changes).items() if name.endswith("_url") and value]
        if urls and self.policy.is_restricted and "urls" not in self.rights:
            raise NotAllowed(f"On this daemon, setting {urls[0]} takes a key that was created with `--may urls`.")
        return change_settings(self.workspace, changes)
