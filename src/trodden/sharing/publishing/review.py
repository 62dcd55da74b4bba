"""Seeing what would be published, and saying yes or no to it."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from trodden.engine.jsonpath import Json, leaves, spell
from trodden.model.errors import BadInput, Conflict
from trodden.model.publishing import Decision
from trodden.sharing.manifest import Manifest, SharedRoute
from trodden.sharing.publishing.gates import ReviewState, Verdict
from trodden.sharing.publishing.proposal import Proposal
from trodden.sharing.screening.shareable import Notice
from trodden.store import sharing
from trodden.store.workspace import Workspace

SHORT_DIGEST = 12


class RouteChange(Struct, frozen=True):
    route: SharedRoute
    added: list[str]
    """Statements that the manifest makes of it now, and did not before."""
    removed: list[str]


class Difference(Struct, frozen=True, kw_only=True):
    """How a manifest differs from the last one in the same registry. Without one, everything is added."""

    since_version: int | None
    added: list[SharedRoute]
    changed: list[RouteChange]
    removed: list[SharedRoute]
    title_changed: bool
    edges_added: int
    edges_removed: int


class Review(Struct, frozen=True, kw_only=True):
    site: str
    registry: str
    publisher: str
    digest: str
    state: ReviewState
    verdict: Verdict
    """What the gates would say to `publish` now."""
    manifest: Manifest
    difference: Difference
    notices: tuple[Notice, ...]
    decisions: tuple[Decision, ...]


def review(workspace: Workspace, site: str) -> Review:
    proposal = Proposal(workspace, site)
    return Review(
        site=proposal.site,
        registry=proposal.registry,
        publisher=workspace.public_key,
        digest=proposal.manifest.digest(),
        state=proposal.review_state,
        verdict=proposal.verdict("publish"),
        manifest=proposal.manifest,
        difference=_difference(proposal.sharing.published.get(proposal.registry), proposal.manifest),
        notices=proposal.screened.notices,
        decisions=proposal.sharing.decisions,
    )


def approve(workspace: Workspace, site: str, digest: str, *, registry: str | None = None) -> Proposal:
    """Approve the manifest, if it and its registry are those that the person saw. Nothing is sent."""
    proposal, seen = Proposal(workspace, site), digest.strip().removeprefix("sha256:")
    current = proposal.manifest.digest()
    if len(seen) < SHORT_DIGEST:
        raise BadInput(
            f"Give at least {SHORT_DIGEST} digits of the digest that `trodden review {proposal.site}` shows."
        )
    if not current.startswith(f"sha256:{seen}"):
        raise Conflict(f"That is not the manifest as it is now. Look again: trodden review {proposal.site}")
    if registry not in (None, proposal.registry):
        raise Conflict(f"It would now go to another registry. Look again: trodden review {proposal.site}")
    proposal.approve()
    return proposal


def refuse(workspace: Workspace, site: str) -> None:
    """Keep every checkpoint from publishing the site. What was published stays, until `unpublish`."""
    sharing.note_refusal(workspace, Proposal(workspace, site).site)


def _difference(published: sharing.Published | None, now: Manifest) -> Difference:
    empty = Manifest(format=now.format, site=now.site, routes=())
    before = msgspec.json.decode(published.manifest, type=Manifest) if published else empty
    old, new = ({route.id: route for route in manifest.routes} for manifest in (before, now))
    return Difference(
        since_version=published.version if published else None,
        added=[route for route in now.routes if route.id not in old],
        changed=[_change(old[route.id], route) for route in now.routes if old.get(route.id, route) != route],
        removed=[route for route in before.routes if route.id not in new],
        title_changed=before.title != now.title,
        edges_added=len(set(now.graph.edges) - set(before.graph.edges)),
        edges_removed=len(set(before.graph.edges) - set(now.graph.edges)),
    )


def _change(old: SharedRoute, new: SharedRoute) -> RouteChange:
    was, now = set(_facts(old)), set(_facts(new))
    return RouteChange(new, sorted(now - was), sorted(was - now))


def _facts(route: SharedRoute) -> Iterator[str]:
    """The route as lines that can be compared, such as `answers.200.schema.properties.total.types[]: number`."""
    fields: Json = msgspec.json.decode(msgspec.json.encode(route))
    fields["params"] = {f"{param.pop('place')} {param.pop('name')}": param for param in fields.get("params", [])}
    yield from (f"params.{name}" for name in fields["params"])
    for path, value in leaves(fields):
        yield f"{spell(path)}: {value}"
