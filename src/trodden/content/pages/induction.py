"""Learns a route's wrapper from snapshots of its pages: their main list or their one object, and what marks them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import islice
from operator import and_
from urllib.parse import urlsplit

from trodden.content.names import singular
from trodden.content.pages.alignment import MOST, Group, Pages, heading_row, kind_of, shown
from trodden.content.pages.columns import Rows, is_a_control, list_columns, object_fields
from trodden.content.pages.labels import CONTROLS
from trodden.content.pages.naming import is_a_date, is_the_headline
from trodden.content.pages.snapshots import is_data, is_stable, restore, stable_classes
from trodden.content.pages.tree import HEADINGS, HIDING_CLASS, Element
from trodden.engine.wrapper import (
    EMPTY_LIST_TEXTS,
    PageColumn,
    PageLayout,
    PageList,
    Wrapper,
    cell_span,
    heading_keys,
    label_key,
    title_key,
    unused_name,
)
from trodden.model.evidence import Snapshot

MAX_LAYOUTS = 3
MAX_LISTS = 6
MAX_LISTS_SURVEYED = 20
MAX_MARKS = 10
MAX_ROWS_STUDIED = 60
MAX_IGNORED = 40

_SAME_LAYOUT = 0.45
"""The share of their kinds of element that two pages of one layout have in common."""
_SLIGHT_LIST = 60
"""A list with fewer characters on each page may be only a few tags or links beside the content."""
_CHROME_DEPTH = 6
_LIST_PARTS = frozenset({"tbody", "thead", "tr", "td", "dl", "li"})


@dataclass(eq=False)
class Sample:
    """A snapshot, opened."""

    snapshot: Snapshot

    @cached_property
    def root(self) -> Element:
        return restore(self.snapshot)

    def has_layout_of(self, other: "Sample") -> bool:
        shared = len(self.kinds & other.kinds) / len(self.kinds | other.kinds)
        return self.root_selector == other.root_selector and shared >= _SAME_LAYOUT

    @property
    def root_selector(self) -> str:
        if self.root.tag in ("main", "body"):
            return self.root.tag
        return "[role=main]" if self.root["role"] == "main" else f"#{self.root['id']}"

    @cached_property
    def kinds(self) -> set[tuple[str, ...]]:
        return {kind_of(each) for each in shown(self.root)}

    @cached_property
    def blocks(self) -> dict[Element, tuple[object, ...]]:
        """The parts near the top of the tree that could be chrome, each with what it says."""
        found: dict[Element, tuple[object, ...]] = {}
        level = [self.root]
        for _ in range(_CHROME_DEPTH):
            level = [child for each in level for child in each.children if is_data(child) and child.size]
            level = [each for each in level if each.tag not in HEADINGS and each.tag not in ("dl", "li", "a", "span")]
            found |= {each: (kind_of(each), each.text(is_data)) for each in level}
        return found


@dataclass(frozen=True)
class RoutePages:
    """What is known of a route's pages."""

    samples: Sequence[Sample]
    path: str
    names_an_object: bool = False
    """Its URL ends in a parameter, or takes an id."""
    has_inputs: bool = False
    data_words: Collection[str] = ()
    """The recorded values of its path's parameters."""

    @property
    def list_name(self) -> str:
        """What its main list is called: the last of its path's own words, if that is a plural."""
        own = (label_key(each) for each in reversed(self.path.split("/")) if is_stable(each))
        return next((name for name in islice(own, 1) if singular(name) != name), "items")


@dataclass
class SiteChrome:
    """How many of a site's routes show each block, and each kind of element."""

    routes: int = 0
    blocks: Counter[tuple[object, ...]] = field(default_factory=Counter)
    kinds: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def add(self, samples: Sequence[Sample]) -> None:
        self.routes += 1
        self.blocks.update({block for sample in samples for block in sample.blocks.values()})
        self.kinds.update({kind for sample in samples for kind in sample.kinds})

    def is_common(self, count: int) -> bool:
        return count >= max(3, 0.3 * self.routes) or count == self.routes == 2


