import pytest

from trodden.service.watches.changes import Difference, compare


def story(rank, name, points=0):
    return {"rank": rank, "title": name.title(), "link": f"/s/{name}", "points": points, "kind": "story"}


def test_rows_are_paired_by_their_id_whatever_their_order():
    before = [{"id": n, "who": {"name": f"P{n}"}, "state": "open"} for n in (1, 2, 3)]
    after = [{"id": 4, "who": None, "state": "open"}, before[2], {**before[0], "who": {"name": "Ann"}}]
    changes = compare(before, after)
    assert (changes.added, changes.removed) == ((after[0],), (before[1],))
    assert [(each.key, each.fields) for each in changes.changed] == [({"id": 1}, {"who.name": Difference("P1", "Ann")})]


def test_a_rows_place_and_its_figures_are_not_its_key():
    before = [story(1, "ash", 30), story(2, "elm", 20), story(3, "oak", 10)]
    after = [story(1, "fir", 31), story(2, "ash", 20), story(3, "elm", 10)]
    changes = compare(before, after)
    assert (changes.key, changes.added, changes.removed) == (("link",), (after[0],), (before[2],))


def test_the_only_row_is_not_taken_for_its_successor():
    assert compare([story(1, "ash")], [story(1, "elm")]).changed == ()
    assert list(compare([story(1, "ash")], [story(1, "ash", 5)]).changed[0].fields) == ["points"]


def test_an_id_that_is_made_afresh_for_each_page_is_no_key():
    before, after = ([{"id": f"{page}{name}", "name": name} for name in "abc"] for page in "xy")
    assert compare(before, after).key == ("name",)


def test_two_fields_make_the_key_where_one_does_not():
    before = [{"day": day, "who": who, "hours": 8} for day in ("mon", "tue") for who in ("ann", "bo")]
    [changed] = compare(before, [*before[:3], {**before[3], "hours": 4}]).changed
    assert changed.key == {"day": "tue", "who": "bo"}


def test_rows_that_are_all_alike_are_counted():
    changes = compare(["ok", "ok", "late"], ["ok", "late", "late"])
    assert (changes.added, changes.changed, changes.removed) == (("late",), (), ("ok",))


@pytest.mark.parametrize(
    ("before", "after", "ignored"),
    [
        ({"edit": "/e?id=1&_wpnonce=0a1b"}, {"edit": "/e?id=1&_wpnonce=ffe2"}, ()),
        ({"owner": None}, {}, ()),
        ({"seen": {"ago": "1 min"}}, {"seen": {"ago": "2 min"}}, ("seen",)),
    ],
)
def test_what_is_no_news(before, after, ignored):
    assert compare([{"id": 1} | before], [{"id": 1} | after], ignored=ignored).is_empty
    assert not compare([{"id": 1} | before], [after | {"id": 1, "edit": "/e?id=2"}], ignored=ignored).is_empty
