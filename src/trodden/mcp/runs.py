"""A tool's run: waiting for it, asking the person to approve its write, and cancelling it with the call."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio
from anyio import to_thread
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from msgspec.structs import replace

from trodden.engine.jsonpath import Json
from trodden.mcp.tools import Pending, Resumption, Start
from trodden.model.errors import BadInput
from trodden.service.principals import Principal
from trodden.service.runs.lifecycle import cancel_run, get_run, respond, start_run
from trodden.service.runs.requests import Response, Responses
from trodden.service.runs.views import Requirement, Run, RunError
from trodden.sites.formatting import printable

_QUICK_READ_SECONDS = 0.1
"""A read that ends within it is saved only once. Until then it has no id to be cancelled by."""
_APPROVAL = "approval"
_YES_OR_NO = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Send this request"}},
    "required": ["approve"],
}


def offers_elicitation(capabilities: types.ClientCapabilities | None) -> bool:
    """Whether the client can show its user a form. An elicitation capability with no mode means that."""
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


@dataclass
class ToolRun:
    """One call of a tool that calls a site. Where the person can be asked, only they can approve a write."""

    context: ServerRequestContext[Any]
    principal: Principal
    params: types.CallToolRequestParams
    pending: Pending
    run_id: str | None = None

    async def outcome(self) -> Run | types.InputRequiredResult:
        try:
            return await self._see_through()
        except anyio.get_cancelled_exc_class():
            if self.run_id:
                with anyio.CancelScope(shield=True):
                    await to_thread.run_sync(cancel_run, self.principal, self.run_id)
            raise

    @property
    def _asks_the_person(self) -> bool:
        return offers_elicitation(self.context.session.client_capabilities)

    async def _see_through(self) -> Run | types.InputRequiredResult:
        run = await self._begin()
        while self._asks_the_person and self.pending.may_write and (question := _approval_in(run)):
            form = types.ElicitRequestFormParams(message=_message(run, question), requested_schema=_YES_OR_NO)
            if self.context.session.protocol_version in MODERN_PROTOCOL_VERSIONS:
                request, state = types.ElicitRequest(params=form), f"{run.run_id} {run.state_revision}"
                return types.InputRequiredResult(input_requests={_APPROVAL: request}, request_state=state)
            try:
                said = await self.context.session.elicit_form(form.message, _YES_OR_NO, self.context.request_id)
            except MCPError:
                said = types.ElicitResult(action="cancel")
            run = await self._step(partial(self._respond, run, {_APPROVAL: _approves(said)}))
        if isinstance(self.pending, Start) and not self.pending.can_resume and run.status == "input_required":
            return await self._give_up(run)
        return run

    async def _begin(self) -> Run:
        pending = self.pending
        if self.params.request_state:
            return await self._step(self._take_elicited_answer)
        if isinstance(pending, Resumption):
            return await self._resume(pending)
        run_request = pending.request
        if self._asks_the_person:
            run_request = replace(run_request, approve=False, interaction_mode="interactive")
        wait = 0 if run_request.approve else _QUICK_READ_SECONDS
        return await self._step(partial(start_run, self.principal, run_request, located=pending.located, wait=wait))

    async def _resume(self, pending: Resumption) -> Run:
        run, answers = await self._step(partial(get_run, self.principal, pending.run_id)), pending.answers
        if self._asks_the_person and _approval_in(run):
            answers = {name: answer for name, answer in answers.items() if name != _APPROVAL or answer is False}
        return await self._step(partial(self._respond, run, answers)) if answers else run

    async def _step(self, begin: Callable[[], Run]) -> Run:
        """Start or resume the run, and wait for it. The start cannot be cancelled, so that the run's id is known."""
        run = await to_thread.run_sync(begin)
        self.run_id = run.run_id
        if run.status != "working":
            return run
        wait = partial(get_run, self.principal, run.run_id, wait=self.pending.seconds)
        return await to_thread.run_sync(wait, abandon_on_cancel=True)

    def _take_elicited_answer(self) -> Run:
        """The run with the person's answer, which the client sent by repeating the call. It is of one revision."""
        run_id, _, revision = (self.params.request_state or "").partition(" ")
        run, said = get_run(self.principal, run_id), (self.params.input_responses or {}).get(_APPROVAL)
        if isinstance(said, types.ElicitResult) and revision == str(run.state_revision) and _approval_in(run):
            return self._respond(run, {_APPROVAL: _approves(said)})
        return run

    def _respond(self, run: Run, answers: Mapping[str, Json]) -> Run:
        asked = {each.affected_action: each for each in run.open_requirements}
        if not answers.keys() <= asked.keys():
            raise BadInput(f"The run does not ask that. It asks for: {', '.join(asked) or 'nothing'}.")
        responses = [_response(asked[name], answer) for name, answer in answers.items()]
        given = Responses(expected_state_revision=run.state_revision, responses=responses)
        return respond(self.principal, run.run_id, given, wait=0)

    async def _give_up(self, run: Run) -> Run:
        """End a run that nothing can resume, as an unattended one ends."""
        await to_thread.run_sync(cancel_run, self.principal, run.run_id)
        question = run.open_requirements[0]
        code = "sign_in_required" if question.kind == "authentication" else "input_required"
        return replace(run, status="failed", error=RunError(code, question.reason))


def _response(question: Requirement, answer: Json) -> Response:
    has_signed_in = question.kind == "authentication" and answer is True
    values = {} if has_signed_in else {question.affected_action: answer}
    return Response(requirement_id=question.id, expected_revision=question.revision, action="accept", values=values)


def _approval_in(run: Run) -> Requirement | None:
    return next((each for each in run.open_requirements if each.kind == "approval"), None)


def _approves(said: types.ElicitResult) -> bool:
    return said.action == "accept" and (said.content or {}).get("approve") is True


def _message(run: Run, question: Requirement) -> str:
    request = f"{question.request.summary}\n\n{question.request.curl}" if question.request else ""
    return printable(f"An agent wants to change something with {run.capability_id}. Send this request?\n\n{request}")
