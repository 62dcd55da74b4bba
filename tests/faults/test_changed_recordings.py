"""A real recording, changed at random, all the way to a site's map. The readers' own tests change the file's bytes."""

import io
import json
import random
import re
from collections import Counter

import msgspec
import pytest

from testbed.visits import har
from tests.support.shop import FIRST_VISIT
from trodden.capture.readers import read_capture
from trodden.graph.build import build_graph
from trodden.indexer.extract import extract
from trodden.indexer.merge import merge
from trodden.indexer.scripts import read_script
from trodden.model.evidence import Evidence
from trodden.model.site import Edits, SiteMap
from trodden.store.sealing import pack, unpack

ENTRIES = json.loads(FIRST_VISIT.read_text())["log"]["entries"]
ODD_TEXTS = [
    "",
    " ",
    "\0",
    "\ud800",
    "é🍰",
    "²",
    "%",
    "%ff",
    "%2F",
    "..",
    "//",
    "/",
    "{",
    "}",
    "{id}",
    "[",
    "?",
    "&",
    "=",
]
ODD_TEXTS += ["#", ";", ":", "@", '"', "\\", "\n", "-1", "1e999", "NaN", "9" * 5000, "http://[", "//a:b", "[" * 2000]
ODD_TEXTS += ["<", "<!--", "</div>", "<table>", "<form>", "<script>", "<base href='http://['>", "<div>" * 2000]
ODD_VALUES = [None, True, 0, -1, 2**70, 1e308, [], {}, [[]], [None], {"": {}}, *ODD_TEXTS]
TOKEN = re.compile(r"\w+|.", re.DOTALL)


def spots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from spots(value[key])


def changed_text(text, chance):
    """JSON stays JSON half of the time. Markup, URLs and the rest have some of their words replaced."""
    if chance.random() < 0.5 and (inside := list(spots(parsed := json_in(text)))):
        holder, key = chance.choice(inside)
        holder[key] = chance.choice(ODD_VALUES)
        return json.dumps(parsed)
    words = TOKEN.findall(text) or [""]
    for _ in range(1 + len(words) // 100):
        words[chance.randrange(len(words))] = chance.choice(ODD_TEXTS)
    return "".join(words)


def json_in(text):
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def changed_visit(chance):
    start = chance.randrange(len(ENTRIES))
    entries = json.loads(json.dumps([*ENTRIES[start : start + 8], *chance.sample(ENTRIES, 3)]))
    for each in entries:
        texts = [(holder, key) for holder, key in spots(each) if isinstance(holder[key], str)]
        for holder, key in texts:
            if chance.random() < {"text": 0.5, "url": 0.3}.get(key, 0.03):
                holder[key] = changed_text(holder[key], chance)
    return json.dumps(har(entries)).encode()


@pytest.mark.parametrize("seed", range(60))
def test_a_changed_visit_is_learned_as_far_as_it_goes_and_can_be_stored(seed):
    exchanges = list(read_capture(io.BytesIO(changed_visit(random.Random(seed))), Counter()))
    extraction = extract(exchanges, read_script)
    assert extraction.used + sum(extraction.left_out.values()) == len(exchanges)
    pack(extraction.secrets)
    for site, evidence in extraction.sites.items():
        merged = merge(site, unpack(pack(evidence), Evidence), Edits(), ())
        site_map = SiteMap(site=site, routes=merged.routes, graph=build_graph(merged))
        assert unpack(pack(site_map), SiteMap) == site_map
        assert msgspec.json.encode(site_map)
        assert len({route.id for route in merged.routes}) == len(merged.routes) > 0
