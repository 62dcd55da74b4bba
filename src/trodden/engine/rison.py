"""Rison, in which some apps write JSON's values for a URL: `(page:0,tags:!(new,'on sale'),open:!t)`."""

import re
from collections.abc import Iterator

from trodden.engine.exact import to_json
from trodden.engine.jsonpath import Json

RISON_OPENERS = ("(", "!(")
"""With which an object and a list begin."""

_BARE = r"[^-\d\s'!:(),*@$][^\s'!:(),*@$]*"
_TOKEN = re.compile(rf"!\(|![tfn]|[(),:]|'(?:[^'!]|![!'])*'|-?\d+(?:\.\d+)?(?:e-?\d+)?|{_BARE}")
_AS_JSON = {"!t": "true", "!f": "false", "!n": "null", ",": ",", ":": ":"}


def to_rison(value: Json) -> str:
    if isinstance(value, dict):
        return "(" + ",".join(f"{to_rison(str(key))}:{to_rison(child)}" for key, child in value.items()) + ")"
    if isinstance(value, list | tuple):
        return "!(" + ",".join(map(to_rison, value)) + ")"
    if isinstance(value, str):
        return value if re.fullmatch(_BARE, value) else "'" + re.sub(r"[!']", r"!\g<0>", value) + "'"
    if value is None or isinstance(value, bool):
        return f"!{to_json(value)[0]}"
    return to_json(value).lower().replace("+", "")


def rison_as_json(text: str) -> str:
    """The same value as JSON text. Where the text is no Rison, the result is no JSON."""
    tokens = _TOKEN.findall(text)
    return " ".join(_translated(tokens)) if "".join(tokens) == text else ""


def _translated(tokens: list[str]) -> Iterator[str]:
    closers = []
    for token in tokens:
        if token in RISON_OPENERS:
            closers.append("}" if token == "(" else "]")
            yield "{" if token == "(" else "["
        elif token == ")":
            yield closers.pop() if closers else token
        elif token[0] == "'":
            yield to_json(re.sub(r"!(.)", r"\1", token[1:-1]))
        else:
            yield to_json(token) if re.fullmatch(_BARE, token) else _AS_JSON.get(token, token)
