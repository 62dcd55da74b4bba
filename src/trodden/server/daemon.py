"""The HTTP server: listening, and stopping cleanly."""

import asyncio
import signal
import socket

import uvicorn

from trodden.model.errors import BadInput
from trodden.server.app import create_app
from trodden.server.options import Options
from trodden.service.runs.attempts import wind_down
from trodden.store.workspace import Store

GRACE_SECONDS = 15


class Daemon(uvicorn.Server):
    """The uvicorn server. It listens from the moment it is made, so an early request only waits."""

    def __init__(self, store: Store, options: Options) -> None:
        store.open()
        self.store = store
        self.app = create_app(store, options)
        self.listener = _listen(options)
        host, port, *_ = self.listener.getsockname()
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        config = uvicorn.Config(
            self.app,
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS + 1,
        )
        super().__init__(config)

    def dashboard_link(self) -> str:
        """A link that opens the default workspace, once."""
        return f"{self.url}/?pass={self.app.state.dashboard_sessions.new_pass()}"

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await asyncio.gather(super().shutdown(sockets), asyncio.to_thread(wind_down, self.store, GRACE_SECONDS))

    def run_until_signalled(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises it again at the end, which would kill us.
            signal.signal(number, self.handle_exit)
        self.run([self.listener])


def _listen(options: Options) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = (getattr(error, "strerror", None) or "That is no address").partition(" (")[0]
        raise BadInput(f"The daemon cannot listen there: {cause}. Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body waits for an ACK.
    return listener
