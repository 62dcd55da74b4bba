"""An HTML answer: its text, links, tokens, forms and error messages."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urldefrag, urljoin

from trodden.engine.forms import Form, forms_in, is_hidden, words_in
from trodden.engine.jsonpath import Json
from trodden.engine.notices import Notice, notices_in

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_ERRORS = ", ".join(
    [
        *(f"[class*={word}]" for word in ("error", "Error", "invalid", "danger", "negative")),
        "[id*=error]",
        "[role=alert]",
    ]
)
_SUCCESSES = ":is(div, p, li):is(.success, [class*=alert-success], [class*=notice-success]):not(td *)"
_ERROR_WORD = re.compile(r"(?:^|[\s_-])(?:[eE]rror(?:s|list|note|Message)?|invalid|danger|negative)(?:$|[\s_-])")
_GOOD_NEWS = re.compile(r"success|positive|info|notice|updated|confirm")
_LONGEST_MESSAGE = 400
_FURNITURE = "script, style, template, noscript, nav, header, footer, aside, select"


class Link(NamedTuple):
    text: str
    url: str
    rel: str


class Page:
    """An HTML answer: its `url`, `html`, `title`, `text`, `links`, `forms`, and `hidden` and `meta` values by name."""

    def __init__(self, url: str, html: str) -> None:
        self.url, self.html = url, html
        self.data: Json = None
        """What was read from it for its route."""

    @cached_property
    def tree(self) -> "LexborHTMLParser":
        from selectolax.lexbor import LexborHTMLParser  # Here, because a site that speaks only JSON has no need of it.

        return LexborHTMLParser(self.html)

    @cached_property
    def title(self) -> str:
        return words_in(self.tree.css_first("head > title"))

    @cached_property
    def heading(self) -> str:
        return words_in(self.tree.css_first("main h1") or self.tree.css_first("h1")) or self.title

    @cached_property
    def text(self) -> str:
        """What the page says, without its menus."""
        return " ".join(self.phrases)

    @cached_property
    def phrases(self) -> list[str]:
        """Its text, in the pieces that the markup has."""
        copy = self.tree.clone()
        for node in reversed(copy.css(_FURNITURE)):
            node.decompose()
        content = copy.css_first("main") or copy.body
        pieces = content.text(separator="\0").split("\0") if content else []
        return [phrase for piece in pieces if (phrase := " ".join(piece.split()))]

    @cached_property
    def links(self) -> list[Link]:
        return self.links_at("a[href], link[rel~=next]")

    def links_at(self, selector: str, is_wanted: Callable[[Link], object] = lambda link: True) -> list[Link]:
        """The selected links that pass a test, which sees each URL as it is written. Resolving them all is slow."""
        nodes = ((node, node.attrs) for node in self.tree.css(selector))
        written = (
            Link(words_in(node) or own.sget("aria-label"), own.sget("href"), own.sget("rel").lower())
            for node, own in nodes
        )
        return [link._replace(url=url) for link in filter(is_wanted, written) if (url := self.absolute(link.url))]

    @cached_property
    def forms(self) -> list[Form]:
        return [form for form in self.forms_and_dialogs if not form.is_dialog]

    @cached_property
    def forms_and_dialogs(self) -> list[Form]:
        return forms_in(self.tree, self.absolute, self.url)

    @cached_property
    def notices(self) -> list[Notice]:
        """What its scripts tell the person, or else the messages that it shows as a success."""
        scripted = notices_in(node.text() for node in self.tree.css("script:not([src]):not([type*=json])"))
        shown = (words_in(node) for node in self.tree.css(_SUCCESSES) if not is_hidden(node))
        return scripted or [Notice("success", text) for text in shown if " " in text and len(text) <= _LONGEST_MESSAGE]

    @cached_property
    def hidden(self) -> dict[str, str]:
        inputs = (node.attrs for node in reversed(self.tree.css("input[type=hidden][name]")))
        return {each.sget("name"): each.sget("value") for each in inputs}

    @cached_property
    def meta(self) -> dict[str, str]:
        return {node.attrs.sget("name"): node.attrs.sget("content") for node in reversed(self.tree.css("meta[name]"))}

    @cached_property
    def errors(self) -> list[str]:
        """The messages that it shows as errors."""
        found = [each.text for each in self.notices if each.is_error]
        for node in self.tree.css(_ERRORS):
            names = f"{node.attrs.sget('class')} {node.attrs.sget('id')}"
            is_error = _ERROR_WORD.search(names) or (
                node.attrs.sget("role") == "alert" and not _GOOD_NEWS.search(names)
            )
            is_message = node.tag not in ("a", "button", "input", "script", "label") and not node.css_first("input")
            if is_error and is_message and not is_hidden(node) and 0 < len(text := words_in(node)) <= _LONGEST_MESSAGE:
                found.append(text)
        return [text for text in dict.fromkeys(found) if not any(text != other and text in other for other in found)]

    @property
    def asks_for_password(self) -> bool:
        """Whether it has a login form. One that changes a password has two or three such fields."""
        return any(sum(control.type == "password" for control in form.controls) == 1 for form in self.forms)

    def value_named(self, name: str, within: Iterable[str] = ()) -> str | None:
        """A hidden input, a meta tag, or a string that a script or an attribute gives that name.

        A page may have several of one name. `within` names a script's objects that hold the right one, outermost first.
        """
        start = 0
        for holder in within:
            spelled = "[_-]?".join(map(re.escape, holder.split("_")))
            found = re.compile(rf"""{spelled}\\?["']?\]?\s*[:=]\s*[{{\[]""", re.IGNORECASE).search(self.html, start)
            start = found.end() if found else start
        if not start and (value := self.hidden.get(name) or self.meta.get(name)):
            return value
        pattern = re.compile(rf"""(?<!\w){re.escape(name)}\\?["']?\s*[:=]\s*\\?["']([^"'\\]+)""")
        assigned = pattern.search(self.html, start)
        return assigned[1] if assigned else None

    def absolute(self, reference: str) -> str | None:
        """The web address that a reference leads to, without its fragment."""
        with suppress(ValueError):
            url = urldefrag(urljoin(self._base, reference.strip())).url
            return url if url.startswith(("http://", "https://")) else None
        return None

    @cached_property
    def _base(self) -> str:
        base = self.tree.css_first("base[href]")
        return urljoin(self.url, base.attrs.sget("href")) if base else self.url
