"""Learning from recordings that someone brings: files, uploads and lists of HAR entries."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Self

from msgspec import Struct

from trodden.auth.accounts import checked_label
from trodden.capture.readers import UnusableEntry, exchange_from_har_entry, read_capture
from trodden.content.triage import slimmed, triage
from trodden.engine.jsonpath import Json
from trodden.indexer.extract import extract
from trodden.indexer.scripts import read_script
from trodden.model import gaps
from trodden.model.errors import BadInput, NothingLearned
from trodden.model.exchange import Exchange
from trodden.model.route import Route
from trodden.sites.catalog import RouteSummary, find_site, in_order, summarize
from trodden.sites.formatting import counted
from trodden.store.captures import CaptureWriter, Labels, discard_capture
from trodden.store.errors import StoreUnavailable
from trodden.store.jobs import remove_jobs
from trodden.store.retention import apply_retention
from trodden.store.workspace import Workspace
from trodden.workers.indexing.queueing import Indexed, SiteChange, queue_index
from trodden.workers.maintenance import catch_up
from trodden.workers.queue.jobs import Progress, quietly
from trodden.workers.queue.running import result_of


@dataclass(frozen=True)
class Recording:
    name: str
    exchanges: Iterable[Exchange]
    left_out: Counter[str] = field(default_factory=Counter)
    """Filled as the exchanges are read."""

    @classmethod
    def from_stream(cls, name: str, stream: BinaryIO) -> Self:
        left_out: Counter[str] = Counter()
        return cls(name, read_capture(stream, left_out), left_out)

    @classmethod
    def from_file(cls, path: Path) -> Self:
        def read() -> Iterator[Exchange]:
            try:
                with path.open("rb") as stream:
                    yield from read_capture(stream, left_out, folder=path.parent)
            except OSError as error:
                raise BadInput(f"{error.strerror}. Give a HAR file or a flow dump.") from None

        left_out: Counter[str] = Counter()
        return cls(str(path), read(), left_out)

    @classmethod
    def from_har_entries(cls, name: str, entries: Iterable[Json]) -> Self:
        def read() -> Iterator[Exchange]:
            for entry in entries:
                try:
                    yield exchange_from_har_entry(entry)
                except UnusableEntry as error:
                    left_out[str(error)] += 1

        left_out: Counter[str] = Counter()
        return cls(name, read(), left_out)


class Submission(Struct, frozen=True):
    """Recordings that are safely stored, each with its index job."""

    jobs: list[str]
    left_out: dict[str, int]
    goal: str


class LearnedSite(Struct, frozen=True, kw_only=True):
    site: str
    routes: int
    new_routes: list[RouteSummary]
    folded_routes: int
    refusal: str | None
    login_kept: bool
    missing_bodies: int
    """How many answers of calls, pages and scripts the recordings lack, or hold only the start of."""
    warnings: list[str]
    """What the recordings lack, each with its remedy."""


class Learned(Struct, frozen=True, kw_only=True):
    sites: list[LearnedSite]
    goal: RouteSummary | None
    """The route that fits the goal's words or, without a goal, the last write."""
    used: int
    left_out: dict[str, int]
    jobs: list[str]


def learn(
    workspace: Workspace,
    recordings: Iterable[Recording],
    *,
    goal: str = "",
    title: str = "",
    account: str = "",
    progress: Progress = quietly,
) -> Learned:
    """Store and index the recordings. Raises NothingLearned, with the reason, if none held a route."""
    catch_up(workspace)
    submission = submit(workspace, recordings, goal=goal, title=title, account=account, progress=progress)
    progress("Learning")
    learned = outcome_of(workspace, submission, progress=progress)
    apply_retention(workspace)
    return learned


def submit(
    workspace: Workspace,
    recordings: Iterable[Recording],
    *,
    goal: str = "",
    title: str = "",
    account: str = "",
    progress: Progress = quietly,
) -> Submission:
    """Store the recordings, and queue their indexing. If one of them cannot be read, none is kept."""
    writers: list[CaptureWriter] = []
    left_out: Counter[str] = Counter()
    try:
        for recording in recordings:
            labels = Labels(
                name=_storable(Path(recording.name).name), title=_storable(title), account=checked_label(account)
            )
            writers.append(CaptureWriter(workspace, "upload", labels))
            _write(recording, writers[-1], progress)
            left_out += recording.left_out
        if not (written := [writer.id for writer in writers if writer.parts]):
            raise _nothing_learned(left_out)
        with workspace.transaction():
            return Submission([queue_index(workspace, each, "learn") for each in written], dict(left_out), goal)
    except BaseException:
        with suppress(StoreUnavailable):  # Then the sweep will.
            for writer in writers:
                if writer.parts:
                    discard_capture(workspace, writer.id)
        raise


