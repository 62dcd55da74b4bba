"""Reviews, publish decisions, and the registry."""

from alembic import op
from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, String

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table, keys in (("sharing", ["site"]), ("delivery", ["site", "destination"])):
        key_columns = (Column(key, String, primary_key=True) for key in ("workspace", *keys))
        op.create_table(table, *key_columns, Column("sealed", LargeBinary, nullable=False))
    op.create_table(
        "registry_version",
        *(Column(key, String, primary_key=True) for key in ("workspace", "host", "publisher")),
        Column("version", Integer, primary_key=True),
        Column("sealed", LargeBinary, nullable=False),
        Column("site", String, nullable=False),
        Column("digest", String, nullable=False, index=True),
        Column("signed_at", Float, nullable=False),
        Column("reviewed_at", Float),
        Column("exposed", Boolean, nullable=False),
    )
    op.create_table("registry_corroboration", Column("fingerprint", String, primary_key=True))
    op.create_table("registry_exposure", Column("holder", String, primary_key=True))
