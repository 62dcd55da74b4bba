import re
import shlex
from pathlib import Path

import pytest

from docs.make_reference import PAGE, reference
from tests.support.shop import recording_of

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def at(shop, text):
    return text.replace("https://shop.example", shop.url).replace("shop.example", shop.site)


def test_the_readmes_examples_run(trodden, shop, tmp_path, monkeypatch):
    recording_of(shop, tmp_path).rename(tmp_path / "visit.har")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"^\$ trodden (.*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    first, *others = examples
    printed = [trodden(*shlex.split(at(shop, example))).output for example in others]
    assert len(printed) > 5 and all(printed)
    assert f"{first}\n{trodden(*shlex.split(at(shop, first))).stdout}" in (ROOT / "README.md").read_text()
    assert {"status": "open"}.items() <= next(r.query for r in shop.requests if r.path == "/api/orders").items()


def test_the_clients_example_runs(daemon, learned_shop, monkeypatch, capsys):
    monkeypatch.setenv("TRODDEN_URL", daemon.url)
    monkeypatch.setenv("TRODDEN_API_KEY", daemon.key)
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/daemon.md").read_text(), re.DOTALL)
    exec(at(learned_shop, example), {})
    assert "'id': 5012" in capsys.readouterr().out


def test_the_reference_is_current():
    assert PAGE.read_text() == reference(), "Run python -m docs.make_reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_flags_exist(page):
    text, known = page.read_text(), PAGE.read_text()
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        assert not heading or re.search(
            f"^#+ {heading.replace('-', '[ -]')}$", target.read_text(), re.MULTILINE | re.IGNORECASE
        )
    flags = {
        flag
        for command in re.findall(r"(?:^|`|\$ )trodden [^`\n]*", text, re.MULTILINE)
        for flag in re.findall(r" (--[\w-]+)", command)
    }
    assert {flag for flag in flags if flag not in known} == set()
