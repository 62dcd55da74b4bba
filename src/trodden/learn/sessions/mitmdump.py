"""For a mitmproxy of your own: `mitmdump -s THIS_FILE --set trodden_site=shop.example`.

It records nothing unless a site is named. When mitmproxy ends, the recording is indexed and never published.
"""

from collections.abc import Sequence

from mitmproxy import ctx, exceptions
from mitmproxy.addonmanager import Loader

from trodden.capture.proxy.addon import RecordingAddon
from trodden.capture.recorder import Recorder
from trodden.learn.sessions.indexing import SessionIndexer
from trodden.model.errors import TroddenError
from trodden.model.urls import site_of
from trodden.store.workspace import DEFAULT_WORKSPACE, open_store


class TroddenSession:
    def __init__(self) -> None:
        self.recorder: Recorder | None = None
        self._indexer: SessionIndexer | None = None

    def load(self, loader: Loader) -> None:
        loader.add_option("trodden_site", Sequence[str], [], "A site for trodden to record. May be repeated.")

    def configure(self, updated: set[str]) -> None:
        if "trodden_site" not in updated:
            return
        try:
            sites = [site_of(site) for site in ctx.options.trodden_site]
            self.done()
            if sites:
                self._indexer = SessionIndexer(open_store(), "mitmdump", sites).__enter__()
                self.recorder = self._indexer.of(DEFAULT_WORKSPACE).recorder
        except TroddenError as error:
            raise exceptions.OptionsError(str(error)) from None

    def done(self) -> None:
        indexer, self._indexer, self.recorder = self._indexer, None, None
        if indexer:
            indexer.finish("shutdown")


_session = TroddenSession()
addons = [RecordingAddon(lambda _: _session.recorder), _session]
