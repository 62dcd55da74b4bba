"""A recipe: all that learning decided about calling one route, as plain data.

A *slot* is a spot in a request, such as `("path", "id")` or `("body", "filter", "status")`.
"""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from trodden.engine.jsonpath import Json, JsonPath
from trodden.engine.wrapper import Wrapper

Given: TypeAlias = dict[JsonPath, Json]
"""What a caller gave, by slot."""

BY_SCRIPT = ("script",)
"""The path of a form that a script sends, to an address and with fields of its own choosing."""

InputSource: TypeAlias = Literal[
    "caller", "optional", "filter", "recorded", "constant", "selector", "copied", "secret", "fetched", "current",
    "form", "generated",
]  # fmt: skip
"""Where an input's value comes from when the caller gives none.

- `caller`: nowhere, so it is asked for.
- `optional`: it is left out. So is a `filter`, which every recorded call had, unless the site insists on it.
- `recorded`: the value that a read always had. The answer says that it was assumed.
- `constant`: protocol, which no person chose.
- `selector`: it says which of a path's actions the route is. No caller and no form can change it.
- `copied`: that of the slot in `value`, which every recorded call repeated here.
- `secret`: the credentials.
- `fetched`: an earlier answer hands it out, as it does a hidden field or a version number.
- `current`, `form`: the object, or its form, as it is now.
- `generated`: it is made afresh, like `value`: a nonce, an idempotency key or the time.
"""

LoginSign: TypeAlias = Literal["way_out", "way_in", "no_way", "sets_cookie", "no_rows"]
"""What an answer shows of the login. A page offers a way to sign out, or else one to sign in, or neither."""


@dataclass(frozen=True)
class Producer:
    """A read whose answer holds a value that another route takes."""

    route: str
    place: str = "body"
    """`body`, `header`, `cookie`, `link`, `form` or `cell`."""
    path: JsonPath = ()
    """Of a form, `BY_SCRIPT` or nothing. Of a cell, `Cell.path`."""
    passes: tuple[tuple[JsonPath, JsonPath], ...] = ()
    """Each of the producer's slots that says which object is meant, with the consumer's slot that fills it."""
    recorded: tuple[tuple[JsonPath, Json], ...] = ()
    """Inputs to fall back on, where the page of any object will do, as for a session's CSRF token."""
    fills_list: bool = False
    """The consumer takes a list of such values."""
    key: JsonPath = ()
    """Of a cell, the consumer's slot that says which row is meant."""
    piece: int = 0
    """Which piece of a value such as `ann/notes` is meant, counted from 1. 0 for all of it."""

    def piece_of(self, value: Json) -> Json:
        return "".join(str(value).split("/")[self.piece - 1 : self.piece]) if self.piece else value


@dataclass(frozen=True)
class SecretRef:
    """Which secret of the credentials is meant."""

    pointer: str
    kind: str
    name: str
    origin: str
    prefix: str = ""
    """What goes before the value, such as `Bearer `."""
    is_cookie: bool = False


@dataclass(frozen=True)
class Input:
    name: str
    """What a caller calls it. Empty for one that no caller gives."""
    slot: JsonPath
    source: InputSource = "optional"
    value: Json = None
    within: JsonPath = ()
    """If set, the source applies only once the caller has given something inside that slot."""
    secret: SecretRef | None = None
    producers: tuple[Producer, ...] = ()
    """Where the value is fetched, best first."""
    lists: tuple[Producer, ...] = ()
    """The lists of the objects that it can name."""
    names_object: bool = False
    """It says which object a read is about."""
    json_encoded: bool = False
    rison_encoded: bool = False
    companions: tuple[tuple[JsonPath, Json], ...] = ()
    """The slots without which it has no effect, with their values. One whose value is None is asked for."""


@dataclass(frozen=True)
class Issued:
    """A secret that a route's answer hands out."""

    secret: SecretRef
    place: str
    path: JsonPath


@dataclass(frozen=True)
class Pagination:
    """Where an answer's list is, how it goes on, and where the site says that it ends.

    - `offset`, `page`: `slot` counts rows or pages, from `first`.
    - `cursor`: `slot` takes the last value at `next`, followed by `suffix`.
    - `range`: `slot` is the `Range` header, which names the first and the last row.
    - `link`: `next`, a `Link` header or the page's pager has the next URL. A list that showed no paging has this style.
    """

    rows: JsonPath | None = None
    style: str = "link"
    slot: JsonPath = ()
    first: int = 0
    next: JsonPath = ()
    """Its place, and then its path."""
    suffix: str = ""
    continues_at: Producer | None = None
    """The route that serves the later pages, where that is another one."""
    size: JsonPath = ()
    usual_size: Json = None
    """Sent with an offset, where the first call had no size. Some sites take neither without the other."""
    total: JsonPath = ()
    page_count: JsonPath = ()
    more: JsonPath = ()
    """A flag that is true while there is more."""
    is_scripted: bool = False
    """The page's script fetches such rows, so an empty table shows nothing."""


@dataclass(frozen=True)
class Success:
    """What the recorded successes had in common."""

    statuses: tuple[int, ...] = ()
    media_type: str = ""
    shape: Json = None
    """Of JSON: a type's name, `[item]`, or fields by name, where `name?` may be absent or null. None takes anything."""
    marks: tuple[tuple[JsonPath, Json], ...] = ()
    """Status fields, with the value that they always had."""
    redirects: tuple[str, ...] = ()
    """Where it led: path templates, each with the fields of its query."""
    login_signs: tuple[LoginSign, ...] = ()
    """Those that any of them had."""
    wordings: tuple[int, ...] = ()
    """Digests of some of a read's pages, or of the messages that followed a write."""

    @property
    def shows_way_out(self) -> bool:
        """Whether its pages offer to sign out whenever somebody is signed in."""
        return "way_out" in self.login_signs and "no_way" not in self.login_signs


@dataclass(frozen=True, kw_only=True)
class Recipe:
    id: str
    name: str = ""
    role: Literal["read", "write", "sign_in"] = "read"
    method: str = "GET"
    origin: str
    path: str
    """A template."""
    encoding: str = ""
    content_type: str = ""
    charset: str = "utf-8"
    message: dict[str, Json] = field(default_factory=dict)
    """The members of a GraphQL or JSON-RPC message, but for its arguments. For tRPC and XML, how it is laid out."""
    document: str = ""
    """The text of a persisted query, which is sent only if the server has forgotten its hash."""
    page_origin: str = ""
    """That of the page which makes the call, if it is another."""
    inputs: tuple[Input, ...] = ()
    """An outer one comes before those inside it."""
    forms: tuple[Producer, ...] = ()
    """The pages that show the form which this route submits. One for an object comes before a blank one."""
    logins: tuple[str, ...] = ()
    """The routes that renew its login, in the order to try them."""
    login_check: str = ""
    """Another read that shows whether the login still holds. Empty for a read that refuses strangers itself."""
    issues: tuple[Issued, ...] = ()
    pagination: Pagination | None = None
    """Set if the answer is a list."""
    success: Success = Success()
    wrapper: Wrapper | None = None
    """Set if the data is in HTML."""

    def input_at(self, slot: JsonPath) -> Input | None:
        return next((each for each in self.inputs if each.slot == slot), None)

    def secrets(self, *kinds: str) -> list[SecretRef]:
        """The secrets that it carries: all, or those of these kinds."""
        return [each.secret for each in self.inputs if each.secret and (not kinds or each.secret.kind in kinds)]


def is_within(slot: JsonPath, outer: JsonPath) -> bool:
    """Whether the slot is the outer one, or inside it."""
    return slot[: len(outer)] == outer
