"""What the name of a field, header or cookie says about its value."""

from collections.abc import Iterable
from functools import lru_cache

from trodden.model.secrets import SecretKind
from trodden.model.words import split_words, word_set

ID_WORDS = word_set("""
    code filename guid handle hash id identifier key login name number path pk ref sha sku slug username uuid
""") | {f"{initial}id" for initial in "cfginoptuv"}
_ENDING_IN_ID = word_set("android asteroid candid hybrid invalid liquid orchid overpaid prepaid pyramid repaid unpaid")
_PLUMBING_WORDS = word_set("""
    any attribute by data edge entry item list metadata node or record result row value
""")
_NO_SUBJECTS = ID_WORDS | _PLUMBING_WORDS | {""}
_CURSOR_WORDS = frozenset(
    ["after", "before", "continuation", "continue", "cursor", "marker", "next", "page", "pagination", "scroll", "sync"]
)
_PASSWORD_WORDS = frozenset({"password", "passwd", "passphrase", "pwd", "pass", "passcode"})
_KEY_QUALIFIERS = frozenset(
    ["access", "api", "app", "application", "auth", "client", "license", "private", "secret", "signing", "subscription"]
)
_ABOUT_A_SECRET = word_set("""
    at count enabled endpoint expires expiry length method name required type uri url
""")


@lru_cache(maxsize=65_536)
def stems(name: str) -> tuple[str, ...]:
    """The name's words in the singular, roughly: enough to see that `dagRuns` and `dag_run_id` speak of one thing."""
    return tuple(part for word in split_words(name) for part in parted(singular(word)))


def parted(word: str) -> tuple[str, ...]:
    """`courseid` is a course's id, written without a break."""
    is_joined = word.endswith("id") and len(word) > 5 and word not in _ENDING_IN_ID
    return (word[:-2], "id") if is_joined else (word,)


def singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "ches", "shes", "xes", "uses")):
        return word[:-2]
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")


def subject_words(names: Iterable[str]) -> list[str]:
    """The words that say what kind of thing is meant."""
    return [word for name in names for word in stems(name) if word not in _NO_SUBJECTS]


def names_an_id(name: str) -> bool:
    words = stems(name)
    return bool(words) and (words[-1] in ID_WORDS or words[-1].endswith("name"))


@lru_cache(maxsize=65_536)
def names_a_cursor(name: str) -> bool:
    return not _CURSOR_WORDS.isdisjoint(split_words(name))


@lru_cache(maxsize=65_536)
def secret_kind(name: str) -> SecretKind | None:
    words = split_words(name)
    joined = "".join(words)
    if not words or words[-1] in _ABOUT_A_SECRET or (names_a_cursor(name) and words[0] != "next"):
        return None
    if any(mark in joined for mark in ("csrf", "xsrf", "authenticity", "verificationtoken", "antiforgery", "nonce")):
        return "csrf"
    if not _PASSWORD_WORDS.isdisjoint(words[-2:]) or joined.endswith("password"):
        return "password"
    if joined in ("nexttoken", "nextpagetoken"):
        return None
    if "refresh" in joined and "token" in joined:
        return "refresh_token"
    if joined.endswith(("apikey", "secret")) or (words[-1] == "key" and not _KEY_QUALIFIERS.isdisjoint(words)):
        return "api_key"
    if joined.endswith(("token", "authorization", "jwt", "auth", "signature", "credential", "otp")):
        return "token"
    return None
