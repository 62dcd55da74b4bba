"""A headless session that lives across commands."""

from click import FloatRange, argument, command, option, prompt

from trodden.cli import output
from trodden.cli.checkpoints import report
from trodden.config.settings import Environment
from trodden.learn.sessions import client
from trodden.learn.sessions.address import SessionAddress
from trodden.learn.sessions.protocol import IDLE_SECONDS, PageView

session_option = option(
    "--session",
    default="",
    metavar="NAME",
    callback=lambda _context, _option, name: SessionAddress(Environment.read(), name=name),
    help="Which session, if there are several.",
)


@command()
@argument("url")
@option(
    "--idle",
    type=FloatRange(min=0, min_open=True),
    default=IDLE_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="A new session closes itself after this long without a command.",
)
@session_option
@output.json_option
def go(url: str, idle: float, session: SessionAddress, as_json: bool) -> None:
    """Open URL in a headless browser, and record its site until `trodden close`."""
    _print_view(client.go(session, url, idle_seconds=idle), as_json)


@command()
@session_option
@output.json_option
def snap(session: SessionAddress, as_json: bool) -> None:
    """Outline the page. References such as @e5 are what click, fill and submit take."""
    _print_view(client.snap(session), as_json)


@command()
@argument("target")
@session_option
@output.json_option
def click(target: str, session: SessionAddress, as_json: bool) -> None:
    """Click TARGET, a reference from `trodden snap` or a CSS selector."""
    _print_view(client.click(session, target), as_json)


@command()
@argument("target")
@argument("value", required=False)
@session_option
@output.json_option
def fill(target: str, value: str | None, session: SessionAddress, as_json: bool) -> None:
    """Put VALUE in the field TARGET: text, an option, true or false, or a vault:// pointer.

    Without VALUE, it is asked for and not shown.
    """
    typed = prompt("Value", hide_input=True, err=True) if value is None else value
    _print_view(client.fill(session, target, typed), as_json)


@command()
@argument("target", default="")
@session_option
@output.json_option
def submit(target: str, session: SessionAddress, as_json: bool) -> None:
    """Submit the form that holds TARGET, or the field that was filled last."""
    _print_view(client.submit(session, target), as_json)


@command()
@session_option
@output.json_option
def text(session: SessionAddress, as_json: bool) -> None:
    """Print the page's visible text."""
    _print_view(client.text(session), as_json)


@command()
@session_option
@output.json_option
def markdown(session: SessionAddress, as_json: bool) -> None:
    """Print the page's main content as Markdown."""
    _print_view(client.markdown(session), as_json)


@command()
@session_option
@output.json_option
def sync(session: SessionAddress, as_json: bool) -> None:
    """Index what was recorded, and publish it if the gates allow. The session stays open."""
    report(client.sync(session), as_json)


@command()
@session_option
@output.json_option
def close(session: SessionAddress, as_json: bool) -> None:
    """End the session, index what it recorded, and publish that if the gates allow."""
    report(client.close(session), as_json)


@command()
@output.json_option
def sessions(as_json: bool) -> None:
    """List the open sessions."""
    found = client.sessions(SessionAddress(Environment.read()))
    if as_json:
        output.print_json(found)
    elif found:
        rows = [(s.name, s.kind, ", ".join(s.sites), s.exchanges, f"{s.idle_seconds} s", s.pid) for s in found]
        output.print_table(("session", "kind", "sites", "requests", "idle", "process"), rows)
    else:
        output.note("No session is open. Start one with `trodden go URL`.")


def _print_view(view: PageView, as_json: bool) -> None:
    if as_json:
        output.print_json(view)
        return
    place = f"{view.title}  {view.url}".strip()
    if view.content is None:
        output.say(f"{place}  (HTTP {view.status})" if view.status and view.status >= 400 else place)
    else:
        output.note(place)
        output.say(view.content)
    for dialog in view.dialogs:
        output.note(f"Accepted a dialog: {dialog}")
    if not view.recorded:
        output.note("This page's site is not being recorded. `trodden go` to its address to add it.")
