"""An index of the values that answers produced. Only those that some request sent are kept, which bounds memory."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trodden.content.names import names_a_cursor, names_an_id, secret_kind, stems, subject_words
from trodden.engine.jsonpath import EACH_ITEM, EACH_KEY, WILDCARDS, Json, JsonPath, last_key
from trodden.indexer.extract.observed import ObservedCall
from trodden.indexer.scripts.patterns import Patterns
from trodden.model.edges import Source
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.words import split_words

MAX_OUTPUTS_PER_VALUE = 60
DISTINCTIVE_LENGTH = 8
_PAGES_OF_A_MENU = 3
_BUILD_NAME = re.compile(r"(?i:build|deployment|release)_?(?i:id|hash)")
_BUILD = re.compile(rf"""\b({_BUILD_NAME.pattern})\\?["']?\s*[:=]\s*\\?["']([\w.-]{{6,80}})""".encode())
_MAY_NAME_A_BUILD = Patterns(*(word + rb"_?(?:id|hash)" for word in (b"build", b"deployment", b"release")))


class Output(NamedTuple):
    """The place in an answer that held a value."""

    producer: ObservedCall
    source: Source
    identifies: bool
    """The producer lists objects, and the value is what tells one of them from the rest."""
    beside_an_id: bool = False
    """Those objects also have a field that is called just `id`."""

    @property
    def name(self) -> str:
        return last_key(self.source.path)

    @property
    def is_id(self) -> bool:
        return self.identifies or names_an_id(self.name)

    @property
    def names_a_build(self) -> bool:
        return self.producer.kind == "page" and len(self.source.path) == 1 and bool(_BUILD_NAME.fullmatch(self.name))

    def subject(self) -> list[str]:
        """What kind of thing the value belongs to: `dag` for `dags[].id`, and `user` for `[].id` of `/users`."""
        keys = [step for step in self.source.path if step not in WILDCARDS]
        is_deep = len(keys) >= 3 and keys[0] != "records"
        says_it_itself = is_deep or (self.producer.kind == "page" and subject_words(keys[-1:]))
        return subject_words(keys[-3:]) + ([] if says_it_itself else subject_words([self.producer.subject()]))


class OutputIndex:
    def __init__(self) -> None:
        self._by_value: dict[str, dict[tuple[str, Source], Output]] = {}
        self._issue_keys: set[str] = set()

    def want(self, values: Iterable[str]) -> None:
        for value in values:
            if value and value not in self._by_value:
                self._by_value[value] = {}

    def add(self, value: str, output: Output) -> None:
        known = self._by_value.get(value)
        if known is None:
            return
        spot = (output.producer.key, output.source)
        earlier = known.get(spot)
        if output.producer.order < earlier.producer.order if earlier else len(known) < MAX_OUTPUTS_PER_VALUE:
            known[spot] = output

    def add_column(self, producer: ObservedCall, path: JsonPath, values: Sequence[Json]) -> None:
        if len(values) == 1 and secret_kind(last_key(path)) in ("token", "refresh_token", "csrf"):
            self._issue_keys.add(producer.key)
        wanted = self._by_value.keys() & map(str, values)
        if not wanted:
            return
        row = _row_schema(producer.answer.schema, path)
        beside_an_id = "id" in row.properties and path[-1] != "id"
        output = Output(
            producer, Source("body", path), _identifies(path, values, row, producer.subject()), beside_an_id
        )
        name = output.name
        # Short values are everywhere, so they count only under a name that says what they are for.
        is_named = output.is_id or names_a_cursor(name) or secret_kind(name) or path[:1] == ("hidden",)
        for value in wanted:
            if is_named or len(value) >= DISTINCTIVE_LENGTH:
                self.add(value, output)

    def add_builds(self, producer: ObservedCall, html: bytes) -> None:
        """Add the id that a page's script gives the present deployment, which is no part of the page's data."""
        for name, value in _BUILD.findall(html) if _MAY_NAME_A_BUILD.search(html.lower()) else ():
            self.add(value.decode(), Output(producer, Source("body", (name.decode(),)), identifies=False))

    def before(self, consumer: ObservedCall, value: str) -> list[Output]:
        """Where the value came from, earliest first."""
        known = self._by_value.get(value, {}).values()
        earlier = (each for each in known if each.producer.order < consumer.order and not _is_in_a_menu(each, known))
        return sorted(earlier, key=lambda each: (each.producer.order, each.source))

    def issues_keys(self, producer: ObservedCall) -> bool:
        return producer.kind == "api" and producer.key in self._issue_keys


def _is_in_a_menu(output: Output, known: Iterable[Output]) -> bool:
    """A list in the state of page after page is the site's navigation, and not its data."""
    is_listed_in_state = output.identifies and output.producer.kind == "page" and output.source.path[:1] == ("state",)
    return is_listed_in_state and sum(each.source == output.source for each in known) >= _PAGES_OF_A_MENU


def _row_schema(schema: Schema, path: JsonPath) -> Schema:
    """That of the objects in the last list on the path."""
    row = UNKNOWN
    for step in path:
        child = schema.items if step == EACH_ITEM else schema.properties.get(step, schema.values)
        schema = child or UNKNOWN
        if step in WILDCARDS and schema.properties:
            row = schema
    return row


def _identifies(path: JsonPath, values: Sequence[Json], row: Schema, producer_subject: str) -> bool:
    """Whether the column is the rows' own id: of `runs[]`, the `id` or `run_id`, but not the `dag_id` or `owner.id`."""
    lists = [index for index, step in enumerate(path) if step in WILDCARDS]
    if not lists:
        return False
    if lists[-1] == len(path) - 1:
        if path[-1] == EACH_KEY or len(lists) == 1:
            is_one_id = split_words(last_key(path))[-1:] in (["path"], ["key"])
            return path[-1] == EACH_KEY or (path[-1] == EACH_ITEM and isinstance(values[0], str) and not is_one_id)
        lists.pop()  # An id may itself be a list, such as `assets[].key.path[]`.
    elif 2 * len(set(values)) < len(values) and len(lists) == 1:
        return False
    list_path, field_path = path[: lists[-1]], [step for step in path[lists[-1] :] if step not in WILDCARDS]
    listed = subject_words([last_key(list_path)]) or subject_words([producer_subject])
    all_differ = len(set(values)) == len(values) > 1
    if len(field_path) == 1 and [*stems(field_path[0])] == listed[-1:] and isinstance(values[0], str):
        return all_differ  # A list of nodes may have each one's name under `node`.
    if not field_path or not names_an_id(field_path[-1]):
        return False
    is_qualified = all(str(value).count("/") == 1 for value in values)  # As a `full_name` of `ann/notes` is.
    said = [word for word in subject_words(field_path) if not (is_qualified and word == "full")]
    if len(field_path) == 2 and all_differ and not any(map(names_an_id, row.properties)):
        return True  # The row only wraps the object, as in `hits[].product.sku`.
    return not said or said[-1] in listed[-1:] or (all_differ and set(said) <= set(listed))
