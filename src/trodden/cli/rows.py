"""The options for a list's rows, and making a call that has them."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from itertools import chain, islice
from typing import Any, get_args

import click

from trodden.cli import output
from trodden.cli.progress import progress
from trodden.engine.formats import Format
from trodden.model.errors import BadInput
from trodden.replay.call import DEFAULT_MAX_PAGES, MAX_PAGES_OF_ROWS, Call, row_query
from trodden.replay.result import Result
from trodden.service.calls import perform, stream
from trodden.store.workspace import Workspace

max_pages_option = click.option(
    "--max-pages",
    type=click.IntRange(1),
    help=f"Stop there.  [default: {DEFAULT_MAX_PAGES}, or {MAX_PAGES_OF_ROWS} for rows]",
)
where_option = click.option(
    "--where", multiple=True, metavar="CONDITION", help="Keep the rows that fit, e.g. 'hours>8' or 'title~bug'."
)


def row_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, which the command gets as `rows` and `form`."""

    @where_option
    @click.option("--sort", multiple=True, metavar="FIELD", help="Order the rows. -FIELD is descending.")
    @click.option("--limit", type=click.IntRange(0), metavar="N", help="Keep the first N rows.")
    @click.option("--count", is_flag=True, help="Give the number of rows.")
    @click.option("--format", "form", type=click.Choice(get_args(Format)), help="Print the rows alone, as they come.")
    @wraps(command)
    def with_rows(
        where: tuple[str, ...],
        sort: tuple[str, ...],
        limit: int | None,
        count: bool,
        form: Format | None,
        **others: Any,
    ) -> None:
        if others["as_json"] and form not in (None, "json"):
            raise BadInput(f"--json prints one JSON value, so it does not go with --format {form}.")
        rows = row_query(where, sort, limit, count, always=form is not None)
        command(rows=rows, form=None if count or others["as_json"] else form, **others)

    return with_rows


def run_call(workspace: Workspace, call: Call, form: Format | None) -> Result:
    """Make the call, showing its progress. With a format the rows are printed, and the result is without them."""
    with progress() as status:
        status("Waiting for the site" if call.route else "Looking for the answer")
        options = replace(call.options, on_page=lambda pages, rows: status(f"Page {pages:,}, {rows:,} rows"))
        if options.rows is None:
            return perform(workspace, replace(call, options=options))
        answer = stream(workspace, replace(call, options=options))
        if form is None:
            return answer.gathered()
        rows = iter(answer)
        first = list(islice(rows, 1))
        if first or answer.result.ok:  # A call that failed must not look like an empty list.
            output.print_rows(chain(first, rows), form)
        return answer.result
