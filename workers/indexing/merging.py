"""Changing a site: drafted outside any transaction, and committed if nobody changed the site meanwhile."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import reduce

from trodden.graph.build import build_graph
from trodden.graph.input_names import with_former_inputs
from trodden.graph.recipes import with_recipes
from trodden.indexer.evidence import join
from trodden.indexer.merge import merge
from trodden.indexer.merge.corrections import carry_corrections
from trodden.model.evidence import Evidence
from trodden.model.route import Route
from trodden.model.site import Edits, SiteMap
from trodden.store import cache, evidence, sites
from trodden.store.rows import Row
from trodden.store.workspace import Workspace
from trodden.workers.indexing.queueing import SiteChange

_OTHER_EVIDENCE = cache.Cache[Evidence]("other evidence", Evidence, cache.HOUR)
"""By a growing capture's id, the join of the site's other captures. Any other change to the site drops it."""
_OVERTAKEN = threading.Lock()
"""Threads that must draft again take turns. Otherwise each commit would void the drafts of all the others."""


@dataclass(frozen=True, kw_only=True)
class Draft:
    revision: str | None
    """The site's, when it was read."""
    map: SiteMap
    change: SiteChange
    rows: Sequence[Row]


def draft_site(
    workspace: Workspace,
    site: str,
    *,
    found: Mapping[str, Evidence] | None = None,
    correct: Callable[[Edits], Edits] | None = None,
    title: str = "",
    growing: bool = False,
    stored: sites.StoredSite | None = None,
) -> Draft:
    """Merge the site anew. `found` is evidence by capture id, and replaces what those captures gave before.

    `stored` is the site to start from, if the caller has it.
    """
    stored = stored or sites.load_site(workspace, site, "learned")
    before = stored.map if stored else SiteMap(site=site)
    stored_edits = sites.load_edits(workspace, site)
    edits = correct(stored_edits) if correct else stored_edits
    rows: list[Row] = []
    joined = others = _evidence_without(workspace, site, sorted(found or ()))
    if found:
        joined = reduce(join, found.values(), others)
        rows += evidence.sealed_evidence(workspace, site, joined, found)
        if growing:
            rows.append(_OTHER_EVIDENCE.sealed(workspace, site, " ".join(sorted(found)), others))
    merged = merge(site, joined, edits, before.routes)
    carried = carry_corrections(edits, before.routes, merged.routes, with_names=correct is not None)
    if carried != edits:
        merged = merge(site, joined, carried, before.routes)
    if carried != stored_edits:
        rows.append(sites.sealed_edits(workspace, site, carried))
    revision = stored.revision if stored else None
    if merged.refusal:
        return Draft(revision=revision, map=before, change=_compare(before, before, merged.refusal), rows=())
    after = SiteMap(
        site=site,
        title=title or before.title,
        routes=merged.routes,
        graph=build_graph(merged),
        lazy_chunks=merged.lazy_chunks,
        excerpts=merged.excerpts,
        lacks_credentials=joined.lacks_credentials,
    )
    after = with_former_inputs(with_recipes(after), before, carried)
    return Draft(revision=revision, map=after, change=_compare(before, after), rows=rows)


def commit_drafts[Result](
    workspace: Workspace, draft: Callable[[], list[Draft]], alongside: Callable[[list[Draft]], Result]
) -> Result:
    """Draft until the drafts can be committed. `alongside` runs in the same transaction."""
    turn: AbstractContextManager[object] = nullcontext()
    while True:
        with turn:
            drafts = draft()
            with workspace.transaction():
                if all(sites.revision_of(workspace, each.map.site) == each.revision for each in drafts):
                    for each in drafts:
                        _save(workspace, each)
                    return alongside(drafts)
        turn = _OVERTAKEN


def _save(workspace: Workspace, draft: Draft) -> None:
    if not draft.change.refusal:
        cache.drop_site(workspace, draft.map.site)
        sites.save_site(workspace, draft.map)
        workspace.put(*draft.rows)


def _evidence_without(workspace: Workspace, site: str, capture_ids: list[str]) -> Evidence:
    joined_so_far = evidence.captures_with_evidence(workspace, site)
    others = [other for other in joined_so_far if other not in capture_ids]
    if others == joined_so_far:
        return evidence.load_evidence(workspace, site)
    if hit := _OTHER_EVIDENCE.get(workspace, site, " ".join(capture_ids)):
        return hit.value
    return reduce(join, evidence.evidence_of_each(workspace, site, others), Evidence())


def _compare(before: SiteMap, after: SiteMap, refusal: str | None = None) -> SiteChange:
    was_live, is_live = ({route.id: route for route in each.listed_routes} for each in (before, after))
    kept = {id_: route for id_, route in is_live.items() if id_ in was_live}
    new_inputs = {id_: tuple(sorted(_inputs(route) - _inputs(was_live[id_]))) for id_, route in kept.items()}
    return SiteChange(
        site=after.site,
        live_routes=len(is_live),
        new_routes=tuple(id_ for id_ in is_live if id_ not in was_live),
        folded_routes=tuple(id_ for id_ in was_live if id_ not in is_live),
        changed_routes=tuple(id_ for id_, route in is_live.items() if was_live.get(id_, route) != route),
        first_called=tuple(id_ for id_, route in kept.items() if route.seen and not was_live[id_].seen),
        new_inputs={id_: names for id_, names in new_inputs.items() if names},
        refusal=refusal,
    )


def _inputs(route: Route) -> set[str]:
    return {param.name for param in route.params if param.place in ("query", "body")}
