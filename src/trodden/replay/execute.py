"""Calling one route, and saying truthfully what came of it."""

import dataclasses
import math
import time
from collections.abc import Generator, Mapping
from contextlib import suppress

from msgspec.structs import replace

from trodden.engine.answers import Reply
from trodden.engine.binding import Draft
from trodden.engine.errors import CallError, InputRequired, InvalidInput, NotSent, Problem
from trodden.engine.exact import as_text
from trodden.engine.jsonpath import Json, JsonPath, with_map_as_rows, with_value
from trodden.engine.paging import Pager, rows_path
from trodden.engine.placeholders import check_not_made_up
from trodden.engine.query import RowQuery
from trodden.engine.recipe import Given
from trodden.graph.dependencies import recorded_values
from trodden.model import gaps
from trodden.model.errors import BadInput, NotAllowed, TroddenError
from trodden.replay import receipts
from trodden.replay.actions import selected_action
from trodden.replay.call import CallOptions
from trodden.replay.inputs import described, name_at, param_at
from trodden.replay.listing import MAX_LIST_BYTES, Listing, RowStream, incomplete
from trodden.replay.lookup import Lookup
from trodden.replay.masking import shown_of
from trodden.replay.other_lists import about, selected_list
from trodden.replay.preview import preview_of
from trodden.replay.pushdown import Pushdown
from trodden.replay.result import Choice, Missing, Pages, Preview, Result
from trodden.replay.select import read_paths, select
from trodden.replay.session import WorkspaceSession
from trodden.sites.catalog import Located
from trodden.store import route_stats
from trodden.store.workspace import Workspace

_UNKNOWN = "The write may have been made: look before you repeat it."
_SIGNS_OF_NO_LOGIN = ("login_required", "forbidden", "redirected", "schema_mismatch")


def execute(
    workspace: Workspace, located: Located, inputs: Mapping[str, Json], options: CallOptions | None = None
) -> Result:
    """Call a route with inputs by name, as JSON values or as a person types them.

    Raises BadInput for an input that is unknown or cannot be sent, and NotAllowed for a disabled route. Whatever the
    site does ends in a result. One that says what is missing has changed nothing: call again with it.
    """
    if options and options.rows:
        return RowStream(execute_for_rows(workspace, located, inputs, options, is_streamed=False)).gathered()
    located, inputs = selected_action(located, inputs)
    execution = _Execution(workspace, located, options or CallOptions())
    execution.lookup.take(inputs)
    return execution.run()


def execute_for_rows(
    workspace: Workspace, located: Located, inputs: Mapping[str, Json], options: CallOptions, *, is_streamed: bool
) -> Generator[Json, None, Result]:
    """Yield the rows of a read's list that `options.rows` keeps, and return how the call ended."""
    located, inputs = selected_action(located, inputs)
    if located.route.role != "read":
        raise BadInput(f"{located.route.name} is no read, so it has no rows to filter, count or watch.")
    execution = _Execution(workspace, located, dataclasses.replace(options, rows=options.rows or RowQuery()))
    execution.lookup.take(inputs)
    return (yield from execution.run_for_rows(is_streamed=is_streamed))


def execute_exactly(workspace: Workspace, located: Located, given: Given, options: CallOptions) -> Result:
    """Call a route with values that were recorded or that the site handed out, which are no names."""
    execution = _Execution(workspace, located, options, takes_names=False)
    execution.lookup.given = dict(given)
    return execution.run()


