"""The writes of Roundcube's visits, read back from its database and its mail server."""

import email
import imaplib
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.apps import App
from bench.writes.scoring import Suite, Write
from trodden.engine.jsonpath import Json

SEND, CONTACT, FOLDER = "POST /#send.mail", "POST /#save.addressbook", "POST /#save-folder.settings"
LETTER = {"_to": "ivo.brandreth@example.net", "_message": "On Friday, then."}
AS_WRITTEN = {"to": "ivo.brandreth@example.net", "text": "On Friday, then."}
WRITES = [
    Write(
        "flag a message",
        "POST /#mark.mail",
        {"_mbox": "Invoices", "_uid": 2, "_flag": "flagged"},
        {"Invoices: Invoice 7718 for demijohns": {"flagged": True}},
    ),
    Write(
        "delete a message",
        "POST /#move.mail",
        {"_mbox": "INBOX", "_uid": 24, "_target_mbox": "Trash"},
        {"INBOX: Ladder": None, "Trash: Ladder": {}},
    ),
    Write(
        "move to a folder that is not there", "POST /#move.mail", {"_mbox": "INBOX", "_uid": 2, "_target_mbox": "No"}
    ),
    Write("send a message", SEND, LETTER | {"_subject": "Kegs"}, {"Sent: Kegs": AS_WRITTEN}),
    Write("send to a bad address", SEND, LETTER | {"_to": "ivo@", "_subject": "Lost"}),
    Write("save a draft", SEND, LETTER | {"_subject": "Casks", "_draft": 1}, {"Drafts: Casks": AS_WRITTEN}),
    Write(
        "add a contact",
        CONTACT,
        {"_firstname": "Orla", "_surname": "Finch", "_email[]": "orla.finch@example.net"},
        {"contact 14": {"FN": "Orla Finch", "EMAIL": "orla.finch@example.net"}},
    ),
    Write("change a phone number", CONTACT, {"_cid": 5, "_phone[]": "555-0100"}, {"contact 5": {"TEL": "555-0100"}}),
    Write("give a contact a bad address", CONTACT, {"_cid": 6, "_email[]": "fenella@"}),
    Write("add a folder", FOLDER, {"_name": "Orders"}, {"folder Orders": {}}),
    Write("add the same folder again", FOLDER, {"_name": "Orders"}),
]


def suite(app: App) -> Suite:
    database = app.installs / app.name / "state" / "roundcube.db"
    imap_port = int(app.origin.rpartition(":")[2]) + 1
    return Suite(lambda: dict((*_mail(imap_port, app.password), *_contacts(database))), WRITES)


def _mail(port: int, password: str) -> Iterator[tuple[str, dict[str, Json]]]:
    with imaplib.IMAP4("127.0.0.1", port) as imap:
        imap.login("wenna", password)
        for folder in [line.split()[-1].decode() for line in imap.list()[1] if isinstance(line, bytes)]:
            yield f"folder {folder}", {}
            is_empty = imap.select(folder, readonly=True)[1] == [b"0"]
            for part in () if is_empty else imap.fetch("1:*", "(FLAGS BODY.PEEK[])")[1]:
                if isinstance(part, tuple) and b"\\Deleted" not in part[0]:
                    message = email.message_from_bytes(part[1])
                    flags = {"flagged": b"\\Flagged" in part[0], "seen": b"\\Seen" in part[0]}
                    text = str(message.get_payload()).strip()
                    yield f"{folder}: {message['subject']}", flags | {"to": message["to"], "text": text}


def _contacts(database: Path) -> Iterator[tuple[str, dict[str, Json]]]:
    """Each card's values by property, and under `PROPERTY kind` its parameters, such as `TYPE=work`.

    An address's `TYPE=INTERNET` is left out. It is vCard's default, and the form has no field for it.
    """
    with closing(sqlite3.connect(database)) as connection:
        for number, card in connection.execute("SELECT contact_id, vcard FROM contacts WHERE del = 0").fetchall():
            fields: dict[str, Json] = {}
            for head, _, value in (line.partition(":") for line in card.splitlines()):
                name, *parameters = head.upper().replace(";TYPE=INTERNET", "").split(";")
                fields |= {name: value, f"{name} kind": sorted(parameters)} if value.strip(";") else {}
            yield f"contact {number}", fields
