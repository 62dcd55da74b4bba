import base64
from urllib.parse import quote

import msgspec
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from msgspec.structs import replace

from tests.support.sharing import SITE, published, route, site_map
from tests.support.shop_truth import PERSONAL_VALUES, SECRETS
from trodden.model.errors import Conflict, NotFound
from trodden.model.urls import site_of
from trodden.server.api.routes.registry import registry_router
from trodden.sharing.publishing.publisher import unpublish
from trodden.sharing.registry import moderation
from trodden.sharing.registry.local import LocalRegistry
from trodden.sharing.registry.pulling import pull, trust
from trodden.sharing.registry.remote import registry_of
from trodden.sharing.screening.sources import screened_site
from trodden.store import registry as registry_store
from trodden.store.preferences import change_settings
from trodden.store.sites import load_site, save_site

PORTS, TIDES = route("GET /api/ports", [{"id": 1}]), route("GET /api/tides", [{"height": 1}])


def spellings(value):
    yield from (value.encode(), quote(value, safe="").encode())
    for skip in range(3):
        tail = value.encode()[skip:]
        yield base64.b64encode(tail[: len(tail) // 3 * 3])


def test_one_daemon_publishes_and_another_finds_and_pulls_it(learned_shop, workspace, far, stranger, trodden):
    site, reader = site_of(learned_shop.url), stranger()
    trodden("publish", "--skill", site, "--confirm-publish")

    found = registry_of(reader).search("list my orders")[0]
    assert (found.site, found.signature, found.shadow) == (site, "GET /api/orders", False)
    assert [match.id for match in registry_of(reader).search(found.id)] == [found.id]
    pull(reader, found.site)

    mine, theirs = load_site(workspace, site).map, load_site(reader, site)
    assert {each.id for each in theirs.map.routes} == {each.id for each in mine.live_routes}
    assert (theirs.source, theirs.trusted, len(theirs.map.graph.edges)) == ("pulled", False, len(mine.graph.edges))
    heard = bytes(far.tap.heard)
    assert heard.count(b"/api/orders/stats") >= 2
    for what, value in (SECRETS | PERSONAL_VALUES).items():
        assert not any(form in heard for form in spellings(value) if len(form) > 5), what


def test_a_pulled_site_reaches_no_private_address_and_no_login_before_trust(learned_shop, workspace, far, trodden):
    site = site_of(learned_shop.url)
    trodden("publish", site, "--confirm-publish")
    orders = next(
        each.id for each in screened_site(workspace, site).site_map.routes if each.path == "/api/orders/stats"
    )
    save_site(workspace, replace(load_site(workspace, site).map, routes=()))
    trodden("pull", site)
    assert "private_address" in trodden("execute", orders, "--json", exits=1).stdout
    trodden("trust", site)
    assert trodden.json("execute", orders)["status"] == "succeeded"


def test_pulling_leaves_what_was_learned_and_gives_nothing_to_publish(workspace, far, stranger, trodden):
    published(workspace, PORTS, TIDES)
    reader = stranger()
    save_site(reader, site_map(replace(PORTS, name="my_ports")))
    learned = load_site(reader, SITE)
    assert pull(reader, SITE).also_learned
    assert load_site(reader, SITE) == learned

    trodden("forget", SITE)
    assert "trodden trust" in trodden("pull", SITE).stdout
    assert "not yours" in trodden("publish", SITE, exits=2).stderr
    assert len(trodden.json("export", SITE)["paths"]) == 2


def test_a_strangers_site_is_in_shadow_until_the_operator_trusts_them(far, stranger, trodden):
    theirs = stranger()
    published(theirs, PORTS)
    assert trodden.json("registry") == registry_of(theirs).search("ports") == []
    assert "in shadow" in trodden("pull", SITE, exits=2).stderr
    assert [each["shadow"] for each in trodden.json("registry", "--shadow")] == [True]
    assert [each.shadow for each in registry_of(theirs).search("ports", shadow=True)] == [True]
    assert trodden.json("pull", SITE, "--shadow")["routes"] == 1

    change_settings(far.store.workspace(), {"trusted_publishers": [theirs.public_key]})
    assert theirs.public_key in trodden("registry").stdout


def test_a_stranger_cannot_displace_a_trusted_publisher(workspace, far, stranger):
    published(workspace, PORTS)
    theirs = stranger()
    published(theirs, PORTS, TIDES)
    assert pull(workspace, SITE, shadow=True).publisher == workspace.public_key
    unpublish(theirs, SITE)
    assert [each.publisher for each in registry_of(theirs).listings(shadow=True)] == [workspace.public_key]


def test_a_replay_without_credentials_corroborates_a_route_as_it_was(shop, far, stranger):
    site, theirs = site_of(shop.url), stranger()
    at_shop = {"site": site, "origin": shop.url}
    real = route("GET /api/products", {"items": [{"slug": "x"}]}, **at_shop)
    others = [
        route("GET /api/invented", {"id": 1, "name": "x"}, **at_shop),
        route("GET /api/orders", {"items": []}, **at_shop),
        route("GET /api/cart/clear", {"items": []}, **at_shop),
    ]
    published(theirs, real, *others)
    assert moderation.corroborate(far.store, site) == moderation.Tally(in_shadow=4, tried=3, corroborated=0)
    assert moderation.corroborate(far.store, site, allow_private=True).corroborated == 1
    pulled = pull(theirs, site)
    assert (pulled.routes, pulled.left_in_shadow) == (1, 3)

    published(theirs, replace(real, description="Get products."))
    assert registry_of(theirs).listings() == []
    assert moderation.remove(far.store, site) == 2
    assert registry_of(theirs).listings(shadow=True) == []


def test_trust_ends_with_a_new_origin_or_publisher(workspace, far, stranger):
    reader, other = stranger(), stranger()
    published(workspace, PORTS)
    pull(reader, SITE)
    trust(reader, SITE)
    published(workspace, PORTS, TIDES)
    assert pull(reader, SITE).trusted

    published(workspace, PORTS, route("GET /api/tides", origin="https://tides.example"))
    assert pull(reader, SITE).trust_ended
    trust(reader, SITE)
    published(other, PORTS)
    assert pull(reader, SITE, publisher=other.public_key[:12], shadow=True).trust_ended
    assert not load_site(reader, SITE).trusted


def test_an_old_statement_cannot_be_played_again(workspace, far, stranger):
    published(workspace, PORTS)
    old = LocalRegistry(far.store).offer(SITE).signed
    published(workspace, PORTS, TIDES)
    pull(reader := stranger(), SITE)
    unpublish(workspace, SITE)
    assert far.api.post("/registry/statements", content=msgspec.json.encode(old)).status_code == 409
    assert far.client().get(f"/registry/manifests/{old.statement.digest}").status_code == 404

    registry_store.add_version(reader, old, over_http=False)
    change_settings(reader, {"registry_url": ""})
    with pytest.raises(Conflict, match="older version"):
        pull(reader, SITE)


def test_publishing_over_http_takes_a_key_and_a_signed_statement(far):
    assert far.client().post("/registry/statements", json={}).status_code == 401
    assert far.api.post("/registry/statements", json={}).json()["error"]["code"] == "bad_manifest"


def test_listening_beyond_loopback_exposes_only_what_is_published_meanwhile(either_database, workspace):
    app = FastAPI()
    app.include_router(registry_router(workspace.store, lambda: workspace, beyond_loopback=True))

    def exposed(client):
        return [each["site"] for each in client.get("/api/v1/registry/sites?shadow=1").json()["sites"]]

    before = published(workspace, PORTS)
    with TestClient(app) as client:
        assert exposed(client) == []
        with pytest.raises(NotFound):
            LocalRegistry(workspace.store).by_digest(before.digest)
        assert LocalRegistry(workspace.store, "guest").search("ports", shadow=True) == []
        assert len(registry_of(workspace).listings()) == 1
        assert "beyond loopback" in published(workspace, route("GET /api/tides", site="tides.example")).reason
    published(workspace, route("GET /api/winds", site="winds.example"))
    with TestClient(app) as client:
        assert exposed(client) == ["tides.example"]


def test_a_pulled_page_is_read_with_its_publishers_selectors(learned_shop, workspace, trodden):
    site = learned_shop.site
    trodden("edit", "list_guides", "--rename-column", "title=name")
    learned = trodden.json("execute", "list_guides")["data"]["records"]
    trodden("publish", site, "--confirm-publish")
    save_site(workspace, replace(load_site(workspace, site).map, routes=()))
    trodden("pull", site)
    trodden("trust", site)
    pulled = trodden.json("execute", "list_guides")
    assert (pulled["data"]["records"], pulled["verified"]) == (learned, True)
