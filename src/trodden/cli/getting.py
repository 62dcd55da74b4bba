"""get and fetch."""

import click
import msgspec
from msgspec.structs import replace

from trodden.cli import output
from trodden.cli.executing import account_option, exit_code, param_option, print_result, read_inputs, timeout_option
from trodden.cli.rows import max_pages_option, row_options, run_call
from trodden.content.names import secret_kind
from trodden.engine.formats import Format
from trodden.engine.query import RowQuery
from trodden.learn.sessions.client import page_url
from trodden.model.errors import BadInput
from trodden.replay.call import RACE_SECONDS, Call, CallOptions
from trodden.replay.masking import MASK
from trodden.replay.prefetch import Detail, prefetch_details
from trodden.replay.result import Result
from trodden.replay.select import read_paths, select
from trodden.service.calls import perform
from trodden.sites.catalog import find_route
from trodden.store.workspace import open_workspace


@click.command()
@click.argument("task")
@click.option("--url", default="", help="A page on the site. Without it, only what is known can answer.")
@param_option
@click.option("--select", "paths", multiple=True, metavar="PATH", help="Keep only this, e.g. 'items[].{id,name}'.")
@click.option("--full", is_flag=True, help="Keep every field of a long answer.")
@click.option("--all-pages", is_flag=True, help="Follow a list to its end.")
@max_pages_option
@row_options
@click.option(
    "--prefetch", type=click.IntRange(0, 100), default=0, metavar="N", help="Also get a list's first N items."
)
@click.option("--max-age", type=click.FloatRange(0), metavar="SECONDS", help="Allow a kept answer that is this old.")
@click.option("--fresh", is_flag=True, help="Go to the site, whatever result_max_age allows.")
@click.option("--force-capture", is_flag=True, help="Empty the site's caches, and go straight to the browser.")
@click.option("--no-browser", is_flag=True, help="Never open one.")
@click.option(
    "--deadline",
    type=click.FloatRange(0, 600, min_open=True),
    default=RACE_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="For the race between the registry and a probe.",
)
@account_option
@timeout_option
@output.json_option
def get(
    task: str,
    url: str,
    params: tuple[str, ...],
    paths: tuple[str, ...],
    full: bool,
    all_pages: bool,
    max_pages: int | None,
    rows: RowQuery | None,
    form: Format | None,
    prefetch: int,
    max_age: float | None,
    fresh: bool,
    force_capture: bool,
    no_browser: bool,
    deadline: float,
    account: str,
    timeout: float,
    as_json: bool,
) -> None:
    """Answer TASK with a site's data. The first call may open a browser; the second does not. It never writes.

    \b
      trodden "open orders" --url https://shop.example
    """
    if force_capture and (no_browser or not url):
        raise BadInput("--force-capture opens the page in a browser, so it takes --url, and not --no-browser.")
    if rows and prefetch:
        raise BadInput("--prefetch does not go with --where, --sort, --limit, --count or --format.")
    workspace, selected = open_workspace(), read_paths(paths)
    options = CallOptions(
        account=account,
        all_pages=all_pages,
        max_pages=max_pages,
        rows=rows,
        select=() if prefetch else paths,
        trim=not (full or prefetch),
        timeout=timeout,
        import_cookies=True,
        max_age=0 if fresh or prefetch else max_age,
        force_capture=force_capture,
        race_seconds=deadline,
        may_browse=not no_browser,
    )
    call = Call(task=task, url=url and page_url(url), inputs=read_inputs(params), options=options)
    result = run_call(workspace, call, form)
    details = []
    if prefetch and result.ok and result.route:
        listing, plain = (
            find_route(workspace, f"{result.site}/{result.route}"),
            CallOptions(account=account, timeout=timeout),
        )
        details = prefetch_details(workspace, listing, result.data, result.inputs, limit=prefetch, options=plain)
    if prefetch and result.ok:
        data, unmatched = select(result.data, selected)
        result = replace(result, data=data, select_missing=unmatched)
    result = replace(result, inputs={name: MASK if secret_kind(name) else each for name, each in result.inputs.items()})
    if as_json:
        output.print_json(msgspec.structs.asdict(result) | {"details": details})
    else:
        _print_answer(result, details)
    click.get_current_context().exit(exit_code(result))


@click.command()
@click.argument("url")
@account_option
@timeout_option
@output.json_option
def fetch(url: str, account: str, timeout: float, as_json: bool) -> None:
    """Get URL with the site's cookies: JSON as it is, and a page's main content as Markdown. No browser opens."""
    options = CallOptions(account=account, timeout=timeout, import_cookies=True)
    result = perform(open_workspace(), Call(url=page_url(url), options=options))
    if as_json:
        about = {name: getattr(result, name) for name in ("url", "http_status", "media_type", "data", "error")}
        output.print_json({"status": "succeeded" if result.ok else "failed", **about})
    else:
        print_result(result)
    if result.ok and "html" in result.media_type and not result.data:
        output.note('The page is empty until its scripts run. `trodden "TASK" --url URL` finds its data.')
    click.get_current_context().exit(exit_code(result))


def _print_answer(result: Result, details: list[Detail]) -> None:
    if details:
        result = replace(result, data={"list": result.data, "details": [each.outcome.data for each in details]})
    print_result(result, approval=f"To run it: {result.command} --approve")
    if result.trimmed:
        output.note("Some fields were left out. --full keeps them.")
    if result.rung:
        age = "" if result.age_seconds is None else f", {result.age_seconds:.0f} s old"
        output.note(f"[{result.rung.replace('_', ' ')}{age}, {result.milliseconds:.0f} ms] {result.command}".rstrip())
    for line in result.tried if result.rung is None else ():
        output.note(f"Tried {line}")
    for offer in result.offers:
        output.note(f"  {offer.command}{''.join(f' -p {name}=…' for name in offer.missing)}")
