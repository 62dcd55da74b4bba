"""Values that a page holds for its next request to carry, such as a CSRF token."""

import re
from collections.abc import Iterator, Sequence

from trodden.content.pages.tree import Document

MAX_VALUES = 200

_TOKEN_NAME = re.compile(r"csrf|xsrf|token|nonce|api[-_]?key", re.IGNORECASE)
_NAMED_STRING = re.compile(r"""(?<![\w-])([\w-]{1,60})['"]?\s{0,4}[:=]\s{0,4}['"]([\w+/=.:|~%-]{8,4096})['"]""")


def hidden_values(document: Document, scripts: Sequence[str]) -> dict[str, str]:
    """The first value under each name: of hidden inputs, and of tokens in attributes and scripts."""
    values: dict[str, str] = {}
    for name, value in (*_in_markup(document), *(token for script in scripts for token in _tokens_in(script))):
        if len(values) < MAX_VALUES:
            values[name] = values.get(name) or value
    return values


def _in_markup(document: Document) -> Iterator[tuple[str, str]]:
    for element in document.elements:
        if element["type"].lower() == "hidden" and element["name"]:
            yield element["name"], element["value"]
        for name, value in element.attributes.items():
            if name == "hx-headers":
                yield from _tokens_in(value)
            elif value and name.startswith("data-") and _TOKEN_NAME.search(name):
                yield name.removeprefix("data-"), value


def _tokens_in(source: str) -> list[tuple[str, str]]:
    pairs = _NAMED_STRING.findall(source) if _TOKEN_NAME.search(source) else []
    return [(name, value) for name, value in pairs if _TOKEN_NAME.search(name)]
