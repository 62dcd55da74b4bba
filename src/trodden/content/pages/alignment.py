"""Aligns elements across the rows of a list and the pages of a route, and gives each aligned group a selector."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse, islice
from urllib.parse import parse_qsl, urlsplit

from trodden.content.pages.labels import CONTROLS, label_of
from trodden.content.pages.snapshots import is_data, is_stable, stable_classes
from trodden.content.pages.tree import HEADINGS, Element
from trodden.model.words import split_words, word_set

MOST = 0.6
"""What this share of rows has in one spot is a column of its own, and not one of several tags."""

_ROW_TAGS = frozenset({"li", "article", "tr", "div", "section", "a", "figure", "details", "form", "dt", "p"})
_ITEM_WORDS = word_set("item card entry result row")
_LIST_WORDS = word_set("list grid results items cards")
_NAMING_ATTRIBUTES = ("itemprop", "name", "data-field", "data-label", "data-testid", "data-test")
_PLAIN_VALUE = re.compile(r"[A-Za-z_][A-Za-z_ \[\].-]{0,60}")
_NO_CLASS = ":not([class])"
_ROWS_COMPARED = 12


class Pages:
    """The recorded pages of one layout, with a count of how their classes and ids are used."""

    def __init__(self, roots: Sequence[Element], data_words: Collection[str]) -> None:
        self.roots = roots
        self.data_words = {"-".join(split_words(word)) for word in data_words} - {""}
        """The values in the pages' own paths. A class or a link that has one is about that object."""
        self.uses: Counter[str] = Counter()
        self.spots: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        self._names: dict[Element, list[str]] = {}
        self._traits: dict[Element, list[str]] = {}
        for element in (each for root in roots for each in root.walk(lambda each: not each.hidden)):
            spot = (element.tag, *(kind_of(element.parent) if element.parent else ()))
            for name in self.names(element):
                self.uses[name] += 1
                self.spots[name].add(spot)

    def names(self, element: Element) -> list[str]:
        """Selectors for what the markup calls it: its id, naming attributes and classes."""
        if element not in self._names:
            names = [f"#{element['id']}"] if is_stable(element["id"]) and not _spells_its_id(element) else []
            names += [
                f'[{name}="{element[name]}"]'
                for name in _NAMING_ATTRIBUTES
                if name in element.attributes and _PLAIN_VALUE.fullmatch(element[name])
            ]
            names += [f".{name}" for name in dict.fromkeys(stable_classes(element))]
            self._names[element] = list(filterfalse(self.is_about_the_object, names))
        return self._names[element]

    def is_about_the_object(self, name: str) -> bool:
        if not self.data_words:
            return False
        spelled = f"-{'-'.join(split_words(name))}-"
        return any(f"-{word}-" in spelled for word in self.data_words)

    def is_shown(self, word: str) -> bool:
        """Whether a link has just this text, as one to a user has the user's name."""
        return word in self._link_texts

    @cached_property
    def _link_texts(self) -> set[str]:
        return {each.text() for root in self.roots for each in shown(root) if each.tag == "a"}

    def traits(self, element: Element) -> list[str]:
        """All the selectors that could tell it from its siblings, the most dependable first."""
        if element not in self._traits:
            traits = [*self.names(element), *([] if "class" in element.attributes else [_NO_CLASS])]
            traits += self._link_traits(element)
            for child in element.children[:8]:
                named = [*self.names(child), *self._link_traits(child)]
                traits += [f":has(> {child.tag}{name})" for name in ("", *named)]
            self._traits[element] = list(dict.fromkeys(traits))
        return self._traits[element]

    def _link_traits(self, element: Element) -> Iterator[str]:
        href = element["href"]
        if href.endswith(":"):
            yield f'[href^="{href}"]'
        elif href:
            url = urlsplit(href)
            own = split_words(element.text())
            *before, last = url.path.split("/")
            spelled = [(each, f'[href*="{each}/"]') for each in before[-2:]] + [(last, f'[href$="/{last}"]')]
            for segment, trait in reversed(spelled):
                if (
                    is_stable(segment)
                    and not self.is_about_the_object(segment)
                    and not (self.is_shown(segment) or own == split_words(segment))
                ):
                    yield trait
            yield from (f'[href*="{name}="]' for name, _ in parse_qsl(url.query) if is_stable(name))


