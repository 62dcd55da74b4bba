"""The process that crawls. The browser and the proxy end when it does."""

import os
import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

from trodden.capture.browser.installed import BrowserFailed
from trodden.capture.discovery.crawl import Crawl
from trodden.capture.discovery.crawler import Crawler
from trodden.model.errors import TroddenError
from trodden.model.triggers import Trigger
from trodden.store.workspace import Store, Workspace
from trodden.workers.discovery.process import CrawlResult
from trodden.workers.indexing.queueing import queue_index

_GRACE_SECONDS = 5


def main() -> None:
    os.umask(0o077)
    environment, workspace, crawl, trigger = pickle.load(sys.stdin.buffer)
    outcome: CrawlResult | TroddenError
    try:
        outcome = _run(Store(environment).workspace(workspace), crawl, trigger)
    except TroddenError as error:
        outcome = error
    except Exception as error:  # Its own text may quote traffic.
        outcome = BrowserFailed(f"Discovery met an unexpected {type(error).__name__}. Try `trodden record URL`.")
    try:
        sys.stdout.buffer.write(pickle.dumps(outcome))
        sys.stdout.flush()
    finally:
        os._exit(0)  # The crawler's thread may be waiting on a page that never answers.


def _run(workspace: Workspace, crawl: Crawl, trigger: Trigger) -> CrawlResult:
    crawler, parent = Crawler(workspace, crawl), os.getppid()
    crawling = ThreadPoolExecutor().submit(crawler.run)
    while not crawling.done() and time.monotonic() < crawler.deadline + _GRACE_SECONDS and os.getppid() == parent:
        wait([crawling], timeout=0.25)
    capture_id = crawler.recorder.end_capture()
    job = queue_index(workspace, capture_id, trigger) if capture_id else None
    if crawling.done():
        crawling.result()
    elif not job:
        raise BrowserFailed("The page did not open in time. Check the address, or give it longer.")
    return CrawlResult(crawler.report(), job)


if __name__ == "__main__":
    main()
