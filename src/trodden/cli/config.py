"""trodden config"""

import click

from trodden.cli.output import json_option, print_json, print_table, say
from trodden.config.settings import no_such_setting
from trodden.engine.jsonpath import Json
from trodden.store.preferences import change_settings, load_settings
from trodden.store.workspace import open_workspace


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def config(context: click.Context, as_json: bool) -> None:
    """Read and change this workspace's settings."""
    if context.invoked_subcommand is None:
        context.invoke(get, as_json=as_json)


@config.command()
@click.argument("name", required=False)
@json_option
def get(name: str | None, as_json: bool) -> None:
    """Print one setting, or all of them."""
    values = load_settings(open_workspace()).shown()
    if name is None:
        _print_settings(values, as_json=as_json)
    elif name not in values:
        raise no_such_setting()
    elif as_json:
        print_json(values[name])
    else:
        say(_spell(values[name]))


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("value")
@json_option
def set_(name: str, value: str, as_json: bool) -> None:
    """Change a setting. A list is given with commas, and '' empties it.

    \b
      trodden config set publish_domain_blacklist bank.example,intranet.example
      trodden config set telemetry false
    """
    workspace = open_workspace()
    before, after = load_settings(workspace).shown(), change_settings(workspace, {name: value}).shown()
    _print_settings({key: now for key, now in after.items() if key == name or now != before[key]}, as_json=as_json)


def _print_settings(values: dict[str, Json], *, as_json: bool) -> None:
    if as_json:
        print_json(values)
    else:
        print_table(["Setting", "Value"], [(name, _spell(value)) for name, value in values.items()])


def _spell(value: Json) -> str:
    if isinstance(value, tuple):
        return ",".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)
