"""Saying what the screening changed."""

from collections import defaultdict
from collections.abc import Iterable

from trodden.cli import output
from trodden.sharing.screening.shareable import Notice

_ROUTES_NAMED = 5


def note_changes(notices: Iterable[Notice]) -> None:
    routes: dict[str, list[str]] = defaultdict(list)
    for notice in notices:
        routes[notice.change].append(notice.route)
    for change, ids in routes.items():
        more = f" and {len(ids) - _ROUTES_NAMED} more" if len(ids) > _ROUTES_NAMED else ""
        output.note(f"{change} ({', '.join(ids[:_ROUTES_NAMED])}{more})")
    if routes:
        output.note("To share a word that is the site's own: trodden config set shared_words WORD,WORD")
