"""Getting the rows that a watch compares: all of them, or none."""

from collections.abc import Iterator
from dataclasses import replace

from trodden.engine.formats import flatten
from trodden.engine.jsonpath import Json
from trodden.model.errors import BadInput
from trodden.replay.call import Call, CallOptions, row_query
from trodden.replay.result import Result
from trodden.replay.verify import Verdict, verify
from trodden.service.calls import stream
from trodden.service.watches.changes import compare
from trodden.service.watches.model import Failure, Snapshot, Subject, Watch
from trodden.sites.catalog import find_route, find_site
from trodden.store import watches
from trodden.store.workspace import Workspace

_NOT_LEARNED = "No learned route answers the task, so nothing shows that the list is whole. Learn the site first."


def fetch_rows(workspace: Workspace, watch: Watch, options: CallOptions) -> tuple[Snapshot | Failure, tuple[str, ...]]:
    """The whole list or why it could not be had, and any warnings. Raises BadInput for what cannot be sent."""
    subject = watch.subject
    options = replace(options, account=subject.account, max_age=0)
    if subject.verify:
        verdicts = verify(workspace, find_site(workspace, subject.verify), options)
        return Snapshot([row for verdict in verdicts for row in _faults(verdict)], ""), ()
    call = Call(
        route=find_route(workspace, f"{watch.site}/{subject.route}") if subject.route else None,
        task=subject.task,
        url=subject.url,
        inputs=subject.inputs,
        options=replace(options, rows=row_query(subject.where), select=subject.select),
    )
    result = stream(workspace, call).gathered()
    if _may_have_skipped(workspace, watch, result):
        result = stream(workspace, call).gathered()
    if result.error:
        return Failure(result.error.code, result.error.message), ()
    if not result.route:
        return Failure("incomplete", _NOT_LEARNED), ()
    _check_fields(subject, result.data)
    return Snapshot(result.data, result.route), result.warnings


def _may_have_skipped(workspace: Workspace, watch: Watch, result: Result) -> bool:
    """A row that moves up while the pages are turned is on none of them, and would be reported as removed."""
    if result.error or not result.pages or result.pages.fetched < 2:
        return False
    before, subject = watches.load_snapshot(workspace, watch.id, Snapshot), watch.subject
    return bool(before and compare(before.rows, result.data, key=subject.key, ignored=subject.ignore).removed)


def _faults(verdict: Verdict) -> Iterator[Json]:
    """A row for each thing that is wrong, so that it is reported once when it breaks and once when it is mended."""
    problems = (*([verdict.error.code] if verdict.error else []), *verdict.drift)
    return ({"route": verdict.name, "problem": problem} for problem in problems)


def _check_fields(subject: Subject, rows: list[Json]) -> None:
    fields = {name: None for row in rows for name in flatten(row)}
    if fields and (unknown := next((name for name in subject.key if name not in fields), None)):
        raise BadInput(f"The rows have no field {unknown}. They have: {', '.join(fields)}.")
