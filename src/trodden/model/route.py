"""A route: one operation of a site, with all that is needed to call it."""

import hashlib
from typing import Literal

from msgspec import Struct

from trodden.engine.jsonpath import Json, JsonPath, spell
from trodden.engine.recipe import LoginSign
from trodden.engine.templates import anonymous
from trodden.engine.wrapper import Wrapper
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.secrets import SecretKind

type Kind = Literal["api", "page", "socket"]
type Role = Literal["read", "write", "sign_in"]
type Effect = Literal["read", "write"]
type Place = Literal["path", "query", "header", "cookie", "body"]
type Encoding = Literal["json", "form", "multipart", "text", "graphql", "jsonrpc", "xml", "trpc"]
type Provenance = Literal["traffic", "script", "form", "spec", "registry"]
type Inputs = dict[Place, dict[str, Json]]

ANY_METHOD = "*"
WHOLE_BODY = "$body"
"""The name of the one body parameter where the body is not an object: a list, a scalar or plain text."""


class Slot(Struct, frozen=True, order=True, omit_defaults=True):
    """A spot in a request. The body's fields are a GraphQL operation's variables, or a JSON-RPC method's params."""

    place: Place
    name: str
    inner: JsonPath = ()
    """Where it is inside that parameter's value."""

    @property
    def path(self) -> JsonPath:
        """The slot as a recipe has it."""
        return self.place, self.name, *self.inner

    def __str__(self) -> str:
        return f"{self.place} {spell((self.name, *self.inner))}"


class Selector(Struct, frozen=True, order=True):
    """A field or header whose value says which of a path's actions is meant. It is always sent, and is no input."""

    slot: Slot
    value: str


class FormField(Struct, frozen=True, order=True, omit_defaults=True):
    """How a form shows a parameter. Its options are private."""

    type: str
    """A control's type, or `flag` for a fixed value that a form or its script sends along."""
    label: str = ""
    options: tuple[tuple[str, str], ...] = ()
    """Values with their labels."""
    must_be_picked: bool = False
    """The form has no value of its own there, and the person who was recorded gave one."""
    repeats: str = ""
    """The field that it confirms, as a password's second does."""
    pressed: tuple[str, ...] = ()
    """For a button, the names of all those with which its form was sent. An empty name is a button without one."""


class Automatic(Struct, frozen=True, omit_defaults=True):
    """A value that no person chose: a constant of the protocol, or the pattern of one that is made for each call."""

    slot: Slot
    source: Literal["constant", "generated"]
    value: Json


