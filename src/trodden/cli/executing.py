"""execute, verify, feedback and receipts."""

import base64
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from trodden.cli import output
from trodden.cli.rows import max_pages_option, row_options, run_call
from trodden.engine.exact import as_text
from trodden.engine.formats import Format
from trodden.engine.jsonpath import Json
from trodden.model.encoding import decode_json
from trodden.model.errors import BadInput, TooLarge
from trodden.model.exchange import MAX_BODY_BYTES
from trodden.model.urls import site_of
from trodden.replay import verify as verification
from trodden.replay.call import DEFAULT_TIMEOUT, Call, CallOptions
from trodden.replay.receipts import give_feedback
from trodden.replay.result import Result
from trodden.sites import catalog
from trodden.store import receipts as receipt_store
from trodden.store.workspace import open_workspace

_EXIT_CODES = {"succeeded": 0, "dry_run": 0, "input_required": 2, "approval_required": 2}

account_option = click.option("--account", default="", metavar="NAME", help="Which of the site's accounts to use.")
param_option = click.option(
    "-p", "--param", "params", multiple=True, metavar="NAME=VALUE", help="An input. NAME:=JSON gives it as JSON."
)
timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="SECONDS",
    help="For a whole call.",
)


def schedule_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that repeat a check, which the command gets as `every`, `name` and `webhook`."""
    every = click.option("--every", default="", metavar="TIME", help="Check again and again, e.g. 10m.")
    name = click.option("--save", "name", default="", metavar="NAME", help="Leave the checks to the daemon.")
    webhook = click.option("--webhook", default="", metavar="URL", help="Where a saved watch posts its reports.")
    return every(name(webhook(command)))


@click.command()
@click.argument("route")
@param_option
@click.option("--file", "files", multiple=True, metavar="NAME=PATH", help="A file for a multipart form.")
@click.option("--approve", is_flag=True, help="Let a write run.")
@click.option("--dry-run", is_flag=True, help="Show the request with its secrets masked, and send nothing.")
@click.option("--all-pages", is_flag=True, help="Follow a list to its end.")
@max_pages_option
@row_options
@click.option("--select", multiple=True, metavar="PATH", help="Keep only this, e.g. 'items[].{id,name}'.")
@account_option
@timeout_option
@output.json_option
def execute(
    route: str, params: tuple[str, ...], files: tuple[str, ...], form: Format | None, as_json: bool, **options: Any
) -> None:
    """Call ROUTE, an id or site/name, e.g. trodden execute shop.example/get_order -p order_id=42"""
    workspace = open_workspace()
    inputs = read_inputs(params) | dict(_uploads(files))
    call = Call(
        route=catalog.find_route(workspace, route), inputs=inputs, options=CallOptions(**options, import_cookies=True)
    )
    result = run_call(workspace, call, form)
    if as_json:
        output.print_json(result)
    else:
        print_result(result)
    click.get_current_context().exit(exit_code(result))


@click.command()
@click.argument("site")
@schedule_options
@account_option
@timeout_option
@output.json_option
def verify(site: str, every: str, name: str, webhook: str, account: str, timeout: float, as_json: bool) -> None:
    """Replay each read of SITE with its last recorded input, and report what fails or has drifted.

    With --every it is a watch, which reports each fault once as it appears and once as it goes.
    """
    options = CallOptions(timeout=timeout, account=account)
    if every or name or webhook:
        from trodden.cli.watching import follow  # Here, so that `execute` does not pay for it.
        from trodden.service.watches.model import Subject

        subject = Subject(verify=site, account=account)
        follow(subject, options, every=every, name=name, webhook=webhook, as_json=as_json)
        return
    workspace = open_workspace()
    verdicts = list(verification.verify(workspace, catalog.find_site(workspace, site), options))
    if as_json:
        output.print_json(verdicts)
    else:
        output.print_table(("route", "result", "status", "ms", "notes"), map(_verdict_row, verdicts))
    output.note(f"{sum(verdict.ok for verdict in verdicts)} of {len(verdicts)} reads work.")
    click.get_current_context().exit(0 if all(verdict.ok for verdict in verdicts) else 1)


@click.command()
@click.argument("route")
@click.argument("rating", type=click.Choice(["good", "bad"]))
@output.json_option
def feedback(route: str, rating: str, as_json: bool) -> None:
    """Say whether ROUTE gave the right answer. Tasks stop picking a route whose reliability is under 0.2."""
    workspace = open_workspace()
    found = catalog.find_route(workspace, route).route
    stats = give_feedback(workspace, found, good=rating == "good")
    if as_json:
        output.print_json({"id": found.id, "reliability": stats.reliability, "usable": stats.usable})
    else:
        output.say(f"The reliability of {found.name} is now {stats.reliability:.2f}.")


@click.command()
@click.argument("site", required=False)
@click.option("--verify", "check", is_flag=True, help="Check every signature, and that none is missing.")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=50, show_default=True, help="How many to list.")
@output.json_option
def receipts(site: str | None, check: bool, limit: int, as_json: bool) -> None:
    """List the receipts of calls, newest first. They hold pointers and hashes, never values."""
    workspace = open_workspace()
    if check:
        _print_check(receipt_store.check_chain(workspace), as_json=as_json)
        return
    latest = receipt_store.latest(workspace, site and site_of(site), limit)
    if as_json:
        output.print_json(latest)
    else:
        output.print_table(("receipt", "when", "site", "route", "result", "ms"), map(_receipt_row, latest))


def read_inputs(params: tuple[str, ...]) -> dict[str, Json]:
    """A name that is given several times makes a list."""
    given = defaultdict(list)
    for param in params:
        name, text = _split(param, "-p takes NAME=VALUE, as in -p order_id=42.")
        given[name.removesuffix(":")].append(_json(text) if name.endswith(":") else text)
    return {name: values[0] if len(values) == 1 else values for name, values in given.items()}


def exit_code(result: Result) -> int:
    return _EXIT_CODES.get(result.status, 1)


def print_result(result: Result, *, approval: str = "Add --approve.") -> None:
    if result.request:
        output.say(result.request.curl)
        output.note(result.request.summary)
    elif isinstance(result.data, str):
        output.say(result.data)
    elif result.data is not None:
        output.print_data(result.data)
    for line in _notes(result, approval):
        output.note(line)


def _notes(result: Result, approval: str) -> Iterator[str]:
    for name, value in result.assumed.items():
        yield f"Left out the recorded filter {name}." if value is None else f"Took {name}={as_text(value)}."
    yield from (f"Drift: {change}." for change in result.drift)
    yield from (f"Nothing matches {path}." for path in result.select_missing)
    yield from result.warnings
    if result.pages and result.complete:
        yield f"Pages: {result.pages.fetched}." + " That is all of them." * (result.pages.stopped == "end")
    elif result.complete is False and not result.pages:
        yield "This may not be the whole list. --all-pages follows it to its end."
    if result.error:
        flag = f" {approval}" if result.status == "approval_required" else ""
        yield f"{result.status.replace('_', ' ').capitalize()}: {result.error.message}{flag}"
    for missing in result.missing:
        for choice in missing.choices:
            value = as_text(choice.value)
            yield f"  -p {missing.name}={value}" + (f"  ({choice.label})" if choice.label != value else "")


def _uploads(files: tuple[str, ...]) -> Iterator[tuple[str, Json]]:
    for each in files:
        name, text = _split(each, "--file takes NAME=PATH, as in --file avatar=me.png.")
        path = Path(text).expanduser()
        try:
            with path.open("rb") as stream:
                content = stream.read(MAX_BODY_BYTES + 1)
        except OSError as error:
            raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
        if len(content) > MAX_BODY_BYTES:
            raise TooLarge(f"{path} is over {MAX_BODY_BYTES >> 20} MB, which is the most that trodden sends.")
        yield name, {"filename": path.name, "base64": base64.b64encode(content).decode()}


def _split(text: str, usage: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise BadInput(usage)
    return name, value


def _json(text: str) -> Json:
    try:
        return decode_json(text)
    except (ValueError, RecursionError):
        raise BadInput("""NAME:= takes JSON, as in -p 'tags:=["a","b"]'. For plain text, use NAME=.""") from None


def _verdict_row(verdict: verification.Verdict) -> tuple[object, ...]:
    result = verdict.error.code if verdict.error else "drift" if verdict.drift else "ok"
    return verdict.name, result, verdict.http_status, round(verdict.milliseconds), "; ".join(verdict.drift[:3])


def _receipt_row(receipt: receipt_store.Receipt) -> tuple[object, ...]:
    when = f"{datetime.fromtimestamp(receipt.at).astimezone():%Y-%m-%d %H:%M:%S}"
    return receipt.id, when, receipt.site, receipt.route, receipt.code or receipt.status, round(receipt.milliseconds)


def _print_check(check: receipt_store.ChainCheck, *, as_json: bool) -> None:
    if as_json:
        output.print_json(check)
    elif check.broken:
        output.say(f"The chain breaks at receipt {check.broken.number}: {check.broken.reason}.")
    else:
        output.say(f"All {check.receipts} receipts are signed, and none is missing.")
    click.get_current_context().exit(0 if check.ok else 1)
