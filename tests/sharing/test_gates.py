from itertools import product
from typing import get_args

import pytest

from trodden.config.settings import Settings
from trodden.model.triggers import Trigger
from trodden.sharing.publishing.gates import checkpoint_gate, contribution_gate

SITE = "app.bank.example"
BOTH = (False, True)
CHECKPOINTS = ("sync", "close", "discovery")
NEVER = sorted(set(get_args(Trigger.__value__)) - set(CHECKPOINTS))

# By whether the site is on the blacklist, and on the prompt list.
BY_LISTS = {(False, False): None, (False, True): "ask", (True, False): "stopped", (True, True): "stopped"}


def first_gate(occasion, auto, black, prompt, confirmed):
    settings = Settings(
        auto_publish_checkpoints=auto,
        publish_domain_blacklist=("bank.example",) * black,
        publish_domain_promptlist=("bank.example",) * prompt,
    )
    verdict = checkpoint_gate(settings, occasion, SITE, [], confirmed=confirmed)
    assert verdict is None or (verdict.reason and verdict.command.startswith(f"trodden publish --skill {SITE}"))
    return verdict and verdict.outcome


@pytest.mark.parametrize("trigger", NEVER)
def test_no_setting_lets_any_other_trigger_publish(trigger):
    assert {first_gate(trigger, *choices) for choices in product(BOTH, repeat=4)} == {"stopped"}


@pytest.mark.parametrize(("trigger", "lists"), list(product(CHECKPOINTS, BY_LISTS)))
def test_a_checkpoint_goes_by_the_switch_and_then_the_lists_and_cannot_be_confirmed(trigger, lists):
    for confirmed in BOTH:
        assert first_gate(trigger, False, *lists, confirmed) == "stopped"
        assert first_gate(trigger, True, *lists, confirmed) == BY_LISTS[lists]


@pytest.mark.parametrize(("auto", "lists"), list(product(BOTH, BY_LISTS)))
def test_publish_ignores_the_switch_and_can_be_confirmed(auto, lists):
    assert first_gate("publish", auto, *lists, False) == BY_LISTS[lists]
    assert first_gate("publish", auto, *lists, True) is None


@pytest.mark.parametrize(
    ("rule", "site", "origin", "covered"),
    [
        ("bank.example", "bank.example:8443", "https://bank.example:8443", True),
        ("bank.example", "shop.example", "https://pay.api.bank.example", True),
        ("bank.example", "bank.example.", "https://bank.example.", True),
        ("bänk.example", "xn--bnk-qla.example", "https://xn--bnk-qla.example", True),
        ("bank.example", "riverbank.example", "https://riverbank.example", False),
        ("app.bank.example", "bank.example", "https://bank.example", False),
    ],
)
def test_a_rule_covers_subdomains_and_every_origin(rule, site, origin, covered):
    verdict = checkpoint_gate(Settings(publish_domain_blacklist=(rule,)), "close", site, [origin])
    assert (verdict is not None) == covered


@pytest.mark.parametrize("host", ["localhost:8080", "127.0.0.1", "10.1.2.3", "[::1]:80", "wiki", "nas.local"])
def test_a_host_that_is_not_public_counts_as_on_the_prompt_list(host):
    assert checkpoint_gate(Settings(), "close", host, []).outcome == "ask"
    assert checkpoint_gate(Settings(), "close", SITE, [f"http://{host}"]).outcome == "ask"


@pytest.mark.parametrize(
    ("review", "auto_review", "outcome"),
    [
        ("unreviewed", False, "held"),
        ("unreviewed", True, "public"),
        ("approved", False, "public"),
        ("approved", True, "public"),
        ("refused", False, "held"),
        ("refused", True, "held"),
    ],
)
def test_the_second_gate(review, auto_review, outcome):
    sharing, private = (Settings(share_pointers=share, auto_review=auto_review) for share in (True, False))
    assert contribution_gate(sharing, SITE, review).outcome == outcome
    assert contribution_gate(private, SITE, review).outcome == "private"
