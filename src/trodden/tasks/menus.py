"""The pages that a site's menus name and that no recording visited, such as the Labels tab of a repository."""

from collections.abc import Iterator
from datetime import datetime
from urllib.parse import urlsplit

from trodden.engine.exact import as_text
from trodden.engine.templates import fill, match, parameter_names
from trodden.lookup.index import SiteIndex
from trodden.lookup.inputs import path_key
from trodden.lookup.things import Thing
from trodden.lookup.words import Words
from trodden.tasks.mentions import mentions_in
from trodden.tasks.parsing import parse


def menu_urls(index: SiteIndex, task: str) -> set[str]:
    """Those that the task's words name in full: an entry of the site's menu, or a tab of a thing's page."""
    question = parse(task, index.has_a_thing_named, datetime.now().astimezone())
    if question.shapes_rows or question.given or question.inner or any(term.negated for term in question.terms):
        return set()
    terms = [term for term in question.terms if term.text != "page" and not term.is_slight]
    if urls := index.menu.get(tuple(word for term in terms for word in term.words)):
        return urls
    found: set[str] = set()
    for mention in (each for each in mentions_in(question, index) if not each.cost):
        for thing in (each for each in mention.things if each.route in index.pages and not each.is_in_query):
            rest = (term for term in terms if term not in mention.terms and term.word not in thing.kinds)
            found.update(_tabs(index, thing, tuple(word for term in rest for word in term.words)))
    return found


def _tabs(index: SiteIndex, thing: Thing, label: Words) -> Iterator[str]:
    """The thing's own address, with what follows that of another such thing in the links of that label."""
    route, known = index.pages[thing.route].route, thing.scope | thing.ids
    template, names = route.path.rstrip("/"), parameter_names(route.path)
    values = {name: as_text(known[key]) for name in names if (key := path_key(route, name)) in known}
    for url in map(urlsplit, index.menu.get(label, ()) if len(values) == len(names) else ()):
        own, _, tab = url.path.rstrip("/").rpartition("/")
        if "+}" not in template and not url.query and match(template, own) is not None:
            yield f"{route.origin}{fill(template, values)}/{tab}{'/' * url.path.endswith('/')}"
