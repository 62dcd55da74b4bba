import json

import pytest

from testbed.services import free_port
from tests.support.sharing import SITE, latest_decision, route, site_map
from trodden.model.exchange import Exchange
from trodden.model.publishing import Decision
from trodden.sharing.publishing.publisher import publish
from trodden.sharing.registry.local import LocalRegistry
from trodden.store.captures import CaptureWriter
from trodden.store.preferences import change_settings
from trodden.store.sites import save_site
from trodden.store.workspace import open_workspace
from trodden.workers.indexing.queueing import Indexed, queue_index
from trodden.workers.queue.running import JobFailed, result_of

PORTS = route("GET /api/ports", [{"id": 1}])


@pytest.fixture
def learned(workspace):
    save_site(workspace, site_map(PORTS))


def visit(workspace, trigger):
    """Record and index one call. Returns the id of the publish job, if one was queued."""
    writer = CaptureWriter(workspace, "session")
    headers = (("content-type", "application/json"),)
    url = f"https://{SITE}/api/ports"
    writer.add(
        Exchange(started=1, method="GET", url=url, status=200, response_headers=headers, response_body=b'[{"id": 1}]')
    )
    writer.flush()
    [change] = result_of(workspace, queue_index(workspace, writer.id, trigger), Indexed).sites
    return change.publish_job


def checkpoint(workspace, trigger="close"):
    return result_of(workspace, visit(workspace, trigger), Decision)


def versions(store):
    return [listing.version for listing in LocalRegistry(store).listings(shadow=True)]


def test_nothing_reaches_the_registry_but_through_both_gates_at_a_checkpoint(workspace, far, trodden):
    for trigger in ("navigation", "idle", "killed", "shutdown", "rescue", "learn"):
        assert visit(workspace, trigger) is None
        assert publish(workspace, SITE, trigger, confirmed=True).outcome == "stopped"
    closed = [
        ("auto_publish_checkpoints", "false", "true", "stopped"),
        ("publish_domain_blacklist", SITE, "", "stopped"),
        ("publish_domain_promptlist", SITE, "", "ask"),
        ("share_pointers", "false", "true", "private"),
        ("auto_review", "false", "true", "held"),
        ("telemetry", "false", "true", "stopped"),
    ]
    for setting, shut, opened, outcome in closed:
        trodden("config", "set", setting, shut)
        decision = checkpoint(workspace)
        assert (decision.outcome, latest_decision(workspace, SITE)) == (outcome, decision)
        assert setting == "telemetry" or setting in decision.reason
        trodden("review", SITE)
        trodden("config", "set", setting, opened)
    assert far.tap.connections == 0

    assert checkpoint(workspace, "sync").outcome == "public"
    assert (far.tap.connections, versions(far.store)) == (1, [1])


def test_the_gates_are_read_when_the_job_runs(workspace, far):
    job = visit(workspace, "close")
    change_settings(workspace, {"share_pointers": False})
    assert result_of(workspace, job, Decision).outcome == "private"
    assert far.tap.connections == 0


def test_local_only_cuts_off_the_registry(learned, far, trodden, monkeypatch):
    monkeypatch.setenv("TRODDEN_LOCAL_ONLY", "1")
    assert "TRODDEN_LOCAL_ONLY" in trodden("publish", "--skill", SITE).stdout
    assert trodden.json("pull", SITE)["registry"] == "this machine's registry"
    assert len(trodden.json("registry")) == 1
    assert far.tap.connections == 0


def test_local_only_also_holds_back_a_withdrawal(learned, far, trodden, monkeypatch):
    trodden("publish", SITE)
    monkeypatch.setenv("TRODDEN_LOCAL_ONLY", "1")
    assert "TRODDEN_LOCAL_ONLY" in trodden("unpublish", SITE, exits=1).stderr
    assert far.tap.connections == 1


def test_setting_a_registry_sends_nothing_that_was_published_before(learned, far, trodden):
    trodden("config", "set", "registry_url", "")
    assert "Nothing left this machine" in trodden("publish", SITE).stdout
    trodden("config", "set", "registry_url", far.tap.url)
    assert trodden.json("registry", "--shadow") == []
    assert b"POST" not in far.tap.heard


