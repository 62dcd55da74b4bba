"""The cache of answers to tasks. Replay never reads it, but a write or a change of login empties it for the site."""

from msgspec import Struct

from trodden.model.jsonpath import Json
from trodden.replay.outcome import Outcome
from trodden.store.cache import DAY, Cache


class Result(Struct, frozen=True):
    outcome: Outcome
    inputs: dict[str, Json]
    """As they were taken from the task."""


RESULTS = Cache[Result]("result", Result, DAY)
