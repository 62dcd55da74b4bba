"""Where the daemon may send requests. It is stored, since workers on other machines act for the daemon's callers."""

from msgspec import Struct

from trodden.store.rows import Table
from trodden.store.workspace import Store

NETWORK_RULES = Table("network_rules", ("public_only",))


class NetworkRules(Struct, frozen=True):
    public_only: bool = False
    only_sites: frozenset[str] = frozenset()


def save_rules(store: Store, rules: NetworkRules) -> None:
    with store.transaction() as db:
        db.delete(NETWORK_RULES)
        db.insert(NETWORK_RULES, {"public_only": rules.public_only, "only_sites": " ".join(rules.only_sites)})


def load_rules(store: Store) -> NetworkRules:
    """Those of the daemon that was started last."""
    with store.reading() as db:
        stored = (
            NetworkRules(bool(r["public_only"]), frozenset(r["only_sites"].split())) for r in db.select(NETWORK_RULES)
        )
        return next(stored, NetworkRules())