def test_a_review_shows_what_is_sent_and_covers_only_that(learned, workspace, far, trodden):
    trodden("mode", "review")
    assert trodden.json("publish", SITE, exits=1)["outcome"] == "held"
    seen = trodden.json("review", SITE)
    trodden("review", SITE, "--approve", seen["digest"])
    assert trodden.json("publish", SITE)["reviewed_at"]
    assert json.loads(LocalRegistry(far.store).offer(SITE).signed.manifest) == seen["manifest"]

    save_site(workspace, site_map(route("GET /api/ports", [{"id": 1, "depth": 2}]), route("GET /api/tides")))
    assert trodden.json("publish", SITE, exits=1)["outcome"] == "held"
    assert "Look again" in trodden("review", SITE, "--approve", seen["digest"], exits=1).stderr
    changes = trodden("review", SITE, "--changes").stdout
    assert f"+ GET https://{SITE}/api/tides" in changes
    assert "+ answers.200.schema.items.properties.depth.types[]: integer" in changes
    assert "1 added, 1 changed, 0 removed" in changes


def test_a_refusal_stands_until_a_person_publishes(workspace, trodden):
    visit(workspace, "learn")
    trodden("review", SITE, "--refuse")
    assert checkpoint(workspace).outcome == "held"
    assert trodden.json("publish", SITE)["reviewed_at"] is None
    assert checkpoint(workspace).outcome == "public"


def test_only_a_change_makes_a_new_version(either_database, learned, workspace, trodden):
    first, again = trodden.json("publish", SITE), trodden.json("publish", SITE)
    save_site(workspace, site_map(PORTS, route("GET /api/tides")))
    assert [first["version"], again["version"], trodden.json("publish", SITE)["version"]] == [1, 1, 2]
    assert LocalRegistry(workspace.store).by_digest(first["digest"]).statement.digest == first["digest"]


def test_a_private_host_needs_a_confirmation(workspace, trodden):
    save_site(workspace, site_map(route("GET /api/ports", site="localhost:8080")))
    asked = trodden.json("publish", "--skill", "localhost:8080", exits=1)
    assert asked["outcome"] == "ask"
    assert trodden.json(*asked["command"].split()[1:])["outcome"] == "public"


def test_unpublish_reaches_every_registry_and_keeps_checkpoints_from_undoing_it(workspace, far, trodden):
    checkpoint(workspace)
    trodden("config", "set", "registry_url", "")
    checkpoint(workspace)
    assert versions(far.store) == versions(workspace.store) == [1]
    trodden("unpublish", SITE)
    assert checkpoint(workspace).outcome == "held"
    assert versions(far.store) == versions(workspace.store) == []
    assert "not published" in trodden("unpublish", SITE, exits=2).stderr


def test_a_forgotten_site_leaves_this_registry_and_can_be_withdrawn_from_another(learned, workspace, far, trodden):
    trodden("publish", SITE)
    trodden("config", "set", "registry_url", "")
    trodden("publish", SITE)
    trodden("forget", SITE)
    assert (versions(workspace.store), versions(far.store)) == ([], [1])
    trodden("unpublish", SITE)
    assert versions(far.store) == []


def test_a_registry_that_is_down_is_recorded_without_its_password(workspace):
    change_settings(workspace, {"registry_url": f"http://ann:canary@127.0.0.1:{free_port()}"})
    with pytest.raises(JobFailed, match="cannot be reached"):
        checkpoint(workspace)
    decision = latest_decision(open_workspace(), SITE)
    assert decision.outcome == "failed"
    assert "canary" not in str(decision)


def test_a_wrong_key_is_named(learned, far, trodden):
    trodden("config", "set", "registry_key", "wrong")
    assert "registry_key" in trodden("publish", SITE, exits=1).stderr


def test_each_mode_is_read_back(trodden):
    assert trodden.json("mode")["mode"] == "auto"
    for name in ("private", "manual", "review", "auto"):
        trodden("mode", name)
        assert f"* {name}" in trodden("mode").stdout
