"""Names a page's values by what the page says of them. Classes come last, and only if they are well-known nouns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlsplit

from trodden.content.names import singular
from trodden.content.pages.alignment import MOST, Group, shown
from trodden.content.pages.snapshots import is_data, is_stable
from trodden.content.pages.tree import HEADINGS, Element
from trodden.engine.wrapper import label_key
from trodden.model.words import split_words, word_set

FIELD_NOUNS = word_set("""
    address age amount author availability brand category comment comments company count country date description
    duration email excerpt label location message name number organization owner phone price priority quantity rating
    score size sku state status stock subject subtitle summary surname tag time title total type user username version
    votes
""")
_LONGEST_LEAD_IN = 3
_STATING_ATTRIBUTES = ("itemprop", "data-field", "data-label", "data-testid", "data-test")
_RELATIONS = word_set("author tag category license")
_CLOCK = r"\d\d?:\d\d[\d:.]*(?: ?[AaPp][Mm])?(?: ?(?:[A-Z]{1,4}|[-+][\d:]+))?"
_VALUE_KINDS = {
    "number": re.compile(r"#\d+"),
    "price": re.compile(r"[$€£¥₹] ?\d[\d.,]*|\d[\d., ]* ?[$€£¥₹]"),
    "email": re.compile(r"[^@\s]+@[^@\s]+\.\w+"),
    "percent": re.compile(r"\d[\d.,]* ?%"),
    "date": re.compile(
        rf"(?:{_CLOCK},? )?(?:\w+, )?(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{{4}}"
        rf"|(?:\d\d?\.? [^\W\d]{{3,9}}\.?|[^\W\d]{{3,9}}\.? \d\d?,) \d{{4}})(?:(?:,? |T){_CLOCK})?"
    ),
}


def name_of(
    group: Group,
    members: Sequence[Element],
    texts: Sequence[str],
    unit: str = "",
    *,
    is_object: bool = False,
    is_own_link: bool = False,
) -> str:
    """The name of the value that the members hold, or nothing if the page does not say."""
    around = list(_wrappers(members[0]))
    if stated := next(filter(None, map(_stated_name, around)), ""):
        return stated
    if is_object and any(is_the_headline(each) for each in around):
        return "heading"
    is_a_heading = any(each.tag in HEADINGS for each in around)
    if is_a_heading and not is_object:
        return "title"
    lead_in = _usual([_lead_in(member) for member in members], len({each.parent for each in members}))
    kind = next((name for name, pattern in _VALUE_KINDS.items() if texts and all(map(pattern.fullmatch, texts))), "")
    has_words = any(map(str.isalpha, "".join(texts)))
    noun = _class_noun(around, is_object=is_object) if kind != "date" else ""
    # `Summary` in `<div class="summary"><h3>` heads a section, and is not itself the summary.
    is_a_section = is_a_heading and len(set(texts)) == 1
    names = (
        _icon_label(members[0]),
        unit,
        kind if kind == "number" else "",
        _caption(members) if is_object else "",
        "" if kind == "date" else "title" * has_words if is_own_link else _link_name(group, members),
        lead_in if len(lead_in) > 2 else "",
        kind if kind != "date" else "",
        "" if is_object and is_a_section and (texts[1:] or len(texts[0].split()) < 3) else noun,
        lead_in,
        "" if is_object and is_a_heading else kind,
    )
    return next(filter(None, names), "")


def is_a_date(text: str) -> bool:
    return _VALUE_KINDS["date"].fullmatch(text) is not None


def last_resort(group: Group) -> str:
    """A name for a column that nothing names."""
    icons = [each for each in group.members[0].children if not each.size]
    return _class_noun(icons) or ("link" if link_at(group.members[0]) else "text")


def control_label(control: Element, form: Element) -> str:
    labels = (each for each in shown(form) if each.tag == "label")
    own = (each for each in labels if each["for"] == control["id"] != "" or each in control.ancestors())
    label = next(own, None) if control["type"] != "radio" else None
    text = label.text(lambda each: is_data(each) and each.tag not in ("select", "textarea")) if label else ""
    is_a_hint = text.endswith(".") and len(_words(text)) > _LONGEST_LEAD_IN
    return "" if is_a_hint else label_key(text.partition("(")[0])


def link_at(element: Element) -> Element | None:
    """The link whose text the element's text is."""
    worded = element
    while worded.tag != "a" and len(inner := [each for each in worded.children if each.size]) == 1:
        worded = inner[0]
    inside = worded if worded.tag == "a" and worded.size == element.size else None
    return inside or next((each for each in _wrappers(element) if each.tag == "a"), None)


