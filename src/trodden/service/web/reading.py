"""Reading a URL without a browser. Where a page is empty until its scripts run, their learned reads answer."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urldefrag

from trodden.content.calls import calls_in
from trodden.content.pages import Page, read_page
from trodden.content.pages.reading import SHELL_CHARACTERS
from trodden.engine.errors import Code, Problem
from trodden.engine.exact import as_text
from trodden.indexer.roles.requests import has_a_target, may_change
from trodden.model.errors import BadInput
from trodden.model.exchange import Exchange
from trodden.model.urls import site_of
from trodden.replay.call import Call, CallOptions
from trodden.replay.fetch import fetch
from trodden.replay.result import Result
from trodden.replay.transport import WithoutLogins
from trodden.service.calls import perform
from trodden.service.failures import CallFailed, checked
from trodden.service.web import known
from trodden.service.web.documents import Document
from trodden.store.sites import StoredSite, load_sites
from trodden.store.workspace import Workspace

MAX_READS = 20
"""For one page."""

_NO_LOGINS = "The page needs a login. Here, stored logins are used only for a key that was made with `--may logins`."
_NEEDS_SCRIPTS = (
    "The page is empty until its scripts run, and no learned read is known to fill it. "
    "Teach it with `trodden discover URL` or `trodden record URL`."
)


class NeedsBrowser(CallFailed):
    """Only the page's own scripts can fill it."""


@dataclass(frozen=True)
class Reader:
    workspace: Workspace
    options: CallOptions

    def read(self, url: str) -> Document:
        """Raises CallFailed, and BadInput for what is no web address."""
        try:
            return self._read(url)
        except CallFailed as failure:
            if failure.problem.code in ("login_required", "credential_required") and not self.has_logins:
                raise refusal("credential_required", _NO_LOGINS) from None
            raise

    def _read(self, url: str) -> Document:
        if not self.may_open(url):
            raise refusal("approval_required", "Opening that address might change something, so it was left alone.")
        site = self.site_at(url)
        read = site and known.read_at(site, url)
        if read and read.located.route.kind == "api":
            return _as_data(url, checked(self.call(read)))
        fetched, markup = fetch(self.workspace, urldefrag(url).url, self.options)
        if read and self._login_was_lost(fetched) and self.call(read).ok:  # A route's call signs in again.
            fetched, markup = fetch(self.workspace, urldefrag(url).url, self.options)
        if site and self._login_was_lost(fetched) and (reads := known.reads_of_page(site, url)):
            return self._filled(Document(url=url, status=200, data=None), reads, needs_all=True)
        checked(fetched)
        if markup is None:
            return _as_data(fetched.url, fetched)
        page, fragment = read_page(markup.html, markup.url), urldefrag(url).fragment
        document = Document(
            url=fetched.url, status=fetched.http_status or 200, data=fetched.data, html=markup.html, page=page
        )
        if site and _is_thin(page) and (reads := known.reads_of_page(site, f"{fetched.url}#{fragment}")):
            return self._filled(document, reads)
        if not page.has_data:
            raise NeedsBrowser(Result.of(problem=Problem("no_capability", _NEEDS_SCRIPTS), url=fetched.url))
        return document

    def call(self, read: known.Known) -> Result:
        """A value in a URL that the route cannot take ends in a result too."""
        try:
            return perform(self.workspace, Call(route=read.located, inputs=read.inputs, options=self.options))
        except BadInput as error:
            return Result.of(problem=Problem("rejected", str(error)), name=read.located.route.name)

    def may_open(self, url: str) -> bool:
        """A route that was seen says whether it reads. Otherwise the URL's wording may speak against it.

        Without a login, `/docs/delete-a-file` can change nothing, but `/files/7/delete` still might.
        """
        site, request = self.site_at(url), Exchange(started=0, method="GET", url=url)
        if site and (route := known.route_at(site, url)) and route.seen and not route.only_reads:
            return False
        if site and known.read_at(site, url) and not (route and "{" in route.path):
            return True
        return not may_change(request) or not (self.has_logins or any(map(has_a_target, calls_in(request))))

    def site_at(self, url: str) -> StoredSite | None:
        site = site_of(url)
        return next(iter(load_sites(self.workspace, site)), None) if self.workspace.store.exists else None

    @property
    def has_logins(self) -> bool:
        return self.options.transport.may_use_vault

    def anonymous(self, *, public_only: bool = False) -> "Reader":
        """The same, without the workspace's logins."""
        transport, public_only = WithoutLogins(self.options.transport), public_only or self.options.public_only
        return Reader(self.workspace, dataclasses.replace(self.options, transport=transport, public_only=public_only))

    def _login_was_lost(self, fetched: Result) -> bool:
        return fetched.status == "sign_in_required" and self.has_logins

    def _filled(self, shell: Document, reads: list[known.Known], *, needs_all: bool = False) -> Document:
        """A read that takes an input from the URL is about the page's subject, so without it there is no page."""
        reads = sorted(reads, key=lambda read: not read.inputs)
        results = [
            checked(self.call(read)) if read.inputs or needs_all else self.call(read) for read in reads[:MAX_READS]
        ]
        data = {result.name: result.data for result in results if result.ok}
        if not data:
            raise CallFailed(results[0])
        warnings = [f"{result.name}: {note}" for result in results for note in _notes(result)]
        if len(reads) > MAX_READS:
            warnings.append(f"The page makes {len(reads)} reads, of which the first {MAX_READS} were sent.")
        return dataclasses.replace(shell, data=data, routes=tuple(data), warnings=tuple(warnings))


def refusal(code: Code, message: str) -> CallFailed:
    return CallFailed(Result.of(problem=Problem(code, message)))


def _is_thin(page: Page) -> bool:
    return not (page.records or page.fields) and len(page.text) <= SHELL_CHARACTERS


def _as_data(url: str, result: Result) -> Document:
    if isinstance(result.data, dict) and result.data.keys() == {"media_type", "base64"}:
        raise refusal("no_capability", "That is a file with no text that trodden reads, such as a PDF or an image.")
    return Document(url=url, status=result.http_status or 200, data=result.data, warnings=tuple(_notes(result)))


def _notes(result: Result) -> Iterator[str]:
    if result.error:
        yield result.error.message
    if result.complete is False:
        yield "This is only the list's first page."
    yield from (f"Took {name}={as_text(value)}." for name, value in result.assumed.items() if value is not None)
    yield from result.warnings
