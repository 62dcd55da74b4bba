import re
import shlex
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from tests.support.scripted_site import Reply
from tests.support.sharing import SITE, published, route
from trodden.model.errors import Conflict, NotAllowed
from trodden.sharing.publishing.publisher import unpublish
from trodden.sharing.registry.pulling import pull
from trodden.sharing.registry.remote import registry_of
from trodden.sharing.reporting import draft_report
from trodden.store import route_reports
from trodden.store.forgetting import forget_site
from trodden.store.preferences import change_settings

PORTS, TIDES = route("GET /api/ports", [{"id": 1}]), route("GET /api/tides", [{"height": 1}])


@pytest.fixture
def publishers(far, stranger):
    """Two whom the registry trusts."""
    both = stranger(), stranger()
    change_settings(far.store.workspace(), {"trusted_publishers": [each.public_key for each in both]})
    return both


def report(workspace, state="open", category="broken", subject=PORTS.id):
    registry = registry_of(workspace)
    registry.send_report(signed := draft_report(workspace, registry.name, subject, category, state))
    return signed


def faults(workspace):
    return [(each.state, each.reporters) for each in registry_of(workspace).faults(SITE)]


def test_the_docs_example_counts_reuse_and_sends_one_report_without_values(trodden, site, far, publishers):
    orders = route("GET /api/orders", [{"id": 1}], site=site.name, origin=site.url)
    published(publishers[0], orders)
    trodden("pull", site.name)
    trodden("trust", site.name)
    site.replies["/api/orders"] = [{"id": 1, "note": "canary-7f3a"}]
    trodden("execute", orders.id)
    assert "--category" in trodden("report", orders.id, exits=2).stderr
    site.replies["/api/orders"] = Reply({"detail": "canary-7f3a"}, 500)
    trodden("execute", orders.id, exits=1)

    page = (Path(__file__).parents[2] / "docs/sharing.md").read_text().partition("## Reports and credit")[2]
    printed, posts = [], []
    for line in re.findall(r"^trodden (.*)", page.replace("shop.example", site.name), re.MULTILINE):
        printed.append(trodden.json(*shlex.split(line, comments=True)))
        posts.append(far.tap.heard.count(b"POST /api/v1/registry/reports"))
    draft, _, [fault], [credit], flywheel = printed
    assert posts == [0, 1, 1, 1, 1]
    assert b"canary" not in far.tap.heard
    assert (draft["sent"], fault["route"], fault["category"]) == (False, orders.id, "broken")
    assert (credit["publisher"], credit["reuses"]) == (publishers[0].public_key, 1)
    assert (flywheel["routes_pulled"], flywheel["calls_of_pulled_routes"]) == (1, 1)
    assert "GET /api/orders" in trodden("reports", site.name).stdout
    assert "GET /api/orders" in trodden("credits", site.name).stdout


def test_a_route_that_was_learned_here_is_neither_reuse_nor_reported(trodden, site):
    site.replies["/notes"] = [{"id": 1}]
    notes = site.route("GET /notes", like=[{"id": 1}])
    site.save()
    trodden("execute", notes.id)
    assert "calls of pulled routes 0" in " ".join(trodden("stats", "--flywheel").stdout.split())
    assert '"bad_input"' in trodden("report", notes.id, "--category", "other", "--send", "--pretty", exits=2).stdout


def test_credit_goes_to_whoever_came_first_and_out_of_shadow(workspace, publishers, stranger, far, monkeypatch):
    def credits():
        return [(each.publisher, each.version) for each in registry_of(workspace).credits(SITE)]

    first, second = publishers
    monkeypatch.setattr("trodden.store.registry.VERSIONS_KEPT", 2)
    published(stranger(), route("GET /api/ports", [{"guess": 1}]))
    published(first, PORTS)
    with monkeypatch.context() as backdating:
        backdating.setattr("trodden.sharing.publishing.publisher.time", type("Clock", (), {"time": lambda: 1.0}))
        published(second, PORTS)
    published(second, PORTS, TIDES)
    for name in ("height", "depth"):
        published(first, PORTS, route("GET /api/tides", [{name: 1}]))
    assert credits() == [(first.public_key, 1), (second.public_key, 2)]
    unpublish(first, SITE)
    assert credits() == [(second.public_key, 1), (second.public_key, 2)]
    with far.store.transaction() as db:
        db.run("UPDATE registry_version SET debuts = NULL")  # As the first release kept them.
    assert credits() == [(second.public_key, 1), (second.public_key, 2)]


def test_a_report_counts_once_until_it_is_answered_or_the_route_changes(workspace, publishers, far):
    publisher, other = publishers
    published(publisher, PORTS)
    for reader in (workspace, other):
        pull(reader, SITE)
        first, last = report(reader), report(reader)
    assert faults(workspace) == [("open", 2)]
    report(publisher, "acknowledged")
    registry_of(other).send_report(last)
    assert faults(workspace) == [("acknowledged", 2)]
    assert far.api.post("/registry/reports", content=msgspec.json.encode(first)).status_code == Conflict.http_status
    report(other, "resolved")
    published(publisher, PORTS, TIDES)
    report(workspace)
    assert faults(workspace) == [("open", 1)]
    published(publisher, route("GET /api/ports", [{"code": "a"}]))
    assert faults(workspace) == []
    unpublish(publisher, SITE)
    assert route_reports.reports_on(far.store, SITE, publisher.public_key) == []


def test_the_registry_refuses_a_report_that_is_unsound(workspace, publishers, far):
    def status(client=far.api, *, sign=True, **changes):
        changed = replace(draft.report, **changes)
        signature = workspace.sign(changed.message()).hex() if sign else draft.signature
        body = msgspec.json.encode({"report": changed, "signature": signature})
        return client.post("/registry/reports", content=body).status_code

    published(publishers[0], PORTS)
    pull(workspace, SITE)
    draft = draft_report(workspace, "", PORTS.id, "broken", "open")
    assert status(far.client()) == 401
    assert status(category="other", sign=False) == status(category="my own words") == 400
    assert status(route=TIDES.id) == status(digest="sha256:" + "0" * 64) == 404
    assert status(state="acknowledged") == 403
    assert faults(workspace) == []


def test_reports_are_bounded_and_go_with_their_site(either_database, workspace, store, monkeypatch):
    monkeypatch.setattr(route_reports, "MOST_FROM_A_SENDER", 1)
    published(workspace, PORTS)
    report(workspace, category="missing_endpoint", subject=SITE)
    assert faults(workspace) == [("open", 1)]
    with pytest.raises(NotAllowed):
        report(workspace)
    assert forget_site(workspace, SITE)["registry_report"] == 1