@dataclass(eq=False)
class Group:
    """Elements that play the same part, each in its own row or page."""

    pages: Pages = field(repr=False)
    members: list[Element] = field(repr=False)
    step: str = ""
    """Selects them among their parents' children."""
    parent: "Group | None" = field(default=None, repr=False)
    in_row: bool = False
    is_list: bool = False
    repeats: bool = False
    """One parent may have several of them."""
    is_anchor: bool = False
    """The step selects nothing else on the pages."""
    combinator: str = ">"

    @property
    def tag(self) -> str:
        return self.members[0].tag

    @cached_property
    def children(self) -> "list[Group]":
        """Their children, aligned, in the order in which they come."""
        by_tag: dict[str, list[Element]] = defaultdict(list)
        order: dict[Element, int] = {}
        for member in self.members:
            for index, child in enumerate(member.children):
                if child.is_content:
                    by_tag[child.tag].append(child)
                    order[child] = index
        groups = [group for siblings in by_tag.values() for group in self._aligned(siblings)]
        return sorted(groups, key=lambda group: sum(map(order.__getitem__, group.members)) / len(group.members))

    def selector(self, within: "Group | None" = None) -> str:
        """What selects the members when it follows the selector of `within`, or that of the root."""
        steps, group = list[str](), self
        while group is not within and group.parent is not None:
            if group.is_anchor:
                return " ".join([group.step, *steps])
            steps[:0] = [group.combinator, group.step]
            group = group.parent
        return " ".join(steps)

    def lineage(self, within: "Group | None" = None) -> "Iterator[Group]":
        group: Group | None = self
        while group is not None and group is not within:
            yield group
            group = group.parent

    def walk(self) -> "Iterator[Group]":
        yield self
        for child in self.children:
            yield from child.walk()

    def as_rows(self, members: list[Element]) -> "Group":
        """The same group with these members, whose insides are aligned as a row's are."""
        return Group(self.pages, members, self.step, self.parent, in_row=True, is_anchor=self.is_anchor)

    def _aligned(self, siblings: list[Element]) -> "Iterator[Group]":
        lists = [] if self.in_row else list(self._lists(siblings))
        listed = {member for members in lists for member in members}
        parts = [*lists, *self._split([each for each in siblings if each not in listed])]
        for members in parts:
            others = [other for other in parts if other is not members]
            step, names = self._step(members, others, is_list=members[0] in listed)
            own = Counter(name for member in members for name in self.pages.names(member))
            is_anchor = bool(names) and not self.in_row and all(self.pages.uses[name] == own[name] for name in names)
            group = Group(self.pages, members, step, self, self.in_row, False, not _once_each(members), is_anchor)
            group.is_list = members[0] in listed and not _holds_only_lists(group)
            yield group

    def _lists(self, siblings: list[Element]) -> Iterator[list[Element]]:
        """Siblings that are built alike: all of them, or else those that share a class."""
        if siblings[0].tag not in _ROW_TAGS:
            return
        left = siblings
        counts = Counter(name for each in siblings for name in stable_classes(each))
        shared = [name for name, count in counts.most_common(4) if count > 1 or len(siblings) == 1]
        is_uniform = siblings[0].tag in ("li", "tr", "dt", "article")
        for name in ["*"] * is_uniform + shared + [""]:
            members = [each for each in left if name == "*" or name in (stable_classes(each) or [""])]
            if name == "*" and _alternate(members):
                continue
            if _are_rows([each for each in members if each.size]):
                yield members
                left = [each for each in left if each not in members]

    def _split(self, siblings: list[Element]) -> Iterator[list[Element]]:
        """Divide siblings of one tag into those that play one part each."""
        for family in _families(siblings, self.pages):
            if not self.in_row and _are_one_list_in_parts(family):
                yield family
                continue
            while not _once_each(family) and (column := self._carve(family)):
                yield column
                family = [each for each in family if each not in column]
            if _once_each(family) or _are_several_of_a_kind(family):
                yield family
                continue
            by_position: dict[int, list[Element]] = defaultdict(list)
            for each in family:
                by_position[_position(each)].append(each)
            yield from by_position.values()

    def _carve(self, family: list[Element]) -> list[Element]:
        """The members with some trait that most parents have once."""
        if family[0].tag in ("td", "th") and not any(map(self.pages.names, family)):
            return []
        having: dict[str, list[Element]] = defaultdict(list)
        for each in family:
            for trait in self.pages.traits(each):
                having[trait].append(each)
        parents = len({each.parent for each in family})
        columns = {
            trait: members
            for trait, members in having.items()
            if len(members) >= MOST * parents and _once_each(members) and _says_more_than_a_tag(trait, family)
        }
        best = max(columns, key=lambda trait: (-_rank(trait), len(columns[trait])), default=None)
        return columns[best] if best else []

    def _step(self, members: list[Element], others: list[list[Element]], *, is_list: bool) -> tuple[str, list[str]]:
        """A selector that takes the members and none of the others, with the names that it rests on."""
        tag, traits = members[0].tag, self.pages.traits
        if is_list and not others and tag in ("li", "tr", "dt", "article"):
            return tag, []
        shared = _common(map(self.pages.names, members))
        foreign = {name for other in others for each in other for name in self.pages.names(each)}
        if own := [name for name in shared if name not in foreign]:
            if not own[0].startswith("."):
                return own[0] if own[0].startswith("#") else tag + own[0], own[:1]
            # Any class may turn out to be a state, such as `open`, so a second one stands by.
            plain = [name for name in own if not any(name.startswith(f"{base}-") for base in own)]
            names = sorted(plain, key=lambda name: len(self.pages.spots[name]))[:2]
            return tag + (names[0] if len(names) == 1 else f":is({', '.join(names)})"), names
        if not others:
            return tag, []
        is_placed = len({_position(each) for each in members}) == 1
        mine, step = _common(map(traits, members)), tag + "".join(shared[:1])
        held = {trait for each in members for trait in traits(each)}
        for other in others:
            theirs = {trait for each in other for trait in traits(each)}
            telling = [trait for trait in mine if trait not in theirs]
            telling += [_negated(trait) for trait in _common(map(traits, other)) if trait not in held]
            if is_placed and (not telling or (tag in ("td", "th") and not shared)):
                return f"{tag}:nth-of-type({_position(members[0])})", []
            if not any(trait in step for trait in telling):
                step += min(telling, key=_rank, default="")
        return step, []


