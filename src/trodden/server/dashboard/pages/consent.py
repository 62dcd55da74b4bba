"""Letting an OAuth client into the workspace, and seeing and revoking those that were let in."""

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from trodden.server.dashboard.forms import Form
from trodden.server.dashboard.rendering import page_router, render, see
from trodden.server.dashboard.sessions import SignedIn
from trodden.server.oauth.consent import CONSENT_PATH, access_request
from trodden.store.keys import list_grants
from trodden.store.tokens import revoke_grant

router = page_router()


@router.get(CONSENT_PATH + "/{signed}")
def ask_for_consent(request: Request, principal: SignedIn, signed: str) -> Response:
    return render(request, "consent", asked=access_request(principal.workspace.store, signed))


@router.post(CONSENT_PATH + "/{signed}")
def answer_for_consent(principal: SignedIn, form: Form, signed: str) -> Response:
    asked = access_request(principal.workspace.store, signed)
    return JSONResponse({"location": asked.allow(principal) if form.get("answer") == "allow" else asked.deny()})


@router.get("/ui/clients")
def list_clients(request: Request, principal: SignedIn) -> Response:
    return render(request, "clients", grants=list_grants(principal.workspace))


@router.post("/ui/clients/{grant_id}/revoke")
def revoke_client(principal: SignedIn, grant_id: str) -> Response:
    if any(grant.id == grant_id for grant in list_grants(principal.workspace)):
        revoke_grant(principal.workspace.store, grant_id)
    return see("/ui/clients")
