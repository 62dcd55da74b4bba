"""Watches, and the changes that they found."""

from fastapi import Request, Response

from trodden.server.dashboard.rendering import page_router, render, see
from trodden.server.dashboard.sessions import SignedIn
from trodden.service.watches import checking, keeping

router = page_router()


@router.get("/ui/watches")
def list_watches(request: Request, principal: SignedIn) -> Response:
    return render(request, "watches", watches=keeping.list_watches(principal.workspace))


@router.get("/ui/watches/{watch_id}")
def show_watch(request: Request, principal: SignedIn, watch_id: str) -> Response:
    watch = keeping.show_watch(principal.workspace, watch_id)
    return render(request, "watch", watch=watch, reports=keeping.reports_of(principal.workspace, watch_id))


@router.post("/ui/watches/{watch_id}/check")
def check_watch(principal: SignedIn, watch_id: str) -> Response:
    return see(f"/ui/watches/{checking.check_watch(principal, watch_id).watch}")


@router.post("/ui/watches/{watch_id}/remove")
def remove_watch(principal: SignedIn, watch_id: str) -> Response:
    keeping.remove_watch(principal.workspace, watch_id)
    return see("/ui/watches")
