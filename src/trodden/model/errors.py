"""The errors that a user may meet. Each message names the cause and the next step, and holds no captured value."""

from typing import ClassVar


class TroddenError(Exception):
    """Something ran and failed. The interfaces turn this into one line, an exit code or an HTTP status."""

    code = "failed"
    exit_code: ClassVar[int] = 1
    http_status: ClassVar[int] = 500


class BadInput(TroddenError):
    """A file, argument or setting cannot be used as it is."""

    code = "bad_input"
    exit_code = 2
    http_status = 400


class TooLarge(BadInput):
    """The input is past a stated limit."""

    code = "too_large"
    http_status = 413


class NotFound(BadInput):
    """No site, route, job or the like goes by that name in this workspace."""

    code = "not_found"
    http_status = 404


class NotAllowed(TroddenError):
    """A setting, a key's rights or one of the daemon's restrictions forbids it."""

    code = "forbidden"
    http_status = 403


class Conflict(TroddenError):
    """The thing changed since the caller last saw it."""

    code = "conflict"
    http_status = 409


class NothingLearned(TroddenError):
    """The capture held no call worth keeping."""

    code = "nothing_learned"
    http_status = 422
