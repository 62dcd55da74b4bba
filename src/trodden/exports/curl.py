"""A route as a curl line, with `YOUR_…` wherever a secret or a missing input goes."""

from trodden.model.route import Route, Slot
from trodden.model.site import SiteMap
from trodden.model.words import split_words
from trodden.replay.asking.encoding import encode
from trodden.replay.asking.fields import key_of
from trodden.replay.asking.settling import put, settle
from trodden.replay.asking.ties import Ties
from trodden.replay.wire.curl import curl_line


def as_curl(site: SiteMap, route: Route) -> str:
    """The request that `execute` would send, given no input. The vault is not opened."""
    settled = settle(route, Ties(site, route), {})
    values = settled.values
    for slot in settled.missing:
        values = put(values, slot, _placeholder(slot))
    for credential in route.credentials:
        values = put(values, credential.slot, credential.prefix + _placeholder(credential.slot))
    return curl_line(encode(route, values))


def _placeholder(slot: Slot) -> str:
    """Plain letters, so that it looks the same in a URL, a header and a body."""
    return "_".join(["YOUR", *(word.upper() for word in split_words(key_of(slot) or "value") if word.isascii())])
