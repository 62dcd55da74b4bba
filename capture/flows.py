"""A mitmproxy flow as an Exchange, whether it is live or comes from a dump."""

from mitmproxy import http

from trodden.capture.messages import clean_headers, plain_body, request_line, resource_type_of
from trodden.engine.http import Headers
from trodden.model.exchange import MAX_BODY_BYTES, Exchange


def exchange_from_flow(flow: http.HTTPFlow, sent: bytes, received: bytes, *, truncated: bool = False) -> Exchange:
    """Convert a flow. Its raw bodies are given apart, because a flow that was streamed does not hold them."""
    request, response = flow.request, flow.response
    method, url = request_line(request.method, request.pretty_url.encode(errors="replace").decode())
    request_headers = _headers(request)
    status = response.status_code if response else 0
    answer = _body(response, received) if response else b""
    ended = (response and response.timestamp_end) or request.timestamp_start
    return Exchange(
        started=float(request.timestamp_start),
        method=method,
        url=url,
        request_headers=request_headers,
        request_body=_body(request, sent)[:MAX_BODY_BYTES],
        status=status,
        response_headers=_headers(response) if response else (),
        response_body=answer[:MAX_BODY_BYTES],
        truncated=truncated or len(answer) > MAX_BODY_BYTES,
        resource_type=resource_type_of(request_headers, status),
        duration_ms=max(0.0, (ended - request.timestamp_start) * 1000),
        transferred_bytes=len(received),
    )


def _headers(message: http.Message) -> Headers:
    return clean_headers(
        (name.decode(errors="replace"), value.decode(errors="replace")) for name, value in message.headers.fields
    )


def _body(message: http.Message, raw: bytes) -> bytes:
    return plain_body(raw, message.headers.get("content-encoding", ""), message.headers.get("content-type", ""))
