"""The examples in the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def at(shop, text):
    return text.replace("https://shop.example", shop.url).replace("shop.example", shop.site)


def example(page, heading, shop, language="python"):
    """The one example in that language under the heading, pointed at the shop."""
    section = (DOCS / page).read_text().partition(f"# {heading}\n")[2].partition("\n## ")[0]
    [code] = re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
    return at(shop, code)
