"""The runtime, with the engine's modules that it imports, as one stretch of source."""

import ast
import builtins
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_RUNTIME = "trodden.exports.python.runtime"
_FOR_THE_METHODS = "from typing import Any, NotRequired, Self, TypedDict, cast"
_HTTP_LIBRARY = "import httpx2"


class Runtime(NamedTuple):
    imports: str
    code: str
    names: frozenset[str]
    """Taken at the module's top level."""


@cache
def runtime() -> Runtime:
    imports, stretches = ast.parse(_FOR_THE_METHODS).body, dict[str, str]()
    names = set(dir(builtins))

    def include(module: str) -> None:
        spec = find_spec(module)
        assert spec and spec.origin
        source = Path(spec.origin).read_text(encoding="utf-8")
        statements = ast.parse(source).body
        own = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
        for each in own:
            if not isinstance(each, ast.ImportFrom) or not (each.module or "").startswith("trodden."):
                imports.append(each)
            elif each.module and each.module not in stretches:
                include(each.module)
        names.update(each.name for each in statements if isinstance(each, ast.ClassDef))
        names.update(
            each.target.id
            for each in statements
            if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name)
        )
        stretches[module] = "\n".join(source.split("\n")[own[-1].end_lineno :]).strip()

    include(_RUNTIME)
    names |= {alias.name for each in imports if isinstance(each, ast.ImportFrom) for alias in each.names}
    return Runtime(_merged(imports), "\n\n\n".join(stretches.values()), frozenset(names))


def _merged(imports: list[ast.stmt]) -> str:
    plain = {ast.unparse(each) for each in imports if isinstance(each, ast.Import)} - {_HTTP_LIBRARY}
    by_module: defaultdict[str, set[str]] = defaultdict(set)
    for each in imports:
        if isinstance(each, ast.ImportFrom) and each.module:
            by_module[each.module] |= {alias.name for alias in each.names}
    named = [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(by_module.items())]
    return "\n".join([*sorted(plain), *named, "", _HTTP_LIBRARY])
