"""For each slot of a call: where did its value come from?"""

import re
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import urlsplit

from trodden.content.calls import split_path
from trodden.content.names import names_a_cursor, names_an_id, stems, subject_words
from trodden.content.pages import Page
from trodden.content.segments import parts_of
from trodden.content.spelling import id_kind, is_api_prefix, string_format
from trodden.engine.jsonpath import EACH_ITEM, Json, JsonPath, last_key
from trodden.indexer.extract.links import link_value, query_value
from trodden.indexer.extract.observed import ObservedCall, Run, is_mask
from trodden.indexer.extract.outputs import DISTINCTIVE_LENGTH, Output, OutputIndex
from trodden.model.edges import CURSOR_WITH_SUFFIX
from trodden.model.evidence import OWNER, WHOLE, Clue, ClueKind
from trodden.model.route import Slot
from trodden.model.words import split_words

type Consumed = tuple[Output, Slot]

_PATH_WORDS = frozenset({"path", "file", "filename", "dir", "key", "id", "ref", "branch", "name", "slug"})
_TITLE_SEPARATOR = re.compile(r" [-|·\u2013\u2014] ")
_PUNCTUATION = re.compile(r"[/:,|·()\"']")
_OTHER_PRODUCERS = 1
_LONGEST_VALUE = 4096


def sent_values(observed: ObservedCall) -> Iterator[str]:
    """The values of a call that an earlier answer may have produced."""
    segments = observed.call.segments
    yield from observed.runs().values()
    yield from (link_value(segments[: position + 1]) for position in range(len(segments)))
    for slot, text in _slot_values(observed):
        yield from (text, *_as_linked(observed, slot, text))


def _as_linked(observed: ObservedCall, slot: Slot, text: str) -> list[str]:
    """How the value is filed if a page's link had it."""
    paths = (None, observed.call.segments) if slot.place in ("query", "body") and not slot.inner else ()
    return [query_value(slot.name, text, each) for each in paths]


def _slot_values(observed: ObservedCall) -> Iterator[tuple[Slot, str]]:
    """Without what the client put around them: a header's scheme, or the `~1` after a commit that pages a log."""
    for slot, value in observed.call.slots():
        if type(value) in (str, int) and len(text := str(value)) <= _LONGEST_VALUE:
            yield slot, text.rpartition(" ")[2] if slot.place == "header" else text
            if names_a_cursor(slot.name) and (decorated := CURSOR_WITH_SUFFIX.fullmatch(text)):
                yield slot, decorated["value"]


def echoes(observed: ObservedCall, path: JsonPath, values: Sequence[Json]) -> Iterator[Clue]:
    """Where an id in the call's own answer or body repeats a piece of its path."""
    name = last_key(path)
    is_reference = EACH_ITEM in path
    if (
        len(path) > 3
        or not names_an_id(name)
        or (is_reference and not (subject_words([name]) and len(set(values)) == 1))
    ):
        return
    texts = {str(value).strip("/") for value in values}
    for run, text in observed.runs().items():
        if text in texts and not _is_another_things_number(observed, text, name):
            yield from _clues(run, "echo", name, observed.subject())


def _is_another_things_number(observed: ObservedCall, text: str, name: str) -> bool:
    """The 5 of `/pages/5` meets a `revision_id` of 5 by chance."""
    said = set(subject_words([name]))
    is_small = text.isdigit() and not _is_distinctive(text)
    return is_small and bool(said) and said.isdisjoint(subject_words(observed.call.segments))


def body_echoes(observed: ObservedCall) -> Iterator[Clue]:
    for name, value in observed.call.inputs["body"].items():
        if type(value) in (str, int):
            yield from echoes(observed, (name,), [value])


def title_echoes(observed: ObservedCall, page: Page) -> Iterator[Clue]:
    """A page's title names what it shows letter for letter, whereas it spells the site's own words as prose."""
    pieces = [piece.strip() for part in _TITLE_SEPARATOR.split(page.title) for piece in _PUNCTUATION.split(part)]
    # The `guides` of "Trail guides" is prose too: a plain word must stand alone.
    shown = {*pieces, *(word for piece in pieces for word in piece.split() if not word.isalpha())}
    headings = [*page.headings[:3], *_TITLE_SEPARATOR.split(page.title)]
    slugs = {heading.replace(" ", mark) for heading in headings for mark in "-_" if " " in heading}
    slugs |= {"-".join(words) for words in map(split_words, headings) if len(words) > 2}
    for position, text in _last_of_each(observed).items():
        if text in slugs:
            yield Clue(position, "echo", "slug")
        elif text in shown and not text.istitle() and split_words(text):
            yield Clue(position, "echo")
    yield from _page_clues(observed, page, headings)


def _page_clues(observed: ObservedCall, page: Page, headings: Sequence[str]) -> Iterator[Clue]:
    """What shows that a page which the menu links to is one of many: a category, or an article."""
    segments = observed.call.segments
    if not segments or split_words(segments[-1].removesuffix(".html")) not in map(split_words, headings):
        return
    in_rows = [urlsplit(link.url) for link in page.links if link.listing and not link.navigation]
    if any(split_path(url.path) == segments and not url.query for url in in_rows):
        yield Clue(len(segments) - 1, "echo", "slug")  # Its rows are filed under it.
    elif not in_rows and page.text and all(form.method == "GET" for form in page.forms):
        yield Clue(len(segments) - 1, "title", "slug")


