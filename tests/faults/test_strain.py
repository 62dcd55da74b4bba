"""Nothing that was acknowledged is lost, and nothing hangs. `python -m bench.faults` adds kills at random moments."""

import secrets
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import httpx2

from testbed.cli import COMMAND
from testbed.daemon import running_daemon
from testbed.fleet import PLANTED, quiet_run, routes_of, uploads
from testbed.sessions import end, running
from testbed.stores import paths
from testbed.visits import browsing, entry, har, har_file
from trodden.capture.readers import exchange_from_har_entry
from trodden.store.captures import CaptureWriter, StoredExchanges, load_capture
from trodden.store.keys import create_key
from trodden.workers.queue.listing import count_jobs

ROOM_BYTES = 1_000_000
WITH_LITTLE_ROOM = ["sh", "-c", f'ulimit -f {ROOM_BYTES // 512} && exec "$@"', "sh", *COMMAND]
"""No file can grow past the limit, which to SQLite is a full disk."""
BULKY = [entry("https://shop.test/api/report", {"text": secrets.token_hex(2 * ROOM_BYTES)})]


def test_learn_on_a_full_disk_says_so_and_loses_nothing(trodden, workspace, tmp_path):
    trodden("learn", har_file(tmp_path / "orders.har", browsing("shop.test", "orders")))
    before, bulky = paths(workspace), har_file(tmp_path / "bulky.har", BULKY)
    full = subprocess.run([*WITH_LITTLE_ROOM, "learn", bulky], capture_output=True, text=True)
    assert (full.returncode, "Free some disk space" in full.stderr, "Traceback" in full.stderr) == (1, True, False)
    assert paths(workspace) == before
    trodden("learn", bulky)
    assert paths(workspace) == [*before, "/api/report"]


def test_the_daemon_outlives_a_full_disk_logs_no_secret_and_stops_cleanly(workspace):
    headers = {"authorization": f"Bearer {create_key(workspace)}"}
    with running([*WITH_LITTLE_ROOM, "serve", "--port", "0"], r"listening on (\S+)") as daemon:
        with httpx2.Client(base_url=f"{daemon.announced[1]}/api/v1", headers=headers, timeout=120) as api:
            refused = api.post("/learn", json={"har": har(BULKY)})
            assert (refused.status_code, "Free some disk space" in refused.text) == (503, True)
            assert api.post("/learn", json={"har": har(*uploads(1))}).status_code == 201
        logged = end(daemon, signal.SIGTERM)
    assert daemon.returncode == 0
    assert '"event": "job done"' in logged
    assert PLANTED.decode() not in logged


def test_fifty_clients_at_once_on_sqlite(store, workspace, tmp_path):
    def client(visit):
        return daemon.api.post("/learn", json={"har": har(visit)}).status_code, daemon.api.get("/jobs").status_code

    visits = uploads(50)
    with running_daemon(store) as daemon, ThreadPoolExecutor(50) as clients:
        assert set(clients.map(client, visits)) == {(201, 200)}
    assert count_jobs(workspace) == {"done": 50}
    assert routes_of(workspace) == quiet_run(tmp_path / "quiet", visits)


def test_the_daemon_outlives_a_restart_of_postgresql(postgresql, monkeypatch, request, trodden):
    monkeypatch.setenv("TRODDEN_DATABASE_URL", postgresql.new_database())
    store = request.getfixturevalue("store")
    with running_daemon(store) as daemon:
        upload = {"har": har(browsing("shop.test", "orders"))}
        postgresql.stop()
        try:
            assert daemon.api.post("/learn", json=upload).status_code == 503
            assert daemon.api.get("/health").status_code == 503
            assert "TRODDEN_DATABASE_URL" in trodden("health", exits=1).stdout
        finally:
            postgresql.start()
        assert daemon.api.post("/learn", json=upload).status_code == 201


def test_a_flush_whose_commit_was_not_confirmed_can_be_made_again(workspace):
    writer = CaptureWriter(workspace, "session")
    exchanges = [exchange_from_har_entry(each) for each in browsing("shop.test", "orders")]
    for exchange in exchanges:
        writer.add(exchange)
        copy(writer).flush()  # It is committed, and the writer does not know.
        writer.flush()
    capture = load_capture(workspace, writer.id)
    assert (capture.exchanges, list(StoredExchanges(workspace, writer.id, capture.parts))) == (2, exchanges)
