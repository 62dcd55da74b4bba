"""What the three APIs share: a reader within the caller's rights, reading many URLs, and the scope of a crawl."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import Depends

from trodden.learn.sessions.client import page_url
from trodden.model.errors import BadInput
from trodden.replay.call import CallOptions
from trodden.replay.transport import DirectTransport
from trodden.server.api.authentication import Caller
from trodden.server.vendors.options import Unsupported
from trodden.service.failures import CallFailed
from trodden.service.runs.lifecycle import check_quota
from trodden.service.runs.transports import BoundedTransport
from trodden.service.web.documents import Document
from trodden.service.web.reading import Reader, refusal
from trodden.service.web.searching import Hit
from trodden.store.runs import count_call

AT_ONCE = 4
SECONDS = 30
"""For one URL."""

_PATTERN = re.compile(r"\^?(?:\.\*|\\\W|[^\\^$*+?()\[\]{}|])*\$?")


def _reader(caller: Caller) -> Iterator[Reader]:
    """A request that is answered counts as one call of the quota."""
    check_quota(caller.workspace)
    scopes = [caller.policy.only_sites] if caller.policy.only_sites else []
    transport = BoundedTransport(DirectTransport(), scopes, None, threading.Event())
    reader = Reader(
        caller.workspace, CallOptions(timeout=SECONDS, public_only=caller.policy.public_only, transport=transport)
    )
    yield reader if "logins" in caller.rights else reader.anonymous()
    count_call(caller.workspace, rendered=False)


Reading = Annotated[Reader, Depends(_reader, scope="function")]


def read_all(reader: Reader, urls: Iterable[str]) -> dict[str, Document | CallFailed]:
    """One URL's failure costs none of the others."""

    def read(url: str) -> Document | CallFailed:
        try:
            return reader.read(page_url(url))
        except CallFailed as failure:
            return failure
        except BadInput as error:
            return refusal("rejected", str(error))

    distinct = list(dict.fromkeys(urls))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return dict(zip(distinct, pool.map(read, distinct), strict=True))


def documents_of(hits: Sequence[Hit]) -> list[Document | None]:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(Hit.document, hits))


def matcher(include: Sequence[str] | None, exclude: Sequence[str] | None) -> Callable[[str], bool]:
    """Whether a text fits one of the patterns to include, if there are any, and none of those to exclude."""
    wanted, unwanted = ([*map(_pattern, each or ())] for each in (include, exclude))
    return lambda text: (not wanted or any(fits(text) for fits in wanted)) and not any(fits(text) for fits in unwanted)


def _pattern(text: str) -> Callable[[str], bool]:
    """A caller's regular expression could take for ever, so it may have only `^`, `$`, `.*` and escapes."""
    if not _PATTERN.fullmatch(text):
        raise Unsupported("That path pattern", "a pattern may hold plain text, `^`, `$`, `.*` and escapes")
    # Each piece is taken at its first place, which is all that `.*` between pieces needs, so nothing backtracks.
    first, *pieces = re.split(r"(?<!\\)\.\*", text if text.startswith("^") else f".*{text}")
    compiled = re.compile(first + "".join(f"(?>.*?{piece})" for piece in pieces))
    return lambda subject: compiled.match(subject) is not None
