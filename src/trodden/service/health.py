"""What is broken, and how to mend it. Looking creates and changes nothing."""

import shutil
import time
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from trodden.capture.browser.installed import BrowserFailed, require_browser
from trodden.config.settings import Environment
from trodden.model.errors import TroddenError
from trodden.store import jobs
from trodden.store.errors import StoreUnavailable, WrongWallet
from trodden.store.revisions import revisions, stored_revision
from trodden.store.wallet import checked_wallet, configured_wallet
from trodden.store.workspace import Store
from trodden.workers.queue.kinds import QUEUES

type State = Literal["ok", "warning", "broken"]

_LOW_DISK_MEGABYTES = 1024
_FULL_DISK_MEGABYTES = 50
_OVERDUE_SECONDS = 120
_BROKER_SECONDS = 2


class Check(Struct, frozen=True):
    name: str
    state: State
    detail: str
    """Unless all is well, it ends with the next step."""


class Health(Struct, frozen=True):
    status: State
    checks: list[Check]


def check_health(store: Store, *, wants_browser: bool = True) -> Health:
    environment = store.environment
    checks = list(_store_checks(store))
    has_tables = store.exists and [check.state for check in checks] == ["ok"] * 3 and _is_up_to_date(store)
    broker, listeners = _broker(environment)
    checks.append(broker)
    if has_tables:
        checks += [_workers(store, listeners), _parked_jobs(store)]
    checks += [_disk(environment), _browser(environment) if wants_browser else Check("browser", "ok", "Turned off.")]
    states = {check.state for check in checks}
    return Health("broken" if "broken" in states else "warning" if "warning" in states else "ok", checks)


def _store_checks(store: Store) -> Iterator[Check]:
    """Each needs the one before, so they stop at the first that is broken."""
    name = "database"
    try:
        if store.exists:
            store.database.check()
        elif any(folder.is_file() for folder in (store.environment.home, *store.environment.home.parents)):
            raise StoreUnavailable("TRODDEN_HOME names a file. Set it to a folder.")
        yield Check(name, "ok", str(store.database))
        name = "migrations"
        yield (migrations := _migrations(store))
        name = "wallet"
        yield _wallet(store, is_new=migrations is _NEW_STORE)
    except (TroddenError, OSError) as error:
        unreadable = isinstance(error, OSError)
        yield Check(name, "broken", "Its file cannot be read. Check its owner and mode." if unreadable else str(error))


_NEW_STORE = Check("migrations", "ok", "The tables are made at first use.")


def _revision(store: Store) -> str | None:
    if not store.exists:
        return None
    with store.database.reading() as db:
        return stored_revision(db)


def _is_up_to_date(store: Store) -> bool:
    return _revision(store) == revisions()[-1]


def _migrations(store: Store) -> Check:
    if _revision(store) is None:
        return _NEW_STORE
    if _is_up_to_date(store):
        return Check("migrations", "ok", "The tables are up to date.")
    return Check("migrations", "warning", "The tables are an older version's. Any other command migrates them.")


def _wallet(store: Store, *, is_new: bool) -> Check:
    environment = store.environment
    if not is_new:
        with store.database.reading() as db:
            return Check("wallet", "ok", f"Public key {checked_wallet(db, environment).public_key}")
    if configured_wallet(environment) is None and environment.broker_url:
        raise WrongWallet("A fleet's processes must share one key. Set TRODDEN_WALLET_KEY: `openssl rand -base64 32`.")
    return Check("wallet", "ok", "It is adopted, or made, at first use.")


def _broker(environment: Environment) -> tuple[Check, int | None]:
    """With the number of workers that wait on it, where that can be told."""
    if not environment.broker_url:
        return Check("broker", "ok", "None. Each process runs its jobs itself."), None
    import redis  # Here, because only a fleet has a need of it.

    patience = {"socket_connect_timeout": _BROKER_SECONDS, "socket_timeout": _BROKER_SECONDS, "retry": None}
    try:
        with redis.Redis.from_url(environment.broker_url, **patience) as client:
            clients = client.client_list()
    except redis.ResponseError:  # Some hosted servers keep their list of clients to themselves.
        return Check("broker", "ok", "Redis answers."), None
    except (redis.RedisError, ValueError):
        return Check("broker", "broken", "Redis does not answer. Start it, or check TRODDEN_BROKER_URL."), None
    return Check("broker", "ok", "Redis answers."), sum(client["cmd"] == "brpop" for client in clients)


def _workers(store: Store, listeners: int | None) -> Check:
    busy = {job.queue for job in jobs.leased_jobs(store)}
    overdue = jobs.queues_waiting_since(store, time.time() - _OVERDUE_SECONDS)
    stuck = next((queue for queue in QUEUES if queue in overdue - busy), None)
    if not store.environment.broker_url:
        waiting = Check("workers", "warning", "Jobs are waiting. `trodden serve` runs them.")
        return waiting if stuck else Check("workers", "ok", "No job is overdue.")
    if listeners == 0 and not busy:
        return Check("workers", "broken", "No worker listens to the broker. Start `trodden worker`.")
    if stuck:
        remedy = f"Start `trodden worker --queue {stuck}` and `trodden beat`."
        return Check("workers", "broken", f"Jobs in the {stuck} queue are overdue. {remedy}")
    return Check("workers", "ok", "No job is overdue.")


def _parked_jobs(store: Store) -> Check:
    if parked := jobs.count_by_state(store, state="parked").get("parked"):
        return Check("jobs", "warning", f"Parked jobs: {parked:,}. `trodden jobs` says why, and retries them.")
    return Check("jobs", "ok", "None is parked.")


def _disk(environment: Environment) -> Check:
    folder = next(folder for folder in (environment.home, *environment.home.parents) if folder.exists())
    free = shutil.disk_usage(folder).free // 2**20
    if free >= _LOW_DISK_MEGABYTES:
        return Check("disk", "ok", f"{free:,} MB free.")
    remedy = "Free some space, or keep less: `trodden config set capture_retention_days 7`."
    return Check("disk", "warning" if free >= _FULL_DISK_MEGABYTES else "broken", f"{free:,} MB free. {remedy}")


def _browser(environment: Environment) -> Check:
    try:
        return Check("browser", "ok", require_browser(environment))
    except BrowserFailed as error:
        return Check("browser", "warning", f"{error} Only recording and discovery need it.")
