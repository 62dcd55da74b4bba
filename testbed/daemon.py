"""A real daemon on loopback, in a thread of this process."""

import threading
from contextlib import ExitStack, contextmanager

import httpx2

from trodden.server.daemon import Daemon
from trodden.server.options import Options
from trodden.store.keys import create_key


class Running:
    def __init__(self, daemon):
        self.url, self.app, self.store = daemon.url, daemon.app, daemon.store
        self.dashboard_link = daemon.dashboard_link
        self._clients = ExitStack()
        self.key = create_key(self.store.workspace())
        self.api = self.client(self.key)

    def client(self, key=None):
        """Paths are taken from /api/v1. Any other needs the whole URL."""
        headers = {"authorization": f"Bearer {key}"} if key else {}
        client = httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=120, trust_env=False)
        return self._clients.enter_context(client)

    def client_of(self, workspace, rights=()):
        return self.client(create_key(self.store.workspace(workspace), rights=rights))


@contextmanager
def running_daemon(store, **options):
    daemon = Daemon(store, Options(**options))
    thread = threading.Thread(target=daemon.run, args=([daemon.listener],), daemon=True)
    thread.start()
    running = Running(daemon)
    try:
        yield running
    finally:
        running._clients.close()
        daemon.should_exit = True
        thread.join()
