"""A browser behind a proxy of its own."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import BrowserContext

from trodden.capture.browser.launch import open_browser
from trodden.capture.proxy.addon import RecordingAddon
from trodden.capture.proxy.authority import CertificateAuthority
from trodden.capture.proxy.server import running_proxy
from trodden.config.settings import Environment


@contextmanager
def proxied_browser(
    environment: Environment, addon: RecordingAddon, *, window: bool = False, public_only: bool = False
) -> Iterator[BrowserContext]:
    authority = CertificateAuthority.of(environment.home)
    with (
        running_proxy(authority, [addon], public_only=public_only) as proxy_url,
        open_browser(environment, window=window, arguments=authority.chromium_arguments(proxy_url)) as context,
    ):
        yield context
