"""Passing a query's conditions to the site, where the route has a filter of the field's name.

A name alone proves little: `author` may take an id where the rows show a name. So the site's answer counts only if it
bears the filter out, and the list is otherwise fetched without it.
"""

from dataclasses import replace
from typing import NamedTuple

from trodden.content.selectors import is_customary
from trodden.content.verbs import CHANGING
from trodden.engine.answers import Reply
from trodden.engine.binding import Draft
from trodden.engine.body_errors import BLANKS
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, last_key, values_at
from trodden.engine.paging import rows_path
from trodden.engine.query import RowQuery
from trodden.engine.recipe import Input
from trodden.engine.rows import Condition, cells
from trodden.graph.dependencies import recorded_values
from trodden.model.errors import BadInput
from trodden.model.route import Route, Selector, Slot
from trodden.model.words import split_words
from trodden.replay.inputs import checked, param_at

_MAY_BE_THE_FILTER = ("rejected", "not_found", "graphql_error", "rpc_error", "upstream_error", "schema_mismatch")


class _Filter(NamedTuple):
    slot: JsonPath
    value: Json
    is_known: bool
    """The site was seen to take this value, or its form offers it."""


class Pushdown:
    def __init__(self, route: Route, draft: Draft, query: RowQuery) -> None:
        self.query = query
        """What is left to apply to the rows."""
        inputs = {each: found for each in query.where if (found := _input_for(route, draft, each))}
        # A recorded value must not narrow what the caller asks about.
        asked_about = {each.slot for each in inputs.values() if each.source == "recorded"}
        self._draft = replace(draft, filled={slot: v for slot, v in draft.filled.items() if slot not in asked_about})
        filters = {each: _filter_for(route, wanted, each) for each, wanted in inputs.items() if each.operator == "="}
        by_slot = {found.slot: (condition, found) for condition, found in filters.items() if found}
        self._filters = dict(by_slot.values())

    def filtered(self) -> Draft:
        given = self._draft.given | {each.slot: each.value for each in self._filters.values()}
        return replace(self._draft, given=given, filled=dict(self._draft.filled))

    def unless_honoured(self, reply: Reply) -> Draft | None:
        """The request to send in its place, unless the reply to `filtered` bears the filters out."""
        if reply.problem and reply.problem.code not in _MAY_BE_THE_FILTER:
            return None
        path = None if reply.problem else rows_path(self._draft.recipe, reply.data)
        rows = [] if path is None else list(values_at(reply.data, (*path, EACH_ITEM)))
        unshown = [each for each in self._filters if not any(cells(row, each.column) for row in rows)]
        honoured = {
            condition: each
            for condition, each in self._filters.items()
            if not reply.problem and (each.is_known if condition in unshown else all(map(condition.holds, rows)))
        }
        is_borne_out, self._filters = honoured == self._filters, honoured
        # Where the rows do not show the field, the site's filter is all that there is to go by.
        left = (each for each in self.query.where if each not in honoured or each not in unshown)
        self.query = replace(self.query, where=tuple(left))
        return None if is_borne_out else self.filtered()


def _input_for(route: Route, draft: Draft, condition: Condition) -> Input | None:
    """The filter of the condition's name. `action=delete` picks rows of a log, and must never pick a route's action."""
    paging = draft.recipe.pagination
    may_act = is_customary(Selector(Slot("query", condition.column), "word"), ()) or condition.value.lower() in CHANGING
    if paging is None or may_act:
        return None
    taken = {paging.slot, paging.size, *(each.slot.path for each in route.selectors)}
    for each in draft.open_inputs("filter", "optional", "recorded", "constant"):
        is_protocol = each.source == "constant" and each.value not in BLANKS
        is_free = each.slot[0] in ("query", "body") and each.slot not in taken and not is_protocol
        if is_free and split_words(last_key(each.slot)) == split_words(condition.column):
            return each
    return None


def _filter_for(route: Route, wanted: Input, condition: Condition) -> _Filter | None:
    param = param_at(route, wanted.slot)
    offered = [value for value, _ in param.field.options] if param and param.field else []
    for value in (*recorded_values(route, wanted.slot), *offered):
        if as_text(value).casefold() == condition.value.casefold():
            return _Filter(wanted.slot, value, is_known=bool(condition.value))
    try:
        return _Filter(wanted.slot, checked(route, wanted, condition.value), is_known=False)
    except BadInput:
        return None
