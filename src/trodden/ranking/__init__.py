"""Ranks a site's routes for an intent, by their words and, where a model is at hand, by their meaning."""

from trodden.content.intents import Intent, read_intent
from trodden.ranking.index import Fit, Match, RouteIndex, best_of, judge_fit

__all__ = ["Fit", "Intent", "Match", "RouteIndex", "best_of", "judge_fit", "read_intent"]
