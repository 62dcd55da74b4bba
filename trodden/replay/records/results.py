"""The cache of answers to tasks. Replay never reads it, but a write or a change of login empties it for the site."""

from core.store.cache import DAY, Cache
from trodden.replay.outcome import Outcome

RESULTS = Cache[Outcome]("result", Outcome, DAY)
