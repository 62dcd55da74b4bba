"""Receipts, the standing of routes, and turns to sign in."""

from alembic import op
from sqlalchemy import BigInteger, Column, Float, Integer, LargeBinary, String

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    texts = (
        "id",
        "previous",
        "signature",
        "site",
        "route",
        "status",
        "code",
        "request_hash",
        "answer_hash",
        "pointers",
    )
    op.create_table(
        "receipt",
        Column("workspace", String, primary_key=True),
        Column("number", Integer, primary_key=True),
        *(Column(name, String, nullable=False) for name in texts),
        *(Column(name, Float, nullable=False) for name in ("at", "milliseconds")),
        *(Column(name, Integer, nullable=False) for name in ("http_status", "requests")),
        *(
            Column(name, BigInteger, nullable=False)
            for name in ("transferred_bytes", "browser_milliseconds", "browser_bytes")
        ),
    )
    op.create_table(
        "receipt_chain",
        Column("workspace", String, primary_key=True),
        Column("number", Integer, nullable=False),
        *(Column(name, String, nullable=False) for name in ("last", "signature")),
    )
    op.create_table(
        "standing",
        *(Column(name, String, primary_key=True) for name in ("workspace", "site", "route")),
        Column("sealed", LargeBinary, nullable=False),
    )
    op.create_table(
        "sign_in",
        *(Column(name, String, primary_key=True) for name in ("workspace", "site")),
        Column("holder", String, nullable=False),
        *(Column(name, Float, nullable=False) for name in ("held_until", "renewed_at", "refused_at")),
    )
