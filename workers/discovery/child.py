"""The process that explores. The browser and the proxy end when it does."""

import os
import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

from trodden.capture.browser.installed import BrowserFailed
from trodden.capture.discovery.explorer import Explorer
from trodden.capture.discovery.quest import Quest
from trodden.model.errors import TroddenError
from trodden.model.triggers import Trigger
from trodden.store.workspace import Store, Workspace
from trodden.workers.discovery.expedition import Expedition
from trodden.workers.indexing.queueing import queue_index

_GRACE_SECONDS = 5


def main() -> None:
    os.umask(0o077)
    environment, workspace, quest, trigger = pickle.load(sys.stdin.buffer)
    outcome: Expedition | TroddenError
    try:
        outcome = _explore(Store(environment).workspace(workspace), quest, trigger)
    except TroddenError as error:
        outcome = error
    except Exception as error:  # Its own text may quote traffic.
        outcome = BrowserFailed(f"Discovery met an unexpected {type(error).__name__}. Try `trodden record URL`.")
    try:
        sys.stdout.buffer.write(pickle.dumps(outcome))
        sys.stdout.flush()
    finally:
        os._exit(0)  # The explorer's thread may be waiting on a page that never answers.


def _explore(workspace: Workspace, quest: Quest, trigger: Trigger) -> Expedition:
    explorer, parent = Explorer(workspace, quest), os.getppid()
    exploring = ThreadPoolExecutor().submit(explorer.run)
    while not exploring.done() and time.monotonic() < explorer.deadline + _GRACE_SECONDS and os.getppid() == parent:
        wait([exploring], timeout=0.25)
    capture_id = explorer.recorder.end_capture()
    job = queue_index(workspace, capture_id, trigger) if capture_id else None
    if exploring.done():
        exploring.result()
    elif not job:
        raise BrowserFailed("The page did not open in time. Check the address, or give it longer.")
    return Expedition(explorer.findings(), job)


if __name__ == "__main__":
    main()
