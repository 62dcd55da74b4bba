"""One site: its routes, its graph, its history, and its exports."""

from fastapi import Request, Response

from trodden.exports import FORMATS, written
from trodden.server.dashboard.drawing import draw_site
from trodden.server.dashboard.rendering import attachment, page_router, render
from trodden.server.dashboard.sessions import SignedIn
from trodden.sharing.screening.sources import screened_site
from trodden.sites import catalog
from trodden.sites.detail_rows import edge_rows
from trodden.store import history, route_stats

router = page_router()


@router.get("/ui/sites/{host}")
def show_routes(request: Request, principal: SignedIn, host: str) -> Response:
    workspace = principal.workspace
    site = catalog.find_site(workspace, host)
    routes, known = (
        catalog.list_routes(workspace, host, with_folded=True),
        route_stats.of_site(workspace, site.map.site),
    )
    return render(request, "routes", site=site, routes=routes, stats=known)


@router.get("/ui/sites/{host}/graph")
def show_graph(request: Request, principal: SignedIn, host: str) -> Response:
    site = catalog.find_site(principal.workspace, host)
    auth = list(edge_rows(site.map, (edge for edge in site.map.graph.edges if edge.type == "auth")))
    return render(request, "graph", site=site, drawing=draw_site(site.map), auth=auth)


@router.get("/ui/sites/{host}/history")
def show_history(request: Request, principal: SignedIn, host: str) -> Response:
    workspace = principal.workspace
    site = catalog.find_site(workspace, host)
    routes = {route.id: route for route in site.map.routes}
    known = route_stats.of_site(workspace, site.map.site).items()
    drifted = [(routes[id_], each) for id_, each in known if id_ in routes and (each.drift or each.failures_in_a_row)]
    additions = history.additions(workspace, site.map.site)
    return render(request, "history", site=site, routes=routes, additions=additions, drifted=drifted)


@router.get("/ui/sites/{host}/export")
def show_exports(request: Request, principal: SignedIn, host: str) -> Response:
    return render(request, "exports", site=catalog.find_site(principal.workspace, host))


@router.get("/ui/sites/{host}/export/{format_name}")
def download(principal: SignedIn, host: str, format_name: str) -> Response:
    site_map = screened_site(principal.workspace, host).site_map
    text, about = written(site_map, format_name), FORMATS[format_name]
    return attachment(text, site_map.site.replace(".", "_") + about.suffix, about.media_type)
