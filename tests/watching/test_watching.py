import base64
import json
import queue
import re
import shlex
import time
from pathlib import Path

import pytest

from testbed.daemon import running_daemon
from tests.support.scripted_site import Reply, param
from trodden.store import watches
from trodden.store.network_rules import NetworkRules, save_rules
from trodden.store.rotation import rotate_key
from trodden.workers.maintenance import sweep
from trodden.workers.queue.running import run_next


@pytest.fixture
def notes(site):
    """The rows behind `list_notes`, which has two to a page."""
    rows = [{"id": n, "text": f"canary-{n}-7f3a", "done": False} for n in range(1, 6)]

    def page(request):
        start = 2 * (int(request.query.get("page", 1)) - 1)
        return {"items": rows[start : start + 2], "total": len(rows)}

    site.replies["/notes"] = page
    route = site.route("GET /notes", param("query", "page", 1), like={"items": rows, "total": 1}, name="list_notes")
    site.pages(route, "page", "page", first=1, items=("items",))
    site.save()
    return rows


@pytest.fixture
def hook(other_site):
    other_site.replies["/hook/s3cret"] = {}
    return f"{other_site.url}/hook/s3cret"


@pytest.fixture
def an_hour_passes(store, monkeypatch):
    def passes():
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + 3601)
        sweep(store)
        while run_next(store, queue="watch"):
            pass

    return passes


def posted(receiver):
    return [json.loads(each.body) for each in receiver.sent("POST")]


def test_a_change_on_any_page_is_told_once(trodden, notes):
    assert "Watching 5 rows" in trodden("watch", "list_notes").stderr
    assert trodden("watch", "list_notes").output == ""
    del notes[0]
    notes[-1]["done"] = True
    notes.append({"id": 6, "text": "new", "done": False})
    assert trodden("watch", "list_notes").stdout.splitlines() == [
        "1 added, 1 changed, 1 removed",
        '+ {"id":6,"text":"new","done":false}',
        '~ {"id":5}',
        "    done: false -> true",
        '- {"id":1,"text":"canary-1-7f3a","done":false}',
    ]
    report = trodden.json("watch", "list_notes")
    assert (report["added"], report["changed"], report["removed"]) == ([], [], [])


def test_each_query_has_a_memory_of_its_own(trodden, notes):
    trodden("watch", "list_notes")
    trodden("watch", "list_notes", "--where", "done=true")
    notes[0]["done"] = True
    assert len(trodden.json("watch", "list_notes")["changed"]) == 1
    assert trodden.json("watch", "list_notes", "--where", "done=true")["added"] == [notes[0]]


@pytest.mark.parametrize("fault", [Reply({}, 500), Reply({}, 401), "<h1>Back soon</h1>", {"items": [], "total": 5}])
@pytest.mark.parametrize("from_page", [1, 2])
def test_a_failed_or_partial_fetch_removes_nothing(trodden, site, notes, fault, from_page):
    trodden("watch", "list_notes")
    working = site.replies["/notes"]
    site.replies["/notes"] = lambda got: fault if int(got.query["page"]) >= from_page else working(got)
    report = trodden.json("watch", "list_notes", exits=1)
    assert (report["removed"], bool(report["error"])) == ([], True)
    site.replies["/notes"] = working
    assert trodden("watch", "list_notes").output == ""


def test_a_row_that_slips_between_two_pages_is_not_removed(trodden, site, notes):
    def page(request):
        if request.query["page"] == "2" and notes[0]["id"] == 1:
            del notes[0]
            notes.append({"id": 6, "text": "new", "done": False})
        return steady(request)

    trodden("watch", "list_notes")
    steady, site.replies["/notes"] = site.replies["/notes"], page
    assert [row["id"] for row in trodden.json("watch", "list_notes")["removed"]] == [1]


