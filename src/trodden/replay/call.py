"""What a caller asks for: a route, a task in words, or a URL."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from trodden.engine.errors import InvalidInput
from trodden.engine.jsonpath import Json, JsonPath
from trodden.engine.query import RowQuery, read_query
from trodden.model.errors import BadInput
from trodden.model.urls import site_of
from trodden.replay.transport import DirectTransport, Transport
from trodden.sites.catalog import Located

DEFAULT_TIMEOUT = 60.0
DEFAULT_MAX_PAGES = 100
MAX_PAGES_OF_ROWS = 10_000
RACE_SECONDS = 8.0


@dataclass(frozen=True, slots=True, kw_only=True)
class CallOptions:
    approve: bool = False
    """Lets a named route's write run. A task approves none, since its caller has yet to see which route it takes."""
    dry_run: bool = False
    account: str = ""
    """Which of the site's accounts, if not its default one."""
    all_pages: bool = False
    rows: RowQuery | None = None
    """Makes the data the rows of the answer's whole list that the query keeps, or their number."""
    max_pages: int | None = None
    on_page: Callable[[int, int], None] = lambda pages, rows: None
    """Told after each page of a list how many pages and rows have come."""
    select: tuple[str, ...] = ()
    """Paths to keep in the data: dots for keys, `[]` over a list, a closing `{a,b}` for several keys."""
    other_list: JsonPath | None = None
    """The list or map that the call is about, if that is not the answer's main list and `select` does not name it."""
    timeout: float = DEFAULT_TIMEOUT
    """Seconds for the whole call: look-ups, sign-in, redirects and pages. A stream of rows has them for each page."""
    public_only: bool = False
    """Refuses private, loopback and link-local addresses."""
    transport: Transport = field(default_factory=DirectTransport)
    before_write: Callable[[], None] | None = None
    """Called once, just before the approved write is sent. If it raises, nothing is sent and the error passes on."""
    import_cookies: bool = False
    """The caller is the user at their own machine, so `auto_import_cookies` applies."""
    max_age: float | None = None
    """How many seconds old a task's kept answer may be. None leaves that to the setting."""
    trim: bool = False
    """Lets a task leave the less telling columns out of a long answer."""
    force_capture: bool = False
    race_seconds: float = RACE_SECONDS
    may_race: bool = True
    """False where requests must go one at a time."""
    may_browse: bool = True

    @property
    def page_bound(self) -> int:
        return self.max_pages or (MAX_PAGES_OF_ROWS if self.rows else DEFAULT_MAX_PAGES)


@dataclass(frozen=True, kw_only=True)
class Call:
    """With a route it calls that. With a task it finds a way, on the URL's site. With a URL alone it fetches that."""

    route: Located | None = None
    task: str = ""
    url: str = ""
    inputs: Mapping[str, Json] = field(default_factory=dict)
    options: CallOptions = field(default_factory=CallOptions)

    @property
    def site(self) -> str:
        """Empty for a task without a URL."""
        return self.route.route.site if self.route else self.url and site_of(self.url)


def row_query(
    where: str | Iterable[str] = (),
    sort: str | Iterable[str] = (),
    limit: int | None = None,
    count: bool = False,
    *,
    always: bool = False,
) -> RowQuery | None:
    """`CallOptions.rows` from what a caller wrote. None if that asks nothing, unless `always`. Raises BadInput."""
    try:
        query = read_query(where, sort, limit, count)
    except InvalidInput as error:
        raise BadInput(str(error)) from None
    return query if always or query != RowQuery() else None
