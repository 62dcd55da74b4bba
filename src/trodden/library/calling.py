"""Learning and calling in this process, on the store that the command line uses."""

import dataclasses
import os
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

from trodden.config.settings import Environment
from trodden.learn.sessions.client import page_url
from trodden.model.encoding import decode_json, encode_json
from trodden.model.errors import BadInput
from trodden.replay.call import Call, CallOptions, row_query
from trodden.replay.result import Result
from trodden.replay.transport import DirectTransport, Transport
from trodden.service.calls import perform, stream
from trodden.service.failures import checked
from trodden.sites import catalog
from trodden.store.workspace import Store

if TYPE_CHECKING:
    from trodden.learn.recordings import Learned

type Inputs = Mapping[str, Any]


class RowOptions(TypedDict, total=False):
    """These mean what the command line's options of the same names do."""

    where: str | Sequence[str]
    sort: str | Sequence[str]
    limit: int
    select: str | Sequence[str]
    max_pages: int
    account: str
    timeout: float


class Options(RowOptions, total=False):
    count: bool
    all_pages: bool


class Trodden:
    """Threads may share one. A call that gives no answer raises CallFailed, and one that cannot be sent BadInput."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        """`home` takes the place of TRODDEN_HOME."""
        environment = Environment.read()
        if home is not None:
            environment = dataclasses.replace(environment, home=Path(home).expanduser().absolute())
        self._workspace = Store(environment).workspace()
        self._transport: Transport = DirectTransport()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.store.close()

    def learn(self, *files: str | os.PathLike[str], goal: str = "", title: str = "", account: str = "") -> "Learned":
        """Learn from HAR files or mitmproxy flow dumps."""
        from trodden.learn.recordings import Recording, learn  # Here, because it is slow to import.

        recordings = [Recording.from_file(Path(file).expanduser()) for file in files]
        return learn(self._workspace, recordings, goal=goal, title=title, account=account)

    def routes(self, site: str | None = None) -> list[catalog.RouteSummary]:
        """List the routes of one site, or of all."""
        return [catalog.summarize(route) for route in catalog.list_routes(self._workspace, site)]

    def get(
        self,
        task: str,
        url: str = "",
        inputs: Inputs | None = None,
        *,
        browser: bool = True,
        max_age: float | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """Answer a task in words with a site's data. It never writes, and opens a browser only if nothing else fits."""
        if not task.strip():
            raise BadInput('The task has no words. Say what you want, such as "open orders".')
        chosen = dataclasses.replace(self._options(options), may_browse=browser, max_age=max_age)
        call = Call(task=task, url=url and page_url(url), inputs=_as_json(inputs), options=chosen)
        return checked(perform(self._workspace, call))

    def execute(
        self,
        route: str,
        inputs: Inputs | None = None,
        *,
        approve: bool = False,
        dry_run: bool = False,
        **options: Unpack[Options],
    ) -> Result:
        """Call a route, by its id or as `site/name`. A write needs `approve=True`."""
        chosen = dataclasses.replace(self._options(options), approve=approve is True, dry_run=dry_run)
        return checked(perform(self._workspace, self._call_of(route, inputs, chosen)))

    def rows(self, route: str, inputs: Inputs | None = None, **options: Unpack[RowOptions]) -> Generator[Any]:
        """Yield the rows of a route's whole list, fetching each page when it is reached.

        If the list turns out not to be whole, CallFailed is raised after the last row that came.
        """
        with closing(stream(self._workspace, self._call_of(route, inputs, self._options(options)))) as rows:
            yield from rows
            checked(rows.result)

    def _call_of(self, route: str, inputs: Inputs | None, options: CallOptions) -> Call:
        return Call(route=catalog.find_route(self._workspace, route), inputs=_as_json(inputs), options=options)

    def _options(self, options: Mapping[str, Any]) -> CallOptions:
        if unknown := options.keys() - Options.__optional_keys__:
            raise BadInput(
                f"There is no option {min(unknown)}. A route's inputs go in a dict: {{'{min(unknown)}': …}}."
            )
        given = {name: value for name, value in options.items() if value is not None}
        if not all(given.get(name, 1) > 0 for name in ("timeout", "max_pages")):
            raise BadInput("timeout and max_pages must be above 0.")
        rows = row_query(**{name: given.pop(name) for name in ("where", "sort", "limit", "count") if name in given})
        select = given.pop("select", ())
        select = (select,) if isinstance(select, str) else tuple(select)
        return CallOptions(**given, rows=rows, select=select, transport=self._transport, import_cookies=True)


def _as_json(inputs: Inputs | None) -> dict[str, Any]:
    """Dates, UUIDs, tuples and the like become what JSON has for them."""
    if not isinstance(inputs, Mapping | None):
        raise BadInput("A route's inputs are a dict, as in {'order_id': 5012}.")
    try:
        return {name: decode_json(encode_json(value)) for name, value in (inputs or {}).items()}
    except (TypeError, ValueError, RecursionError):
        raise BadInput("An input is of a kind that JSON cannot hold. Give text, numbers, lists and dicts.") from None
