"""Decides which aligned elements are a row's columns, and what each is called."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlsplit

from trodden.content.names import secret_kind
from trodden.content.pages import naming
from trodden.content.pages.alignment import MOST, Group, kind_of, shown
from trodden.content.pages.labels import CONTROLS, label_of
from trodden.content.pages.snapshots import is_data, stable_classes
from trodden.content.pages.tree import HEADINGS, Element
from trodden.content.spelling import id_kind
from trodden.content.verbs import ASKING, CHANGING
from trodden.engine.wrapper import COUNT, INLINE_TAGS, PageColumn, label_key, part_of_url, unused_name
from trodden.model.words import word_set

MAX_COLUMNS = 40
MAX_FIELDS = 80
MAX_IDS = 3

_PROSE = HEADINGS | {"p", "pre", "blockquote", "ul", "ol", "table", "figure", "hr", "br", "img"}
_BUTTON_WORDS = word_set("btn button buttons action actions")
_NOT_VALUES = word_set("hidden submit button reset image password file search")
_ID_NAME = re.compile(r"(?!modal|dialog|target|test)(?:[a-z]+[-_])?(?:id|sku|slug)")
_NUMBERED_ID = re.compile(r"[A-Za-z_-]*\d+")


@dataclass(eq=False)
class _Value:
    group: Group
    cells: dict[int, str]
    """By row."""
    column: PageColumn
    """Its name is empty if nothing says what it is."""
    is_data: bool = True
    """False for the template's own words, a row's actions, and what repeats another value."""


@dataclass
class Rows:
    """The rows of a list, or the pages of an object, from which columns are learned."""

    scopes: dict[str, Group]
    """Where selectors start: the rows themselves, or else their cells by the key of their heading."""
    index: dict[Element, int]
    """The number of the row that each member of a scope belongs to."""
    page_urls: Collection[str] = ()
    companions: Sequence[Group] = ()
    """Siblings that follow each row and go on with it."""
    apart: set[Element] = field(default_factory=set)
    """What is read in another way, with all that is in it."""

    @property
    def count(self) -> int:
        return len(set(self.index.values()))

    def groups(self) -> Iterator[tuple[Group, PageColumn]]:
        """All that is aligned within the rows, each with a column that selects it."""
        for heading, scope in self.scopes.items():
            for group in (each for top in (scope, *self.companions) for each in top.walk() if each.members):
                yield group, PageColumn("", group.selector(scope), heading=heading)

    def cells(self, values: Iterable[tuple[Element, str]]) -> dict[int, str]:
        cells: dict[int, str] = {}
        for element, text in values:
            if text:
                row = next(self.index[each] for each in (element, *element.ancestors()) if each in self.index)
                cells[row] = f"{cells[row]}, {text}" if row in cells else text
        return cells


def list_columns(rows: Rows, untitled: Collection[str] = ()) -> tuple[PageColumn, ...]:
    """The columns of a list: its values, each row's own link, and its ids. `untitled` headings show no text."""
    reader = _Reader(rows)
    links = reader.links()
    own = _own_link(rows, links)
    values = reader.values(own.group.members if own else ())
    _drop_repeats(values, rows)
    for heading in rows.scopes:
        if heading:
            values = _with_heading(values, heading, rows, is_titled=heading not in untitled)
    for value in values:
        if not value.column.name:
            value.column = replace(value.column, name=naming.last_resort(value.group))
    values += _addresses(rows, own, links, values)
    values += _ids(rows, own, values)
    return _finished(values, rows, MAX_COLUMNS, least=3)


def object_fields(pages: Rows) -> tuple[PageColumn, ...]:
    """The values of an object's pages that something names. All the rest is the page's text."""
    values = _Reader(pages, is_object=True).values()
    _drop_repeats(values, pages)
    labelled = {value.column.label for value in values}
    for value in values:
        value.is_data &= bool(value.column.name) and not (is_a_control(value.column) and value.column.name in labelled)
    return _finished(values, pages, MAX_FIELDS, least=2)


def is_a_control(column: PageColumn) -> bool:
    """Whether it reads what a form's field holds."""
    return "[name=" in column.selector


