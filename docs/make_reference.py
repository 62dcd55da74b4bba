"""Writes reference.md from the commands, the daemon's OpenAPI document and the MCP tools."""

from collections.abc import Iterator
from pathlib import Path

import click

from trodden.cli import SECTIONS, cli
from trodden.config.settings import Environment
from trodden.mcp.learn_tools import learn_from_files
from trodden.mcp.servers import workspace_tools
from trodden.server.app import create_app
from trodden.server.options import Options
from trodden.store.workspace import Store

PAGE = Path(__file__).with_name("reference.md")


def reference() -> str:
    head = "# Reference\n\n`python -m docs.make_reference` writes this page. Commands take `--json` and `--help`."
    return "\n".join([head, *_commands(), *_routes(), *_tools()]) + "\n"


def _commands() -> Iterator[str]:
    context = click.Context(cli, info_name="trodden")
    for title, names in SECTIONS.items():
        yield f"\n## Commands: {title.lower()}"
        for name in names:
            yield from _command(cli.get_command(context, name), name, context)


def _command(command: click.Command, name: str, parent: click.Context) -> Iterator[str]:
    context = click.Context(command, info_name=name, parent=parent)
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
    yield f"\n### `{usage}`\n\n{_first_paragraph(command.help)}"
    options = [each.get_help_record(context) for each in command.params if isinstance(each, click.Option)]
    if rows := [_row(f"`{flags}`", about) for flags, about in filter(None, options) if not flags.startswith("--json")]:
        yield from ("\n| Option | |\n| --- | --- |", *rows)
    for child_name, child in getattr(command, "commands", {}).items():
        yield from _command(child, child_name, context)


def _routes() -> Iterator[str]:
    yield "\n## REST\n\n| Route | | Key |\n| --- | --- | --- |"
    for path, operations in create_app(Store(Environment(home=Path())), Options()).openapi()["paths"].items():
        for method, operation in operations.items():
            yield _row(f"`{method.upper()} {path}`", operation["summary"], "yes" if operation["security"] else "no")


def _tools() -> Iterator[str]:
    yield "\n## MCP tools\n\n| Tool | Arguments | |\n| --- | --- | --- |"
    for name, tool in workspace_tools(learn_from_files).items():
        arguments = ", ".join(tool.definition.input_schema["properties"])
        yield _row(f"`{name}`", arguments, _first_paragraph(tool.definition.description))


def _first_paragraph(text: str | None) -> str:
    return " ".join((text or "").partition("\n\n")[0].split())


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(reference())
