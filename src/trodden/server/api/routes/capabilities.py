"""Finding and describing capabilities."""

from typing import Annotated

from fastapi import Response
from fastapi.responses import PlainTextResponse
from msgspec import Meta, Struct

from trodden.exports.harness import as_harness
from trodden.exports.skill import as_skill
from trodden.model.errors import NotFound
from trodden.model.route import Route
from trodden.model.site import SiteMap
from trodden.model.urls import site_of
from trodden.server.api.authentication import Caller
from trodden.server.api.routing import Router
from trodden.service.capabilities import Capability, describe, describe_all, list_capabilities
from trodden.service.tools import locate, search_routes
from trodden.sharing.screening.sources import screened
from trodden.sites.catalog import Located, SiteSummary, find_route, list_sites
from trodden.store.workspace import Workspace

router = Router(prefix="/api/v1", tags=["capabilities"])


_A_YAML_OBJECT = {"responses": {"200": {"content": {"application/yaml": {"schema": {"type": "object"}}}}}}


class Search(Struct, frozen=True, forbid_unknown_fields=True, rename="camel"):
    query: Annotated[str, Meta(min_length=1, max_length=2000)]
    target_url: Annotated[str, Meta(max_length=8000)] | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 10


class Capabilities(Struct, frozen=True):
    capabilities: list[Capability]


class Skills(Struct, frozen=True):
    skills: list[SiteSummary]


class Yaml(PlainTextResponse):
    media_type = "application/yaml"


class Markdown(PlainTextResponse):
    media_type = "text/markdown"


@router.post("/capabilities/search")
def search_capabilities(principal: Caller, body: Search) -> Capabilities:
    """Find the capabilities that fit some words.

    The workspace's own come before the registry's. Nothing is sent to any site.
    """
    found = search_routes(principal.workspace, body.query, body.target_url, limit=body.limit)
    return Capabilities(describe_all(principal.workspace, found))


@router.get("/capabilities/{capability_id}")
def get_capability(principal: Caller, capability_id: str) -> Capability:
    """Describe a capability, learned or public, by its own id or its route's."""
    return describe(principal.workspace, locate(principal.workspace, capability_id))


@router.get("/skills")
def list_skills(principal: Caller) -> Skills:
    """List the workspace's sites, learned and pulled."""
    return Skills(list_sites(principal.workspace))


@router.get("/learned")
def list_learned(principal: Caller, site: str = "") -> Capabilities:
    """List the capabilities that the workspace learned, of one site or of all."""
    return Capabilities(list_capabilities(principal.workspace, site_of(site) if site else None))


@router.get("/learned/{capability_id}")
def get_learned(principal: Caller, capability_id: str) -> Capability:
    """Describe a capability of the workspace's own."""
    return describe(principal.workspace, find_route(principal.workspace, capability_id))


@router.get("/learned/{capability_id}/harness.yaml", response_class=Yaml, openapi_extra=_A_YAML_OBJECT)
def get_harness(principal: Caller, capability_id: str) -> Response:
    """Export the calls that a capability takes, with a placeholder for every value."""
    return Yaml(as_harness(*screened_route(principal.workspace, find_route(principal.workspace, capability_id))))


@router.get("/learned/{capability_id}/skill.md", response_class=Markdown)
def get_skill(principal: Caller, capability_id: str) -> Response:
    """Export a capability as an Agent Skill."""
    return Markdown(as_skill(*screened_route(principal.workspace, find_route(principal.workspace, capability_id))))


def screened_route(workspace: Workspace, located: Located) -> tuple[SiteMap, Route]:
    shared = screened(workspace, located.site.map)
    wanted = located.route.folded_into or located.route.id
    for route in shared.site_map.routes:
        if route.id == wanted:
            return shared.site_map, route
    raise NotFound("That route is disabled, or holds too much of its user's data to be exported. It can still be run.")
