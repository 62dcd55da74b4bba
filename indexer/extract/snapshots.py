"""Keeping a few of each shape's pages, for its route's wrapper to be learned from."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from trodden.indexer.evidence import choose_snapshots
from trodden.indexer.extract.observed import ObservedCall
from trodden.model.evidence import Snapshot

MAX_PAGES = 1000
MAX_PAGES_OF_A_SHAPE = 30


class Snapshots:
    def __init__(self) -> None:
        self._kept: dict[ObservedCall, Snapshot] = {}
        self._counts: Counter[str] = Counter()

    def has_room(self, observed: ObservedCall) -> bool:
        return len(self._kept) < MAX_PAGES and self._counts[observed.key] < MAX_PAGES_OF_A_SHAPE

    def note(self, observed: ObservedCall, snapshot: Snapshot) -> None:
        if self.has_room(observed) and 200 <= observed.status < 300:
            self._counts[observed.key] += 1
            self._kept[observed] = replace(snapshot, started=observed.call.started)

    def by_shape(self, calls: Sequence[ObservedCall]) -> dict[str, tuple[Snapshot, ...]]:
        """Those of these calls, once it is known when the visit signed in."""
        signed_in_at = min((each.order for each in calls if "signs_in" in each.traits), default=(0, 0))
        found: dict[str, list[Snapshot]] = defaultdict(list)
        for observed in calls:
            if snapshot := self._kept.get(observed):
                found[observed.key].append(replace(snapshot, signed_out=observed.order < signed_in_at))
        return {key: choose_snapshots(found[key]) for key in sorted(found)}
