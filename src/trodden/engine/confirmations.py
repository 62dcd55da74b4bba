"""What a page tells the person after a write. A site may lead to the same page whether or not the write was made."""

import re
import zlib
from collections.abc import Collection

from trodden.engine.forms import is_hidden, words_in
from trodden.engine.page import Page

SILENCE = 0
"""Stands among the digests for a page that had no message."""

_MESSAGE_NAMES = ("alert", "aviso", "flash", "hinweis", "meldung", "mensaje", "message", "msg", "notice", "toast")
_MESSAGES = ":is(div, p, li, section):is({}, [role=status], [role=alert]):not(td *, article *, nav *, dialog *)".format(
    ", ".join(f"[class*={word}], [id*={word}]" for word in _MESSAGE_NAMES)
)
_IS_NAMED_SO = re.compile(rf"(?:^|\s)(?:{'|'.join(_MESSAGE_NAMES)})(?:e?s|-\w+)?(?:$|\s)")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*')|[\u00ab\u201c\u201e\u300c].*?[\u00bb\u201c\u201d\u300d]""")
_MOST_MESSAGES = 2
"""More than these are the page's data, as in a chat."""
_LONGEST_MESSAGE_TEXT = 300


def confirmations(page: Page, *, is_the_answer: bool) -> list[str]:
    """Its messages. A page that a write answers with, and that has nothing but a few words, is one itself."""
    nodes = (
        node
        for node in page.tree.css(_MESSAGES)
        if "role" in node.attrs or _IS_NAMED_SO.search(f"{node.attrs.sget('class')} {node.attrs.sget('id')}")
    )
    texts = {text for node in nodes if not is_hidden(node) and 0 < len(text := words_in(node)) <= _LONGEST_MESSAGE_TEXT}
    innermost = sorted(text for text in texts if not any(text != other and other in text for other in texts))
    if innermost or not is_the_answer:
        return innermost if len(innermost) <= _MOST_MESSAGES else []
    text = " ".join(each for each in page.phrases if each != page.heading)
    has_more = page.tree.css_first(":is(form, table, dl, li):not(nav *, header *, footer *, aside *)")
    return [text] if text and not has_more and len(text) <= _LONGEST_MESSAGE_TEXT else []


def digest_of(message: str, sent: Collection[str]) -> int:
    """A digest of a message without what is data in it: the sent values, quotations, numbers and names.

    It is too short to give the words away.
    """
    for value in sorted((each for each in sent if 0 < len(each) <= len(message)), key=len, reverse=True):
        message = re.sub(rf"(?<![a-z]){re.escape(value)}(?![a-z])", " ", message, flags=re.IGNORECASE)
    tokens = (each.strip(".,:;!?()") for each in _QUOTED.sub(" ", message).split())
    words = [
        word
        for each in tokens
        if not re.search(r"[@/_]|[A-Za-z]\W?\d|\d[A-Za-z]", each)
        for word in re.findall(r"[^\W\d]+", each)
    ]
    own = [word for word in words if not word[0].isupper()] or words
    return zlib.crc32(" ".join(own).encode()) % 0xFFFF + 1
