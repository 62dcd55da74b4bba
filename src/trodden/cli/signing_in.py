"""auth and cookies."""

import os
from pathlib import Path

import click

from trodden.auth import browser_cookies
from trodden.auth.accounts import checked_label
from trodden.cli import output
from trodden.config.settings import Environment
from trodden.learn.sessions.client import page_url
from trodden.model.errors import BadInput
from trodden.model.urls import site_of
from trodden.sites.formatting import counted
from trodden.store.workspace import open_workspace

_PATH = click.Path(path_type=Path)
_account_option = click.option(
    "--account", default="", metavar="NAME", help="The account that it is for, or a new name."
)


@click.command()
@click.argument("url")
@_account_option
@output.json_option
def auth(url: str, account: str, as_json: bool) -> None:
    """Sign in to the site at URL in a browser window. The session is sealed, and nothing is published.

    A bare address opens the site's sign-in page. The window closes by itself once you are past it.
    """
    from trodden.learn.sessions.address import SessionAddress  # Here, because `cookies` needs no browser and no proxy.
    from trodden.learn.sessions.protocol import SessionOptions
    from trodden.learn.sessions.supervisor import Supervisor

    url = page_url(url)
    site = site_of(url)
    options = SessionOptions(
        kind="window", sites=(site,), url=url, until_signed_in=True, account=checked_label(account)
    )
    supervisor = Supervisor(SessionAddress(Environment.read(), name=f"auth-{os.getpid()}"), options)
    checkpoint = supervisor.run(lambda _: output.note(f"Sign in to {site}. If the window stays open then, close it."))
    login_kept = any(each.login_kept for each in checkpoint.sites)
    if as_json:
        output.print_json({"site": site, "login_kept": login_kept})
        return
    output.say(f"The cookies and local storage of {site} are sealed.")
    if login_kept:
        output.say("So is the login, to sign in again with. To keep none: trodden config set keep_logins false")


@click.group()
def cookies() -> None:
    """Use a login that you already have in your own browser."""


@cookies.command("import")
@click.argument("site")
@click.option("--browser", type=click.Choice(list(browser_cookies.BROWSERS), case_sensitive=False))
@click.option("--profile", type=_PATH, metavar="FOLDER", help="A profile other than the browser's default one.")
@click.option("--file", type=_PATH, metavar="FILE", help="A cookies.txt, or a JSON list of cookies.")
@_account_option
@output.json_option
def import_(
    site: str, browser: str | None, profile: Path | None, file: Path | None, account: str, as_json: bool
) -> None:
    """Seal the cookies of SITE, and of no other, from a copy of a browser's profile or from a file.

    \b
      trodden cookies import shop.example --browser firefox
    """
    site = site_of(site)
    if file and (browser or profile):
        raise BadInput("Give --file, or else --browser and --profile.")
    found = browser_cookies.from_file(file) if file else browser_cookies.from_browser(site, browser, profile)
    count = browser_cookies.import_cookies(open_workspace(), site, found, checked_label(account))
    if as_json:
        output.print_json({"site": site, "cookies": count})
    else:
        output.say(f"Sealed {counted(count, 'cookie')} of {site}.")
