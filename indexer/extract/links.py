"""What the links of a site's pages say about its paths."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qsl, urlsplit

from trodden.content.calls import split_path
from trodden.content.names import secret_kind, singular
from trodden.content.pages import Link, Page
from trodden.content.spelling import id_kind, is_numbered_slug
from trodden.indexer.extract.observed import ObservedCall
from trodden.indexer.extract.outputs import Output, OutputIndex
from trodden.model.edges import Source
from trodden.model.evidence import Clue, ClueKind
from trodden.model.words import split_words

type Segments = tuple[str, ...]

MAX_MARKS = 200_000
_FEWEST_FOLDERS = 3


def link_value(segments: Segments) -> str:
    """How a path is filed among the outputs."""
    return "\0/" + "/".join(segments)


def query_value(name: str, value: str, segments: Segments | None = None) -> str:
    """How a field of a link's query is filed among the outputs: for that path, or for any."""
    return f"{'' if segments is None else link_value(segments)}\0?{name}={value}"


class LinkMarks:
    """Segments of linked paths that are data or are navigation, each filed under the path up to it."""

    def __init__(self) -> None:
        self._marks: dict[tuple[str, Segments], set[ClueKind]] = defaultdict(set)
        self._members: set[tuple[str, Segments]] = set()
        """The paths that a collection's page lists beneath its own, as `/projects` does `/projects/kiln`."""
        self._with_tabs: set[tuple[str, Segments]] = set()

    def read(self, producer: ObservedCall, page: Page, outputs: OutputIndex) -> None:
        origin = producer.call.origin
        listings: dict[str, dict[Segments, str]] = defaultdict(dict)
        for link in page.links:
            if not link.url.startswith(f"{origin}/") or link.paging:
                continue
            segments = split_path(urlsplit(link.url).path)
            if link.listing:
                listings[link.listing][segments] = listings[link.listing].get(segments) or link.text
            elif link.navigation and segments and _is_labelled(link, segments[-1]):
                self._mark(origin, segments, "menu")
                self._with_tabs.add((origin, segments[:-1]))
        for name, texts in listings.items():
            self._members.update((origin, each) for each in _members(texts, producer.call.segments))
            for segments in _varying(texts):
                self._mark(origin, segments, "link")
            # What the page itself is filed under is none of the things that it lists.
            for segments in (each for each in _main_links(texts) if each != producer.call.segments[: len(each)]):
                outputs.add(link_value(segments), Output(producer, Source("link", (name,)), identifies=True))
        _index_query_fields(producer, [link for link in page.links if link.url.startswith(f"{origin}/")], outputs)

    def clues(self, origin: str, segments: Segments) -> Iterator[Clue]:
        for position in range(len(segments)) if self._marks else ():
            path = origin, segments[: position + 1]
            # A member with tabs of its own is a thing, even if a menu leads to it by its name.
            if path in self._members and path in self._with_tabs:
                yield Clue(position, "link")
            else:
                yield from (Clue(position, kind) for kind in self._marks.get(path, ()))

    def _mark(self, origin: str, segments: Segments, kind: ClueKind) -> None:
        if len(self._marks) < MAX_MARKS:
            self._marks[origin, segments].add(kind)


def _index_query_fields(producer: ObservedCall, links: list[Link], outputs: OutputIndex) -> None:
    """Index the ids by which rows link to their objects, and the names in a list of folders, in a menu too."""
    ids: dict[tuple[Segments, str], set[str]] = defaultdict(set)
    names: dict[str, set[str]] = defaultdict(set)
    for link in (link for link in links if "?" in link.url and not link.paging):
        url = urlsplit(link.url)
        for name, value in parse_qsl(url.query):
            if link.listing and id_kind(value) and not secret_kind(name):
                ids[split_path(url.path), name].add(value)
            elif link.text.casefold() == value.casefold() and not value.islower() and not value.isdecimal():
                names[name].add(value)
    most = max(map(len, ids.values()), default=0)
    own = {spot: values for spot, values in ids.items() if len(values) == most > 1}  # Authors and labels are fewer.
    folders = {(None, name): values for name, values in names.items() if len(values) >= _FEWEST_FOLDERS}
    for (segments, name), values in (*own.items(), *folders.items()):
        for value in values:
            output = Output(producer, Source("link", (f"?{name}",)), identifies=True)
            outputs.add(query_value(name, value, segments), output)
            if segments is not None:  # Other routes may take a row's id under a name of their own.
                outputs.add(value, output)


def pager_params(page: Page, url: str) -> frozenset[str]:
    """The query parameters in which the page's paging links differ from the page itself."""
    here = urlsplit(url)
    links = [urlsplit(link.url) for link in page.links if link.paging]
    pairs = {pair for link in links if link.path == here.path for pair in parse_qsl(link.query)}
    values: dict[str, set[str]] = defaultdict(set)
    for name, value in pairs - set(parse_qsl(here.query)):
        values[name].add(value)
    counters = {name for name, moved in values.items() if len(moved) > 1}
    return frozenset(counters or values)


def _is_labelled(link: Link, segment: str) -> bool:
    """`Pull Requests` for `pulls`. A breadcrumb repeats a name letter for letter, and `ferns_12` has a thing's id."""
    label, words = split_words(link.text), split_words(segment)
    if is_numbered_slug(segment) and not any(map(str.isdigit, link.text)):
        return False
    return link.text != segment and bool(label and words) and any(each[:4] == words[0][:4] for each in label)


def _members(paths: Iterable[Segments], page: Segments) -> list[Segments]:
    collection = tuple(filter(None, page))
    beneath = [each[: len(collection) + 1] for each in paths if tuple(filter(None, each))[:-1] == collection]
    is_plural = bool(collection) and singular(collection[-1]) != collection[-1]
    return [each for each in beneath if singular(each[-1]) == each[-1]] if is_plural and len(beneath) > 1 else []


def _varying(texts: dict[Segments, str]) -> Iterator[Segments]:
    """Paths up to each segment that the row spells out, as `ann / notes` does for `/ann/notes`."""
    for segments, text in texts.items():
        shown = {piece.strip() for piece in text.split("/")}
        for length in range(len(segments), 0, -1):
            if segments[length - 1] not in shown:
                break
            yield segments[:length]
    for column in _columns(texts):
        for position in range(len(column[0])):
            values = {segments[position] for segments in column}
            if (len(values) > 1 and all(_is_spelled_from(texts[each], each[position]) for each in column)) or len(
                values
            ) == len(column) > 2:
                yield from (segments[: position + 1] for segments in column)


def _is_spelled_from(text: str, segment: str) -> bool:
    words = split_words(segment)
    return len(words) > 1 and words == split_words(text)


def _columns(paths: Iterable[Segments]) -> list[list[Segments]]:
    """Paths that differ in their last segment alone."""
    columns: dict[Segments, list[Segments]] = defaultdict(list)
    for segments in filter(None, paths):
        columns[segments[:-1]].append(segments)
    return list(columns.values())


def _main_links(texts: dict[Segments, str]) -> list[Segments]:
    """The links to the listed things themselves: the most numerous kind, rather than those to authors or labels."""
    by_length: dict[int, list[Segments]] = defaultdict(list)
    for segments, text in texts.items():
        if text:
            by_length[len(segments)].append(segments)
    return max(by_length.values(), key=lambda paths: sum(len(texts[each]) for each in paths), default=[])
