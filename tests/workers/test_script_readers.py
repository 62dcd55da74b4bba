import subprocess

import pytest

from testbed.visits import browsing, entry, recording
from trodden.learn.recordings import learn
from trodden.sites.catalog import list_routes
from trodden.workers.indexing import extracting
from trodden.workers.queue.running import JobFailed

KINDS = ("pots", "seeds", "tools")
SCRIPTS = [
    entry(f"https://shop.test/{kind}.js", f"fetch('/api/orders');fetch('/api/{kind}')", media_type="text/javascript")
    for kind in KINDS
]
VISIT = [*SCRIPTS, *browsing("shop.test", "orders")]


@pytest.fixture
def readers(monkeypatch):
    """The processes that were started. However little there is to read, it is read by those."""
    started, start = [], subprocess.Popen
    monkeypatch.setattr(extracting, "PARALLEL_FROM_BYTES", 1)
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **more: started.append(start(*args, **more)) or started[-1])
    return started


def test_other_processes_read_new_scripts_and_progress_is_told(workspace, readers, monkeypatch):
    monkeypatch.delattr(extracting, "read_script")
    statuses = []
    learn(workspace, [recording(VISIT)], progress=statuses.append)
    assert {route.path for route in list_routes(workspace)} >= {f"/api/{kind}" for kind in KINDS}
    assert sum("scripts" in status for status in statuses) == 1 + len(SCRIPTS)
    assert readers and all(reader.returncode is not None for reader in readers)

    readers.clear()
    learn(workspace, [recording(VISIT)])
    assert not readers


def test_a_reader_that_dies_fails_the_job_with_a_reason(workspace, readers):
    def kill_readers(status):
        for reader in readers:
            reader.kill()

    scripts = [
        entry(f"https://shop.test/{n}.js", f"fetch('/api/{n}')", media_type="text/javascript") for n in range(99)
    ]
    with pytest.raises(JobFailed, match="lack of memory"):
        learn(workspace, [recording([*scripts, *VISIT])], progress=kill_readers)
