"""Taking signed reports on this registry's routes, and adding them up."""

import time
from collections import defaultdict
from collections.abc import Iterator

from trodden.model.errors import BadInput, NotAllowed, NotFound
from trodden.model.publishing import Category, SignedReport
from trodden.sharing.registry.entries import Entry
from trodden.sharing.registry.fingerprints import fingerprints_in
from trodden.sharing.registry.listings import Fault
from trodden.sharing.registry.reading import is_signed_by
from trodden.store import registry as registry_store
from trodden.store.route_reports import KeptReport, keep_report, reports_on
from trodden.store.workspace import Store, Workspace


def take_report(sender: Workspace, signed: SignedReport) -> None:
    """Keep a report on a route of a manifest that the sender may see."""
    report, store = signed.report, sender.store
    if not is_signed_by(report.signer, report.message(), signed.signature):
        raise BadInput("The report's signature is not its signer's.")
    # Publishers who learned the same routes have the same manifest, and the same fault.
    versions = registry_store.visible_versions(store, sender.name, host=report.site, digest=report.digest)
    if not versions:
        raise NotFound(
            "The registry no longer has that version of the site. Pull it again, and see if the fault stays."
        )
    fingerprints = {"": report.digest} | fingerprints_in(registry_store.open_version(store, versions[0]).manifest)
    if report.route not in fingerprints:
        raise NotFound("That version of the site has no such route.")
    if report.state == "acknowledged" and all(version.publisher != report.signer for version in versions):
        raise NotAllowed("Only a route's publisher can acknowledge a report.")
    for version in versions:
        kept = KeptReport(
            workspace=version.workspace,
            host=version.host,
            publisher=version.publisher,
            route=report.route,
            category=report.category,
            signer=report.signer,
            site=version.site,
            sender=sender.name,
            fingerprint=fingerprints[report.route],
            state=report.state,
            signed_at=report.signed_at,
            received_at=time.time(),
        )
        keep_report(store, kept)


def faults_of(store: Store, entry: Entry) -> Iterator[Fault]:
    """The faults of the routes as they are now. A publisher's answer holds until the next report comes."""
    publisher, current = entry.listing.publisher, {"": entry.listing.digest} | entry.fingerprints
    signatures = {route.id: route.signature for route in entry.site_map.routes}
    by_fault = defaultdict[tuple[str, Category], list[KeptReport]](list)
    for report in reports_on(store, entry.version.host, publisher):
        if report.fingerprint == current.get(report.route) and (report.state == "open" or report.signer == publisher):
            by_fault[report.route, report.category].append(report)
    for (route, category), reports in by_fault.items():
        if times := [report.received_at for report in reports if report.state == "open"]:
            yield Fault(
                publisher=publisher,
                route=route,
                signature=signatures.get(route, ""),
                category=category,
                state=max(reports, key=lambda report: report.received_at).state,
                reporters=len(times),
                reported_at=max(times),
            )
