"""Cutting lists into pages."""

import base64
import math

from fastapi import HTTPException

from trodden.demo.shop.data import Record


def numbered(records: list[Record], page: int, size: int) -> tuple[list[Record], int]:
    """One page, counted from 1, and how many there are."""
    return records[(page - 1) * size : page * size], math.ceil(len(records) / size)


def after(records: list[Record], cursor: str | None, size: int) -> tuple[list[Record], str | None]:
    """The records that follow the cursor, and the next cursor if any are left."""
    cursors = [None, *(base64.urlsafe_b64encode(f"after:{record['id']}".encode()).decode() for record in records)]
    if cursor not in cursors:
        raise HTTPException(400, "That cursor is not from this list.")
    start = cursors.index(cursor)
    end = start + size
    return records[start:end], cursors[end] if end < len(records) else None


def brief(record: Record, *fields: str) -> Record:
    return {field: record[field] for field in fields}
