"""watch and watches."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from time import sleep

import click
from msgspec.structs import asdict

from trodden.cli import output
from trodden.cli.executing import account_option, param_option, read_inputs, schedule_options, timeout_option
from trodden.cli.progress import progress
from trodden.cli.rows import max_pages_option, where_option
from trodden.engine.exact import to_json
from trodden.model.errors import BadInput, Conflict
from trodden.replay.call import CallOptions
from trodden.service.principals import Principal
from trodden.service.watches import keeping
from trodden.service.watches.checking import check_subject, check_watch
from trodden.service.watches.keeping import WatchView
from trodden.service.watches.model import Report, Subject
from trodden.sites.formatting import local_time
from trodden.store.workspace import Workspace, open_workspace


@click.command()
@click.argument("read", metavar="ROUTE|TASK")
@click.option("--url", default="", help="A page on the task's site.")
@param_option
@where_option
@click.option("--select", multiple=True, metavar="FIELDS", help="Watch only these, e.g. id,title.")
@click.option("--ignore", multiple=True, metavar="FIELDS", help="Changes in these are no news.")
@click.option("--key", multiple=True, metavar="FIELDS", help="What tells rows apart. By default it is found.")
@schedule_options
@max_pages_option
@account_option
@timeout_option
@output.json_option
def watch(
    read: str,
    url: str,
    params: tuple[str, ...],
    where: tuple[str, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    key: tuple[str, ...],
    every: str,
    name: str,
    webhook: str,
    max_pages: int | None,
    account: str,
    timeout: float,
    as_json: bool,
) -> None:
    """Report the rows that were added, changed and removed since the last time. With no change it prints nothing.

    \b
      trodden watch shop.example/list_orders --where status=open
      trodden watch "open orders" --url shop.example --every 10m --save orders
    """
    is_task = bool(url) or " " in read.strip()
    subject = Subject(
        route="" if is_task else read,
        task=read if is_task else "",
        url=url,
        inputs=read_inputs(params),
        where=where,
        select=select,
        key=_fields(key),
        ignore=_fields(ignore),
        account=account,
    )
    options = CallOptions(timeout=timeout, max_pages=max_pages, import_cookies=True, may_browse=False)
    follow(subject, options, every=every, name=name, webhook=webhook, as_json=as_json)


@click.command()
@click.argument("name", required=False)
@click.option("--check", is_flag=True, help="Check NAME now.")
@click.option("--remove", is_flag=True, help="Remove NAME, with all that it remembers.")
@click.option("--limit", type=click.IntRange(0, 100), default=10, show_default=True, help="How many reports to show.")
@output.json_option
def watches(name: str | None, check: bool, remove: bool, limit: int, as_json: bool) -> None:
    """List the watches, or show the latest reports of the one with that NAME or id."""
    workspace = open_workspace()
    if not name:
        if check or remove:
            raise BadInput("Name the watch. `trodden watches` lists them.")
        _print_watches(keeping.list_watches(workspace), as_json=as_json)
    elif remove:
        removed = keeping.remove_watch(workspace, name)
        output.print_json(removed) if as_json else output.say(f"Removed {removed.name or removed.id}.")
    elif check:
        _finish(check_watch(Principal(workspace), name), as_json=as_json)
    else:
        _print_history(workspace, name, limit, as_json=as_json)


def follow(subject: Subject, options: CallOptions, *, every: str, name: str, webhook: str, as_json: bool) -> None:
    """Check once, check until Ctrl-C, or save the watch."""
    workspace = open_workspace()
    if webhook and not name:
        raise BadInput("--webhook is for a saved watch. Add --save NAME and --every.")
    if name:
        saved = keeping.save_watch(Principal(workspace), name, subject, every, webhook)
        output.print_json(saved) if as_json else output.say(f"Saved {name}: {saved.title}, every {every}.")
        output.note(f"`trodden serve` or a fleet checks it, and `trodden watches {name}` shows what changed.")
    elif every:
        with suppress(KeyboardInterrupt):
            _repeat(workspace, subject, options, keeping.read_duration(every), as_json=as_json)
    else:
        _finish(_check(workspace, subject, options), as_json=as_json)


def _repeat(workspace: Workspace, subject: Subject, options: CallOptions, seconds: float, *, as_json: bool) -> None:
    """A failure is told, and the next check is made all the same. As JSON, each report with news is a line."""
    while True:
        with suppress(Conflict):  # Whoever checked it meanwhile has told the changes.
            report = _check(workspace, subject, options)
            if as_json and (report.first or report.error or not report.is_empty):
                output.print_json_line(report)
            elif not as_json:
                _print_report(report, is_dated=True)
        sleep(seconds)


def _check(workspace: Workspace, subject: Subject, options: CallOptions) -> Report:
    with progress(on_terminal_only=True) as status:  # cron mails whatever is printed.
        status("Waiting for the site")
        counting = replace(options, on_page=lambda pages, rows: status(f"Page {pages:,}, {rows:,} rows"))
        return check_subject(workspace, subject, counting)


def _finish(report: Report, *, as_json: bool) -> None:
    output.print_json(report) if as_json else _print_report(report)
    click.get_current_context().exit(
        2 if report.error and report.error.code == "input_required" else bool(report.error)
    )


def _print_report(report: Report, *, is_dated: bool = False) -> None:
    date = f"{local_time(report.at)}  " * is_dated
    if report.error:
        output.note(f"{date}Failed: {report.error.message}")
    elif report.first:
        output.note(f"{date}{report.summary.capitalize()}. The next check reports what has changed.")
    elif not report.is_empty:
        output.say("\n".join([date + report.summary, *_lines(report)]))
    for warning in report.warnings if report.first or not report.is_empty else ():
        output.note(warning)


def _lines(report: Report) -> Iterator[str]:
    yield from (f"+ {to_json(row)}" for row in report.added)
    for row in report.changed:
        yield f"~ {to_json(row.key)}"
        for name, each in row.fields.items():
            for line in each.changed_lines() or [f"{to_json(each.before)} -> {to_json(each.after)}"]:
                yield f"    {name}: {line}"
    yield from (f"- {to_json(row)}" for row in report.removed)


def _print_watches(views: list[WatchView], *, as_json: bool) -> None:
    if as_json:
        output.print_json(views)
    elif views:
        output.print_table(("watch", "site", "what", "rows", "checked", "changed", "next", "problem"), map(_row, views))
    else:
        output.note("Nothing is watched. `trodden watch ROUTE` starts.")


def _row(view: WatchView) -> tuple[object, ...]:
    times = map(local_time, (view.checked_at, view.changed_at, view.due_at))
    problem = view.error.code if view.error else view.webhook_error
    return view.name or view.id, view.site, view.title, view.rows, *times, problem


def _print_history(workspace: Workspace, name: str, limit: int, *, as_json: bool) -> None:
    view, reports = keeping.show_watch(workspace, name), keeping.reports_of(workspace, name, limit)
    if as_json:
        return output.print_json(asdict(view) | {"reports": reports, "public_key": workspace.public_key})
    _print_watches([view], as_json=False)
    for report in reports:
        detail = [report.error.message] if report.error else _lines(report)
        output.say("\n".join([f"\n{local_time(report.at)}  {report.summary}", *detail]))
    return None


def _fields(options: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, (name.strip() for text in options for name in text.split(","))))