@dataclass(eq=False)
class FoundList:
    group: Group
    rows: list[Element]
    listing: PageList

    @property
    def is_linked(self) -> bool:
        return any(column.name == "url" for column in self.listing.columns)

    def holds_records(self) -> bool:
        """Whether its rows are objects in their own right. Comments and events read better as text."""
        least = 1 if self.group.tag == "li" else 2
        is_repeated = self.is_linked and self.group.repeats and self.values >= least
        return is_repeated or bool(self.listing.headings and self.values)

    @property
    def values(self) -> int:
        """How many of its columns are text."""
        return sum(bool(column.name) and not column.attribute for column in self.listing.columns)

    @property
    def size(self) -> int:
        return sum(each.size for each in (self.group.members if self.listing.headings else self.rows))

    @property
    def weight(self) -> float:
        named = sum(bool(column.name) for column in self.listing.columns)
        return self.size * (2 if self.is_linked or self.listing.headings else 1) * min(named, 4)


def induce(route: RoutePages, chrome: SiteChrome) -> Wrapper:
    """One layout for each kind of page among the samples. An empty list is of the kind of the full one."""
    signed_in = [each for each in route.samples if not each.snapshot.signed_out]
    pending = sorted(signed_in or route.samples, key=lambda each: (-each.snapshot.structure, each.snapshot.tree))
    ignored = _mark_chrome(pending, chrome)
    layouts: list[PageLayout] = []
    while pending and len(layouts) < MAX_LAYOUTS:
        alike = list(filter(pending[0].has_layout_of, pending))
        study = Study(alike, route, chrome)
        if (main := study.main_list) and (listing := study.showing(main)) != alike:
            study = Study(listing, route, chrome)
        layout = replace(study.layout(), ignored=ignored)
        lists = (each for each in layouts if each.rows and layout.frame_texts <= each.frame_texts + EMPTY_LIST_TEXTS)
        if not (layout.rows or layout.lists) and (full := next(lists, None)):
            layout = replace(layout, rows=full.rows, fields=(), titles_are_fixed=True)
        layouts.append(layout)
        pending = [each for each in pending if each not in study.samples]
    return Wrapper(tuple(layouts), within=route.samples[0].snapshot.within)


def survey(snapshot: Snapshot) -> PageLayout:
    """A layout that reads all of one page: each of its lists, the weightiest first, and its fields."""
    sample, path = Sample(snapshot), urlsplit(snapshot.url).path
    ignored = _mark_chrome([sample], SiteChrome())
    return replace(Study([sample], RoutePages([sample], path), SiteChrome()).everything(), ignored=ignored)


