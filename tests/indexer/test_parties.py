import pytest

from tests.support.learning import call
from trodden.content.triage import triage


@pytest.mark.parametrize(
    ("page", "host", "role"),
    [
        ("shop.co.uk", "counter.co.uk", "left_out"),
        ("shop.co.uk", "api.shop.co.uk", "api"),
        ("a.test", "b.a.test", "api"),
    ],
)
def test_a_third_party_is_told_by_the_public_suffix_list(page, host, role):
    hit = call(f"POST https://{host}/hit", "ok", media_type="text/plain", page_url=f"https://{page}/")
    assert triage(hit).role == role
