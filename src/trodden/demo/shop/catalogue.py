"""The part of the JSON API that needs no login."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Body, Query
from fastapi.responses import StreamingResponse

from trodden.demo.shop.data import Record
from trodden.demo.shop.guards import ShopData, found
from trodden.demo.shop.paging import after, brief

router = APIRouter(prefix="/api")

_LISTED = ("slug", "name", "category", "price", "in_stock")


@router.get("/products")
async def list_products(
    data: ShopData,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1)] = 6,
    category: str | None = None,
) -> Record:
    products = [brief(each, *_LISTED) for each in data.products.values() if category in (None, each["category"])]
    return {"items": products[offset : offset + limit], "total": len(products), "offset": offset, "limit": limit}


@router.get("/products/{slug}")
async def get_product(data: ShopData, slug: str) -> Record:
    return found(data.products, slug)


@router.get("/products/{slug}/reviews")
async def list_reviews(data: ShopData, slug: str, cursor: str | None = None) -> Record:
    found(data.products, slug)
    reviews, next_cursor = after(data.reviews[slug], cursor, 3)
    return {"reviews": reviews, "next_cursor": next_cursor}


@router.get("/categories")
async def list_categories(data: ShopData) -> list[str]:
    return sorted({product["category"] for product in data.products.values()})


@router.post("/search")
async def search(data: ShopData, query: Annotated[str, Body(embed=True)]) -> Record:
    hits = [brief(each, *_LISTED) for each in data.products.values() if query.lower() in each["name"].lower()]
    return {"results": hits, "count": len(hits)}


@router.get("/files")
async def list_files(data: ShopData) -> list[Record]:
    return [brief(file, "path", "size") for file in data.files.values()]


@router.get("/files/{path:path}")
async def get_file(data: ShopData, path: str) -> Record:
    return found(data.files, path)


@router.get("/events")
async def stream_restocks(data: ShopData, follow: bool = False) -> StreamingResponse:
    """Three events or, to follow, events without end."""

    async def events() -> AsyncIterator[str]:
        for slug in itertools.islice(itertools.cycle(data.products), None if follow else 3):
            yield f"data: {json.dumps({'restocked': slug})}\n\n"
            await asyncio.sleep(0.05)

    return StreamingResponse(events(), media_type="text/event-stream")