class Study:
    """Pages of one layout, aligned."""

    def __init__(self, samples: Sequence[Sample], route: RoutePages, chrome: SiteChrome) -> None:
        self.samples, self._route, self._chrome = samples, route, chrome
        roots = [each.root for each in samples]
        self._top = Group(Pages(roots, route.data_words), roots)
        self._root = samples[0].root_selector
        self._outside: list[Group] = []
        self.lists = sorted(self._lists_in(self._top), key=lambda each: -each.weight)
        self._listed = {row for each in self.lists for row in (*each.rows, *each.group.members)}

    def layout(self) -> PageLayout:
        main, snapshots = self.main_list, [each.snapshot for each in self.samples]
        listed = set(main.group.members) if main and not main.listing.headings else set(main.rows if main else ())
        layout = PageLayout(
            root=self._root,
            state=tuple(sorted({name for each in snapshots for name in each.state})),
            marks=self._marks(),
            titles=tuple(sorted(filter(None, reduce(and_, map(self._titles, self.samples)).elements()))),
            titles_are_fixed=not self._route.has_inputs,
            frame_texts=max(_count_texts(each.root, listed) for each in self.samples),
        )
        if main:
            return replace(layout, rows=replace(main.listing, name=self._route.list_name))
        # Bare links that only some pages have are a part of what their author wrote.
        own = (each for each in self.lists if each.values > 1 or self.showing(each) == list(self.samples))
        lists = list(filter(FoundList.holds_records, own))[:MAX_LISTS]
        return replace(layout, fields=self._fields, lists=self._named(lists))

    def everything(self) -> PageLayout:
        return PageLayout(root=self._root, fields=self._fields, lists=self._named(self.lists[:MAX_LISTS_SURVEYED]))

    def _named(self, lists: Sequence[FoundList]) -> tuple[PageList, ...]:
        named: dict[str, PageList] = {}
        for each in lists:
            name = self._route.list_name if each is self.main_list else _caption_of(each.group) or "items"
            name = unused_name(name, named)
            named[name] = replace(each.listing, name=name)
        return tuple(named.values())

    def _titles(self, sample: Sample) -> Counter[str]:
        outside = sample.root.walk(lambda each: is_data(each) and each not in self._listed)
        headings = (each.text(is_data) for each in outside if each.tag in ("h1", "h2", "h3") and each.size)
        return Counter((sample.snapshot.title, *dict.fromkeys(map(title_key, islice(headings, 2)))))

    def showing(self, found: FoundList) -> list[Sample]:
        roots = {above for member in found.group.members for above in member.ancestors() if above.parent is None}
        return [each for each in self.samples if each.root in roots]

    @cached_property
    def main_list(self) -> FoundList | None:
        """The list that the page is for. None if the page is about one object, which may have lists within it."""
        if not self.lists:
            return None
        main, samples = self.lists[0], self.showing(self.lists[0])
        if samples[0].snapshot.within:
            return main
        is_record_list = main.is_linked or bool(main.listing.headings)
        facts = [each for each in self._fields if each.name and each.name != "heading"]
        stated = sum(bool(each.label) or is_a_control(each) or "[itemprop" in each.selector for each in facts)
        prose = sum(_prose_size(each.root, self._listed) for each in samples)
        is_slight = self._is_slight(main)
        if stated >= 3 and (self._route.names_an_object or is_slight or main.size < 3 * prose):
            return None
        if any(each.snapshot.is_paged for each in samples) and is_record_list:
            return main
        if sum(map(is_a_control, facts)) >= 3 and "{" in self._route.path:
            return None  # The form that edits an object, wherever in the path that is named.
        if self._route.names_an_object:
            says_more = prose > (300 if is_record_list and not is_slight else 40) * len(samples)
            is_a_section = bool(_caption_of(main.group))
            is_beside = is_a_section or (is_slight and self._is_the_same_for_all(main))
            return None if len(facts) >= 3 or stated >= 2 or says_more or is_beside else main
        rivals = [each for each in self.lists[1:] if each.holds_records() and each.values > 1]
        if rivals and 2 * rivals[0].weight > main.weight and len(self.showing(rivals[0])) == len(samples):
            return None
        return main if main.listing.headings or prose <= 3 * main.size else None

    @cached_property
    def _fields(self) -> tuple[PageColumn, ...]:
        index = {each.root: number for number, each in enumerate(self.samples)}
        # A few bare links, such as an object's tags, are one of its fields.
        tags = (each for each in self.lists if each.values == 1 and self._is_slight(each) and not each.holds_records())
        return object_fields(Rows({"": self._top}, index, apart=self._listed.difference(*(each.rows for each in tags))))

    def _is_slight(self, found: FoundList) -> bool:
        return not found.listing.headings and found.size < _SLIGHT_LIST * len(self.showing(found))

    def _is_the_same_for_all(self, found: FoundList) -> bool:
        """Whether the pages of several objects each list the same words, as they do their formats for download."""
        texts, showing = Counter(each.text(is_data) for each in found.rows), self.showing(found)
        return len({each.snapshot.url for each in showing}) > 1 and set(texts.values()) == {len(showing)}

    def _lists_in(self, group: Group) -> Iterator[FoundList]:
        companions: set[Element] = set()
        for child in group.children:
            if child.members[0] in companions:
                continue
            if child.tag == "table" and any(map(heading_row, child.members)):
                self._outside.append(child)
                yield self._table(child)
            elif child.is_list:
                found = self._list(child)
                companions.update(found.rows)
                if any(column.name for column in found.listing.columns):
                    yield found
            elif child.tag not in ("pre", "svg", "select") and is_data(child.members[0]):
                self._outside.append(child)
                yield from self._lists_in(child)

    def _list(self, group: Group) -> FoundList:
        members = _distinct(group.members)
        rows, index = group.as_rows(members), {each: number for number, each in enumerate(members)}
        companions = list(_companions(rows, group.members, index))
        columns = list_columns(Rows({"": rows}, index, self._urls, companions))
        followers = [each for companion in companions for each in companion.members]
        return FoundList(group, [*group.members, *followers], PageList(self._selector(group), columns))

    def _table(self, group: Group) -> FoundList:
        cells: dict[str, list[Element]] = defaultdict(list)
        index: dict[Element, int] = {}
        untitled, all_rows, head = set(), [], None
        keys_of: dict[Element, list[str]] = {}
        for table in group.members:
            if (own := heading_row(table)) is None:
                continue
            head = head or own
            texts = [(cell.text(is_data), cell.text(), cell["colspan"]) for cell in own.children]
            keys = heading_keys((seen or spoken, span) for seen, spoken, span in texts)
            untitled |= {label_key(spoken) for seen, spoken, _ in texts if not seen}
            cells |= {key: cells[key] for key in keys}
            body = [row for section in table.children if section.tag == "tbody" for row in section.children]
            rows = [row for row in body if row is not own and row.is_content and len(row.children) > 1]
            all_rows += rows
            keys_of |= dict.fromkeys(rows, keys)
        for number, row in enumerate(_distinct([row for row in all_rows if any(c.tag == "td" for c in row.children)])):
            position = 0
            for cell in row.children:
                if position < len(keys_of[row]):
                    cells[keys_of[row][position]].append(cell)
                    index[cell] = number
                position += cell_span(cell["colspan"])
        scopes = {key: Group(group.pages, members, in_row=True) for key, members in cells.items()}
        untitled |= {key for key in cells if key.startswith("column")}
        selector = self._selector(group)
        in_head = head is not None and head.parent is not None and head.parent.tag == "thead"
        headings = f"{selector} > thead > tr" if in_head else f"{selector} > tbody:first-of-type > tr:first-child"
        columns = list_columns(Rows(scopes, index, self._urls), untitled)
        return FoundList(group, all_rows, PageList(f"{selector} > tbody > tr", columns, headings))

    @property
    def _urls(self) -> list[str]:
        return [each.snapshot.url for each in self.samples]

    def _selector(self, group: Group) -> str:
        selector = group.selector()
        return f"{self._root} {selector}" if selector.startswith(">") else selector

    def _marks(self) -> tuple[str, ...]:
        """Named parts that every sample has, those that fewest other routes have first."""
        marks: dict[str, int] = {}
        for group in self._outside:
            first = group.members[0]
            names = self._top.pages.names(first)
            name = next((name for name in names if all(name in self._top.pages.names(m) for m in group.members)), "")
            roots = {above for member in group.members for above in member.ancestors() if above.parent is None}
            spread = self._chrome.kinds[kind_of(first)]
            is_telling = (name or first.tag in ("table", "dl", "form", "article")) and first.tag != "svg"
            is_everywhere = self._chrome.routes > 1 and spread > max(MOST * self._chrome.routes, 1)
            if len(roots) == len(self.samples) and is_telling and not is_everywhere and first["type"] != "hidden":
                marks.setdefault(first.tag + name, spread * 100 + len(list(group.lineage())))
        return tuple(sorted(marks, key=marks.__getitem__)[:MAX_MARKS])


