"""The words of a template."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from inflection import singularize

from trodden.content.names import ID_WORDS
from trodden.engine.templates import PLACEHOLDER
from trodden.model.words import split_words, word_set

type Words = tuple[str, ...]

_MOUNT_POINT = re.compile(r"api|apis|ajax|rest|rpc|trpc|ui|web|wp-json|json|index|v\d[\w.]*|[\W\d_]*", re.IGNORECASE)
_ENDING = re.compile(r"\.(?:json|xml|html?|php|aspx?|ashx|jsp|do|action|cgi)$|[-_]v\d+$")
_NAMES_NO_THING = ID_WORDS | word_set("arg index param segment value")


class Step(NamedTuple):
    """A literal segment and the parameters after it. Parameters that start a template make a step without words."""

    words: Words
    keys: tuple[str, ...] = ()

    @property
    def thing(self) -> Words:
        """What its parameters pick out: `item` for `/items/{id}`, and `repo` for `/{owner}/{repo}`."""
        return singular(self.words) or (thing_named_by(self.keys[-1]) if self.keys else ())


def steps_of(template: str) -> list[Step]:
    steps = [Step(())]
    for segment in template.split("/"):
        if parameter := PLACEHOLDER.search(segment):
            steps[-1] = steps[-1]._replace(keys=(*steps[-1].keys, parameter[1]))
        elif not _MOUNT_POINT.fullmatch(literal := _ENDING.sub("", unquote(segment))):
            steps.append(Step(tuple(split_words(literal))))
    return [step for step in steps if step.words or step.keys]


def mount_point(template: str) -> Words:
    """`ui` and `v2`, which say nothing until two routes differ only in them."""
    segments = (segment for segment in template.split("/") if _MOUNT_POINT.fullmatch(segment))
    return tuple(segment.lower() for segment in segments if segment.isalnum() and segment != "api")


def thing_named_by(parameter: str) -> Words:
    """`dag run` for `dag_run_id`, and `user` for `username`."""
    words = (re.sub(r"(?<=\w{3})name$|(?<=user)id$", "", word) for word in split_words(parameter))
    return tuple(word for word in words if word not in _NAMES_NO_THING and not word.isdigit())


def singular(words: Words) -> Words:
    if not words or not is_plural(words):
        return words
    return (*words[:-1], singularize(words[-1]))


def is_plural(words: Words) -> bool:
    last = words[-1] if words else ""
    return last in ("people", "children") or (last.endswith("s") and not last.endswith(("ss", "us", "sis", "alias")))


def joined(first: Words, second: Words) -> Words:
    """`dag` and `dag runs` make `dag runs`: nothing is said twice."""
    said = {singular((word,)) for word in second}
    return (*(word for word in first if singular((word,)) not in said), *second)
