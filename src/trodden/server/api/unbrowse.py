"""What the REST API has only because Unbrowse's wire format does. It is translated here, and goes no further."""

from typing import Annotated

from fastapi import Header
from msgspec import Struct, field
from msgspec.structs import asdict

from trodden.engine.jsonpath import Json
from trodden.model.errors import BadInput
from trodden.server.api.authentication import PROOF_FORMAT, PROOF_SECONDS, SIGNED_LINES
from trodden.server.api.routing import Router
from trodden.service.runs.requests import RunRequest, Text

DeadlineMilliseconds = Annotated[int, Header(alias="x-unbrowse-deadline-ms", ge=5000, le=300_000)]

router = Router(tags=["contract"])


class RunBody(RunRequest, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A `task` in words, or a `capability` by id."""

    capability_id: Text | None = None
    camel_idempotency_key: Text | None = field(default=None, name="idempotencyKey")
    authorization_ref: Text | None = None
    execution_plane: Text | None = None

    @property
    def notes(self) -> dict[str, str]:
        """The caller's own notes. They go into the run's first event, and grant nothing."""
        notes = {"authorizationRef": self.authorization_ref, "executionPlane": self.execution_plane}
        return {label: note for label, note in notes.items() if note}

    def as_request(self, key_in_header: str | None) -> RunRequest:
        """The request, with one spelling of its capability and of its idempotency key."""
        keys = {key for key in (key_in_header, self.idempotency_key, self.camel_idempotency_key) if key}
        if len(keys) > 1:
            raise BadInput("The idempotency keys in the header and the body differ. Give one, or the same in both.")
        fields = {name: value for name, value in asdict(self).items() if name in RunRequest.__struct_fields__}
        chosen: dict[str, Json] = {
            "capability": self.capability or self.capability_id,
            "idempotency_key": min(keys, default=None),
        }
        return RunRequest(**fields | chosen)


class Hole(Struct, frozen=True):
    """Something that a caller may fill in. All else about a call is the daemon's to decide."""

    name: str
    description: str
    where: str


class Surface(Struct, frozen=True):
    holes: tuple[Hole, ...]


SURFACE = Surface(
    (
        Hole(
            "intent",
            "What is wanted: a task in words, or a capability with its inputs.",
            "POST /api/v1/runs: task, targetUrl, capability, input",
        ),
        Hole(
            "wallet_proof",
            f"An enrolled wallet's Ed25519 signature of these lines, joined by line feeds: {', '.join(SIGNED_LINES)}. "
            f"TIME is in seconds since 1970, and may be {PROOF_SECONDS} s off. NONCE has 16 to 64 letters, digits, "
            "dashes and underscores, and works once. The key, the hash and the signature are in small hex digits.",
            PROOF_FORMAT,
        ),
        Hole(
            "approval",
            "Consent to one sending of a write.",
            "POST /api/v1/runs/{run_id}/responses, or beforehand in POST /api/v1/runs: approve",
        ),
        Hole(
            "local_capability_result",
            "The response to a request that the caller sent for the run.",
            "POST /api/v1/egress/{egress_id}",
        ),
        Hole(
            "typed_pointer",
            "A vault:// pointer, which stands for a secret that the caller never holds.",
            "POST /api/v1/sessions/{name}/fill: value, or POST /api/v1/runs: accountRefs",
        ),
    )
)


@router.get("/v1/contract/surface")
@router.get("/api/v1/contract/surface", include_in_schema=False)
def get_surface() -> Surface:
    """Describe the five things that a caller may fill in, and where each goes."""
    return SURFACE
