"""All that an application has stored, read from its database, and which of it any page view may change."""

import re
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

type Row = dict[str, object]
type Rows = list[tuple[str, Row]]
"""Each with its table's name."""

_GITEA_VISITS = {"user": ("last_login_unix", "updated_unix"), "issue_user": ("is_read",)}
"""By table, the columns that say when the user was last here and what they have seen."""
_WORDPRESS_VISITS = re.compile(r"_(site_)?transient_.*|recently_activated|session_tokens|_edit_lock")
"""Caches, sessions, and the mark of an open editor."""


def gitea(install: Path) -> Rows:
    with closing(sqlite3.connect(f"file:{install}/state/data/gitea.db?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return [(table, dict(row)) for table in tables for row in database.execute(f'SELECT * FROM "{table}"')]


def wordpress(install: Path) -> Rows:
    socket = re.findall(r"'localhost:(/[^']+)'", (install / "root/usr/share/wordpress/wp-config.php").read_text())[0]

    def select(query: str) -> Iterator[Row]:
        command = ["mariadb", "--no-defaults", "--socket", socket, "--user=root", "--xml", "wordpress", "-e", query]
        for row in ElementTree.fromstring(subprocess.check_output(command).replace(b"\0", b"")):
            yield {field.attrib["name"]: field.text for field in row}

    tables = [str(name) for row in select("SHOW TABLES") for name in row.values()]
    return [(table, row) for table in tables for row in select(f"SELECT * FROM {table}")]


def content(rows: Rows) -> set[str]:
    """The rows as text, without what a page view alone changes."""
    return {
        f"{table} { {name: value for name, value in row.items() if name not in _GITEA_VISITS.get(table, ())} }"
        for table, row in rows
        if not _WORDPRESS_VISITS.fullmatch(str(row.get("option_name", row.get("meta_key")))) and not is_auto_draft(row)
    }


def is_auto_draft(row: Row) -> bool:
    """Whether it is the empty post that WordPress reserves, and lists nowhere, when its editor is opened."""
    return row.get("post_status") == "auto-draft"
