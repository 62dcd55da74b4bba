"""Logs that are safe to paste into a bug report: one JSON object a line, on standard error.

Our own lines hold an event's name and the fields given to `event`: ids, sites, counts and durations. Of an exception
only its type and place are logged, and of a library's line only its format string, since the rest can quote traffic.
"""

import json
import logging
import os
import traceback
from datetime import UTC, datetime
from pathlib import PurePath

from trodden.model.errors import BadInput, TroddenError

type Field = str | int | float | bool | None

_logger = logging.getLogger("trodden")
_logger.addHandler(logging.NullHandler())


def event(name: str, /, **fields: Field) -> None:
    _logger.info(name, extra={"fields": fields})


def failure(name: str, error: BaseException, /, **fields: Field) -> None:
    _logger.error(name, exc_info=error, extra={"fields": fields})


def explain(error: BaseException) -> str:
    """One line that holds no captured value."""
    if isinstance(error, TroddenError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Free some, or give less at a time."
    places = _places(error)
    return type(error).__name__ + (f" at {places[-1]}" if places else "")


def start_logging() -> None:
    """Send the log to standard error, for a process that stays up. A command that ends by itself logs nothing."""
    level = os.environ.get("TRODDEN_LOG_LEVEL", "").strip().upper() or "INFO"
    if level not in logging.getLevelNamesMapping():
        raise BadInput("TRODDEN_LOG_LEVEL must be one of debug, info, warning and error.")
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(capture=True)
    _logger.setLevel(level)


class SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
        }
        if record.name == _logger.name:
            line |= {"event": record.msg, **getattr(record, "fields", {})}
        else:
            # Without arguments, a library's message may already have had its values put in.
            line |= {"event": str(record.msg) if record.args else "library", "logger": record.name}
            line["at"] = _place(record.pathname, record.lineno, record.funcName)
        if record.exc_info and (error := record.exc_info[1]):
            line |= {"error": explain(error), "stack": _places(error)}
        return json.dumps(line)


def _places(error: BaseException) -> list[str]:
    frames = traceback.walk_tb(error.__traceback__)
    return [_place(frame.f_code.co_filename, number, frame.f_code.co_name) for frame, number in frames]


def _place(file: str, line: int, function: str) -> str:
    return f"{'/'.join(PurePath(file).parts[-2:])}:{line} in {function}"
