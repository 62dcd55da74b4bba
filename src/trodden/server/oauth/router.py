"""OAuth's endpoints. The SDK's handlers are made for each request, since its own routes know one origin only."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from mcp.server.auth import routes
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.json_response import PydanticJSONResponse
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import ProtectedResourceMetadata
from pydantic import AnyHttpUrl, ConfigDict, TypeAdapter

from trodden.server.oauth.discovery import RESOURCE_METADATA, SERVER_METADATA, public_origin, resource_path
from trodden.server.oauth.provider import Provider

router = APIRouter(include_in_schema=False)

_REGISTRATION = ClientRegistrationOptions(enabled=True)
_exact_url = TypeAdapter(AnyHttpUrl, config=ConfigDict(url_preserve_empty_path=True)).validate_python


async def _provider(request: Request) -> Provider:
    return Provider(request.app.state.store, public_origin(request))


_Provider = Annotated[Provider, Depends(_provider)]


@router.get(RESOURCE_METADATA + "{path:path}")
async def describe_resource(provider: _Provider, path: str) -> Response:
    resource, issuer = _exact_url(provider.origin + resource_path(path)), _exact_url(provider.origin)
    return PydanticJSONResponse(ProtectedResourceMetadata(resource=resource, authorization_servers=[issuer]))


@router.get(SERVER_METADATA)
async def describe_authorization_server(provider: _Provider) -> Response:
    issuer = _exact_url(provider.origin)
    return PydanticJSONResponse(routes.build_metadata(issuer, None, _REGISTRATION, RevocationOptions(enabled=True)))


@router.post(routes.REGISTRATION_PATH)
async def register_client(request: Request, provider: _Provider) -> Response:
    return await RegistrationHandler(provider, _REGISTRATION).handle(request)


@router.get(routes.AUTHORIZATION_PATH)
async def authorize(request: Request, provider: _Provider) -> Response:
    return await AuthorizationHandler(provider).handle(request)


@router.post(routes.TOKEN_PATH)
async def exchange_token(request: Request, provider: _Provider) -> Response:
    response: Response = await TokenHandler(provider, ClientAuthenticator(provider)).handle(request)
    return response


@router.post(routes.REVOCATION_PATH)
async def revoke_token(request: Request, provider: _Provider) -> Response:
    return await RevocationHandler(provider, ClientAuthenticator(provider)).handle(request)
