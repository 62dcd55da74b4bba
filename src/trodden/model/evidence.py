"""What captures reduce to. Evidence joins in any order, and a site's routes are a function of it."""

from typing import Literal

from msgspec import Struct

from trodden.engine.jsonpath import Json, JsonPath
from trodden.model.declared import Declared
from trodden.model.edges import Source
from trodden.model.excerpt import Excerpt
from trodden.model.privacy import Vocabulary
from trodden.model.route import (
    Answer,
    Credential,
    Encoding,
    FormField,
    Inputs,
    Kind,
    PageCost,
    Place,
    Route,
    Selector,
    Slot,
)
from trodden.model.schema import Schema
from trodden.model.scripts import ScriptFindings
from trodden.model.secrets import Secret, Visitor

type ClueKind = Literal["named", "flow", "echo", "link", "menu", "title"]
type Trait = Literal["link_header", "signs_in"]
type Sign = Literal[
    "blank_form", "confirmation", "data", "unknown",
    "acknowledged", "code", "created", "echoed", "new_id", "new_row", "redirected",
    "posted", "same_list", "same_object", "thin", "token", "worded",
    "asks_less", "narrows", "on_load", "paged", "repeated", "selects",
]  # fmt: skip
"""What a call showed of its role. By line: its answer; a change; grounds for doubt; what dispels a doubt."""


class CallSign(Struct, frozen=True, order=True, array_like=True):
    kind: int
    """The same for calls that send the same fields and are answered with the same fields."""
    sign: Sign


OWNER = "owner"
"""The name that a clue gives the first of two segments that were handed out as one value, such as `ann/notes`."""
WHOLE = -1
"""In the place of a part's number: the whole segment."""


class Clue(Struct, frozen=True, order=True, array_like=True):
    """What the traffic said about a path segment.

    - `named`: an earlier answer gave it as the id of the kind of thing that the path names.
    - `flow`: an earlier answer gave it as some object's id.
    - `echo`: the call's own body or answer holds it as an id.
    - `link`: it is what differs between the links of a list on a page.
    - `menu`: a page's navigation calls it by that word, so it is no parameter.
    - `title`: it spells the title of a page that is an article: text, with no list and no form.
    """

    position: int
    kind: ClueKind
    name: str = ""
    span: int = 1
    """How many segments the value covers."""
    part: int = WHOLE
    """Which of the segment's parts it is about."""


class Sample(Struct, frozen=True, array_like=True):
    """One recorded call, without its secrets."""

    fingerprint: int
    started: float
    succeeded: bool
    segments: tuple[str, ...]
    inputs: Inputs