def test_of_a_long_text_only_the_lines_that_changed_are_shown(trodden, notes):
    notes[0]["text"] = "Ann: ready?\n1 reply\nBo: yes"
    trodden("watch", "list_notes")
    notes[0]["text"] = "Ann: ready?\n2 replies\nBo: yes\nBo: yes"
    lines = trodden("watch", "list_notes").stdout.splitlines()
    assert lines[2:] == ["    text: - 1 reply", "    text: + 2 replies", "    text: + Bo: yes"]


def test_the_docs_examples_run(trodden, learned_shop):
    page = (Path(__file__).parents[2] / "docs/rows.md").read_text().replace("shop.example", learned_shop.site)
    page = page.replace(f"--url {learned_shop.site}", f"--url {learned_shop.url}")
    printed = [trodden(*shlex.split(line)).output for line in re.findall(r"^trodden (.*)", page, re.MULTILINE)]
    assert all(printed) and "drift" in printed[-1]


@pytest.mark.parametrize("command", [("execute", "--count"), ("watch",)])
def test_the_timeout_is_for_each_page(trodden, site, notes, monkeypatch, command):
    now = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: now() + 45 * len(site.requests))
    assert "5" in trodden(*command, "list_notes", "--timeout", 60).output


def test_a_long_number_is_remembered_with_every_digit(trodden, site):
    site.replies["/sums"] = b'[{"id": 123456789012345678901234, "sum": 0.12345678901234567890123}]'
    route = site.route("GET /sums", like=[{"id": 1}])
    site.save()
    trodden("watch", route.id)
    assert trodden("watch", route.id).output == ""


def test_the_memory_is_sealed_outlives_the_key_and_goes_with_the_site(trodden, site, notes, hook, home, store):
    trodden("watch", "list_notes")
    trodden("watch", "list_notes", "--save", "notes", "--every", "1h", "--webhook", hook)
    gone = notes.pop()
    trodden("watch", "list_notes")
    kept = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert b"watch_snapshot" in kept
    assert b"canary" not in kept
    assert b"s3cret" not in kept + trodden("watches", "notes", "--json").stdout_bytes
    rotate_key(store)
    notes.append(gone)
    assert trodden.json("watch", "list_notes")["added"] == [gone]
    trodden("forget", site.name)
    assert trodden.json("watches") == []


