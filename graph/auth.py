"""Which route hands out the credential that others carry."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from trodden.model.edges import Binding, Edge, Source
from trodden.model.evidence import Flow, Trait
from trodden.model.route import Credential, Route


def is_credential(flow: Flow, routes: Mapping[str, Route]) -> bool:
    """A form's token, read from the page that shows the form, feeds that form and authenticates nobody."""
    carried = (credential for credential in routes[flow.consumer].credentials if credential.slot == flow.slot)
    return flow.source.place != "cell" and any(
        credential.kind != "csrf" or routes[flow.producer].kind != "page" for credential in carried
    )


def auth_edges(
    routes: Mapping[str, Route], flows: Iterable[Flow], traits: Mapping[str, frozenset[Trait]]
) -> Iterator[Edge]:
    # One route's token serves every route that carries the same credential, the never-called ones too.
    sources: dict[str, set[tuple[str, Source]]] = defaultdict(set)
    for flow in flows:
        if is_credential(flow, routes):
            pointer = next(each.pointer for each in routes[flow.consumer].credentials if each.slot == flow.slot)
            sources[pointer].add((flow.producer, flow.source))
    sign_ins = [id_ for id_ in routes if "signs_in" in traits.get(id_, ())]

    for consumer in routes.values():
        bindings: dict[str, set[Binding]] = defaultdict(set)
        for credential in consumer.credentials:
            seen = sources[credential.pointer]
            for producer, source in (
                _cookie_sources(credential, seen, sign_ins) if credential.kind == "cookie" else seen
            ):
                if producer != consumer.id and not (credential.kind == "cookie" and consumer.id in sign_ins):
                    bindings[producer].add(Binding(source, credential.slot))
                if credential.kind == "refresh_token" and _answers_with(consumer, source):
                    bindings[consumer.id].add(Binding(source, credential.slot))  # It is good once, and brings the next.
        for producer in sorted(bindings):
            yield Edge(type="auth", producer=producer, consumer=consumer.id, bindings=tuple(sorted(bindings[producer])))


def _cookie_sources(
    cookie: Credential, seen: Iterable[tuple[str, Source]], sign_ins: Iterable[str]
) -> Iterator[tuple[str, Source]]:
    """Signing in may bless the cookie that the browser already has, so no new value need be seen."""
    copied_from = dict(sorted(seen))
    return ((producer, copied_from.get(producer, Source("cookie", (cookie.slot.name,)))) for producer in sign_ins)


def _answers_with(route: Route, source: Source) -> bool:
    schema = route.success.schema if route.success and source.place == "body" else None
    for step in source.path:
        schema = schema and schema.properties.get(step)
    return schema is not None
