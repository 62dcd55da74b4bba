"""`released/0006.zip` is a home that commit 0120094 wrote, with a backup of it and some facts about what it held.

It has the sample shop, learned, corrected, called, published and pulled; and notes.example, visited by two accounts.
"""

import json
import time
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from trodden.auth.accounts import account_for, list_accounts
from trodden.service.principals import Principal
from trodden.service.runs.lifecycle import get_run
from trodden.sharing.registry.local import LocalRegistry, receive
from trodden.store import captures, evidence, registry, sites, vault
from trodden.store.keys import find_key
from trodden.store.mixed_secrets import kept_traffic, sort_out

SHOP = "127.0.0.1:8321"
WRITTEN_AT = 1_798_544_000
FINGERPRINTS = {  # As that commit made them.
    "list_products": "sha256:ae50c17918b54f1efd7fc493f0131a899bce45d00e884aa68526977f183842b4",
    "list_files": "sha256:be93f9a0586777c56b4bfe4d2ebaa69d39eff3a7156e95b5beeb617fa6ef6faa",
    "get_sign_in_page": "sha256:e45c5f1fd43f2c61f58f5334babf9dea0544f78314553b92f6695d8533196e8b",
}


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
    held = {(site["site"], site["source"]): site for site in trodden.json("sites")}
    assert held.keys() == {(SHOP, "learned"), (SHOP, "pulled"), ("notes.example", "learned")}
    assert held[SHOP, "learned"]["title"] == "Switchback"

    assert set(facts["pointers"]) == {entry["pointer"] for entry in trodden.json("vault")}
    chain = trodden.json("receipts", "--verify")
    assert (chain["ok"], chain["receipts"]) == (True, facts["receipts"])
    assert trodden.json("config", "get")["auto_review"] is False
    assert find_key(workspace.store, facts["key"]).workspace == "default"
    assert get_run(Principal(workspace), facts["finished_run"]).result["total"] == 20
    assert get_run(Principal(workspace), facts["paused_run"]).open_requirements[0].affected_action == "order_id"
    assert trodden.json("pull", SHOP, "--shadow")["routes"] == held[SHOP, "pulled"]["routes"]
    assert not trodden.json("reindex")["failures"]


@pytest.mark.parametrize("facts", ["home"], indirect=True)
@pytest.mark.parametrize("traffic", ["kept", "expired", "refused"])
def test_its_sites_are_judged_again_before_their_first_call(facts, traffic, trodden, workspace):
    for site in (SHOP, "notes.example"):
        for capture_id in evidence.captures_with_evidence(workspace, site) if traffic != "kept" else ():
            captures.drop_traffic(workspace, capture_id)
    if traffic == "refused":  # A merge that would lose routes is skipped.
        workspace.delete(evidence.BY_SITE, site="notes.example")

    # The release took this GET, which archives a note, for a read.
    refused = trodden.json("execute", "notes.example/get_note_archivar", "-p", "note_id=1", exits=None)
    assert refused["error"]["code"] == "approval_required"

    maps = {(stored.map.site, stored.source): stored.map for stored in sites.load_sites(workspace)}
    assert all(each.recipes.keys() == {route.id for route in each.routes} for each in maps.values())
    roles = {key: {recipe.name: recipe.role for recipe in each.recipes.values()} for key, each in maps.items()}
    assert roles["notes.example", "learned"] == {
        "sign_in": "sign_in",
        "list_notes": "read",
        "get_note_archivar": "write",
        "list_shoppings": "write",
        "get_ping": "read",  # Its user said so.
    }
    assert roles[SHOP, "learned"]["search"] == ("read" if traffic == "kept" else "write")
    assert [roles[SHOP, "pulled"][name] for name in ("list_orders", "search", "sign_in")] == [
        "read",
        "write",
        "sign_in",
    ]
    learned = (route for key, each in maps.items() if key[1] == "learned" for route in each.routes)
    assert facts["routes"].items() <= {route.id: route.name for route in learned}.items()


def test_one_persons_session_is_parted_from_anothers_password(facts, workspace):
    def names(site, account=None):
        return {secret.name for secret in vault.of_site(workspace, site, account)}

    assert names("notes.example") == {"sid"}
    assert names("notes.example", account_for(workspace, "notes.example", "ann")) == {"username", "password"}
    assert names(SHOP) >= {"username", "password", "shop_session", "refresh_token", "api_key"}
    assert len(list_accounts(workspace, SHOP)) == 1


def test_a_refresh_token_that_its_recording_spent_is_dropped(facts, workspace):
    [token] = [each for each in vault.of_site(workspace, SHOP) if each.kind == "refresh_token"]
    bodies = [each.request_body for each in kept_traffic(workspace, SHOP) if b"refresh_token" in each.request_body]
    spent = replace(token, value=json.loads(bodies[-1])["refresh_token"])
    assert spent.value != token.value
    assert [sort_out(workspace, SHOP, [each])[1] for each in (token, spent)] == [[token], []]


@pytest.mark.parametrize("facts", ["home"], indirect=True)
def test_a_registry_keeps_its_manifests_and_what_it_corroborated(facts, workspace, other_store):
    theirs, signed = other_store(), LocalRegistry(workspace.store).offer(SHOP).signed
    receive(theirs.workspace(), signed)
    registry.corroborate(theirs, FINGERPRINTS.values())
    for _ in range(2):
        assert {route.name for route in LocalRegistry(theirs).entry(SHOP).shown().routes} == FINGERPRINTS.keys()
    assert LocalRegistry(theirs).by_digest(signed.statement.digest) == signed
