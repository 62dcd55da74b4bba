"""The client's table of recipes, and the names of its methods."""

import dataclasses
from collections import Counter
from dataclasses import replace
from typing import Any

from trodden.engine.jsonpath import Json
from trodden.engine.recipe import Input, Recipe, SecretRef
from trodden.exports.inputs import password_login
from trodden.exports.python.source import Bracketed, Code, Names, call, lines, literal, mapping, prefixed, snake_case
from trodden.model.route import Route
from trodden.model.site import SiteMap

_SHAPE_DEPTH = 4
_SHAPE_FIELDS = 12


class Table:
    """In the client a recipe goes by its method's name."""

    def __init__(self, site: SiteMap) -> None:
        self.site, self.login = site, password_login(site)
        self.routes = [route for route in site.routes if route.kind != "socket" or is_event_stream(route)]
        origins = Counter(route.origin for route in site.routes)
        self.base_url = max(origins, key=origins.__getitem__, default=f"https://{site.site}")
        self.prefix = f"{snake_case(site.site, 'site').upper()}_"
        names, login_id = Names(["close", "sign_in"]), self.login and self.login.id
        self.names = {
            each.id: "sign_in" if each.id == login_id else names.snake(each.name, "call") for each in self.routes
        }
        paged = (each for each in self.routes if (p := site.recipes[each.id].pagination) and (p.slot or p.next))
        self.iterators = {
            each.id: names.snake(f"iter {self.names[each.id].removeprefix('list_').removeprefix('get_')}", "")
            for each in paged
        }
        self._producers = {p.route for each in site.recipes.values() for own in each.inputs for p in own.producers}
        self.recipes = [self._portable(site.recipes[route.id]) for route in self.routes]

    def source(self) -> str:
        """Write the table. Many recipes share a secret, so each is spelled out once, under a name."""
        names, secret_inputs = Names(), (own for recipe in self.recipes for own in recipe.inputs if own.secret)
        shared = {repr(each): each for each in secret_inputs}
        constants = {
            key: names.take(f"_SECRET_{snake_case(each.slot[1], 'it').upper()}") for key, each in shared.items()
        }
        statements = [prefixed(f"{constants[key]} = ", self._code(each, {})) for key, each in shared.items()]
        table = Bracketed("[", [self._code(recipe, constants) for recipe in self.recipes], "]")
        return "\n".join(line for each in (*statements, prefixed("_RECIPES = ", table)) for line in lines(each))

    def _portable(self, recipe: Recipe) -> Recipe:
        """The recipe without what only look-ups by name need, and with the secrets that only a client lacks."""
        inputs = (self._for_a_client(recipe, each) for each in recipe.inputs)
        needed = (each for each in inputs if recipe.forms or not _is_plain(each))
        success = replace(recipe.success, shape=_trimmed(recipe.success.shape, _SHAPE_DEPTH))
        role = recipe.role if recipe.success.media_type != "text/event-stream" else "read"
        return replace(recipe, name="", role=role, inputs=tuple(needed), success=success)

    def _for_a_client(self, recipe: Recipe, wanted: Input) -> Input:
        wanted, secret = replace(wanted, name="", lists=wanted.lists[:1]), wanted.secret
        if recipe.role == "sign_in" and wanted.source == "caller":  # The login has no arguments.
            return replace(
                wanted, source="secret", secret=SecretRef(".".join(wanted.slot), "other", wanted.slot[-1], "")
            )
        # What a client sends to be given a CSRF token, and that nothing gave it, is a name that it chose for itself.
        gives_tokens = recipe.id in self._producers and recipe.role == "read"
        if secret and secret.kind == "csrf" and gives_tokens and not wanted.producers:
            return replace(wanted, secret=replace(secret, kind="client_id"))
        return wanted

    def _code(self, value: Any, constants: dict[str, str]) -> Code:
        if isinstance(value, Input) and repr(value) in constants:
            return constants[repr(value)]
        if dataclasses.is_dataclass(value):
            members = ((each, getattr(value, each.name)) for each in dataclasses.fields(value))
            set_ = {
                each.name: member
                for each, member in members
                if member != each.default and (member != {} or each.name != "message")
            }
            return call(
                type(value).__name__, **{name: self._member(name, each, constants) for name, each in set_.items()}
            )
        if isinstance(value, tuple) and not all(isinstance(each, str) for each in value):
            return Bracketed("(", [self._code(each, constants) for each in value], ",)" if len(value) == 1 else ")")
        if isinstance(value, dict):
            return mapping((key, self._code(each, constants)) for key, each in value.items())
        return literal(value)

    def _member(self, name: str, value: Json, constants: dict[str, str]) -> Code:
        if name in ("id", "route", "login_check"):
            value = self.names.get(value, "")
        elif name == "logins":
            value = tuple(self.names[each] for each in value if each in self.names)
        return self._code(value, constants)


def is_event_stream(route: Route) -> bool:
    return route.success is not None and route.success.media_type == "text/event-stream"


def answers_html(route: Route) -> bool:
    return route.kind == "page" or (route.success is not None and "html" in route.success.media_type)


def _trimmed(shape: Json, depth: int) -> Json:
    """The top of a shape, which is enough to tell one answer from another. Its outermost fields are all kept."""
    if isinstance(shape, list):
        return [_trimmed(shape[0], depth - 1) if depth else None]
    if not isinstance(shape, dict):
        return shape
    fields = list(shape.items())[: None if depth == _SHAPE_DEPTH else _SHAPE_FIELDS if depth else 0]
    return {name: _trimmed(child, depth - 1) for name, child in fields}


def _is_plain(each: Input) -> bool:
    """Whether the engine would treat it as it does an input of which it knows nothing."""
    is_encoded = each.json_encoded or each.rison_encoded
    return each.source == "optional" and not (is_encoded or each.names_object or each.companions)
