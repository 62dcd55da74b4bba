"""`released/0006.zip` is a home that commit 0120094 wrote, with a backup of it and some facts about what it held.

It has the sample shop, learned, corrected, called, published and pulled; and notes.example, visited by two accounts.
"""

import json
import time
import zipfile
from pathlib import Path

import pytest

from trodden.service.principals import Principal
from trodden.service.runs.lifecycle import get_run
from trodden.store.keys import find_key

SHOP = "127.0.0.1:8321"
WRITTEN_AT = 1_798_544_000


@pytest.fixture(params=["home", "backup in sqlite", "backup in postgresql"])
def facts(request, home, tmp_path, monkeypatch, trodden):
    """The test's home holds the released store, as it was left or restored from its backup."""
    now = time.time
    offset = WRITTEN_AT + 3600 - now()
    monkeypatch.setattr(time, "time", lambda: now() + offset)  # So that nothing in it has expired.
    with zipfile.ZipFile(Path(__file__).with_name("released") / "0006.zip") as archive:
        archive.extract("wallet.key", home)
        if request.param == "home":
            archive.extract("trodden.db", home)
        else:
            if "postgresql" in request.param:
                monkeypatch.setenv("TRODDEN_DATABASE_URL", request.getfixturevalue("postgresql").new_database())
            trodden("restore", archive.extract("backup.zip", tmp_path))
        return json.loads(archive.read("facts.json"))


def test_a_released_store_opens_whole(facts, trodden, workspace):
    routes = {route["id"]: route for route in trodden.json("routes", "--all")}
    assert facts["routes"].keys() <= routes.keys()
    for id_, name in facts["routes"].items():
        assert trodden.json("show", f"{routes[id_]['site']}/{name}")["id"] in (id_, routes[id_]["folded_into"])
    assert trodden.json("show", f"{SHOP}/get_stock")["disabled"]
    sites = {(site["site"], site["source"]): site for site in trodden.json("sites")}
    assert sites.keys() == {(SHOP, "learned"), (SHOP, "pulled"), ("notes.example", "learned")}
    assert sites[SHOP, "learned"]["title"] == "Switchback"

    assert set(facts["pointers"]) == {entry["pointer"] for entry in trodden.json("vault")}
    chain = trodden.json("receipts", "--verify")
    assert (chain["ok"], chain["receipts"]) == (True, facts["receipts"])
    assert trodden.json("config", "get")["auto_review"] is False
    assert find_key(workspace.store, facts["key"]).workspace == "default"
    assert get_run(Principal(workspace), facts["finished_run"]).result["total"] == 20
    assert get_run(Principal(workspace), facts["paused_run"]).open_requirements[0].affected_action == "order_id"
    assert trodden.json("pull", SHOP, "--shadow")["routes"] == sites[SHOP, "pulled"]["routes"]
    assert not trodden.json("reindex")["failures"]
