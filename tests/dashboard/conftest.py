from dataclasses import replace

import pytest

from testbed.browser import FOR_TESTS
from trodden.capture.browser.launch import open_browser
from trodden.config.settings import Environment


@pytest.fixture(scope="module")
def chromium():
    with open_browser(replace(Environment.read(), browser_args=FOR_TESTS)) as context:
        yield context.browser


@pytest.fixture
def page(chromium, daemon):
    """Chromium on the dashboard. A script's error, a dialog or a request beyond loopback fails the test."""
    with chromium.new_context(base_url=daemon.url) as context:
        faults = []
        context.set_default_timeout(20_000)
        context.on("console", lambda message: _is_fault(message) and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", faults.append)
        context.on("request", lambda request: "http://127.0.0.1:" in request.url or faults.append(request.url))
        page = context.new_page()
        page.goto(daemon.dashboard_link())
        page.get_by_role("heading", name="Sites").wait_for()
        yield page
    assert faults == []


def _is_fault(message):
    """The console also notes each refusal's status, and the icon of an OAuth client that has stopped listening."""
    is_expected = "the server responded with a status of" in message.text or "favicon" in message.location["url"]
    return message.type == "error" and not is_expected
