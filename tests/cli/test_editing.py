import pytest

from testbed.stores import paths, rows_by_table
from testbed.visits import browsing, entry, recording
from trodden.learn.recordings import learn
from trodden.learn.reindex import queue_reindex
from trodden.sites.catalog import find_route
from trodden.store import sites
from trodden.store.cache import Cache
from trodden.workers.indexing import extracting
from trodden.workers.queue.running import run_next


@pytest.fixture
def learned(workspace):
    visit = [
        *browsing("shop.test", "orders", token="t0k3n-4f9a8b7c6d5e"),
        entry("https://shop.test/api/eu/tax", {"vat": 1}),
    ]
    learn(workspace, [recording(visit)])


def test_an_edit_outlasts_later_captures_and_reindexing(learned, trodden, workspace):
    trodden("edit", "get_order", "--name", "open_order", "--effect", "write")
    trodden("edit", "open_order", "--description", "Marks it as read.", "--disable")
    learn(workspace, [recording(browsing("shop.test", "orders", number=7000))])
    trodden("reindex")
    route = find_route(workspace, "open_order").route
    assert (route.effect, route.description, route.disabled, route.seen) == ("write", "Marks it as read.", True, 2)


def test_a_template_can_be_pinned_and_the_fold_undone(learned, trodden, workspace):
    literal = next(route["id"] for route in trodden.json("routes") if route["path"] == "/api/eu/tax")
    edited = trodden.json("edit", literal, "--template", "api/{region}/tax", "--name", "get_regional_tax")
    [pinned] = edited["new_routes"]
    assert (pinned["path"], pinned["name"]) == ("/api/{region}/tax", "get_regional_tax")
    assert edited["route"]["folded_into"] == pinned["id"]
    assert "/api/eu/tax" not in paths(workspace)
    assert "Folded into" in trodden("routes", "--all").stdout
    trodden("edit", literal, "--unfold")
    assert "/api/eu/tax" in paths(workspace)


@pytest.mark.parametrize(
    "options", [(), ("--name", "Not a name"), ("--name", "list_orders"), ("--template", "/else/{id}"), ("--unfold",)]
)
def test_a_bad_edit_changes_nothing(learned, trodden, workspace, options):
    revision = sites.revision_of(workspace, "shop.test")
    trodden("edit", "get_order", *options, exits=2)
    assert sites.revision_of(workspace, "shop.test") == revision


def test_forget_leaves_no_row_even_of_a_damaged_site(either_database, learned, trodden, store, workspace):
    trodden("edit", "get_order", "--disable")
    Cache("result", str, 60).put(workspace, "shop.test", "orders", "data")
    with workspace.transaction() as db:
        db.run("UPDATE site SET sealed = ?", b"damaged")
    assert "trodden forget shop.test" in trodden("routes", exits=1).stderr
    assert trodden.json("forget", "https://shop.test/") == {"site": "shop.test", "captures": 1, "secrets": 1}
    assert rows_by_table(store).keys() == {"wallet"}


def test_forget_spares_other_sites_and_workspaces(trodden, store, workspace):
    for each in (workspace, store.workspace("other")):
        learn(each, [recording(browsing("shop.test", "orders") + browsing("garden.test", "plants"))])
    trodden("forget", "shop.test")
    trodden("reindex")
    assert paths(workspace) == ["/api/plants", "/api/plants/{plant_id}"]
    assert len(paths(store.workspace("other"))) == 4
    assert [row.workspace for row in rows_by_table(store)["capture_part"]] == ["other"]


def test_reindex_reports_what_a_better_indexer_finds(trodden, workspace, monkeypatch):
    extract = extracting.extract
    with monkeypatch.context() as older:
        older.setattr(extracting, "extract", lambda exchanges, reader: extract(list(exchanges)[:1], reader))
        learn(workspace, [recording(browsing("shop.test", "orders"))])
    [change] = trodden.json("reindex", "shop.test")["sites"]
    assert change["new_routes"] == [find_route(workspace, "get_order").route.id]
    assert trodden("reindex").stdout.split()[-5:] == ["shop.test", "2", "0", "0", "0"]


def test_an_interrupted_reindex_resumes_with_the_sites_that_are_left(trodden, store, workspace):
    learn(workspace, [recording(browsing(site, "orders")) for site in ("a.test", "b.test")])
    queue_reindex(workspace)
    run_next(store)
    assert [change["site"] for change in trodden.json("reindex")["sites"]] == ["b.test"]
    assert len(trodden.json("reindex")["sites"]) == 2


def test_a_secret_can_be_removed_by_its_pointer(learned, trodden):
    [secret] = trodden.json("vault", "shop.test")
    trodden("vault", "--remove", secret["pointer"])
    trodden("reindex")
    assert trodden.json("vault") == []
    assert [event["action"] for event in trodden.json("vault", "--audit")] == ["removed", "kept"]