class Param(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An array in a query or a form is sent as a repeated key."""

    place: Place
    name: str
    schema: Schema = UNKNOWN
    required: bool = False
    """Every recorded call had it."""
    default: Json = None
    """The recorded value, if every call had the same one. Private."""
    json_encoded: bool = False
    """A query or form value that holds JSON; `schema` and `default` describe it decoded."""
    rison_encoded: bool = False
    """The same for Rison."""
    field: FormField | None = None


class FormerInput(Struct, frozen=True, omit_defaults=True):
    """An input as it was shown before more was learned. Scripts may still give it so."""

    name: str
    slot: JsonPath
    took_text: bool = False
    """It is in the URL and took any text, even if only numbers have been recorded since."""


class Credential(Struct, frozen=True, order=True, omit_defaults=True):
    """A slot that is filled from the vault. It is in no `Param`, default or example."""

    slot: Slot
    kind: SecretKind
    pointer: str
    prefix: str = ""
    """What goes before the value, such as `Bearer `."""


class Answer(Struct, frozen=True, omit_defaults=True):
    media_type: str = ""
    schema: Schema = UNKNOWN
    """For a page, the schema of the data read from it. For newline-delimited JSON, that of the list of lines."""
    missing: bool = False
    """It had a body, but no recording holds one whole. So a schema that says nothing is no empty answer."""

    marks: tuple[tuple[JsonPath, Json], ...] | None = None
    """The status fields that never varied, with their values. None where no success was seen. Private."""
    redirects: frozenset[str] = frozenset()
    """Where it led, with what is plainly data left out. Private."""
    login_signs: frozenset[LoginSign] = frozenset()
    wordings: frozenset[int] = frozenset()
    """Digests of some of its pages. Private."""
    confirmations: frozenset[int] = frozenset()
    """Digests of the messages that the person saw next."""


class PageCost(Struct, frozen=True, order=True):
    """What it cost the browser to show a page."""

    milliseconds: int
    requests: int
    transferred_bytes: int


class Route(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Fields marked private hold a user's data. They stay in the workspace, and are in no manifest or export."""

    id: str
    site: str
    name: str = ""
    """A snake_case identifier, unique on the site."""
    description: str = ""
    kind: Kind = "api"
    method: str
    origin: str
    path: str
    operation: str | None = None
    role: Role = "write"
    """Only a write needs approval. A sign-in hands out a session or a token, and changes nothing else."""
    proven: bool = True
    """False for a read that was never seen to answer with data. It is sent only when a caller names it."""

    selectors: tuple[Selector, ...] = ()
    params: tuple[Param, ...] = ()
    former_inputs: tuple[FormerInput, ...] = ()
    """Private."""
    encoding: Encoding | None = None
    content_type: str = ""
    """The request body's media type, as recorded."""
    charset: str = ""
    """Python's name for the encoding of the query and of a form, where that is not UTF-8."""
    document: str = ""
    """A GraphQL operation's text, with its fragments. A GraphQL `GET` carries it, and its variables, in the query."""
    envelope: dict[str, Json] = {}
    """What a protocol puts around the inputs: GraphQL's `extensions`, `jsonrpc`, or an XML message's `layout`."""
    credentials: tuple[Credential, ...] = ()
    automatic: tuple[Automatic, ...] = ()
    """Private."""
    answers: dict[int, Answer] = {}
    """By status."""
    wrapper: Wrapper | None = None
    """How its pages are read."""

    provenance: Provenance = "traffic"
    seen: int = 0
    reasons: tuple[str, ...] = ()
    """The evidence for the template and the role, as sentences."""
    examples: tuple[Inputs, ...] = ()
    """Recorded inputs; the last one is that of the latest call that succeeded, if any did. Private."""
    page_urls: tuple[str, ...] = ()
    """Pages from which it was called, without their queries. Private."""
    page_words: tuple[str, ...] = ()
    """Words that those pages showed. Private."""
    browser_cost: PageCost | None = None

    folded_into: str | None = None
    disabled: bool = False
    withdrawn: bool = False
    """Today's evidence no longer supports it, and nothing replaced it. It stays callable."""

    @property
    def effect(self) -> Effect:
        return "read" if self.role == "read" else "write"

    @property
    def only_reads(self) -> bool:
        """Whether trodden may send it of its own accord, and again."""
        return self.role == "read" and self.proven and self.kind != "socket"

    @property
    def carries_login(self) -> bool:
        return any(each.kind != "csrf" for each in self.credentials)

    @property
    def refused_a_stranger(self) -> bool:
        return not self.answers.keys().isdisjoint((401, 403))

    @property
    def live(self) -> bool:
        return self.folded_into is None

    @property
    def listed(self) -> bool:
        """One that was never called, and that the site no longer names, is hidden like a folded one."""
        return self.live and bool(self.seen or not self.withdrawn)

    @property
    def signature(self) -> str:
        return f"{self.method} {self.path}" + (f"#{self.operation}" if self.operation else "")

    @property
    def success(self) -> Answer | None:
        """What the route answers when it works."""
        worked = [answer for status, answer in sorted(self.answers.items()) if 200 <= status < 400]
        return next((answer for answer in worked if answer.schema.types), worked[0] if worked else None)


def route_id(site: str, method: str, origin: str, path: str, operation: str | None) -> str:
    identity = "\n".join((site, method, origin, anonymous(path).rstrip("/"), operation or ""))
    return f"r_{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
