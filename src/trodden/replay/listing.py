"""The rows of an answer's list, fetched a page at a time and passed through the caller's query."""

from collections.abc import Generator, Iterable, Iterator

from msgspec.structs import replace

from trodden.engine.answers import Reply
from trodden.engine.binding import Draft
from trodden.engine.errors import InvalidInput, Problem
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, values_at
from trodden.engine.paging import Pager, rows_path
from trodden.engine.protocols import has_an_id
from trodden.engine.query import RowQuery, Selection
from trodden.engine.recipe import Recipe
from trodden.model.encoding import encode_json
from trodden.model.errors import BadInput, TooLarge
from trodden.replay.call import CallOptions
from trodden.replay.masking import shown_of, token_mask
from trodden.replay.result import Pages, Result
from trodden.replay.select import read_paths, select
from trodden.replay.session import WorkspaceSession

MAX_LIST_BYTES = 64 * 1024 * 1024

_WHY_PARTIAL = {
    "bound": "Paging stopped at its bound. Raise --max-pages, or narrow the list.",
    "loop": "The site repeated a page.",
    "unknown": "The site shows signs of more, and no way to the next page is known. Record a visit that turns a page.",
}


class RowStream:
    """Iterate over it once, for a call's rows as they come. Pages are fetched only as their rows are asked for.

    Then look at `result`: unless it is `ok`, the rows were only a part of the list, or the call failed.
    """

    def __init__(self, rows: Generator[Json, None, Result]) -> None:
        self._rows = rows
        self._result: Result | None = None

    def __iter__(self) -> Iterator[Json]:
        self._result = yield from self._rows

    @property
    def result(self) -> Result:
        """Its data is None, or the number of rows where a count was asked for."""
        if self._result is None:
            raise RuntimeError("A stream has a result only once its rows have been read.")
        return self._result

    def close(self) -> None:
        """Stop before the end."""
        self._rows.close()

    def gathered(self) -> Result:
        """The result, with the rows as its data."""
        rows, size = list[Json](), 0
        for row in self:
            rows.append(row)
            if (size := size + len(encode_json(row))) > MAX_LIST_BYTES:
                self.close()
                raise TooLarge(f"The rows take over {MAX_LIST_BYTES >> 20} MB. Narrow them, or stream with --format.")
        has_rows = bool(rows) or (self.result.ok and self.result.data is None)
        return replace(self.result, data=rows) if has_rows else self.result


class KeptRows:
    """Applies a call's query and `select` to the rows of a list that lies at `path`, and tells what came of it."""

    def __init__(self, rows: Iterable[Json], path: JsonPath, options: CallOptions, like: Json = None) -> None:
        self._query, self._count = options.rows or RowQuery(), 0
        # `items[].id` means the same as `id`.
        paths = read_paths(options.select).items()
        self._paths = {text: keys[len(path) :] if keys[: len(path)] == path else keys for text, keys in paths}
        self._selection = Selection(self._query, rows, like, [".".join(keys) for keys in self._paths.values() if keys])

    def __iter__(self) -> Iterator[Json]:
        try:
            for row in self._selection:
                self._count += 1
                if not self._query.count:
                    yield select(row, self._paths)[0] if self._paths else row
        except InvalidInput as error:
            raise BadInput(str(error)) from None

    def told_in(self, result: Result) -> Result:
        """The result with the count in the place of its data. A part of a list has no count."""
        unjudged = {condition: rows for condition, rows in self._selection.unjudged.items() if rows}
        warnings = (
            f"{each} left out {rows:,} rows whose {each.column} is not a plain number or date, and cannot be compared."
            for each, rows in unjudged.items()
        )
        result = replace(result, select_missing=(), warnings=(*result.warnings, *warnings))
        if unjudged and not self._count:
            raise BadInput(result.warnings[-1])
        return replace(result, data=self._count if self._query.count and result.ok else None)


class Listing:
    """Iterate over it once, for the rows that the caller wants of a read whose first page has come."""

    def __init__(
        self, session: WorkspaceSession, draft: Draft, first: Reply, options: CallOptions, *, is_streamed: bool
    ) -> None:
        self.problem: Problem | None = None
        self._is_paging = False
        self._session, self._options, self._is_streamed = session, options, is_streamed
        self._pager = Pager(session, draft, first, options.page_bound)
        path = list_path(draft.recipe, first.data)
        rows = [session.vault.mask()(shown_of(first))] if path is None else self._paged_rows()
        self._kept = KeptRows(rows, path or (), options, None if path is None else _row_shape(draft.recipe, path))

    def __iter__(self) -> Iterator[Json]:
        return iter(self._kept)

    @property
    def pages(self) -> Pages:
        return Pages(self._pager.fetched, "enough" if self._is_paging else self._pager.stopped)

    def told_in(self, result: Result) -> Result:
        return self._kept.told_in(replace(result, complete=self.problem is None))

    def _paged_rows(self) -> Iterator[Json]:
        count, self._is_paging = 0, True
        for reply, rows in self._pager:
            count += len(rows)
            self._options.on_page(self._pager.fetched, count)
            yield from self._session.vault.mask()(token_mask(reply)(rows))
            if self._is_streamed:
                self._session.restart_clock()
        self._is_paging = False
        self.problem = None if self._pager.stopped == "end" else incomplete(self._pager, count)


def list_path(recipe: Recipe, data: Json) -> JsonPath | None:
    """Where an answer's main list is. None for an answer that is one object, which then is the only row."""
    if isinstance(data, list):
        return ()
    path = rows_path(recipe, data)
    if recipe.pagination:
        return (recipe.pagination.rows or ()) if path is None else path
    is_an_object = isinstance(data, dict) and has_an_id(data)
    holds_objects = path is not None and all(isinstance(row, dict) for row in values_at(data, (*path, EACH_ITEM)))
    return path if holds_objects and not is_an_object else None


def incomplete(pager: Pager, rows: int) -> Problem:
    """Why a list that did not reach its end is not whole."""
    cause = pager.problem
    code = cause.code if cause and cause.code != "not_found" else "incomplete"
    why = cause.message if cause else _WHY_PARTIAL[pager.stopped]
    return Problem(code, f"The list is not whole: {rows:,} rows came. {why}", cause.retry_after if cause else None)


def _row_shape(recipe: Recipe, path: JsonPath) -> Json:
    shape = recipe.success.shape
    for key in path:
        shape = shape.get(key, shape.get(f"{key}?")) if isinstance(shape, dict) else None
    return shape