class Snapshot(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One recorded page, pruned to what a wrapper is learned from."""

    tree: bytes
    started: float = 0
    structure: int = 0
    """How many kinds of element it has."""
    url: str = ""
    title: str = ""
    is_paged: bool = False
    state: tuple[str, ...] = ()
    """The names under which it embeds data of its own."""
    signed_out: bool = False
    """The visit signed in only later."""
    within: JsonPath = ()
    """Where it was in a JSON answer, if it is no page of its own."""


class Message(Struct, frozen=True, omit_defaults=True):
    """How a call's body is written. The fields are those of `Route`."""

    encoding: Encoding | None = None
    content_type: str = ""
    document: str = ""
    envelope: dict[str, Json] = {}
    charset: str = ""
    selectors: tuple[Selector, ...] = ()
    """Those of a protocol, such as `SOAPAction`."""


class Shape(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Calls that differ at most in their inputs, and in path segments that are plainly ids."""

    kind: Kind
    method: str
    origin: str
    segments: tuple[str, ...]
    """Percent-encoded. One that is plainly an id is a mask, such as `{number}`."""
    operation: str | None = None
    variant: tuple[Selector, ...] = ()
    """The values that may select an action. Calls that differ in them are kept apart until the merge has decided."""
    trailing_slash: bool = False

    calls: frozenset[int] = frozenset()
    """Fingerprints, so that an exchange counts once. None for a form that was never sent."""
    samples: tuple[Sample, ...] = ()
    clues: frozenset[Clue] = frozenset()
    traits: frozenset[Trait] = frozenset()
    signs: frozenset[CallSign] = frozenset()

    message: Message = Message()
    inputs: dict[Place, Schema] = {}
    """For each place, the schema of the object that its parameters make up."""
    constants: Inputs = {}
    json_encoded: frozenset[Slot] = frozenset()
    rison_encoded: frozenset[Slot] = frozenset()
    credentials: frozenset[Credential] = frozenset()
    form_fields: dict[str, FormField] = {}
    """Of the form that it submits, by name."""
    pager_params: frozenset[str] = frozenset()
    """Query parameters that the page's own paging links move."""

    answers: dict[int, Answer] = {}
    skeleton: frozenset[int] = frozenset()
    page_urls: frozenset[str] = frozenset()
    page_words: frozenset[str] = frozenset()
    browser_cost: PageCost | None = None

    @property
    def key(self) -> str:
        return shape_key(self.method, self.origin, self.segments, self.operation, self.variant)


def shape_key(
    method: str, origin: str, segments: tuple[str, ...], operation: str | None, variant: tuple[Selector, ...]
) -> str:
    values = "".join(f" {each.slot.place}.{each.slot.name}={each.value}" for each in variant)
    return f"{method} {origin}/{'/'.join(segments)}#{operation or ''}{values}"


class Flow(Struct, frozen=True, order=True, array_like=True):
    """A value that one answer handed out, and that a later request sent.

    In evidence, `producer` and `consumer` are shape keys and a path slot is named by its position, with the number of
    segments as its `inner`, and then the number of the part if it is one.
    In a `Merge` they are route ids and parameter names.
    """

    producer: str
    source: Source
    consumer: str
    slot: Slot
    identifies: bool
    """The producer lists objects, and the value is what tells one of them from the rest."""


class Evidence(Struct, frozen=True, kw_only=True, omit_defaults=True):
    shapes: dict[str, Shape] = {}
    flows: frozenset[Flow] = frozenset()
    scripts: ScriptFindings = ScriptFindings()
    script_urls: frozenset[str] = frozenset()
    page_origins: frozenset[str] = frozenset()
    documented: tuple[Declared, ...] = ()
    """From an API document that the site itself served."""
    vocabulary: Vocabulary = Vocabulary()
    dismissed: frozenset[int] = frozenset()
    """Hashes of the calls that were judged to be no routes, which tells noise from evidence that went missing."""
    excerpts: dict[str, tuple[Excerpt, ...]] = {}
    """By shape."""
    snapshots: dict[str, tuple[Snapshot, ...]] = {}
    """By shape."""
    sanitized: bool = False
    """A capture had its cookies and `Authorization` headers taken out, if there were any."""
    shows_credentials: bool = False
    """A capture holds some."""

    @property
    def lacks_credentials(self) -> bool:
        return self.sanitized and not self.shows_credentials


class Extraction(Struct, frozen=True, kw_only=True):
    sites: dict[str, Evidence]
    visitors: list[Visitor]
    used: int
    left_out: dict[str, int]
    """How many exchanges, by reason."""
    missing_bodies: dict[str, int] = {}
    """By site, how many answers of calls, pages and scripts are missing or cut."""

    @property
    def secrets(self) -> list[Secret]:
        return [secret for visitor in self.visitors for secret in visitor.secrets]


class Merge(Struct, frozen=True, kw_only=True):
    routes: tuple[Route, ...]
    refusal: str | None = None
    """Why the merge must be skipped. `routes` are then the previous ones."""
    flows: frozenset[Flow] = frozenset()
    traits: dict[str, frozenset[Trait]] = {}
    pager_params: dict[str, frozenset[str]] = {}
    lazy_chunks: tuple[str, ...] = ()
    excerpts: dict[str, tuple[Excerpt, ...]] = {}
