"""A client's request for access, and a person's answer to it."""

import time

from mcp.server.auth.provider import AuthorizationParams, construct_redirect_uri
from mcp.shared.auth import OAuthClientInformationFull
from msgspec import Struct

from trodden.model.errors import BadInput
from trodden.server.oauth.signed import sign, verified
from trodden.service.principals import Principal
from trodden.store.keys import create_grant
from trodden.store.tokens import Token, issue_token
from trodden.store.workspace import Store

CONSENT_PATH = "/ui/consent"
CONSENT_SECONDS = 600


class AccessRequest(Struct, frozen=True, array_like=True):
    client_id: str
    client_name: str
    params_json: str
    expires_at: float

    @property
    def params(self) -> AuthorizationParams:
        return AuthorizationParams.model_validate_json(self.params_json)

    def allow(self, principal: Principal) -> str:
        """Grant the client the person's workspace. Returns the URL that takes the code to it."""
        grant = create_grant(principal.workspace, label=self.client_name, granted_by=principal.id)
        code = issue_token(principal.workspace.store, "code", Token(grant.id, self.client_id, self.params_json))
        return self._back_to_the_client(code=code)

    def deny(self) -> str:
        """The URL that tells the client so."""
        return self._back_to_the_client(error="access_denied")

    def _back_to_the_client(self, **answer: str) -> str:
        return construct_redirect_uri(str(self.params.redirect_uri), **answer, state=self.params.state)


def consent_url(store: Store, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
    expires_at = time.time() + CONSENT_SECONDS
    request = AccessRequest(client.client_id, client.client_name or "", params.model_dump_json(), expires_at)
    return f"{CONSENT_PATH}/{sign(store, request)}"


def access_request(store: Store, signed: str) -> AccessRequest:
    request = verified(store, signed, AccessRequest)
    if request is None or request.expires_at < time.time():
        raise BadInput("This request for access has expired, or is not whole. Connect again from the client.")
    return request
