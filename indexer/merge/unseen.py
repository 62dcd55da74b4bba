"""What the site declares: routes that were never called, and more about those that were."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from trodden.content.calls import call_hash, recorded_paths, split_path
from trodden.content.names import stems
from trodden.content.spelling import is_field_name
from trodden.engine.templates import PLACEHOLDER, anonymous, match, parameter_names
from trodden.indexer.roles.routes import judge_route, with_role
from trodden.indexer.templating.naming import parameter_name
from trodden.model.declared import Declared
from trodden.model.evidence import Evidence
from trodden.model.route import ANY_METHOD, Param, Route, route_id
from trodden.model.schema import STRING
from trodden.model.words import split_words, word_hash

_SOURCES = {"script": "The site's scripts call it.", "spec": "The site's own API document lists it."}


def enriched(routes: Sequence[Route], declared: Iterable[Declared]) -> list[Route]:
    """Seen routes with the parameters that no call used, and with the text of a query that was sent by its hash."""
    twins: dict[tuple[str, ...], list[Declared]] = defaultdict(list)
    for each in _spelled_like(routes, declared):
        twins[each.method, *_address(each)].append(each)
    return [_enriched(route, twins[route.method, *_address(route)]) for route in routes]


def unseen_routes(
    site: str, declared: Sequence[Declared], known: Sequence[Route], evidence: Evidence
) -> Iterator[Route]:
    offered = [each for each in _spelled_like(known, declared) if each.kind == "api"]
    offered = [each for each in offered if not _is_no_route(each, known, evidence)]
    taken = {(method, *_address(route)) for route in known for method in (route.method, ANY_METHOD)}
    taken |= {(route.method, *_address(route)[:2], "") for route in known if route.selectors}
    taken |= {(ANY_METHOD, *_address(route)[:2], "") for route in known if route.selectors}
    taken |= {(each.method, *_address(each)) for each in _already_called(offered, known)}
    taken |= {(ANY_METHOD, *_address(each)) for each in offered if each.method != ANY_METHOD}
    for each in offered:
        if (identity := (each.method, *_address(each))) not in taken:
            taken.add(identity)
            yield _route(site, each, known)


def _spelled_like(known: Sequence[Route], declared: Iterable[Declared]) -> Iterator[Declared]:
    """The declared routes, with a base path spelled out where the routes that were called have no parameter in it."""
    for each in declared:
        depth, pieces = each.base_path.count("/") + 1, each.path.split("/")
        is_in_doubt = "{}" in pieces[:depth]
        if is_in_doubt and any(route.path.startswith(f"{each.base_path}/") for route in known if route.seen):
            yield replace(each, path="/".join([each.base_path, *pieces[depth:]]))
        else:
            yield each


def _is_no_route(declared: Declared, known: Sequence[Route], evidence: Evidence) -> bool:
    """A script's fixed path that traffic shows to be a static file, or one object of a route with a parameter."""
    if declared.provenance != "script" or "{" in declared.path:
        return False
    if call_hash(declared.method, declared.origin, split_path(declared.path)) in evidence.dismissed:
        return True
    fitting = (match(route.path, declared.path) for route in known if route.method == declared.method)
    values = (value for found in fitting if found for value in found.values())
    return any(word_hash(value) in evidence.vocabulary.data and not is_field_name(value) for value in values)


def _address(route: Route | Declared) -> tuple[str, str, str]:
    return route.origin, anonymous(route.path).replace("{+}", "{}").rstrip("/"), route.operation or ""


def _already_called(declared: Sequence[Declared], known: Sequence[Route]) -> Iterator[Declared]:
    """Templates that best fit a recorded call, which has been given another: they are that route, or too generic."""
    templated = [each for each in declared if not each.operation]
    for route in known:
        for path in recorded_paths(route)[-1:] if route.selectors or not route.operation else ():
            fitting = (
                each
                for each in templated
                if each.method in (route.method, ANY_METHOD)
                and each.origin == route.origin
                and path.startswith(each.path.partition("{")[0].rstrip("/"))
                and match(each.path, path) is not None
            )
            best = min(fitting, key=lambda each: each.path.count("{"), default=None)
            if best is not None and best.provenance == "script":
                yield best


