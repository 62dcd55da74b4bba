"""What publishing a site would send, where to, and what the gates say to it. Nothing is sent from here."""

import time
from functools import cached_property

from msgspec.structs import replace

from trodden.model.errors import BadInput
from trodden.model.publishing import Occasion
from trodden.sharing.manifest import Manifest, manifest_of
from trodden.sharing.publishing.gates import ReviewState, Verdict, checkpoint_gate, contribution_gate
from trodden.sharing.remote import Remote
from trodden.sharing.screening.shareable import Shareable
from trodden.sharing.screening.sources import known_site, screened
from trodden.store.preferences import load_settings
from trodden.store.sharing import Review, change_sharing, load_sharing
from trodden.store.workspace import Workspace

LOCAL_REGISTRY = "this machine's registry"


class Proposal:
    """A site's manifest and its destination. Each is worked out once, so what is judged is what is sent."""

    def __init__(self, workspace: Workspace, host_or_url: str) -> None:
        self._stored = known_site(workspace, host_or_url)
        self.workspace, self.site = workspace, self._stored.map.site
        if self._stored.source != "learned":
            raise BadInput(f"{self.site} was pulled, not learned here, so it is not yours to publish.")
        self.settings = load_settings(workspace)
        self.sharing = load_sharing(workspace, self.site)
        self.remote = Remote.configured(workspace.environment, self.settings)

    @property
    def registry(self) -> str:
        return self.remote.name if self.remote else LOCAL_REGISTRY

    @cached_property
    def screened(self) -> Shareable:
        return screened(self.workspace, self._stored.map)

    @cached_property
    def manifest(self) -> Manifest:
        return manifest_of(self.screened.site_map)

    @property
    def review_state(self) -> ReviewState:
        """What a person said. An approval covers one manifest and one registry; a refusal stands until it is lifted."""
        review = self.sharing.review
        if review and not review.approved:
            return "refused"
        is_approved = review and review.digest == self.manifest.digest() and review.registry in ("", self.registry)
        return "approved" if is_approved else "unreviewed"

    def approve(self) -> None:
        review = Review(self.manifest.digest(), approved=True, at=time.time(), registry=self.registry)
        change_sharing(self.workspace, self.site, review=review)
        self.sharing = replace(self.sharing, review=review)

    @property
    def reviewed_at(self) -> float | None:
        return self.sharing.review.at if self.sharing.review and self.review_state == "approved" else None

    def verdict(self, occasion: Occasion, *, confirmed: bool = False) -> Verdict:
        origins = {route.origin for route in self._stored.map.routes}
        stop = checkpoint_gate(self.settings, occasion, self.site, origins, confirmed=confirmed)
        if stop:
            return stop
        is_overruled = occasion == "publish" and self.review_state == "refused"
        verdict = contribution_gate(self.settings, self.site, "unreviewed" if is_overruled else self.review_state)
        if verdict.outcome == "public" and not self.manifest.routes:
            return Verdict("stopped", "None of its routes can be shared.", f"trodden review {self.site}")
        return verdict
