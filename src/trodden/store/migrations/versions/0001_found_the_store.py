"""The wallet, settings, vault, captures, evidence, sites, caches and jobs."""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, String

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table("wallet", Column("public_key", String, primary_key=True))
    _table("former_key", keys=["public_key"])
    _table("settings", keys=[], sealed=LargeBinary)
    _table("secret", keys=["site", "pointer"], sealed=LargeBinary)
    _table("vault_audit", keys=["id"], site=String, pointer=String, action=String, purpose=String, at=Float)
    _table("cache", keys=["name", "site", "key"], sealed=LargeBinary, stored_at=Float, expires_at=Float)
    _table("site", keys=["site", "source"], sealed=LargeBinary, revision=String, trusted=Boolean, updated_at=Float)
    _table("edits", keys=["site"], sealed=LargeBinary)
    _table("site_evidence", keys=["site"], sealed=LargeBinary)
    _table("capture_evidence", keys=["site", "capture_id"], sealed=LargeBinary)
    _table("addition", keys=["site", "capture_id"], sealed=LargeBinary, at=Float)
    _table("script", keys=["digest"], sealed=LargeBinary)
    _table("script_findings", keys=["digest"], sealed=LargeBinary, reader_version=Integer)
    _table("script_use", keys=["capture_id", "digest"])
    _table("capture_part", Column("number", Integer, primary_key=True), keys=["capture_id"], sealed=LargeBinary)
    _table(
        "capture",
        keys=["id"],
        sealed=LargeBinary,
        kind=String,
        state=String,
        holder=String,
        parts=Integer,
        exchanges=Integer,
        created_at=Float,
        written_at=Float,
    )
    _table(
        "job",
        Column("finished_at", Float),
        keys=["id"],
        sealed=LargeBinary,
        kind=String,
        queue=String,
        subject=String,
        state=String,
        attempts=Integer,
        due_at=Float,
        holder=String,
        error=String,
        created_at=Float,
    )
    op.create_index("ix_job_due", "job", ["state", "due_at"])
    for table, column in (
        ("vault_audit", "at"),
        ("cache", "expires_at"),
        ("capture", "state"),
        ("addition", "capture_id"),
        ("script_use", "digest"),
        ("job", "subject"),
    ):
        op.create_index(f"ix_{table}_{column}", table, [column])


def _table(table: str, /, *other_columns: Column[Any], keys: list[str], **required: Any) -> None:
    op.create_table(
        table,
        *(Column(key, String, primary_key=True) for key in ("workspace", *keys)),
        *other_columns,
        *(Column(name, kind, nullable=False) for name, kind in required.items()),
    )
