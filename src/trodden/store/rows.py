"""What tables are made from."""

import secrets
from typing import Any

from sqlmodel import Field, SQLModel

type Columns = dict[str, Any]

OUTLIVES_SITE = {"info": {"outlives_site": True}}


class WorkspaceRow(SQLModel):
    workspace: str = Field(primary_key=True)


class SealedRow(WorkspaceRow):
    """The seal is bound to the table and the primary key, so give the key its value before `Workspace.seal`."""

    sealed: bytes = Field(default=b"", repr=False)


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(8)}"
