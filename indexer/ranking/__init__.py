"""Ranks a site's routes for an intent, by their words and, where a model is at hand, by their meaning."""

from indexer.ranking.index import Fit, Match, RouteIndex, best_of, judge_fit
from indexer.ranking.intents import Intent, read_intent

__all__ = ["Fit", "Intent", "Match", "RouteIndex", "best_of", "judge_fit", "read_intent"]
