"""The things that an answer shows: rows and objects, with their names and ids."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from trodden.content.names import names_an_id, secret_kind
from trodden.content.spelling import id_kind
from trodden.engine.jsonpath import EACH_VALUE, Json, values_at, with_map_as_rows
from trodden.lookup.inputs import scope_key
from trodden.lookup.sources import Source, types_of
from trodden.lookup.words import Words, nouns
from trodden.model.words import word_set

NAMING = word_set("email label name subject summary title")


class Thing(Struct, frozen=True):
    names: tuple[str, ...]
    """The most telling first."""
    kinds: frozenset[str]
    ids: dict[str, Json]
    """By key: `flow run.id` for a field, or the template of a link up to the parameter."""
    scope: dict[str, Json] = {}
    """What else it takes to say which one is meant, such as the owner of a repository."""
    route: str = ""
    """The route that its link leads to."""
    is_label: bool = False
    """It is a tab or a filter of that route."""
    is_unlinked: bool = False
    """It is a row of a page, which may only mention a thing that is found elsewhere."""

    @property
    def is_in_query(self) -> bool:
        """A link's query says which it is."""
        return any("?" in key for key in self.ids)


def things_in(source: Source, answer: Json, scope: dict[str, Json]) -> Iterator[Thing]:
    """The source's rows, or its object. `scope` is what the call was about."""
    if source.rows_path != source.path:
        answer = with_map_as_rows(answer, source.path[:-1])
    rows = values_at(answer, source.rows_path)
    return filter(None, (thing_of(source, row, scope) for row in rows))


def thing_of(source: Source, row: Json, scope: dict[str, Json]) -> Thing | None:
    fields = dict(_fields(flat := _flat(row, source), source.kind[-1:]))
    own = {key: value for key, value in fields.items() if source.is_own(key)}
    texts = {key: "/".join(value) if isinstance(value, list) else str(value) for key, value in own.items()}
    ranked = sorted(texts, key=lambda key: (NAMING.isdisjoint(nouns(key)), id_kind(texts[key]) is not None))
    names = tuple(dict.fromkeys((*full_name(fields), *(texts[key] for key in ranked))))
    kinds = {*source.kind[-1:], *(types_of(row) if isinstance(row, dict) else ())}
    ids = {f"{' '.join(source.kind)}.{key}": value for key, value in own.items()}
    others = {scope_key(key): value for key, value in fields.items() if key not in own}
    others |= {scope_key(key): flat[key] for key in source.references if type(flat.get(key)) in (str, int)}
    return Thing(names, frozenset(kinds), ids, scope | others) if ids else None


def things_in_rows(page: Source, data: Json) -> Iterator[Thing]:
    """The rows of a page's main list, named by the first column in which each has a text of its own."""
    rows = max((each or () for each in values_at(data, ("records", EACH_VALUE))), key=len, default=())
    kind = " ".join(page.kind or sorted(page.other_kinds)[:1])
    keys = [key for key in sorted(rows[0], key=lambda key: key not in NAMING) if _names_rows(key, rows)] if rows else []
    for row in rows if keys and kind else ():
        key = "id" if row.get("id") else keys[0]
        yield Thing((row[keys[0]],), frozenset(page.kinds), {f"{kind}.{key}": row[key]}, is_unlinked=True)


def _names_rows(key: str, rows: Sequence[dict[str, Json]]) -> bool:
    texts = {cell for row in rows if isinstance(cell := row.get(key), str) and cell[:1].isalpha() and "://" not in cell}
    return len(texts) == len(rows) > 1 - (key in NAMING) and not any(map(id_kind, texts))


def kind_in(key: str) -> str:
    """The `run` of `flow run.id`."""
    return key.partition(".")[0].rpartition(" ")[2]


def full_name(row: dict[str, Json]) -> list[str]:
    """A person's name, if the row has it in two parts."""
    by_key = {"".join(nouns(key)): cell for key, cell in row.items() if cell}
    pairs = (("firstname", "lastname"), ("givenname", "familyname"))
    return [f"{by_key[first]} {by_key[last]}" for first, last in pairs if first in by_key and last in by_key]


def _flat(row: Json, source: Source) -> dict[str, Json]:
    """A row with the fields of the objects that only group its own, as `attributes` or `info` do."""
    if not isinstance(row, dict):
        return {"name": row} if isinstance(row, str) else {}
    groups = filter(source.is_a_group, row)
    return {
        name: v for key in groups if isinstance(row[key], dict) for name, v in _flat(row[key], source).items()
    } | row


def _fields(row: dict[str, Json], kind: Words) -> Iterator[tuple[str, Json]]:
    """The fields that could name something. An id may be an object, as `{"key": {"path": ["a", "b"]}}` is."""
    for key, value in row.items():
        is_its_name = nouns(key) == kind and isinstance(value, str)
        is_naming = is_its_name or names_an_id(key) or NAMING.intersection(nouns(key)[-1:])
        if not is_naming or secret_kind(key) or key[:2] == "__":
            continue
        if isinstance(value, dict):
            parts = [each for name, each in value.items() if name[:2] != "__"]
            value = parts[0] if len(parts) == 1 else None
        is_path = isinstance(value, list) and all(isinstance(each, str) for each in value)
        if value not in ("", [], None) and (is_path or type(value) in (str, int)):
            yield key, value
