from functools import reduce

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.learning import SITE, call, evidence_of
from trodden.indexer.evidence import join
from trodden.indexer.merge import merge
from trodden.model.site import Edits

NAMES = ("gull", "tern", "skua", "stats", "7", "8")
ANSWERS = ({"berth": "A4", "length": 12}, {"afloat": 3, "sunk": 0}, {"ok": True}, [{"name": name} for name in NAMES])

paths = st.lists(st.sampled_from(("boats", "ports", "crew", *NAMES)), min_size=1, max_size=3).map("/".join)
calls = st.builds(
    lambda method, path, answer: call(f"{method} /api/{path}", answer),
    st.sampled_from(("GET", "POST")),
    paths,
    st.sampled_from(ANSWERS),
)
captures = st.lists(st.lists(calls, min_size=1, max_size=6).map(evidence_of), min_size=1, max_size=5)


def after_each(evidences):
    routes = ()
    for count in range(1, len(evidences) + 1):
        merged = merge(SITE, reduce(join, evidences[:count]), Edits(), routes)
        assert merged.refusal is None
        yield (routes := merged.routes)


def live(routes):
    """Without their names, which go to whichever route asks first."""
    return [replace(route, name="") for route in routes if route.live]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(captures, st.randoms(use_true_random=False))
def test_no_route_is_lost_and_neither_order_nor_repeats_matter(evidences, chance):
    *earlier, once, twice = after_each([*evidences, evidences[0]])
    assert once == twice

    known = set()
    for routes in (*earlier, once):
        assert known <= (known := {(route.id, route.name) for route in routes})
        assert len({route.id for route in routes}) == len({route.name for route in routes}) == len(routes)
        assert {route.folded_into for route in routes} - {None} <= {route.id for route in routes if route.live}

    *_, shuffled = after_each(chance.sample(evidences, len(evidences)))
    assert live(once) == live(shuffled)


def test_two_names_fold_and_stay():
    first, both = after_each([evidence_of([call(f"GET /api/boats/{name}", ANSWERS[0])]) for name in ("gull", "tern")])
    assert [(route.path, route.folded_into) for route in both] == [
        ("/api/boats/{boat_name}", None),
        (first[0].path, both[0].id),
    ]


def test_a_merge_that_would_shrink_is_skipped_whole():
    [before] = after_each([evidence_of([call("GET /api/boats", [])])])
    merged = merge(SITE, evidence_of([call("GET /api/ports", [])]), Edits(), before)
    assert (merged.routes, before[0].id in merged.refusal) == (before, True)
