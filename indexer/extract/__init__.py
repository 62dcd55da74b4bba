"""A capture reduces to evidence, in two passes: the first notes what was sent, the second where it had come from."""

from collections import Counter
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from trodden.content.triage import normalised, triage
from trodden.engine.http import header
from trodden.indexer.extract.visit import Outcome, Visit
from trodden.model.evidence import Extraction
from trodden.model.exchange import Exchange
from trodden.model.scripts import ScriptFindings
from trodden.model.urls import is_web_url, site_of


def extract(exchanges: Iterable[Exchange], read_script: Callable[[bytes], ScriptFindings]) -> Extraction:
    """`exchanges` is gone through twice, so that no answer need be held in memory."""
    visits: dict[str, Visit] = {}
    left_out: Counter[str] = Counter()
    missing_bodies: Counter[str] = Counter()
    total, may_be_sanitized, shows_credentials = 0, False, False
    for number, exchange in enumerate(normalised(exchanges)):
        verdict = triage(exchange)
        site = _site(exchange, is_page=verdict.role == "page")
        if site not in visits:
            visits[site] = Visit(site, read_script)
        visits[site].note_request(number, exchange, verdict.role)
        if verdict.role == "left_out":
            left_out[verdict.reason] += 1
        elif exchange.truncated and verdict.role != "socket":
            missing_bodies[site] += 1
        may_be_sanitized = may_be_sanitized or exchange.may_be_sanitized
        shows_credentials = shows_credentials or _shows_credentials(exchange)
        total += 1

    owners = {number: visit for visit in visits.values() for number in visit.awaited}
    for number, exchange in enumerate(normalised(exchanges)):
        if number in owners:
            owners[number].note_answer(number, exchange)

    outcomes = [visit.conclude(left_out) for visit in visits.values()]
    learned = [outcome for outcome in outcomes if outcome is not None]
    return Extraction(
        sites={
            outcome.site: replace(
                outcome.evidence,
                sanitized=not shows_credentials and (may_be_sanitized or _signed_in_for_nothing(outcome)),
                shows_credentials=shows_credentials,
            )
            for outcome in learned
        },
        visitors=[visitor for outcome in learned for visitor in outcome.visitors],
        used=total - left_out.total(),
        left_out=dict(left_out),
        missing_bodies=dict(missing_bodies),
    )


def _shows_credentials(exchange: Exchange) -> bool:
    sent = (header(exchange.request_headers, name) for name in ("cookie", "authorization"))
    return any(sent) or bool(header(exchange.response_headers, "set-cookie"))


def _signed_in_for_nothing(outcome: Outcome) -> bool:
    """Whether a password was sent, and yet no call carried a token in some other place."""
    kinds = {secret.kind for visitor in outcome.visitors for secret in visitor.secrets}
    return "password" in kinds and "token" not in kinds


def _site(exchange: Exchange, *, is_page: bool) -> str:
    """The host of the page that made the call, or else the request's own."""
    pages = () if is_page else (exchange.page_url, exchange.referer)
    return site_of(next(filter(is_web_url, pages), exchange.url))
