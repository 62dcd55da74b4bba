"""A proxy that listens beyond loopback. Each connection's key selects the workspace that it records into."""

import time
from collections.abc import Callable

from mitmproxy import http

from trodden.capture.proxy.access import KeyWall
from trodden.capture.proxy.addon import RecordingAddon
from trodden.capture.proxy.authority import Authority
from trodden.capture.proxy.server import running_proxy
from trodden.capture.recorder import Recorder
from trodden.learn.sessions.learner import Learner
from trodden.learn.sessions.protocol import Checkpoint, Plan
from trodden.learn.sessions.signals import first_signal
from trodden.store.keys import workspace_of_key
from trodden.store.workspace import Store


def run_shared_proxy(store: Store, plan: Plan, on_ready: Callable[[str], None]) -> dict[str, Checkpoint]:
    """Serve until a signal comes. It has no control socket, since no one workspace may end it for the others."""
    keys = KeyWall(lambda key: workspace_of_key(store, key))
    with first_signal() as signalled, Learner(store, "proxy", plan.sites) as learner:

        def recorder_for(flow: http.HTTPFlow) -> Recorder | None:
            workspace = keys.workspace_of(flow)
            return learner.of(workspace).recorder if workspace else None

        authority, addons = Authority.of(store.environment.home), [keys, RecordingAddon(recorder_for)]
        with running_proxy(authority, addons, host=plan.host, port=plan.port, public_only=plan.public_only) as url:
            on_ready(url)
            while not signalled:
                time.sleep(0.25)
        return learner.finish(signalled[0])
