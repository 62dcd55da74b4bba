"""Receipts of calls. Each is signed, and holds the hash of the one before, so none can be changed or taken out."""

import hashlib
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from trodden.store.rows import Columns, Table
from trodden.store.sql import given
from trodden.store.workspace import Workspace

RECEIPTS = Table("receipt", ("workspace", "number"))
CHAIN_END = Table("receipt_chain", ("workspace",))

_BATCH = 1000


class Call(Struct, frozen=True, kw_only=True):
    """What a receipt says: pointers, hashes and counts, never a value."""

    at: float
    site: str
    route: str
    status: str
    code: str
    http_status: int
    """0 if no answer came."""
    request_hash: str
    answer_hash: str
    pointers: str
    """Of the secrets that were sent, separated by spaces."""
    requests: int
    milliseconds: float
    transferred_bytes: int
    browser_milliseconds: int
    """What the recorded page cost the browser; 0 where that is not known."""
    browser_bytes: int


class Receipt(Call, frozen=True, kw_only=True):
    id: str
    number: int
    previous: str
    signature: str


class Break(Struct, frozen=True):
    number: int
    reason: str


class ChainCheck(Struct, frozen=True):
    ok: bool
    receipts: int
    broken: Break | None
    public_key: str


def append(workspace: Workspace, call: Call) -> str:
    """Add a signed receipt to the chain, and return its id, which is its hash."""
    with workspace.transaction() as db:
        [end] = db.select(CHAIN_END, workspace=workspace.name) or [{"number": 0, "last": ""}]
        number, previous = end["number"] + 1, end["last"]
        receipt_id = _id_of(call, number, previous)
        place: Columns = {"workspace": workspace.name, "number": number}
        link = {"id": receipt_id, "previous": previous, "signature": _signed(workspace, receipt_id)}
        db.insert(RECEIPTS, place | link | msgspec.structs.asdict(call))
        db.put(CHAIN_END, place | {"last": receipt_id, "signature": _signed(workspace, _end_of(receipt_id))})
    return receipt_id


def latest(workspace: Workspace, site: str | None = None, limit: int = 50) -> list[Receipt]:
    """The receipts of the site, or of all, newest first."""
    with workspace.reading() as db:
        rows = db.newest(RECEIPTS, "number", limit, workspace=workspace.name, **given(site=site))
    return [_receipt(row) for row in rows]


def in_order(workspace: Workspace) -> Iterator[Receipt]:
    """All receipts, oldest first, read a batch at a time."""
    sql, last = "SELECT * FROM receipt WHERE workspace = ? AND number > ? ORDER BY number LIMIT ?", -(2**31)
    while True:
        with workspace.reading() as db:
            batch = [_receipt(row) for row in db.rows(sql, workspace.name, last, _BATCH)]
        if not batch:
            return
        yield from batch
        last = batch[-1].number


def check_chain(workspace: Workspace) -> ChainCheck:
    # The end is read first, so that a call made meanwhile only adds to what must be there.
    end = next(iter(workspace.select(CHAIN_END)), None)
    count, previous = 0, ""
    for receipt in in_order(workspace):
        if reason := _fault_in(workspace, receipt, previous):
            return ChainCheck(False, count, Break(receipt.number, reason), workspace.public_key)
        count, previous = count + 1, receipt.id
    whole = _closes(workspace, end, count, previous) if end else count == 0
    broken = None if whole else Break(count + 1, "the chain's end is missing")
    return ChainCheck(whole, count, broken, workspace.public_key)


def _fault_in(workspace: Workspace, receipt: Receipt, previous: str) -> str | None:
    if receipt.previous != previous:
        return "the receipt before it is missing"
    if receipt.id != _id_of(receipt, receipt.number, previous):
        return "its content was changed"
    return None if _verifies(workspace, receipt.id, receipt.signature) else "its signature is not this workspace's"


def _closes(workspace: Workspace, end: Columns, count: int, last: str) -> bool:
    reached = end["number"] < count or end["last"] == last
    return reached and _verifies(workspace, _end_of(end["last"]), end["signature"])


def _id_of(call: Call, number: int, previous: str) -> str:
    content = [number, previous, *(getattr(call, name) for name in Call.__struct_fields__)]
    return f"rc_{hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:32]}"


def _end_of(receipt_id: str) -> str:
    return f"end {receipt_id}"


def _signed(workspace: Workspace, text: str) -> str:
    return workspace.sign(text.encode()).hex()


def _verifies(workspace: Workspace, text: str, signature: str) -> bool:
    try:
        return workspace.has_signed(text.encode(), bytes.fromhex(signature))
    except ValueError:
        return False


def _receipt(row: Columns) -> Receipt:
    return Receipt(**{name: row[name] for name in Receipt.__struct_fields__})
