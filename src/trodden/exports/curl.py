"""A route as a curl line, with `YOUR_…` wherever a secret or a missing input goes."""

from trodden.engine.binding import bind
from trodden.engine.encoding import encode
from trodden.engine.jsonpath import JsonPath, last_key
from trodden.model.route import Route
from trodden.model.site import SiteMap
from trodden.model.words import split_words
from trodden.replay.preview import curl_line
from trodden.replay.transport import with_user_agent


def as_curl(site: SiteMap, route: Route) -> str:
    """Write the request that `execute` would send, given no input. The vault is not opened."""
    draft = bind(site.recipes[route.id], {})
    for each in draft.open_inputs("caller", "fetched", "current", "form", "secret"):
        if len(each.slot) > 1:
            draft.filled[each.slot] = (each.secret.prefix if each.secret else "") + _placeholder(each.slot)
    return curl_line(with_user_agent(encode(draft.recipe, draft.values())))


def _placeholder(slot: JsonPath) -> str:
    """Plain letters, so that it looks the same in a URL, a header and a body."""
    return "_".join(["YOUR", *(word.upper() for word in split_words(last_key(slot) or "value") if word.isascii())])
