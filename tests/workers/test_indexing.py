import multiprocessing
import os
import shutil
import signal
from itertools import count

import pytest
from msgspec.structs import replace

from testbed.stores import paths, rows_by_table
from testbed.visits import browsing, entry, recording
from trodden.capture.readers import exchange_from_har_entry
from trodden.learn.recordings import learn
from trodden.model.triggers import CHECKPOINTS, Trigger
from trodden.sites.catalog import list_routes
from trodden.store import captures, history, sites, vault
from trodden.store.cache import Cache
from trodden.store.captures import CaptureWriter
from trodden.store.evidence import load_evidence
from trodden.store.preferences import change_settings
from trodden.store.workspace import open_store, open_workspace
from trodden.workers import maintenance
from trodden.workers.indexing import extracting, merging
from trodden.workers.indexing.queueing import Indexed, queue_index
from trodden.workers.queue.listing import count_jobs, list_jobs
from trodden.workers.queue.running import result_of

ORDERS = ["/api/orders", "/api/orders/{order_id}"]
PLANTS = ["/api/plants", "/api/plants/{plant_id}"]
SCRIPT = entry("https://shop.test/app.js", "fetch('/api/orders')", media_type="text/javascript")


def record(writer, entries, trigger=None):
    for each in entries:
        writer.add(exchange_from_har_entry(each))
    writer.flush()
    return trigger and result_of(writer.workspace, queue_index(writer.workspace, writer.id, trigger), Indexed)


def test_value_flow_spans_a_session_that_is_indexed_page_by_page(either_database, store, workspace):
    visit = [
        entry("https://shop.test/api/dags", [{"dag_id": "nightly_export"}, {"dag_id": "weekly_report"}]),
        entry("https://shop.test/api/dags/nightly_export", {"owner": "ops", "paused": False}, at=1),
        entry("https://shop.test/api/health", {"healthy": True}, at=2),
    ]
    other, session = browsing("shop.test", "orders"), CaptureWriter(workspace, "session")
    record(session, visit[:1], "navigation")
    record(session, visit[1:2], "navigation")
    learn(workspace, [recording(other)])
    record(session, visit[2:], "idle")
    at_once = store.workspace("at once")
    learn(at_once, [recording(visit), recording(other)])
    assert "/api/dags/{dag_id}" in paths(workspace)
    assert load_evidence(workspace, "shop.test") == load_evidence(at_once, "shop.test")
    latest = history.additions(workspace, "shop.test")[0]
    assert (latest.capture_id, latest.trigger, latest.exchanges, len(latest.new_routes)) == (session.id, "idle", 3, 3)


@pytest.mark.parametrize("trigger", Trigger.__value__.__args__)
def test_only_a_checkpoint_queues_publishing(workspace, trigger):
    [change] = record(CaptureWriter(workspace, "session"), browsing("shop.test", "orders"), trigger).sites
    publishing = [job.id for job in list_jobs(workspace) if job.kind == "publish"]
    assert publishing == ([change.publish_job] if trigger in ("sync", "close", "discovery") else [])
    assert bool(change.publish_job) == (trigger in CHECKPOINTS)


def test_a_site_that_changed_meanwhile_is_merged_again(either_database, workspace, monkeypatch):
    merge = merging.merge

    def overtaken(*arguments):
        monkeypatch.setattr(merging, "merge", merge)
        learn(open_workspace(), [recording(browsing("shop.test", "plants"))])
        return merge(*arguments)

    monkeypatch.setattr(merging, "merge", overtaken)
    learn(workspace, [recording(browsing("shop.test", "orders"))])
    assert paths(workspace) == ORDERS + PLANTS


def test_a_refused_merge_leaves_the_site_as_it_was(workspace, monkeypatch):
    learn(workspace, [recording(browsing("shop.test", "orders"))])
    before, merge = (sites.load_site(workspace, "shop.test"), load_evidence(workspace, "shop.test")), merging.merge
    monkeypatch.setattr(merging, "merge", lambda *arguments: replace(merge(*arguments), refusal="It would shrink."))
    [site] = learn(workspace, [recording(browsing("shop.test", "plants"))]).sites
    assert (site.refusal, site.new_routes) == ("It would shrink.", [])
    assert (sites.load_site(workspace, "shop.test"), load_evidence(workspace, "shop.test")) == before


