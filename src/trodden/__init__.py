"""Learn a website's API from one visit, and call it directly.

with trodden.Trodden() as web:
    web.learn("visit.har")
    print(web.get("open orders", "https://shop.example").data)

The names here, `trodden.adapters` and `trodden.client` are public. All other modules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    "AsyncTrodden": "library.asynchronous",
    "BadInput": "model.errors",
    "Browser": "library.browser",
    "CallFailed": "service.failures",
    "NotFound": "model.errors",
    "Page": "library.browser",
    "Result": "replay.result",
    "Trodden": "library.calling",
    "TroddenError": "model.errors",
}

if TYPE_CHECKING:
    from trodden.library.asynchronous import AsyncTrodden as AsyncTrodden
    from trodden.library.browser import Browser as Browser
    from trodden.library.browser import Page as Page
    from trodden.library.calling import Trodden as Trodden
    from trodden.model.errors import BadInput as BadInput
    from trodden.model.errors import NotFound as NotFound
    from trodden.model.errors import TroddenError as TroddenError
    from trodden.replay.result import Result as Result
    from trodden.service.failures import CallFailed as CallFailed
else:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> object:
        """Import a name on its first use, so that a command and `trodden.client` do not pay for it."""
        if name not in _MODULES:
            raise AttributeError(f"module 'trodden' has no attribute {name!r}")
        return getattr(import_module(f"trodden.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
