import ast
import inspect
import json
import subprocess

import yaml
from fastapi.responses import JSONResponse
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from tests.support.clients import imported
from tests.support.hostile_site import HOSTILE_TEXTS, site_saying
from trodden.exports import written
from trodden.exports.curl import as_curl
from trodden.exports.python.runtime_source import runtime
from trodden.graph.recipes import with_recipes
from trodden.model.route import Param


def structure(source):
    """The kinds of the syntax tree's nodes, in order. Text that stays text leaves them as they are."""
    module = ast.parse(source.replace(runtime().code, ""))
    client = next(node for node in module.body if getattr(node, "name", "") == "Client")
    return [type(node) for part in (client, module.body[-1]) for node in ast.walk(part)]


PLAIN_STRUCTURES = [structure(written(site_saying([name]), "python")) for name in ("plain", "plain id")]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from([*HOSTILE_TEXTS, '"', "\\"]) | st.text(), max_size=4).map("".join))
def test_no_text_changes_the_structure_of_a_client(text):
    assert structure(written(site_saying([f"{text}x{text}"]), "python")) in PLAIN_STRUCTURES


def test_a_client_of_hostile_names_sends_each_as_it_was(shop, tmp_path):
    file = tmp_path / "hostile.py"
    file.write_text(written(site_saying(HOSTILE_TEXTS, shop.url), "python"), encoding="utf-8")
    assert "\n# mypy" not in file.read_text(encoding="utf-8")

    shop.overrides["/echo"] = JSONResponse({"data": {}})
    with imported(file).Client() as client:
        methods = [getattr(client, name) for name in vars(type(client)) if not name.startswith(("_", "iter_"))]
        methods.remove(client.close)
        for method in methods:
            names = [name for name in inspect.signature(method).parameters if name != "extra"]
            method(**dict.fromkeys(names, "given"))

    assert {json.loads(each.body)["query"] for each in shop.requests} == {f"query {{ a }} #{t}" for t in HOSTILE_TEXTS}
    assert shop.requests[-1].query == dict.fromkeys(HOSTILE_TEXTS, "given")


def test_a_skill_gains_no_heading_link_or_markup():
    _, matter, body = written(site_saying(HOSTILE_TEXTS), "skill").split("---\n", 2)
    assert yaml.safe_load(matter)["name"] == "hostile-example"
    blocks = MarkdownIt().parse(body)
    headings = [block.tag for block in blocks if block.type == "heading_open"]
    assert headings == ["h1", "h2", "h2", *["h3"] * len(HOSTILE_TEXTS), "h2"]
    assert {span.type for block in blocks for span in block.children or ()} <= {"text", "code_inline", "softbreak"}
    assert "html_block" not in {block.type for block in blocks}


def test_a_harness_gives_every_text_back_as_a_string():
    operations = yaml.safe_load(written(site_saying(HOSTILE_TEXTS), "harness"))["operations"]
    assert [operation.get("description", "") for operation in operations.values()] == HOSTILE_TEXTS


def test_a_curl_line_sends_hostile_text_and_runs_none(shop, tmp_path):
    site = site_saying(["plain"], shop.url)
    fields = {f"field{number}": text for number, text in enumerate(HOSTILE_TEXTS)}
    params = [
        Param(place=place, name=name, default=text, required=True)
        for name, text in fields.items()
        for place in ("query", "body")
    ]
    route = replace(site.routes[0], params=tuple(params), encoding="json", credentials=())
    site = with_recipes(replace(site, routes=(route,)))

    subprocess.run(["sh", "-c", as_curl(site, route)], cwd=tmp_path, check=True, capture_output=True)

    [received] = shop.requests
    assert received.query == json.loads(received.body) == fields
    assert not (tmp_path / "injected").exists()
