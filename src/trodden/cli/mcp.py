"""trodden mcp"""

import click

from trodden.cli.output import json_option
from trodden.config import logs
from trodden.mcp.stdio import serve_stdio
from trodden.sites.catalog import find_site
from trodden.store.workspace import open_workspace


@click.command()
@click.option("--site", help="Serve this site alone, with one typed tool for each of its routes.")
@json_option
def mcp(site: str | None, as_json: bool) -> None:
    """Serve MCP on standard input and output. An agent starts this; `trodden setup` prints its configuration."""
    workspace = open_workspace()
    if site:
        find_site(workspace, site)
    logs.start_logging()
    workspace.store.open()
    serve_stdio(workspace, site)
