"""The keys that callers show, as hashes."""

from alembic import op
from sqlalchemy import Column, Float, String

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "api_key",
        Column("workspace", String, primary_key=True),
        Column("id", String, primary_key=True),
        Column("digest", String, nullable=False),
        Column("label", String, nullable=False),
        Column("rights", String, nullable=False),
        Column("created_at", Float, nullable=False),
    )
    op.create_index("ix_api_key_digest", "api_key", ["digest"], unique=True)
