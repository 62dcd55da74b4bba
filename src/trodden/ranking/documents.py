"""A route as text to search."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from trodden.content.intents import Intent
from trodden.content.names import names_an_id
from trodden.content.spelling import id_kind
from trodden.content.terms import terms_of, words_of
from trodden.engine.jsonpath import Json
from trodden.engine.templates import PLACEHOLDER
from trodden.lookup.index import SiteIndex
from trodden.lookup.inputs import SEARCHES
from trodden.lookup.words import nouns
from trodden.model.route import Route
from trodden.model.schema import UNKNOWN, Schema
from trodden.model.words import split_words, word_set

MAX_ANSWER_FIELDS = 150
MAX_WORDS_IN_A_VIEW = 40
MAX_KINDS_IN_A_VIEW = 10
MAX_SENT_VALUES = 40
MAX_VOCABULARY = 2000

_LONGEST_NAME = 80
_TIMES = word_set("created date time timestamp updated")

type Kinds = Mapping[str, Sequence[str]]
"""By route id, what the site calls the things that the route gives."""

FIELD_WEIGHTS = {
    "name": 3.0,
    "kinds": 3.0,
    "address": 1.5,
    "filters": 1.5,
    "description": 0.7,
    "parameters": 0.3,
    "sent": 0.6,
    "answer": 0.6,
    "page": 0.6,
}


def kinds_in(indexes: Iterable[SiteIndex]) -> Kinds:
    """A name may not say them: `/edit.php` lists posts by its menu's word, and `runsFeedOrError` holds runs."""
    kinds: dict[str, dict[str, None]] = defaultdict(dict)
    for index in indexes:
        for source in index.sources:
            said = " ".join((*source.kind, *sorted(source.other_kinds), *sorted(source.row_kinds)))
            kinds[index.id_called(source.route.id)].update(dict.fromkeys(words_of(said)))
    return {route: list(words) for route, words in kinds.items()}


def fields_of(route: Route, kinds: Sequence[str]) -> dict[str, set[str]]:
    """The terms of each field."""
    fields = {**_texts_of(route), "kinds": kinds}
    return {field: {term for text in texts for term in terms_of(text)} for field, texts in fields.items()}


def vocabulary_of(routes: Iterable[Route]) -> list[str]:
    """The words with which a site's routes say what they give, the commonest first."""
    texts = (text for route in routes for text in (route.name, *_filter_words(route), *answer_fields(route)))
    counts = Counter(word for text in dict.fromkeys(texts) for word in words_of(text) if word.isalpha())
    return [word for word, _ in counts.most_common(MAX_VOCABULARY)]


def _texts_of(route: Route) -> dict[str, Iterable[str]]:
    return {
        "name": [route.name],
        "address": [route.operation or PLACEHOLDER.sub("", route.path)],
        "filters": [*_filter_words(route), *["search"] * _can_search(route)],
        "description": [route.description],
        "parameters": [param.name for param in route.params if param.place != "header"],
        "sent": _sent_names(route),
        "answer": answer_fields(route),
        "page": route.page_words,
    }


def _sent_names(route: Route) -> Iterator[str]:
    """The names and choices that it was called with. Ids, times and prose say nothing of what a route is for."""
    sent = (example.get(place) for example in route.examples for place in ("path", "query", "body"))
    texts = dict.fromkeys(text for each in sent for text in _short_texts(each))
    return islice((text for text in texts if not id_kind(text)), MAX_SENT_VALUES)


def _short_texts(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _short_texts(each)
    elif isinstance(value, str) and len(value) <= _LONGEST_NAME:
        yield value


def _filter_words(route: Route) -> list[str]:
    """The `open` of `?status=open`, where the route was called without it too."""
    optional = {param.name for param in route.params if param.place == "query" and not param.required}
    values = (example.get("query", {}).get(name) for example in route.examples for name in optional)
    return [value for value in values if isinstance(value, str) and value.isalpha()]


def _can_search(route: Route) -> bool:
    """Whether it takes a text to look for, as `/books?q=` does, whatever its name says."""
    names = (param.name for param in route.params if param.place == "query")
    return route.role == "read" and any(name == "s" or SEARCHES.intersection(nouns(name)) for name in names)


def views_of(route: Route, kinds: Sequence[str]) -> tuple[str, ...]:
    """What a model is given to read. It makes more of a few short texts than of one long one."""
    name = " ".join(words_of(route.name))
    fields = dict.fromkeys(word for field in answer_fields(route) for word in words_of(field))
    return (
        f"{' '.join(split_words(route.name))}. {route.description}",
        f"{name}: {' '.join(islice(fields, MAX_WORDS_IN_A_VIEW))}",
        f"{name} {' '.join(route.page_words[:MAX_WORDS_IN_A_VIEW])}",
        " ".join(kinds[:MAX_KINDS_IN_A_VIEW]) or name,
    )


def holds_a_list(route: Route) -> bool:
    """Whether the answer has rows in it, even if it is of one thing: a notebook's cells, or a cart's lines."""
    schema = route.success.schema if route.success else UNKNOWN
    return any(each.lists_objects for each in islice(_within([schema]), MAX_ANSWER_FIELDS))


def holds_a_time(route: Route) -> bool:
    return any(_TIMES.intersection(words_of(field)) for field in answer_fields(route))


def needs_a_thing(route: Route) -> bool:
    """Whether a call has to say which thing it is about, in its path or by an id."""
    sent = (param.name for param in route.params if param.required and param.place in ("query", "body"))
    return PLACEHOLDER.search(route.path) is not None or any(map(names_an_id, sent))


def wordings_of(intent: Intent) -> list[str]:
    """What a model is given to compare with it: the sentence, and its key words, which read more like a name."""
    return [intent.text, " ".join(words_of(intent.text)) or intent.text]


def answer_fields(route: Route) -> list[str]:
    """The names in the answer, those near the top first."""
    schema = route.success.schema if route.success else UNKNOWN
    roots = (
        [schema.properties.get(part, UNKNOWN) for part in ("records", "fields")] if route.kind == "page" else [schema]
    )
    return list(islice((name for each in _within(roots) for name in each.properties), MAX_ANSWER_FIELDS))


def _within(roots: list[Schema]) -> Iterator[Schema]:
    pending = deque(roots)
    while pending:
        schema = pending.popleft()
        yield schema
        pending += (*schema.properties.values(), *filter(None, (schema.items, schema.values)))
