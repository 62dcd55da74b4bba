"""Error responses, all of one shape. No message repeats what the caller sent, which may be a misplaced secret."""

from http import HTTPStatus

import msgspec
from fastapi import Response
from fastapi.exceptions import RequestValidationError
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from trodden.config import logs
from trodden.model.errors import BadInput, TroddenError

_NEXT_STEP = "/openapi.json describes the API."


class Unauthorized(TroddenError):
    code = "unauthorized"
    http_status = 401


class InvalidToken(Unauthorized):
    code = "invalid_token"


class UnknownArgument(BadInput):
    code = "unknown_argument"


class TooManyRequests(TroddenError):
    code = "too_many_requests"
    http_status = 429

    def __init__(self, per_minute: int, seconds: int) -> None:
        super().__init__(f"A key may make {per_minute:,} requests a minute. Try again in {seconds} s.")
        self.seconds = seconds


class RunTimeout(TroddenError):
    code = "run_timeout"
    http_status = 504

    def __init__(self, run_id: str) -> None:
        super().__init__("The deadline has passed, and the run goes on. Ask for it at `poll`.")
        self.run_id = run_id


class Fault(Struct, frozen=True, omit_defaults=True, rename="camel"):
    code: str
    message: str
    run_id: str | None = None
    poll: str | None = None


class Refusal(Struct, frozen=True):
    error: Fault


def refusal(error: Exception) -> Response:
    status, fault = _explained(error)
    body = msgspec.json.encode(Refusal(fault))
    return Response(body, status, _headers(error), media_type="application/json")


def _explained(error: Exception) -> tuple[int, Fault]:
    match error:
        case RunTimeout():
            return error.http_status, Fault(error.code, str(error), error.run_id, f"/api/v1/runs/{error.run_id}")
        case TroddenError():
            return error.http_status, Fault(error.code, str(error))
        case RequestValidationError():
            places = ", ".join(" ".join(map(str, each["loc"][:2])) for each in error.errors())
            return _explained(BadInput(f"Missing or not valid: {places}. {_NEXT_STEP}"))
        case HTTPException(__cause__=TroddenError() as cause):  # FastAPI wraps what is raised while it reads a body.
            return _explained(cause)
        case HTTPException():
            status = HTTPStatus(error.status_code)
            return status, Fault(status.name.lower(), f"{status.phrase}. {_NEXT_STEP}")
        case ClientDisconnect():
            return _explained(BadInput("The request ended before its body did. Send it again."))
    logs.failure("request failed", error)
    return 500, Fault("internal_error", "The daemon met a fault of its own. Its log says where.")


def _headers(error: Exception) -> dict[str, str]:
    if isinstance(error, Unauthorized):
        reason = ', error="invalid_token"' if isinstance(error, InvalidToken) else ""
        return {"www-authenticate": f'Bearer realm="trodden"{reason}'}
    if isinstance(error, TooManyRequests):
        return {"retry-after": str(error.seconds)}
    return dict(error.headers or {}) if isinstance(error, HTTPException) else {}
