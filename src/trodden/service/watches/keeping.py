"""Saving, listing and removing watches."""

import re
import time

from msgspec import Struct, convert
from msgspec.structs import asdict, replace

from trodden.auth.accounts import named_default
from trodden.content.names import secret_kind
from trodden.engine.exact import as_text
from trodden.learn.sessions.client import page_url
from trodden.model.addresses import is_private_by_name
from trodden.model.errors import BadInput, NotAllowed, NotFound
from trodden.model.urls import host_of, origin_of, site_of
from trodden.replay.call import row_query
from trodden.replay.masking import MASK
from trodden.service.principals import Principal
from trodden.service.watches.model import Failure, Report, Subject, Watch
from trodden.sites.catalog import find_route, find_site
from trodden.store import watches
from trodden.store.network_rules import NetworkRules
from trodden.store.rows import new_id
from trodden.store.workspace import Workspace
from trodden.workers.watching import queue_check

MOST_SAVED = 200

_NAME = re.compile(r"\w[\w.-]{0,62}")
_DURATION = re.compile(r"(?:\d{1,9}(?:\.\d+)?[smhdw])+")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LONGEST_SECONDS = 366 * _SECONDS["d"]


class WatchView(Struct, frozen=True, kw_only=True):
    """What may be shown of a watch. `name` is empty for one that only its user's own command checks."""

    id: str
    name: str
    site: str
    title: str
    subject: Subject
    every_seconds: float | None
    webhook: str
    """Its origin alone, since the rest is often a secret."""
    checked_at: float | None
    changed_at: float | None
    due_at: float | None
    rows: int | None
    error: Failure | None
    webhook_error: str


def save_watch(principal: Principal, name: str, subject: Subject, every: str, webhook: str = "") -> WatchView:
    """Have the daemon or the fleet check a subject, first at once and then `every` so often, such as `10m`.

    It takes the place of a watch of that name, and keeps its memory if the subject is the same.
    """
    if not _NAME.fullmatch(name):
        raise BadInput("A watch's name is one word of up to 63 letters, digits, dots and dashes.")
    workspace, rules, seconds = principal.workspace, principal.policy.rules, read_duration(every)
    site, subject = pinned(workspace, subject)
    subject = replace(subject, account=subject.account or named_default(workspace, site))
    if webhook:
        _check_webhook(webhook, rules)
    with workspace.transaction():
        saved = {each.name: each for each in watches.load_watches(workspace, Watch) if each.name}
        if name not in saved and len(saved) >= MOST_SAVED:
            raise BadInput(f"A workspace can have {MOST_SAVED} saved watches. Remove one first.")
        watch = saved.get(name) or new_watch(site, subject)
        if (watch.site, watch.subject) != (site, subject):
            watches.drop_watch(workspace, watch.id)
            watch = new_watch(site, subject)
        schedule = {"every_seconds": seconds, "due_at": time.time(), "webhook": webhook, "webhook_error": ""}
        keep(workspace, watch := replace(watch, name=name, rules=rules, **schedule))
        queue_check(workspace, watch.id)
    return _view(workspace, watch)


def list_watches(workspace: Workspace) -> list[WatchView]:
    """The saved ones first, by name."""
    views = (_view(workspace, each) for each in watches.load_watches(workspace, Watch))
    return sorted(views, key=lambda view: (not view.name, view.name, view.title))


def show_watch(workspace: Workspace, reference: str) -> WatchView:
    return _view(workspace, find(workspace, reference))


def reports_of(workspace: Workspace, reference: str, limit: int = 20) -> list[Report]:
    """The checks that found a change, began to fail or worked again, newest first."""
    return watches.newest_reports(workspace, find(workspace, reference).id, Report, limit)


def remove_watch(workspace: Workspace, reference: str) -> WatchView:
    """Remove a watch, with its rows and reports."""
    view = show_watch(workspace, reference)
    watches.drop_watch(workspace, view.id)
    return view


def read_duration(text: str) -> float:
    """The seconds in `90s`, `10m` or `1h30m`."""
    text = text.strip().lower().replace(" ", "")
    parts = re.findall(r"([\d.]+)(\w)", text) if _DURATION.fullmatch(text) else []
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in parts)
    if not 1 <= seconds <= _LONGEST_SECONDS:
        raise BadInput("Give the time between checks with its unit, such as 30s, 10m, 1h or 1d: a second to a year.")
    return seconds


def pinned(workspace: Workspace, subject: Subject) -> tuple[str, Subject]:
    """A subject's site, and the subject in the one spelling by which it is known again."""
    if sum(map(bool, (subject.route, subject.task, subject.verify))) != 1:
        raise BadInput("A watch has one of a route, a task and a site to verify.")
    row_query(subject.where)
    subject = replace(subject, where=tuple(sorted(subject.where)), ignore=tuple(sorted(subject.ignore)))
    if subject.verify:
        site = find_site(workspace, subject.verify).map.site
        return site, Subject(verify=site, account=subject.account)
    if subject.task:
        if not subject.url:
            raise BadInput("To watch a task, give the URL of a page on its site.")
        return site_of(subject.url), replace(subject, url=page_url(subject.url))
    route = find_route(workspace, subject.route).route
    if route.role != "read":
        raise BadInput(f"{route.name} is no read, so it cannot be watched.")
    return route.site, replace(subject, route=route.id, url="")


def new_watch(site: str, subject: Subject) -> Watch:
    return Watch(id=new_id("w"), site=site, subject=subject)


def keep(workspace: Workspace, watch: Watch) -> None:
    watches.save_watch(workspace, watch.id, watch, site=watch.site, due_at=watch.due_at)


def load(workspace: Workspace, watch_id: str) -> Watch | None:
    return next(iter(watches.load_watches(workspace, Watch, watch_id)), None)


def find(workspace: Workspace, reference: str) -> Watch:
    for watch in watches.load_watches(workspace, Watch):
        if reference and reference in (watch.id, watch.name):
            return watch
    raise NotFound("There is no such watch. `trodden watches` lists them.")


def _check_webhook(url: str, rules: NetworkRules) -> None:
    """What can be told now. The address that its name leads to is checked at each delivery."""
    if not url.startswith(("http://", "https://")):
        raise BadInput("A webhook is an http(s) URL.")
    if rules.only_sites and site_of(url) not in rules.only_sites:
        raise NotAllowed("The webhook is not on a site that the daemon's --only names.")
    if is_private_by_name(host_of(url)) and rules.public_only:
        raise NotAllowed("This daemon calls no private address, so the webhook must be a public one.")


def _view(workspace: Workspace, watch: Watch) -> WatchView:
    inputs = {name: MASK if secret_kind(name) else value for name, value in watch.subject.inputs.items()}
    subject = replace(watch.subject, inputs=inputs)
    shown = asdict(replace(watch, subject=subject, webhook=watch.webhook and origin_of(watch.webhook)))
    return convert(shown | {"title": _title(workspace, watch.site, subject)}, WatchView)


def _title(workspace: Workspace, site: str, subject: Subject) -> str:
    if subject.verify:
        return f"verify {site}"
    try:
        what = subject.task or find_route(workspace, f"{site}/{subject.route}").route.name
    except NotFound:
        what = subject.route
    return " ".join([what, *(f"{name}={as_text(value)}" for name, value in subject.inputs.items()), *subject.where])
