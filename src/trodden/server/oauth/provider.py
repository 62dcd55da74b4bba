"""What the MCP SDK's OAuth handlers ask of a server: its clients, codes and tokens."""

import math
from dataclasses import dataclass

from anyio import to_thread
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken

from trodden.server.oauth import clients
from trodden.server.oauth.consent import consent_url
from trodden.store import tokens
from trodden.store.workspace import Store


@dataclass(frozen=True)
class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    """Loads and issues codes and tokens for the SDK's handlers. A token's `subject` is its grant's id."""

    store: Store
    origin: str

    async def get_client(self, client_id: str) -> Client | None:
        return clients.find_client(self.store, client_id)

    async def register_client(self, client_info: Client) -> None:
        clients.register(self.store, client_info)

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        if params.resource and not f"{params.resource}/".startswith(f"{self.origin}/"):
            raise AuthorizeError("invalid_target", f"This daemon gives tokens only for {self.origin}.")
        return self.origin + consent_url(self.store, client, params)

    async def load_authorization_code(self, client: Client, authorization_code: str) -> AuthorizationCode | None:
        if (token := await self._find("code", authorization_code)) is None:
            return None
        params = AuthorizationParams.model_validate_json(token.request)
        return AuthorizationCode(
            code=authorization_code,
            client_id=token.client_id,
            scopes=_scopes(token),
            expires_at=math.inf,
            code_challenge=params.code_challenge,
            redirect_uri=params.redirect_uri,
            redirect_uri_provided_explicitly=params.redirect_uri_provided_explicitly,
        )

    async def load_refresh_token(self, client: Client, refresh_token: str) -> RefreshToken | None:
        if (token := await self._find("refresh", refresh_token)) is None:
            return None
        return RefreshToken(
            token=refresh_token, client_id=token.client_id, scopes=_scopes(token), subject=token.grant_id
        )

    async def load_access_token(self, token: str) -> AccessToken | None:
        if (found := await self._find("access", token)) is None:
            return None
        return AccessToken(token=token, client_id=found.client_id, scopes=_scopes(found), subject=found.grant_id)

    async def exchange_authorization_code(self, client: Client, authorization_code: AuthorizationCode) -> OAuthToken:
        return await to_thread.run_sync(self._exchange, "code", authorization_code.code)

    async def exchange_refresh_token(
        self, client: Client, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await to_thread.run_sync(self._exchange, "refresh", refresh_token.token)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        assert token.subject
        await to_thread.run_sync(tokens.revoke_grant, self.store, token.subject)

    async def _find(self, kind: tokens.Kind, secret: str) -> tokens.Token | None:
        return await to_thread.run_sync(tokens.find_token, self.store, kind, secret)

    def _exchange(self, kind: tokens.Kind, secret: str) -> OAuthToken:
        if (token := tokens.spend_token(self.store, kind, secret)) is None:
            raise TokenError("invalid_grant", "That was used before, so the client's access is revoked. Connect again.")
        return OAuthToken(
            access_token=tokens.issue_token(self.store, "access", token),
            refresh_token=tokens.issue_token(self.store, "refresh", token),
            expires_in=tokens.LIFETIME_SECONDS["access"],
        )


def _scopes(token: tokens.Token) -> list[str]:
    """The scopes that the client asked for. They grant nothing: a token reaches its whole workspace."""
    return AuthorizationParams.model_validate_json(token.request).scopes or []
