"""`trodden export`."""

from pathlib import Path

import click

from trodden.cli import output
from trodden.cli.notices import note_changes
from trodden.exports import FORMATS, written
from trodden.model.errors import BadInput
from trodden.sharing.screening.sources import screened_site
from trodden.sites.catalog import find_site
from trodden.store.workspace import open_workspace


@click.command()
@click.argument("site")
@click.option("--format", "format_name", type=click.Choice(list(FORMATS)), default="openapi", show_default=True)
@click.option("-o", "--output", "file", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@output.json_option
def export(site: str, format_name: str, file: Path | None, as_json: bool) -> None:
    """Write SITE's API without your data or secrets in it.

    \b
      trodden export shop.example -o shop.yaml
    """
    if format_name == "openapi" and file and file.suffix.lower() in (".yaml", ".yml"):
        format_name = "openapi-yaml"
    workspace = open_workspace()
    screened = screened_site(workspace, find_site(workspace, site).map.site)
    text = written(screened.site_map, format_name)
    note_changes(screened.notices)
    routes = len(screened.site_map.routes)
    if file and str(file) != "-":
        _write(file, text)
        output.note(f"Wrote {routes} routes to {file}.")
        if as_json:
            output.print_json({"format": format_name, "file": str(file), "routes": routes, "notices": screened.notices})
    elif as_json and FORMATS[format_name].media_type != "application/json":
        output.print_json({"format": format_name, "text": text, "routes": routes, "notices": screened.notices})
    else:
        click.echo(text.encode(), nl=False)


def _write(file: Path, text: str) -> None:
    try:
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}. Choose another place with -o.") from None
