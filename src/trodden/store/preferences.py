"""A workspace's settings. Only what was chosen is kept, so the rest follows this version's defaults."""

from collections.abc import Mapping

import msgspec

from trodden.config.settings import Settings, checked_changes
from trodden.engine.jsonpath import Json
from trodden.store.rows import Table
from trodden.store.workspace import Workspace

SETTINGS = Table("settings", ("workspace",))


def load_settings(workspace: Workspace) -> Settings:
    return msgspec.convert(_chosen(workspace), Settings) if workspace.store.exists else Settings()


def change_settings(workspace: Workspace, changes: Mapping[str, Json]) -> Settings:
    """Make all of the changes, or none."""
    checked = checked_changes(changes)
    with workspace.transaction():
        workspace.save(SETTINGS, _chosen(workspace) | checked)
        return load_settings(workspace)


def _chosen(workspace: Workspace) -> dict[str, Json]:
    return workspace.load(SETTINGS, dict[str, Json]) or {}
