"""The part of the JSON API that goes by the session cookie, and that hands out bearer tokens."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Form, HTTPException

from trodden.demo.shop.data import ACCOUNT, STOCK_API_KEY, Record
from trodden.demo.shop.guards import ShopData, ShopLogins, csrf_header, found, signed_in

router = APIRouter(prefix="/api")


@router.post("/token", dependencies=[Depends(csrf_header)])
async def grant_token(logins: ShopLogins) -> Record:
    return logins.grant_tokens()


@router.post("/token/refresh")
async def refresh(logins: ShopLogins, refresh_token: Annotated[str, Body(embed=True)]) -> Record:
    if refresh_token not in logins.refresh_tokens:
        raise HTTPException(401, "That refresh token is unknown, or was used before.")
    logins.refresh_tokens.remove(refresh_token)
    return logins.grant_tokens()


@router.get("/me", dependencies=[Depends(signed_in)])
async def get_me() -> Record:
    return ACCOUNT | {"stock_api_key": STOCK_API_KEY}


@router.get("/stock")
async def get_stock(data: ShopData, api_key: str = "") -> Record:
    """A secret in a query, and an answer that is a map."""
    if api_key != STOCK_API_KEY:
        raise HTTPException(401, "The API key is missing or wrong.")
    return {"levels": {slug: {"units": len(slug) * each["in_stock"]} for slug, each in data.products.items()}}


@router.post("/feedback", status_code=201, dependencies=[Depends(csrf_header)])
async def leave_feedback(data: ShopData, topic: Annotated[str, Form()], message: Annotated[str, Form()]) -> Record:
    data.feedback.append({"ticket": 9100 + len(data.feedback), "topic": topic, "message": message})
    return data.feedback[-1]


@router.get("/cart", dependencies=[Depends(signed_in)])
async def get_cart(data: ShopData) -> Record:
    return {
        "lines": [{"product": slug, "quantity": quantity} for slug, quantity in data.cart.items()],
        "total": sum((data.products[slug]["price"] * quantity for slug, quantity in data.cart.items()), 0.0),
    }


@router.post("/cart/items", status_code=201, dependencies=[Depends(csrf_header)])
async def add_to_cart(data: ShopData, product: Annotated[str, Body()], quantity: Annotated[int, Body(ge=1)]) -> Record:
    found(data.products, product)
    data.cart[product] = data.cart.get(product, 0) + quantity
    return {"product": product, "quantity": data.cart[product]}


@router.delete("/cart/items/{slug}", status_code=204, dependencies=[Depends(csrf_header)])
async def remove_from_cart(data: ShopData, slug: str) -> None:
    data.cart.pop(slug, None)


@router.get("/cart/clear", dependencies=[Depends(signed_in)])
async def clear_cart(data: ShopData) -> Record:
    """A write by GET."""
    data.cart.clear()
    return {"ok": True}
