import gzip
import json
import subprocess

import pytest

from testbed.cli import COMMAND
from testbed.services import wait_until
from testbed.stores import bytes_under, paths, rows_by_table
from testbed.visits import browsing, entry, har, har_file
from tests.support.shop import FIRST_VISIT
from tests.support.shop_truth import RECORDED_SITE, SECRETS
from trodden.cli import progress
from trodden.store import captures, vault

PICTURE = entry("https://shop.test/logo.png", "", media_type="image/png")


@pytest.fixture
def orders(tmp_path):
    return har_file(tmp_path / "orders.har", [PICTURE, *browsing("shop.test", "orders")])


def test_the_summary_says_what_was_learned_what_was_new_and_what_was_left_out(trodden, orders):
    first, again = trodden("learn", orders).stdout, trodden("learn", orders).stdout
    assert "shop.test: 2 routes, 2 new" in first
    assert "/api/orders/{order_id}" in first
    assert "Used 2 of 3 entries. Left out: static files (1)." in first
    assert "2 routes, none new" in again
    assert [route["seen"] for route in trodden.json("routes")] == [1, 1]


def test_no_secret_is_printed_or_stored_in_clear(trodden, home):
    learned = trodden("learn", FIRST_VISIT, "--title", "Switchback", "--goal", "search the products", "--json")
    assert json.loads(learned.stdout)["goal"]["path"] in ("/api/search", "/api/products")
    assert f"login for {RECORDED_SITE} is sealed" in learned.stderr
    assert trodden.json("sites")[0]["title"] == "Switchback"
    commands = [("vault",), ("vault", "--audit"), ("graph", RECORDED_SITE), ("jobs",)]
    commands += [("show", route["id"]) for route in trodden.json("routes") if route["effect"] == "write"]
    printed = "".join(trodden(*command, *form).output for command in commands for form in ((), ("--json",)))
    visible = (learned.output + printed).encode() + bytes_under(home)
    assert [name for name, secret in SECRETS.items() if secret.encode() in visible] == []


def test_a_setting_keeps_logins_out_of_the_vault(trodden, workspace):
    trodden("config", "set", "keep_logins", "false")
    assert "login" not in trodden("learn", FIRST_VISIT).stderr
    kinds = {secret.kind for secret in vault.of_site(workspace, RECORDED_SITE)}
    assert "cookie" in kinds
    assert not kinds & {"username", "password"}


def test_without_a_goal_it_is_the_last_write(trodden, tmp_path):
    writes = [
        entry(f"https://shop.test/api/{name}", {name: 1}, method="POST", at=at)
        for at, name in ((2, "pay"), (1, "cart"))
    ]
    visit = har_file(tmp_path / "visit.har", [*writes, *browsing("shop.test", "orders")])
    assert trodden.json("learn", visit)["goal"]["path"] == "/api/pay"


def test_standard_input_may_be_gzipped(trodden, workspace):
    trodden("learn", "-", input=gzip.compress(json.dumps(har(browsing("shop.test", "orders"))).encode()))
    assert len(paths(workspace)) == 2


@pytest.mark.parametrize(("entries", "cause"), [([], "no entries"), ([PICTURE], "static files (1)")])
def test_with_nothing_to_learn_it_says_why_and_makes_no_home(trodden, tmp_path, home, entries, cause):
    assert cause in trodden("learn", har_file(tmp_path / "empty.har", entries), exits=1).stderr
    for command in ("sites", "routes", "jobs", "vault", "config", "reindex"):
        trodden(command)
    assert not home.exists()


def test_a_long_file_with_nothing_to_learn_leaves_no_row(trodden, tmp_path, store, monkeypatch):
    monkeypatch.setattr(captures, "PART_BYTES", 1)
    trodden("learn", har_file(tmp_path / "pictures.har", [PICTURE] * 3), exits=1)
    assert rows_by_table(store).keys() == {"wallet"}


@pytest.mark.parametrize("bad", ["notes.txt", "missing.har", "folder"])
def test_a_bad_file_among_several_is_named_and_nothing_is_kept(trodden, tmp_path, store, orders, bad):
    (tmp_path / "notes.txt").write_text("Remember the milk.")
    (tmp_path / "folder").mkdir()
    assert f"{bad}: " in trodden("learn", orders, tmp_path / bad, exits=2).stderr
    assert rows_by_table(store).keys() == {"wallet"}


def test_two_processes_at_once_both_land(tmp_path, workspace):
    files = [har_file(tmp_path / f"{things}.har", browsing("shop.test", things)) for things in ("orders", "plants")]
    processes = [subprocess.Popen([*COMMAND, "learn", file], stdout=subprocess.DEVNULL) for file in files]
    assert [process.wait() for process in processes] == [0, 0]
    assert len(paths(workspace)) == 4


def test_a_long_run_reports_its_progress(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LINE_EVERY_SECONDS", 0.01)
    with progress.progress() as status:
        status("Reading visit.har")
        wait_until(lambda: "Reading visit.har" in capsys.readouterr().err)
