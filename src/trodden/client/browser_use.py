"""trodden's calls as tools of a browser-use agent. They go to the daemon, since the two cannot share an environment."""

import asyncio
from collections.abc import Callable
from typing import Any

import msgspec

from trodden.client.api import Client
from trodden.client.shapes import ClientError, Run

type Approve = Callable[[dict[str, Any]], bool]

MOST_CHARACTERS = 20_000

_GET = (
    "Get a website's data straight from its API, which is much quicker than browsing. Try it before you navigate. "
    "`task` is a few words, such as 'open orders', and `url` is a page of the site. It never changes anything."
)
_RESOLVE = "List the known API routes that fit a task, with their inputs. Nothing is sent to the site at `url`."
_EXECUTE = 'Call a route by its id from trodden_resolve. `inputs` is a JSON object, such as {"order_id": 7}, or {}.'
_encode = msgspec.json.Encoder(decimal_format="number").encode


def register(tools: Any, client: Client | None = None, *, approve: Approve | None = None) -> None:
    """Add `trodden_get`, `trodden_resolve` and `trodden_execute` to a `browser_use.Tools`.

    The model cannot approve a write. `approve` is shown each one's request, and without it none is sent.
    """
    daemon = client or Client()

    def resolve(task: str, url: str) -> object:
        found = daemon.search(task, url or None)
        return [
            {"id": each.id, "does": each.description, "effect": each.effect, "inputs": each.inputs} for each in found
        ]

    def execute(route: str, inputs: str) -> object:
        try:
            values = msgspec.json.decode(inputs.strip() or "{}", type=dict[str, Any])
        except msgspec.DecodeError:
            raise ClientError("bad_input", "`inputs` must be a JSON object.") from None
        run = daemon.run(capability=route, inputs=values)
        question = run.questions.get("approval")
        if question and question.request and approve and approve(question.request) is True:
            run = daemon.answer(run, approval=True)
        return _outcome(daemon, run)

    async def trodden_get(task: str, url: str) -> str:
        return await _told(lambda: _outcome(daemon, daemon.run(task, url or None)))

    async def trodden_resolve(task: str, url: str) -> str:
        return await _told(lambda: resolve(task, url))

    async def trodden_execute(route: str, inputs: str) -> str:
        return await _told(lambda: execute(route, inputs))

    tools.action(_GET)(trodden_get)
    tools.action(_RESOLVE)(trodden_resolve)
    tools.action(_EXECUTE)(trodden_execute)


def _outcome(daemon: Client, run: Run) -> dict[str, Any]:
    """What the model needs of a run. One with a question is cancelled, since the model answers by calling again."""
    if run.status == "input_required":
        daemon.cancel(run)
        if "approval" in run.questions:
            return {"status": "not_approved", "error": "That changes something, and the user has not approved it."}
    needs = {name: [each.value for each in asked.options] or asked.reason for name, asked in run.questions.items()}
    about = {"error": run.error and run.error.message, "needs": needs, "warnings": run.warnings}
    told = {"status": run.status, "route": run.capability_id} | {name: value for name, value in about.items() if value}
    return told | ({} if run.complete is None else {"complete": run.complete}) | {"data": run.result}


async def _told(call: Callable[[], object]) -> str:
    """The call's outcome as JSON. A failure is an answer too, so that the agent can go on in its browser."""
    try:
        text = _encode(await asyncio.to_thread(call)).decode()
    except ClientError as error:
        return _encode({"status": "failed", "error": str(error)}).decode()
    if len(text) > MOST_CHARACTERS:
        return f"Only the first {MOST_CHARACTERS:,} of {len(text):,} characters; ask for less. {text[:MOST_CHARACTERS]}"
    return text