def are_lead_ins(element: Element) -> bool:
    """Whether its loose words only introduce its children, as in `opened <time> by <a>`."""
    parts = [each for each in element.contents if (each.size if isinstance(each, Element) else _words(each))]
    if element.tag in HEADINGS or element.tag == "a":
        return False
    return all(
        len(_words(part)) <= _LONGEST_LEAD_IN and index + 1 < len(parts) and not re.search(r"\d", part)
        for index, part in enumerate(parts)
        if isinstance(part, str)
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _wrappers(element: Element) -> Iterator[Element]:
    """It, and the elements around it that say nothing else."""
    yield element
    for above in element.ancestors():
        if above.size != element.size or above.parent is None or above.tag in ("li", "tr", "td", "article"):
            return
        yield above


def is_the_headline(element: Element) -> bool:
    """Whether it is an `h1`, or else the first `h2` of a content that has none."""
    if element.tag != "h2":
        return element.tag == "h1"
    *_, root = element.ancestors()
    headings = [each for each in shown(root) if each.tag in ("h1", "h2") and each.size]
    return headings[:1] == [element] and all(each.tag == "h2" for each in headings)


def _caption(members: Sequence[Element]) -> str:
    """The heading or the bold line above a value that is all of its section, if that is the name of a field."""
    outer = list(_wrappers(members[0]))[-1]
    worded = [each for each in outer.parent.children if each.size and is_data(each)] if outer.parent else []
    if len(worded) < 2 or worded[-1] is not outer or outer.parent is None:
        return ""
    above = worded[-2]
    is_set_off = above.tag in HEADINGS - {"h1"} or [each.tag for each in above.children] in (["b"], ["strong"])
    key = label_key(above.text(is_data))
    return key if is_set_off and (key in FIELD_NOUNS or key in outer.parent.words) else ""


def _usual(names: Sequence[str], among: int) -> str:
    [(name, count)] = Counter(filter(None, names)).most_common(1) or [("", 0)]
    return name if count >= MOST * among else ""


def _stated_name(element: Element) -> str:
    values = (element[name] for name in _STATING_ATTRIBUTES if "itemscope" not in element.attributes)
    return "_".join([word for word in split_words(next(filter(None, values), "")) if not word.isdigit()][-4:])


def _lead_in(element: Element) -> str:
    outer = list(_wrappers(element))[-1]
    if outer.parent is None:
        return ""
    before = outer.parent.contents[: outer.parent.contents.index(outer)]
    part = next((each for each in reversed(before) if (each.size if isinstance(each, Element) else _words(each))), None)
    is_lead_in = isinstance(part, str) and len(_words(part)) <= _LONGEST_LEAD_IN and not re.search(r"\d", part)
    return label_key(part) if isinstance(part, str) and is_lead_in and outer.parent.tag not in HEADINGS else ""


def _icon_label(element: Element) -> str:
    """The label of the icon beside a count, as in `<i aria-label="Stars"></i> 12`."""
    outer = list(_wrappers(element))[-1]
    icons = (each for each in outer.walk() if not each.size and each.tag != "img")
    label = next(filter(None, (each["aria-label"] or each["title"] for each in icons)), "")
    return label_key(label) if element.text()[:1].isdigit() and len(_words(label)) <= 2 else ""


def _link_name(group: Group, members: Sequence[Element]) -> str:
    """What a link says of its text: `milestone` for `/milestone/2`, and `language` for `?language=Python`."""
    links = [(link, link.text(is_data)) for member in members if (link := link_at(member)) and link["href"]]
    if len(links) < MOST * len(members) or not links:
        return ""
    first = links[0][0]
    if first["href"].endswith(":"):
        return "email" if first["href"] == "mailto:" else "phone"
    if relation := next((word for word in first["rel"].split() if word in _RELATIONS), ""):
        return relation
    texts = {text for _, text in links}
    if all("://" in text for text in texts):
        return "url"
    values: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for link, text in links:
        for name, value in parse_qsl(urlsplit(link["href"]).query):
            values[name].add((text, value))
    for name, pairs in values.items():
        is_spelled = all(value == text or (len(values) == 1 and value == text.lower()) for text, value in pairs)
        follows_text = len(pairs) == len(texts) == len({value for _, value in pairs})
        is_alone = len(values) == 1 and all(value.isdigit() for _, value in pairs)
        if (
            len(name) > 2
            and not "".join(texts).isdigit()
            and (is_spelled or (follows_text and len(texts) > 1) or is_alone)
        ):
            return label_key(name).removesuffix("_id")
    name = "" if values else _usual([_path_name(link["href"], text, group) for link, text in links], len(links))
    return name if group.repeats or "".join(texts).isdigit() else singular(name)


def _path_name(url: str, text: str, group: Group) -> str:
    *_, before, last = ["", "", *urlsplit(url).path.strip("/").split("/")]
    if text.isdigit() and is_stable(last):
        return label_key(last)
    is_named = (re.search(r"\d", last) and not text.isdigit()) or split_words(last) == split_words(text)
    is_data_too = group.pages.is_about_the_object(before) or group.pages.is_shown(before)
    return label_key(before) if is_named and is_stable(before) and len(before) > 2 and not is_data_too else ""


def _class_noun(elements: Sequence[Element], *, is_object: bool = False) -> str:
    nouns = (word for each in elements for word in split_words(each["class"]) if word in FIELD_NOUNS)
    telling = [noun for noun in dict.fromkeys(nouns) if not (is_object and noun in ("label", "title", "comment"))]
    return min(telling, key=lambda noun: noun in ("label", "comment"), default="")
