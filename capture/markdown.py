"""A page's main content as Markdown."""

import trafilatura


def markdown_of(html: str, url: str) -> str:
    """Links are made absolute. A page with no main content, such as an application's empty shell, gives nothing."""
    return (
        trafilatura.extract(
            html, url, output_format="markdown", include_links=True, include_formatting=True, favor_recall=True
        )
        or ""
    )
