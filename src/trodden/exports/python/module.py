"""The whole module: the runtime, the types of the answers, the client, and its table of routes."""

from string import Template

from trodden.exports.python.methods import methods
from trodden.exports.python.plan import Plan
from trodden.exports.python.runtime_source import runtime
from trodden.exports.python.source import docstring, string
from trodden.exports.python.table import route_table, variable_for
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
        self._session = _Session(_ROUTES, $login, $prefix, base_url, credentials or {}, http)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.http.close()''')

_SIGN_IN = '''\
    def sign_in(self) -> None:
        """Sign in now. Given a password, the client also does so before its first call, and when the login expires."""
        self._session.sign_in()'''

_EXTRA = '''\
Extra = Mapping[str, Any] | None
"""Fields that a method has no argument for. They go into the body if the route has one, and else into the query."""'''


def as_module(screened: SiteMap) -> str:
    plan, support = Plan(screened), runtime()
    types = AnswerTypes({"Client", "Extra", *support.names})
    client = _client(plan, types)
    heading = "\n\n".join(["\n".join(docstring(_about(plan))), support.imports, _EXTRA])
    return "\n\n\n".join([heading, support.code, *types.definitions, client, route_table(plan)]) + "\n"


def _client(plan: Plan, types: AnswerTypes) -> str:
    login = plan.access.login
    opening = _CLIENT.substitute(
        base_url=string(plan.base_url), login=string("sign_in" if login else ""), prefix=string(plan.prefix)
    )
    # The route that answers with one order comes first, to have the pick of the names.
    by_claim = sorted(plan.routes, key=lambda route: not plan.names[route.id].startswith("get_"))
    by_route = {route.id: methods(plan, route, types) for route in by_claim if route != login}
    written = [method for route in plan.routes for method in by_route.get(route.id, ())]
    return "\n\n".join([opening, *([_SIGN_IN] if login else []), *written])


def _about(plan: Plan) -> list[str]:
    brought = {
        plan.prefix + variable
        for route in plan.routes
        for need in plan.needs(route)
        if need.handout is None and need.kind != "own_id"
        for variable in (("USERNAME", "PASSWORD") if need.prefix == "Basic " else (variable_for(need),))
    }
    origins = sorted({route.origin for route in plan.routes})
    left_out = [route.path for route in plan.site.routes if route.id not in plan.names]
    return [
        f"A client for {plan.site.site}, written by trodden. It needs Python 3.11 and httpx2. Start at `Client`.",
        f"It reads these from the environment: {', '.join(sorted(brought))}." if brought else "",
        f"To use a browser's login, put its Cookie header in {plan.prefix}COOKIE.",
        f"It sends requests to: {', '.join(origins)}." if origins else "",
        f"WebSockets have no method: {', '.join(left_out)}." if left_out else "",
    ]
