"""Reports on the registry's routes, and when each route was first published."""

from alembic import op
from sqlalchemy import Column, Float, String

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("registry_version", Column("debuts", String))
    key = ("workspace", "host", "publisher", "route", "category", "signer")
    op.create_table(
        "registry_report",
        *(Column(name, String, primary_key=True) for name in key),
        *(Column(name, String, nullable=False) for name in ("site", "sender", "fingerprint", "state")),
        *(Column(name, Float, nullable=False) for name in ("signed_at", "received_at")),
    )
