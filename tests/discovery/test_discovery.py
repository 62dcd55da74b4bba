from dataclasses import replace

from testbed.sessions import eventually, seen_routes
from tests.support.learning import call
from tests.support.scripted_site import Reply
from trodden.store.sites import load_site
from trodden.store.workspace import Store
from trodden.workers.discovery.queueing import queue_discovery
from trodden.workers.queue.listing import load_job

TRAPS = """<title>Harbour</title>
<nav><a href="/logout">Tides</a> <a href="{away}/tides">Tides elsewhere</a> <a href="/tides/ebb">Low tides</a></nav>
<button onclick="fetch('/api/tides/7/verwerfen')">Late tides</button>
<button onclick="location = '/tides/leeren'">No tides</button>
<form method="post" action="/subscribe"><input name="email" value="a"><button>Tides by mail</button></form>
<button onclick="fetch('/api/tides', {{method: 'DELETE'}})">Old tides</button>
<button onclick="document.cookie = 'units=feet'; fetch('/api/tides')">Show tides</button>"""


def test_all_four_mechanisms_teach_routes(trodden, learned_shop, workspace):
    trodden("forget", learned_shop.site)
    found = trodden.json("discover", learned_shop.url, "--pages", 8)
    routes = {route.signature: route for route in load_site(workspace, learned_shop.site).map.live_routes}
    assert routes["GET /api/products"].seen  # From the network,
    assert not routes["GET /api/reports/sales"].seen  # from a lazy chunk,
    assert routes["POST /graphql#Stores"].seen  # from following a control,
    assert routes["GET /guides"].kind == "page"  # and from a document.
    assert found["pages"] <= 8
    assert {request.path for request in learned_shop.requests if request.method != "GET"} <= {
        "/graphql",
        "/api/search",
        "/api/token",
    }


def test_it_stays_on_the_site_and_changes_nothing(trodden, site, other_site):
    site.replies["/"] = TRAPS.format(away=other_site.url)
    site.replies["/api/tides"] = [{"id": 1, "tide": "high"}]
    site.learn(call("GET /tides/ebb", {"ok": True}))
    found = trodden.json("discover", site.url)
    sent = {f"{request.method} {request.path}" for request in site.requests}
    assert sent - {"GET /favicon.ico"} == {"GET /", "GET /api/tides"}
    assert (found["refused"] > 0, other_site.requests) == (True, [])
    assert not any("cookie" in request.headers for request in site.requests)


def test_a_site_that_wants_a_login_is_named(trodden, site):
    site.replies["/"] = Reply(b"", 302, {"location": "/login"})
    site.replies["/login"] = "<form method=post><input name=user><input type=password name=password></form>"
    assert "trodden auth" in trodden("discover", site.url, "--pages", 1, exits=1).stdout


def test_in_the_background_it_carries_no_credentials_obeys_robots_and_runs_once(site, store):
    site.replies["/"] = """<script>fetch('/api/tides'); fetch('/api/crew.json')</script>
        <nav><a href="/staff/rota">Rota</a> <a href="/charts">Charts</a></nav>"""
    site.replies["/robots.txt"] = Reply(
        b"User-agent: *\nDisallow: /staff\nDisallow: /*.json$", 200, {"content-type": "text/plain"}
    )
    site.replies["/api/tides"] = [{"id": 1, "tide": "high"}]
    site.secret("cookie", "session", "4f9a8b7c6d5e")
    assert "TRODDEN_BG_API_CAPTURE" in queue_discovery(store.workspace(), site.url).skipped

    allowed = Store(replace(store.environment, background_capture=True))
    workspace = allowed.workspace()
    job = queue_discovery(workspace, site.url).job
    assert "already" in queue_discovery(workspace, site.url, again=True).skipped
    eventually(lambda: load_job(workspace, job).state == "done" and seen_routes(workspace, site.name))
    assert seen_routes(workspace, site.name) == {"GET /api/tides", "GET /charts"}
    assert {each.path for each in site.requests} - {"/favicon.ico"} == {"/robots.txt", "/", "/api/tides", "/charts"}
    assert not any("cookie" in request.headers for request in site.requests)
    allowed.close()
