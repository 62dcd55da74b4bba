"""Messages that an answer leaves to the page's script, as in `app.notify("Saved.", "confirmation")`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from trodden.engine.exact import parse_exactly
from trodden.engine.jsonpath import Json

_SCRIPT_CALL = re.compile(
    r"""(?<![\w$.])([\w$.]{1,80})\(((?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[^()"'\n]){1,2000}+)\)"""
)
_SCRIPT_STRING = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_RUNS_LATER = re.compile(r"\bfunction\b ?\w* ?\(|=>")
_NOTICE_KIND = re.compile(r"[a-z]{2,16}")
_NOTICE_TEXT = re.compile(r"[^\W\d]{2} [^\W\d]|[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{2}")
_BAD_NEWS = frozenset({"danger", "error", "fail", "failure", "warn", "warning"})
_LONGEST_SCRIPT = 200_000


class Notice(NamedTuple):
    kind: str
    """The site's own word for it, such as `confirmation`."""
    text: str

    @property
    def is_error(self) -> bool:
        return self.kind in _BAD_NEWS


def notices_in(scripts: Iterable[str]) -> list[Notice]:
    """The calls that are made at once, with a sentence and a word for its kind."""
    at_once = (_RUNS_LATER.split(script[:_LONGEST_SCRIPT], maxsplit=1)[0] for script in scripts)
    calls = (call for script in at_once for call in _SCRIPT_CALL.findall(script))
    return [notice for name, arguments in calls for notice in _notice_of(name, arguments)]


def notices_of_data(data: Json) -> list[Notice]:
    """Those of a JSON object that has a script among its fields."""
    texts = (each.strip() for each in data.values() if isinstance(each, str)) if isinstance(data, dict) else ()
    return notices_in(text for text in texts if text.endswith(");") and _SCRIPT_CALL.match(text))


def _notice_of(name: str, arguments: str) -> Iterator[Notice]:
    strings = [_unquoted(each) for each in _SCRIPT_STRING.findall(re.sub(r"\{.*\}|\[.*\]", "", arguments))]
    method = name.rpartition(".")[2]  # As in `toastr.error(…)`.
    kinds = [method] if method in _BAD_NEWS and not name.startswith("console.") else []
    kinds += filter(_NOTICE_KIND.fullmatch, strings)
    texts = [each for each in strings if _NOTICE_TEXT.search(each) and "<" not in each[:1]]
    if kinds and len(texts) == 1:
        yield Notice(kinds[0], texts[0])


def _unquoted(literal: str) -> str:
    with suppress(ValueError):
        return str(parse_exactly(literal))
    return literal[1:-1].replace("\\'", "'")
