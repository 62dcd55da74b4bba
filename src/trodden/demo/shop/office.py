"""The part of the JSON API that wants a bearer token."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Query, Request, Response

from trodden.demo.shop.data import Record
from trodden.demo.shop.guards import ShopData, bearer, found
from trodden.demo.shop.paging import after, brief, numbered

router = APIRouter(prefix="/api", dependencies=[Depends(bearer)])


@router.get("/orders")
async def list_orders(data: ShopData, page: Annotated[int, Query(ge=1)] = 1, status: str | None = None) -> Record:
    fitting = [order for order in data.orders.values() if status in (None, order["status"])]
    orders, pages = numbered(fitting, page, 5)
    listed = [brief(order, "id", "status", "customer_id", "total", "placed_at") for order in orders]
    return {"orders": listed, "page": page, "pages": pages}


@router.get("/orders/stats")
async def count_orders(data: ShopData) -> Record:
    statuses = Counter(order["status"] for order in data.orders.values())
    return {"order_count": statuses.total(), "open_count": statuses["open"]}


@router.get("/orders/{order_id}")
async def get_order(data: ShopData, order_id: int) -> Record:
    return found(data.orders, order_id)


@router.patch("/orders/{order_id}")
async def annotate_order(data: ShopData, order_id: int, note: Annotated[str, Body(embed=True)]) -> Record:
    found(data.orders, order_id)["note"] = note
    return data.orders[order_id]


@router.post("/orders/{order_id}/cancel")
async def cancel_order(data: ShopData, order_id: int, reason: Annotated[str, Body(embed=True)]) -> Record:
    found(data.orders, order_id).update(status="cancelled", note=reason)
    return data.orders[order_id]


@router.get("/orders/{order_id}/invoice")
async def get_invoice(data: ShopData, order_id: int) -> Record:
    return {"number": f"INV-{order_id}", "amount_due": found(data.orders, order_id)["total"]}


@router.get("/customers")
async def list_customers(
    data: ShopData, request: Request, response: Response, since: str | None = None
) -> list[Record]:
    customers, cursor = after(list(data.customers.values()), since, 3)
    if cursor:
        response.headers["Link"] = f'<{request.url.include_query_params(since=cursor)}>; rel="next"'
    return [brief(customer, "id", "name") for customer in customers]


@router.get("/customers/{customer_id}")
async def get_customer(data: ShopData, customer_id: int) -> Record:
    return found(data.customers, customer_id)


@router.get("/reports/sales")
async def report_sales(data: ShopData) -> Record:
    return {"revenue": sum(order["total"] for order in data.orders.values())}
