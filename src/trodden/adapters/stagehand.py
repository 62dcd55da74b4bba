"""Stagehand's `extract`, without a model where trodden has the answer."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from pydantic import BaseModel, ValidationError
from stagehand import ExtractResult, Stagehand

from trodden.content.terms import terms_of
from trodden.engine.jsonpath import EACH_ITEM, Json, leaves
from trodden.engine.rows import as_number
from trodden.model.errors import TroddenError
from trodden.replay.call import CallOptions
from trodden.service.web.reading import Reader
from trodden.service.web.schemas import fill_schema
from trodden.store.workspace import open_store

ACTION_ID = "trodden"
_PLAIN_TERMS = frozenset(terms_of("extract page"))
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")
_NO_USAGE = {"cache": {"status": "DISABLED"}, "usage": {}}


async def extract[Model: BaseModel](
    stagehand: Stagehand, instruction: str, schema: type[Model], **options: Any
) -> ExtractResult[Model]:
    """As `stagehand.extract`, which it falls back on. Where trodden answered, `metadata.action_id` is "trodden"."""
    page = options.get("page") or await stagehand.browser.context.active_page()
    if page and not any(options.get(name) for name in ("locator", "ignore_locators", "screenshot")):
        data = await asyncio.to_thread(_read, await page.url(), instruction, schema)
        if data and _is_shown(data.model_dump(mode="json"), str(await page.evaluate("document.body.innerText"))):
            return ExtractResult.model_validate({"data": data, "metadata": {"action_id": ACTION_ID, **_NO_USAGE}})
    return await stagehand.extract(instruction, schema, **options)


def _read[Model: BaseModel](url: str, instruction: str, schema: type[Model]) -> Model | None:
    """The schema filled from the page's data, if the words ask for no more than that: not "the cheapest", or "3"."""
    wanted = schema.model_json_schema()
    try:
        with closing(open_store()) as store:
            document = Reader(store.workspace(), CallOptions()).read(url)
        data, missing = fill_schema(wanted, document.data)
        names = " ".join([*_names_in(wanted), *document.routes])
        asked = " ".join([instruction, *_descriptions_in(wanted)])
        if missing or re.search(r"\d", asked) or set(terms_of(asked)) - _PLAIN_TERMS - set(terms_of(names)):
            return None
        is_a_list = any(EACH_ITEM in path for path, _ in leaves(data))
        return None if is_a_list and document.warnings else schema.model_validate(data)
    except (TroddenError, ValidationError):
        return None


def _is_shown(data: Json, text: str) -> bool:
    """Whether the browser shows every value. It may be signed in as another, or have been clicked since it loaded."""
    words, numbers = " ".join(text.casefold().split()), {as_number(each) for each in _NUMBER.findall(text)}
    values = [value for _, value in leaves(data)]
    return bool(values) and all(
        " ".join(value.casefold().split()) in words if isinstance(value, str) else as_number(value) in numbers - {None}
        for value in values
    )


def _names_in(schema: dict[str, Json]) -> Iterator[str]:
    return (value for path, value in leaves(schema) if path[-1] == "title" and isinstance(value, str))


def _descriptions_in(schema: dict[str, Json]) -> Iterator[str]:
    return (value for path, value in leaves(schema) if path[-1] == "description" and isinstance(value, str))
