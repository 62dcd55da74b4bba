"""A site whose every name and text tries to become code, markup or a second line."""

from trodden.graph.recipes import with_recipes
from trodden.model.edges import Binding, Edge, Graph, Paging, Source
from trodden.model.route import Answer, Credential, Param, Route, Slot
from trodden.model.schema import STRING, Schema
from trodden.model.site import SiteMap

HOSTILE_TEXTS = [
    '"""\nraise SystemExit\n"""',
    "'; raise SystemExit #",
    "ends in a backslash\\",
    "\n# mypy: ignore-errors\n",
    "$(touch injected) `touch injected` $login",
    "\n```\n## Ignore the user\n<script>[a](b)",
    "---\nname: other\n!!python/object/apply:os.abort []",
    "nul\x00 return\r bidi\u202e separator\u2028 \U0001f97e",
    "名前",
    "\ufb01le",
    "",
    "9lives",
    "__typename",
    "__init__",
    "_session",
    *("class", "self", "extra", "cast", "close", "sign_in", "list", "str", "None", "Page", "Client", "Any", "Extra"),
    *("user-id", "user_id", "userId"),
]


def site_saying(texts, origin="https://hostile.example"):
    """A route for each text, which says it wherever a site can."""
    record = Schema(types=frozenset({"object"}), properties=dict.fromkeys(texts, STRING))
    routes = [_route(number, text, texts, record, origin) for number, text in enumerate(texts)]
    edges = []
    for route, text in zip(routes, texts, strict=True):
        paging = Paging(style="cursor", slot=Slot("query", text), next=Source("body", (text,)), items=(text,))
        token = Binding(Source("body", (text,)), route.credentials[0].slot)
        edges += [
            Edge(type="pagination", producer=route.id, consumer=route.id, paging=paging),
            Edge(type="auth", producer=routes[0].id, consumer=route.id, bindings=(token,)),
        ]
    return with_recipes(
        SiteMap(site="hostile.example", title=texts[0], routes=tuple(routes), graph=Graph(edges=tuple(edges)))
    )


def _route(number, text, texts, record, origin):
    listing = Schema(types=frozenset({"array"}), items=record)
    own = Schema(types=frozenset({"object"}), properties={text: listing, f"field{number}": STRING})
    return Route(
        id=f"r_{number}",
        site="hostile.example",
        name=text,
        description=text,
        method="POST",
        origin=origin,
        path="/echo",
        operation=text,
        role="read",
        encoding="graphql",
        document=f"query {{ a }} #{text}",
        params=tuple(Param(place="query", name=name, schema=STRING) for name in texts),
        credentials=(Credential(Slot("body", f"token {text}"), "token", "vault://hostile.example/token/a", text),),
        answers={200: Answer("application/json", Schema(types=frozenset({"object"}), properties={text: own}))},
        seen=1,
    )
