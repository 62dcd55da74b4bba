"""Bodies that Playwright keeps in files of their own, named by their hash, in a zip or beside the HAR."""

import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from trodden.model.exchange import MAX_BODY_BYTES

type Attachments = Callable[[str], bytes | None]

# Nothing else is opened, so that a HAR cannot ask for a file of the user's.
_HASH_NAME = re.compile(r"[0-9a-f]{40}(\.[\w-]{1,20})?")


def no_attachments(name: str) -> None:
    return None


def in_zip(archive: zipfile.ZipFile) -> Attachments:
    names = set(archive.namelist())
    return lambda name: _read(archive.open(name)) if name in names else None


def in_folder(folder: Path | None) -> Attachments:
    def attachment(name: str) -> bytes | None:
        if folder and _HASH_NAME.fullmatch(name) and (folder / name).is_file():
            return _read((folder / name).open("rb"))
        return None

    return attachment


def _read(file: IO[bytes]) -> bytes:
    with file:
        return file.read(MAX_BODY_BYTES + 1)
