"""trodden edit and forget"""

import click

from trodden.cli.output import json_option, print_json, say
from trodden.cli.route_table import print_routes
from trodden.model.route import Effect
from trodden.model.site import RouteEdit
from trodden.sites import editing
from trodden.sites.formatting import counted
from trodden.sites.selectors import SelectorEdit
from trodden.store.workspace import open_workspace


def _by_name(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in pairs)}


@click.command()
@click.argument("route")
@click.option("--name", help="A snake_case name.")
@click.option("--description")
@click.option("--effect", type=click.Choice(["read", "write"]), help="A write runs only with approval.")
@click.option("--disable/--enable", "disabled", default=None, help="A disabled route is never chosen for a task.")
@click.option("--template", metavar="PATH", help="Pin a path template. It takes every call that fits it.")
@click.option("--unpin", is_flag=True, help="Take the pin off, so that the evidence decides the template again.")
@click.option("--unfold", is_flag=True, help="Bring a folded route back, with its own template.")
@click.option("--rows", metavar="CSS", help="What selects the rows of a page's list.")
@click.option(
    "--column",
    "columns",
    metavar="NAME=CSS[@ATTRIBUTE]",
    multiple=True,
    callback=_by_name,
    help="Set a page's column or field. NAME= drops it.",
)
@click.option("--rename-column", "renames", metavar="OLD=NEW", multiple=True, callback=_by_name, help="Rename one.")
@click.option("--reset-selectors", is_flag=True, help="Go back to the selectors that are learned.")
@json_option
def edit(
    route: str,
    name: str | None,
    description: str | None,
    effect: Effect | None,
    disabled: bool | None,
    template: str | None,
    unpin: bool,
    unfold: bool,
    rows: str | None,
    columns: dict[str, str],
    renames: dict[str, str],
    reset_selectors: bool,
    as_json: bool,
) -> None:
    """Correct ROUTE, an id or SITE/NAME. Later captures and re-indexing keep the correction.

    \b
      trodden edit shop.example/get_item --name get_product
      trodden edit r_3f9a1c --template '/users/{name}/orders'
      trodden edit shop.example/list_products --column 'price=.cost' --rename-column text=badge
    """
    change = RouteEdit(name=name, description=description, effect=effect, disabled=disabled)
    changes_selectors = rows is not None or bool(columns or renames)
    if changes_selectors and reset_selectors:
        raise click.UsageError("--reset-selectors would undo the other changes to selectors. Give it alone.")
    selectors = None
    if changes_selectors or reset_selectors:
        selectors = SelectorEdit(rows=rows, columns=columns, renames=renames, reset=reset_selectors)
    if change == RouteEdit() and template is None and not selectors and not unfold and not unpin:
        raise click.UsageError("Say what to change, such as --name, --effect or --template.")
    edited = editing.edit_route(
        open_workspace(), route, change, selectors=selectors, template=template, unfold=unfold, unpin=unpin
    )
    if as_json:
        print_json(edited)
    else:
        print_routes(list(dict.fromkeys([edited.route, *edited.new_routes, *edited.folded_routes])))


@click.command()
@click.argument("site")
@json_option
def forget(site: str, as_json: bool) -> None:
    """Remove SITE for good: its routes, captures, logins and caches."""
    gone = editing.forget(open_workspace(), site)
    if as_json:
        print_json(gone)
    else:
        say(f"Forgot {gone.site}, with {counted(gone.captures, 'capture')} and {counted(gone.secrets, 'secret')}.")
