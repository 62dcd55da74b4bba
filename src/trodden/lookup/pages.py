"""What kind of thing each page is about or lists. Its address may not say, so its menus, headings and rows do."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from trodden.content.names import singular
from trodden.content.verbs import ASKING, CHANGING
from trodden.engine.templates import anonymous
from trodden.lookup.links import RowLinks, Target, label_of
from trodden.lookup.sources import Source
from trodden.lookup.words import Words, nouns
from trodden.model.words import split_words

_LONGEST_LABEL = 3
_AFTER_THE_NOUN = re.compile(r" (?:by|for|from|in|of|on|to|with) .*", re.IGNORECASE)


class Shown(NamedTuple):
    """One recorded page."""

    page: Source
    headings: Sequence[str]
    targets: Sequence[Target]
    rows: RowLinks


def name_pages(pages: Mapping[str, Source], shown: Sequence[Shown], is_a_name: Callable[[Words], bool]) -> None:
    """Give each page the nouns that it is called by, and let a list and the pages of its rows share theirs."""
    for each in shown:
        each.page.size = max(each.page.size, each.rows.size)
        for route in (route for route in each.rows.titles if route.id in pages):
            pages[route.id].is_item = True
    listed = {id_: set() if page.is_item else set(page.kind[-1:]) for id_, page in pages.items()}
    for page, text, is_heading in _labels(pages, shown):
        words = split_words(_AFTER_THE_NOUN.sub("", label_of(text)))
        label = nouns(" ".join(words))
        if 0 < len(label) <= _LONGEST_LABEL and words[0] not in CHANGING | ASKING and not is_a_name(label):
            is_plural = singular(words[-1]) != words[-1]
            if is_plural or not is_heading:
                page.other_kinds.add(label[-1])
                page.words.update(label[:-1] if label[-1] not in page.kind else ())
                listed[page.route.id].update(label[-1:] if is_plural else ())
    _name_items(pages, shown, listed)
    for each in shown:
        own = (
            route for route in each.rows.others if route.id in pages and pages[route.id].kind == each.page.kind != ()
        )
        for route in (route for route in (*own, *each.rows.titles) if route.id in pages):
            each.page.row_routes |= dict.fromkeys(_row_kinds(each.page, pages[route.id], listed), route)


def _row_kinds(page: Source, item: Source, listed: Mapping[str, set[str]]) -> set[str]:
    """What a list's rows are: what they lead to, unless the list's own address says something else more clearly."""
    own, last = listed[page.route.id], page.route.path.rstrip("/").rpartition("/")[2]
    if own and own.isdisjoint(item.kinds) and (not item.kind or singular(last) != last):
        return own
    return item.other_kinds if item.route.path.rstrip("/").endswith("+}") else item.kinds


def _labels(pages: Mapping[str, Source], shown: Sequence[Shown]) -> list[tuple[Source, str, bool]]:
    """The texts that lead to a page that is about no one thing, and the heading that it always has."""
    labels = []
    headings: dict[Source, set[str]] = defaultdict(set)
    for each in shown:
        headings[each.page].update(each.headings[:1] or [""])
        for link, route, path, query in each.targets:
            is_of_a_thing = link.listing and path
            repeats_its_address = set(nouns(link.text)) & set(nouns(" ".join(path.values())))
            is_menu = link.navigation or route is not each.page.route
            if route.id in pages and is_menu and not (query or is_of_a_thing or repeats_its_address):
                labels.append((pages[route.id], link.text, False))
    labels += [(page, min(texts), True) for page, texts in headings.items() if len(texts) == 1 and page.kind]
    return [each for each in labels if not each[0].is_item]


def _name_items(pages: Mapping[str, Source], shown: Sequence[Shown], listed: Mapping[str, set[str]]) -> None:
    votes: dict[Source, Counter[frozenset[str]]] = defaultdict(Counter)
    for each in shown:
        kinds = frozenset(listed[each.page.route.id])
        for route in (route for route in (*each.rows.titles, *each.rows.others) if kinds and route.id in pages):
            own = pages[route.id].kinds
            if pages[route.id].is_item and (not own or own & kinds):
                votes[pages[route.id]][kinds] += each.rows.size
    for item, counts in votes.items():
        item.other_kinds |= counts.most_common(1)[0][0]
    lists = {anonymous(page.route.path).rstrip("/"): page for page in pages.values() if not page.is_item}
    for item in (page for page in pages.values() if page.is_item and page.kind):
        if above := lists.get(anonymous(item.route.path).rstrip("/").removesuffix("/{}")):
            item.other_kinds |= listed[above.route.id] if above.kind == item.kind else set()
