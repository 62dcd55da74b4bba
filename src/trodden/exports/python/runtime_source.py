"""The runtime's modules as one stretch of source."""

import ast
import builtins
from collections import defaultdict
from importlib.resources import files
from typing import NamedTuple

_MODULES = ("routes", "pages", "values", "requests", "session", "paging")
_FOR_THE_METHODS = "from typing import Any, NotRequired, Self, TypedDict, cast"
_HTTP_LIBRARY = "import httpx2"


class Runtime(NamedTuple):
    imports: str
    code: str
    names: set[str]
    """Taken at the module's top level."""


def runtime() -> Runtime:
    imports = ast.parse(_FOR_THE_METHODS).body
    names, stretches = set(dir(builtins)), []
    for module in _MODULES:
        source = (files("trodden.exports.python.runtime") / f"{module}.py").read_text(encoding="utf-8")
        statements = ast.parse(source).body
        imports += (own := [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)])
        names |= {each.name for each in statements if isinstance(each, ast.ClassDef)}
        stretches.append("\n".join(source.split("\n")[own[-1].end_lineno :]).strip())
    names |= {alias.name for each in imports if isinstance(each, ast.ImportFrom) for alias in each.names}
    return Runtime(_merged(imports), "\n\n\n".join(stretches), names)


def _merged(imports: list[ast.stmt]) -> str:
    plain = {ast.unparse(each) for each in imports if isinstance(each, ast.Import)} - {_HTTP_LIBRARY}
    by_module: defaultdict[str, set[str]] = defaultdict(set)
    for each in imports:
        if isinstance(each, ast.ImportFrom) and each.module and not each.module.startswith("trodden."):
            by_module[each.module] |= {alias.name for alias in each.names}
    named = [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(by_module.items())]
    return "\n".join([*sorted(plain), *named, "", _HTTP_LIBRARY])
