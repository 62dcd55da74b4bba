"""The right answers for the shop's recordings. Routes are named by `Route.signature`, without parameter names."""

from trodden.demo.recording import RECORDED_PORT
from trodden.demo.shop.data import ACCOUNT, PASSWORD, STOCK_API_KEY
from trodden.demo.shop.logins import nth_secret

RECORDED_SITE = f"127.0.0.1:{RECORDED_PORT}"

SECRETS = {"password": PASSWORD, "API key": STOCK_API_KEY} | {
    f"{visit} {kind} {number}": nth_secret(visit, kind, number)
    for visit in ("first-visit", "second-visit")
    for kind in ("session", "csrf", "access", "refresh")
    for number in (1, 2)
}
"""A running shop lists the ones that it hands out in `shop.logins.issued`."""

PERSONAL_VALUES = ACCOUNT | {
    "customer": "Tobiah Vantongeren",
    "customer's email": "tobiah.vantongeren@mail.example",
    "comment": "Wrenfield",
    "note": "Pellingham",
}

FIRST_VISIT_API = {
    "POST /login",
    "POST /api/token",
    "POST /api/token/refresh",
    "GET /api/me",
    "GET /api/stock",
    "GET /api/products",
    "GET /api/products/{}",
    "GET /api/products/{}/reviews",
    "POST /api/search",
    "GET /api/cart",
    "POST /api/cart/items",
    "GET /api/cart/clear",
    "GET /api/orders",
    "GET /api/orders/stats",
    "GET /api/orders/{}",
    "GET /api/customers",
    "GET /api/customers/{}",
    "GET /api/files",
    "GET /api/files/{+}",
    "POST /graphql#Stores",
    "POST /graphql#Store",
    "POST /graphql#FollowStore",
    "POST /guides/{}/comments",
}
SEEN_API = FIRST_VISIT_API | {"PATCH /api/orders/{}", "POST /api/feedback", "POST /account/avatar"}
"""Chromium records the multipart body of the feedback, but not that of the picture."""

SOCKETS = {"GET /api/events"}
PAGES = {"GET /login", "GET /account", "GET /guides", "GET /guides/{}"}
SHELLS = {f"GET {path}" for path in ("/", "/products/{}", "/stores", "/help", "/orders", "/customers", "/cart")}

ONLY_IN_THE_SCRIPT = {
    "GET /api/categories",
    "DELETE /api/cart/items/{}",
    "GET /api/orders/{}/invoice",
    "POST /api/orders/{}/cancel",
    "POST /graphql#StoreHours",
}
ONLY_IN_THE_LAZY_CHUNK = {"GET /api/reports/sales"}
ONLY_LINKED = {"GET /logout"}

WRITES = {
    "POST /api/token",
    "POST /api/token/refresh",
    "POST /api/cart/items",
    "DELETE /api/cart/items/{}",
    "GET /api/cart/clear",
    "PATCH /api/orders/{}",
    "POST /api/orders/{}/cancel",
    "POST /graphql#FollowStore",
    "POST /guides/{}/comments",
    "POST /api/feedback",
    "POST /account/avatar",
}

LIST_DETAIL = {
    ("GET /api/products", "GET /api/products/{}"),
    ("GET /api/products", "GET /api/products/{}/reviews"),
    ("POST /api/search", "GET /api/products/{}"),
    ("POST /api/search", "GET /api/products/{}/reviews"),
    ("GET /api/orders", "GET /api/orders/{}"),
    ("GET /api/customers", "GET /api/customers/{}"),
    ("GET /api/files", "GET /api/files/{+}"),
    ("POST /graphql#Stores", "POST /graphql#Store"),
    ("GET /guides", "GET /guides/{}"),
}
PAGING = {
    "GET /api/products": {"offset"},
    "GET /api/products/{}/reviews": {"cursor"},
    "GET /api/orders": {"page"},
    "GET /api/customers": {"link"},
    "POST /graphql#Stores": {"cursor"},
    "GET /guides": {"page", "link"},
}
"""The styles that reach every page."""

AUTH = {
    ("POST /login", "POST /api/token"),
    ("POST /login", "GET /api/me"),
    ("POST /login", "GET /api/cart"),
    ("POST /api/token", "GET /api/orders"),
    ("POST /api/token", "POST /api/token/refresh"),
    ("POST /api/token/refresh", "GET /api/orders/{}"),
}
"""One or more for each credential: the graph holds at least these."""
