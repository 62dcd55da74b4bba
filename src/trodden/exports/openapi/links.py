"""The graph's edges as OpenAPI links."""

from collections.abc import Iterable, Mapping

from trodden.engine.jsonpath import EACH_ITEM, EACH_KEY, EACH_VALUE, Json, with_value
from trodden.exports.openapi.operations import INPUTS_MEMBER
from trodden.exports.openapi.positions import Position
from trodden.model.edges import Binding, Edge, Source
from trodden.model.route import WHOLE_BODY, Route, Slot

_PURPOSES = {
    "list_detail": "Opens one of the listed items.",
    "pagination": "Asks for the next page.",
    "auth": "Uses the credential that this call hands out.",
    "feeds": "Takes a value from this answer.",
}


def links_of(edges: Iterable[Edge], positions: Mapping[str, Position]) -> dict[str, Json]:
    """Of several edges into one route, the first is the better one."""
    links: dict[str, Json] = {}
    for edge in edges:
        producer, consumer = (
            positions[edge.producer],
            positions[(edge.paging and edge.paging.continues_at) or edge.consumer],
        )
        if consumer.has_slot:
            links.setdefault("next_page" if edge.paging else consumer.route.name, _link(edge, producer.route, consumer))
    return links


def _link(edge: Edge, producer: Route, consumer: Position) -> dict[str, Json]:
    """What no runtime expression can say, such as a key of a map or a page count, is said in the description."""
    bindings, sentences = list(edge.bindings), [_PURPOSES[edge.type]]
    if paging := edge.paging:
        bindings = [Binding(paging.next, paging.slot)] if paging.next and paging.slot else []
        if paging.style in ("offset", "page"):
            sentences.append(f"The {paging.slot} counts {'pages' if paging.style == 'page' else 'items'}.")
        elif paging.style == "link":
            sentences.append(f"Its URL is in the {paging.next}.")
    link: dict[str, Json] = {"operationId": consumer.operation_id}
    credentials = {credential.slot for credential in consumer.route.credentials}
    for binding in bindings:
        sentences.append(f"The {binding.source} fills the {binding.slot}.")
        is_scheme = binding.slot in credentials and binding.slot.place != "body"
        if (
            not is_scheme
            and (expression := _expression(binding.source, producer))
            and (at := _at(binding.slot, consumer))
        ):
            link = with_value(link, at, expression)
    return link | {"description": " ".join(sentences), "x-trodden-edge": edge.type}


def _expression(source: Source, producer: Route) -> str | None:
    if source.place == "header":
        return f"$response.header.{source.path[0]}"
    is_json = (
        producer.success is not None and producer.success.media_type.endswith("json") and producer.encoding != "trpc"
    )
    if source.place != "body" or not is_json or {EACH_KEY, EACH_VALUE}.intersection(source.path):
        return None
    steps = ("0" if step == EACH_ITEM else step.replace("~", "~0").replace("/", "~1") for step in source.path)
    return "$response.body#" + "".join(f"/{step}" for step in steps)


def _at(slot: Slot, consumer: Position) -> tuple[str, ...] | None:
    """Where in the link the slot's expression goes."""
    if slot.place == "body":
        member = INPUTS_MEMBER.get(consumer.route.encoding or "")
        return ("requestBody", *filter(None, [member, slot.name if slot.name != WHOLE_BODY else None]), *slot.inner)
    name = consumer.names.get(slot.name, slot.name) if slot.place == "path" else slot.name
    return None if slot.inner else ("parameters", f"{slot.place}.{name}")
