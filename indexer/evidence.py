"""Joining evidence. Each field joins by union, intersection or a fixed choice, so order and repeats do not matter."""

import heapq
from collections.abc import Callable, Iterable, Mapping

import msgspec
from msgspec.structs import replace

from trodden.content import schemas
from trodden.indexer.scripts import join_findings
from trodden.model.evidence import Evidence, Message, Sample, Shape, Snapshot
from trodden.model.excerpt import Excerpt
from trodden.model.privacy import Vocabulary
from trodden.model.route import Answer, FormField, Inputs

MAX_SAMPLES = 6
MAX_EXCERPTS = 60
SNAPSHOTS_OF_A_KIND = 3


MAX_WORDINGS = 16
MAX_REDIRECTS = 20
MAX_PAGE_URLS = 3
MAX_PAGE_WORDS = 60

_canonical = msgspec.msgpack.Encoder(order="deterministic").encode


def join(one: Evidence, other: Evidence) -> Evidence:
    documented = {_canonical(route): route for route in (*one.documented, *other.documented)}
    return Evidence(
        shapes=join_by_key(one.shapes, other.shapes, join_shapes),
        flows=one.flows | other.flows,
        scripts=join_findings((one.scripts, other.scripts)),
        script_urls=one.script_urls | other.script_urls,
        page_origins=one.page_origins | other.page_origins,
        documented=tuple(documented[key] for key in sorted(documented)),
        vocabulary=Vocabulary(
            data=one.vocabulary.data | other.vocabulary.data,
            site=one.vocabulary.site | other.vocabulary.site,
        ),
        dismissed=one.dismissed | other.dismissed,
        excerpts=join_by_key(one.excerpts, other.excerpts, lambda these, those: latest_excerpts((*these, *those))),
        snapshots=join_by_key(one.snapshots, other.snapshots, lambda these, those: choose_snapshots((*these, *those))),
        sanitized=one.sanitized or other.sanitized,
        shows_credentials=one.shows_credentials or other.shows_credentials,
    )


def join_shapes(one: Shape, other: Shape) -> Shape:
    """Also joins the shapes of one route, in which case the segments are the first one's."""
    if one == other:
        return one
    if bool(one.calls) != bool(other.calls):
        return one if one.calls else other  # A form that was sent says all that the blank one did.
    return replace(
        one,
        kind=min(one.kind, other.kind),
        trailing_slash=one.trailing_slash and other.trailing_slash,
        calls=one.calls | other.calls,
        samples=choose_samples((*one.samples, *other.samples)),
        clues=one.clues | other.clues,
        traits=one.traits | other.traits,
        message=join_messages(one.message, other.message),
        signs=one.signs | other.signs,
        inputs=join_by_key(one.inputs, other.inputs, schemas.join),
        constants=_shared(one.constants, other.constants),
        json_encoded=one.json_encoded | other.json_encoded,
        rison_encoded=one.rison_encoded | other.rison_encoded,
        credentials=one.credentials | other.credentials,
        form_fields=join_by_key(one.form_fields, other.form_fields, join_fields),
        pager_params=one.pager_params | other.pager_params,
        answers=join_by_key(one.answers, other.answers, join_answers),
        skeleton=max(one.skeleton, other.skeleton, key=lambda each: (len(each), sorted(each))),
        page_urls=lowest(one.page_urls | other.page_urls, MAX_PAGE_URLS),
        page_words=lowest(one.page_words | other.page_words, MAX_PAGE_WORDS),
        browser_cost=max(filter(None, (one.browser_cost, other.browser_cost)), default=None),
    )


def join_fields(one: FormField, other: FormField) -> FormField:
    """A hidden field that was once sent as it stood need not be given. Any other must be, once a person had to."""
    joined = (min if one.type == other.type == "hidden" else max)(one, other)
    pressed = tuple(sorted({*one.pressed, *other.pressed}))
    return replace(joined, repeats=max(one.repeats, other.repeats), pressed=pressed)


