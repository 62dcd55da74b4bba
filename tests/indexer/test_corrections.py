import pytest

from testbed.visits import entry, har_file
from trodden.sites.catalog import find_site

PERSON = {"id": 1, "email": "a@crew.test", "rank": "mate"}


@pytest.fixture
def learn(trodden, tmp_path, workspace):
    def learn(*names):
        entries = [entry(f"https://crew.test/api/crew/{name}", PERSON, at=at) for at, name in enumerate(names)]
        trodden("learn", har_file(tmp_path / f"{names[0]}.har", entries))
        return live()

    def live():
        return find_site(workspace, "crew.test").map.live_routes

    learn.live = live
    return learn


def test_a_write_mark_and_a_disabling_follow_a_fold_and_its_undoing(learn, trodden):
    [ann] = learn("ann")
    trodden("edit", ann.id, "--effect", "write", "--disable")
    [general] = learn("bob", "cyd", "dee")
    assert ("{" in general.path, general.role, general.disabled) == (True, "write", True)

    trodden("edit", general.id, "--enable")
    trodden("edit", ann.id, "--unfold")
    assert {route.role for route in learn.live()} == {"write"}
    assert [route.disabled for route in learn("eve") if route.id == general.id] == [False]


def test_a_mark_that_is_given_with_the_template_prevails(learn, trodden):
    [ann] = learn("ann")
    trodden("edit", ann.id, "--effect", "write", "--name", "touch_ann")
    trodden("edit", ann.id, "--effect", "read", "--template", "/api/crew/{login}")
    assert [(route.name, route.role) for route in learn.live()] == [("touch_ann", "read")]
    assert "not pinned" in trodden("edit", ann.id, "--unpin", exits=2).stderr
