"""A request as a person reads it before they approve it, and as a curl command."""

import base64
import re
import shlex
from dataclasses import replace
from urllib.parse import quote, quote_plus, unquote

from trodden.content.names import secret_kind
from trodden.engine.binding import Draft
from trodden.engine.cookies import cookies_sent
from trodden.engine.encoding import WHOLE_BODY, is_upload
from trodden.engine.exact import as_text
from trodden.engine.http import Request, header
from trodden.engine.jsonpath import Json, last_key
from trodden.replay.masking import MASK
from trodden.replay.result import Preview
from trodden.replay.session import WorkspaceSession

_PLACEHOLDERS = {"current": "(its-current-value)", "form": "(as-the-form-has-it)", "fetched": "(fetched-afresh)"}


def preview_of(session: WorkspaceSession, draft: Draft) -> Preview:
    """Show the draft with its secrets masked. What has not been fetched yet has a placeholder."""
    secrets = {each.slot for each in draft.recipe.inputs if each.secret and each.secret.kind != "username"}
    unfetched = {each.slot: _PLACEHOLDERS[each.source] for each in draft.open_inputs(*_PLACEHOLDERS) if each.name}
    is_prepared = draft.form_page is not None or any(each.slot in draft.filled for each in draft.open_inputs("current"))
    filled = {slot: text for slot, text in unfetched.items() if not is_prepared or "fetched" in text} | draft.filled
    shown = replace(
        draft,
        filled={
            slot: MASK if slot in secrets or secret_kind(last_key(slot)) else value for slot, value in filled.items()
        },
        given={slot: MASK if slot in secrets else value for slot, value in draft.given.items()},
    )
    request = session.request(
        shown, lambda each: "USERNAME" if each.secret and each.secret.kind == "username" else MASK
    )
    headers = dict(session.with_cookies(request).headers)
    if "cookie" in headers:
        headers["cookie"] = "; ".join(f"{name}={MASK}" for name, _ in cookies_sent(headers["cookie"]))
    mask = session.vault.mask()
    url, headers = mask([_unescaped(request.url), headers])
    values = mask(shown.values())
    account, account_name = session.vault.account
    summary = _summary(request.method, url, values, account_name)
    if draft.recipe.encoding == "multipart":
        fields = [(name, item) for name, value in values.get("body", {}).items() for item in _items(value)]
        body = "\n".join(f"{name}: {_described(item)}" for name, item in fields)
        headers["content-type"] = "multipart/form-data"
        curl = _form_curl(replace(request, url=url), headers, fields)
        return Preview(request.method, url, headers, body, curl, summary, account)
    body = mask(_unescaped(request.body.decode(draft.recipe.charset, errors="replace")))
    masked = replace(request, url=url, headers=tuple(headers.items()), body=body.encode())
    return Preview(request.method, url, headers, body, curl_line(masked), summary, account)


def curl_line(request: Request) -> str:
    """One command that sends exactly this request, and follows no redirect."""
    words = _curl_words(request)
    text = request.body.decode(errors="replace")
    if not request.body:
        return shlex.join(words)
    if re.sub(r"[\n\t]", "", text).isprintable() and text.encode() == request.body:
        return shlex.join([*words, "--data-raw", text])
    if "\ufffd" not in text and "multipart" not in header(request.headers, "content-type"):
        escaped = "".join(each if each.isprintable() and each != "\\" else _octal(each) for each in text)
        return f"printf %b {shlex.quote(escaped)} | {shlex.join([*words, '--data-binary', '@-'])}"
    encoded = base64.b64encode(request.body).decode()
    return f"printf %s {shlex.quote(encoded)} | base64 -d | {shlex.join([*words, '--data-binary', '@-'])}"


def _summary(method: str, url: str, values: dict[str, Json], account: str) -> str:
    """A line for each value. A value's further lines are indented more, so that none can pose as another field."""
    lines = [f"{method} {unquote(url.partition('?')[0])}" + f", as the account {account}" * bool(account)]
    for place in ("query", "body"):
        for name, value in values.get(place, {}).items():
            text = ", ".join(map(_described, value)) if isinstance(value, list) and value else _described(value)
            lines.append(f"  {'the body' if name == WHOLE_BODY else name}: {text}")
    return "\n".join("\n      ".join(line.splitlines()) for line in lines)


def _curl_words(request: Request) -> list[str]:
    words = ["curl", "--silent", "--show-error", "--globoff", "--path-as-is", "--compressed"]
    words += ["--head"] if request.method == "HEAD" else ["--request", request.method]
    for name, value in request.headers:
        words += ["--header", f"{name}: {value}" if value else f"{name};"]  # curl drops a header that ends in a colon.
    return [*words, "--url", request.url]


def _form_curl(request: Request, headers: dict[str, str], fields: list[tuple[str, Json]]) -> str:
    words = _curl_words(replace(request, headers=tuple(pair for pair in headers.items() if pair[0] != "content-type")))
    for name, item in fields:
        is_file = is_upload(item) and item["filename"]
        words += (
            ["--form", f"{name}=@{item['filename']}"] if is_file else ["--form-string", f"{name}={_described(item)}"]
        )
    return shlex.join(words)


def _items(value: Json) -> list[Json]:
    return [each for each in (value if isinstance(value, list) else [value]) if each is not None]


def _described(item: Json) -> str:
    if not is_upload(item):
        return as_text(item)
    size = len(str(item["base64"]).rstrip("=")) * 3 // 4
    return f"the file {item['filename']} ({size:,} bytes)" if item["filename"] else ""


def _unescaped(text: str) -> str:
    """The text with our own marks readable again."""
    for mark in (MASK, *_PLACEHOLDERS.values()):
        text = text.replace(quote(mark), mark).replace(quote_plus(mark), mark)
    return text


def _octal(character: str) -> str:
    return {"\r": "\\r", "\n": "\\n", "\\": "\\\\"}.get(character) or "".join(f"\\0{b:03o}" for b in character.encode())
