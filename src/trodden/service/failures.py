"""A call's failure as an exception, for the interfaces whose callers expect one."""

from trodden.model.errors import TroddenError
from trodden.replay.result import Result


class CallFailed(TroddenError):
    """The call gave no answer. `result` has its `status`, and what is `missing` or the `request` to approve."""

    http_status = 422  # Not 502, at which the scraping services' clients send the request again.

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        assert result.error
        self.result, self.problem, self.code = result, result.error, result.error.code

    def __str__(self) -> str:
        return self.problem.message


def checked(result: Result) -> Result:
    """Raises CallFailed unless the call succeeded, or was a dry run."""
    if result.error:
        raise CallFailed(result)
    return result
