"""Names for lists and values, from what the markup calls them."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache

from inflection import pluralize

from trodden.content.pages.tree import HEADINGS, Element
from trodden.model.words import split_words, word_set

MAX_NAME_WORDS = 4

# What style sheets and their frameworks say about looks, layout and state. None of it says what a value is.
_PRESENTATION = word_set("""
    active align alt attached auto badge bar base basic between bg big black block blue body bold border bordered
    borderless bottom box break btn button card cards cell celled center centered clear clearfix col collapse cols
    column columns compact container content contents current danger dark default disabled display divided divider eight
    element eleven ellipsis end entry even fade fill first fit five fixed flex float fluid font foot footer four full
    gap gray green grey grid group half has head header hover hoverable icon info inline inner is italic item items js
    justify large last layout leading left lg light line link links list main md media medium middle mini mobile module
    mono muted nine no none normal not nowrap odd one only orange outer outline overflow padded page panel pill pointer
    primary pull purple red relative relaxed responsive right rounded row rows secondary section segment selected
    semibold seven shadow show single six sixteen sm small sortable space span stackable start stretch striped strong
    style styles success table tbody td ten text th three tiny top tr trailing truncate twelve two ui underline
    unstackable unstyled uppercase very view warning white wide widget wrap wrapper xl xs yellow
""")
FIELD_NOUNS = word_set("""
    address age amount author availability brand category comments company count country date description duration email
    excerpt label location message name number owner phone price quantity rating score size sku state status stock
    subtitle summary tag time title total type user version votes
""")
_NAMING_ATTRIBUTES = ("itemprop", "data-field", "data-label", "data-testid", "data-test")
_MODULE_HASH = re.compile(r"_{2,3}(?=[\w-]*[A-Z\d])[\w-]{5}$")
_MEANINGFUL_CLASS = re.compile(r"(?!(?:[a-z]{1,2}|css|jsx)-)[A-Za-z_-]{3,40}")


def key_for(label: str) -> str:
    """`Unit price:` gives `unit_price`."""
    return "_".join(re.findall(r"[^\W_]+", label.lower())[:MAX_NAME_WORDS])[:40]


def unused(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


@lru_cache(maxsize=4096)
def class_names(classes: str) -> tuple[str, ...]:
    """What each class says once its presentation is taken out: `ui flex-item-title tw-mt-2` gives `title`."""
    plain = (_MODULE_HASH.sub("", name).partition("--")[0] for name in classes.split())
    meanings = (
        [word for word in split_words(name) if word not in _PRESENTATION and len(word) > 1]
        for name in plain
        if _MEANINGFUL_CLASS.fullmatch(name)
    )
    return tuple("_".join(words[-MAX_NAME_WORDS:]) for words in meanings if words)


def stated_name(element: Element) -> str:
    """The name of a value, where an attribute gives it or a class ends in a well-known one."""
    for attribute in _NAMING_ATTRIBUTES:
        if words := [word for word in split_words(element[attribute]) if not word.isdigit()]:
            return "_".join(words[-MAX_NAME_WORDS:])
    for name in class_names(element["class"]):
        if nouns := [word for word in name.split("_") if word in FIELD_NOUNS]:
            return "_".join(nouns[-2:])
    return "title" if element.tag in HEADINGS else ""


def list_name(holder: Element, item: Element | None) -> str:
    """`issues` for `<div id="issue-list">`, and `products` for a list of `<li class="product-card">`."""
    near = [element for element in (holder, *holder.ancestors()) if element.tag != "body"][:4]
    names = [
        *class_names(holder["id"]),
        *(class_names(item["class"]) if item else ()),
        *(name for element in near for name in _collection_names(element)),
    ]
    return pluralize(names[0]) if names else "items"


def _collection_names(element: Element) -> Iterator[str]:
    """Of what is around a list, only a plural or a name such as `issue-list` says what is in it."""
    for spelled in (element["id"], *reversed(element["class"].split())):
        for name in class_names(spelled):
            if name.endswith("s") or spelled.lower().endswith(("list", "table", "grid")):
                yield name
