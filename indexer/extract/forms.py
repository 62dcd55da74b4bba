"""The forms on a capture's pages, as calls that could have been made."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from msgspec.structs import replace

from trodden.content.calls import split_path
from trodden.content.pages import Form, Page, declared_forms
from trodden.content.selectors import candidates
from trodden.indexer.extract.links import LinkMarks
from trodden.indexer.extract.observed import Observed, mask_ids
from trodden.indexer.extract.variants import sent_as
from trodden.model.declared import Declared
from trodden.model.edges import Source
from trodden.model.evidence import Flow, Message, Shape
from trodden.model.route import Place, Selector, Slot
from trodden.model.schema import Schema

MAX_FORMS = 2000
_PLACES: tuple[Place, ...] = ("query", "header", "body")


class _Shown(NamedTuple):
    form: Declared
    page: Observed
    hidden: frozenset[str]
    variant: tuple[Selector, ...]


class Forms:
    def __init__(self) -> None:
        self._shown: dict[object, _Shown] = {}

    def read(self, observed: Observed, page: Page) -> None:
        posting = [each for each in page.forms if each.method == "POST"][: MAX_FORMS - len(self._shown)]
        for markup, form in zip(posting, declared_forms(posting), strict=True):
            variant = _variant(markup)
            hidden = frozenset(param.name for param in form.params if page.hidden.get(param.name))
            self._shown.setdefault((form.origin, form.path, variant), _Shown(form, observed, hidden, variant))

    def beside(
        self, sent: Mapping[str, Shape], links: LinkMarks, secrets: Collection[str]
    ) -> tuple[dict[str, Shape], set[Flow]]:
        """All the shapes, and the flows from pages into the hidden fields of forms whose sending was not seen."""
        shapes, flows = dict(sent), set[Flow]()
        for shown in self._shown.values():
            if any(text in secrets for text in split_path(shown.form.path)):
                continue
            blank = _shape(shown, links)
            known = shapes.get(blank.key) or sent_as(blank, sent.values())
            if known is None:
                shapes[blank.key] = blank
            elif known.calls and not known.message.encoding and blank.message.encoding == "multipart":
                # Browsers leave a body that holds a file out of the recording.
                shapes[known.key] = replace(known, message=blank.message, inputs=blank.inputs)
            else:
                continue
            flows.update(_flows(shown, (known or blank).key) if shown.page.key in sent else ())
        return shapes, flows


def _variant(form: Form) -> tuple[Selector, ...]:
    """What the page fixed, in the action's query and in hidden fields, that may select an action."""
    hidden = {field.name: field.value for field in form.fields if field.hidden}
    return candidates({"query": dict(parse_qsl(urlsplit(form.action).query)), "body": hidden})


def _shape(shown: _Shown, links: LinkMarks) -> Shape:
    form, segments = shown.form, split_path(shown.form.path)

    def fields(place: Place) -> Schema:
        params = [param for param in form.params if param.place == place]
        return Schema(
            types=frozenset({"object"}),
            properties={param.name: param.schema for param in params},
            required=frozenset(param.name for param in params if param.required or param.name in shown.hidden),
        )

    return Shape(
        kind="api",
        method=form.method,
        origin=form.origin,
        segments=mask_ids(segments),
        variant=shown.variant,
        trailing_slash=form.path.endswith("/"),
        clues=frozenset(links.clues(form.origin, segments)),
        message=Message(form.encoding),
        inputs={place: fields(place) for place in _PLACES},
    )


def _flows(shown: _Shown, taker: str) -> Iterator[Flow]:
    for name in shown.hidden:
        yield Flow(shown.page.key, Source("body", ("hidden", name)), taker, Slot("body", name), identifies=False)
