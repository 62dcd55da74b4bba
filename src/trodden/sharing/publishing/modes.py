"""Names for the usual ways to set the three sharing switches."""

from typing import NamedTuple

from trodden.config.settings import Settings
from trodden.model.errors import BadInput
from trodden.store.preferences import change_settings
from trodden.store.workspace import Workspace

SWITCHES = ("share_pointers", "auto_publish_checkpoints", "auto_review")


class Mode(NamedTuple):
    meaning: str
    switches: dict[str, bool]
    """Those that it sets. The others make no difference in it."""


MODES = {
    "private": Mode("Nothing is published.", {"share_pointers": False}),
    "manual": Mode("Only `trodden publish` publishes.", {"share_pointers": True, "auto_publish_checkpoints": False}),
    "review": Mode(
        "Only a manifest that you approved is published.",
        {"share_pointers": True, "auto_publish_checkpoints": True, "auto_review": False},
    ),
    "auto": Mode("Each checkpoint publishes.", dict.fromkeys(SWITCHES, True)),
}


def mode_of(settings: Settings) -> str:
    def holds(mode: Mode) -> bool:
        return all(getattr(settings, switch) == value for switch, value in mode.switches.items())

    return next(name for name, mode in MODES.items() if holds(mode))


def choose_mode(workspace: Workspace, name: str) -> Settings:
    if name not in MODES:
        raise BadInput(f"There is no such mode. Choose one of: {', '.join(MODES)}.")
    return change_settings(workspace, MODES[name].switches)
