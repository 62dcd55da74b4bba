import re

import pytest
import yaml
from mcp import Client, StdioServerParameters

from tests.support.agents import call
from tests.support.sharing import route, site_map
from trodden.cli import COMMANDS
from trodden.store.sites import save_site


@pytest.mark.anyio
async def test_the_printed_configuration_starts_the_server(trodden, workspace, tmp_path, monkeypatch):
    user = tmp_path / "user"
    monkeypatch.setenv("HOME", str(user))
    save_site(workspace, site_map(route("GET /ports", site="ports.example")))
    server = trodden.json("setup")["mcp"]["mcpServers"]["trodden"]
    assert [file for file in user.rglob("*") if file.is_file()] == [user / ".claude/skills/trodden/SKILL.md"]
    async with Client(StdioServerParameters(**server, cwd=tmp_path)) as client:
        assert (await call(client, "sites"))["sites"][0]["site"] == "ports.example"


def test_the_skill_names_real_commands_and_an_edited_one_is_kept(trodden, tmp_path):
    skill = tmp_path / "trodden" / "SKILL.md"
    assert "mcpServers" in trodden("setup", "--skills", tmp_path).stdout
    text = skill.read_text()
    assert yaml.safe_load(text.split("---")[1])["name"] == "trodden"
    assert {"get", "execute"} <= set(re.findall(r"(?m)(?:^|`)trodden (?!learns)(\w+)", text)) <= COMMANDS.keys()
    skill.write_text("mine")
    trodden("setup", "--skills", tmp_path)
    trodden("setup", "--skills", tmp_path)
    assert (skill.read_text(), skill.with_suffix(".md.old").read_text()) == (text, "mine")
    assert "--skills" in trodden("setup", "--skills", skill / "below", exits=2).stderr
