"""Reading an untrusted manifest. It is refused whole unless it is signed, and valid in every part."""

from collections.abc import Iterator

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from msgspec.structs import asdict

from trodden.graph.recipes import with_recipes
from trodden.indexer.roles.routes import judge_pulled
from trodden.model.edges import Edge, Graph
from trodden.model.errors import BadInput
from trodden.model.publishing import Signed
from trodden.model.route import Param, Route
from trodden.model.site import SiteMap
from trodden.model.urls import site_of
from trodden.sharing.manifest import Manifest, SharedRoute, digest_of
from trodden.sharing.validity import HOST_AND_PORT, fault_in, is_prose

MAX_ROUTES = 20_000
_LONGEST_NAME = 200


class BadManifest(BadInput):
    code = "bad_manifest"

    def __init__(self, fault: str) -> None:
        super().__init__(f"The manifest was refused: {fault}. Its publisher should publish it again.")


def is_signed_by(signer: str, message: bytes, signature: str) -> bool:
    """Check a signature. A key counts in one spelling only, or its holder could pass for several."""
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signer))
        key.verify(bytes.fromhex(signature), message)
    except (InvalidSignature, ValueError):
        return False
    return signer == key.public_bytes_raw().hex()


def check_signature(signed: Signed) -> None:
    statement = signed.statement
    if not is_signed_by(statement.publisher, statement.message(), signed.signature):
        raise BadManifest("its signature is not its publisher's")
    if not _is_site(statement.site):
        raise BadManifest("its site is misspelled")
    if statement.digest != (digest_of(signed.manifest.encode()) if signed.manifest else None):
        raise BadManifest("it is not the one that was signed")


def read_signed(signed: Signed) -> SiteMap:
    """The site as it can be kept here: its roles judged anew, and its credentials pointing at our own vault."""
    check_signature(signed)
    manifest = read_manifest(signed.manifest)
    if manifest.site != signed.statement.site:
        raise BadManifest("it was signed for another site")
    routes = tuple(_route(manifest.site, shared) for shared in manifest.routes)
    if fault := next(_faults(manifest, routes), None):
        raise BadManifest(fault)
    judged = tuple(map(judge_pulled, routes))
    site = SiteMap(site=manifest.site, title=manifest.title, routes=judged, graph=manifest.graph)
    return with_recipes(site, across_origins=False)


def read_manifest(text: str) -> Manifest:
    try:
        return msgspec.json.decode(text, type=Manifest)
    except (ValueError, RecursionError):
        raise BadManifest("it is not in a format that this trodden reads") from None


def _is_site(site: str) -> bool:
    try:
        return HOST_AND_PORT.fullmatch(site) is not None and site in (site_of(site), site_of(f"http://{site}"))
    except BadInput:
        return False


def _route(site: str, shared: SharedRoute) -> Route:
    fields = asdict(shared)
    fields["role"] = fields.pop("effect")
    fields["seen"] = int(fields.pop("observed"))
    fields["params"] = tuple(Param(**asdict(param)) for param in shared.params)
    fields["credentials"] = tuple(each.in_our_vault(site, shared.origin) for each in shared.credentials)
    return Route(**fields, site=site, provenance="registry", reasons=("A registry's manifest says so.",))


def _faults(manifest: Manifest, routes: tuple[Route, ...]) -> Iterator[str]:
    if not 0 < len(routes) <= MAX_ROUTES:
        yield f"it has no routes, or more than {MAX_ROUTES}"
    if not is_prose(manifest.title):
        yield "its title is too long, or is not text"
    yield from (f"of route {number}, {fault}" for number, route in enumerate(routes, 1) if (fault := fault_in(route)))
    if not all(route.name.isidentifier() and len(route.name) <= _LONGEST_NAME for route in routes):
        yield "a route's name is not an identifier"
    ids = {route.id for route in routes}
    if not len(ids) == len({route.name for route in routes}) == len(routes):
        yield "two routes have one id or name"
    if not ids.issuperset(_routes_named(manifest.graph)):
        yield "its graph names a route that it does not have"
    if not all(map(_is_sound, manifest.graph.edges)):
        yield "an edge of its graph is not whole"


def _routes_named(graph: Graph) -> Iterator[str]:
    for edge in graph.edges:
        yield from (edge.producer, edge.consumer)
        if edge.paging and edge.paging.continues_at is not None:
            yield edge.paging.continues_at


def _is_sound(edge: Edge) -> bool:
    sources = [binding.source for binding in edge.bindings]
    if paging := edge.paging:
        if (paging.style != "link" and not paging.slot) or (paging.style in ("cursor", "link") and not paging.next):
            return False
        sources += filter(None, [paging.next])
    lengths = {"header": 1, "cookie": 1, "request": 2}
    return all(len(source.path) == lengths[source.place] for source in sources if source.place in lengths)
