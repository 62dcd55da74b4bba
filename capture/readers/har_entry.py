"""One HAR entry as an Exchange."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import formatdate

from trodden.capture.messages import UnusableEntry, clean_headers, request_line, resource_type_of
from trodden.capture.readers.attachments import Attachments, no_attachments
from trodden.capture.readers.har_bodies import body_from_params, is_incomplete, recorded_body
from trodden.capture.readers.loose import Record, number, record, records, text
from trodden.capture.tabs import with_page_from_headers
from trodden.engine.http import Headers, header
from trodden.model.exchange import MAX_BODY_BYTES, Exchange

# Safari joins cookies with a comma. The one in `Expires=Wed, 21 Oct` is not followed by a name.
_NEXT_COOKIE = re.compile(r", (?=[^\s;,=]+=)")


def exchange_from_har_entry(entry: object) -> Exchange:
    """Convert an entry, or raise UnusableEntry."""
    return with_page_from_headers(exchange_without_page(record(entry), no_attachments))


def exchange_without_page(entry: Record, attachments: Attachments) -> Exchange:
    request, response = record(entry.get("request")), record(entry.get("response"))
    if not request:
        raise UnusableEntry("no request")
    method, url = request_line(text(request.get("method")), text(request.get("url")))
    request_headers, request_body = _request(request, attachments)
    response_headers, response_body = _response(response, attachments)
    status = int(number(response.get("status")))
    has_body = method != "HEAD" and status >= 200 and status != 204 and (status == 304 or not 300 <= status < 400)
    is_cut = response_body is None or (has_body and is_incomplete(response, response_body))
    return Exchange(
        started=timestamp(entry.get("startedDateTime")),
        method=method,
        url=url,
        request_headers=request_headers,
        request_body=request_body[:MAX_BODY_BYTES],
        status=status if 100 <= status <= 999 else 0,
        response_headers=response_headers,
        response_body=(response_body or b"")[:MAX_BODY_BYTES],
        truncated=is_cut or len(response_body or b"") > MAX_BODY_BYTES,
        may_be_sanitized="_initiator" in entry,  # Only Chromium's DevTools write that.
        resource_type=text(entry.get("_resourceType")).lower() or resource_type_of(request_headers, status),
        duration_ms=number(entry.get("time")),
        transferred_bytes=int(number(response.get("_transferSize")) or number(response.get("bodySize"))),
    )


def _request(request: Record, attachments: Attachments) -> tuple[Headers, bytes]:
    headers, posted = tuple(_fields(request)), record(request.get("postData"))
    content_type = header(headers, "content-type") or _mime_type(posted)
    body = recorded_body(posted, header(headers, "content-encoding"), content_type, attachments) or b""
    if not body and (params := records(posted.get("params"))):
        content_type, body = body_from_params(params, content_type)
    if body and content_type:
        headers = _with_content_type(headers, content_type)
    if not header(headers, "cookie"):
        headers += tuple(("cookie", _pair(cookie)) for cookie in _cookies(request))
    return clean_headers(headers), body


def _response(response: Record, attachments: Attachments) -> tuple[Headers, bytes | None]:
    headers, content = tuple(_fields(response)), record(response.get("content"))
    if content_type := header(headers, "content-type") or _mime_type(content):
        headers = _with_content_type(headers, content_type)
    if not header(headers, "set-cookie"):
        headers += tuple(("set-cookie", _set_cookie(cookie)) for cookie in _cookies(response))
    body = recorded_body(content, header(headers, "content-encoding"), content_type, attachments)
    return clean_headers(headers), body


def _fields(message: Record) -> Iterator[tuple[str, str]]:
    """Name and value pairs. A repeated header may come as one, with its values in a list or on several lines."""
    for field in records(message.get("headers")):
        name, value = text(field.get("name")).strip().lower(), field.get("value")
        for joined in value if isinstance(value, list) else [value]:
            for line in text(joined).strip().split("\n"):
                yield from ((name, one) for one in (_NEXT_COOKIE.split(line) if name == "set-cookie" else [line]))


def _with_content_type(headers: Headers, content_type: str) -> Headers:
    if header(headers, "content-type") == content_type:
        return headers
    return (*(field for field in headers if field[0] != "content-type"), ("content-type", content_type))


def _mime_type(content: Record) -> str:
    mime_type = text(content.get("mimeType"))
    return mime_type if "/" in mime_type else ""  # Chrome writes x-unknown.


def _cookies(message: Record) -> list[Record]:
    return [cookie for cookie in records(message.get("cookies")) if text(cookie.get("name"))]


def _pair(cookie: Record) -> str:
    return f"{text(cookie.get('name'))}={text(cookie.get('value'))}"


def _set_cookie(cookie: Record) -> str:
    parts = [_pair(cookie)]
    parts += [f"{name}={value}" for name in ("Domain", "Path") if (value := text(cookie.get(name.lower())))]
    if expires := timestamp(cookie.get("expires")):
        parts.append(f"Expires={formatdate(expires, usegmt=True)}")
    parts += [name for key, name in (("secure", "Secure"), ("httpOnly", "HttpOnly")) if cookie.get(key) is True]
    return "; ".join(parts)


def timestamp(value: object) -> float:
    """Seconds since 1970, or 0 if unknown. Chrome dates a session cookie to the second before that."""
    try:
        moment = datetime.fromisoformat(text(value).strip())
        return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp())
    except (ValueError, OverflowError):
        return 0
