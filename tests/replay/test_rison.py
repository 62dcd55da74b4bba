import random
from decimal import Decimal

import pytest

from tests.support.learning import call
from trodden.engine.exact import parse_exactly
from trodden.engine.rison import rison_as_json, to_rison


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(page:0,tags:!(new,'on sale'),open:!t)", {"page": 0, "tags": ["new", "on sale"], "open": True}),
        ("!(!n,!f,-1.5,1e30,'','7','-x',a.b/c)", [None, False, -1.5, 1e30, "", "7", "-x", "a.b/c"]),
        ("('a b':'it!'s big!!',ü:(),n:!())", {"a b": "it's big!", "ü": {}, "n": []}),
        ("!(0.1234567890123456789)", [Decimal("0.1234567890123456789")]),
    ],
)
def test_values_are_written_and_read(text, value):
    assert (to_rison(value), parse_exactly(rison_as_json(text))) == (text, value)


@pytest.mark.parametrize("text", ["(a b)", "(a,b)", "(a:1", "(a:1))", "(a:!x)", "(a:'b)", "(555) 0118", "(a:1x)"])
def test_other_text_in_brackets_is_no_rison(text):
    with pytest.raises(ValueError, match=r"Expecting|Extra"):
        parse_exactly(rison_as_json(text))


def test_no_text_breaks_out_of_its_place():
    chance = random.Random(7)
    for _ in range(300):
        text = "".join(chance.choices("a1-!'():,\" \n\\*", k=chance.randrange(6)))
        assert parse_exactly(rison_as_json(to_rison({text: [text]}))) == {text: [text]}


def charts(*numbers):
    return {"count": 3, "result": [{"id": number, "name": f"Chart {number}"} for number in numbers]}


@pytest.fixture
def route(site):
    recorded = call("GET /charts?q=(order:name,page:0,page_size:2)", charts(1, 2))
    pages = {"page:0": charts(1, 2), "page:1": charts(3), "page:2": charts()}
    site.replies["/charts"] = lambda request: next(rows for page, rows in pages.items() if page in request.query["q"])
    return site.learn(recorded)["GET /charts"]


def test_a_list_is_paged_from_inside_its_query(site, route):
    result = site.run(route, all_pages=True)
    assert (result.complete, len(result.data["result"])) == (True, 3)


@pytest.mark.parametrize(
    "inputs",
    [{"q.order": "last seen"}, {"q": "(order:'last seen',page:0,page_size:2)"}],
)
def test_it_is_given_by_field_or_whole(site, route, inputs):
    assert site.run(route, inputs).ok
    assert sorted(site.requests[-1].query["q"][1:-1].split(",")) == ["order:'last seen'", "page:0", "page_size:2"]
