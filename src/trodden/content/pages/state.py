"""Data that a server embeds in a page for its scripts."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from trodden.content.pages.frameworks import flight_stream, unflattened
from trodden.content.pages.literals import MAX_JAVASCRIPT_CHARACTERS, bracketed, json_value, literal_value
from trodden.engine.flight import flight_props
from trodden.engine.jsonpath import Json, leaves
from trodden.engine.wrapper import unused_name
from trodden.model.words import split_words, word_set

MAX_ENTRIES = 30
MAX_ASSIGNMENTS = 60

_ASSIGNMENT = re.compile(
    r"""\b(?:(?:window|self|globalThis)(?:\.|\[['"])(?P<global>[\w$]+)(?:['"]\])?"""
    r"|(?:var|let|const) (?P<declared>[\w$]+))"
    r"\s*=\s*(?P<parse>JSON\.parse)?(?=[\[{]|(?<=parse)\(|\(function\(\w)"
)
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
_PROPS_ATTRIBUTES = ("data-page", "data-props", "data-react-props")
_DATA_WORDS = word_set("data state props store initial preloaded context page")
_SETTINGS_WORDS = word_set("config configuration settings env options layer i18n translations")
_ABOUT_THE_SITE = ("WebSite", "Organization", "WebPage", "WebApplication", "BreadcrumbList")


def inline_scripts(markup: LexborHTMLParser) -> tuple[str, ...]:
    nodes = markup.css("script:not([src])")
    sources = (node.text() for node in nodes if node.attrs.sget("type").lower() in _SCRIPT_TYPES)
    return tuple(source for source in sources if source.strip())


def read_state(markup: LexborHTMLParser) -> dict[str, Json]:
    """What the page embeds, by name."""
    state: dict[str, Json] = {}
    scripts = inline_scripts(markup)
    streamed = flight_props(flight_stream(scripts))
    found = (*_linked_data(markup), *_json_scripts(markup), *_props(markup), ("next", streamed))
    for name, value in islice((pair for pair in (*found, *_assignments(scripts)) if pair[1]), MAX_ENTRIES):
        state[unused_name(name, state)] = value
    return state


def data_in(state: dict[str, Json]) -> list[str]:
    """The names of the entries that hold data. Others hold settings, or the site's name for search engines."""
    return [name for name, value in state.items() if _is_data(name, value)]


def _is_data(name: str, value: Json) -> bool:
    if name == "json_ld":
        return any(thing.get("@type") not in _ABOUT_THE_SITE for thing in value)
    if name == "nuxt" and isinstance(value, dict):
        value = [value.get("data"), value.get("state")]
    words = set(split_words(name))
    if words & _SETTINGS_WORDS:
        return False
    paths = [path for path, leaf in islice(leaves(value), 1000) if leaf and not _SETTINGS_WORDS.intersection(path)]
    if name in ("next", "nuxt"):
        return bool(paths)
    return len(paths) >= 4 and (bool(words & _DATA_WORDS) or (isinstance(value, list) and len(paths[0]) > 1))


def _linked_data(markup: LexborHTMLParser) -> Iterator[tuple[str, Json]]:
    things: list[Json] = []
    for node in markup.css('script[type="application/ld+json"]'):
        value = json_value(node.text())
        value = value.get("@graph", value) if isinstance(value, dict) else value
        things += value if isinstance(value, list) else [value]
    yield "json_ld", [thing for thing in things if isinstance(thing, dict)]


def _json_scripts(markup: LexborHTMLParser) -> Iterator[tuple[str, Json]]:
    for node in markup.css('script[type="application/json"]')[:MAX_ENTRIES]:
        value = json_value(node.text())
        if node.id == "__NEXT_DATA__" and isinstance(value, dict) and isinstance(props := value.get("props"), dict):
            yield "next", props.get("pageProps", props)
        elif node.id == "__NUXT_DATA__" and isinstance(value, list):
            yield "nuxt", unflattened(value)
        else:
            yield _name(node.id or "json"), value


def _props(markup: LexborHTMLParser) -> Iterator[tuple[str, Json]]:
    for attribute in _PROPS_ATTRIBUTES:
        for node in markup.css(f'[{attribute}^="{{"]')[:MAX_ENTRIES]:
            yield "props", json_value(node.attrs.sget(attribute))


def _assignments(scripts: Sequence[str]) -> Iterator[tuple[str, Json]]:
    found = islice((each for script in scripts for each in _ASSIGNMENT.finditer(script)), MAX_ASSIGNMENTS)
    javascript_left = MAX_JAVASCRIPT_CHARACTERS
    for assignment in filter(_is_global, found):
        name = _name(assignment["global"] or assignment["declared"])
        literal = bracketed(assignment.string, assignment.end()) or "[]"
        if assignment["parse"]:
            literal = f"[{literal[1:-1]}]"
        value = json_value(literal)
        # Settings are on every page of a site, and are not worth parsing each time.
        if value is None and len(literal) <= javascript_left and _SETTINGS_WORDS.isdisjoint(name.split("_")):
            javascript_left -= len(literal)
            value = literal_value(literal)
        if assignment["parse"]:
            value = json_value(value[0]) if value and isinstance(value[0], str) else None
        yield name, value


def _is_global(assignment: re.Match[str]) -> bool:
    """A variable within a function is the script's own business."""
    script, start = assignment.string, assignment.start()
    return bool(assignment["global"]) or script.count("{", 0, start) == script.count("}", 0, start)


def _name(identifier: str) -> str:
    """Numbers in an id differ from page to page."""
    return "_".join(word for word in split_words(identifier[:80]) if not word.isdigit()) or "json"
