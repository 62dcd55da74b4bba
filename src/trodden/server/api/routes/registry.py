"""The registry over HTTP. Anyone may read it, and publishing takes one of the daemon's keys."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request, Response

from trodden.model.errors import BadInput, TooLarge
from trodden.model.publishing import Signed, SignedReport
from trodden.model.urls import site_of
from trodden.sharing.publishing.publisher import Receipt
from trodden.sharing.registry.local import LocalRegistry, receive
from trodden.sharing.registry.reading import BadManifest
from trodden.sharing.registry.remote import Credits, Faults, Listings, Matches
from trodden.sharing.remote import API_PATH, MAX_STATEMENT_MEGABYTES
from trodden.store import registry as registry_store
from trodden.store.workspace import Store, Workspace

_Host = Annotated[str | None, Query(max_length=300)]


def registry_router(store: Store, callers_workspace: Callable[..., Any], *, beyond_loopback: bool) -> APIRouter:
    """Make the registry's routes. `callers_workspace` is a FastAPI dependency that authenticates a publisher."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with registry_store.exposure(store) if beyond_loopback else nullcontext():
            yield

    router = APIRouter(prefix=API_PATH, tags=["registry"], lifespan=lifespan)
    registry = LocalRegistry(store)

    @router.get("/sites")
    def list_registry_sites(site: _Host = None, shadow: bool = False) -> Response:
        """List each publisher's latest version of each site."""
        return _json(Listings(registry.listings(site and site_of(site), shadow=shadow)))

    @router.get("/sites/{host}")
    def get_registry_site(host: str, publisher: str | None = None, shadow: bool = False) -> Response:
        """Fetch the best corroborated version of a site, with its signed manifest."""
        return _json(registry.offer(site_of(host), publisher=publisher, shadow=shadow))

    @router.get("/manifests/{digest}")
    def get_manifest(digest: Annotated[str, Path(pattern="^sha256:[0-9a-f]{64}$")]) -> Response:
        """Fetch a signed manifest by its digest."""
        return _json(registry.by_digest(digest))

    @router.get("/search")
    def search_registry(
        q: Annotated[str, Query(max_length=2000)] = "",
        site: _Host = None,
        shadow: bool = False,
        limit: Annotated[int, Query(ge=1, le=100)] = 10,
    ) -> Response:
        """Search the registry's routes, by intent or by id."""
        return _json(Matches(registry.search(q, site and site_of(site), shadow=shadow, limit=limit)))

    @router.post("/statements")
    def post_statement(
        workspace: Annotated[Workspace, Depends(callers_workspace)], signed: Annotated[Signed, Depends(_signed_body)]
    ) -> Response:
        """Publish a signed manifest, or withdraw a site."""
        return _json(Receipt(receive(workspace, signed)))

    @router.get("/credits")
    def list_credits(site: Annotated[str, Query(max_length=300)]) -> Response:
        """List who first published each of a site's routes."""
        return _json(Credits(registry.credits(site_of(site))))

    @router.get("/reports")
    def list_reports(site: Annotated[str, Query(max_length=300)]) -> Response:
        """List the faults that were reported of a site's routes."""
        return _json(Faults(registry.faults(site_of(site))))

    @router.post("/reports")
    def post_report(
        workspace: Annotated[Workspace, Depends(callers_workspace)],
        signed: Annotated[SignedReport, Depends(_report_body)],
    ) -> Response:
        """Report a fault of a route, in a signed statement. Answers with the site's faults."""
        LocalRegistry(store, workspace.name).send_report(signed)
        return _json(Faults(registry.faults(signed.report.site)))

    return router


async def _report_body(request: Request) -> SignedReport:
    try:
        return msgspec.json.decode(await request.body(), type=SignedReport)
    except ValueError:
        raise BadInput("That is not a signed report. `trodden report` makes one.") from None


async def _signed_body(request: Request) -> Signed:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_STATEMENT_MEGABYTES * 2**20:
            raise TooLarge(
                f"A manifest may hold {MAX_STATEMENT_MEGABYTES} MB. Disable the routes that you need not share."
            )
    try:
        return msgspec.json.decode(body, type=Signed)
    except (ValueError, RecursionError):
        raise BadManifest("it is not a signed statement") from None


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")
