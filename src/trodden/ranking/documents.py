"""A route as text to search."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from trodden.content.intents import Intent
from trodden.content.terms import terms_of, words_of
from trodden.engine.templates import PLACEHOLDER
from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.words import split_words

MAX_ANSWER_FIELDS = 150
MAX_WORDS_IN_A_VIEW = 40

FIELD_WEIGHTS = {
    "name": 3.0,
    "address": 1.5,
    "filters": 1.5,
    "description": 0.7,
    "parameters": 0.3,
    "answer": 0.6,
    "page": 0.6,
}


def fields_of(route: Route) -> dict[str, set[str]]:
    """The terms of each field."""
    texts = {
        "name": [route.name],
        "address": [route.operation or PLACEHOLDER.sub("", route.path)],
        "filters": _filter_words(route),
        "description": [route.description],
        "parameters": [param.name for param in route.params if param.place != "header"],
        "answer": answer_fields(route),
        "page": route.page_words,
    }
    return {field: {term for text in parts for term in terms_of(text)} for field, parts in texts.items()}


def _filter_words(route: Route) -> list[str]:
    """The `open` of `?status=open`, where the route was called without it too."""
    optional = {param.name for param in route.params if param.place == "query" and not param.required}
    values = (example.get("query", {}).get(name) for example in route.examples for name in optional)
    return [value for value in values if isinstance(value, str) and value.isalpha()]


def views_of(route: Route) -> tuple[str, ...]:
    """What a model is given to read. It makes more of a few short texts than of one long one."""
    name = " ".join(words_of(route.name))
    fields = dict.fromkeys(word for field in answer_fields(route) for word in words_of(field))
    return (
        f"{' '.join(split_words(route.name))}. {route.description}",
        f"{name}: {' '.join(islice(fields, MAX_WORDS_IN_A_VIEW))}",
        f"{name} {' '.join(route.page_words[:MAX_WORDS_IN_A_VIEW])}",
    )


def wordings_of(intent: Intent) -> list[str]:
    """What a model is given to compare with it: the sentence, and its key words, which read more like a name."""
    return [intent.text, " ".join(words_of(intent.text)) or intent.text]


def answer_fields(route: Route) -> list[str]:
    """The names in the answer, those near the top first."""
    schema = route.success.schema if route.success else UNKNOWN
    roots = (
        [schema.properties.get(part, UNKNOWN) for part in ("records", "fields")] if route.kind == "page" else [schema]
    )
    return list(islice(_names_within(roots), MAX_ANSWER_FIELDS))


def _names_within(roots: list[Schema]) -> Iterator[str]:
    pending = deque(roots)
    while pending:
        schema = pending.popleft()
        yield from schema.properties
        pending += (*schema.properties.values(), *filter(None, (schema.items, schema.values)))