class _Reader:
    def __init__(self, rows: Rows, *, is_object: bool = False) -> None:
        self._rows, self._is_object = rows, is_object
        self._labelled: set[Element] = set()
        self._own_links: Collection[Element] = ()

    def values(self, own_links: Collection[Element] = ()) -> list[_Value]:
        self._own_links = own_links
        values = []
        for heading, scope in self._rows.scopes.items():
            tops = [scope, *self._rows.companions]
            labelled = [] if heading else list(self._labels(tops))
            found = [*(value for top in tops for value in self._within(top, scope)), *labelled]
            values += [replace(value, column=replace(value.column, heading=heading)) for value in found]
        return values

    def links(self) -> list[_Value]:
        found = []
        for group, column in self._rows.groups():
            urls = self._rows.cells((each, each["href"]) for each in group.members if "/" in each["href"])
            if urls and not group.repeats and not any(map(_has_token, urls.values())):
                found.append(_Value(group, urls, replace(column, attribute="href"), not self._is_action(group)))
        return found

    def _labels(self, tops: list[Group]) -> Iterator[_Value]:
        """Labelled values are found by their label, wherever it stands."""
        pairs = defaultdict(list)
        for member in (member for top in tops for member in top.members):
            for element in member.walk(self._is_unread):
                labelled = None if element is member else label_of(element)
                if labelled and all(self._rows.apart.isdisjoint(each.walk()) for each in labelled.values):
                    pairs[labelled.key].append((element, labelled.values))
                    self._labelled.update((element, *labelled.values))
        for key, found in pairs.items():
            labels = [label for label, _ in found]
            cells = self._rows.cells((label, " ".join(each.text() for each in (label, *rest))) for label, rest in found)
            is_inline = not any(rest for _, rest in found) and labels[0].tag not in INLINE_TAGS
            is_rare = len(cells) < min(2, self._rows.count)
            if is_rare and (is_inline or not self._is_object):  # It is a title with a colon in it.
                self._labelled.difference_update(each for label, rest in found for each in (label, *rest))
                continue
            first = labels[0]
            classes = [name for name in stable_classes(first) if all(name in stable_classes(each) for each in labels)]
            selector = first.tag + "".join(f".{name}" for name in classes[:1] if first.tag not in ("dt", "th"))
            yield _Value(tops[0], cells, PageColumn(key, selector, label=key))

    def _is_unread(self, element: Element) -> bool:
        """Whether it is shown, and belongs to no label and no list."""
        return is_data(element) and element not in self._labelled and element not in self._rows.apart

    def _within(self, group: Group, scope: Group) -> Iterator[_Value]:
        members = list(filter(self._is_unread, group.members))
        column = PageColumn("", group.selector(scope))
        if not members or (self._is_object and all(map(_is_running_text, members))):
            return
        if not self._is_object and scope.tag in ("td", "th") and all(map(_is_typed_into, members)):
            cells = self._rows.cells((each, each["value"]) for each in members)
            yield _Value(group, cells, replace(column, name="value", attribute="value"), is_data=bool(cells))
        elif (
            group.tag in CONTROLS
            or (self._is_object and _is_in_form(members[0]))
            or (self._is_object and group.repeats and _is_composite(group))
        ):
            yield from self._controls_within(group)
        elif group.tag == "img":
            yield from () if self._is_object or group.repeats else self._picture(group, members, scope)
        elif attribute := _value_attribute(members):
            cells = self._rows.cells((each, each[attribute]) for each in members)
            name = naming.name_of(group, members, list(cells.values())) or "date" * (attribute != "content")
            yield _Value(group, cells, replace(column, name=name, attribute=attribute))
        elif not any(each.size for each in members):
            yield from (value for child in group.children for value in self._within(child, scope))
        elif group.tag == "label" or (group is not scope and self._is_action(group)):
            yield _Value(group, {}, column, is_data=False)
            yield from self._controls_within(group)
        elif (group.repeats and group is not scope) or (_is_one_value(members) and not self._holds_more(members)):
            yield self._text_value(group, members, column, (each.text(is_data) for each in members))
        else:
            loose = self._text_value(group, members, column, map(_loose_text, members))
            is_template = _is_constant(loose.cells) or all(map(naming.are_lead_ins, members))
            if loose.cells and (not (is_template or self._is_object) or group.tag in HEADINGS):
                yield loose
            yield from (value for child in group.children for value in self._within(child, scope))

    def _picture(self, group: Group, members: list[Element], scope: Group) -> Iterator[_Value]:
        """A row's own picture, or else the words for an icon that is all of its cell, such as a tick."""
        attribute = "data-src" if all(each["data-src"] for each in members) else "src"
        sources = self._rows.cells((each, each[attribute]) for each in members)
        words = self._rows.cells((each, each["alt"]) for each in members if not naming.link_at(each))
        if len(set(sources.values())) > MOST * self._rows.count:
            yield _Value(group, sources, PageColumn("image", group.selector(scope), attribute))
        elif words and not any(each.size for each in scope.members):
            yield _Value(group, words, PageColumn("icon", group.selector(scope), "alt"))

    def _holds_more(self, members: list[Element]) -> bool:
        """Whether a control, a time, a labelled value or a list is within them."""
        inside = (each for member in members for each in shown(member) if each is not member)
        return any(
            not self._is_unread(each) or _value_attribute([each]) or each["itemprop"] or _is_control(each)
            for each in inside
        )

    def _text_value(self, group: Group, members: list[Element], column: PageColumn, texts: Iterable[str]) -> _Value:
        cells = self._rows.cells((each, text.strip(" |·•,\u2014")) for each, text in zip(members, texts, strict=True))
        units = [COUNT.fullmatch(text) for text in cells.values()]
        words = {label_key(unit[2]) for unit in units if unit}
        is_count = bool(units) and all(units) and len({word[:4] for word in words}) == 1 and "_" not in max(words)
        unit = max(words) if is_count and len(max(words)) > 3 else ""
        is_own = naming.link_at(members[0]) in self._own_links
        name = naming.name_of(group, members, list(cells.values()), unit, is_object=self._is_object, is_own_link=is_own)
        return _Value(group, cells, replace(column, name=name, unit=unit if name == unit else ""), is_data=bool(cells))

    def _controls_within(self, group: Group) -> Iterator[_Value]:
        """A form that edits the object shows its values. One that is blank, or that searches, does not."""
        inside = (each for member in group.members for each in member.walk(self._is_unread))
        members = list(filter(_is_control, inside))
        for name in dict.fromkeys(each["name"] for each in members):
            control = next(each for each in members if each["name"] == name)
            form = next((each for each in control.ancestors() if each.tag == "form"), None)
            is_sealed = secret_kind(name) is not None or not re.fullmatch(r"[\w\[\].:$-]+", name)
            if self._is_object and form is not None and _is_filled_in(form) and not is_sealed:
                cells = self._rows.cells(
                    (each, each["value"] or each.text()) for each in members if each["name"] == name
                )
                label = naming.control_label(control, form) or label_key(name)
                yield _Value(group, cells, PageColumn(label, f'{control.tag}[name="{name}"]'))

    def _is_action(self, group: Group) -> bool:
        """Whether all its words are links that each row repeats, such as Edit, or that look like buttons."""
        members = [each for each in group.members if each.size]
        if group.tag != "a":
            worded = [child for child in group.children if any(map(_has_words, child.members))]
            is_only_links = bool(worded) and not any(map(_loose_text, members))
            return _is_one_linked_word(members) or (is_only_links and all(map(self._is_action, worded)))
        texts, urls = Counter(each.text(is_data) for each in members), [each["href"] for each in members]
        if not members or any(re.match(r"\W*\d", text) for text in texts):
            return False
        around = [each for member in members[:1] for each in (member, *list(member.ancestors())[:2])]
        if all(map(_has_token, urls)) or (any(map(_is_button, around)) and max(map(len, texts)) < 25):
            return not any(each.tag in ("td", "th") and _is_button(each) for each in around) or len(texts) == 1
        rows = len(self._rows.cells((each, "x") for each in members))
        is_repeated = rows > 1 and all(count >= rows for count in texts.values())
        return (is_repeated and len(set(urls)) > len(texts)) or (not any(urls) and (is_repeated or self._is_object))


