"""Evidence to routes. The live routes are a function of the evidence and the edits, and no route is ever lost."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from trodden.content.calls import encoded_path
from trodden.engine.templates import match, parameter_names
from trodden.indexer.describe import describe
from trodden.indexer.edits import with_edit
from trodden.indexer.evidence import latest_excerpts
from trodden.indexer.merge.actions import with_actions
from trodden.indexer.merge.folding import Uncovered, carried_over
from trodden.indexer.merge.protocol import with_automatic_values
from trodden.indexer.merge.seen import Placed, seen_route
from trodden.indexer.merge.unseen import enriched, unseen_routes
from trodden.indexer.merge.wrappers import with_wrappers
from trodden.indexer.roles.routes import Judgement, signs_in, with_role
from trodden.indexer.scripts import declared_routes, lazy_chunks
from trodden.indexer.specs import at_seen_origins
from trodden.indexer.templating import Lexicon, Template, templates_for
from trodden.model.declared import Declared, SeenCall
from trodden.model.edges import Source
from trodden.model.evidence import Evidence, Flow, Merge, Shape
from trodden.model.excerpt import Excerpt
from trodden.model.route import Route, Slot, route_id
from trodden.model.site import Edits, Pin


def merge(site: str, evidence: Evidence, edits: Edits, previous: Sequence[Route]) -> Merge:
    shapes = [evidence.shapes[key] for key in sorted(evidence.shapes)]
    declared = _declared(evidence, shapes)
    words = Lexicon.of(evidence)
    templates = templates_for(shapes, declared, edits.pins, words)
    groups: dict[str, list[Placed]] = defaultdict(list)
    earlier, pinned = {route.id: route for route in previous}, edits.pinned_paths
    for key, shape in with_actions(shapes, templates, words).items():
        template = templates[key]
        group = groups[id_ := route_id(site, shape.method, shape.origin, template.path, shape.operation)]
        if group:
            template = template.named_like(group[0].template.path)
        elif id_ in earlier and template.path not in pinned and _takes_a_name_over(template, earlier[id_]):
            template = template.named_like(earlier[id_].path.rstrip("/"))
        group.append(Placed(key, shape, template))

    from_shapes = enriched([seen_route(site, id_, group) for id_, group in groups.items()], declared)
    unpinned = [each for each in declared if not any(_is_taken_by(pin, each) for pin in edits.pins)]
    routes = [*from_shapes, *unseen_routes(site, unpinned, from_shapes, evidence)]
    routes.sort(key=lambda route: (not route.seen, route.origin, route.path, route.operation or "", route.method))
    # Edits come first too, so that a route is described by the effect that a person gave it, and keeps their name.
    routes = with_wrappers([with_edit(route, edits) for route in routes], groups, evidence.snapshots)
    live = _described(routes, previous, edits)
    flows = frozenset(_between_routes(evidence.flows, groups))
    samples = {id_: [sample for each in group for sample in each.shape.samples] for id_, group in groups.items()}
    live = list(with_automatic_values(list(_with_sign_ins(live, flows)), samples, declared, flows))
    try:
        kept = carried_over(previous, live, evidence.dismissed)
    except Uncovered as lost:
        return Merge(routes=tuple(previous), refusal=str(lost))
    return Merge(
        routes=tuple(with_edit(route, edits) for route in (*live, *kept)),
        flows=flows,
        traits={id_: frozenset().union(*(each.shape.traits for each in group)) for id_, group in groups.items()},
        pager_params={
            id_: frozenset().union(*(each.shape.pager_params for each in group)) for id_, group in groups.items()
        },
        lazy_chunks=tuple(lazy_chunks(evidence.scripts, evidence.script_urls)),
        excerpts={id_: found for id_, group in groups.items() if (found := _excerpts(evidence, group))},
    )


def _takes_a_name_over(template: Template, earlier: Route) -> bool:
    """Whether the template would call a parameter what another of the route's inputs has been called."""
    meant = [(each.name, (each.place, each.name)) for each in earlier.params if each.place != "header"]
    known = [*meant, *((each.name, each.slot) for each in earlier.former_inputs)]
    pairs = zip(parameter_names(template.path), parameter_names(earlier.path), strict=True)
    return any(new != old and new == name and slot != ("path", old) for new, old in pairs for name, slot in known)


