"""What was found in a site's scripts.

A *reference* stands for a value that a script uses but does not spell out, and is the same wherever it is meant:
`api.js#t` or `4711#get` for an export of another module, `.baseUrl` for a property, `fetch` for a global.
"""

from typing import Literal

from msgspec import Struct

from trodden.model.route import Encoding, Place

ENOUGH_SCRIPT_WORDS = 150
"""With fewer, the capture has missed the site's scripts, and a word's absence from them says nothing."""

type Sign = Literal["none", "verb", "transport"]
"""What marks a call as HTTP: nothing but its path, a method's name, or that it leads to `fetch` or the like."""


class Address(Struct, frozen=True, order=True, array_like=True):
    base: tuple[str, ...]
    """References to the unknown values that the URL starts with."""
    path: str
    """The template of the rest. It may be relative, or start with an origin."""


class Field(Struct, frozen=True, order=True, array_like=True):
    place: Place
    name: str
    type: str = ""
    """JSON Schema's name for it or, for a GraphQL variable, its type as written."""
    literal: str = ""
    """Its value as JSON, where the call spells it out."""


class ScriptCall(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Something that may be a request."""

    client: str
    """A reference to the function or object that is given the URL."""
    address: Address
    method: str = ""
    """Empty if the call names none, and `*` if it is computed."""
    sign: Sign = "none"
    awaited: bool = False
    fields: tuple[Field, ...] = ()
    encoding: Encoding | None = None
    name: str = ""
    default_origin: str = ""
    """Where it goes unless its unknown base is set, as in `(options.host || "https://vendor.example") + "/track"`."""


class Export(Struct, frozen=True, omit_defaults=True):
    """A URL that a module offers to others, or a client with the URL that it puts before each path."""

    reference: str
    """An ES module does not know its own file name, so its references start at the `#`."""
    address: Address
    is_client: bool = False
    method: str = ""


class Definition(Struct, frozen=True, order=True, omit_defaults=True):
    """One GraphQL operation or fragment."""

    name: str
    text: str
    spreads: tuple[str, ...] = ()
    variables: tuple[Field, ...] = ()


class ScriptFindings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Of one script, or of many joined. It depends on their content alone, so it can be cached by hash."""

    words: frozenset[int] = frozenset()
    """The `word_hash` of each word in the script's strings and property names."""
    calls: frozenset[ScriptCall] = frozenset()
    exports: frozenset[Export] = frozenset()
    pages: frozenset[str] = frozenset()
    """Templates in the app's client-side router."""
    operations: frozenset[Definition] = frozenset()
    fragments: frozenset[Definition] = frozenset()
    chunks: frozenset[tuple[str, ...]] = frozenset()
    """Names of other scripts, in groups that are relative to one folder."""
