"""Reads an HTML page as data: its records, fields, links, forms and embedded state.

`tree` copies the markup once and tells content from menus and dialogs. The other modules each read one thing.
"""

from trodden.content.pages.forms import declared_form
from trodden.content.pages.fragments import fragment_in
from trodden.content.pages.literals import jsonp_payload
from trodden.content.pages.page import Link, Page
from trodden.content.pages.reading import read_page

__all__ = ["Link", "Page", "declared_form", "fragment_in", "jsonp_payload", "read_page"]
