"""The manifest: a site's structure, and the allow-list of all that can leave the machine."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct

from trodden.engine.jsonpath import Json, last_key
from trodden.engine.wrapper import Wrapper
from trodden.model.edges import Graph
from trodden.model.route import Answer, Credential, Effect, Encoding, FormField, Kind, Place, Route, Selector, Slot
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.secrets import SecretKind, pointer_to
from trodden.model.site import SiteMap


class _Shared(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class SharedParam(_Shared, frozen=True, kw_only=True):
    place: Place
    name: str
    schema: Schema = UNKNOWN
    required: bool = False
    json_encoded: bool = False
    rison_encoded: bool = False
    field: FormField | None = None


class SharedCredential(_Shared, frozen=True, kw_only=True):
    """Where a route wants a credential. It points at no vault."""

    slot: Slot
    kind: SecretKind
    prefix: str = ""

    def in_our_vault(self, site: str, origin: str) -> Credential:
        """Point the credential at this vault. The pointer is made here, so no manifest can name another secret."""
        pointer = pointer_to(site, origin, self.kind, last_key((self.slot.name, *self.slot.inner)))
        return Credential(self.slot, self.kind, pointer, self.prefix)


class SharedRoute(_Shared, frozen=True, kw_only=True):
    id: str
    name: str
    description: str = ""
    kind: Kind
    method: str
    origin: str
    path: str
    operation: str | None = None
    effect: Effect
    observed: bool = False
    """The publisher saw it called, and did not only read of it in a script or a form."""
    selectors: tuple[Selector, ...] = ()
    params: tuple[SharedParam, ...] = ()
    encoding: Encoding | None = None
    content_type: str = ""
    charset: str = ""
    document: str = ""
    envelope: dict[str, Json] = {}
    credentials: tuple[SharedCredential, ...] = ()
    answers: dict[int, Answer] = {}
    wrapper: Wrapper | None = None


class Manifest(_Shared, frozen=True, kw_only=True):
    """A site's shared structure. It holds no time or count of calls, so only something new changes it."""

    format: Literal["trodden.manifest/1"]
    site: str
    title: str = ""
    routes: tuple[SharedRoute, ...]
    graph: Graph = Graph()

    def canonical(self) -> bytes:
        return canonical_json(self)

    def readable(self) -> str:
        return msgspec.json.format(self.canonical(), indent=2).decode()

    def digest(self) -> str:
        return digest_of(self.canonical())


def canonical_json(value: object) -> bytes:
    return msgspec.json.encode(msgspec.to_builtins(value, str_keys=True, order="sorted"))


def digest_of(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def manifest_of(screened: SiteMap) -> Manifest:
    return Manifest(
        format="trodden.manifest/1",
        site=screened.site,
        title=screened.title,
        routes=tuple(map(_shared_route, screened.routes)),
        graph=screened.graph,
    )


def _shared_route(route: Route) -> SharedRoute:
    return SharedRoute(
        id=route.id,
        name=route.name,
        description=route.description,
        kind=route.kind,
        method=route.method,
        origin=route.origin,
        path=route.path,
        operation=route.operation,
        effect=route.effect,
        observed=route.seen > 0,
        selectors=route.selectors,
        params=tuple(msgspec.convert(param, SharedParam, from_attributes=True) for param in route.params),
        encoding=route.encoding,
        content_type=route.content_type,
        charset=route.charset,
        document=route.document,
        envelope=route.envelope,
        credentials=tuple(msgspec.convert(each, SharedCredential, from_attributes=True) for each in route.credentials),
        answers=route.answers,
        wrapper=route.wrapper,
    )