def test_every_goes_on_after_a_failure(trodden, site, notes, monkeypatch):
    working = site.replies["/notes"]
    events = [lambda: site.replies.update({"/notes": Reply({}, 500)}), lambda: site.replies.update({"/notes": working})]

    def pause(seconds):
        assert seconds == 5400
        if not events:
            raise KeyboardInterrupt
        events.pop(0)()
        notes.pop()

    monkeypatch.setattr("trodden.cli.watching.sleep", pause)
    lines = map(json.loads, trodden("watch", "list_notes", "--every", "1h30m", "--json").stdout.splitlines())
    assert [(each["first"], bool(each["error"]), len(each["removed"])) for each in lines] == [
        (True, False, 0),
        (False, True, 0),
        (False, False, 2),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--every", "10"], "with its unit"),
        (["--save", "notes"], "with its unit"),
        (["--webhook", "http://127.0.0.1/"], "--save"),
        (["--save", "notes", "--every", "1h", "--webhook", "file:///tmp/x"], "http(s)"),
        (["--key", "number"], "They have: id, text, done"),
        (["--where", "don=true"], "Did you mean done"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_no_watch(trodden, notes, arguments, cause):
    assert cause in trodden("watch", "list_notes", *arguments, exits=2).stderr
    assert trodden.json("watches") == []


def test_a_write_cannot_be_watched(trodden, site):
    route = site.route("POST /notes")
    site.save()
    assert "no read" in trodden("watch", route.id, "--save", "x", "--every", "1m", exits=2).stderr


def test_a_task_can_be_watched(trodden, learned_shop):
    task = ("watch", "list products", "--url", learned_shop.url)
    assert trodden.json(*task)["rows"] == len(learned_shop.data.products)
    assert trodden(*task).output == ""


def test_a_webhook_gets_every_report_in_order(
    either_database, trodden, notes, hook, other_site, workspace, an_hour_passes
):
    trodden("watch", "list_notes", "--save", "notes", "--every", "1h", "--webhook", hook)
    an_hour_passes()
    other_site.replies["/hook/s3cret"] = Reply({}, 503)
    first = notes.pop()
    an_hour_passes()
    assert trodden.json("watches")[0]["webhook_error"] == "The webhook answered 503."
    other_site.replies["/hook/s3cret"] = {}
    second = notes.pop()
    an_hour_passes()
    an_hour_passes()
    assert [each["removed"] for each in posted(other_site)] == [[first], [first], [second]]
    _, _, headers, body, _ = other_site.requests[-1]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert workspace.has_signed(signed, base64.b64decode(headers["webhook-signature"].removeprefix("v1a,")))
    assert [job["kind"] for job in trodden.json("jobs")] == ["watch"]


def test_an_outage_is_told_when_it_begins_and_when_it_ends(trodden, site, notes, hook, other_site, an_hour_passes):
    trodden("watch", "list_notes", "--save", "notes", "--every", "1h", "--webhook", hook)
    working = site.replies["/notes"]
    for reply in (working, Reply({}, 500), Reply({}, 500), working, working):
        site.replies["/notes"] = reply
        an_hour_passes()
    assert [bool(each["error"]) for each in posted(other_site)] == [True, False]


def test_a_scheduled_verify_names_the_field_that_drifted(trodden, site, notes, hook, other_site, an_hour_passes):
    trodden("verify", site.name, "--save", "drift", "--every", "1h", "--webhook", hook)
    an_hour_passes()
    for row in notes:
        row["finished"] = row.pop("done")
    an_hour_passes()
    an_hour_passes()
    assert [each["added"] for each in posted(other_site)] == [
        [{"route": "list_notes", "problem": "items[].done is gone"}]
    ]


def test_checks_and_webhooks_keep_to_the_daemons_rules(trodden, store, site, notes, hook, other_site, an_hour_passes):
    trodden("watch", "list_notes", "--save", "notes", "--every", "1h", "--webhook", hook)
    with running_daemon(store, only=(site.name,)) as daemon:
        body = {"name": "other", "subject": {"route": "list_notes"}, "every": "1h", "webhook": hook}
        assert daemon.api.post("/watches", json=body).status_code == 403
    an_hour_passes()
    notes.pop()
    an_hour_passes()
    assert "not_in_scope" in trodden.json("watches")[0]["webhook_error"]
    save_rules(store, NetworkRules(public_only=True))
    site.requests.clear()
    an_hour_passes()
    assert (site.requests, other_site.requests) == ([], [])
    assert trodden.json("watches")[0]["error"]["code"] == "private_address"


def test_the_daemon_checks_what_is_saved_through_rest(store, site, notes, hook, other_site):
    received = queue.Queue()
    other_site.replies["/hook/s3cret"] = lambda request: received.put(json.loads(request.body)) or {}
    body = {"name": "notes", "subject": {"route": "list_notes"}, "every": "1d", "webhook": hook}
    site.replies["/notes"], working = Reply({}, 500), site.replies["/notes"]
    with running_daemon(store, only=(site.name, other_site.name)) as daemon:
        assert daemon.api.post("/watches", json=body).json()["webhook"] == other_site.url
        assert received.get(timeout=60)["error"]
        site.replies["/notes"] = working
        assert daemon.api.post("/watches/notes/check").json()["first"]
        notes.pop()
        daemon.api.post("/watches/notes/check")
        assert len(daemon.api.get("/watches/notes").json()["reports"][0]["removed"]) == 1
        assert daemon.client_of("stranger").get("/watches/notes").status_code == 404
        daemon.api.delete("/watches/notes")
        assert daemon.api.get("/watches").json()["watches"] == []
    assert store.workspace().select(watches.REPORTS) == store.workspace().select(watches.SNAPSHOTS) == []
