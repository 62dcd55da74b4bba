"""Watches, the rows that each saw last, their reports, and the network rules that their checks keep to."""

from alembic import op
from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, String

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    _create("watch", Column("id", String, primary_key=True), Column("due_at", Float, index=True))
    _create("watch_snapshot", Column("watch", String, primary_key=True))
    _create(
        "watch_report",
        Column("watch", String, primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("undelivered", Boolean, nullable=False),
    )
    op.create_table(
        "network_rules", Column("public_only", Boolean, primary_key=True), Column("only_sites", String, nullable=False)
    )


def _create(name: str, *columns: Column) -> None:  # type: ignore[type-arg]
    op.create_table(
        name,
        Column("workspace", String, primary_key=True),
        Column("sealed", LargeBinary, nullable=False),
        Column("site", String, nullable=False),
        *columns,
    )
