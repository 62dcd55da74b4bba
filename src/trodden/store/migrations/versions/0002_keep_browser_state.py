"""Each site's cookies and local storage."""

from alembic import op
from sqlalchemy import Column, Float, LargeBinary, String

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "browser_state",
        Column("workspace", String, primary_key=True),
        Column("site", String, primary_key=True),
        Column("sealed", LargeBinary, nullable=False),
        Column("saved_at", Float, nullable=False),
    )