def _is_one_linked_word(members: list[Element]) -> bool:
    """Whether each row has the same word, which links to something of its own in the rows that it applies to."""
    urls = {each["href"] for member in members for each in member.children if each.tag == "a"}
    texts = {each.text(is_data) for each in members}
    return len(urls) > 1 and len(texts) == 1 and members[0].tag in INLINE_TAGS and not re.search(r"\d", min(texts))


def _has_words(element: Element) -> bool:
    return is_data(element) and any(map(str.isalnum, element.text(is_data)))


def _is_running_text(element: Element) -> bool:
    """Whether it is one of several plain paragraphs, and ends as a sentence does."""
    if element.tag not in ("p", "li") or element.attributes or element.parent is None:
        return False
    has_siblings = sum(each.tag in _PROSE and not each.attributes for each in element.parent.children) > 1
    return has_siblings and element.text().endswith((".", "!", "?", "。"))


def _is_in_form(element: Element) -> bool:
    """Whether it is a field of a form, whose words tell how to fill it in. Some sites put a whole page in a form."""
    return element.tag in ("tr", "fieldset", "form") and element.size < 300 * sum(map(_is_control, shown(element)))


def _is_button(element: Element) -> bool:
    named = (name for name in stable_classes(element) if name.rpartition("-")[2] in _BUTTON_WORDS)
    return element["role"] == "button" or any(not name.startswith("has-") for name in named)


