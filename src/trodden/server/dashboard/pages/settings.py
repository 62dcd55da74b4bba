"""The workspace's settings."""

from collections.abc import Mapping

from fastapi import Request, Response

from trodden.config.settings import Settings, checked_changes
from trodden.engine.jsonpath import Json
from trodden.model.errors import BadInput
from trodden.server.dashboard.forms import Form, changed, shown
from trodden.server.dashboard.rendering import page_router, render, see
from trodden.server.dashboard.sessions import SignedIn
from trodden.store.preferences import load_settings

_DOMAINS = "takes domains with commas between them, such as bank.example, clinic.example."
_URL = "takes an address that starts with http:// or https://, or nothing."
_REFUSALS = {
    "publish_domain_blacklist": f"“Never publish” {_DOMAINS}",
    "publish_domain_promptlist": f"“Ask before publishing” {_DOMAINS}",
    "registry_url": f"“Registry URL” {_URL}",
    "searxng_url": f"“SearXNG URL” {_URL}",
    "trusted_publishers": "“Trusted publishers” takes public keys of 64 hexadecimal digits, with commas between them.",
    "capture_retention_days": "“Days to keep captures” takes a whole number from 0 to 36,500.",
}

router = page_router()


@router.get("/ui/settings")
def show_settings(request: Request, principal: SignedIn, saved: bool = False) -> Response:
    return render(request, "settings", values=load_settings(principal.workspace).shown(), saved=saved)


@router.post("/ui/settings")
def save_settings(principal: SignedIn, form: Form) -> Response:
    """Change what the person changed, and nothing else."""
    with principal.workspace.transaction():
        current = load_settings(principal.workspace)
        changes = {name: _new_value(current, name, text, shown(form)) for name, text in changed(form).items()}
        if "remove_registry_key" in form:
            changes["registry_key"] = ""
        principal.change_settings(changes)
    return see("/ui/settings?saved=true")


def _new_value(current: Settings, name: str, typed: str, before: Mapping[str, str]) -> Json:
    """The setting with the person's change. A list gains and loses only the items that they added and removed."""
    now = getattr(current, name, None)
    if isinstance(now, bool):
        return bool(typed)
    try:
        value = checked_changes({name: typed})[name]
    except BadInput as error:
        raise BadInput(_REFUSALS.get(name, str(error))) from None
    if not isinstance(now, tuple):
        return value
    was = {each.strip() for each in before[name].split(",")}
    return sorted(set(now) - (was - set(value)) | (set(value) - was))