def outcome_of(
    workspace: Workspace, submission: Submission, *, seconds: float = 1800, progress: Progress = quietly
) -> Learned:
    results = [result_of(workspace, job, Indexed, seconds=seconds, progress=progress) for job in submission.jobs]
    left_out = sum((Counter(result.left_out) for result in results), Counter(submission.left_out))
    changes = [change for result in results for change in result.sites]
    if not changes:
        remove_jobs(workspace, submission.jobs)
        raise _nothing_learned(left_out)
    sites = dict.fromkeys(change.site for change in changes)
    routes = {route.id: route for site in sites for route in find_site(workspace, site).map.listed_routes}
    goal = _goal_route(submission.goal, changes, routes)
    return Learned(
        sites=[_learned_site([change for change in changes if change.site == site], routes) for site in sites],
        goal=summarize(goal) if goal else None,
        used=sum(result.used for result in results),
        left_out=dict(left_out.most_common()),
        jobs=submission.jobs,
    )


def spell_left_out(left_out: Mapping[str, int]) -> str:
    return ", ".join(f"{reason} ({count:,})" for reason, count in Counter(left_out).most_common())


def _write(recording: Recording, writer: CaptureWriter, progress: Progress) -> None:
    has_a_call = False
    try:
        for count, exchange in enumerate(recording.exchanges, 1):
            has_a_call = has_a_call or triage(exchange).role == "api"
            writer.add(slimmed(exchange))
            progress(f"Reading {recording.name}: {count:,} entries")
    except BadInput as error:
        raise type(error)(f"{recording.name}: {error}") from None
    # A short recording that may well hold nothing is tried in memory, so that it leaves no trace.
    if has_a_call or writer.parts or (trial := extract(writer.waiting, read_script)).sites:
        writer.flush()
    else:
        recording.left_out.update(trial.left_out)


def _learned_site(changes: Sequence[SiteChange], live: dict[str, Route]) -> LearnedSite:
    site = changes[0].site
    new = {route for change in changes for route in change.new_routes}
    missing_bodies = sum(change.missing_bodies for change in changes)
    warnings = [gaps.NO_CREDENTIALS] if all(change.lacks_credentials for change in changes) else []
    if missing_bodies:
        answers = counted(missing_bodies, "answer")
        warnings.append(f"The body of {answers} is missing or cut, so less was learned. {gaps.NO_BODIES}")
    return LearnedSite(
        site=site,
        routes=sum(route.site == site for route in live.values()),
        new_routes=[summarize(route) for route in in_order(live[id_] for id_ in new if id_ in live)],
        folded_routes=len({route for change in changes for route in change.folded_routes} - new),
        refusal=next((change.refusal for change in changes if change.refusal), None),
        login_kept=any(change.login_kept for change in changes),
        missing_bodies=missing_bodies,
        warnings=warnings,
    )


def _goal_route(goal: str, changes: Sequence[SiteChange], live: dict[str, Route]) -> Route | None:
    if not goal.strip():
        return next((live[change.last_write] for change in reversed(changes) if change.last_write in live), None)
    from trodden.ranking import RouteIndex, read_intent  # Here, because most runs have no goal.

    return next((match.route for match in RouteIndex(live.values()).rank(read_intent(goal)) if match.fits), None)


def _nothing_learned(left_out: Counter[str]) -> NothingLearned:
    cause = f"No entry is an API call or a page with data. Left out: {spell_left_out(left_out)}."
    return NothingLearned(
        f"Nothing was learned, and nothing was kept. {cause if left_out else 'The recording has no entries.'} "
        "Start recording before you load the site, use it a little, and save the HAR with its content."
    )


def _storable(text: str) -> str:
    """Make a file's name or an argument valid text, since it can hold any bytes."""
    return text.encode(errors="replace").decode()
