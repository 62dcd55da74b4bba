"""Reads an HTML page as data: its records, fields, links, forms and embedded state.

`tree` copies the markup once and tells content from menus and dialogs. The other modules each read one thing.
"""

from indexer.pages.forms import declared_forms
from indexer.pages.literals import jsonp_payload
from indexer.pages.page import Form, FormField, Link, Page
from indexer.pages.reading import read_page

__all__ = ["Form", "FormField", "Link", "Page", "declared_forms", "jsonp_payload", "read_page"]
