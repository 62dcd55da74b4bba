"""The engine's session for one call of a workspace: with its vault, its deadline and its limits."""

import time
from collections.abc import Mapping
from dataclasses import replace

from trodden.engine.answers import Reply
from trodden.engine.errors import NotSent
from trodden.engine.http import Request, Response
from trodden.engine.recipe import Recipe
from trodden.engine.session import Session
from trodden.model.addresses import is_private_by_name
from trodden.model.exchange import Exchange
from trodden.model.urls import host_of
from trodden.replay.call import CallOptions
from trodden.replay.credentials import VaultCredentials
from trodden.replay.sockets import PrivateAddress
from trodden.replay.transport import with_user_agent
from trodden.store import login_checks
from trodden.store.workspace import Workspace


class WorkspaceSession(Session):
    """A site that is not `trusted` gets no secret, and no private address."""

    def __init__(
        self, workspace: Workspace, site: str, recipes: Mapping[str, Recipe], options: CallOptions, *, trusted: bool
    ) -> None:
        self.deadline = time.monotonic() + options.timeout
        opened = trusted and options.transport.may_use_vault and workspace.store.exists
        self.vault = VaultCredentials(workspace, site, options.account, opened=opened, deadline=self.deadline)
        super().__init__(recipes, self.vault, self._transmit)
        self.is_stranger = not opened
        self.requests = self.transferred_bytes = 0
        self._options, self._public_only = options, options.public_only or not trusted

    def interpret(self, recipe: Recipe | None, reply: Reply) -> None:
        """Add what needs more than the engine: a page's state, a page that has no wrapper, and JSONP."""
        if reply.page and reply.scraped:
            if names := reply.scraped.layout.state:
                from trodden.content.pages.state import read_state  # Here, because few pages have any.

                reply.data["state"] = {
                    name: each for name, each in read_state(reply.page.tree).items() if name in names
                }
        elif reply.page or isinstance(reply.data, str):
            from trodden.content.answers import content_of  # Here, because most answers are JSON.
            from trodden.content.bodies import NOT_JSON

            data = content_of(as_exchange(reply.response)).data
            reply.data = reply.data if data is NOT_JSON else data

    def is_login_check_due(self) -> bool:
        return login_checks.is_due(*self.vault.owner)

    def note_login_check(self) -> None:
        login_checks.note_check(*self.vault.owner)

    def restart_clock(self) -> None:
        self.deadline = self.vault.deadline = time.monotonic() + self._options.timeout

    def pause(self, seconds: float) -> bool:
        return seconds < self.deadline - time.monotonic() and super().pause(seconds)

    def _transmit(self, request: Request) -> Response:
        if self._public_only and is_private_by_name(host_of(request.url)):
            raise PrivateAddress
        if time.monotonic() >= self.deadline:
            raise NotSent("timeout", "The call ran out of time. Allow more with --timeout.")
        self.requests += 1
        ready = replace(with_user_agent(request), public_only=self._public_only)
        response = self._options.transport.send(ready, self.deadline)
        self.transferred_bytes += response.transferred_bytes or len(response.body)
        return response


def as_exchange(response: Response) -> Exchange:
    """The response as the indexer's readers take it, with its text in UTF-8."""
    headers, body = response.headers, response.text.encode()
    return Exchange(
        method="GET", url=response.url, started=0, status=response.status, response_headers=headers, response_body=body
    )
