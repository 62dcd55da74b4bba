"""The whole module: the runtime, the types of the answers, the client, and its table of routes."""

from string import Template

from trodden.exports.python.methods import methods
from trodden.exports.python.runtime import variable_for
from trodden.exports.python.runtime_source import runtime
from trodden.exports.python.source import docstring, string
from trodden.exports.python.table import Table, answers_html
from trodden.exports.python.types import AnswerTypes
from trodden.model.site import SiteMap

_CLIENT = Template('''\
class Client:
    """`credentials` take the place of environment variables: `{"username": …, "password": …}`.

    Pass `http` for a proxy, a timeout or a certificate of your own. A client is for one thread.
    """

    def __init__(
        self,
        base_url: str = $base_url,
        *,
        credentials: Mapping[str, str] | None = None,
        http: httpx2.Client | None = None,
    ) -> None:
        http = http or httpx2.Client(timeout=30)
        origins = $base_url, base_url
        self._connection = _Connection(_RECIPES, $login, $prefix, origins, credentials or {}, http)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.http.close()''')

_SIGN_IN = '''\
    def sign_in(self) -> None:
        """Sign in now. Given a password, the client also does so before its first call, and when the login expires."""
        self._connection.sign_in()'''

_EXTRA = '''\
Extra = Mapping[str, Any] | None
"""Fields that a method has no argument for. They go into the body if the route has one, and else into the query."""'''


def as_module(screened: SiteMap) -> str:
    table, support = Table(screened), runtime()
    types = AnswerTypes({"Client", "Extra", *support.names})
    client = _client(table, types)
    heading = "\n\n".join(["\n".join(docstring(_about(table))), support.imports, _EXTRA])
    return "\n\n\n".join([heading, support.code, *types.definitions, client, table.source()]) + "\n"


def _client(table: Table, types: AnswerTypes) -> str:
    login = table.login
    opening = _CLIENT.substitute(
        base_url=string(table.base_url), login=string("sign_in" if login else ""), prefix=string(table.prefix)
    )
    # The route that answers with one order comes first, to have the pick of the names.
    by_claim = sorted(table.routes, key=lambda route: not table.names[route.id].startswith("get_"))
    by_route = {route.id: methods(table, route, types) for route in by_claim if not login or route.id != login.id}
    written = [method for route in table.routes for method in by_route.get(route.id, ())]
    return "\n\n".join([opening, *([_SIGN_IN] if login else []), *written])


def _about(table: Table) -> list[str]:
    issued = {each.secret.pointer for recipe in table.recipes for each in recipe.issues}
    brought = {
        table.prefix + variable
        for recipe in table.recipes
        for each in recipe.inputs
        if (secret := each.secret) and not (secret.is_cookie or each.producers or secret.pointer in issued)
        if secret.kind != "client_id"
        for variable in (("USERNAME", "PASSWORD") if secret.prefix == "Basic " else (variable_for(secret),))
    }
    libraries = (
        "httpx2 and selectolax" if any(each.wrapper or answers_html(each) for each in table.routes) else "httpx2"
    )
    origins = sorted({route.origin for route in table.routes})
    left_out = [route.path for route in table.site.routes if route.id not in table.names]
    return [
        f"A client for {table.site.site}, written by trodden. Start at `Client`.",
        f"It needs Python 3.11 with {libraries}.",
        f"It reads these from the environment: {', '.join(sorted(brought))}." if brought else "",
        f"To use a browser's login, put its Cookie header in {table.prefix}COOKIE.",
        f"It sends requests to: {', '.join(origins)}." if origins else "",
        f"WebSockets have no method: {', '.join(left_out)}." if left_out else "",
    ]
