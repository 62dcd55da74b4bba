"""A mitmproxy flow dump, record by record. mitmproxy's own reader stops at the first record that it cannot use."""

import io
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mitmproxy import flow, http
from mitmproxy.io import compat, tnetstring

from trodden.capture.flows import exchange_from_flow
from trodden.capture.messages import UnusableEntry
from trodden.capture.readers.limits import TruncatedFile, check_entry_size
from trodden.capture.tabs import with_page_from_headers
from trodden.model.errors import BadInput
from trodden.model.exchange import Exchange

_LONGEST_PREFIX = 12


def read_flow_dump(source: io.BufferedReader, left_out: Counter[str]) -> Iterator[Exchange]:
    for record in _records(source):
        try:
            yield with_page_from_headers(_exchange(record))
        except UnusableEntry as reason:
            left_out[str(reason)] += 1


def _records(source: io.BufferedReader) -> Iterator[bytes]:
    """Split a dump into its records. Each is a length, a colon, that many bytes, and one more for their type."""
    while True:
        prefix = b""
        while (byte := source.read(1)).isdigit() and len(prefix) < _LONGEST_PREFIX:
            prefix += byte
        if not prefix and not byte.strip() and not source.peek(1).strip():
            return
        if not byte:
            raise TruncatedFile
        if not prefix or byte != b":":
            raise BadInput("The flow dump is damaged between two records. Save it again with `mitmdump -w`.")
        check_entry_size(size := int(prefix))
        if len(data := source.read(size + 1)) <= size:
            raise TruncatedFile
        yield prefix + byte + data


def _exchange(record: bytes) -> Exchange:
    try:
        state: Any = tnetstring.loads(record)
        if state.get("type") not in (None, "http"):
            raise UnusableEntry("not HTTP")
        found = flow.Flow.from_state(compat.migrate_flow(state))
        if not isinstance(found, http.HTTPFlow):
            raise UnusableEntry("not HTTP")
        received = found.response.raw_content if found.response else b""
        return exchange_from_flow(found, found.request.raw_content or b"", received or b"", truncated=received is None)
    except UnusableEntry:
        raise
    except Exception:  # mitmproxy checks little, so a record that is off can raise anything.
        raise UnusableEntry("flow that is damaged or from a newer mitmproxy") from None
