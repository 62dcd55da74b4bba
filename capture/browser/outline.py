"""A page's accessibility tree as a short outline, in which each element has a reference."""

from collections.abc import Iterator
from typing import Any

import msgspec

_WRAPPERS = ("generic", "rowgroup", "paragraph", "text")
_STATES = ("checked", "disabled", "expanded", "invalid", "pressed", "required", "selected")
_LONGEST_TEXT = 160


def outline(nodes: list[Any]) -> str:
    """Write the nodes of Playwright's `aria_snapshot_json` as indented lines."""
    return "\n".join(_lines(nodes, ""))


def _lines(nodes: list[Any], indent: str) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield indent + _quoted(node)
        elif node["role"] in _WRAPPERS and not node.get("name") and node.get("cursor") != "pointer":
            yield from _lines([node["text"]] if node.get("text") else node.get("children", []), indent)
        else:
            yield indent + _line(node)
            yield from _lines(node.get("children", []), f"{indent}  ")


def _line(node: dict[str, Any]) -> str:
    parts = [
        f"@{node['ref']}" if "ref" in node else "",
        node["role"],
        _quoted(node["name"]) if node.get("name") else "",
        *(f"[{state}]" for state in _STATES if node.get(state)),
        f"= {_quoted(node['text'])}" if node.get("text") else "",
        f"-> {_quoted(node['url'])}" if node.get("url") else "",
    ]
    return " ".join(filter(None, parts))


def _quoted(text: str) -> str:
    """Quote a page's text, so that it cannot pass for a line of the outline."""
    shown = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
    return msgspec.json.encode(shown.encode(errors="replace").decode()).decode()
