"""Comparing two fetches of a list: finding the field that tells rows apart, and pairing the rows by it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from msgspec import Struct

from trodden.content.names import secret_kind
from trodden.engine.exact import as_text
from trodden.engine.formats import flatten
from trodden.engine.jsonpath import Json

type Key = tuple[str, ...]
type _Cells = dict[str, str]

_ID_NAMES = ("id", "_id", "uuid", "guid")
_FIELDS_TRIED_IN_PAIRS = 12
_LINK = re.compile(r"(?:https?:/)?/\S+")
_QUERY_FIELD = re.compile(r"(?<=[?&])([\w.-]+)=[^&#\s\"]*")


class Difference(Struct, frozen=True):
    before: Json
    after: Json

    def changed_lines(self) -> list[str]:
        """Of a text of several lines, those that went and came, after `-` and `+`."""
        if not (isinstance(self.before, str) and isinstance(self.after, str) and "\n" in self.before + self.after):
            return []
        old, new = Counter(self.before.splitlines()), Counter(self.after.splitlines())
        return [f"{sign} {line}" for sign, lines in (("-", old - new), ("+", new - old)) for line in lines.elements()]


class ChangedRow(Struct, frozen=True):
    key: dict[str, Json]
    fields: dict[str, Difference]
    row: Json
    """As it is now."""


class Changes(Struct, frozen=True, kw_only=True):
    added: tuple[Json, ...] = ()
    changed: tuple[ChangedRow, ...] = ()
    removed: tuple[Json, ...] = ()
    key: Key = ()
    """The fields by which rows were paired. Without any, a row that changed is one removed and one added."""

    @property
    def is_empty(self) -> bool:
        return not (self.added or self.changed or self.removed)


def compare(before: Sequence[Json], after: Sequence[Json], *, key: Key = (), ignored: Sequence[str] = ()) -> Changes:
    """What became of the rows. Their order does not count, and neither do the ignored fields and all inside them."""
    old, new = ([_cells(row, ignored) for row in rows] for rows in (before, after))
    key = key or _find_key(old, new)
    # Rows that are the same are paired first, so that a key which repeats invents no change.
    gone, came = _unpaired(old, new), _unpaired(new, old)
    partners = {_identity(old[index], key): index for index in gone} if key else {}
    added, changed = [], []
    for index in came:
        if (partner := partners.pop(_identity(new[index], key), None)) is None:
            added.append(after[index])
            continue
        del gone[partner]
        was, now = flatten(before[partner]), flatten(after[index])
        names = [name for name in new[index] | old[partner] if old[partner].get(name) != new[index].get(name)]
        fields = {name: Difference(was.get(name), now.get(name)) for name in names}
        changed.append(ChangedRow({name: now.get(name) for name in key}, fields, after[index]))
    return Changes(added=tuple(added), changed=tuple(changed), removed=tuple(before[each] for each in gone), key=key)


def _cells(row: Json, ignored: Sequence[str]) -> _Cells:
    """A row's values as text. Null is like a field that is left out."""
    inside = tuple(f"{name}." for name in ignored)
    flat = flatten(row).items()
    return {
        name: _untokened(as_text(cell)) for name, cell in flat if not (cell is None or f"{name}.".startswith(inside))
    }


def _untokened(text: str) -> str:
    """A link's nonce is new with every login, and no news."""
    return _QUERY_FIELD.sub(lambda field: field[1] if secret_kind(field[1]) else field[0], text)


def _unpaired(rows: list[_Cells], others: list[_Cells]) -> dict[int, None]:
    """In order, the indexes of the rows that have no twin among the others."""
    twins = Counter(frozenset(row.items()) for row in others)
    unpaired: dict[int, None] = {}
    for index, row in enumerate(rows):
        twins[same := frozenset(row.items())] -= 1
        if twins[same] < 0:
            unpaired[index] = None
    return unpaired


def _identity(row: _Cells, key: Key) -> tuple[str | None, ...]:
    return tuple(map(row.get, key))


def _find_key(old: list[_Cells], new: list[_Cells]) -> Key:
    """Of the fields that are unique in both lists, the id, or else the one under which the other such fields agree.

    Take `rank`, `title` and `link`, and a new row at the top. Paired by `rank` no title agrees, and by `link` all do.
    """
    names = list((new or old or [{}])[0])
    keys = _unique(((name,) for name in names), old, new)
    keys = keys or _unique(combinations(names[:_FIELDS_TRIED_IN_PAIRS], 2), old, new)
    telling, is_short = {name for key in keys for name in key}, min(len(old), len(new)) < 2
    first_link = next((key for key in keys if all(_LINK.fullmatch(row[key[0]]) for row in old + new)), None)

    def merit(key: Key) -> tuple[bool, bool, int, bool]:
        earlier = {_identity(row, key): row for row in old}
        pairs = [(partner, row) for row in new if (partner := earlier.get(_identity(row, key)))]
        compared = telling.difference(key) if _numbers_the_rows(key, old, new) else telling
        agreement = sum(was[name] == now[name] for was, now in pairs for name in compared)
        is_id = len(key) == 1 and key[0].lower() in _ID_NAMES and (is_short or bool(pairs))
        # In a list of one every field is unique, and agreement shows nothing.
        return is_id, is_short and key == first_link, agreement, key == first_link

    return max(keys, key=merit, default=())


def _unique(keys: Iterable[Key], *lists: list[_Cells]) -> list[Key]:
    def tells_apart(key: Key, rows: list[_Cells]) -> bool:
        identities = {_identity(row, key) for row in rows}
        return len(identities) == len(rows) and all(all(identity) for identity in identities)

    return [key for key in keys if all(tells_apart(key, rows) for rows in lists)]


def _numbers_the_rows(key: Key, *lists: list[_Cells]) -> bool:
    return all(row[key[0]].strip("#.") == str(place) for rows in lists for place, row in enumerate(rows, 1))
