"""A page's main content as Markdown."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # For its downloader, which we do not use.
    import trafilatura
    from trafilatura.settings import Extractor


def markdown_of(html: str, url: str) -> str:
    """Links are made absolute. A page with no main content, such as an application's empty shell, gives nothing."""
    options = Extractor(output_format="markdown", url=url, links=True, formatting=True, recall=True)
    options.min_extracted_size = 25  # By default a short page counts as a failure, and comes back as bare text.
    return trafilatura.extract(html, options=options) or ""
