"""Tools by which a site is learned: from a recording, or in a browser that the agent drives."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import asdict

from trodden.auth.accounts import checked_label
from trodden.engine.jsonpath import Json
from trodden.learn import recordings as learning
from trodden.learn.recordings import Recording
from trodden.learn.sessions import client
from trodden.learn.sessions.address import SessionAddress
from trodden.mcp.tools import hints, tool
from trodden.model.errors import BadInput
from trodden.service.principals import Principal

_NEW_ROUTES_NAMED = 50
_SIGN_IN_SESSION = "sign-in"

_Goal = Annotated[str, Meta(description="What the visit was for. The answer names the route that does it.")]
_Session = Annotated[str, Meta(description="A name, to keep several sessions apart.")]


@tool(hints(), name="learn")
def learn_from_files(
    principal: Principal,
    files: Annotated[list[str], Meta(min_length=1, description="Full paths of HAR files or mitmproxy dumps.")],
    goal: _Goal = "",
) -> dict[str, Json]:
    """Learn a site's API from recordings of a visit. Logins in them are sealed in the vault. Nothing is published."""
    return _learn(principal, (Recording.from_file(Path(file).expanduser()) for file in files), goal)


@tool(hints(), name="learn")
def learn_from_har(
    principal: Principal,
    har: Annotated[dict[str, Json], Meta(description="A HAR object. Send a large file to POST /api/v1/learn.")],
    goal: _Goal = "",
) -> dict[str, Json]:
    """Learn a site's API from a recording of a visit. Logins in it are sealed in the vault. Nothing is published."""
    return _learn(principal, [Recording.from_stream("har", io.BytesIO(msgspec.json.encode(har)))], goal)


@tool(hints(open_world=True))
def browser_go(
    principal: Principal, url: Annotated[str, Meta(max_length=8000)], session: _Session = ""
) -> dict[str, Json]:
    """Open a page in a headless browser that records the site's calls. Use it when `get` finds no way, do the task
    once with `browser_read` and `browser_act`, and end with `browser_close`."""
    return asdict(client.go(_address(principal, session), url, public_only=principal.policy.public_only))


@tool(hints(read_only=True, open_world=True))
def browser_read(
    principal: Principal, form: Literal["outline", "text", "markdown"] = "outline", session: _Session = ""
) -> dict[str, Json]:
    """Read the open page. The outline gives each element a reference, such as @e3, for `browser_act`."""
    read = {"outline": client.snap, "text": client.text, "markdown": client.markdown}[form]
    return asdict(read(_address(principal, session)))


@tool(hints(destructive=True, open_world=True))
def browser_act(
    principal: Principal,
    action: Literal["click", "fill", "submit"],
    target: Annotated[str, Meta(description="A reference from the outline, or a CSS selector.")] = "",
    value: Annotated[str, Meta(description="What to fill in. A vault:// pointer stands for a kept secret.")] = "",
    session: _Session = "",
) -> dict[str, Json]:
    """Click an element, fill a field, or submit a form: without a target, the one that was last filled."""
    address = _address(principal, session)
    if action == "submit":
        return asdict(client.submit(address, target))
    if not target:
        raise BadInput(f"To {action}, give a `target` from the outline that `browser_read` gives.")
    return asdict(client.click(address, target) if action == "click" else client.fill(address, target, value))


@tool(hints(open_world=True))
def browser_close(
    principal: Principal,
    keep_open: Annotated[bool, Meta(description="Learn now, and go on browsing.")] = False,
    session: _Session = "",
) -> dict[str, Json]:
    """Learn from what the session recorded, and end it. The user's settings decide if the routes are published."""
    return asdict((client.sync if keep_open else client.close)(_address(principal, session)))


@tool(hints(open_world=True))
def sign_in(
    principal: Principal,
    url: Annotated[str, Meta(max_length=8000, description="The site, or its sign-in page.")],
    account: Annotated[str, Meta(description="A name, to keep a second account on the site.")] = "",
) -> dict[str, Json]:
    """Open a window on trodden's machine, in which the user signs in to a site. You cannot see or use that window.
    Never ask for their password. The window closes by itself, and `status` then lists the session no more."""
    session = _address(principal, _SIGN_IN_SESSION)
    client.open_sign_in(session, url, account=checked_label(account), public_only=principal.policy.public_only)
    return {"session": _SIGN_IN_SESSION, "next": "Ask the user to sign in there, and then try the call again."}


BROWSER_TOOLS = (browser_go, browser_read, browser_act, browser_close, sign_in)


def _learn(principal: Principal, recordings: Iterable[Recording], goal: str) -> dict[str, Json]:
    learned = learning.learn(principal.workspace, recordings, goal=goal)
    sites = []
    for site in learned.sites:
        new = [route.name for route in site.new_routes if route.seen]
        sites.append(asdict(site) | {"new_routes": len(site.new_routes), "among_them": new[:_NEW_ROUTES_NAMED]})
    return {"sites": sites, "goal": learned.goal and f"{learned.goal.site}/{learned.goal.name}"}


def _address(principal: Principal, name: str) -> SessionAddress:
    principal.require_browser()
    return SessionAddress(principal.workspace.environment, principal.workspace.name, name)
