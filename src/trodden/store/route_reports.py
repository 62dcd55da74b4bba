"""The reports that this store's registry holds on its routes."""

from typing import NamedTuple

from trodden.model.errors import Conflict, NotAllowed
from trodden.model.publishing import Category, ReportState
from trodden.store.rows import Table
from trodden.store.workspace import Store

ROUTE_REPORTS = Table("registry_report", ("workspace", "host", "publisher", "route", "category", "signer"))

MOST_FROM_A_SENDER = 10_000


class KeptReport(NamedTuple):
    workspace: str
    host: str
    publisher: str
    route: str
    category: Category
    signer: str
    site: str
    sender: str
    fingerprint: str
    state: ReportState
    signed_at: float
    received_at: float


def keep_report(store: Store, report: KeptReport) -> None:
    """Keep it in place of its signer's last on that fault. The same again changes nothing."""
    key = {name: getattr(report, name) for name in ROUTE_REPORTS.key if name != "workspace"}
    with store.transaction(lock="registry") as db:
        last = max((row["signed_at"] for row in db.select(ROUTE_REPORTS, **key)), default=None)
        [sent] = db.values("SELECT count(*) FROM registry_report WHERE sender = ?", report.sender)
        if last is None and sent >= MOST_FROM_A_SENDER:
            raise NotAllowed(f"The registry keeps {MOST_FROM_A_SENDER:,} reports from one workspace, and no more.")
        if last is not None and report.signed_at < last:
            raise Conflict("The registry has a later report on this from you. Check the clock.")
        if report.signed_at != last:
            db.delete(ROUTE_REPORTS, **key)
            db.insert(ROUTE_REPORTS, report._asdict())


def reports_on(store: Store, host: str, publisher: str) -> list[KeptReport]:
    with store.reading() as db:
        return [KeptReport(**row) for row in db.select(ROUTE_REPORTS, host=host, publisher=publisher)]
