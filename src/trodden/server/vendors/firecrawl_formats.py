"""A document in the formats that a Firecrawl request names."""

from typing import Annotated, Any

from msgspec import Struct, field
from selectolax.lexbor import LexborHTMLParser

from trodden.engine.jsonpath import Json
from trodden.server.vendors.options import (
    NO_BROWSER,
    NO_MODEL,
    NeedsBrowser,
    NeedsIndex,
    NeedsModel,
    Options,
    Unsupported,
    unserved,
)
from trodden.service.web.documents import Document
from trodden.service.web.schemas import fill_schema

_SERVED = ("markdown", "html", "rawHtml", "links", "json")

Tags = Annotated[Any, unserved("the main content is found without selectors")]


class Format(Struct, frozen=True):
    type: str
    schema: dict[str, Json] | None = None
    prompt: str | None = None


class ScrapeOptions(Options, frozen=True, rename="camel"):
    """`maxAge` is ignored. Clients send four hours unasked, and every answer is fresh."""

    formats: tuple[str | Format, ...] = ("markdown",)
    only_main_content: bool = True
    actions: NeedsBrowser = None
    mobile: NeedsBrowser = None
    profile: NeedsBrowser = None
    min_age: NeedsIndex = None
    lockdown: NeedsIndex = None
    check_prompt_injection: NeedsModel = None
    redact_pii: NeedsModel = field(default=None, name="redactPII")
    include_tags: Tags = None
    exclude_tags: Tags = None
    headers: Annotated[Any, unserved("logins come from trodden's vault", {})] = None
    location: Annotated[Any, unserved("requests come from the daemon's own address")] = None
    proxy: Annotated[Any, unserved("trodden never evades a bot challenge", "auto", "basic")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for each in self._formats:
            if each.type not in _SERVED:
                raise Unsupported(
                    "That format", f"{NO_BROWSER}, and has no language model. It serves {', '.join(_SERVED)}"
                )
            if each.type == "json" and each.prompt and not each.schema:
                raise Unsupported("Extraction by `prompt` alone", f"{NO_MODEL}. Give a `schema`")

    def render(self, document: Document, source_url: str) -> dict[str, Json]:
        rendered: dict[str, Json] = {}
        warnings = list(document.warnings)
        for each in self._formats:
            rendered[each.type], notes = self._in_format(document, each)
            warnings += notes
        meta = document.page.meta if document.page else {}
        about = {"title": document.title, "description": meta.get("description"), "statusCode": document.status}
        metadata = {"sourceURL": source_url, "url": document.url, **about}
        return rendered | {"metadata": metadata, "warning": " ".join(warnings) or None}

    @property
    def _formats(self) -> list[Format]:
        return [Format(each) if isinstance(each, str) else each for each in self.formats or ("markdown",)]

    def _in_format(self, document: Document, wanted: Format) -> tuple[Json, list[str]]:
        if wanted.type == "markdown":
            return document.markdown, [] if self.only_main_content else ["`markdown` has only the main content."]
        if wanted.type == "json":
            value, missing = fill_schema(wanted.schema, document.data) if wanted.schema else (document.data, [])
            notes = ["The `prompt` was not used: fields are matched by name."] if wanted.prompt else []
            return value, notes + ([f"The data has no single value for {', '.join(missing)}."] if missing else [])
        notes = [f"`{wanted.type}` is of the page before its scripts run."] if document.routes else []
        if document.page is None:
            return None, [f"The answer is not a page, so it has no `{wanted.type}`."]
        if wanted.type == "links":
            return list(dict.fromkeys(link.url for link in document.page.links if link.is_anchor)), notes
        return document.html if wanted.type == "rawHtml" else _without_scripts(document.html), notes


def _without_scripts(html: str) -> str:
    tree = LexborHTMLParser(html)
    tree.strip_tags(["head", "noscript", "script", "style"])
    return tree.html or ""
