"""Small made-up visits, as HAR."""

import json
from datetime import UTC, datetime

from trodden.learn.recordings import Recording


def entry(url, answer, *, method="GET", at=0, token="", media_type="application/json"):
    headers = [{"name": "Authorization", "value": f"Bearer {token}"}] if token else []
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return {
        "startedDateTime": datetime.fromtimestamp(1_790_000_000 + at, UTC).isoformat(),
        "request": {"method": method, "url": url, "headers": headers},
        "response": {"status": 200, "headers": [], "content": {"mimeType": media_type, "text": text}},
    }


def browsing(site, things, *, number=4100, token=""):
    """A list of things, and one of them: two routes."""
    url, item = f"https://{site}/api/{things}", {"id": number, f"{things}_label": f"label {number}"}
    return [
        entry(url, [item, item | {"id": number + 1}], at=number, token=token),
        entry(f"{url}/{number}", item, at=number + 1, token=token),
    ]


def har(entries):
    return {"log": {"version": "1.2", "entries": entries}}


def har_file(file, entries):
    file.write_text(json.dumps(har(entries)))
    return file


def recording(entries):
    return Recording.from_har_entries("visit", entries)
