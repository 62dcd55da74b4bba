"""What goes on behind a proxy for as long as it records."""

import threading
from collections.abc import Sequence
from typing import Self

from trodden.config import logs
from trodden.learn.sessions.background import BackgroundWorker
from trodden.learn.sessions.learning import Learning, OnRoutes
from trodden.learn.sessions.protocol import Checkpoint
from trodden.model.triggers import Trigger
from trodden.store.workspace import Store
from trodden.workers.maintenance import catch_up

_TURN_SECONDS = 0.5


class Learner:
    """A context manager. Left without `finish`, it indexes what it has and publishes nothing."""

    def __init__(self, store: Store, name: str, sites: Sequence[str], on_routes: OnRoutes | None = None) -> None:
        self._store = store
        self._name = name
        self._sites = sites
        self._on_routes = on_routes
        self._by_workspace: dict[str, Learning] = {}
        self._worker = BackgroundWorker(store.environment)
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._keep_up, name="learner", daemon=True)

    def __enter__(self) -> Self:
        self._store.open()
        self._worker.ensure_running()  # It begins with what a killed session left.
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._finished.is_set():
            self.finish("shutdown")

    def of(self, workspace: str, account: str = "") -> Learning:
        if workspace not in self._by_workspace:
            learning = Learning(self._store.workspace(workspace), self._sites, self._name, self._on_routes, account)
            self._by_workspace[workspace] = learning
        return self._by_workspace[workspace]

    def finish(self, trigger: Trigger) -> dict[str, Checkpoint]:
        """By workspace."""
        self._finished.set()
        self._thread.join()
        try:
            checkpoints = {name: learning.checkpoint(trigger) for name, learning in self._by_workspace.items()}
        finally:
            self._worker.stop()
        for name in checkpoints:
            catch_up(self._store.workspace(name))
        return checkpoints

    def _keep_up(self) -> None:
        while not self._finished.wait(_TURN_SECONDS):
            for learning in list(self._by_workspace.values()):
                try:
                    learning.keep_up()
                    self._worker.ensure_running()
                except Exception as error:  # Browsing goes on, and the next checkpoint reports what still fails.
                    logs.failure("indexing paused", error, session=self._name)
