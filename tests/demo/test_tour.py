from trodden.demo.recording import FIRST_VISIT
from trodden.demo.tour import ORDER


def test_the_demo_needs_no_browser_and_keeps_nothing(trodden, home, monkeypatch):
    monkeypatch.setenv("TRODDEN_BROWSER", "no-such-browser")
    tour = trodden.json("demo")
    assert tour["first"]["data"]["id"] == ORDER
    assert f"/api/orders/{ORDER}" not in FIRST_VISIT.read_text()
    assert tour["browser"]["requests"] > 1
    assert not home.exists()
