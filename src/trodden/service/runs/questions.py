"""Pausing a run for what only its caller can give, and taking their responses."""

from collections.abc import Iterator
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from trodden.auth.logins import save_login
from trodden.content.names import secret_kind
from trodden.engine.jsonpath import Json
from trodden.model.errors import BadInput
from trodden.model.route import Route
from trodden.replay.result import Missing, Result
from trodden.service.runs.records import Record, StaleRevision
from trodden.service.runs.requests import Response, Responses
from trodden.service.runs.views import Option, Requirement, Run, RunError, SignIn, now
from trodden.store.workspace import Workspace

PATIENCE_MILLISECONDS = 24 * 3600 * 1000

_YES, _NO = ("true", "yes", "approve"), ("false", "no", "decline")
_LOGIN_SCHEMA = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("username", "email", "password")},
    "required": ["password"],
}


class InvalidAnswer(BadInput):
    code = "invalid_answer"
    http_status = 422


class _Login(Struct, forbid_unknown_fields=True):
    password: str
    username: str = ""
    email: str = ""


def ask(record: Record, route: Route, result: Result) -> None:
    """Pause the run for what the result lacks. An unattended run fails instead, and shows what it would have asked."""
    run, problem = record.run, result.error
    assert problem
    _issue(run, list(_questions(route, result, problem.message)))
    if result.status == "approval_required":
        record.approved, record.shown = False, result.assumed
        record.shown_account = result.request.account if result.request else ""
    if result.status == "sign_in_required":
        run.sign_in = SignIn(route.origin, run.requirements[-1].id, route.origin, run.requirements[-1].reason)
    if record.request.interaction_mode == "unattended":
        run.finish("failed", RunError(problem.code, problem.message))


def ask_again(record: Record, answered: list[Requirement], error: BadInput) -> None:
    """Ask the same questions again, so that a mistyped answer does not cost the run."""
    for requirement in answered:
        record.inputs.pop(requirement.affected_action, None)
    _issue(record.run, [replace(each, revision=each.revision + 1, reason=str(error)) for each in answered])


def take_responses(workspace: Workspace, record: Record, given: Responses, actor: str) -> list[Requirement]:
    """Enter the responses, and return the answered questions for inputs. One that is declined cancels the run."""
    run = record.run
    if run.status != "input_required" or given.expected_state_revision != run.state_revision:
        raise StaleRevision
    pairs = [(_addressed(run, response), response) for response in given.responses]
    for requirement, response in pairs:
        requirement.state = _take(workspace, record, requirement, response)
        run.note("RequirementAnswered", actor=actor, requirementId=requirement.id, action=response.action)
    for requirement in run.open_requirements:
        requirement.state = "superseded"
    run.status, run.phase, run.sign_in = "working", "executing", None
    if any(requirement.state == "declined" for requirement, _ in pairs):
        run.finish("cancelled", RunError("declined", "The caller declined what the run needed."))
    return [each for each, _ in pairs if each.state == "answered" and each.kind in ("data", "choice")]


def _questions(route: Route, result: Result, reason: str) -> Iterator[Requirement]:
    if result.status == "approval_required":
        options = [Option("approve", "Approve", True), Option("decline", "Decline", False)]
        question = _question("approval", "approval", reason, {"type": "boolean"})
        yield replace(question, options=options, request=result.request)
    elif result.status == "sign_in_required":
        remedy = "Then accept this, or answer it with a user name and a password."
        yield replace(_question("authentication", "login", f"{reason} {remedy}", _LOGIN_SCHEMA), sensitivity="secret")
    else:
        yield from (_for_input(route, missing) for missing in result.missing)


def _for_input(route: Route, missing: Missing) -> Requirement:
    options = [Option(str(number), each.label, each.value) for number, each in enumerate(missing.choices, 1)]
    reason = f"{route.name} needs {missing.name}. {'Choose one, or give another.' if options else 'Give a value.'}"
    question = _question("choice" if options else "data", missing.name, reason, missing.schema)
    is_secret = secret_kind(missing.name) not in (None, "username")
    return replace(question, options=options or None, sensitivity="secret" if is_secret else "none")


def _question(
    kind: Literal["data", "choice", "authentication", "approval"], name: str, reason: str, schema: dict[str, Json]
) -> Requirement:
    return Requirement(
        id="",
        revision=1,
        kind=kind,
        affected_action=name,
        reason=reason,
        state="open",
        schema=schema,
        source_authority=["caller"],
        expiration=0,
        sensitivity="none",
    )


def _issue(run: Run, questions: list[Requirement]) -> None:
    run.status, run.phase = "input_required", "waiting"
    for question in questions:
        question.id, question.state = f"q{len(run.requirements) + 1}", "open"
        question.expiration = now() + PATIENCE_MILLISECONDS
        run.requirements.append(question)
        run.note("RequirementIssued", requirementId=question.id, name=question.affected_action)


def _addressed(run: Run, response: Response) -> Requirement:
    requirement = next((each for each in run.requirements if each.id == response.requirement_id), None)
    if requirement is None:
        raise InvalidAnswer("The run has no such requirement. Use an `id` from its `requirements`.")
    takes_back = response.action == "clear" and requirement.state == "answered"
    if requirement.revision != response.expected_revision or not (requirement.state == "open" or takes_back):
        raise StaleRevision
    if response.values.keys() - {requirement.affected_action}:
        raise InvalidAnswer(f"The `values` for {requirement.id} have one name: {requirement.affected_action}.")
    return requirement


def _take(
    workspace: Workspace, record: Record, requirement: Requirement, response: Response
) -> Literal["answered", "declined", "superseded"]:
    name, values = requirement.affected_action, response.values
    if response.action == "decline":
        return "declined"
    if response.action == "clear":
        record.approved = False
        record.inputs.pop(name, None)
        return "superseded"
    if requirement.kind == "approval":
        record.approved = _is_yes(values.get(name, True))
        return "answered" if record.approved else "declined"
    if requirement.kind == "authentication":
        if values and record.run.sign_in:
            _keep_login(workspace, record.run.sign_in.origin, values[name])
    elif values:
        record.inputs[name] = values[name]
    else:
        raise InvalidAnswer(f"To accept {requirement.id}, give `values` with {name}.")
    return "answered"


def _is_yes(value: Json) -> bool:
    if (word := str(value).lower()) not in _YES + _NO:
        raise InvalidAnswer("An approval is true or false.")
    return word in _YES


def _keep_login(workspace: Workspace, origin: str, value: Json) -> None:
    try:
        login = msgspec.convert(value, _Login)
    except msgspec.ValidationError:
        raise InvalidAnswer("A login is an object with a password, and a username or an email.") from None
    save_login(workspace, origin, password=login.password, username=login.username, email=login.email)
