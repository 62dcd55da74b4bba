import pytest

from trodden.capture.browser.launch import open_browser


@pytest.fixture
def page(daemon):
    """Chromium on the dashboard. An error on its console, a dialog or a request to elsewhere fails the test."""
    with open_browser(daemon.store.environment) as context:
        page, faults = context.new_page(), []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url.startswith(daemon.url) or faults.append(request.url))
        page.goto(daemon.dashboard_link())
        yield page
    assert faults == []
