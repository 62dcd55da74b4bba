"""Finding a route through the daemon, among 10,000 routes over 200 sites and among 100 over 2."""

import random
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median

from bench.learning import KINDS, WORDS
from testbed.daemon import running_daemon
from testbed.visits import entry, recording
from trodden.config.settings import Environment
from trodden.learn.recordings import learn
from trodden.store.workspace import Store

ROUTES_PER_SITE, QUESTIONS, MOST_GROWTH = 50, 200, 2


def milliseconds(sites: int, home: Path) -> list[float]:
    """With the site named, and without. Each question is asked twice, and the second time counts."""
    store, chance, asked = Store(Environment(home=home, model=Environment.read().model)), random.Random(0), []
    for site in (f"site{number}.test" for number in range(sites)):
        things = chance.sample(list(product(WORDS, KINDS)), ROUTES_PER_SITE)
        calls = [entry(f"https://{site}/api/{word}-{kind}s", [{"id": 1, word + kind: ""}]) for word, kind in things]
        learn(store.workspace(), [recording(calls)])
        asked += [(f"list the {word} {kind}s", site) for word, kind in things]
    questions, medians = chance.choices(asked, k=QUESTIONS), []
    with running_daemon(store) as daemon:
        for names_site in (True, False):
            times = []
            for words, site in questions * 2:
                started = time.perf_counter()
                found = daemon.api.post(
                    "/capabilities/search", json={"query": words, "targetUrl": site if names_site else None}
                )
                times.append(1000 * (time.perf_counter() - started))
                assert found.json()["capabilities"]
            medians.append(median(times[QUESTIONS:]))
    return medians


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        few, many = (milliseconds(sites, Path(folder, str(sites))) for sites in (2, 200))
    for label, small, large in zip(("with a URL", "without"), few, many, strict=True):
        print(f"{label}: {large:.1f} ms among 10,000 routes, {small:.1f} ms among 100: {large / small:.2f} times")
    sys.exit(any(large > MOST_GROWTH * small for small, large in zip(few, many, strict=True)))


if __name__ == "__main__":
    main()
