import json
from contextlib import suppress
from copy import deepcopy
from urllib.parse import urlsplit

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.sharing import SITE, evidence, route, site_map
from trodden.engine.templates import fill, parameter_names
from trodden.exports import written
from trodden.model.edges import Binding, Edge, Graph, Paging, Source
from trodden.model.publishing import Signed, Statement
from trodden.model.route import Credential, Param, Slot, route_id
from trodden.model.secrets import pointer_to
from trodden.model.urls import origin_of
from trodden.sharing.manifest import digest_of, manifest_of
from trodden.sharing.registry.reading import BadManifest, read_signed
from trodden.sharing.screening.shareable import shareable

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
TOKEN = Credential(Slot("header", "authorization"), "token", "", "Bearer ")
PORTS = route("GET /api/ports", [{"id": 1}], params=[Param(place="query", name="after")], credentials=(TOKEN,))
PORT = route("GET /api/ports/{port_id}", {"id": 1})
TIDES = route("POST /graphql#Tides", encoding="graphql", document="query Tides { tides }", role="read")
ID = Binding(Source("body", ("[]", "id")), Slot("path", "port_id"))
PAGING = Paging(style="cursor", slot=Slot("query", "after"), next=Source("header", ("x-next",)))
GRAPH = Graph(
    edges=(
        Edge(type="list_detail", producer=PORTS.id, consumer=PORT.id, bindings=(ID,)),
        Edge(type="pagination", producer=PORTS.id, consumer=PORTS.id, paging=PAGING),
    ),
)
MANIFEST = json.loads(manifest_of(site_map(PORTS, PORT, TIDES, graph=GRAPH)).canonical())


def signed(manifest, site=SITE):
    text = manifest if isinstance(manifest, str) else json.dumps(manifest)
    publisher = KEY.public_key().public_bytes_raw().hex()
    statement = Statement(site=site, digest=digest_of(text.encode()), publisher=publisher, signed_at=1.0)
    return Signed(statement=statement, signature=KEY.sign(statement.message()).hex(), manifest=text)


def with_route(**changes):
    """A manifest of one route, whose id is right for whatever it says."""
    one = MANIFEST["routes"][0] | changes
    one["id"] = changes.get("id") or route_id(SITE, one["method"], one["origin"], one["path"], one.get("operation"))
    return signed(MANIFEST | {"routes": [one], "graph": {}})


def test_a_sound_manifest_is_read_with_pointers_of_our_own():
    ports, _, tides = read_signed(signed(MANIFEST)).routes
    assert ports.credentials[0].pointer == pointer_to(SITE, f"https://{SITE}", "token", "authorization")
    assert (ports.provenance, ports.effect, tides.effect) == ("registry", "read", "read")


def test_what_was_changed_after_signing_is_refused():
    sound = signed(MANIFEST)
    for forged in (
        replace(sound, manifest=sound.manifest.replace("after", "other")),
        replace(sound, statement=replace(sound.statement, reviewed_at=2.0)),
        replace(sound, statement=replace(sound.statement, publisher="ab" * 32)),
        replace(sound, signature="not hex"),
        signed(MANIFEST, site="other.example"),
        signed(MANIFEST | {"format": "trodden.manifest/2"}),
        signed('{"routes": [{"envelope": {"a": ' + "[" * 100_000),
    ):
        with pytest.raises(BadManifest):
            read_signed(forged)


@pytest.mark.parametrize(
    "changes",
    [
        {"id": PORT.id},
        {"origin": "file:///etc"},
        {"origin": f"https://{SITE}@other.example"},
        {"origin": f"https://{SITE}/path"},
        {"path": "@other.example/"},
        {"path": "//other.example/"},
        {"path": "/api/%2e%2e/admin"},
        {"path": "/api/ports?do=delete"},
        {"path": "/api/{id}/{id}"},
        {"method": "GET /other HTTP/1.1\r\n"},
        {"name": "ports(); import os"},
        {"description": "\x1b[2J"},
        {"params": [{"place": "header", "name": "Host"}]},
        {"params": [{"place": "header", "name": "x\r\ny"}]},
        {"params": [{"place": "path", "name": "absent"}]},
        {"params": [{"place": "query", "name": "do", "default": "delete"}]},
        {"credentials": [{"slot": {"place": "query", "name": "k"}, "kind": "token", "pointer": "vault://bank/x"}]},
        {"examples": [{"query": {"do": "delete"}}]},
        {"envelope": {"query": "mutation { wipe }"}},
        {"document": "query { ports }"},
        {"wrapper": {"layouts": [{"rows": {"rows": "ul >> li"}}]}},
        {"wrapper": {"layouts": [{"fields": [{"name": "title", "selector": "h1 ["}]}]}},
    ],
    ids=str,
)
def test_a_route_that_is_not_sound_is_refused(changes):
    read_signed(with_route())
    with pytest.raises(BadManifest):
        read_signed(with_route(**changes))


@pytest.mark.parametrize(
    "changes",
    [
        {"method": "DELETE"},
        {"path": "/logout"},
        {"method": "POST", "encoding": "graphql", "document": "mutation { wipe }"},
        {"method": "DELETE", "encoding": "graphql", "document": "query { ports }"},
        {"method": "POST", "path": "/account/delete", "encoding": "jsonrpc", "operation": "list"},
    ],
    ids=str,
)
def test_the_effect_is_judged_here(changes):
    assert [each.effect for each in read_signed(with_route(effect="read", **changes)).routes] == ["write"]


def spots(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from spots(child, (*path, key))


GONE = object()
ODD_VALUES = st.one_of(
    st.sampled_from([GONE, None, True, -1, 2**70, "", [], {}, [""], "path", "cookie", "link", "{}", "/{a+}", PORT.id]),
    st.text(max_size=12),
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(list(spots(MANIFEST))), ODD_VALUES), min_size=1, max_size=2))
def test_a_changed_manifest_is_refused_or_is_safe_to_use(changes):
    manifest = deepcopy(MANIFEST)
    for (*way, last), value in changes:
        with suppress(LookupError, TypeError):  # An earlier change may have removed the way there.
            holder = manifest
            for step in way:
                holder = holder[step]
            if value is GONE:
                del holder[last]
            else:
                holder[last] = deepcopy(value)
    try:
        pulled = read_signed(signed(manifest))
    except BadManifest:
        return
    for each in pulled.routes:
        url = each.origin + fill(each.path, dict.fromkeys(parameter_names(each.path), "1"))
        assert (origin_of(url), urlsplit(url).query) == (each.origin, "")
        assert all(credential.pointer.startswith(f"vault://{SITE}/") for credential in each.credentials)
    assert json.loads(written(shareable(pulled, evidence(), []).site_map, "openapi"))["paths"]
