"""trodden health"""

import sys

import click

from trodden.cli.output import json_option, print_json, print_table
from trodden.service.health import check_health
from trodden.store.workspace import open_store


@click.command()
@json_option
def health(as_json: bool) -> None:
    """Check the store, the workers and this machine. If something is broken it says how to mend it, and exits 1."""
    found = check_health(open_store())
    if as_json:
        print_json(found)
    else:
        print_table(["Check", "State", "Detail"], [(check.name, check.state, check.detail) for check in found.checks])
    sys.exit(1 if found.status == "broken" else 0)
