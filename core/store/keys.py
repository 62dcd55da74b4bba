"""The keys that callers show. Each selects a workspace, and only its hash is kept."""

import hashlib
import secrets
import time

from sqlmodel import Field, select

from core.store.rows import WorkspaceRow, new_id
from core.store.workspace import Store, Workspace


class KeyRow(WorkspaceRow, table=True):
    __tablename__ = "api_key"

    id: str = Field(primary_key=True)
    digest: str = Field(index=True, unique=True)
    created_at: float


def create_key(workspace: Workspace) -> str:
    key = f"trodden_{secrets.token_urlsafe(32)}"
    with workspace.transaction() as db:
        db.add(KeyRow(workspace=workspace.name, id=new_id("k"), digest=_digest(key), created_at=time.time()))
    return key


def workspace_of_key(store: Store, key: str) -> str | None:
    with store.reading() as db:
        return db.exec(select(KeyRow.workspace).filter_by(digest=_digest(key))).first()


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
