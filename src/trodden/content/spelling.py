"""What a value's spelling says about it. This is the weakest evidence, so it speaks only where it is plain."""

import re
from typing import Literal

type IdKind = Literal["number", "uuid", "date", "hash"]

_NUMBER = re.compile(r"-?\d+", re.ASCII)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?"
_EMAIL = re.compile(r"[^@\s/]++@[^@\s/]+\.[a-z]{2,}", re.IGNORECASE)
_HEX = re.compile(r"(?=.*\d)[0-9a-f]{12,}|(?=(?:.*\d){3})[0-9a-f]{7,}", re.IGNORECASE)
_ALPHANUMERIC_RUN = re.compile(r"[A-Za-z0-9]{10,}")
_LETTERS_OR_DIGITS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_API_PREFIX = re.compile(r"_?(api|apis|rest|ajax|rpc|json|internal|public|latest|v?\d+(\.\d+)*|v\d\w*)")
_PROGRAM = re.compile(r"\.(php\d?|as[hmp]x|asp|jspa?|jsf|do|action|cfm|f?cgi|svc)$", re.IGNORECASE)
_FIELD_NAME = re.compile(r"[@$#]?[^\W\d][\w$-]*(?:[:.][^\W\d][\w-]*)?")

_FORMAT = re.compile(
    rf"(?P<uuid>(?i:{_UUID.pattern}))|(?P<date_time>{_DATE_TIME})|(?P<date>{_DATE.pattern})"
    rf"|(?P<email>(?i:{_EMAIL.pattern}))|(?P<uri>https?://\S+)"
)
_LONGEST_FORMAT = 2000


def string_format(text: str) -> str | None:
    found = _FORMAT.fullmatch(text) if len(text) <= _LONGEST_FORMAT else None
    return found.lastgroup.replace("_", "-") if found and found.lastgroup else None


def id_kind(text: str) -> IdKind | None:
    """How the text is plainly an id, if it is."""
    if _NUMBER.fullmatch(text):
        return "number"
    if "-" in text and _UUID.search(text):
        return "uuid"
    if "-" in text and _DATE.search(text):
        return "date"
    return "hash" if looks_random(text) else None


def looks_random(text: str) -> bool:
    """True of `9f86d081` and `dQw4w9WgXcQ`; false of `getOAuth2Clients` and `sha256sums`, whose pieces are longer."""
    if text.isalpha():
        return False
    if len(text) <= _LONGEST_FORMAT and _HEX.fullmatch(text):
        return True
    return any(
        not run.isalpha() and len(run) / len(_LETTERS_OR_DIGITS.findall(run)) < 2.7
        for run in _ALPHANUMERIC_RUN.findall(text)
    )


def is_api_prefix(segment: str) -> bool:
    """`api`, `v2` and the like, which name no resource."""
    return _API_PREFIX.fullmatch(segment.lower()) is not None


def names_a_program(segment: str) -> bool:
    """`index.php` and the like: a file that the server runs."""
    return _PROGRAM.search(segment) is not None


def is_numbered_slug(segment: str) -> bool:
    """`blue-ferns_12` and `12-blue-ferns`: a thing's name, with its id at one end."""
    return re.fullmatch(r"\d+[-_][\w-]+|[\w-]+[-_]\d+", segment) is not None


def is_plain_word(text: str) -> bool:
    return text.isalpha()


def is_field_name(key: str) -> bool:
    """Whether a programmer would have called a field that."""
    return _FIELD_NAME.fullmatch(key) is not None and id_kind(key) is None


def is_free_text(segment: str) -> bool:
    """No programmer puts a space, a slash or an e-mail address into a route."""
    return bool(re.search(r"[\s/]", segment) or _EMAIL.fullmatch(segment))
