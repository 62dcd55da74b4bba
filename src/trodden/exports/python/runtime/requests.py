"""Putting each value in its place in a request."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import httpx2

from trodden.exports.python.runtime.routes import _Route
from trodden.exports.python.runtime.values import _as_text


def _request(http: httpx2.Client, origin: str, route: _Route, values: Mapping[str, Any]) -> httpx2.Request:
    body = values.get("body", {})
    content = _content(route, body)
    query = _fields(route, values.get("query", {}))
    headers = {"referer": f"{origin}/", "origin": origin}
    headers |= {"accept": "application/json, */*;q=0.5"} if route.answers_json else {}
    headers |= {"content-type": route.content_type} if route.content_type else {}
    headers |= {name.lower(): _as_text(value) for name, value in values.get("header", {}).items()}
    payload: dict[str, Any] = {}
    if route.encoding == "graphql" and route.method == "GET":
        query |= _fields(route, content)
    elif route.encoding == "form":
        payload["data"] = _fields(route, body)
    elif route.encoding == "multipart":
        texts = _fields(route, {name: value for name, value in body.items() if not isinstance(value, tuple)})
        payload["files"] = [(name, (None, text)) for name in texts for text in texts[name]]
        payload["files"] += [(name, value) for name, value in body.items() if isinstance(value, tuple)]
    elif route.encoding == "text":
        payload["content"] = body.get("$body", "")
    elif route.encoding or body:
        payload["json"] = content
    url = values.get("url") or httpx2.URL(origin + _path(route, values.get("path", {})), params=query or None)
    return http.build_request(route.method, url, headers=headers, **payload)


def _path(route: _Route, values: Mapping[str, Any]) -> str:
    def encoded(placeholder: re.Match[str]) -> str:
        name, holds_slashes = placeholder.groups()
        text = _as_text(values[name])
        segments = text.strip("/").split("/") if holds_slashes else [text]
        if {"", ".", ".."}.intersection(segments):
            raise ValueError(f"{name} is part of the path, so it cannot be empty, '.' or '..'.")
        return "/".join(quote(segment, safe="@:+,=") for segment in segments)

    return re.sub(r"\{([^{}/+]*)(\+?)\}", encoded, route.path)


def _fields(route: _Route, values: Mapping[str, Any]) -> dict[str, list[str]]:
    """For a query or a form, where a list is a repeated key."""
    return {
        name: [*map(_as_text, value if isinstance(value, list) and name not in route.holds_json else [value])]
        for name, value in values.items()
    }


def _content(route: _Route, body: Mapping[str, Any]) -> Any:
    arguments = body.get("$body", body)
    if route.encoding == "graphql":
        return {**route.message, "variables": arguments}
    if route.encoding == "jsonrpc":
        return {**route.message, "params": arguments} if body else route.message
    return arguments