def join_messages(one: Message, other: Message) -> Message:
    """The fuller one. A call that sent only ASCII may not have shown the charset."""
    if one == other:
        return one
    bare = [replace(each, charset="") for each in (one, other)]
    fuller = max(bare, key=lambda each: (len(each.document), len(_canonical(each)), _canonical(each)))
    return replace(fuller, charset=max(one.charset, other.charset))


def join_answers(one: Answer, other: Answer) -> Answer:
    known = [each.marks for each in (one, other) if each.marks is not None]
    return Answer(
        max(one.media_type, other.media_type),
        schemas.join(one.schema, other.schema),
        marks=tuple(mark for mark in known[0] if mark in known[-1]) if known else None,
        missing=one.missing and other.missing,
        redirects=lowest(one.redirects | other.redirects, MAX_REDIRECTS),
        login_signs=one.login_signs | other.login_signs,
        wordings=lowest(one.wordings | other.wordings, MAX_WORDINGS),
        confirmations=lowest(one.confirmations | other.confirmations, MAX_WORDINGS),
    )


def choose_samples(samples: Iterable[Sample]) -> tuple[Sample, ...]:
    """A few chosen by hash, and last of all the latest that succeeded."""
    unique: dict[int, Sample] = {}
    for sample in samples:
        twin = unique.setdefault(sample.fingerprint, sample)
        if twin != sample:
            unique[sample.fingerprint] = min(twin, sample, key=_canonical)

    def recency(sample: Sample) -> tuple[bool, float, int]:
        return sample.succeeded, sample.started, sample.fingerprint

    chosen = {
        *heapq.nsmallest(MAX_SAMPLES, unique),
        *(s.fingerprint for s in heapq.nlargest(1, unique.values(), recency)),
    }
    return tuple(sorted((unique[fingerprint] for fingerprint in chosen), key=recency))


def choose_snapshots(snapshots: Iterable[Snapshot], count: int = SNAPSHOTS_OF_A_KIND) -> tuple[Snapshot, ...]:
    """The latest, the richest, which show optional parts, and the barest, which may show an empty list."""
    by_age = sorted(snapshots, key=lambda each: (not each.signed_out, each.started, _canonical(each)))
    distinct = list({each.tree: each for each in by_age}.values())
    latest = heapq.nlargest(count, distinct, lambda each: (not each.signed_out, each.started, each.tree))
    richest = heapq.nlargest(count, distinct, lambda each: (each.structure, each.tree))
    barest = heapq.nsmallest(1, distinct, lambda each: (each.structure, each.tree))
    return tuple(sorted({*latest, *richest, *barest}, key=lambda each: each.tree))


def latest_excerpts(excerpts: Iterable[Excerpt]) -> tuple[Excerpt, ...]:
    """Those of the latest calls, oldest first."""
    distinct = {(each.started, _canonical(each)): each for each in excerpts}
    return tuple(distinct[key] for key in sorted(distinct)[-MAX_EXCERPTS:])


def join_by_key[K: str | int, V](one: Mapping[K, V], other: Mapping[K, V], join: Callable[[V, V], V]) -> dict[K, V]:
    joined = {**one, **other} | {key: join(one[key], other[key]) for key in one.keys() & other.keys()}
    return {key: joined[key] for key in sorted(joined)}


def lowest[T: (str, int)](values: Iterable[T], count: int) -> frozenset[T]:
    """A bounded subset that does not depend on the order in which its members came."""
    distinct = frozenset(values)
    return distinct if len(distinct) <= count else frozenset(sorted(distinct)[:count])


def _shared(one: Inputs, other: Inputs) -> Inputs:
    shared = {
        place: {name: value for name, value in values.items() if other.get(place, {}).get(name) == value}
        for place, values in one.items()
    }
    return {place: values for place, values in shared.items() if values}
