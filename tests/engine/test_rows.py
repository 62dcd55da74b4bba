import pytest

from trodden.engine.rows import read_condition, sort, where

ROWS = [
    {"id": 1, "price": "$1,200.50", "at": "2026-03-02T09:30:00Z", "tags": [{"name": "New"}], "paid": True},
    {"id": 2, "price": "$90", "at": "March 4, 2026", "tags": [], "paid": False},
    {"id": 3, "price": None, "at": 1772755200, "tags": [{"name": "old"}, {"name": "new"}], "paid": False},
]


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        ("price>100", [1]),
        ("price <= 90", [2]),
        ("price=null", [3]),
        ("at=2026-03-02", [1]),
        ("at>2026-03-02", [2, 3]),
        ("at<2026-03-02T10:00:00+00:00", [1]),
        ("tags.name=new", [1, 3]),
        ("tags.name!=old", [1, 2]),
        ("tags.name~OL", [3]),
        ("paid=true", [1]),
        ("absent=1", []),
    ],
)
def test_rows_are_kept_by_a_condition(condition, ids):
    assert [row["id"] for row in where(ROWS, [read_condition(condition)])] == ids


@pytest.mark.parametrize(("order", "ids"), [("price", [2, 1, 3]), ("-price", [1, 2, 3]), ("-id", [3, 2, 1])])
def test_rows_without_a_value_are_sorted_last(order, ids):
    assert [row["id"] for row in sort(ROWS, order)] == ids


def test_text_that_is_no_condition_is_refused():
    with pytest.raises(ValueError, match="looks like"):
        read_condition("price")