def _has_token(url: str) -> bool:
    return "?" in url and any(secret_kind(name) for name, _ in parse_qsl(urlsplit(url).query))


def _is_control(element: Element) -> bool:
    return element.tag in CONTROLS and bool(element["name"]) and element["type"] not in _NOT_VALUES


def _is_typed_into(element: Element) -> bool:
    is_plain = element.tag == "input" and element["type"] not in ("checkbox", "radio")
    return is_plain and _is_control(element) and secret_kind(element["name"]) is None


def _is_filled_in(form: Element) -> bool:
    typed = [each for each in shown(form) if _is_control(each) and each["type"] not in ("checkbox", "radio")]
    filled = sum(any(map(str.isalpha, each["value"] or each.text())) for each in typed)
    return form["method"].lower() == "post" and filled > 0 and 4 * filled >= sum(each.tag != "select" for each in typed)


def _value_attribute(members: list[Element]) -> str:
    """The attribute in which the markup gives the exact value."""
    if all(each["datetime"] for each in members):
        return "datetime"
    if all(naming.is_a_date(each["title"]) and _is_an_age(each.text()) for each in members):
        return "title"
    return "content" if all(each["itemprop"] and each["content"] for each in members) else ""


def _is_an_age(text: str) -> bool:
    """Whether it is short enough for `about 5 minutes`, and is no date itself."""
    return 0 < len(text.split()) <= 5 and not naming.is_a_date(text)


def _loose_text(element: Element) -> str:
    text = " ".join(" ".join(part for part in element.contents if isinstance(part, str)).split())
    return text if any(map(str.isalnum, text)) else ""


def _is_constant(cells: dict[int, str]) -> bool:
    return len(cells) > 1 and len(set(cells.values())) == 1


def _is_composite(group: Group) -> bool:
    return any(sum(bool(_loose_text(each)) for each in shown(member)) > 1 for member in group.members)


def _is_one_value(members: list[Element]) -> bool:
    """Whether their text reads as a whole: a word, a sentence with links in it, or paragraphs."""
    worded = [[child for child in each.children if child.size and is_data(child)] for each in members]
    children = [child for each in worded for child in each]
    if not children or members[0].tag in ("pre", "code"):
        return True
    if all(child.tag in _PROSE for child in children) and any(child.tag in ("p", "pre") for child in children):
        is_written = not any(child["class"] and child.tag == "p" for child in children)
        counts = {len(each) for each in worded}
        is_long = sum(child.size for child in children) > 30 * len(children)
        return is_written and not all(each[0].tag in HEADINGS for each in worded if each) and (counts != {2} or is_long)
    if any(child.tag not in INLINE_TAGS for child in children):
        return False
    loose = [_loose_text(each) for each in members]
    if not any(loose):
        if members[0].tag in HEADINGS and any(child.text() == ":" for child in children):
            return True
        is_plain = all(not child["class"] and not child.children and child.tag != "a" for child in children)
        return all(len(each) <= 1 for each in worded) and (is_plain or members[0].tag == "a")
    if not any(text and each for text, each in zip(loose, worded, strict=True)):
        return True  # A value that is a link in some rows, and plain text in others.
    is_fixture = sum(any(child["class"] for child in each) for each in worded) > MOST * len(members)
    is_template = (len(loose) > 1 and len(set(loose)) == 1 and members[0].tag != "p") or all(
        map(naming.are_lead_ins, members)
    )
    return members[0].tag == "a" or not (is_template or (is_fixture and not any(map(_has_highlight, members))))


