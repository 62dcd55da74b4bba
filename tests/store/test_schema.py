import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text
from sqlmodel import SQLModel

from trodden.model.errors import BadInput
from trodden.store import schema
from trodden.store.errors import StoreUnavailable
from trodden.store.preferences import change_settings, load_settings
from trodden.store.workspace import open_store, open_workspace


def test_migrations_give_the_same_tables_as_the_code(either_database, store, home):
    home.mkdir()
    tables = schema.all_tables()
    with store.database.transaction(lock="") as db:
        schema.migrate(db.connection())
        context = MigrationContext.configure(db.connection())
        assert compare_metadata(context, SQLModel.metadata) == []
        assert context.get_current_revision() == schema.revisions()[-1]
        for table in tables:
            migrated_key = inspect(db.connection()).get_pk_constraint(table.name)["constrained_columns"]
            assert set(migrated_key) == set(table.primary_key.columns.keys()), table.name


def test_each_revision_has_a_number_of_its_own():
    assert schema.revisions() == [f"{number:04}" for number in range(1, len(schema.revisions()) + 1)]


def test_the_oldest_store_is_migrated_when_it_is_opened(either_database, store, home):
    home.mkdir()
    with store.database.transaction(lock="") as db:
        schema.migrate(db.connection(), "0001")
    with store.reading() as db:
        assert schema.stored_revision(db.connection()) == schema.revisions()[-1]


def test_a_store_from_a_newer_version_is_refused(workspace):
    with workspace.transaction() as db:
        db.exec(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreUnavailable, match="newer trodden"):
        open_store().open()


def test_first_starts_at_once_all_work_and_need_no_alembic(either_database):
    program = """
import sys
from trodden.store.preferences import change_settings
from trodden.store.workspace import open_workspace
print(flush=True), input()
change_settings(open_workspace(), {sys.argv[1]: False})
assert "alembic" not in sys.modules
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    starts = [
        subprocess.Popen([sys.executable, "-c", program, name], **pipes) for name in ("auto_review", "keep_logins")
    ]
    for start in starts:
        start.stdout.readline()
    for start in starts:
        start.stdin.write(b"\n")
        start.stdin.flush()
    assert [start.wait() for start in starts] == [0, 0]
    settings = load_settings(open_workspace())
    assert (settings.auto_review, settings.keep_logins) == (False, False)


def test_a_transaction_that_fails_takes_those_inside_it_along(either_database, workspace):
    with pytest.raises(ZeroDivisionError), workspace.transaction():
        assert not change_settings(workspace, {"auto_review": False}).auto_review
        raise ZeroDivisionError
    assert load_settings(workspace).auto_review


def test_a_file_that_is_no_database_is_named_and_left_alone(home):
    home.mkdir()
    (home / "trodden.db").write_text("notes " * 100)
    with pytest.raises(StoreUnavailable, match="not a database"):
        open_store().open()
    assert (home / "trodden.db").read_text() == "notes " * 100


def test_a_home_that_is_a_file_is_refused(home):
    home.touch()
    with pytest.raises(StoreUnavailable, match="TRODDEN_HOME"):
        open_store().open()


def test_an_unusable_database_url_is_not_repeated(monkeypatch):
    monkeypatch.setenv("TRODDEN_DATABASE_URL", "mysql://me:hunter2@127.0.0.1/db")
    with pytest.raises(BadInput, match="postgresql://") as refusal:
        open_store()
    assert "hunter2" not in str(refusal.value)
