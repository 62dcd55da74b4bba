"""Indexing what a proxy records, in the background, for as long as it runs."""

import threading
from collections.abc import Sequence
from typing import Self

from trodden.config import logs
from trodden.learn.sessions.background import BackgroundWorker
from trodden.learn.sessions.protocol import Checkpoint
from trodden.learn.sessions.recording import OnRoutes, WorkspaceRecording
from trodden.model.triggers import Trigger
from trodden.store.workspace import Store
from trodden.workers.maintenance import catch_up

_POLL_SECONDS = 0.5


class SessionIndexer:
    """Polls each workspace's recording. Left without `finish`, it indexes what it has and publishes nothing."""

    def __init__(self, store: Store, name: str, sites: Sequence[str], on_routes: OnRoutes | None = None) -> None:
        self._store = store
        self._name = name
        self._sites = sites
        self._on_routes = on_routes
        self._by_workspace: dict[str, WorkspaceRecording] = {}
        self._worker = BackgroundWorker(store.environment)
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._poll, name="session indexer", daemon=True)

    def __enter__(self) -> Self:
        self._store.open()
        self._worker.ensure_running()  # It begins with what a killed session left.
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._finished.is_set():
            self.finish("shutdown")

    def of(self, workspace: str, account: str = "") -> WorkspaceRecording:
        if workspace not in self._by_workspace:
            recording = WorkspaceRecording(
                self._store.workspace(workspace), self._sites, self._name, self._on_routes, account
            )
            self._by_workspace[workspace] = recording
        return self._by_workspace[workspace]

    def finish(self, trigger: Trigger) -> dict[str, Checkpoint]:
        """Take a last checkpoint in each workspace, and return them by its name."""
        self._finished.set()
        self._thread.join()
        try:
            checkpoints = {name: recording.checkpoint(trigger) for name, recording in self._by_workspace.items()}
        finally:
            self._worker.stop()
        for name in checkpoints:
            catch_up(self._store.workspace(name))
        return checkpoints

    def _poll(self) -> None:
        while not self._finished.wait(_POLL_SECONDS):
            for recording in list(self._by_workspace.values()):
                try:
                    recording.poll()
                    self._worker.ensure_running()
                except Exception as error:  # Browsing goes on, and the next checkpoint reports what still fails.
                    logs.failure("indexing paused", error, session=self._name)
