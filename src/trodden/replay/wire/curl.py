"""A request as a command line for a POSIX shell."""

import base64
import shlex

from trodden.replay.wire.messages import Request


def curl_line(request: Request) -> str:
    """One line that sends exactly this request, and follows no redirect."""
    words = ["curl", "--silent", "--show-error", "--globoff", "--path-as-is", "--compressed"]
    words += ["--head"] if request.method == "HEAD" else ["--request", request.method]
    for name, value in request.headers:
        words += ["--header", f"{name}: {value}" if value else f"{name};"]  # curl drops a header that ends in a colon.
    words += ["--url", request.url]
    if not request.body:
        return shlex.join(words)
    text = request.body.decode(errors="replace")
    if text.isprintable() and text.encode() == request.body:
        return shlex.join([*words, "--data-raw", text])
    encoded = base64.b64encode(request.body).decode()
    return f"printf %s {shlex.quote(encoded)} | base64 -d | {shlex.join([*words, '--data-binary', '@-'])}"