def _has_highlight(element: Element) -> bool:
    """Whether its children only mark words within a sentence, as a search marks its hits."""
    runs = [len(part.split()) for part in element.contents if isinstance(part, str) and part.strip()]
    is_marking = all(child.tag != "a" and not child.children for child in element.children)
    return is_marking and len({kind_of(child) for child in element.children}) == 1 and len(runs) > 1 and sum(runs) > 6


def _links_at(group: Group) -> list[Element]:
    return [link for member in group.members if (link := naming.link_at(member))]


def _own_link(rows: Rows, links: list[_Value]) -> _Value | None:
    """The link to the row's own object. It differs in each row, unlike that to an author or a category."""
    here = {url.rstrip("/") for url in rows.page_urls}
    away = [link for link in links if any(url.rstrip("/") not in here for url in link.cells.values())]
    away = [link for link in away if link.is_data or link.column.heading or "?" not in min(link.cells.values())]

    def merit(link: _Value) -> tuple[object, ...]:
        members = link.group.members
        in_heading = any(each.tag in HEADINGS for each in (*list(members[0].ancestors())[:2], *members[0].children))
        has_words = link.is_data and any(each.size for each in members)
        extends = sum(
            all(url.startswith(other.cells.get(row, "?")) for row, url in link.cells.items())
            for other in away
            if other.is_data and other.group.parent is link.group.parent
        )
        return (
            round(len(set(link.cells.values())) / rows.count, 1) >= 0.8,
            has_words,
            in_heading,
            len(set(link.cells.values())),
            extends,
        )

    own = max(away, key=merit, default=None)
    return own if own and len(set(own.cells.values())) >= rows.count / 2 else None


def _drop_repeats(values: list[_Value], rows: Rows) -> None:
    """Mark each value that an earlier one equals in every row, unless it is all that its table cell has."""
    per_heading = Counter(value.column.heading for value in values if value.is_data)
    for index, value in enumerate(values):
        is_telling = not is_a_control(value.column)
        is_telling &= len(set(value.cells.values())) > 1 or any(len(text) > 8 for text in value.cells.values())
        is_alone = value.column.heading and per_heading[value.column.heading] == 1
        if value.is_data and is_telling and not is_alone and not value.column.label:
            same = [each for each in values[:index] if each.is_data and each.cells.items() >= value.cells.items()]
            value.is_data = not any(each.column.name or not value.column.name or each.column.heading for each in same)


def _with_heading(values: list[_Value], heading: str, rows: Rows, *, is_titled: bool) -> list[_Value]:
    """Give a cell's main value its heading's name. It takes all of the cell that no other column does."""
    own = [value for value in values if value.column.heading == heading]
    data = [value for value in own if value.is_data and value.column.name != "image"]
    whole = PageColumn(heading, heading=heading)
    if not data and is_titled and _is_a_clickable_value(heading, rows.scopes[heading].members):
        scope, at = rows.scopes[heading], values.index(own[0]) if own else len(values)
        value = _Value(scope, rows.cells((each, each.text(is_data)) for each in scope.members), whole)
        return [*values[:at], value, *(each for each in values[at:] if each not in own)]
    if not data:
        is_blank = is_titled and not any(each.size for each in rows.scopes[heading].members) and not own
        before = sum(
            list(rows.scopes).index(value.column.heading) < list(rows.scopes).index(heading) for value in values
        )
        return [*values[:before], _Value(rows.scopes[heading], {}, whole, is_data=is_blank), *values[before:]]
    most = max(len(value.cells) for value in data)
    main = next(value for value in data if len(value.cells) > MOST * most)
    name = main.column.name if heading.startswith("column") else heading
    is_exact = main.column.attribute or (main.group.repeats and main.column.selector)
    main.column = replace(main.column, name=name, unit="") if is_exact else replace(whole, name=name)
    for value in data:
        if value is not main and not heading.startswith("column"):
            value.column = replace(value.column, name=f"{heading}_{value.column.name}".rstrip("_"))
            # The main value takes in the cell's loose words, and what other rows have in its place.
            stands_in = not (is_exact or value.column.attribute) and value.cells.keys().isdisjoint(main.cells)
            if stands_in or not value.column.selector:
                values = [each for each in values if each is not value]
    return values


def _is_a_clickable_value(heading: str, cells: list[Element]) -> bool:
    """Whether each cell is one link that says something of its row, as "Enabled" does under "Status"."""
    texts = {label_key(each.text(is_data)) for each in cells} - {""}
    has_one_link = all(sum(part.tag == "a" for part in shown(each)) <= 1 for each in cells)
    is_a_command = heading in texts or heading in _BUTTON_WORDS or not (CHANGING | ASKING).isdisjoint(texts)
    return bool(texts) and has_one_link and not is_a_command


