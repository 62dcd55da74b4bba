"""Small sites to share, and a registry to share them in."""

import socket
import threading
from contextlib import suppress

from trodden.engine.templates import parameter_names
from trodden.graph.recipes import with_recipes
from trodden.indexer.describe import describe
from trodden.model.evidence import Evidence
from trodden.model.privacy import Vocabulary
from trodden.model.route import Answer, Param, Route, route_id
from trodden.model.schema import STRING, Schema, type_of
from trodden.model.scripts import ScriptFindings
from trodden.model.site import SiteMap
from trodden.model.words import word_hash
from trodden.sharing.publishing.publisher import publish
from trodden.store.sharing import load_sharing
from trodden.store.sites import save_site

SITE = "ferries.example"


def shape(value):
    """The schema of one value, with every object taken for a record."""
    kind = frozenset({type_of(value)})
    if isinstance(value, dict):
        return Schema(types=kind, properties={k: shape(v) for k, v in value.items()}, required=frozenset(value))
    return Schema(types=kind, items=shape(value[0]) if isinstance(value, list) and value else None)


def route(signature, answer=None, *, site=SITE, origin=None, params=(), **fields):
    """`route("GET /ports/{port_id}", {"id": 1})`. An operation follows a `#`."""
    method, _, rest = signature.partition(" ")
    path, _, operation = rest.partition("#")
    origin = origin or f"https://{site}"
    in_path = [Param(place="path", name=name, schema=STRING, required=True) for name in parameter_names(path)]
    usual = {
        "role": "read" if method == "GET" else "write",
        "seen": 3,
        "answers": {} if answer is None else {200: Answer("application/json", shape(answer))},
    }
    return Route(
        id=route_id(site, method, origin, path, operation or None),
        site=site,
        method=method,
        origin=origin,
        path=path,
        operation=operation or None,
        params=(*in_path, *params),
        **usual | fields,
    )


def site_map(*routes, **fields):
    return with_recipes(SiteMap(site=routes[0].site, routes=tuple(describe(routes)), **fields))


def published(workspace, *routes):
    save_site(workspace, site_map(*routes))
    return publish(workspace, routes[0].site, "publish", confirmed=True)


def evidence(data=(), scripts=()):
    """Of captures that held these values, and scripts with these words."""
    words = frozenset(map(word_hash, scripts))
    vocabulary = Vocabulary(data=frozenset(map(word_hash, data)), site=words)
    return Evidence(vocabulary=vocabulary, scripts=ScriptFindings(words=words))


class Wiretap:
    """A relay on loopback that keeps every byte that passes, and counts connections."""

    def __init__(self, port):
        self.heard, self.connections = bytearray(), 0
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                self.connections += 1
                far = socket.create_connection(("127.0.0.1", self._port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError), source:
            while chunk := source.recv(65536):
                self.heard += chunk
                target.sendall(chunk)
            target.shutdown(socket.SHUT_WR)


def latest_decision(workspace, site):
    return next(iter(load_sharing(workspace, site).decisions), None)
