"""A loopback server that answers as a test tells it to, and routes for it that are written out rather than learned."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import msgspec
import pytest

from tests.support.learning import ORIGIN, by_signature, call, page
from trodden.content.schemas import infer
from trodden.engine.templates import parameter_names
from trodden.graph.recipes import with_recipes
from trodden.learn.recordings import Recording, learn
from trodden.model.edges import Binding, Edge, Graph, Paging, Source
from trodden.model.exchange import Exchange
from trodden.model.route import Answer, Param, Route, Slot, route_id
from trodden.model.secrets import CookieRules, Secret
from trodden.model.site import SiteMap
from trodden.replay.call import CallOptions
from trodden.replay.execute import execute
from trodden.sites.catalog import Located, find_site
from trodden.store import sites, vault


class Received(NamedTuple):
    method: str
    target: str
    headers: dict
    body: bytes
    client_port: int

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))


class Reply(NamedTuple):
    """The body is text for HTML, bytes as they are, and anything else for JSON."""

    body: object = b""
    status: int = 200
    headers: dict = {}  # noqa: RUF012


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        received = Received(self.command, self.path, headers, body, self.client_address[1])
        self.server.site.requests.append(received)
        replies = self.server.site.replies
        reply = replies.get(received.path, replies.get("*", Reply({"detail": "No such path."}, 404)))
        reply = reply(received) if callable(reply) else reply
        with suppress(ConnectionError):
            if isinstance(reply, Iterator):
                self.close_connection = True
                for raw in reply:
                    self.wfile.write(raw)
            else:
                self.reply(reply if isinstance(reply, Reply) else Reply(reply))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer  # noqa: N815

    def reply(self, reply):
        body, media_type = reply.body, "text/html" if isinstance(reply.body, str) else "application/json"
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(reply.status)
        for name, value in ({"content-type": media_type, "content-length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class ScriptedSite:
    def __init__(self, workspace, port):
        self.workspace = workspace
        self.name = f"127.0.0.1:{port}"
        self.url = f"http://{self.name}"
        self.replies = {}
        """By path or `*`: a body, a Reply, an iterator of raw bytes, or a function from the request to one of those."""
        self.requests = []
        self.routes, self.edges = [], []

    def route(self, signature, *params, like=None, **fields):
        """`like` is an answer of the kind that was learned. A GET reads, and anything else writes."""
        method, path = signature.split()
        named = {param.name for param in params if param.place == "path"}
        params += tuple(param("path", name) for name in parameter_names(path) if name not in named)
        answer = Answer(
            "text/html" if fields.get("kind") == "page" else "application/json", infer([like] if like else [])
        )
        defaults = {
            "id": route_id(self.name, method, self.url, path, fields.get("operation")),
            "name": f"route_{len(self.routes)}",
            "origin": self.url,
            "role": "read" if method == "GET" else "write",
            "answers": {200: answer},
            "seen": 2,
        }
        self.routes.append(Route(site=self.name, method=method, path=path, params=params, **defaults | fields))
        return self.routes[-1]

    def flows(self, producer, path, consumer, slot, type="list_detail"):
        binding = Binding(Source("body", path), slot)
        self.edges.append(Edge(type=type, producer=producer.id, consumer=consumer.id, bindings=(binding,)))

    def pages(self, route, style, name=None, **fields):
        paging = Paging(style=style, slot=name and Slot("query", name), **fields)
        self.edges.append(Edge(type="pagination", producer=route.id, consumer=route.id, paging=paging))

    def secret(self, kind, name, value, origin=None, **rules):
        cookie = CookieRules(domain="127.0.0.1", **rules) if kind == "cookie" else None
        secret = Secret(
            site=self.name, origin=origin or self.url, kind=kind, name=name, value=value, seen_at=1, cookie=cookie
        )
        vault.keep(self.workspace, [secret], "test")
        return secret.pointer

    def save(self, source="learned"):
        site_map = SiteMap(site=self.name, routes=tuple(self.routes), graph=Graph(edges=tuple(self.edges)))
        sites.save_site(self.workspace, with_recipes(site_map, across_origins=source == "learned"), source)
        return sites.load_site(self.workspace, self.name, source)

    def learn(self, *exchanges):
        """Learn made-up exchanges as if they had been recorded here. Returns the routes by signature."""
        moved = json.loads(msgspec.json.encode(exchanges).decode().replace(ORIGIN, self.url))
        learn(self.workspace, [Recording("visit", msgspec.convert(moved, list[Exchange]))])
        stored = find_site(self.workspace, self.url)
        return {signature: Located(stored, route) for signature, route in by_signature(stored.map).items()}

    def serve(self, *answers):
        """Learn these calls, each a target and its answer, and go on giving the last answer for each path."""
        self.learn(*(page(to, each) if isinstance(each, str) else call(f"GET {to}", each) for to, each in answers))
        self.replies = {target.partition("?")[0]: each for target, each in answers}

    def run(self, located, inputs=None, **options):
        return execute(self.workspace, located, inputs or {}, CallOptions(**options))

    def sent(self, method):
        return [request for request in self.requests if request.method == method]

    def call(self, route, inputs=None, source="learned", **options):
        return execute(self.workspace, Located(self.save(source), route), inputs or {}, CallOptions(**options))


def param(place, name, like="text", **fields):
    return Param(place=place, name=name, schema=infer([like]), **{"required": True} | fields)


@contextmanager
def scripted_site(workspace):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.site = ScriptedSite(workspace, server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.site
        finally:
            server.shutdown()


@pytest.fixture
def site(workspace):
    with scripted_site(workspace) as running:
        yield running


@pytest.fixture
def other_site(workspace):
    with scripted_site(workspace) as running:
        yield running
