"""A person's corrections to what was learned, and forgetting it."""

import keyword
import re

from msgspec import Struct
from msgspec.structs import asdict, replace

from trodden.indexer import edits as template_edits
from trodden.model.errors import BadInput, Conflict
from trodden.model.route import Route, route_id
from trodden.model.site import Edits, RouteEdit, SiteMap
from trodden.model.urls import site_of
from trodden.sites.catalog import RouteSummary, find_route, in_order, summarize, unknown_site
from trodden.sites.formatting import counted
from trodden.sites.selectors import SelectorEdit, corrected
from trodden.store.forgetting import forget_site
from trodden.store.sites import load_edits
from trodden.store.workspace import Workspace
from trodden.workers.indexing.merging import Draft, commit_drafts, draft_site

_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")


class WouldFold(Conflict):
    code = "would_fold"


class Edited(Struct, frozen=True):
    route: RouteSummary
    new_routes: list[RouteSummary]
    """Those that a change of template brought about."""
    folded_routes: list[RouteSummary]


class Forgotten(Struct, frozen=True):
    site: str
    captures: int
    secrets: int


def edit_route(
    workspace: Workspace,
    reference: str,
    edit: RouteEdit,
    *,
    selectors: SelectorEdit | None = None,
    template: str | None = None,
    unfold: bool = False,
    unpin: bool = False,
    may_fold_others: bool = True,
) -> Edited:
    """Correct a route. The corrections outlast later captures and re-indexing, and follow it to another template."""
    stored, route = find_route(workspace, reference)
    if stored.source != "learned":
        raise BadInput("That route was pulled from a registry. Only routes that were learned here can be edited.")
    if edit.name is not None:
        _check_name(edit.name, route, stored.map)
    if selectors and not selectors.reset:
        edit = replace(edit, wrapper=corrected(route, selectors))

    if template is not None and _is_learned_template(workspace, route, template):
        template, unpin = None, True

    def correct(edits: Edits) -> Edits:
        target = route.id
        if selectors and selectors.reset and route.id in edits.routes:
            edits = replace(edits, routes=edits.routes | {route.id: replace(edits.routes[route.id], wrapper=None)})
        if unpin:
            edits = template_edits.unpin(edits, route)
        if unfold:
            edits = template_edits.unfold(edits, route)
        if template is not None:
            earlier, edits = edits.pins, template_edits.pin(edits, route, template)
            for pin in set(edits.pins).difference(earlier):
                target = route_id(route.site, pin.method, pin.origin, pin.path, route.operation)
        # Marks go on the route too, or its earlier ones would follow it to the target and prevail.
        marks = RouteEdit(effect=edit.effect, disabled=edit.disabled)
        return _with_edit(_with_edit(edits, route.id, marks), target, edit)

    def conclude(drafts: list[Draft]) -> Edited:
        [draft] = drafts
        if draft.revision is None or draft.change.refusal:
            raise Conflict(f"Nothing was changed. {draft.change.refusal or 'The site was forgotten meanwhile.'}")
        routes = {each.id: each for each in draft.map.routes}
        new, folded = (
            [summarize(each) for each in in_order(routes[id_] for id_ in ids)]
            for ids in (draft.change.new_routes, draft.change.folded_routes)
        )
        if not may_fold_others and (others := [each.name for each in folded if each.id != route.id]):
            raise WouldFold(f"That would also fold {counted(len(others), 'other route')}: {', '.join(others)}.")
        return Edited(summarize(routes[route.id]), new, folded)

    return commit_drafts(workspace, lambda: [draft_site(workspace, route.site, correct=correct)], conclude)


def is_pinned(workspace: Workspace, route: Route) -> bool:
    return template_edits.pin_of(load_edits(workspace, route.site), route) is not None


def forget(workspace: Workspace, host_or_url: str) -> Forgotten:
    """Remove a site and all that is kept of it. It unseals nothing, so it also works when sealed values are damaged."""
    site = site_of(host_or_url)
    removed = forget_site(workspace, site) if workspace.store.exists else {}
    if not any(removed.values()):
        raise unknown_site(workspace, site)
    return Forgotten(site, captures=removed["addition"], secrets=removed["secret"])


def _is_learned_template(workspace: Workspace, route: Route, template: str) -> bool:
    """Whether the route is pinned, and would have this template without its pin."""
    if not is_pinned(workspace, route):
        return False
    unpinned = draft_site(workspace, route.site, correct=lambda edits: template_edits.unpin(edits, route))
    routes = {each.id: each for each in unpinned.map.routes}
    return routes[routes[route.id].folded_into or route.id].path == template.strip()


def _check_name(name: str, route: Route, site_map: SiteMap) -> None:
    if not _NAME.fullmatch(name) or keyword.iskeyword(name):
        raise BadInput("A name is up to 64 lower-case letters, digits and underscores, such as list_open_orders.")
    if any(other.name == name and other.id != route.id for other in site_map.live_routes):
        raise BadInput(f"Another route of {route.site} is named {name}. Rename that one first.")


def _with_edit(edits: Edits, target: str, edit: RouteEdit) -> Edits:
    given = {name: value for name, value in asdict(edit).items() if value is not None}
    if not given:
        return edits
    return replace(edits, routes=edits.routes | {target: replace(edits.routes.get(target, RouteEdit()), **given)})
