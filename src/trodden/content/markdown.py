"""Data as Markdown."""

from collections.abc import Iterator

from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json


def markdown_of_data(data: Json, heading: str = "##") -> str:
    """Fields become list items, rows of plain values a table, and what lies under a top-level key a section."""
    if not isinstance(data, dict):
        return _block(data)
    plain = {key: value for key, value in data.items() if _is_plain(value)}
    sections = (
        f"{heading} {_line(key)}\n\n{markdown_of_data(value, f'{heading}#') if _holds_table(value) else _block(value)}"
        for key, value in data.items()
        if key not in plain
    )
    return "\n\n".join(filter(None, [_block(plain) if plain else "", *sections]))


def _block(value: Json) -> str:
    if not _is_table(value):
        return "\n".join(_items(value, ""))
    columns = list(dict.fromkeys(key for row in value for key in row))
    rows = [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in value)]
    return "\n".join("| " + " | ".join(_line(cell).replace("|", r"\|") for cell in row) + " |" for row in rows)


def _items(value: Json, indent: str) -> Iterator[str]:
    if _is_plain(value):
        yield _line(value)
        return
    for key, child in value.items() if isinstance(value, dict) else enumerate(value, 1):
        if _is_plain(child):
            yield f"{indent}- {_line(key)}: {_line(child)}"
        elif _is_flat(child):
            yield f"{indent}- {_line(key)}: " + "; ".join(f"{_line(k)}: {_line(v)}" for k, v in child.items())
        else:
            yield f"{indent}- {_line(key)}:"
            yield from _items(child, indent + "  ")


def _is_plain(value: Json) -> bool:
    if isinstance(value, list):
        return not any(isinstance(item, dict | list) for item in value)
    return not (isinstance(value, dict) and value)


def _is_flat(value: Json) -> bool:
    return isinstance(value, dict) and bool(value) and all(map(_is_plain, value.values()))


def _is_table(value: Json) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_is_flat, value))


def _holds_table(value: Json) -> bool:
    return isinstance(value, dict) and any(map(_is_table, value.values()))


def _line(value: Json) -> str:
    return "" if value is None else " ".join(as_text(value).split())