def test_learning_empties_the_sites_caches(workspace):
    intents = Cache("intent", str, 60)
    intents.put(workspace, "shop.test", "orders", "r_1")
    learn(workspace, [recording(browsing("shop.test", "orders"))])
    assert intents.get(workspace, "shop.test", "orders") is None


def test_a_script_is_read_once_for_each_reader_version(workspace, monkeypatch):
    read, read_script = [], extracting.read_script
    monkeypatch.setattr(extracting, "read_script", lambda source: read.append(source) or read_script(source))
    for version, reads in ((1, 1), (1, 1), (2, 2)):
        monkeypatch.setattr(extracting, "READER_VERSION", version)
        learn(workspace, [recording([SCRIPT, *browsing("shop.test", "orders")])])
        assert len(read) == reads


def test_retention_drops_traffic_and_never_a_route(either_database, store, workspace, trodden):
    learn(workspace, [recording([SCRIPT, *browsing("shop.test", "orders")])])
    routes = list_routes(workspace)
    maintenance.sweep(store)
    assert "capture_part" in rows_by_table(store)
    waiting = CaptureWriter(workspace, "upload")
    record(waiting, browsing("other.test", "plants"))
    job = queue_index(workspace, waiting.id, "learn")
    change_settings(workspace, {"capture_retention_days": 0})
    maintenance.sweep(store)
    assert result_of(workspace, job, Indexed).sites
    maintenance.sweep(store)
    assert not {"capture_part", "script", "script_findings"} & rows_by_table(store).keys()
    trodden("reindex")
    assert list_routes(workspace, "shop.test") == routes


def test_an_abandoned_session_is_indexed_and_an_abandoned_upload_is_not(workspace):
    session, upload = CaptureWriter(workspace, "session"), CaptureWriter(workspace, "upload")
    record(session, browsing("shop.test", "orders"))
    record(upload, browsing("shop.test", "plants"))
    maintenance.catch_up(workspace)
    assert paths(workspace) == []
    with workspace.transaction() as db:
        db.run("UPDATE capture SET written_at = 0")
    maintenance.catch_up(workspace)
    assert paths(workspace) == ORDERS
    assert history.additions(workspace)[0].trigger == "killed"
    assert captures.find_capture(workspace, upload.id) is None


def learn_and_die(home, at_step):
    """A step ends just before a commit, with all of its transaction written."""
    os.environ["TRODDEN_HOME"] = str(home)
    store, steps = open_store(), count()

    def step(statement):
        if statement == "COMMIT" and next(steps) == at_step:
            os.kill(os.getpid(), signal.SIGKILL)

    with store.reading() as db:
        db.driver.set_trace_callback(step)
    visits = [browsing("shop.test", "plants", token="t0k3n-4f9a8b7c6d5e"), browsing("other.test", "plants")]
    learn(store.workspace(), map(recording, visits))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_killing_learn_at_any_step_leaves_the_store_as_before_or_as_after(store, home, tmp_path, monkeypatch):
    learn(store.workspace(), [recording(browsing("shop.test", "orders"))])
    store.close()
    states = []
    for step in count():
        copy = shutil.copytree(home, tmp_path / str(step))
        process = multiprocessing.get_context("fork").Process(target=learn_and_die, args=(copy, step))
        process.start()
        process.join()
        monkeypatch.setenv("TRODDEN_HOME", str(copy))
        workspace = open_workspace()
        maintenance.catch_up(workspace)
        kept_captures = len(rows_by_table(workspace.store)["capture"])
        states.append((paths(workspace), len(vault.entries(workspace)), kept_captures, count_jobs(workspace)))
        workspace.store.close()
        if process.exitcode != -signal.SIGKILL:
            break
    before, after = (ORDERS, 0, 1, {"done": 1}), (PLANTS + ORDERS + PLANTS, 1, 3, {"done": 3})
    assert process.exitcode == 0
    assert 0 < states.count(before) < step
    assert states == [before] * states.count(before) + [after] * states.count(after)
