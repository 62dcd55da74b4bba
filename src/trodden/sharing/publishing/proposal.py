"""What publishing a site would send, where to, and what the gates say to it. Nothing is sent from here."""

from functools import cached_property

from trodden.model.errors import BadInput
from trodden.model.publishing import Occasion
from trodden.sharing.manifest import Manifest, manifest_of
from trodden.sharing.publishing.gates import ReviewState, Verdict, checkpoint_gate, contribution_gate
from trodden.sharing.remote import Remote
from trodden.sharing.screening.shareable import Shareable
from trodden.sharing.screening.sources import known_site, screened
from trodden.store.preferences import load_settings
from trodden.store.sharing import load_sharing
from trodden.store.workspace import Workspace

LOCAL_REGISTRY = "this machine's registry"


class Proposal:
    """The settings are read when it is made. The manifest is built once, so what is judged is what is sent."""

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
        """An approval covers one exact manifest. A refusal stands, whatever is learned, until a person lifts it."""
        review = self.sharing.review
        if review and not review.approved:
            return "refused"
        return "approved" if review and review.digest == self.manifest.digest() else "unreviewed"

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
