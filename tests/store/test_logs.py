import json
import logging

import pytest

from trodden.config import logs
from trodden.model.errors import BadInput

SECRET = "canary" + "-7f3a"


@pytest.fixture
def lines(caplog):
    caplog.set_level(logging.INFO)
    return lambda: [json.loads(logs.SafeFormatter().format(record)) for record in caplog.records]


def test_an_event_is_one_json_object(lines):
    logs.event("job done", job="j_1", attempt=2)
    [line] = lines()
    assert line.items() >= {"level": "info", "event": "job done", "job": "j_1", "attempt": 2}.items()


def test_an_exception_is_logged_by_type_and_place_and_ours_by_message(lines):
    with pytest.raises(KeyError) as raised:
        {}[SECRET]
    logs.failure("job failed", raised.value)
    logs.failure("job failed", BadInput("Export it again."))
    foreign, ours = lines()
    assert foreign["error"].startswith("KeyError at store/test_logs.py:")
    assert ours["error"] == "Export it again."
    assert SECRET not in str(foreign)


def test_a_librarys_line_loses_its_values(lines):
    library = logging.getLogger("httpx")
    library.warning("Request to %s failed", f"https://shop.test/?key={SECRET}")
    library.warning(f"Request to https://shop.test/?key={SECRET} failed")
    assert [line["event"] for line in lines()] == ["Request to %s failed", "library"]
    assert SECRET not in str(lines())
