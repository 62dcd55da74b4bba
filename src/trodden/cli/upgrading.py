"""trodden upgrade"""

import shlex
import subprocess
import sys
from pathlib import Path

import click

from trodden.cli.output import json_option, note, print_json, say
from trodden.cli.setup import install_skill, skill_in, skills_option
from trodden.config.installation import Command, Installation
from trodden.model.errors import TroddenError

_RESTART = "Restart any daemon, worker or MCP server: they run the old code. The next start may migrate the store."


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the commands, and run none.")
@skills_option
@json_option
def upgrade(dry_run: bool, skills: Path, as_json: bool) -> None:
    """Upgrade trodden from where it came, with the tool that installed it, and refresh an installed Agent Skill."""
    commands = Installation.current().upgrade_commands()
    if not dry_run:
        for command in commands:
            _run(command)
        if skill_in(skills).exists():
            note(f"The Agent Skill at {install_skill(skills)} is current.")
        note(f"Upgraded. {_RESTART}")
    if as_json:
        print_json({"commands": commands, "ran": not dry_run})
    elif dry_run:
        say("\n".join(map(shlex.join, commands)))


def _run(command: Command) -> None:
    note(f"$ {shlex.join(command)}")
    try:
        status = subprocess.run(command, stdout=sys.__stderr__, check=False).returncode
    except OSError as error:
        raise TroddenError(f"{command[0]} cannot be run: {error.strerror}. Put it on your PATH.") from None
    if status:
        raise TroddenError(f"{command[0]} exited with {status}. Mend what it says above, and upgrade again.")
