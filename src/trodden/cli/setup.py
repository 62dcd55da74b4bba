"""trodden setup"""

import os
import sys
from importlib.resources import files
from pathlib import Path

import click

from trodden.cli.output import json_option, note, print_json, print_table, say
from trodden.engine.jsonpath import Json
from trodden.model.errors import BadInput
from trodden.service.health import check_health
from trodden.store.workspace import open_store

skills_option = click.option(
    "--skills",
    type=click.Path(file_okay=False, path_type=Path),
    default="~/.claude/skills",
    show_default=True,
    help="The folder in which your agent looks for skills.",
)


@click.command()
@skills_option
@json_option
def setup(skills: Path, as_json: bool) -> None:
    """Check this machine, install the Agent Skill, and print the MCP configuration. No agent's settings are changed."""
    store = open_store()
    health, skill = check_health(store), install_skill(skills)
    configuration = _configuration(store.environment.home)
    if as_json:
        print_json({"health": health, "skill": str(skill), "mcp": configuration})
    else:
        print_table(["Check", "State", "Detail"], [(check.name, check.state, check.detail) for check in health.checks])
        say(f"\nThe Agent Skill is at {skill}.\nTo use the MCP server too, add this to your agent's configuration:\n")
        print_json(configuration)
    sys.exit(1 if health.status == "broken" else 0)


def skill_in(skills: Path) -> Path:
    return skills.expanduser().absolute() / "trodden" / "SKILL.md"


def install_skill(skills: Path) -> Path:
    skill, text = skill_in(skills), files("trodden.mcp").joinpath("SKILL.md").read_bytes()
    try:
        skill.parent.mkdir(parents=True, exist_ok=True)
        if skill.exists() and skill.read_bytes() != text:
            note(f"The skill that was there differed, and is kept as {skill.replace(skill.with_suffix('.md.old'))}.")
        skill.write_bytes(text)
    except OSError as error:
        raise BadInput(f"{skill} cannot be written: {error.strerror}. Choose another folder with --skills.") from None
    return skill


def _configuration(home: Path) -> dict[str, Json]:
    """An agent starts the server without the user's PATH or variables, in a folder whose modules must not count."""
    server: dict[str, Json] = {"command": sys.executable, "args": ["-P", "-m", "trodden", "mcp"]}
    if os.environ.get("TRODDEN_HOME"):
        server["env"] = {"TRODDEN_HOME": str(home)}
    return {"mcpServers": {"trodden": server}}
