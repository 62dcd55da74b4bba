"""Drafting a report on a registry's route. Nothing here sends one."""

import time

from trodden.model.errors import BadInput
from trodden.model.publishing import Category, ReportState, RouteReport, SignedReport
from trodden.sharing.manifest import digest_of
from trodden.sharing.registry.fingerprints import fingerprints_in
from trodden.sites.catalog import find_route, find_site
from trodden.store import route_stats
from trodden.store.sharing import load_sharing
from trodden.store.sites import load_site
from trodden.store.workspace import Workspace

_CATEGORY_OF_CODE: dict[str, Category] = {
    "login_required": "needs_auth",
    "forbidden": "needs_auth",
    "rate_limited": "rate_limited",
    "schema_mismatch": "stale_schema",
}


def draft_report(
    workspace: Workspace, registry: str, reference: str, category: Category | None, state: ReportState
) -> SignedReport:
    """Draft one on a route, or for `missing_endpoint` on a site. The route's last call may give the category."""
    if category == "missing_endpoint":
        site, route_id = find_site(workspace, reference).map.site, ""
    else:
        route = find_route(workspace, reference).route
        site, route_id = route.site, route.id
    report = RouteReport(
        site=site,
        digest=_manifest_with(workspace, registry, site, route_id, own_first=state != "open"),
        route=route_id,
        category=category or _category_of(route_stats.of_route(workspace, site, route_id)),
        state=state,
        signer=workspace.public_key,
        signed_at=time.time(),
    )
    return SignedReport(report, workspace.sign(report.message()).hex())


def _manifest_with(workspace: Workspace, registry: str, site: str, route_id: str, *, own_first: bool) -> str:
    """The digest of the pulled or published manifest that has the route. No other route's id may leave."""
    sharing, digests = load_sharing(workspace, site), []
    pulled = load_site(workspace, site, "pulled")
    if pulled and sharing.pulled and route_id in ("", *(route.id for route in pulled.map.routes)):
        digests.append(sharing.pulled.digest or "")
    if (own := sharing.published.get(registry)) and route_id in ("", *fingerprints_in(own.manifest)):
        digests.append(digest_of(own.manifest.encode()))
    if not digests:
        raise BadInput(
            "That was neither pulled from the registry nor published there. `trodden edit` corrects it here."
        )
    return digests[-1 if own_first else 0]


def _category_of(stats: route_stats.RouteStats) -> Category:
    if stats.last_code:
        return _CATEGORY_OF_CODE.get(stats.last_code, "broken")
    if stats.drift:
        return "stale_schema"
    raise BadInput("The route's last call shows no fault. Say what is wrong with --category.")
