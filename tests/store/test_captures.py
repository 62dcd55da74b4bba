from trodden.model.exchange import Exchange
from trodden.model.site import SiteMap
from trodden.store import captures, sites
from trodden.store.captures import CaptureWriter, StoredExchanges
from trodden.store.scripts import SCRIPTS
from trodden.store.workspace import open_workspace

BUNDLE = Exchange(started=0, method="GET", url="https://shop.test/a.js", resource_type="script", response_body=b"a()")


def call(number, size=10):
    return Exchange(started=number, method="GET", url=f"https://shop.test/{number}", response_body=b"x" * size)


def written(workspace, exchanges):
    writer = CaptureWriter(workspace, "upload")
    for exchange in exchanges:
        writer.add(exchange)
    writer.flush()
    return writer


def script_count(workspace):
    return len(workspace.select(SCRIPTS))


def test_a_long_capture_comes_back_in_order_any_number_of_times(either_database, workspace):
    exchanges = [BUNDLE, *(call(number, captures.PART_BYTES // 2) for number in range(5)), BUNDLE]
    writer = written(workspace, exchanges)
    stored = StoredExchanges(workspace, writer.id, writer.parts)
    assert writer.parts == 3
    assert list(stored) == list(stored) == exchanges
    assert captures.load_capture(workspace, writer.id).exchanges == 7


def test_a_script_is_kept_once_and_goes_with_its_last_capture(either_database, workspace):
    first, second = written(workspace, [BUNDLE]), written(workspace, [BUNDLE])
    assert script_count(workspace) == 1
    captures.discard_capture(workspace, first.id)
    assert list(StoredExchanges(workspace, second.id, 1)) == [BUNDLE]
    captures.drop_traffic(workspace, second.id)
    assert script_count(workspace) == 0


def test_a_pulled_site_stays_beside_the_learned_one_and_keeps_its_trust(either_database, workspace):
    sites.save_site(workspace, SiteMap(site="shop.test", title="pulled"), "pulled")
    assert not sites.load_site(workspace, "shop.test").trusted
    sites.set_trust(workspace, "shop.test", trusted=True)
    sites.save_site(workspace, SiteMap(site="shop.test", title="learned"))
    sites.save_site(workspace, SiteMap(site="shop.test", title="pulled again"), "pulled")
    assert sites.load_site(workspace, "shop.test").map.title == "learned"
    assert sites.load_site(workspace, "shop.test", "pulled").trusted


def test_a_site_is_unsealed_again_only_when_it_was_saved_again(workspace):
    sites.save_site(workspace, SiteMap(site="shop.test", title="first"))
    assert sites.load_site(workspace, "shop.test") is sites.load_site(workspace, "shop.test")
    sites.save_site(open_workspace(), SiteMap(site="shop.test", title="second"))
    assert sites.load_site(workspace, "shop.test").map.title == "second"
