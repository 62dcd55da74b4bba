"""trodden backup, restore and rekey"""

from pathlib import Path

import click

from trodden.cli.output import json_option, note, print_json, say
from trodden.sites.formatting import counted
from trodden.store import backup as backups
from trodden.store.rotation import rotate_key
from trodden.store.wallet import key_source
from trodden.store.workspace import open_store


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Write every workspace to FILE, still sealed. The daemon and the workers may go on running."""
    store = open_store()
    about = backups.back_up(store, file)
    if as_json:
        print_json(about)
    else:
        say(f"Wrote {counted(about.rows, 'row')} to {file}.")
    note(
        f"It can be restored only with the wallet key, {key_source(store.environment)}. Keep a copy of that elsewhere."
    )


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Fill an empty store from the backup in FILE. Put the wallet key that sealed it in place first."""
    about = backups.restore(open_store(), file)
    if as_json:
        print_json(about)
    else:
        say(f"Restored {counted(about.rows, 'row')} from {file}.")


@click.command()
@json_option
def rekey(as_json: bool) -> None:
    """Replace the wallet key, and seal everything again.

    Where TRODDEN_WALLET_KEY is set, give the new key in TRODDEN_NEW_WALLET_KEY.
    """
    rotation = rotate_key(open_store())
    if as_json:
        print_json(rotation)
    else:
        say(f"Sealed {counted(rotation.sealed_values, 'value')} under the new key.")
    if rotation.old_key_file:
        note(f"The old key is in {rotation.old_key_file}. Only earlier backups need it; remove it when they are gone.")
    else:
        note("Set TRODDEN_WALLET_KEY to the new key everywhere.")
    note("Start the daemon and the workers again, if they are running.")