def _enriched(route: Route, twins: Sequence[Declared]) -> Route:
    for twin in twins:
        known = {(param.place, param.name) for param in route.params}
        known |= {(each.slot.place, each.slot.name) for each in route.credentials}
        unused = (each for each in twin.params if (each.place, each.name) not in known)
        usable = (each for each in unused if each.place == "query" or (each.place == "body" and route.encoding))
        route = replace(
            route,
            params=(*route.params, *(replace(each, required=False) for each in usable)),
            description=route.description or twin.description,
        )
        if twin.document and not route.document:
            route = replace(route, document=twin.document)
            route = with_role(replace(route, reasons=route.reasons[:-1]), judge_route(route))
    return route


def _route(site: str, declared: Declared, known: Sequence[Route]) -> Route:
    path = _with_names(declared.path)
    route = Route(
        id=route_id(site, declared.method, declared.origin, path, declared.operation),
        site=site,
        name=declared.name if _speaks_of_the_route(declared) else "",
        description=declared.description,
        method=declared.method,
        origin=declared.origin,
        path=path,
        operation=declared.operation,
        params=(
            *(Param(place="path", name=name, schema=STRING, required=True) for name in parameter_names(path)),
            *(param for param in declared.params if param.place != "path"),
        ),
        encoding=declared.encoding,
        document=declared.document,
        answers={200: declared.answer} if declared.answer else {},
        provenance=declared.provenance,
    )
    route = with_role(replace(route, reasons=(_SOURCES[declared.provenance],)), judge_route(route))
    return _like_its_neighbour(route, known)


def _speaks_of_the_route(declared: Declared) -> bool:
    """A script's function may be named for the screen that it draws, and not for the call that it makes."""
    called = declared.operation or PLACEHOLDER.sub("", declared.path)
    return declared.provenance == "spec" or not set(stems(declared.name)).isdisjoint(stems(called))


def _with_names(template: str) -> str:
    pieces: list[str] = []
    for piece in template.split("/"):
        pieces.append("")
        for number, text in enumerate(re.split(r"\{([^{}]*)\}", piece)):
            if number % 2:
                hint = "_".join(split_words(text)) if text.isascii() else ""
                name = parameter_name(
                    hint if len(hint) > 2 else "id", list(filter(None, pieces)), parameter_names("/".join(pieces))
                )
                text = f"{{{name}{'+' * text.endswith('+')}}}"
            pieces[-1] += text
    return "/".join(pieces)


def _like_its_neighbour(route: Route, known: Sequence[Route]) -> Route:
    """A route that was never called signs in as the nearest one that was."""
    segments = route.path.split("/")

    def nearness(other: Route) -> tuple[bool, bool, int]:
        shared = next(
            (n for n, (a, b) in enumerate(zip(segments, other.path.split("/"), strict=False)) if a != b), len(segments)
        )
        return bool(other.credentials), (other.method == "GET") == (route.method == "GET"), shared

    neighbours = (each for each in known if each.seen and each.origin == route.origin and each.kind == "api")
    neighbour = max(neighbours, key=nearness, default=None)
    if neighbour is None:
        return route
    credentials = tuple(each for each in neighbour.credentials if each.slot.place in ("header", "cookie", "query"))
    headers = [each for each in neighbour.params if each.place == "header" and each.default is not None]
    given = {(each.place, each.name) for each in headers} | {(each.slot.place, each.slot.name) for each in credentials}
    own = (each for each in route.params if (each.place, each.name) not in given)
    return replace(route, credentials=credentials, params=(*own, *headers))