def _last_of_each(observed: ObservedCall) -> dict[int, str]:
    """Of two segments that are spelled alike, as in `/src/main/src`, the later is the value."""
    return {position: text for text, position in {text: n for n, text in enumerate(observed.call.segments)}.items()}


def path_clues(observed: ObservedCall, outputs: OutputIndex) -> Iterator[Clue]:
    last_ones = _last_of_each(observed)
    for run, text in observed.runs().items():
        for output in outputs.before(observed, text):
            if output.source.place != "body" or (run.span == 1 and run.position not in last_ones):
                continue
            if output.is_id and _speaks_of(output, _before(observed, run)):
                yield from _clues(run, "named", output.name, " ".join(output.subject()))
            elif (output.is_id or _is_distinctive(text)) and not text.isdigit():
                yield from _clues(run, "flow", output.name if output.is_id else "", " ".join(output.subject()))


def consumed(observed: ObservedCall, outputs: OutputIndex, is_site_word: Callable[[str], bool]) -> Iterator[Consumed]:
    """The flows into a call, but for its credentials."""
    segments = observed.call.segments
    for run, text in observed.runs().items():
        producers = _likely(outputs.before(observed, text), text, _before(observed, run), is_site_word)
        inner = (str(run.span),) if run.part == WHOLE else (str(run.span), str(run.part))
        yield from ((output, Slot("path", str(run.position), inner)) for output in producers)
    for position in range(len(segments)):
        producers = outputs.before(observed, link_value(segments[: position + 1]))
        yield from ((output, Slot("path", str(position))) for output in producers)
    for slot, text in _slot_values(observed):
        words = [slot.name, *slot.inner]
        words += [] if subject_words(words) or names_a_cursor(words[-1]) else [observed.subject()]
        producers = _likely(outputs.before(observed, text), text, words, is_site_word)
        linked = (each for value in _as_linked(observed, slot, text) for each in outputs.before(observed, value))
        yield from ((output, slot) for output in (*nearest_first(producers, observed), *linked))


def nearest_first(producers: list[Output], consumer: ObservedCall) -> list[Output]:
    """A hidden field comes from the page that showed the form, though other pages may hold the same value."""
    on_screen = [
        each
        for each in producers
        if each.producer.kind == "page" and each.producer.screen_url == consumer.screen_url and not each.identifies
    ]
    return sorted(on_screen, key=lambda each: each.source.path[:1] != ("hidden",))[:1] or producers


def _likely(producers: list[Output], text: str, words: list[str], is_site_word: Callable[[str], bool]) -> list[Output]:
    """Small numbers and common words collide, so they need support from names."""

    def supported(output: Output) -> bool:
        if words and names_a_cursor(words[-1]) and (names_a_cursor(output.name) or not text.isdigit()):
            return True
        if string_format(text) == "date-time":
            return False
        if _is_distinctive(text) or (output.source.path[:1] == ("hidden",) and output.name in words):
            return True
        return _speaks_of(output, words) or (output.identifies and not text.isdigit() and not is_site_word(text))

    # An answer that repeats what it was asked is no source.
    fresh = [_as_used(each, words) for each in producers if supported(each) and not _was_asked(each, text)]
    hidden = [each for each in fresh if each.source.path[:1] == ("hidden",)]
    cursors = [each for each in fresh if words and names_a_cursor(words[-1])]
    return cursors or [each for each in fresh if each.identifies] + hidden or fresh[:_OTHER_PRODUCERS]


def _as_used(output: Output, words: list[str]) -> Output:
    """Where rows have an id, their name or path identifies them only to a route that asks for such a thing."""
    return output._replace(identifies=False) if output.beside_an_id and not _speaks_of(output, words) else output


def _was_asked(output: Output, text: str) -> bool:
    call = output.producer.call
    return text in call.segments or any(value == text for _, value in call.slots())


def _speaks_of(output: Output, words: list[str]) -> bool:
    subject = subject_words(words)
    return output.is_id and not set(subject[-2:]).isdisjoint(output.subject())


def _before(observed: ObservedCall, run: Run) -> list[str]:
    """The text that says what kind of thing follows it."""
    position = run.position
    if run.part != WHOLE and (parts := parts_of(observed.call.segments[position])) and parts.fixed[run.part]:
        return [parts.fixed[run.part]]
    before = observed.masked[position - 1] if position else "{}"
    if position > 1 and not is_mask(before) and not subject_words([before]):
        before = observed.masked[position - 2]  # As in `/users/by-name/ann`.
    return [] if is_mask(before) or is_api_prefix(before) else [before]


def _is_distinctive(text: str) -> bool:
    if text.lstrip("-").isdigit():
        return len(text) > 4
    return id_kind(text) is not None or (len(text) >= DISTINCTIVE_LENGTH and not text.isalpha())


def _clues(run: Run, kind: ClueKind, name: str, subject: str) -> Iterator[Clue]:
    words = stems(name)
    is_a_pair = bool(words) and (words[-1] not in _PATH_WORDS or words[0] == "full")
    if run.span == 2 and ((not words and run.position) or is_a_pair):
        # `full_name: "ann/notes"` is two parameters written together, not one that may hold any number of slashes.
        thing = next((word for word in subject_words([subject]) if word != "full"), "name")
        yield from (Clue(run.position, kind, OWNER), Clue(run.position + 1, kind, thing))
    elif run.position or run.span == 1:  # An answer that holds the start of a path holds a URL, not an id.
        yield Clue(run.position, kind, name, run.span, run.part)
