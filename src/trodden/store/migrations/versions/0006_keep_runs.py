"""Runs, each month's count of calls, and quotas."""

from alembic import op
from sqlalchemy import Column, Float, Integer, LargeBinary, String

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "run",
        *(Column(name, String, primary_key=True) for name in ("workspace", "id")),
        *(Column(name, String, nullable=False) for name in ("site", "status")),
        *(Column(name, Float, nullable=False) for name in ("due_at", "saved_at")),
        Column("revision", Integer, nullable=False),
        Column("sealed", LargeBinary, nullable=False),
    )
    op.create_index("ix_run_due", "run", ["workspace", "status", "due_at"])
    op.create_index("ix_run_saved", "run", ["saved_at"])
    op.create_table(
        "usage",
        *(Column(name, String, primary_key=True) for name in ("workspace", "month")),
        *(Column(name, Integer, nullable=False) for name in ("verified_calls", "rendered_runs")),
    )
    op.create_table(
        "quota", Column("workspace", String, primary_key=True), Column("monthly_calls", Integer, nullable=False)
    )
