"""Reviewing what would be published, and deciding."""

from fastapi import Request, Response

from trodden.model.errors import BadInput, Conflict, NotAllowed
from trodden.server.dashboard.forms import Form
from trodden.server.dashboard.rendering import page_router, render, see, site_url
from trodden.server.dashboard.sessions import SignedIn
from trodden.sharing.publishing import publisher
from trodden.sharing.publishing import review as reviewing
from trodden.sites import catalog

router = page_router()


@router.get("/ui/sites/{host}/review")
def show_review(request: Request, principal: SignedIn, host: str) -> Response:
    site = catalog.find_site(principal.workspace, host)
    review = reviewing.review(principal.workspace, host) if site.source == "learned" else None
    return render(request, "review", site=site, review=review)


@router.post("/ui/sites/{host}/review")
def decide(principal: SignedIn, form: Form, host: str) -> Response:
    workspace = principal.workspace
    match form.get("action"):
        case "approve" | "publish" as action:
            try:
                approved = reviewing.approve(workspace, host, form.get("digest", ""), registry=form.get("registry", ""))
            except Conflict:
                stale = "This page is out of date: the manifest or the registry has changed. Load it again."
                raise Conflict(stale) from None
            if action == "publish":
                decision = publisher.publish_proposal(approved, "publish", confirmed="confirm" in form)
                if decision.outcome != "public":
                    raise NotAllowed(f"It is approved, and was not published. {decision.reason}")
        case "refuse":
            reviewing.refuse(workspace, host)
        case "unpublish":
            publisher.unpublish(workspace, host)
        case _:
            raise BadInput("Choose one of the page's buttons.")
    return see(f"{site_url(host)}/review")
