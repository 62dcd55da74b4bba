import pytest

from trodden.store import runs
from trodden.workers.maintenance import catch_up, sweep


def save(workspace, run_id, revision=1):
    return runs.save_run(workspace, run_id, [revision], revision=revision, site="", status="succeeded", due_at=0)


def test_a_run_is_saved_only_over_the_revision_before(either_database, workspace):
    assert [save(workspace, "run", revision) for revision in (1, 2, 2, 4)] == [True, True, False, False]
    assert runs.load_run(workspace, "run", list) == [2]


@pytest.mark.parametrize(
    "later", [lambda workspace: sweep(workspace.store), catch_up, lambda workspace: save(workspace, "next")]
)
def test_a_run_goes_after_seven_days_with_or_without_a_daemon(workspace, later):
    for run_id, days in (("recent", 6.99), ("old", 7.01)):
        save(workspace, run_id)
        with workspace.transaction() as db:
            db.run("UPDATE run SET saved_at = saved_at - ? WHERE id = ?", days * 86_400, run_id)
    assert runs.load_run(workspace, "old", list) is None
    later(workspace)
    assert {row["id"] for row in workspace.select(runs.RUNS)} - {"next"} == {"recent"}
