"""Reviewing what would be published, and deciding."""

from fastapi import Request, Response

from trodden.model.errors import BadInput
from trodden.server.dashboard.admission import OwnForm, Visitor
from trodden.server.dashboard.rendering import page_router, render, see, site_url
from trodden.sharing.publishing import publisher as outlet
from trodden.sharing.publishing import review as reviewing
from trodden.sites import catalog

router = page_router()


@router.get("/ui/sites/{host}/review")
def show_review(request: Request, principal: Visitor, host: str) -> Response:
    site = catalog.find_site(principal.workspace, host)
    review = reviewing.review(principal.workspace, host) if site.source == "learned" else None
    return render(request, "review", site=site, review=review)


@router.post("/ui/sites/{host}/review")
def decide(principal: Visitor, form: OwnForm, host: str) -> Response:
    workspace = principal.workspace
    match form.get("action"):
        case "approve":
            reviewing.approve(workspace, host, form.get("digest", ""))
        case "publish":
            reviewing.approve(workspace, host, form.get("digest", ""))  # So that what leaves is what was seen.
            outlet.publish(workspace, host, "publish", confirmed="confirm" in form)
        case "refuse":
            reviewing.refuse(workspace, host)
        case "unpublish":
            outlet.unpublish(workspace, host)
        case _:
            raise BadInput("Choose one of the page's buttons.")
    return see(f"{site_url(host)}/review")
