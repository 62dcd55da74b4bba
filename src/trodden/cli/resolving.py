"""`trodden resolve` and `trodden search`."""

import click
from msgspec.structs import asdict

from trodden.cli import output
from trodden.ranking.routes import rank_routes, within_reach
from trodden.replay.inputs import Reach
from trodden.sites.catalog import find_site, summarize
from trodden.store.workspace import open_workspace

intent_option = click.option("--intent", required=True, help="What you want, in your own words.")
url_option = click.option("--url", help="A page on the site, or its host. Without it, every site is searched.")
limit_option = click.option(
    "--limit", type=click.IntRange(1, 100), default=10, show_default=True, help="How many routes to list."
)


@click.command()
@intent_option
@url_option
@click.option("-p", "--param", "params", multiple=True, metavar="NAME[=VALUE]", help="An input that you have at hand.")
@limit_option
@output.json_option
def resolve(intent: str, url: str | None, params: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Rank the known routes for an intent, and say what each still needs. Nothing is sent to the site.

    \b
      trodden resolve --intent "open orders" --url https://shop.example
    """
    workspace = open_workspace()
    if url:
        find_site(workspace, url)  # An unknown site is told apart from one on which nothing fits.
    ranking = rank_routes(workspace, intent, url, limit=limit)
    ranked = within_reach(workspace, ranking, [param.partition("=")[0].removesuffix(":") for param in params])
    if ranking.note:
        output.note(ranking.note)
    if as_json:
        routes = [
            asdict(summarize(match.route)) | {"score": match.score, "fits": match.fits, "reach": reach}
            for match, _, reach in ranked
        ]
        output.print_json({"routes": routes, "fit": ranking.fit, "note": ranking.note or None})
        return
    if ranking.fit == "none":
        output.note("No route fits. " + ("These come nearest:" if ranked else "`trodden routes` lists them."))
    if ranked:
        rows = (
            (f"{score:.2f}", f"{route.site}/{route.name}", route.effect, _needs(reach), route.description)
            for (route, score), _, reach in ranked
        )
        output.print_table(("Score", "Route", "Effect", "Needs", "Description"), rows)


@click.command()
@intent_option
@url_option
@limit_option
@output.json_option
def search(intent: str, url: str | None, limit: int, as_json: bool) -> None:
    """Find the routes that fit an intent, here and in the registry. A remote registry is told the intent.

    \b
      trodden search --intent "train departures"
    """
    from trodden.service import search as searching  # Here, because `resolve` has no need of the registry.

    found = searching.search(open_workspace(), intent, url, limit=limit)
    for note in found.notes:
        output.note(note)
    if as_json:
        output.print_json(found)
    elif not found.routes:
        output.note("No route fits, here or in the registry. `trodden discover URL` learns a site.")
    else:
        rows = ((f"{r.score:.2f}", f"{r.site}/{r.name}", r.effect, r.place, r.description) for r in found.routes)
        output.print_table(("Score", "Route", "Effect", "Where", "Description"), rows)
        if any(route.place == "registry" for route in found.routes):
            output.note("`trodden pull SITE` takes a site from the registry.")


def _needs(reach: Reach) -> str:
    return ", ".join(reach.missing) + (" (can be looked up)" if reach.state == "lookup" else "")
