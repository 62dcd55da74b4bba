import pytest

from tests.support.sharing import SITE, route, site_map
from trodden.ranking import RouteIndex, read_intent
from trodden.ranking.meaning import SiteVectors
from trodden.ranking.semantic import Model

numpy = pytest.importorskip("numpy")

ROUTES = site_map(route("GET /ships", [{"captain": ""}]), route("GET /ports", [{"depth": 1}])).routes


class Thesaurus(Model):
    """Knows only that a skipper is a captain. Any other text is like no other."""

    def __init__(self):
        self.name, self.embedded = "thesaurus", []

    def embed(self, text):
        self.embedded.append(text)
        return numpy.eye(64, dtype=numpy.float32)[
            self.embedded.index(text) + 1 if text not in ("skipper", "captain") else 0
        ]


def test_a_word_finds_the_field_that_means_the_same(workspace):
    index, intent = RouteIndex(ROUTES), read_intent("name of each skipper")
    meaning = SiteVectors(Thesaurus(), workspace, SITE, index).meaning_of(intent)
    assert index.rank(intent) == []
    assert [match.route.name for match in index.rank(intent, meaning=meaning)] == ["list_ships"]


def test_a_site_is_embedded_once(workspace):
    first, second = Thesaurus(), Thesaurus()
    for model in (first, second):
        SiteVectors(model, workspace, SITE, RouteIndex(ROUTES))
    assert len(first.embedded) == len(set(first.embedded)) > 0
    assert second.embedded == []
