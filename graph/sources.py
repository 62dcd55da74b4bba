"""Deciding where each input's value comes from when the caller gives none.

- A read keeps what never varied, starts at its first page, takes a page size or a sort order from the last recorded
  call, and leaves out a list's filters. A sign-in is sent as it was recorded.
- A write sends what its object or form holds now, and protocol. Nothing that a person typed or picked is repeated.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from trodden.content.names import names_an_id
from trodden.engine.body_errors import BLANKS
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, last_key
from trodden.engine.recipe import Input, InputSource, Pagination, Producer, is_within
from trodden.engine.templates import parameter_names
from trodden.graph.companions import companions_of
from trodden.graph.dependencies import recorded_values
from trodden.graph.objects import IF_MATCH
from trodden.model.route import WHOLE_BODY, FormField, Param, Route
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.words import split_words, word_set

type Decision = tuple[InputSource, Json]

_ACCEPT = ("header", "accept")
_SETTING_WORDS = word_set(
    "asc callback desc dir direction expand fields format include lang language limit locale offset order ordering "
    "page size sort timezone tz view"
)
_SUBJECT_WORDS = word_set("id key keyword keywords q query search slug term uid uuid")
_CHOSEN_HEADER = re.compile(r"name|slug|title|path|destination|^if-")
_PLACES = ("path", "query", "body", "header", "cookie")


@dataclass
class Sources:
    route: Route
    pagination: Pagination | None
    listed: set[JsonPath]
    """The slots that name an object of some list."""
    fetched: set[JsonPath]
    """The slots that a read hands out one value for."""
    current: dict[JsonPath, Producer] = field(default_factory=dict)
    """The slots whose value the object has."""
    has_form: bool = False

    def inputs(self) -> Iterator[Input]:
        """Every parameter and every field inside one, without names or producers."""
        for param in sorted(self.route.params, key=lambda each: _PLACES.index(each.place)):
            slot, required = (param.place, param.name), param.required or param.place == "path"
            first, *inner = self._inputs(param, slot, param.schema, required=required, within=())
            companions = companions_of(self.route, param) if first.source == "optional" else ()
            yield replace(
                first, json_encoded=param.json_encoded, rison_encoded=param.rison_encoded, companions=companions
            )
            yield from inner

    def _inputs(self, param: Param, slot: JsonPath, schema: Schema, *, required: bool, within: JsonPath) -> list[Input]:
        is_record = bool(schema.properties)
        is_boxed = required and self._is_one_argument(slot)
        source, value = ("constant", [{}]) if is_boxed else self._decide(param, slot, schema, required=required)
        # What is inside an optional object, or a list, is needed only once the caller gives a part of it.
        scope = within if is_boxed or (is_record and source == "constant" and value == {}) else slot
        holder, fields = (slot, schema) if is_record else ((*slot, EACH_ITEM), schema.items or UNKNOWN)
        inner = [
            each
            for key, child in fields.properties.items()
            for each in self._inputs(param, (*holder, key), child, required=key in fields.required, within=scope)
        ]
        if source == "current":
            inner = [Input("", each.slot) for each in inner]
        kept = {each.source for each in inner if each.within == within} - {"optional"}
        if is_record and scope == within and kept == {"filter"}:
            source, value = "optional", None  # Its only fields are filters, which are left out.
        return [Input("", slot, source, value, within), *inner]

    def _is_one_argument(self, slot: JsonPath) -> bool:
        """Whether a read's whole body is a list round one object, as a procedure's arguments by position are."""
        recorded = recorded_values(self.route, slot) if slot == ("body", WHOLE_BODY) else []
        are_boxed = all(isinstance(each, list) and [*map(type, each)] == [dict] for each in recorded)
        return self.route.role == "read" and bool(recorded) and are_boxed

    def _decide(self, param: Param, slot: JsonPath, schema: Schema, *, required: bool) -> Decision:
        route = self.route
        if slot in self.current and self.current[slot].place == "cell":
            return "current", None
        if self.has_form and param.field and param.field.type != "submit" and route.role == "write":
            return _for_a_control(param, param.field, slot)
        if self.has_form and param.field and not required and route.role == "write":
            return _for_one_of_several_buttons(route, param.name, param.field)
        automatic = next((each for each in route.automatic if each.slot.path == slot), None)
        if automatic and (required or not route.seen):
            return automatic.source, automatic.value
        if slot in self.current:
            return "current", None
        recorded = recorded_values(route, slot)
        never_varied = recorded[0] if recorded and all(each == recorded[0] for each in recorded) else None
        constant = param.default if len(slot) == 2 else never_varied
        if slot[0] == "header":
            return self._header(slot, constant, recorded, required=required)
        if not required:
            return "optional", None
        if original := self._original_of(slot):
            return "copied", list(original)
        if schema.properties:
            return "constant", None if "null" in schema.types and route.role == "read" else {}
        if route.role == "sign_in":
            if slot in self.fetched and not self.has_form:
                return "fetched", None
            value = recorded[-1] if recorded else constant
            return ("constant", value) if recorded or value is not None else ("form" if param.field else "caller", None)
        if route.role == "read":
            return self._for_a_read(slot, schema, constant, recorded)
        return self._for_a_write(param, slot, constant, recorded)

    def _header(self, slot: JsonPath, constant: Json, recorded: list[Json], *, required: bool) -> Decision:
        """A header says how the app's own client talks, even if a page load or two went without it."""
        if slot == _ACCEPT:  # Where a route answers with JSON or with markup as asked, JSON is the data.
            accepted = max(recorded if required else (), key=lambda each: "json" in str(each), default=constant)
            return ("constant", accepted) if accepted else ("optional", None)
        if self.pagination and slot == self.pagination.slot and recorded:
            return "constant", min(recorded, key=lambda each: (len(each), each))  # The range of the first rows.
        if slot == IF_MATCH and constant == "*":
            return "constant", constant
        is_write = self.route.role == "write"
        if slot in self.fetched and (is_write or constant is None):
            return ("fetched" if required else "optional"), None
        if is_write and (slot in self.listed or _CHOSEN_HEADER.search(slot[1]) or (constant is None and recorded)):
            return ("caller" if required else "optional"), None
        if constant is None and required and slot in self.listed:
            return "caller", None
        value = recorded[-1] if constant is None and recorded and required else constant
        return ("optional" if value is None else "recorded" if slot in self.fetched else "constant"), value

    def _for_a_read(self, slot: JsonPath, schema: Schema, constant: Json, recorded: list[Json]) -> Decision:
        pagination, blanks = self.pagination, [each for each in recorded if each in BLANKS]
        if pagination and slot == pagination.slot:
            if pagination.style in ("offset", "page"):
                return "constant", pagination.first
            return ("constant", blanks[0]) if blanks else ("optional", None)
        is_setting = self._is_setting(slot, schema)
        if constant is not None:
            narrows = constant not in BLANKS and not _words(slot) & _SETTING_WORDS and not self._sizes_pages(slot)
            return "recorded" if narrows or slot in self.fetched else "constant", constant
        if schema.types == {"null"} or (recorded and is_setting):
            return "constant", recorded[-1] if recorded else None
        if self._counts_calls(slot, recorded):
            return "constant", min(recorded, key=int)
        if slot[0] != "path":
            if blanks:  # The empty value with which the site's own pages ask for everything.
                return "constant", blanks[0]
            # A pulled route comes with no values, so its settings are left to the site.
            if (pagination is not None if recorded else is_setting) and not self._is_subject(slot):
                return "filter", None
        return "fetched" if slot in self.fetched else "caller", None

    def _for_a_write(self, param: Param, slot: JsonPath, constant: Json, recorded: list[Json]) -> Decision:
        route = self.route
        if param.field and param.field.type == "submit":
            # The one button that was ever pressed is the action itself, and so is a form's only button.
            pressed = constant if route.seen else param.field.options[0][0] if len(param.field.options) == 1 else None
            return ("caller", None) if pressed is None else ("constant", pressed)
        if slot in self.fetched:
            return "fetched", None
        if self._names_an_object(slot) or names_an_id(last_key(slot)):
            is_left_blank = recorded and all(each in BLANKS for each in recorded) and _creates(route)
            return ("constant", recorded[0]) if is_left_blank else ("caller", None)
        if route.method == "PATCH" and slot[0] == "body" and route.encoding == "json" and "[]" not in slot:
            return "optional", None  # What a patch leaves out stays as it is.
        blanks = [each for each in recorded if each in BLANKS]
        # Nobody typed a blank, and a new object has nothing that it could wipe out.
        return ("constant", blanks[0]) if blanks and _creates(route) else ("caller", None)

    def _original_of(self, slot: JsonPath) -> JsonPath | None:
        """The earlier slot, of the same name or the path's last id, whose value every recorded call repeated here."""
        ours = [as_text(each) for each in recorded_values(self.route, slot)]
        earlier = [(place, slot[1]) for place in _PLACES[: _PLACES.index(slot[0])] if len(slot) == 2 and ours]
        if earlier and slot[1] == "id":
            earlier += [("path", name) for name in parameter_names(self.route.path)][-1:]
        return next((each for each in earlier if list(map(as_text, recorded_values(self.route, each))) == ours), None)

    def _names_an_object(self, slot: JsonPath) -> bool:
        return slot[0] == "path" or any(is_within(each, slot) for each in self.listed)

    def _is_subject(self, slot: JsonPath) -> bool:
        return self._names_an_object(slot) or slot in self.fetched or bool(_words(slot) & _SUBJECT_WORDS)

    def _is_setting(self, slot: JsonPath, schema: Schema) -> bool:
        # On one object a flag chooses how much is told of it. A name with no letters, such as `_`, defeats caches.
        is_switch = schema.types == {"boolean"} and self.pagination is None
        is_named_so = not _words(slot) or bool(_words(slot) & _SETTING_WORDS)
        return not self._is_subject(slot) and (is_switch or is_named_so or self._sizes_pages(slot))

    def _counts_calls(self, slot: JsonPath, recorded: list[Json]) -> bool:
        """Whether the page numbers its calls with it, and the answer says the number back, as with a table's `draw`."""
        echo = (self.route.success.schema if self.route.success else UNKNOWN).properties.get(last_key(slot), UNKNOWN)
        sent = set(map(as_text, recorded))
        are_counts = sent <= set(map(str, range(self.route.seen + 1))) and not sent <= {"0", "1"}
        return are_counts and echo.types == {"integer"} and not self._is_subject(slot)

    def _sizes_pages(self, slot: JsonPath) -> bool:
        return self.pagination is not None and slot == self.pagination.size


def _for_a_control(param: Param, control: FormField, slot: JsonPath) -> Decision:
    if control.repeats:
        return "copied", [param.place, control.repeats]
    if control.type == "flag":
        return ("constant", param.default) if param.default else ("caller" if param.required else "optional", None)
    return ("caller" if control.must_be_picked and len(slot) == 2 else "form"), None


def _for_one_of_several_buttons(route: Route, name: str, button: FormField) -> Decision:
    """The only one that a person pressed is the action. If they pressed several, the caller must choose from those."""
    pressed = {each for param in route.params if param.field for each in param.field.pressed}
    if name not in pressed or "" in pressed:
        return "optional", None
    return ("constant", button.options[0][0]) if len(pressed) == len(button.options) == 1 else ("form", None)


def _creates(route: Route) -> bool:
    """Whether it makes a new object: it said so, or it posts to a collection and answers with an id."""
    has_an_id = route.success is not None and "id" in route.success.schema.properties
    names_one = route.path.rstrip("/").endswith("}") or any(param.name == "id" for param in route.params)
    return route.method == "POST" and (201 in route.answers or (has_an_id and not names_one and "{" not in route.path))


def _words(slot: JsonPath) -> set[str]:
    return set(split_words(last_key(slot)))
