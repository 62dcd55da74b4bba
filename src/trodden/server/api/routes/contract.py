"""What a caller may fill in. All else about a call is the daemon's to decide."""

from msgspec import Struct

from trodden.server.api.authentication import PROOF_FORMAT, PROOF_SECONDS, SIGNED_LINES
from trodden.server.api.routing import Router

router = Router(tags=["contract"])


class Hole(Struct, frozen=True):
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
