"""Printing. Results go to standard output, and progress and notes to standard error."""

import re
import sys
from collections.abc import Iterable, Sequence

import click
import msgspec

from trodden.engine.formats import Format, format_rows
from trodden.engine.jsonpath import Json
from trodden.model.encoding import encode_json
from trodden.sites.formatting import printable

_ACTS_ON_TERMINALS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

json_option = click.option(
    "--json", "--pretty", "as_json", is_flag=True, help="Print one indented JSON value, and nothing else."
)


def say(text: str = "") -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def print_json(value: object) -> None:
    """Print JSON. Characters that a terminal would act on are escaped, which leaves the values as they are."""
    text = msgspec.json.format(encode_json(value), indent=2).decode()
    click.echo(_escaped(text).encode())


def print_data(value: object) -> None:
    """Print a site's data: indented for a person, and on one line in a pipe, where each character may be paid for."""
    (print_json if sys.stdout.isatty() else print_json_line)(value)


def print_json_line(value: object) -> None:
    click.echo(_escaped(encode_json(value).decode()).encode())


def _escaped(json: str) -> str:
    return _ACTS_ON_TERMINALS.sub(lambda found: f"\\u{ord(found[0]):04x}", json)


def print_rows(rows: Iterable[Json], form: Format) -> None:
    """Print rows as they come. A site's text reaches a file as it is, and a terminal with nothing that it acts on."""
    is_read_by_a_person = form == "table" or sys.stdout.isatty()
    for text in format_rows(rows, form):
        if form in ("json", "ndjson"):
            text = _escaped(text)
        elif is_read_by_a_person:
            text = printable(text.replace("\r\n", "\n"))
        click.echo(text.encode(), nl=False)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console  # Here, because a command that prints JSON has no need of it.
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable("" if cell is None else str(cell))) for cell in row))
    # In a pipe a row stays on one line, for grep.
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
