"""Builds a route from its signature and a sample of its answer."""

from trodden.content.schemas import infer
from trodden.model.route import Answer, Param, Route, route_id


def route(signature, answer=None, *, query=(), body=(), site="shop.example", **fields):
    """`GET /items/{id}` or `POST /graphql#Items`. It is a read if it is a GET, and was seen once."""
    method, _, address = signature.partition(" ")
    path, _, operation = address.partition("#")
    where = {"site": site, "method": method, "origin": f"https://{site}", "path": path, "operation": operation or None}
    params = [Param(place="query", name=name) for name in query] + [Param(place="body", name=name) for name in body]
    defaults = {
        "role": "read" if method == "GET" else "write",
        "seen": 1,
        "params": tuple(params),
        "answers": {} if answer is None else {200: Answer("application/json", infer([answer]))},
    }
    return Route(id=route_id(**where), **where, **defaults | fields)
