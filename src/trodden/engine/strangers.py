"""Telling when an answer may be what a stranger gets. A public route does not refuse one: it just shows less."""

import re
from collections.abc import Collection

from trodden.engine.answers import Reply
from trodden.engine.binding import Draft
from trodden.engine.cookies import cookies_set
from trodden.engine.jsonpath import values_at
from trodden.engine.page import Page
from trodden.engine.recipe import Recipe

SIGN_OUT_WORDS = (
    "abmelden", "abmeldung", "afmelden", "ausloggen", "cerrarsesion", "cikis", "deconnexion", "desconectar",
    "disconnetti", "esci", "kilepes", "loggaut", "logoff", "logout", "logud", "odhlasit", "sair", "salir", "signoff",
    "signout", "uitloggen", "vyhod", "wyloguj",
)  # fmt: skip
LOGIN_PATH = re.compile(r"(?<![a-z])(?:log.?in|log.?on|sign.?in|sso|authorize)(?![a-z])[^/]*(?:/[^/]*)?/?$", re.I)

_SPELLINGS = (*SIGN_OUT_WORDS, "log-out", "log_out", "sign-out", "sign_out", "cerrar-sesion", "cerrar_sesion")
_TARGETS = ("href", "action", "data-url", "onclick")


def shows_way_out(page: Page) -> bool:
    """Whether it has a link or a form for signing out, which a site shows only to those who are signed in."""
    html = page.html.lower()
    for word in (each for each in _SPELLINGS if each in html):
        for node in page.tree.css(", ".join(f'[{name}*="{word}" i]' for name in _TARGETS)):
            if re.search(rf"(?<![a-z]){word}(?![a-z])", " ".join(map(node.attrs.sget, _TARGETS)).lower()):
                return True
    # The link may lead to the login's own page, which then ends the session.
    texts = (re.sub(r"[\W_]", "", node.text().lower()) for node in page.tree.css('a[href*="login" i]'))
    return any(text in SIGN_OUT_WORDS for text in texts)


def shows_way_in(page: Page, login_urls: Collection[str]) -> bool:
    """Whether it links to the site's login, and not merely to keep that ready for when the session ends."""
    links = page.links if login_urls and not shows_way_out(page) else ()
    return any(bare_url(link.url) in login_urls for link in links)


def has_lost_way_out(recipe: Recipe, reply: Reply) -> bool:
    return recipe.success.shows_way_out and reply.page is not None and not shows_way_out(reply.page)


def hints_at_a_stranger(draft: Draft, reply: Reply, login_urls: Collection[str]) -> bool:
    """Whether a success differs from the recorded ones as a stranger's would: it shows less, or starts a session."""
    recipe, success = draft.recipe, draft.recipe.success
    if success.shows_way_out and reply.page:
        return has_lost_way_out(recipe, reply)
    if "sets_cookie" not in success.login_signs:
        sessions = {each.name for each in recipe.secrets("cookie")}
        if any(each.name in sessions for sent in reply.responses for each in cookies_set(sent.url, sent.headers, 0)):
            return True
    always_had_rows = "no_rows" not in success.login_signs and not (draft.given or draft.url)
    rows = recipe.pagination.rows if recipe.pagination and always_had_rows else None
    if rows is not None and not any(values_at(reply.data, rows)):
        return True
    if reply.page:
        return shows_way_in(reply.page, login_urls)
    fields = success.shape if isinstance(success.shape, dict) and isinstance(reply.data, dict) else {}
    return (
        bool(reply.drift)
        or any(reply.data.get(name, "") is None for name in fields)
        or any(next(values_at(reply.data, path), usual) != usual for path, usual in success.marks if path)
    )


def bare_url(url: str) -> str:
    return url.partition("?")[0].rstrip("/")
