"""The kinds of job. Each is a function that takes a `Job` and returns its result."""

from typing import Literal, NamedTuple

type Queue = Literal["default", "browser"]

QUEUES: tuple[Queue, ...] = ("default", "browser")


class Kind(NamedTuple):
    function: str
    """As `module:name`. It is imported only by the process that runs the job."""
    queue: Queue = "default"


KINDS = {
    "index": Kind("workers.indexing.index:index_capture"),
    "reindex": Kind("workers.indexing.reindex:reindex_site"),
    "publish": Kind("workers.publishing.job:publish_checkpoint"),
    "discover": Kind("workers.discovery.job:discover_site", "browser"),
}
