"""Giving each read that answers with HTML its wrapper, and the schema of what that reads."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from trodden.content.names import names_an_id
from trodden.content.pages.induction import RoutePages, Sample, SiteChrome, induce
from trodden.engine.wrapper import PageColumn, Wrapper
from trodden.indexer.evidence import choose_snapshots
from trodden.indexer.merge.seen import Placed
from trodden.model.evidence import Snapshot
from trodden.model.route import Route
from trodden.model.schema import STRING, Schema

_SNAPSHOTS_OF_A_KIND = 4
_CELL = Schema(types=frozenset({"string", "null"}))


def with_wrappers(
    routes: Sequence[Route], groups: Mapping[str, Sequence[Placed]], by_shape: Mapping[str, Sequence[Snapshot]]
) -> list[Route]:
    """`groups` are the shapes of each route. A wrapper that a person corrected stays as it is."""
    snapshots = {id_: [one for each in group for one in by_shape.get(each.key, ())] for id_, group in groups.items()}
    samples = {
        route.id: list(map(Sample, choose_snapshots(snapshots[route.id], _SNAPSHOTS_OF_A_KIND)))
        for route in routes
        if route.role == "read" and snapshots.get(route.id)
    }
    chrome = SiteChrome()
    for each in samples.values():
        if not each[0].snapshot.within:
            chrome.add(each)
    return [
        with_wrapper(route, route.wrapper or induce(_pages_of(route, samples[route.id]), chrome))
        if route.id in samples
        else route
        for route in routes
    ]


def with_wrapper(route: Route, wrapper: Wrapper) -> Route:
    answers = {
        status: replace(answer, schema=_schema(wrapper, answer.schema)) if 200 <= status < 300 else answer
        for status, answer in route.answers.items()
    }
    return replace(route, wrapper=wrapper, answers=answers)


def _pages_of(route: Route, samples: Sequence[Sample]) -> RoutePages:
    takes_an_id = any(param.required and param.place != "path" and names_an_id(param.name) for param in route.params)
    return RoutePages(
        samples,
        route.path,
        names_an_object=route.path.rstrip("/").removesuffix(".html").endswith("}") or takes_an_id,
        has_inputs=any(param.place != "header" for param in route.params),
        data_words={str(value) for example in route.examples for value in example.get("path", {}).values()},
    )


def _schema(wrapper: Wrapper, recorded: Schema) -> Schema:
    lists = [each for layout in reversed(wrapper.layouts) for each in (layout.rows, *layout.lists) if each]
    records = {each.name: Schema(types=frozenset({"array"}), items=_record(each.columns)) for each in lists}
    if wrapper.within:
        return replace(recorded, properties=recorded.properties | {"records": _object(records)})
    fields = _record(column for layout in wrapper.layouts for column in layout.fields)
    parts = {"title": STRING, "records": _object(records), "fields": fields, "text": STRING}
    embedded = recorded.properties.get("state", Schema()).properties
    state = {name: embedded[name] for layout in wrapper.layouts for name in layout.state if name in embedded}
    return replace(_object(parts | ({"state": _object(state)} if state else {})), required=frozenset(parts))


def _record(columns: Iterable[PageColumn]) -> Schema:
    return _object({column.name: _CELL for column in columns if column.name})


def _object(properties: dict[str, Schema]) -> Schema:
    return Schema(types=frozenset({"object"}), properties=properties)
