from decimal import Decimal

import pytest

from trodden.engine.query import Selection, read_query
from trodden.engine.rows import as_number, read_condition, sort, where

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
        ("id in 1, 3", [1, 3]),
        ("tags.name in old,used", [3]),
        ("tags.name=not in stock", []),
        ("absent=1", []),
    ],
)
def test_rows_are_kept_by_a_condition(condition, ids):
    assert [row["id"] for row in where(ROWS, [read_condition(condition)])] == ids


@pytest.mark.parametrize(("order", "ids"), [("price", [2, 1, 3]), ("-price", [1, 2, 3]), ("-id", [3, 2, 1])])
def test_rows_without_a_value_are_sorted_last(order, ids):
    assert [row["id"] for row in sort(ROWS, order)] == ids


@pytest.mark.parametrize(
    ("text", "number"),
    [("1,200", 1200), ("1.200,5 €", 1200.5), ("8,5", 8.5), ("1 200", 1200), ("-$5", -5), ("#12", 12), ("2 MB", None)],
)
def test_numbers_are_read_as_sites_write_them(text, number):
    assert as_number(text) == (number and Decimal(number))


def test_the_top_of_a_long_list_is_that_of_the_whole_sorted():
    rows = [{"a": n * 7919 % 50, "n": n} for n in range(3500)]
    assert list(Selection(read_query(sort="-a", limit=90), rows)) == sorted(rows, key=lambda row: -row["a"])[:90]


def test_a_field_may_turn_up_late_or_lie_inside_an_empty_one():
    rows = [{"owner": None}] * 30 + [{"owner": None, "late": 1}]
    assert len(list(Selection(read_query(["late=1", "owner.name!=ann"]), rows))) == 1


def test_text_that_is_no_condition_is_refused():
    with pytest.raises(ValueError, match="looks like"):
        read_condition("price")
