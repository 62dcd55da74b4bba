"""get and fetch."""

import shlex

import click
import msgspec
from msgspec.structs import replace

from trodden.auth.browser_cookies import imported_by_setting
from trodden.cli import output
from trodden.cli.executing import exit_code, param_option, print_outcome, read_inputs, timeout_option
from trodden.cli.progress import progress
from trodden.content.names import secret_kind
from trodden.learn.sessions.client import page_url
from trodden.model.errors import BadInput
from trodden.model.jsonpath import Json
from trodden.model.urls import site_of
from trodden.replay import fetch as fetching
from trodden.replay.answers.masking import MASK
from trodden.replay.answers.select import read_paths, select
from trodden.replay.asking.checking import as_text
from trodden.replay.prefetch import Detail, prefetch_details
from trodden.replay.terms import Terms
from trodden.sites.catalog import find_route
from trodden.store.workspace import Workspace, open_workspace
from trodden.tasks.ladder import answer_task
from trodden.tasks.task import RACE_SECONDS, Answer, Task


@click.command()
@click.argument("task")
@click.option("--url", default="", help="A page on the site. Without it, only what is known can answer.")
@param_option
@click.option("--select", "paths", multiple=True, metavar="PATH", help="Keep only this, e.g. 'items[].{id,name}'.")
@click.option("--all-pages", is_flag=True, help="Follow a list to its end.")
@click.option(
    "--prefetch", type=click.IntRange(0, 100), default=0, metavar="N", help="Also get a list's first N items."
)
@click.option("--fresh", is_flag=True, help="Do not answer from the result cache.")
@click.option("--force-capture", is_flag=True, help="Empty the site's caches, and go straight to the browser.")
@click.option("--no-browser", is_flag=True, help="Never open one.")
@click.option(
    "--deadline",
    type=click.FloatRange(0, 600, min_open=True),
    default=RACE_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="For the race between known routes, the registry and a probe.",
)
@timeout_option
@output.json_option
def get(
    task: str,
    url: str,
    params: tuple[str, ...],
    paths: tuple[str, ...],
    all_pages: bool,
    prefetch: int,
    fresh: bool,
    force_capture: bool,
    no_browser: bool,
    deadline: float,
    timeout: float,
    as_json: bool,
) -> None:
    """Answer TASK with a site's data. The first call may open a browser; the second does not. It never writes.

    \b
      trodden "open orders" --url https://shop.example
    """
    if force_capture and (no_browser or not url):
        raise BadInput("--force-capture opens the page in a browser, so it takes --url, and not --no-browser.")
    workspace, selected = open_workspace(), read_paths(paths)
    asked = Task(
        words=task,
        url=url and page_url(url),
        inputs=read_inputs(params),
        terms=Terms(all_pages=all_pages, timeout=timeout),
        fresh=fresh or prefetch > 0,
        force_capture=force_capture,
        race_seconds=deadline,
        may_browse=not no_browser,
    )
    with progress() as status:
        status("Looking for the answer")
        answer = answer_task(workspace, asked)
        if answer.outcome.status == "sign_in_required" and imported_by_setting(workspace, answer.site):
            answer = answer_task(workspace, asked)
    details = _details(workspace, answer, prefetch, timeout)
    if answer.outcome.ok:
        data, unmatched = select(answer.outcome.data, selected)
        answer = replace(answer, outcome=replace(answer.outcome, data=data, select_missing=unmatched))
    if as_json:
        output.print_json(_as_json(answer, details))
    else:
        _print_answer(workspace, answer, details)
    click.get_current_context().exit(exit_code(answer.outcome))


@click.command()
@click.argument("url")
@timeout_option
@output.json_option
def fetch(url: str, timeout: float, as_json: bool) -> None:
    """Get URL with the site's cookies: JSON as it is, and a page's main content as Markdown. No browser opens."""
    workspace, url, terms = open_workspace(), page_url(url), Terms(timeout=timeout)
    fetched = fetching.fetch(workspace, url, terms)
    if fetched.problem and fetched.problem.code == "login_required" and imported_by_setting(workspace, site_of(url)):
        fetched = fetching.fetch(workspace, url, terms)
    content = _content(fetched)
    if as_json:
        about = {"url": fetched.url, "http_status": fetched.http_status, "media_type": fetched.media_type}
        output.print_json(
            {"status": "failed" if fetched.problem else "succeeded", **about, "data": content, "error": fetched.problem}
        )
    elif isinstance(content, str):
        output.say(content)
    elif content is not None:
        output.say(msgspec.json.format(msgspec.json.encode(content), indent=2).decode())
    if fetched.problem:
        output.note(f"Failed: {fetched.problem.message}")
    elif fetched.page and not content:
        output.note('The page is empty until its scripts run. `trodden "TASK" --url URL` finds its data.')
    click.get_current_context().exit(1 if fetched.problem else 0)


def _content(fetched: fetching.Fetched) -> Json:
    if fetched.page is None:
        return fetched.data
    from trodden.capture.markdown import markdown_of  # Here, because it is slow to import.

    return markdown_of(fetched.html, fetched.url)


def _details(workspace: Workspace, answer: Answer, limit: int, timeout: float) -> list[Detail]:
    if not (limit and answer.outcome.ok and answer.outcome.route):
        return []
    listing = find_route(workspace, f"{answer.site}/{answer.outcome.route}")
    terms = Terms(timeout=timeout)
    return prefetch_details(workspace, listing, answer.outcome.data, answer.inputs, limit=limit, terms=terms)


def _as_json(answer: Answer, details: list[Detail]) -> dict[str, Json]:
    about = msgspec.structs.asdict(answer)
    outcome: dict[str, Json] = msgspec.to_builtins(about.pop("outcome"))
    return (
        outcome | about | {"route": answer.outcome.route or None, "inputs": _shown_inputs(answer), "details": details}
    )


def _print_answer(workspace: Workspace, answer: Answer, details: list[Detail]) -> None:
    outcome, call = answer.outcome, _spelled_call(workspace, answer)
    if details:
        outcome = replace(outcome, data={"list": outcome.data, "details": [each.outcome.data for each in details]})
    print_outcome(outcome, approval=f"To run it: trodden execute {call} --approve")
    if answer.rung:
        age = "" if answer.age_seconds is None else f", {answer.age_seconds:.0f} s old"
        output.note(f"[{answer.rung.replace('_', ' ')}{age}, {answer.milliseconds:.0f} ms] {call}".rstrip())
    for near in (find_route(workspace, reference).route for reference in answer.nearest):
        output.note(f"  {near.site}/{near.name}  {near.description}")


def _spelled_call(workspace: Workspace, answer: Answer) -> str:
    """As `execute` takes it."""
    if not answer.outcome.route:
        return ""
    route = find_route(workspace, f"{answer.site}/{answer.outcome.route}").route
    inputs = (f"{name}={as_text(value)}" for name, value in _shown_inputs(answer).items())
    return shlex.join([f"{route.site}/{route.name}", *(word for each in inputs for word in ("-p", each))])


def _shown_inputs(answer: Answer) -> dict[str, Json]:
    return {name: MASK if secret_kind(name) else value for name, value in answer.inputs.items()}
