"""`trodden resolve`."""

import click

from core.store.workspace import open_workspace
from trodden.catalog import find_site
from trodden.cli import output
from trodden.ranking import Ranking, rank_routes


@click.command()
@click.option("--intent", required=True, help="What you want, in your own words.")
@click.option("--url", help="A page on the site, or its host. Without it, every site is searched.")
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="How many routes to list.")
@output.json_option
def resolve(intent: str, url: str | None, limit: int, as_json: bool) -> None:
    """Rank the known routes for an intent. Nothing is sent to the site.

    \b
      trodden resolve --intent "open orders" --url https://shop.example
    """
    workspace = open_workspace()
    if url:
        find_site(workspace, url)  # An unknown site is told apart from one on which nothing fits.
    ranking = rank_routes(workspace, intent, url, limit=limit)
    if ranking.note:
        output.note(ranking.note)
    if as_json:
        output.print_json(ranking.shown())
    else:
        _print_ranking(ranking)


def _print_ranking(ranking: Ranking) -> None:
    if ranking.fit == "none":
        output.note("No route fits. " + ("These come nearest:" if ranking.matches else "`trodden routes` lists them."))
    if ranking.matches:
        rows = (
            (f"{score:.2f}", f"{route.site}/{route.name}", route.effect, route.seen, route.description)
            for route, score in ranking.matches
        )
        output.print_table(("score", "route", "effect", "seen", "description"), rows)