def _addresses(rows: Rows, own: _Value | None, links: list[_Value], values: list[_Value]) -> Iterator[_Value]:
    """The row's own URL, and that of each value which leads somewhere else for each row."""
    if own is None:
        return
    for value in values:
        members = _links_at(value.group) if value.is_data and not value.column.attribute else []
        link = next((each for each in links if members and members[0] in each.group.members), None)
        if link and link is not own and rows.count > 2 and len(set(link.cells.values())) > 0.9 * rows.count:
            is_its_part = any(url.startswith(own.cells.get(row, "?")) for row, url in link.cells.items())
            if not is_its_part and not all(text.isdigit() for text in value.cells.values()):
                yield replace(link, column=replace(link.column, name=f"{value.column.name}_url"), is_data=True)
    yield replace(own, column=replace(own.column, name="url"), is_data=True)


def _ids(rows: Rows, own: _Value | None, values: list[_Value]) -> list[_Value]:
    """Ids that a row holds for scripts and forms, or in its own link, if no column shows them already."""
    found: list[_Value] = []
    for group, column in rows.groups():
        first = group.members[0]
        held = {
            name: name[5:] for name in first.attributes if name.startswith("data-") and _ID_NAME.fullmatch(name[5:])
        }
        if first["type"] == "checkbox" or (first["type"] == "hidden" and _ID_NAME.fullmatch(first["name"])):
            held["value"] = first["name"] if _ID_NAME.fullmatch(first["name"]) else "id"
        for attribute, name in held.items():
            cells = rows.cells((each, each[attribute]) for each in group.members)
            found.append(_Value(group, cells, replace(column, name=label_key(name), attribute=attribute)))
    if own is not None:
        url = urlsplit(next(iter(own.cells.values())))
        parts = {f"?{name}": label_key(name) for name, _ in parse_qsl(url.query)} | {"/-1": "id"}
        if len({part_of_url(each, "/-1") for each in own.cells.values()}) == 1 < rows.count:
            parts["/-2"] = "id"
        for part, name in parts.items():
            cells = {row: part_of_url(each, part) for row, each in own.cells.items()}
            if all(id_kind(text) not in (None, "date") for text in cells.values()):
                column = replace(own.column, name=name if _ID_NAME.fullmatch(name) else "id", url_part=part)
                found.append(_Value(own.group, cells, column))
                break
    kept: list[_Value] = []
    for value in found:
        is_known = any(
            each.is_data
            and sum(text == each.cells.get(row, "").lstrip("#") for row, text in value.cells.items())
            > MOST * rows.count
            for each in (*kept, *(each for each in values if rows.count > 1 and value.column.url_part))
        )
        if len(set(value.cells.values())) > MOST * rows.count and not is_known and not value.group.repeats:
            kept.append(value)
    return kept[:MAX_IDS]


def _finished(values: list[_Value], rows: Rows, most: int, least: int) -> tuple[PageColumn, ...]:
    """The columns under distinct names, then those that only keep something out of another's text."""
    by_selector = {replace(value.column, name=""): value for value in reversed(values) if value.is_data}
    data = [value for value in values if value in by_selector.values()]
    by_fill = sorted(
        data,
        key=lambda value: (value.column.name != "url", not value.column.label, len(value.cells) <= MOST * rows.count),
    )
    names: dict[_Value, str] = {}
    for value in by_fill[:most]:
        names[value] = unused_name(value.column.name, names.values())
    columns = [
        replace(value.column, name=names[value], required=len(value.cells) == rows.count >= least)
        for value in data
        if value in names
    ]
    texts = [value for value in names if not value.column.attribute and not value.column.label]
    holders = {value.group if value.column.selector else rows.scopes[value.column.heading] for value in texts}
    for value in values:
        is_cell = bool(value.column.heading) and not value.column.selector
        is_nested = not holders.isdisjoint(list(value.group.lineage())[1:]) and not value.column.label
        if value not in names and (is_cell or is_nested) and not (value.is_data is False and value.column.attribute):
            columns.append(PageColumn("", value.column.selector, heading=value.column.heading))
    return tuple(dict.fromkeys(columns))
