"""Each site's accounts, and a turn to sign in for each account. Turns last seconds, so the old ones are not kept."""

from alembic import op
from sqlalchemy import Column, Float, LargeBinary, String

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "accounts",
        *(Column(name, String, primary_key=True) for name in ("workspace", "site")),
        Column("sealed", LargeBinary, nullable=False),
    )
    op.drop_table("sign_in")
    op.create_table(
        "sign_in",
        *(Column(name, String, primary_key=True) for name in ("workspace", "site", "account")),
        Column("holder", String, nullable=False),
        *(Column(name, Float, nullable=False) for name in ("held_until", "renewed_at", "refused_at")),
    )
