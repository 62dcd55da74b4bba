"""A proxy that listens beyond loopback. Each connection's key selects the workspace that it records into."""

import time
from collections.abc import Callable

from mitmproxy import http

from trodden.capture.proxy.access import KeyAuth
from trodden.capture.proxy.addon import RecordingAddon
from trodden.capture.proxy.authority import CertificateAuthority
from trodden.capture.proxy.server import running_proxy
from trodden.capture.recorder import Recorder
from trodden.learn.sessions.indexing import SessionIndexer
from trodden.learn.sessions.protocol import Checkpoint, SessionOptions
from trodden.learn.sessions.signals import first_signal
from trodden.store.keys import workspace_of_key
from trodden.store.workspace import Store


def run_shared_proxy(store: Store, options: SessionOptions, on_ready: Callable[[str], None]) -> dict[str, Checkpoint]:
    """Serve until a signal comes. It has no control socket, since no one workspace may end it for the others."""
    keys = KeyAuth(lambda key: workspace_of_key(store, key))
    with first_signal() as signalled, SessionIndexer(store, "proxy", options.sites) as indexer:

        def recorder_for(flow: http.HTTPFlow) -> Recorder | None:
            workspace = keys.workspace_of(flow)
            return indexer.of(workspace).recorder if workspace else None

        authority, addons = CertificateAuthority.of(store.environment.home), [keys, RecordingAddon(recorder_for)]
        with running_proxy(
            authority, addons, host=options.host, port=options.port, public_only=options.public_only
        ) as url:
            on_ready(url)
            while not signalled:
                time.sleep(0.25)
        return indexer.finish(signalled[0])