def kind_of(element: Element) -> tuple[str, ...]:
    return element.tag, *stable_classes(element)[:1]


def shown(element: Element) -> Iterator[Element]:
    """It and what is within it, without menus, buttons and hidden parts."""
    return element.walk(is_data)


def heading_row(table: Element) -> Element | None:
    """The row that names a table's columns, if it has one."""
    rows = [row for section in table.children if section.tag != "tfoot" for row in section.children if row.tag == "tr"]
    in_head = [row for row in rows if row.parent and row.parent.tag == "thead"]
    head = max(in_head or rows[:1], key=lambda row: len(row.children), default=None)
    if head is None or len(head.children) < 2:
        return None
    is_bold = all(
        cell.tag == "th" or [each.tag for each in cell.children] in (["b"], ["strong"]) for cell in head.children
    )
    return head if in_head or is_bold else None


def _spells_its_id(element: Element) -> bool:
    """Whether it is a headline whose id was made of its words, and so differs on each object's page."""
    return element.tag == "h1" and "".join(split_words(element["id"])) == "".join(split_words(element.text()))


def _negated(trait: str) -> str:
    return "[class]" if trait == _NO_CLASS else f":not({trait})"


def _rank(trait: str) -> int:
    kinds = (trait == _NO_CLASS, trait.startswith((":not", "[class]")), "[href" in trait, ":has" in trait)
    return 1 if kinds[0] else max((rank for rank, fits in enumerate(kinds, 1) if fits), default=0)


def _common(traits: Iterable[list[str]]) -> list[str]:
    first, *rest = traits
    return [trait for trait in first if all(trait in each for each in rest)]


def _once_each(members: list[Element]) -> bool:
    return len({each.parent for each in members}) == len(members)


def _position(element: Element) -> int:
    siblings = element.parent.children if element.parent else [element]
    return 1 + sum(each.tag == element.tag for each in siblings[: siblings.index(element)])


def _families(siblings: list[Element], pages: Pages) -> list[list[Element]]:
    """Siblings that are joined by shared names. Those with no name are one family, and so are a row's cells."""
    if siblings and siblings[0].tag in ("td", "th") and not all(map(pages.names, siblings)):
        return [siblings]
    families: list[tuple[set[str], list[Element]]] = []
    for each in siblings:
        names = set(pages.names(each)) or {""}
        joined = [family for family in families if family[0] & names]
        families = [family for family in families if not family[0] & names]
        members = [member for _, family in joined for member in family]
        families.append((names.union(*(family for family, _ in joined)), [*members, each]))
    return [members for _, members in families]


def _link_kind(element: Element) -> tuple[object, ...] | None:
    link = element if element.tag == "a" else next((each for each in element.children if each.tag == "a"), None)
    if link is None:
        return None
    url = urlsplit(link["href"])
    return url.scheme, url.path.rstrip("/").rpartition("/")[0], *sorted(name for name, _ in parse_qsl(url.query))


def _says_more_than_a_tag(trait: str, family: list[Element]) -> bool:
    """`tag-ferry` does not make a column of one among a post's tags, though it be the only post."""
    kinds = {_link_kind(each) for each in family}
    return None in kinds or len(kinds) > 1 or trait.startswith(("[href$", ":has"))


