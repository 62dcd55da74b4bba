"""Looking into a store as a whole."""

from collections import namedtuple

from trodden.sites.catalog import list_routes
from trodden.store.schema import all_tables, plain


def rows_by_table(store):
    with store.database.reading() as db:
        found = {table.name: [_values(row, table) for row in db.select(plain(table))] for table in all_tables()}
    return {name: rows for name, rows in found.items() if rows}


def _values(row, table):
    return namedtuple("Row", table.c.keys())(**row)


def paths(workspace, site=None):
    return [route.path for route in list_routes(workspace, site)]


def bytes_under(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
