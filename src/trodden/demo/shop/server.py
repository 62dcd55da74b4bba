"""Running the shop on loopback, in a thread of this process."""

import asyncio
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint

from trodden.demo.shop import account, catalogue, office, pages, stores
from trodden.demo.shop.data import Data
from trodden.demo.shop.logins import Logins
from trodden.demo.shop.tls import write_certificates

ROUTERS = (catalogue.router, account.router, office.router, stores.router, pages.router)


class Received(NamedTuple):
    method: str
    path: str
    """As it was sent, still percent-encoded."""
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes


@dataclass
class Shop:
    url: str
    logins: Logins
    ca_file: Path | None
    """What a client must trust, if the shop speaks HTTPS."""
    data: Data = field(default_factory=Data)
    requests: list[Received] = field(default_factory=list)
    overrides: dict[str, Response] = field(default_factory=dict)
    """By path: answers to give in place of the real ones, such as an outage or a changed schema."""

    @property
    def site(self) -> str:
        return self.url.partition("://")[2]


@contextmanager
def running_shop(*, port: int = 0, https: bool = False, seed: str | None = None) -> Iterator[Shop]:
    """A fresh shop. Two with the same seed hand out the same secrets, in the same order."""
    with socket.create_server(("127.0.0.1", port)) as listener, TemporaryDirectory() as folder:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body waits for an ACK.
        ca_file, server_file = write_certificates(Path(folder)) if https else (None, None)
        url = f"{'https' if https else 'http'}://127.0.0.1:{listener.getsockname()[1]}"
        shop = Shop(url, Logins(seed or secrets.token_hex()), ca_file)
        config = uvicorn.Config(
            _application(shop),
            ssl_certfile=server_file,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
        )
        server = _Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield shop  # The socket listens already, so an early request waits for the thread.
        finally:
            server.stopped.set()
            thread.join()


class _Server(uvicorn.Server):
    """Stops at once, where uvicorn's own takes a fifth of a second. The shop has nothing to save."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopped = threading.Event()

    async def main_loop(self) -> None:
        while not (await self.on_tick(0) or self.stopped.is_set()):
            await asyncio.sleep(0.01)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.close()
        await asyncio.sleep(0)


def _application(shop: Shop) -> FastAPI:
    async def observe(request: Request, proceed: RequestResponseEndpoint) -> Response:
        path, body = request.scope["raw_path"].decode(), await request.body()
        shop.requests.append(Received(request.method, path, dict(request.query_params), dict(request.headers), body))
        return shop.overrides.get(path) or await proceed(request)

    app = FastAPI(openapi_url=None)
    app.state.data, app.state.logins = shop.data, shop.logins
    app.add_middleware(BaseHTTPMiddleware, dispatch=observe)
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app