def _are_several_of_a_kind(family: list[Element]) -> bool:
    if family[0].tag in ("td", "th"):
        return False
    kinds: dict[Element | None, list[object]] = defaultdict(list)
    for each in family:
        kinds[each.parent].append(_link_kind(each))
    if len({len(each) for each in kinds.values()}) > 1 or family[0].tag == "li":
        return True
    if all(len(set(each)) == 1 and each[0] is not None for each in kinds.values()):
        return True
    return all(each.tag == "span" and each["class"] and not each.children for each in family)


def _are_one_list_in_parts(family: list[Element]) -> bool:
    """Whether siblings hold rows of one kind, as where a list has a heading for each day."""
    if family[0].tag not in ("ul", "ol", "dl") or len({each["class"] for each in family}) > 1:
        return False
    first, *others = map(_shape, family)
    return len(first) > 3 and all(2 * len(first & other) >= len(first | other) for other in others)


def _shape(element: Element) -> set[tuple[str, ...]]:
    return {kind_of(each) for each in islice(shown(element), 1, 200)}


def _alternate(members: list[Element]) -> bool:
    """Whether each record takes several rows, of which a class marks the first."""
    first = kind_of(members[0])
    leading = [each for each in members if kind_of(each) == first]
    rest = [each for each in members if kind_of(each) != first and each.size]
    if len(first) < 2 or len(leading) < 2 or not len(leading) <= len(rest) <= 3 * len(leading):
        return False
    return 2 * len(_shape(leading[0]) & _shape(rest[0])) < len(_shape(leading[0]) | _shape(rest[0]))


def _are_rows(items: list[Element]) -> bool:
    if not items or any(each.tag == "h1" for each in shown(items[0])):
        return False
    sample = [list(islice(shown(item), 200)) for item in items[:_ROWS_COMPARED]]
    if 2 * sum(
        any(map(label_of, (item, *item.children[:1]))) and _values(parts) < 4
        for item, parts in zip(items, sample, strict=False)
    ) > len(sample):
        return False
    if _are_parts_of_a_form([parts for parts in sample if parts[0].parent is items[0].parent]):
        return False
    linked = 2 * sum(any("/" in each["href"] for each in parts) for parts in sample) > len(sample)
    first, holder = items[0], items[0].parent or items[0]
    is_called_item = bool(first.words & _ITEM_WORDS and holder.words & _LIST_WORDS)
    if _once_each(items):
        has_linked_heading = any(
            each.tag in HEADINGS and any("/" in link["href"] for link in shown(each)) for each in sample[0]
        )
        is_item = first.tag in ("li", "article") or bool(first.words & _ITEM_WORDS)
        return (is_called_item and linked) or (is_item and has_linked_heading) or (first.tag in ("li", "dt") and linked)
    if first.tag in ("li", "dt"):
        return linked or (
            first.tag == "li" and bool(holder["id"] or holder["class"] or first["class"] or first.children)
        )
    if first.tag == "p" and not (linked and first["class"]):
        return False
    has_several_values = 2 * sum(_values(parts) > 1 for parts in sample) > len(sample)
    is_crowd = len(items) > 2 * len({each.parent for each in items})
    if not has_several_values and not (linked and (is_crowd or is_called_item) and "button" not in first.words):
        return False
    shapes = [_shape(item) for item in items[:_ROWS_COMPARED]]
    counts = Counter(kind for shape in shapes for kind in shape)
    usual = {kind for kind, count in counts.items() if 2 * count > len(shapes)}
    alike = sum(2 * len(shape & usual) >= len(shape | usual) for shape in shapes)
    return 3 * alike > 2 * len(shapes) or is_called_item


def _are_parts_of_a_form(items: list[list[Element]]) -> bool:
    """Rows may each have the same controls, whereas a form's parts have controls of their own."""
    controls = [[each for each in parts if each.tag in CONTROLS and each["name"]] for parts in items]
    names = {frozenset(re.sub(r"\d+", "", each["name"]) for each in own) for own in controls}
    is_typed_into = any(each["type"] not in ("hidden", "checkbox") for own in controls for each in own)
    return len(names) > max(len(items) // 2, 1) and (is_typed_into or len(names) > 2)


def _values(parts: list[Element]) -> int:
    return sum(any(isinstance(text, str) and text.strip() for text in each.contents) for each in parts)


def _holds_only_lists(group: Group) -> bool:
    """Whether alike elements are columns or sections, which hold little but lists of their own."""
    listed, pending = 0, list(group.children)
    while pending:
        inner = pending.pop()
        if inner.tag == "table" and any(map(heading_row, inner.members)):
            if len({head.text() for head in map(heading_row, inner.members) if head}) > 1:
                return True  # Tables with other columns are no parts of rows.
            listed += sum(each.size for each in inner.members)
        elif not inner.is_list:
            pending += inner.children
        elif inner.repeats and inner.tag != "a":
            listed += sum(each.size for each in inner.members)
    return 3 * listed > 2 * sum(each.size for each in group.members)
