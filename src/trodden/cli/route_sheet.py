"""One route, laid out for a terminal."""

from collections.abc import Iterable

from trodden.cli.output import say
from trodden.sites.catalog import Located
from trodden.sites.detail_rows import Row, answer_rows, edge_rows, facts, parameter_rows, recipe_rows, selector_rows
from trodden.sites.details import edges_of

_MOST_ROWS = 40


def print_route(located: Located) -> None:
    route = located.route
    say(f"{route.site}/{route.name}  ({route.id})")
    say(f"{route.method} {route.origin}{route.path}" + (f" #{route.operation}" if route.operation else ""))
    say(", ".join(facts(located)))
    if route.description:
        say(f"\n{route.description}")
    _section("Parameters", parameter_rows(route))
    _section("Recipe", recipe_rows(located.site.map, route))
    for layout in route.wrapper.layouts if route.wrapper else ():
        _section("Selectors", selector_rows(layout))
    _section("Credentials", ((str(each.slot), each.pointer) for each in route.credentials))
    for status, answer in sorted(route.answers.items()):
        _section(f"Answer {status} {answer.media_type}".rstrip(), answer_rows(answer))
    _section("Evidence", ((reason,) for reason in route.reasons))
    _section("Edges", edge_rows(located.site.map, edges_of(located), arrow="to "))


def _section(title: str, rows: Iterable[Row]) -> None:
    if not (every := list(rows)):
        return
    shown = every[:_MOST_ROWS]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    say(f"\n{title}")
    for row in shown:
        say("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
    if len(every) > len(shown):
        say(f"  and {len(every) - len(shown):,} more; --json has them all")
