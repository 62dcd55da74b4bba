"""What a model makes of an intent, among one site's routes and words."""

from trodden.content.intents import Intent
from trodden.content.terms import stem, words_of
from trodden.ranking.documents import views_of, vocabulary_of, wordings_of
from trodden.ranking.index import Meaning, RouteIndex
from trodden.ranking.semantic import Model
from trodden.store.workspace import Workspace

_BEST_VIEW = 0.4
_MEAN_VIEW = 0.45
"""They add up to less than 1, since the best of several views is higher by chance alone."""
_UNRELATED = 0.35
"""The similarity that two words may have by chance."""
_MAX_RELATED = 8
_MAX_WORDS = 30


class SiteVectors:
    def __init__(self, model: Model, workspace: Workspace, site: str, index: RouteIndex) -> None:
        self._model = model
        self._route_count = len(index.routes)
        vocabulary = vocabulary_of(index.routes)
        views = [view for each in map(views_of, index.routes, index.kinds) for view in each]
        vectors = model.site_vectors(workspace, site, [*views, *vocabulary])
        self._views = vectors[: len(views)]
        self._words = vectors[len(views) :]
        self._terms = [stem(word) for word in vocabulary]

    def meaning_of(self, intent: Intent) -> Meaning:
        # One view that fits is evidence by itself: an intent may speak only of a route's name, or only of its fields.
        by_view = (self._views @ self._model.mean_of(wordings_of(intent))).reshape(self._route_count, -1)
        similarities = _BEST_VIEW * by_view.max(axis=1) + _MEAN_VIEW * by_view.mean(axis=1)
        words = [word for word in words_of(intent.text) if stem(word) not in intent.values][:_MAX_WORDS]
        return Meaning(similarities.tolist(), {stem(word): self._related_to(word) for word in words})

    def _related_to(self, word: str) -> dict[str, float]:
        likeness = (self._words @ self._model.embed(word) - _UNRELATED) / (1 - _UNRELATED)
        nearest = likeness.argsort()[-_MAX_RELATED:]  # Nearest last, so that of two words with one stem it counts.
        return {self._terms[at]: min(float(likeness[at]), 1) for at in nearest if likeness[at] > 0}