class _Execution:
    def __init__(self, workspace: Workspace, located: Located, options: CallOptions, takes_names: bool = True) -> None:
        site, route = located
        if route.disabled:
            raise NotAllowed(f"{route.name} is disabled. Turn it on with `trodden edit {route.id} --enable`.")
        if route.kind == "socket":
            raise BadInput(f"{route.name} is a WebSocket or an event stream, which trodden lists but does not call.")
        self._started, self._selected = time.perf_counter(), read_paths(options.select)
        self._workspace, self._site, self._route, self._options = workspace, site, route, options
        self._recipe, self._takes_names = site.map.recipes[route.id], takes_names
        self._other_list = options.other_list
        if self._other_list is None:
            self._other_list = selected_list(route, self._recipe, self._selected)
        self._session = WorkspaceSession(workspace, route.site, site.map.recipes, options, trusted=site.trusted)
        self.lookup = Lookup(self._session, route, self._recipe, offline=options.dry_run)
        self._draft = Draft(self._recipe, {})
        self._reply: Reply | None = None
        self._pages: Pages | None = None
        self._complete: bool | None = None
        self._preview: Preview | None = None
        self._pushdown: Pushdown | None = None
        self._dispatched = False

    def run(self) -> Result:
        return self._recorded(self._attempt())

    def run_for_rows(self, *, is_streamed: bool) -> Generator[Json, None, Result]:
        result = self._attempt()
        if not (result.ok and self._reply):
            return self._recorded(result)
        options = dataclasses.replace(self._options, rows=self._pushdown.query) if self._pushdown else self._options
        listing = Listing(self._session, self._draft, self._reply, options, is_streamed=is_streamed)
        try:
            yield from listing
        finally:  # A caller may stop halfway, and the cookies that came must still be kept.
            self._pages = listing.pages
            result = self._recorded(self._result(listing.problem))
        return listing.told_in(result)

    def _attempt(self) -> Result:
        try:
            result = self._result(self._perform())
        except InputRequired as error:
            result = self._asking(error)
        except InvalidInput as error:
            raise BadInput(str(error)) from None
        except CallError as error:
            self._dispatched &= not isinstance(error, NotSent)
            result = self._result(error.problem)
        except (Exception, KeyboardInterrupt):
            if not self._dispatched:
                raise
            result = self._result(Problem("connection_lost", "trodden was interrupted while the write was on its way."))
        return result

    def _perform(self) -> Problem | None:
        options, session = self._options, self._session
        if not options.dry_run:
            self._check_way_is_clear()
        self._draft = draft = self._drafted()
        if options.dry_run:
            self._preview = preview_of(session, draft)
            return None
        if self._route.role == "read":
            return self._read()
        session.request(draft, secret=lambda _: "-")  # So that a value which cannot be sent is refused first.
        if options.approve or self._route.role == "sign_in" or self._recipe.forms or any(draft.open_inputs("current")):
            session.prepare(draft)
        if self._route.role == "write" and not options.approve:
            self._preview = preview_of(session, draft)
            return Problem(
                "approval_required", "This changes something on the site. Check the request, then approve it."
            )
        self._reply = session.write(draft, self._dispatch)
        return self._reply.problem

    def _drafted(self) -> Draft:
        draft = self.lookup.draft()
        if self._options.rows is None or self._other_list is not None:
            return draft
        self._pushdown = Pushdown(self._route, draft, self._options.rows)
        return self._pushdown.filtered()

    def _check_way_is_clear(self) -> None:
        route, kinds = self._route, {each.kind for each in self._recipe.secrets()}
        # A browser sends its session to public routes too, so for a read a cookie alone shows nothing.
        by_cookie = self._recipe.logins and (route.role == "write" or route.refused_a_stranger)
        if (
            not self._options.transport.may_use_vault
            and self._site.trusted
            and (by_cookie or kinds - {"cookie", "csrf"})
        ):
            raise CallError("login_required", "The route needs a login.")
        if (wait := math.ceil(route_stats.of_route(self._workspace, route.site, route.id).retry_at - time.time())) > 0:
            raise CallError("rate_limited", f"The site asked not to be called for another {wait} s.", wait)

    def _read(self) -> Problem | None:
        session = self._session
        self._reply = reply = session.read(self._draft)
        if self._pushdown and (unfiltered := self._pushdown.unless_honoured(reply)):
            self._draft = unfiltered
            self._reply = reply = session.read(unfiltered)
        check_not_made_up(session, self._draft, reply)
        code = reply.code
        is_unknown = code in ("not_found", "rejected", "graphql_error", "redirected")
        if is_unknown and self._takes_names and self.lookup.take_ids_for_names():
            self._draft = self._drafted()
            self._reply = reply = session.read(self._draft)
        elif (code == "graphql_error" or (code == "rejected" and reply.response.status >= 400)) and (
            filters := [*self._draft.open_inputs("filter")]
        ):
            raise InputRequired([each.slot for each in filters], "The site rejected the call without its filters. ")
        if self._other_list is not None and not reply.problem:
            self._draft = about(self._draft, self._other_list)
            reply.data = with_map_as_rows(reply.data, self._other_list)
        if reply.problem or self._options.rows:
            return reply.problem
        pager = Pager(session, self._draft, reply, self._options.page_bound)
        if self._options.all_pages:
            return self._follow(pager, reply)
        self._complete = pager.is_whole() if self._draft.recipe.pagination else None
        return None

    def _follow(self, pager: Pager, first: Reply) -> Problem | None:
        """Put every page's rows into the first page's answer."""
        rows, size = list[Json](), 0
        for reply, new_rows in pager:
            rows += new_rows
            self._options.on_page(pager.fetched, len(rows))
            if (size := size + len(reply.response.body)) > MAX_LIST_BYTES:
                pager.max_pages = 0
        if (path := rows_path(self._draft.recipe, first.data)) is not None:
            first.data = with_value(first.data, path, rows)
        self._pages, self._complete = Pages(pager.fetched, pager.stopped), pager.stopped == "end"
        return None if self._complete else incomplete(pager, len(rows))

    def _dispatch(self) -> None:
        if self._options.before_write:
            self._options.before_write()
        self._dispatched = self._route.role == "write"

    def _result(self, problem: Problem | None) -> Result:
        reply, session, mask = self._reply, self._session, self._session.vault.mask()
        # A write that was sent has failed only if the site itself said no.
        is_unknown = problem is not None and self._dispatched and not (reply and reply.refused)
        if problem:
            problem = problem if is_unknown else self._with_next_step(problem)
            message = " ".join([problem.message, *[_UNKNOWN] * is_unknown, *self._gaps(problem)])
            problem = dataclasses.replace(problem, message=mask(message.strip()))
        data = mask(shown_of(reply, failed=problem is not None and self._pages is None)) if reply else None
        data, unmatched = select(data, self._selected if reply and (self._pages or not problem) else {})
        result = Result.of(
            data,
            problem,
            route=self._route.id,
            site=self._route.site,
            name=self._route.name,
            http_status=reply and reply.response.status,
            request=self._preview,
            assumed=mask(self._assumed()),
            verified=bool(reply and reply.verified and not problem),
            complete=self._complete,
            pages=self._pages,
            drift=reply.drift if reply else (),
            warnings=(*mask(reply.warnings), *(() if problem else self._gaps(None))) if reply else (),
            select_missing=unmatched,
            requests=session.requests,
            milliseconds=round(1000 * (time.perf_counter() - self._started), 1),
            transferred_bytes=session.transferred_bytes,
        )
        if self._options.dry_run and not problem:
            return replace(result, status="dry_run")
        return replace(result, status="outcome_unknown") if is_unknown else result

    def _asking(self, error: InputRequired) -> Result:
        mask = self._session.vault.mask()

        def missing(slot: JsonPath) -> Missing:
            offered = error.choices if slot == error.slots[0] and error.choices else self._known_choices(slot)
            choices = tuple(Choice(*mask([value, label])) for value, label in offered)
            return Missing(name_at(self._recipe, slot), described(self._route, slot), choices)

        asked = tuple(map(missing, error.slots))
        message = f"{error}Call again with a value for {', '.join(each.name for each in asked)}."
        return replace(self._result(Problem("input_required", message)), missing=asked)

    def _known_choices(self, slot: JsonPath) -> list[tuple[Json, str]]:
        """A form's options, or the short values that a read was recorded with. A write's are never offered."""
        param, wanted = param_at(self._route, slot), self._recipe.input_at(slot)
        if param and param.field and param.field.options:
            return list(param.field.options)
        recorded = (
            recorded_values(self._route, slot) if self._route.role == "read" and wanted and not wanted.lists else []
        )
        texts = {as_text(each): each for each in recorded}
        return [(value, text) for text, value in texts.items() if len(text) <= 60 and not set(text) & set("<=\n")]

    def _with_next_step(self, problem: Problem) -> Problem:
        """The problem, with the way to a login where one is wanted. Many sites answer a stranger with a 403."""
        route, vault = self._route, self._session.vault
        if problem.code != "login_required" and not (
            problem.code == "forbidden" and route.carries_login and not self._session.renewed
        ):
            return problem
        if not self._site.trusted:
            step = f"A pulled site gets none until you run `trodden trust {route.site}`."
        elif not vault.opened:
            return Problem(
                "credential_required", f"{problem.message} This key may not be handed the vault's credentials."
            )
        else:
            refusal = "It turned down the saved password. " * vault.password_refused
            step = f"{refusal}Sign in with `trodden auth {route.origin}`."
        return Problem("login_required", f"{problem.message} {step}")

    def _gaps(self, problem: Problem | None) -> list[str]:
        """What the site's recordings lacked, where that may be why the call failed or could not be checked."""
        code, success = problem and problem.code, self._route.success
        if self._site.map.lacks_credentials and code in _SIGNS_OF_NO_LOGIN:
            return [gaps.NO_CREDENTIALS]
        is_felt = code in ("approval_required", "schema_mismatch") or (self._reply is not None and not problem)
        return [gaps.NO_ANSWER] if success and success.missing and is_felt else []

    def _assumed(self) -> dict[str, Json]:
        draft = self._draft
        kept = (
            each.slot for each in draft.open_inputs("recorded", "current") if each.name and each.slot[0] != "header"
        )
        assumed = {slot: draft.filled[slot] for slot in kept if slot in draft.filled}
        assumed |= draft.companions() if not draft.missing else {}
        left_out = dict.fromkeys(
            each.slot for each in draft.open_inputs("filter") if draft.filled or draft.given or self._reply
        )
        return {name_at(self._recipe, slot): value for slot, value in (assumed | left_out | self.lookup.found).items()}

    def _recorded(self, result: Result) -> Result:
        """The result with its receipt. If the store fails now, what the site did must still be told."""
        if not self._session.requests:
            return result
        with suppress(TroddenError, OSError):
            had_inputs = bool(self.lookup.given) or "{" in self._route.path
            receipt = receipts.record(
                self._workspace,
                self._route,
                result,
                self._session.vault,
                self._draft.sent,
                self._reply,
                had_inputs=had_inputs,
            )
            return replace(result, receipt=receipt)
        return replace(result, warnings=(*result.warnings, "Its receipt could not be stored. Run `trodden health`."))
