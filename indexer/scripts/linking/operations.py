"""GraphQL operations as routes, each with the fragments that it needs from any script."""

from collections import Counter
from collections.abc import Collection, Iterator

from trodden.model.declared import Declared, SeenCall
from trodden.model.route import Param
from trodden.model.schema import Schema
from trodden.model.scripts import Definition, ScriptFindings

_SCALARS = {"Int": "integer", "Float": "number", "String": "string", "ID": "string", "Boolean": "boolean"}
_MAX_LIST_DEPTH = 4


def declared_operations(findings: ScriptFindings, seen: Collection[SeenCall]) -> Iterator[Declared]:
    operations = {each.name: each for each in sorted(findings.operations)}
    if (endpoint := _endpoint(operations, seen)) is None:
        return
    fragments = {each.name: each for each in sorted(findings.fragments)}
    for name, operation in operations.items():
        if document := _document(operation, fragments):
            yield Declared(
                provenance="script",
                method="POST",
                origin=endpoint[0],
                path=endpoint[1],
                operation=name,
                document=document,
                params=tuple(variable_param(each.name, each.type) for each in operation.variables),
                encoding="graphql",
                name=name,
            )


def variable_param(name: str, written_type: str, named: Schema | None = None) -> Param:
    """The parameter for a variable such as `$ids: [ID!]!`. An enum or an input object can be anything."""
    scalar = _SCALARS.get(written_type.strip("[]!"))
    schema = Schema(types=frozenset({scalar})) if scalar else named or Schema()
    for _ in range(min(written_type.count("["), _MAX_LIST_DEPTH)):
        schema = Schema(types=frozenset({"array"}), items=schema)
    return Param(place="body", name=name, schema=schema, required=written_type.endswith("!"))


def _endpoint(operations: dict[str, Definition], seen: Collection[SeenCall]) -> tuple[str, str] | None:
    """Where the scripts' operations were seen to go. A path that took just one is that operation's own."""
    known = [call for call in seen if call.operation in operations and call.operation not in call.path]
    calls = known or [call for call in seen if call.path.rstrip("/").endswith(("graphql", "gql"))]
    counts = Counter((call.origin, call.path) for call in calls)
    return min(counts, key=lambda each: (-counts[each], each), default=None)


def _document(operation: Definition, fragments: dict[str, Definition]) -> str:
    """An operation's text with its fragments. Empty while one is in a script that has not been seen."""
    needed: dict[str, Definition] = {}
    pending = list(operation.spreads)
    while pending:
        name = pending.pop()
        if name not in fragments:
            return ""
        if name not in needed:
            needed[name] = fragments[name]
            pending += fragments[name].spreads
    return "\n".join([operation.text, *(needed[name].text for name in sorted(needed))])
