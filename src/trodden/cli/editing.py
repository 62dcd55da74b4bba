"""trodden edit and forget"""

import click

from trodden.cli.output import json_option, print_json, say
from trodden.cli.route_table import print_routes
from trodden.model.route import Effect
from trodden.model.site import RouteEdit
from trodden.sites import editing
from trodden.sites.wording import counted
from trodden.store.workspace import open_workspace


@click.command()
@click.argument("route")
@click.option("--name", help="A snake_case name.")
@click.option("--description")
@click.option("--effect", type=click.Choice(["read", "write"]), help="A write runs only with approval.")
@click.option("--disable/--enable", "disabled", default=None, help="A disabled route is never chosen for a task.")
@click.option("--template", metavar="PATH", help="Pin a path template. It takes every call that fits it.")
@click.option("--unpin", is_flag=True, help="Take the pin off, so that the evidence decides the template again.")
@click.option("--unfold", is_flag=True, help="Bring a folded route back, with its own template.")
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
    as_json: bool,
) -> None:
    """Correct ROUTE, an id or SITE/NAME. Later captures and re-indexing keep the correction.

    \b
      trodden edit shop.example/get_item --name get_product
      trodden edit r_3f9a1c --template '/users/{name}/orders'
    """
    change = RouteEdit(name=name, description=description, effect=effect, disabled=disabled)
    if change == RouteEdit() and template is None and not unfold and not unpin:
        raise click.UsageError("Say what to change, such as --name, --effect or --template.")
    edited = editing.edit_route(open_workspace(), route, change, template=template, unfold=unfold, unpin=unpin)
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