def _distinct(rows: list[Element]) -> list[Element]:
    """A row that several samples show counts once, or its values would pass for the template's."""
    by_content = {(row.text(is_data), *(each["href"].partition("?")[0] for each in shown(row))): row for row in rows}
    worded = [row for row in by_content.values() if row.size]
    return worded[:: -(-len(worded) // MAX_ROWS_STUDIED)] if worded else []


def _companions(rows: Group, members: list[Element], index: dict[Element, int]) -> Iterator[Group]:
    """The siblings that go on with each row, as definitions do with their term."""
    last, listed = rows, set(members)
    while rows.tag in ("dt", "tr") and len(list(last.lineage(rows))) < 3:
        pairs = [(each, _next_sibling(each)) for each in last.members]
        following = {after: index[each] for each, after in pairs if after and after not in listed and after.size}
        if len(following) <= MOST * len(rows.members) or len({each.tag for each in following}) > 1:
            return
        index |= following
        last = Group(rows.pages, list(following), next(iter(following)).tag, last, in_row=True, combinator="+")
        yield last


def _next_sibling(element: Element) -> Element | None:
    siblings = element.parent.children if element.parent else [element]
    return next(iter(siblings[siblings.index(element) + 1 :]), None)


def _count_texts(root: Element, listed: Collection[Element]) -> int:
    elements = root.walk(lambda each: is_data(each) and each not in listed)
    return sum(isinstance(part, str) and any(map(str.isalnum, part)) for each in elements for part in each.contents)


def _prose_size(root: Element, listed: Collection[Element]) -> int:
    """The characters outside the lists that are neither a heading, a link nor part of a form."""
    apart = HEADINGS | CONTROLS | {"a", "form", "label"}
    elements = root.walk(lambda each: is_data(each) and each not in listed and each.tag not in apart)
    return sum(len(part.strip()) for each in elements for part in each.contents if isinstance(part, str))


def _caption_of(group: Group) -> str:
    """The key of the caption or the heading just before a list, unless that is the page's own or a date."""
    element = group.members[0]
    candidates = [each for each in element.children if each.tag == "caption"]
    for each in islice((element, *element.ancestors()), 3):
        siblings = each.parent.children if each.parent else [each]
        candidates += [before for before in siblings[: siblings.index(each)] if before.size][-1:]
    heading = next((each for each in candidates[:1] if each.tag in HEADINGS or each.tag == "caption"), None)
    if heading is None or is_the_headline(heading) or is_a_date(heading.text(is_data)):
        return ""
    words = [word for word in label_key(heading.text(is_data)).split("_") if word.isalpha() and len(word) > 1]
    return "_".join(words) if len(words) <= 3 else ""


def _mark_chrome(samples: Sequence[Sample], chrome: SiteChrome) -> tuple[str, ...]:
    """Mark the blocks that the site's pages share, and return selectors for all that is not content."""
    for sample in samples:
        shared = [each for each, block in sample.blocks.items() if chrome.is_common(chrome.blocks[block])]
        shared = [each for each in shared if _could_be_chrome(each, sample.root)]
        if _count_texts(sample.root, set(shared)) > 1:  # Or else the routes show the same content.
            for block in shared:
                for each in block.walk():
                    each.navigation = True
    content = [each for sample in samples for each in sample.root.content()]
    taken = {selector for each in content for selector in _own_selectors(each)}
    selectors: dict[str, None] = {}
    for element in (child for each in content for child in each.children if not child.is_content):
        hiding = [f".{name}" for name in stable_classes(element) if HIDING_CLASS.fullmatch(name) and element.hidden]
        own = [
            f'{name}:not([class*=":"], [class*="-block"], [class*="-flex"])' if name in taken else name
            for name in hiding
        ]
        if element.navigation and element.tag != "nav":
            own += [selector for selector in _own_selectors(element) if selector not in taken]
        if own and selectors.keys().isdisjoint(own):
            selectors[own[0]] = None
    return tuple(selectors)[:MAX_IGNORED]


def _could_be_chrome(block: Element, root: Element) -> bool:
    inside = list(shown(block))
    in_a_record = block.parent is not None and block.parent.tag in _LIST_PARTS and block.size < 80
    is_substantial = block.size >= 40 or is_stable(block["id"]) or sum(bool(each["href"]) for each in inside) > 1
    has_twins = block.parent is not None and sum(kind_of(each) == kind_of(block) for each in block.parent.children) > 2
    return is_substantial and not in_a_record and not has_twins and not any(each.tag == "h1" for each in inside)


def _own_selectors(element: Element) -> Iterator[str]:
    """Ways to select an element without its path, the shortest first."""
    classes = [f".{name}" for name in stable_classes(element)]
    if is_stable(element["id"]):
        yield f"#{element['id']}"
    yield from sorted(classes, key=len, reverse=True)
    if is_stable(element["role"]):
        yield f"[role={element['role']}]"
    own = element.tag + "".join(classes)
    if classes or element.tag in ("header", "footer", "aside", "menu"):
        yield own
    if parent := element.parent:
        position = 1 + sum(each.tag == element.tag for each in parent.children[: parent.children.index(element)])
        above = f"#{parent['id']}" if is_stable(parent["id"]) else ".".join(kind_of(parent))
        yield from (f"{above} > {own}", f"{above} > {own}:nth-of-type({position})")
