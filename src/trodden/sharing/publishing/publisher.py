"""Publishing and withdrawing. A manifest reaches a registry only through `publish`, past both gates."""

import time

from msgspec import Struct
from msgspec.structs import replace

from trodden.model.errors import NotFound, TroddenError
from trodden.model.publishing import Decision, Occasion, Signed, Statement
from trodden.model.urls import site_of
from trodden.sharing.manifest import digest_of
from trodden.sharing.publishing.proposal import LOCAL_REGISTRY, Proposal
from trodden.sharing.remote import RegistryRefused, Remote
from trodden.store import registry as registry_store
from trodden.store import sharing
from trodden.store.preferences import load_settings
from trodden.store.workspace import Workspace


class Receipt(Struct, frozen=True):
    """A registry's answer to a statement."""

    version: int


def publish(workspace: Workspace, site: str, occasion: Occasion, *, confirmed: bool = False) -> Decision:
    return publish_proposal(Proposal(workspace, site), occasion, confirmed=confirmed)


def publish_proposal(proposal: Proposal, occasion: Occasion, *, confirmed: bool = False) -> Decision:
    """Ask the gates, send the manifest if they let it pass, and record the decision, also where sending raises."""
    workspace, verdict = proposal.workspace, proposal.verdict(occasion, confirmed=confirmed)
    decision = Decision(
        site=proposal.site,
        occasion=occasion,
        outcome=verdict.outcome,
        reason=verdict.reason,
        command=verdict.command,
        at=time.time(),
    )
    if verdict.outcome != "public":
        return sharing.record_decision(workspace, decision)
    try:
        version = _send(proposal)
    except TroddenError as error:
        again = f"trodden publish --skill {proposal.site}{' --confirm-publish' * confirmed}"
        sharing.record_decision(workspace, replace(decision, outcome="failed", reason=str(error), command=again))
        raise
    if proposal.review_state == "refused":
        sharing.change_sharing(workspace, proposal.site, review=None)
    decision = replace(decision, reason=verdict.reason + _reach(proposal), registry=proposal.registry, version=version)
    decision = replace(decision, digest=proposal.manifest.digest(), reviewed_at=proposal.reviewed_at)
    return sharing.record_decision(workspace, decision)


def unpublish(workspace: Workspace, host_or_url: str) -> Decision:
    """Withdraw the site from every registry that it was sent to. No checkpoint sends it again by itself."""
    site = site_of(host_or_url)
    remotes = [Remote(workspace.environment, each.url, each.key) for each in sharing.deliveries(workspace, site)]
    was_local = registry_store.take_down(workspace.store, workspace=workspace.name, site=site) > 0
    if not remotes and not was_local:
        raise NotFound(f"{site} is not published. `trodden sites` lists what was learned.")
    sharing.note_refusal(workspace, site)
    sharing.note_published(workspace, site, LOCAL_REGISTRY, None)
    failures = [failure for remote in remotes if (failure := _withdraw(workspace, site, remote))]
    if failures:
        raise failures[0]
    decision = Decision(
        site=site,
        occasion="publish",
        outcome="withdrawn",
        reason="No checkpoint will publish it again. Whoever pulled it keeps their copy.",
        command=f"trodden publish --skill {site}",
        at=time.time(),
        registry=" and ".join([*[LOCAL_REGISTRY] * was_local, *(remote.name for remote in remotes)]),
    )
    return sharing.record_decision(workspace, decision)


def _send(proposal: Proposal) -> int:
    workspace, site, remote = proposal.workspace, proposal.site, proposal.remote
    signed = _signed(workspace, site, proposal.manifest.canonical(), proposal.reviewed_at)
    if remote:
        # Noted first: a manifest that arrived, and whose answer was lost, must be withdrawn too.
        sharing.keep_delivery(workspace, site, remote.name, sharing.Delivery(remote.url, remote.key))
        try:
            version = remote.post("/statements", Receipt, signed).version
        except (RegistryRefused, NotFound):
            if remote.name not in proposal.sharing.published:
                sharing.drop_delivery(workspace, site, remote.name)
            raise
    else:
        version = registry_store.add_version(workspace, signed, over_http=False)
    sharing.note_published(workspace, site, proposal.registry, sharing.Published(version, signed.manifest))
    return version


def _withdraw(workspace: Workspace, site: str, remote: Remote) -> TroddenError | None:
    """Send a withdrawal to each registry. One that is down does not keep the site in the others."""
    current = Remote.configured(workspace.environment, load_settings(workspace))
    with_latest_key = current if current and current.name == remote.name else remote
    try:
        with_latest_key.post("/statements", Receipt, _signed(workspace, site, b"", None))
    except TroddenError as error:
        return error
    sharing.drop_delivery(workspace, site, remote.name)
    sharing.note_published(workspace, site, remote.name, None)
    return None


def _signed(workspace: Workspace, site: str, manifest: bytes, reviewed_at: float | None) -> Signed:
    statement = Statement(
        site=site,
        digest=digest_of(manifest) if manifest else None,
        publisher=workspace.public_key,
        signed_at=time.time(),
        reviewed_at=reviewed_at,
    )
    return Signed(statement=statement, signature=workspace.sign(statement.message()).hex(), manifest=manifest.decode())


def _reach(proposal: Proposal) -> str:
    if proposal.remote:
        return ""
    if registry_store.is_exposed(proposal.workspace.store):
        return " A daemon serves this registry beyond loopback."
    if proposal.settings.registry_url:
        return " TRODDEN_LOCAL_ONLY is set, so nothing left this machine."
    return " Nothing left this machine."
