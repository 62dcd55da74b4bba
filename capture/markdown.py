"""A page's main content, as Markdown or as text."""

import warnings
from typing import Any

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # For its downloader, which we do not use.
    import trafilatura
    from trafilatura.settings import Extractor


def markdown_of(html: str, url: str) -> str:
    """The page's main content, with absolute links. An application's empty shell gives nothing."""
    options = _options(output_format="markdown", url=url, links=True, formatting=True)
    return trafilatura.extract(html, options=options) or ""


def text_of(html: str) -> str:
    """The same content, without links or markup."""
    return trafilatura.extract(html, options=_options(output_format="txt")) or ""


def _options(**form: Any) -> Extractor:
    options = Extractor(recall=True, **form)
    options.min_extracted_size = 25  # By default a short page counts as a failure, and comes back as bare text.
    return options
