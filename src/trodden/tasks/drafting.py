"""Drafting a source's plans from a task's words, the caller's inputs and the URL."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

from trodden.content.names import singular
from trodden.engine.jsonpath import Json
from trodden.engine.templates import match
from trodden.lookup.index import SiteIndex
from trodden.lookup.inputs import Input
from trodden.lookup.sources import Source
from trodden.model.route import Route
from trodden.tasks.binding import Binder
from trodden.tasks.mentions import Mention, mentions_in
from trodden.tasks.plans import Plan
from trodden.tasks.question import Question


class Drafter:
    def __init__(self, index: SiteIndex, url: str) -> None:
        self.index, self._url = index, url

    def plans_of(
        self, source: Source, question: Question, mentions: Sequence[Mention], given: Mapping[str, Json]
    ) -> Iterator[Plan]:
        inputs = self.index.inputs[source.route.id]
        spelled = self._spelled_out(question, inputs)
        names = {name for each in inputs for name in (each.name, each.key)}
        takes_all = all(name in names or "." in name for name in given) and len(spelled) == len(question.given)
        if source.route.role == "read" and takes_all:
            own = {next((each.name for each in inputs if each.key == name), name): v for name, v in given.items()}
            binder = Binder(question, source, inputs, spelled | own, self._in_the_url(source.route, inputs))
            yield from binder.plans(mentions)

    def plan_to_write(self, route: Route, question: Question, given: Mapping[str, Json]) -> Plan:
        inputs = self.index.inputs.get(route.id, [])
        source = next((each for each in self.index.sources if each.route.id == route.id), Source(route, (), ()))
        given = {**self._spelled_out(question, inputs), **given}
        binder = Binder(question, source, inputs, given, self._in_the_url(route, inputs))
        return binder.for_a_write(mentions_in(question, self.index))

    def _spelled_out(self, question: Question, inputs: Sequence[Input]) -> dict[str, Json]:
        by_name = {name: each.name for each in reversed(inputs) for name in (each.key, each.name)}
        return {by_name[name]: value for name, value in question.given.items() if name in by_name}

    def _in_the_url(self, route: Route, inputs: Sequence[Input]) -> dict[str, Json]:
        """By the route's own template, or by the segment after the same word: `/product/x` for `/api/products/{id}`."""
        url = urlsplit(self._url)
        following = {singular(word): unquote(value) for word, value in pairwise(url.path.split("/")) if value}
        in_path = match(route.path.partition("}/")[0] + "}", url.path) if "}/" in route.path else None
        values = dict(parse_qsl(url.query)) | (in_path or {}) | (match(route.path, url.path) or {})
        after = {
            each.key: following[each.words[0]] for each in inputs if each.in_path and set(each.words[:1]) & {*following}
        }
        return {each.name: (after | values)[each.key] for each in inputs if each.key in after | values}
