"""Sending one of a run's requests from this machine."""

import base64
from typing import Any

import httpx2

MAX_BODY_BYTES = 10 * 2**20
SECONDS = 110
"""The daemon waits 120 s for each response."""


def report_on(outbound: dict[str, Any], http: httpx2.Client) -> dict[str, Any]:
    """Sends the request, and returns what to post back. The daemon follows redirects itself, one request at a time."""
    body = outbound.get("body", "")
    try:
        with http.stream(
            outbound["method"],
            outbound["url"],
            headers={name: value.encode() for name, value in outbound["headers"].items()},
            content=base64.b64decode(body) if outbound.get("bodyEncoding") == "base64" else body.encode(),
            follow_redirects=False,
            timeout=SECONDS,
        ) as response:
            return {"requestId": outbound["id"]} | _read(response)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        return {"requestId": outbound["id"], "error": type(error).__name__}


def _read(response: httpx2.Response) -> dict[str, Any]:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return {"error": "The response is too large."}
    encoded = {"body": base64.b64encode(body).decode(), "bodyEncoding": "base64"}
    return {"response": {"status": response.status_code, "headers": response.headers.multi_items()} | encoded}
