"""The same calls for async code. Each runs in a thread, so the event loop never waits for one."""

import asyncio
import copy
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, Self, Unpack

from trodden.library.calling import Inputs, RowOptions, Trodden
from trodden.service.runs.transports import BoundedTransport

_END = object()


def _in_a_thread[**Arguments, Value](
    method: Callable[Concatenate[Trodden, Arguments], Value],
) -> Callable[Concatenate["AsyncTrodden", Arguments], Coroutine[Any, Any, Value]]:
    @wraps(method)
    async def awaited(self: "AsyncTrodden", /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        with self._cancellable() as web:
            return await asyncio.to_thread(method, web, *arguments, **options)

    return awaited


class AsyncTrodden:
    """`Trodden`, with methods to await. A call that is cancelled sends no further request."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self._web = Trodden(home)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    close = _in_a_thread(Trodden.close)
    learn = _in_a_thread(Trodden.learn)
    routes = _in_a_thread(Trodden.routes)
    get = _in_a_thread(Trodden.get)
    execute = _in_a_thread(Trodden.execute)

    async def rows(self, route: str, inputs: Inputs | None = None, **options: Unpack[RowOptions]) -> AsyncIterator[Any]:
        """Yield the rows of a route's whole list, as `Trodden.rows` does."""
        with self._cancellable() as web:
            rows = web.rows(route, inputs, **options)
            while (row := await asyncio.to_thread(next, rows, _END)) is not _END:
                yield row

    @contextmanager
    def _cancellable(self) -> Iterator[Trodden]:
        """A thread cannot be cancelled, so its transport is stopped instead."""
        web, stopped = copy.copy(self._web), threading.Event()
        web._transport = BoundedTransport(web._transport, [], None, stopped)
        try:
            yield web
        finally:
            stopped.set()
