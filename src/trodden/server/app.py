"""Putting the daemon together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version

from anyio import to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from trodden.server.api import unbrowse
from trodden.server.api.authentication import callers_workspace
from trodden.server.api.document import openapi_document
from trodden.server.api.errors import refusal
from trodden.server.api.guards import Guards
from trodden.server.api.rate_limit import RateLimit
from trodden.server.api.routes import (
    accounts,
    capabilities,
    health,
    jobs,
    learning,
    runs,
    sessions,
    settings,
    sites,
    watches,
)
from trodden.server.api.routes.registry import registry_router
from trodden.server.dashboard.router import dashboard_router
from trodden.server.dashboard.sessions import Sessions
from trodden.server.mcp import mcp_router
from trodden.server.oauth.router import router as oauth_router
from trodden.server.options import Options
from trodden.server.vendors import exa, firecrawl, tavily
from trodden.server.vendors.dialects import VendorDialects
from trodden.store.network_rules import save_rules
from trodden.store.workspace import Store
from trodden.workers.embedded import EmbeddedWorkers

REQUESTS_AT_ONCE = 256
"""Each has a thread, which mostly waits for a site."""


def routers(store: Store, options: Options) -> list[APIRouter]:
    """A request is tried against each in turn, so those that make calls come first."""
    return [
        runs.router,
        mcp_router(),
        learning.router,
        capabilities.router,
        sites.router,
        accounts.router,
        sessions.router,
        jobs.router,
        watches.router,
        settings.router,
        unbrowse.router,
        health.router,
        registry_router(store, callers_workspace, beyond_loopback=options.beyond_loopback),
        exa.router,
        tavily.router,
        firecrawl.router,
        oauth_router,
        dashboard_router(),
    ]


def create_app(store: Store, options: Options) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = REQUESTS_AT_ONCE
        save_rules(store, options.policy.rules)
        with EmbeddedWorkers(store):  # Their first sweep indexes what killed sessions left.
            yield

    app = FastAPI(
        title="trodden",
        version=version("trodden"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _refuse, RequestValidationError: _refuse},
    )
    app.state.store, app.state.options = store, options
    app.state.dashboard_sessions = Sessions(store, options.policy)
    app.add_middleware(Guards, store=store, options=options, rate_limit=RateLimit(options.rate_limit))
    app.add_middleware(VendorDialects)
    for router in routers(store, options):
        app.include_router(router)
    app.openapi = cache(partial(openapi_document, app))  # type: ignore[method-assign]
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    return refusal(error)
