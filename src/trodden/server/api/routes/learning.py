"""Learning from uploads."""

from contextlib import suppress
from typing import Annotated

from fastapi import Query, Request
from msgspec import Struct
from msgspec.structs import replace

from trodden.exports.harness import as_harness
from trodden.exports.skill import as_skill
from trodden.learn import recordings as learning
from trodden.learn.recordings import Learned, LearnedSite
from trodden.model.errors import NotFound
from trodden.server.api.authentication import Caller
from trodden.server.api.routes.capabilities import screened_route
from trodden.server.api.routing import Reply, Router
from trodden.server.api.uploads import MAX_WORDS_LENGTH, read_upload
from trodden.service.capabilities import Capability, describe_all, offered_by
from trodden.sites.catalog import Located, capability_id, find_site
from trodden.store.workspace import Workspace
from trodden.workers.queue.running import StillRunning

router = Router(prefix="/api/v1", tags=["learning"])

_WAIT_SECONDS = 300
_FILE = {"type": "string", "contentMediaType": "application/octet-stream"}
_WORDS = {name: {"type": "string", "maxLength": MAX_WORDS_LENGTH} for name in ("title", "goal")}
_HAR = {"type": "object", "description": "HAR 1.2"}
_TRACE = {"type": "object", "required": ["exchanges"], "properties": {"exchanges": {"type": "array", "items": {}}}}
_WRAPPED = {"har": {"anyOf": [_HAR, {"type": "array", "items": _HAR}]}, "traces": {"type": "array", "items": _TRACE}}
_BODIES = {
    "application/json": {"schema": {"type": "object", "properties": _WRAPPED | _WORDS}},
    "application/octet-stream": {"schema": _FILE},
    "multipart/form-data": {"schema": {"type": "object", "properties": _WORDS | {"file": _FILE}}},
}

_Words = Annotated[str, Query(max_length=MAX_WORDS_LENGTH)]


class Lesson(Struct, frozen=True, kw_only=True):
    """What was learned. `id` is the goal's capability, or else the last write, or else the read seen most."""

    id: str | None
    capability: Capability | None
    harness: str | None
    skill: str | None
    capabilities: list[Capability]
    """The others of the sites that were learned."""
    sites: list[LearnedSite]
    used: int
    left_out: dict[str, int]
    jobs: list[str]


class Queued(Struct, frozen=True):
    jobs: list[str]


@router.post(
    "/learn",
    status_code=201,
    responses={202: {"description": "Stored, and still being learned"}},
    openapi_extra={"requestBody": {"required": True, "content": _BODIES}},
)
def learn(
    principal: Caller, request: Request, goal: _Words = "", title: _Words = "", wait: bool = True
) -> Reply[Lesson | Queued]:
    """Learn a site's API from recordings.

    Send HAR objects or traces in JSON, a HAR or flow file as the body itself, or the files of a form. With
    `wait=false`, or after five minutes, the answer is a 202 with the jobs to ask about.
    """
    workspace, upload = principal.workspace, read_upload(request, goal=goal, title=title)
    submission = learning.submit(workspace, upload.recordings, title=upload.title)
    with suppress(StillRunning):
        if wait:
            learned = learning.outcome_of(workspace, replace(submission, goal=upload.goal), seconds=_WAIT_SECONDS)
            return Reply(_lesson(workspace, learned, had_goal=bool(upload.goal.strip())), 201)
    return Reply(Queued(submission.jobs), 202)


def _lesson(workspace: Workspace, learned: Learned, *, had_goal: bool) -> Lesson:
    offered = [each for site in learned.sites for each in offered_by(find_site(workspace, site.site))]
    goal = next((each for each in offered if learned.goal and each.route.id == learned.goal.id), None)
    if goal is None and not had_goal:
        goal = max(offered, key=lambda each: each.route.seen, default=None)
    capabilities = {each.id: each for each in describe_all(workspace, offered)}
    harness, skill = _exports(workspace, goal) if goal else (None, None)
    return Lesson(
        id=capability_id(goal) if goal else None,
        capability=capabilities.pop(capability_id(goal)) if goal else None,
        harness=harness,
        skill=skill,
        capabilities=list(capabilities.values()),
        sites=learned.sites,
        used=learned.used,
        left_out=learned.left_out,
        jobs=learned.jobs,
    )


def _exports(workspace: Workspace, located: Located) -> tuple[str | None, str | None]:
    try:
        screened = screened_route(workspace, located)
    except NotFound:
        return None, None
    return as_harness(*screened), as_skill(*screened)
