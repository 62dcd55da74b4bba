import pytest
from mitmproxy.test import tflow

from trodden.capture import recorder as recording
from trodden.capture.proxy import addon as tapping
from trodden.capture.proxy.addon import RecordingAddon
from trodden.capture.recorder import Recorder
from trodden.store.captures import CaptureWriter, StoredExchanges, load_capture
from trodden.store.errors import StoreUnavailable


@pytest.fixture
def recorder(workspace):
    return Recorder(workspace, ["shop.test"], "test")


@pytest.fixture
def addon(recorder):
    return RecordingAddon(lambda _: recorder)


@pytest.fixture
def sealed(workspace, recorder):
    def exchanges():
        capture_id = recorder.seal()
        return (
            list(StoredExchanges(workspace, capture_id, load_capture(workspace, capture_id).parts))
            if capture_id
            else []
        )

    return exchanges


def ask(addon, url="https://shop.test/api/cakes", method="GET", **headers):
    flow = tflow.tflow()
    flow.request.method, flow.request.url = method, url
    flow.request.headers.update({name.replace("_", "-"): value for name, value in headers.items()})
    addon.requestheaders(flow)
    return flow


def answer(addon, flow, *chunks, ending="response"):
    """What the browser receives."""
    flow.response = tflow.tresp()
    addon.responseheaders(flow)
    passed = [flow.response.stream(chunk) if flow.response.stream else chunk for chunk in chunks]
    getattr(addon, ending)(flow)
    return b"".join(passed)


@pytest.mark.parametrize(
    ("url", "headers", "pages"),
    [
        ("https://www.shop.test/cart", {"sec_fetch_dest": "document"}, ["https://www.shop.test/cart"]),
        ("https://api.test/cakes", {"referer": "https://shop.test/cart"}, ["https://shop.test/cart"]),
        ("https://api.test/cakes", {"origin": "https://shop.test"}, ["https://shop.test"]),
        ("https://shop.test/widget", {"referer": "https://bank.test/"}, ["https://shop.test/"]),
        ("https://bank.test/", {"referer": "https://shop.test/", "sec_fetch_dest": "document"}, []),
        ("http://bank.test/", {"referer": "https://shop.test/", "upgrade_insecure_requests": "1"}, []),
        ("https://bank.test/balance", {"referer": "https://bank.test/"}, []),
        ("https://mail.shop.test/", {"origin": "null"}, []),
    ],
)
def test_only_the_named_sites_and_their_calls_are_recorded(addon, sealed, url, headers, pages):
    answer(addon, ask(addon, url, **headers), b"{}")
    assert [exchange.page_url for exchange in sealed()] == pages


def test_nothing_is_touched_outside_a_session():
    flow = ask(RecordingAddon(lambda _: None), if_none_match="v1")
    assert (flow.request.stream, flow.request.headers["if-none-match"]) == (False, "v1")


def test_a_long_body_passes_whole_and_is_kept_in_part(addon, sealed, monkeypatch):
    monkeypatch.setattr(tapping, "MAX_BODY_BYTES", 4)
    assert answer(addon, ask(addon), b"ab", b"cd", b"ef") == b"abcdef"
    assert [(exchange.response_body, exchange.truncated) for exchange in sealed()] == [(b"abcd", True)]


def test_an_answer_that_breaks_off_or_never_comes_is_recorded(addon, sealed):
    answer(addon, ask(addon), b"[1,", ending="error")
    ask(addon)
    addon.done()
    assert [(found.status, found.response_body, found.truncated) for found in sealed()] == [
        (200, b"[1,", True),
        (0, b"", False),
    ]


def test_a_cached_copy_is_confirmed_only_once_the_recorder_has_one(addon):
    flows = [ask(addon, method=method, if_none_match="v1") for method in ("PUT", "GET", "GET")]
    assert ["if-none-match" in flow.request.headers for flow in flows] == [True, False, True]


def test_a_failing_store_costs_no_page_and_only_bounded_memory(addon, recorder, sealed, monkeypatch):
    def refuse(_):
        raise StoreUnavailable("The disk is full.")

    monkeypatch.setattr(recording, "MAX_BACKLOG_BYTES", 250_000)
    with monkeypatch.context() as outage:
        outage.setattr(CaptureWriter, "flush", refuse)
        for _ in range(3):
            assert len(answer(addon, ask(addon), b"a" * 100_000)) == 100_000
            with pytest.raises(StoreUnavailable):
                recorder.seal()
    assert (len(sealed()), recorder.left_out) == (2, {"came faster than it could be stored": 1})


def test_a_page_is_left_when_a_single_page_application_changes_its_address(addon, recorder):
    left = []
    for page in ("cakes", "cakes", "pies"):
        answer(addon, ask(addon, referer=f"https://shop.test/{page}", sec_fetch_dest="empty"), b"{}")
        recorder.seal()
        left.append(recorder.page_left)
    assert left == [False, False, True]
