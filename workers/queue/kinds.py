"""The kinds of job. Each is a function that takes a `Job` and returns its result."""

from typing import Literal, NamedTuple

type Queue = Literal["default", "browser", "watch"]

QUEUES: tuple[Queue, ...] = ("default", "browser", "watch")


class Kind(NamedTuple):
    function: str
    """As `module:name`. It is imported only by the process that runs the job."""
    queue: Queue = "default"


KINDS = {
    "index": Kind("trodden.workers.indexing.index:index_capture"),
    "reindex": Kind("trodden.workers.indexing.reindex:reindex_site"),
    "publish": Kind("trodden.sharing.publishing.job:publish_checkpoint"),
    "discover": Kind("trodden.workers.discovery.job:discover_site", "browser"),
    "watch": Kind("trodden.service.watches.checking:check_due_watch", "watch"),
}
