"""Checking a watch: fetch, compare, remember, and tell the webhook."""

import time

from msgspec.structs import asdict, replace

from trodden.config import logs
from trodden.engine.formats import flatten
from trodden.model.errors import Conflict, TroddenError
from trodden.replay.call import CallOptions
from trodden.replay.transport import DirectTransport
from trodden.service.principals import Principal
from trodden.service.runs.transports import BoundedTransport
from trodden.service.watches.changes import compare
from trodden.service.watches.fetching import fetch_rows
from trodden.service.watches.keeping import find, keep, load, new_watch, pinned
from trodden.service.watches.model import Failure, Report, Snapshot, Subject, Watch
from trodden.service.watches.webhook import deliver
from trodden.store import runs, watches
from trodden.store.network_rules import NetworkRules, load_rules
from trodden.store.workspace import Workspace
from trodden.workers.queue.jobs import Job

_OVER_QUOTA = Failure("quota_exceeded", "This month's quota is used up. `trodden keys quota` raises it.")
_STARTED_AGAIN = "Another route answers the task now, with other fields. The watch starts again from its rows."


def check_subject(workspace: Workspace, subject: Subject, options: CallOptions | None = None) -> Report:
    """Compare a subject's rows with those of the last time that this was called for it.

    Raises BadInput for what cannot be sent. Whatever the site does ends in a report.
    """
    site, subject = pinned(workspace, subject)
    watch = _unsaved(workspace, site, subject)
    fetched, warnings = fetch_rows(workspace, watch or new_watch(site, subject), options or CallOptions())
    with workspace.transaction():
        if watch is None and _unsaved(workspace, site, subject) is None:
            keep(workspace, watch := new_watch(site, subject))
        return _enter(workspace, watch, fetched, warnings)


def check_watch(principal: Principal, reference: str) -> Report:
    """Check a watch now, by its name or id."""
    return _check(principal.workspace, find(principal.workspace, reference), principal.policy.rules)


def check_due_watch(job: Job) -> None:
    """The job that a sweep queues for a saved watch."""
    watch = load(job.workspace, job.subject)
    if watch and watch.due_at is not None and watch.due_at <= time.time():
        _check(job.workspace, watch, load_rules(job.workspace.store))


def _unsaved(workspace: Workspace, site: str, subject: Subject) -> Watch | None:
    known = watches.load_watches(workspace, Watch)
    return next((each for each in known if (each.name, each.site, each.subject) == ("", site, subject)), None)


def _check(workspace: Workspace, watch: Watch, rules: NetworkRules) -> Report:
    options = _within(watch.rules, rules)
    fetched, warnings = _fetch_unattended(workspace, watch, options)
    report = _enter(workspace, watch, fetched, warnings)
    if watch.webhook:
        deliver(workspace, watch, options)
    return report


def _within(*all_rules: NetworkRules) -> CallOptions:
    transport = BoundedTransport(DirectTransport(), [rules.only_sites for rules in all_rules if rules.only_sites])
    return CallOptions(public_only=any(rules.public_only for rules in all_rules), may_browse=False, transport=transport)


def _fetch_unattended(
    workspace: Workspace, watch: Watch, options: CallOptions
) -> tuple[Snapshot | Failure, tuple[str, ...]]:
    """Nobody is there to read an exception, so it is a failure like any other."""
    if runs.usage_of(workspace).remaining == 0:
        return _OVER_QUOTA, ()
    try:
        fetched, warnings = fetch_rows(workspace, watch, options)
    except TroddenError as error:
        return Failure(error.code, str(error)), ()
    except Exception as error:
        logs.failure("watch failed", error, watch=watch.id)
        return Failure("failed", "trodden met a fault of its own. Its log says where."), ()
    if isinstance(fetched, Snapshot):
        runs.count_call(workspace, rendered=False)
    return fetched, warnings


def _enter(workspace: Workspace, begun: Watch | None, fetched: Snapshot | Failure, warnings: tuple[str, ...]) -> Report:
    """Commit the rows, their report and the next check's time together, so that a change is told exactly once."""
    with workspace.transaction():
        watch = load(workspace, begun.id) if begun else None
        if not (watch and begun and watch.checks == begun.checks):
            raise Conflict("The watch was checked or removed by someone else meanwhile. `trodden watches` shows it.")
        report = Report(watch=watch.id, number=watch.checks + 1, at=time.time(), warnings=warnings)
        if isinstance(fetched, Failure):
            report = replace(report, error=fetched)
        else:
            report = _compared(watch.subject, watches.load_snapshot(workspace, watch.id, Snapshot), fetched, report)
            watches.save_snapshot(workspace, watch.id, fetched, site=watch.site)
        # A site that is down all night is news when it fails and when it is back, and not in between.
        if not report.is_empty or _code(report.error) != _code(watch.error):
            watches.add_report(
                workspace, watch.id, report.number, report, site=watch.site, to_deliver=bool(watch.webhook)
            )
        keep(workspace, _after(watch, report))
    return report


def _compared(subject: Subject, before: Snapshot | None, now: Snapshot, report: Report) -> Report:
    report = replace(report, rows=len(now.rows))
    if subject.verify:
        changes = compare(before.rows if before else [], now.rows, key=("route", "problem"))
    elif before is None:
        return replace(report, first=True)
    elif before.route != now.route and _fields(before) != _fields(now):
        return replace(report, first=True, warnings=(*report.warnings, _STARTED_AGAIN))
    else:
        changes = compare(before.rows, now.rows, key=subject.key, ignored=subject.ignore)
    return replace(report, **asdict(changes))


def _fields(snapshot: Snapshot) -> set[str]:
    return {name for row in snapshot.rows for name in flatten(row)}


def _code(error: Failure | None) -> str:
    return error.code if error else ""


def _after(watch: Watch, report: Report) -> Watch:
    return replace(
        watch,
        checks=report.number,
        checked_at=report.at,
        changed_at=watch.changed_at if report.is_empty else report.at,
        due_at=watch.every_seconds and report.at + watch.every_seconds,
        rows=watch.rows if report.error else report.rows,
        error=report.error,
    )