def _described(routes: Sequence[Route], previous: Sequence[Route], edits: Edits) -> list[Route]:
    """The routes with names and descriptions. A name stays with its route, since scripts may call it by that."""
    chosen = {id_: edit.name for id_, edit in edits.routes.items() if edit.name}
    names = {route.id: route.name for route in previous if route.name not in chosen.values()} | chosen
    taken = set(names.values())
    named = [replace(each, name=names.get(each.id) or ("" if each.name in taken else each.name)) for each in routes]
    return describe(named, reserved=taken)


def _with_sign_ins(routes: Sequence[Route], flows: frozenset[Flow]) -> Iterator[Route]:
    tokens = {(route.id, each.slot) for route in routes for each in route.credentials if each.kind == "token"}
    issuers = {
        flow.producer for flow in flows if (flow.consumer, flow.slot) in tokens and flow.producer != flow.consumer
    }
    for route in routes:
        if route.seen and route.role != "sign_in" and signs_in(route, issues_token=route.id in issuers):
            judgement = Judgement("sign_in", "It hands out the token that other routes carry.")
            yield with_role(replace(route, reasons=route.reasons[:-1]), judgement)
        else:
            yield route


def _declared(evidence: Evidence, shapes: list[Shape]) -> list[Declared]:
    seen = sorted(
        {
            SeenCall(
                shape.method,
                shape.origin,
                encoded_path(sample.segments) + "/" * shape.trailing_slash,
                shape.operation or "",
            )
            for shape in shapes
            if shape.kind == "api"
            for sample in shape.samples[-1:]
        }
    )
    page_origin = min(evidence.page_origins or {shape.origin for shape in shapes}, default=None)
    listed = {shape.segments[clue.position] for shape in shapes for clue in shape.clues if clue.kind == "link"}
    in_scripts = declared_routes(evidence.scripts, seen, page_origin, listed) if page_origin else ()
    return [*at_seen_origins(evidence.documented, seen), *in_scripts]


def _excerpts(evidence: Evidence, group: list[Placed]) -> tuple[Excerpt, ...]:
    """A route's excerpts, each with the values of its path among its inputs."""

    def placed(excerpt: Excerpt, template: Template) -> Excerpt:
        path = {each.name: each.value_in(excerpt.segments) for each in template.parameters}
        return replace(excerpt, segments=(), inputs=excerpt.inputs | {"path": path})

    found = ((one, each.template) for each in group for one in evidence.excerpts.get(each.key, ()))
    return latest_excerpts(placed(*each) for each in found)


def _is_taken_by(pin: Pin, declared: Declared) -> bool:
    is_alike = (pin.method, pin.origin) == (declared.method, declared.origin) and not declared.operation
    return is_alike and match(pin.path, declared.path) is not None


def _between_routes(flows: frozenset[Flow], groups: Mapping[str, list[Placed]]) -> Iterator[Flow]:
    """Flows between shapes, as flows between routes. One into a segment that stayed literal was a coincidence."""
    placed = {each.key: (id_, each.template) for id_, group in groups.items() for each in group}
    shapes = ((id_, each.shape) for id_, group in groups.items() for each in group)
    selectors = {(id_, each.slot) for id_, shape in shapes for each in shape.message.selectors}
    for flow in flows:
        (producer, _), (consumer, template), slot = placed[flow.producer], placed[flow.consumer], flow.slot
        if (consumer, slot) in selectors:
            continue
        if flow.source.place == "request":
            place, name = flow.source.path
            asked_as = placed[flow.producer][1].parameter_at(int(name)) if place == "path" else name
            if asked_as is None or (producer, Slot("query", name)) in selectors:
                continue
            flow = replace(flow, source=Source("request", (place, asked_as)))
        if slot.place == "path":
            parameter = template.parameter_at(int(slot.name), *map(int, slot.inner))
            if parameter is None and flow.source.place == "link":  # A row may link to `/users/7/edit`.
                parameter = template.parameter_at(int(slot.name) - 1)
            if parameter is None:
                yield from _in_pieces(replace(flow, producer=producer, consumer=consumer), template)
                continue
            slot = Slot("path", parameter)
        yield replace(flow, producer=producer, consumer=consumer, slot=slot)


def _in_pieces(flow: Flow, template: Template) -> Iterator[Flow]:
    """A listed name such as `ann/notes` fills two parameters."""
    names = [template.parameter_at(int(flow.slot.name) + offset, 1) for offset in (0, 1)]
    if flow.identifies and flow.slot.inner == ("2",) and all(names):
        for piece, name in enumerate(filter(None, names), 1):
            yield replace(flow, source=replace(flow.source, piece=piece), slot=Slot("path", name))
