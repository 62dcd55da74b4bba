"""The workspace's settings."""

from fastapi import Request, Response

from trodden.config.settings import Settings, checked_changes
from trodden.model.errors import BadInput, NotAllowed
from trodden.model.jsonpath import Json
from trodden.server.dashboard.admission import OwnForm, Visitor
from trodden.server.dashboard.rendering import page_router, render, see
from trodden.store.preferences import load_settings

router = page_router()


@router.get("/ui/settings")
def show_settings(request: Request, principal: Visitor, saved: bool = False) -> Response:
    return render(request, "settings", values=load_settings(principal.workspace).shown(), saved=saved, problem=None)


@router.post("/ui/settings")
def save_settings(request: Request, principal: Visitor, form: OwnForm) -> Response:
    """A browser leaves out a box that is not ticked, and a key that is left empty stays as it is."""
    current = load_settings(principal.workspace)
    switches = [name for name in Settings.__struct_fields__ if isinstance(getattr(current, name), bool)]
    typed: dict[str, Json] = {name: value for name, value in form.items() if value or not name.endswith("_key")}
    typed |= {name: name in form for name in switches}
    try:
        checked = checked_changes(typed)
        principal.change_settings({name: typed[name] for name in checked if checked[name] != getattr(current, name)})
    except (BadInput, NotAllowed) as error:
        return render(request, "settings", values=current.shown() | typed, saved=False, problem=str(error))
    return see("/ui/settings?saved=true")
