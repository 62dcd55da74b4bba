"""Compare `trodden proxy` on live applications: its routes with a HAR's, and its page loads with plain mitmdump's.

Visit a is recorded through the proxy and into a HAR at once. Then the front page is loaded with an empty cache, in
alternating rounds, with only one of the two proxies running.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from statistics import median
from threading import Thread

from bench.apps import VISIT_SECONDS, App, apps_in
from trodden.capture.browser.launch import open_browser
from trodden.config.settings import Environment

ROUNDS, LOADS = 4, 8
SLOWEST_RATIO = 1.15
TRODDEN = [sys.executable, "-m", "trodden"]
LOOPBACK_ONLY = [
    "--proxy-bypass-list=*;<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE localhost , EXCLUDE 127.0.0.1",
]


@contextmanager
def listening(command: list[str], home: Path) -> Iterator[str]:
    environment = os.environ | {"TRODDEN_HOME": str(home), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as proxy:
        assert proxy.stdout
        try:
            port = next(found[1] for line in proxy.stdout if (found := re.search(r"listening .*:(\d+)", line)))
            (reader := Thread(target=proxy.stdout.read)).start()
            yield f"http://127.0.0.1:{port}"
        finally:
            proxy.send_signal(signal.SIGTERM)
        reader.join()


def ours(app: App, home: Path) -> AbstractContextManager[str]:
    return listening([*TRODDEN, "proxy", app.origin, "--port", "0"], home)


def plain(_app: App, home: Path) -> AbstractContextManager[str]:
    mitmdump = str(Path(sys.executable).with_name("mitmdump"))
    options = ["--listen-host", "127.0.0.1", "--listen-port", "0", "--flow-detail", "0", "--set", f"confdir={home}"]
    return listening([mitmdump, *options], home)


def trodden(home: Path, *arguments: str) -> bytes:
    return subprocess.check_output([*TRODDEN, *arguments], env=os.environ | {"TRODDEN_HOME": str(home)})


def api_routes(home: Path) -> set[str]:
    seen = [
        route for route in json.loads(trodden(home, "routes", "--json")) if route["seen"] and route["kind"] == "api"
    ]
    return {f"{route['method']} {route['path']} {route['operation'] or ''}".strip() for route in seen}


def same_routes(app: App, folder: Path) -> bool:
    har = str(folder / "a.har")
    with ours(app, folder / "live") as url:
        visit = [sys.executable, str(app.folder / "browse.py"), "a", "--proxy", url, "--har", har]
        subprocess.run(visit, check=True, timeout=VISIT_SECONDS)
    trodden(folder / "file", "learn", har)
    live, from_har = api_routes(folder / "live"), api_routes(folder / "file")
    print(f"{app.name}: {len(live)} API routes through the proxy, {len(from_har)} from the HAR")
    for route in sorted(live ^ from_har):
        print(f"  only {'through the proxy' if route in live else 'from the HAR'}: {route}")
    return live == from_har


def load_times(url: str, proxy_url: str) -> Iterator[float]:
    with open_browser(Environment.read(), arguments=[f"--proxy-server={proxy_url}", *LOOPBACK_ONLY]) as context:
        page = context.new_page()
        devtools = context.new_cdp_session(page)
        page.goto(url)
        for _ in range(LOADS):
            page.goto("about:blank")
            devtools.send("Network.clearBrowserCache")
            time.sleep(1)  # As a reader would.
            started = time.perf_counter()
            page.goto(url)
            yield time.perf_counter() - started


def fast_enough(app: App, folder: Path) -> bool:
    times: dict[str, list[float]] = {"plain": [], "ours": []}
    for turn in range(ROUNDS):
        for proxy in (plain, ours) if turn % 2 else (ours, plain):
            with proxy(app, folder / proxy.__name__) as url:
                times[proxy.__name__] += load_times(app.origin, url)
    baseline, measured = median(times["plain"]), median(times["ours"])
    print(f"{app.name}: {measured * 1000:.0f} ms, {baseline * 1000:.0f} ms with mitmdump: {measured / baseline:.2f}")
    return measured <= SLOWEST_RATIO * baseline


def main() -> None:
    checks = {"routes": same_routes, "speed": fast_enough}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*")
    parser.add_argument("--installs", type=Path, default=Path(tempfile.gettempdir(), "trodden-apps"))
    parser.add_argument("--only", choices=checks)
    arguments = parser.parse_args()
    passed = []
    for app in apps_in(arguments.corpus, arguments.installs, arguments.apps):
        with app.running(), tempfile.TemporaryDirectory() as folder:
            passed += [check(app, Path(folder)) for name, check in checks.items() if arguments.only in (None, name)]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
