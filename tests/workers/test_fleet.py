import re
import shlex
from pathlib import Path

import click
import pytest
import yaml

from testbed.fleet import PLANTED, Fleet, quiet_run, routes_of, uploads
from testbed.services import free_port
from trodden.cli import cli
from trodden.workers.queue.jobs import enqueue
from trodden.workers.queue.listing import count_jobs

ROOT = Path(__file__).parents[2]


def test_killed_workers_and_an_emptied_broker_lose_nothing_and_leak_nothing(tmp_path, postgresql, redis):
    """`python -m bench.fleet storm` does the same with 200 uploads."""
    first, *others = visits = uploads(25)
    with Fleet(tmp_path / "fleet", postgresql.new_database(), redis) as fleet:
        fleet.start(workers=2)
        fleet.storm(others, rounds=2)
        assert fleet.upload(first, wait=True)["sites"][0]["site"] == "shop.test"
        assert count_jobs(fleet.workspace) == {"done": 25}
        assert routes_of(fleet.workspace) == quiet_run(tmp_path / "quiet", visits)

        [survivor] = fleet.workers
        survivor.terminate()
        assert survivor.wait(60) == 0
        visible = fleet.everything_visible()
    assert b"trodden.work" in visible["redis"]
    assert b"job done" in visible["disk"]
    assert [place for place, content in visible.items() if PLANTED in content] == []


def test_a_job_is_kept_while_the_broker_is_down(monkeypatch, request):
    monkeypatch.setenv("TRODDEN_BROKER_URL", f"redis://127.0.0.1:{free_port()}/0")
    workspace = request.getfixturevalue("workspace")
    enqueue(workspace, "reindex", "shop.test")
    assert count_jobs(workspace) == {"queued": 1}


@pytest.mark.parametrize("command", ["worker", "beat"])
def test_without_a_broker_it_says_what_to_set(trodden, command):
    assert "TRODDEN_BROKER_URL" in trodden(command, exits=2).stderr


def test_the_procfile_and_the_compose_file_hold_valid_commands():
    procfile = [line.partition(" trodden ")[2] for line in (ROOT / "Procfile").read_text().splitlines()]
    services = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"].values()
    composed = [service["command"] for service in services if "build" in service]
    assert len(procfile) == len(composed) == 5
    for line in procfile + composed:
        words = line if isinstance(line, list) else shlex.split(re.sub(r"\$\{\w+:-(.*?)\}", r"\1", line))
        cli.get_command(click.Context(cli), words[0]).make_context(words[0], words[1:])
