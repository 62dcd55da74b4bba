"""The vendors' options. Clients add their own, so unknown ones are ignored. One that cannot be served is refused."""

from functools import cache
from typing import Annotated, Any, get_args, get_origin

from msgspec import Meta, Struct
from msgspec.structs import fields

from trodden.model.errors import BadInput

MAX_URLS = 100

NO_MODEL = "trodden has no language model, so it writes no text of its own"
NO_INDEX = "trodden keeps no index or archive of the web to filter or compare by"
NO_BROWSER = "trodden opens no browser here"


class Unsupported(BadInput):
    code = "unsupported"

    def __init__(self, what: str, reason: str) -> None:
        super().__init__(f"{what} cannot be served: {reason}.")


def unserved(reason: str, *harmless: object) -> Meta:
    """Marks a field that is refused unless it is empty, or has one of the harmless values."""
    return Meta(extra={"reason": reason, "harmless": harmless})


NeedsModel = Annotated[Any, unserved(NO_MODEL)]
NeedsIndex = Annotated[Any, unserved(NO_INDEX)]
NeedsBrowser = Annotated[Any, unserved(NO_BROWSER)]
Count = Annotated[int, Meta(ge=1, le=10**9)]
Depth = Annotated[int, Meta(ge=0, le=10**9)]
Seconds = Annotated[float, Meta(ge=0, le=10**9)]
Query = Annotated[str, Meta(max_length=2000)]
Urls = Annotated[list[str], Meta(min_length=1, max_length=MAX_URLS)]


class Options(Struct, frozen=True, kw_only=True):
    def __post_init__(self) -> None:
        for name, sent_as, rule in _unserved_fields(type(self)):
            if getattr(self, name) not in (None, False, "", [], *rule["harmless"]):
                raise Unsupported(f"The option `{sent_as}`", rule["reason"])


@cache
def _unserved_fields(kind: type[Options]) -> list[tuple[str, str, dict[str, Any]]]:
    annotated = (field for field in fields(kind) if get_origin(field.type) is Annotated)
    return [(field.name, field.encode_name, rule) for field in annotated if (rule := get_args(field.type)[1].extra)]
