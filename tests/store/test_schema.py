import importlib
import pkgutil
import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect
from sqlmodel import SQLModel

import trodden.store
from trodden.model.errors import BadInput
from trodden.store import schema
from trodden.store.errors import StoreUnavailable
from trodden.store.preferences import change_settings, load_settings
from trodden.store.revisions import SQLITE_TABLES, revisions, stored_revision
from trodden.store.rows import Table
from trodden.store.workspace import open_store, open_workspace


def test_migrations_give_the_same_tables_as_the_code(either_database, store, home):
    home.mkdir()
    tables = schema.all_tables()
    with schema.transaction(store.database) as connection:
        schema.migrate(connection)
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, SQLModel.metadata) == []
        assert context.get_current_revision() == revisions()[-1]
        for table in tables:
            migrated_key = inspect(connection).get_pk_constraint(table.name)["constrained_columns"]
            assert set(migrated_key) == set(table.primary_key.columns.keys()), table.name


def test_a_new_sqlite_store_gets_the_declared_tables():
    assert SQLITE_TABLES.read_text() == schema.sqlite_statements(), "Run `python -m trodden.store.schema`."


def test_each_revision_has_a_number_of_its_own():
    assert revisions() == [f"{number:04}" for number in range(1, len(revisions()) + 1)]


def test_the_oldest_store_is_migrated_when_it_is_opened(either_database, store, home):
    home.mkdir()
    with schema.transaction(store.database) as connection:
        schema.migrate(connection, "0001")
    with store.reading() as db:
        assert stored_revision(db) == revisions()[-1]


def test_a_store_from_a_newer_version_is_refused(workspace):
    with workspace.transaction() as db:
        db.run("UPDATE alembic_version SET version_num = '9999'")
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


def test_each_table_is_read_and_written_by_the_key_that_the_schema_gives_it():
    names = (f"trodden.store.{each.name}" for each in pkgutil.iter_modules(trodden.store.__path__))
    used = {each for name in names for each in vars(importlib.import_module(name)).values() if isinstance(each, Table)}
    declared = map(schema.plain, schema.all_tables())
    assert {(each.name, *sorted(each.key)) for each in used} == {(each.name, *sorted(each.key)) for each in declared}


def test_the_urls_own_options_hold_and_a_lost_connection_is_replaced(postgresql, monkeypatch):
    monkeypatch.setenv("TRODDEN_DATABASE_URL", f"{postgresql.new_database()}?options=-csearch_path%3Dours")
    store, other = open_store(), open_store()
    with other.database.reading() as db:
        db.run("CREATE SCHEMA ours")
        change_settings(store.workspace(), {"auto_review": False})
        assert len(db.values("SELECT workspace FROM ours.settings")) == 1
        others = "datname = current_database() AND pid != pg_backend_pid()"
        assert all(db.values(f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}"))
    assert not load_settings(store.workspace()).auto_review
