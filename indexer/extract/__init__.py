"""A capture reduces to evidence, in two passes: the first notes what was sent, the second where it had come from."""

from collections import Counter
from collections.abc import Callable, Iterable

from trodden.content.triage import triage
from trodden.indexer.extract.visit import Visit
from trodden.model.evidence import Extraction
from trodden.model.exchange import Exchange, header
from trodden.model.scripts import ScriptFindings
from trodden.model.urls import origin_of, site_of


def extract(exchanges: Iterable[Exchange], read_script: Callable[[bytes], ScriptFindings]) -> Extraction:
    """`exchanges` is gone through twice, so that no answer need be held in memory."""
    visits: dict[str, Visit] = {}
    left_out: Counter[str] = Counter()
    total = 0
    for number, exchange in enumerate(exchanges):
        verdict = triage(exchange)
        site = _site(exchange, is_page=verdict.role == "page")
        if site not in visits:
            visits[site] = Visit(site, read_script)
        visits[site].note_request(number, exchange, verdict.role)
        if verdict.role == "left_out":
            left_out[verdict.reason] += 1
        total += 1

    owners = {number: visit for visit in visits.values() for number in visit.awaited}
    for number, exchange in enumerate(exchanges):
        if number in owners:
            owners[number].note_answer(number, exchange)

    outcomes = [visit.conclude(left_out) for visit in visits.values()]
    learned = [outcome for outcome in outcomes if outcome is not None]
    return Extraction(
        sites={outcome.site: outcome.evidence for outcome in learned},
        visitors=[visitor for outcome in learned for visitor in outcome.visitors],
        used=total - left_out.total(),
        left_out=dict(left_out),
    )


def _site(exchange: Exchange, *, is_page: bool) -> str:
    """The host of the page that made the call, or else the request's own."""
    pages = () if is_page else (exchange.page_url, header(exchange.request_headers, "referer"))
    return site_of(next(filter(_is_web_address, pages), exchange.url))


def _is_web_address(url: str) -> bool:
    try:
        return bool(origin_of(url))
    except ValueError:
        return False
