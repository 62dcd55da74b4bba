"""Calling recipes as someone who is signed in.

The rule for repeats lives here. A read is sent again with fresh tokens or a new login. A write is sent once, so all
that could be stale is seen to first.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from trodden.engine.answers import Reply, read_reply, unwrap
from trodden.engine.binding import Draft, bind
from trodden.engine.cookies import Cookie, cookies_for, cookies_set
from trodden.engine.credentials import Credentials
from trodden.engine.encoding import encode
from trodden.engine.errors import AnswerLost, CallError, InputRequired, NotSent, Problem
from trodden.engine.fetching import Fetcher
from trodden.engine.http import MAX_REDIRECTS, Request, Response, header, redirected
from trodden.engine.jsonpath import last_key, leaves, with_value
from trodden.engine.judging import judge
from trodden.engine.protocols import asks_for_document, with_document
from trodden.engine.recipe import Input, Recipe, SecretRef
from trodden.engine.strangers import has_lost_way_out, hints_at_a_stranger

LONGEST_PAUSE_SECONDS = 10
LOGIN_CHECK_SECONDS = 60

_SIGN_IN_ROUNDS = 3
_TURNED_AWAY = frozenset({"login_required", "forbidden"})
_TURNED_DOWN = _TURNED_AWAY | {"rejected", "graphql_error", "rpc_error", "schema_mismatch"}
_MAYBE_STALE = _TURNED_AWAY | {"rejected", "not_found"}
_STRANGERS_VIEW = Problem("login_required", "The site no longer knows the user, and gave what it shows to anybody.")
_RENEWED = Problem(
    "login_renewed",
    "The site turned the write down because the login had expired, so nothing was changed. "
    "trodden has signed in again, but never sends a write twice: call it again.",
)


class Session:
    def __init__(
        self, recipes: Mapping[str, Recipe], credentials: Credentials, transport: Callable[[Request], Response]
    ) -> None:
        self.recipes, self.credentials, self._transport = recipes, credentials, transport
        self.renewed = False
        """A call has signed in again."""
        self.is_stranger = False
        """The caller knows that no login is sent, and so is content with what anybody may see."""
        self._is_login_checked, self._login_checked_at = False, time.time()
        self.under_way: list[str] = []
        """The routes that are being called, the outermost first."""
        self._logins_tried: set[str] = set()
        self._is_signing_in = False

    def start_call(self) -> None:
        """Begin a caller's next call, in which each way to sign in may be tried once more."""
        self._logins_tried.clear()
        self.renewed = self._is_login_checked = False

    def read(self, draft: Draft) -> Reply:
        """Send a read. What the credentials hold is tried first, so that one which works costs one request."""
        is_outermost = not self.under_way
        with self._calling(draft.recipe):
            Fetcher(self, draft).fetch(secrets_too=False)
            reply = self._send(draft)
            if draft.recipe.document and asks_for_document(reply.data):
                draft.recipe = with_document(draft.recipe)
                reply = self._send(draft)
            signs_in_first = reply.code == "login_required" and draft.recipe.logins
            if reply.code in _MAYBE_STALE and not signs_in_first and Fetcher(self, draft).refresh(reply.code):
                reply = self._send(draft)
            if is_outermost and not reply.problem and self._is_in_doubt(draft, reply):
                reply = self._as_the_user(draft, reply)
            for _ in range(_SIGN_IN_ROUNDS):
                if not self._may_be_signed_out(draft, reply):
                    break
                if reply.code != "login_required":
                    self._rule_out_needless_logins(draft.recipe)
                if not self.renew(draft.recipe):
                    break
                was_a_stranger, reply = reply.problem is _STRANGERS_VIEW, self._send_again(draft)
                if was_a_stranger and not reply.problem and has_lost_way_out(draft.recipe, reply):
                    reply.problem = _STRANGERS_VIEW
            return reply

    def prepare(self, draft: Draft) -> None:
        """Fetch what a write takes from the site: its object or form as it is now, and fresh tokens. It only reads."""
        recipe = draft.recipe
        with self._calling(recipe):
            if self._untried_logins(recipe) and self._login_has_ended(recipe):
                self.renew(recipe)
            if not all(self.secret_for(each) for each in draft.open_inputs("secret") if _is_token(each)):
                self.renew(recipe)
            Fetcher(self, draft).fetch_for_a_write()

    def write(self, draft: Draft, before_sending: Callable[[], None] = lambda: None) -> Reply:
        """Send a prepared write, once."""
        with self._calling(draft.recipe):
            reply = self._send(draft, before_sending)
        if reply.code == "login_required" and reply.refused and draft.recipe.role == "write":
            try:
                reply.problem = _RENEWED if self.renew(draft.recipe) else reply.problem
            except CallError:  # What became of the write matters more than why signing in failed.
                return reply
        return reply

    def renew(self, recipe: Recipe) -> bool:
        """Get a new login for the route, if there is a way that has not been tried. Returns whether it did."""
        if not (logins := self._untried_logins(recipe)):
            return False
        if self._is_signing_in:
            return any(self._try_login(login) for login in logins)
        with self.credentials.signing_in() as is_needed:
            self._is_signing_in = True
            try:
                renewed = not is_needed or any(self._try_login(login) for login in self._untried_logins(recipe))
            finally:
                self._is_signing_in = False
        self.renewed |= renewed
        return renewed

    def sign_in(self, login: Recipe) -> Reply:
        """Send one way of signing in. A refresh token is forgotten first, so that a spent one is never sent."""
        self._logins_tried.add(login.id)
        draft = bind(login, {})
        self.prepare(draft)
        spent = {each: self.credentials.secret(each) for each in login.secrets("refresh_token")}

        def forget_spent() -> None:
            for each in spent:
                self.credentials.set_secret(each, None)

        try:
            reply = self.write(draft, forget_spent)
        except NotSent:
            for each, value in spent.items():
                self.credentials.set_secret(each, value)
            raise
        for each, value in spent.items() if reply.problem is None else ():
            # An answer without a successor leaves the token good.
            successors = (new for path, new in leaves(reply.data) if _plain(last_key(path)) == _plain(each.name))
            self.credentials.set_secret(each, self.credentials.secret(each) or next(filter(None, successors), value))
        return reply

    def request(self, draft: Draft, secret: Callable[[Input], str | None] | None = None) -> Request:
        """Build the request with its secrets, or with what `secret` gives in their place."""
        values = draft.values()
        for each in draft.open_inputs("secret"):
            if each.secret and not each.secret.is_cookie and each.slot not in draft.filled:
                if (value := (secret or self.secret_for)(each)) is not None:
                    values = with_value(values, each.slot, each.secret.prefix + value)
                elif each.slot[0] == "path":
                    raise CallError("login_required", "The route's path holds a secret that is not at hand.")
        request = encode(draft.recipe, values)
        if draft.url is None:
            return request
        in_query = {each.slot[1] for each in draft.recipe.inputs if each.secret and each.slot[0] == "query"}
        link, carried = urlsplit(draft.url), [pair for pair in values.get("query", {}).items() if pair[0] in in_query]
        query = urlencode([*(pair for pair in parse_qsl(link.query) if pair[0] not in in_query), *carried])
        return replace(request, url=link._replace(query=query).geturl() if carried else draft.url)

    def follow(self, request: Request, before_sending: Callable[[], None] = lambda: None) -> Reply:
        """Send a request with the jar's cookies, and follow its redirects."""
        responses = [self._exchange(request, before_sending)]
        is_write = not request.repeatable
        while following := redirected(request, responses[-1]):
            request = following
            try:
                if len(responses) > MAX_REDIRECTS:
                    raise AnswerLost("redirect_loop", f"The site redirected more than {MAX_REDIRECTS} times.")
                responses.append(self._exchange(request))
            except CallError as error:
                if is_write and request.repeatable:
                    break  # The write has been answered. Only the page that comes after it is lost.
                raise AnswerLost(error.problem.code, str(error)) if is_write else error from None
        return read_reply(responses)

    def with_cookies(self, request: Request) -> Request:
        cookies = cookies_for(request.url, self.credentials.cookies(), time.time())
        if not cookies:
            return request
        self.credentials.note_sent(cookies)
        pairs = filter(None, (header(request.headers, "cookie"), *(f"{each.name}={each.value}" for each in cookies)))
        return replace(request, headers=tuple((dict(request.headers) | {"cookie": "; ".join(pairs)}).items()))

    def interpret(self, recipe: Recipe, reply: Reply) -> None:
        """Read more from a reply than the engine can by itself. A subclass may."""

    def is_login_check_due(self) -> bool:
        """Whether it is time to check the login, though nothing hints that it has ended."""
        return time.time() - self._login_checked_at >= LOGIN_CHECK_SECONDS

    def note_login_check(self) -> None:
        self._login_checked_at = time.time()

    def pause(self, seconds: float) -> bool:
        """Wait as the site asks, if there is time for that."""
        if seconds < LONGEST_PAUSE_SECONDS:
            time.sleep(seconds)
        return seconds < LONGEST_PAUSE_SECONDS

    def _exchange(self, request: Request, before_sending: Callable[[], None] = lambda: None) -> Response:
        request = self.with_cookies(request)
        before_sending()
        response = self._transport(request)
        for cookie in cookies_set(response.url, response.headers, time.time()):
            self.credentials.set_cookie(cookie, response.url)
        return response

    def _send(self, draft: Draft, before_sending: Callable[[], None] = lambda: None) -> Reply:
        recipe = draft.recipe
        draft.sent = request = self.request(draft)
        for is_last in (not request.repeatable, True):
            reply = self.follow(request, before_sending)
            unwrap(recipe, reply)
            if recipe.wrapper:
                reply.read_with(recipe.wrapper, map(str, draft.given.values()))
            self.interpret(recipe, reply)
            judge(draft, reply, self._login_urls)
            if is_last or not (reply.problem and reply.problem.retry_after is not None):
                break
            if not self.pause(reply.problem.retry_after):
                break
        for issued in recipe.issues if reply.code in (None, "schema_mismatch") else ():
            if (value := next(reply.values(issued.place, issued.path), None)) is not None:
                self.keep(issued.secret, str(value))
        return reply

    def _send_again(self, draft: Draft) -> Reply:
        """Send a read with a new login, and the tokens that go with that."""
        Fetcher(self, draft).fetch(secrets_too=True)
        return self._send(draft)

    def keep(self, secret: SecretRef, value: str) -> None:
        if secret.is_cookie:  # The page's script copies it there.
            known = next((each for each in self.credentials.cookies() if each.name == secret.name), None)
            cookie = known or Cookie(secret.name, value, urlsplit(secret.origin).hostname or "")
            self.credentials.set_cookie(replace(cookie, value=value, expires=None), secret.origin)
        else:
            self.credentials.set_secret(secret, value.removeprefix(secret.prefix))

    def secret_for(self, wanted: Input) -> str | None:
        """The secret's value. One that repeats a cookie is taken from the jar."""
        assert wanted.secret
        names = {producer.path[0] for producer in wanted.producers if producer.place == "cookie"}
        jar = [each for each in self.credentials.cookies() if each.name in names and each.value]
        if live := [each for each in jar if each.expires is None or each.expires > time.time()]:
            self.credentials.note_sent(live[-1:])
            return unquote(live[-1].value)
        return self.credentials.secret(wanted.secret)

    def _is_in_doubt(self, draft: Draft, reply: Reply) -> bool:
        """Whether a success may be only what a stranger sees, and the login should therefore be checked."""
        recipe, success = draft.recipe, draft.recipe.success
        if (
            self.is_stranger
            or self.renewed
            or self._is_login_checked
            or not (recipe.login_check or success.shows_way_out)
        ):
            return False
        if hints_at_a_stranger(draft, reply, self._login_urls):
            return "way_in" not in success.login_signs or self._holds_login(recipe)  # Or it was recorded so, too.
        return not (reply.page and success.shows_way_out) and self.is_login_check_due() and self._holds_login(recipe)

    def _as_the_user(self, draft: Draft, reply: Reply) -> Reply:
        """The reply if the login holds, and another if the check had to sign in. Otherwise it is a failure."""
        has_ended = self._login_has_ended(draft.recipe)
        if self.renewed:
            return self._send_again(draft)
        if has_ended or (has_ended is None and has_lost_way_out(draft.recipe, reply)):
            reply.problem, reply.verified = _STRANGERS_VIEW, False
        else:
            self._is_login_checked = True
            self.note_login_check()
        return reply

    def _login_has_ended(self, recipe: Recipe) -> bool | None:
        """Send the route's login check, which signs in again if it is refused.

        None if that proves nothing, as when it merely works: it may be public too.
        """
        if (check := self.recipes.get(recipe.login_check)) is None:
            return None
        try:
            reply = self.read(bind(check, {}))
        except InputRequired:
            return None
        if reply.code in _TURNED_AWAY or _is_nobody(reply):
            return not self.renewed
        return has_lost_way_out(check, reply) if check.success.shows_way_out and reply.page else None

    def _holds_login(self, recipe: Recipe) -> bool:
        """Whether it has, or once had, any of what the route signs in with. An expired cookie counts."""
        jar = {each.name for each in self.credentials.cookies()}
        logins = (each for each in recipe.secrets() if each.kind != "csrf")
        return any(each.name in jar if each.is_cookie else self.credentials.secret(each) for each in logins)

    def _may_be_signed_out(self, draft: Draft, reply: Reply) -> bool:
        """Whether the answer may be what a stranger gets: a refusal, or a 200 that is unlike the successes."""
        is_unlike = reply.code in _TURNED_DOWN | {"redirected"} and reply.response.status < 400
        is_unlike |= _is_nobody(reply) and not draft.given
        return reply.code in _TURNED_AWAY or (is_unlike and not self._logins_tried and not self._is_signing_in)

    def _rule_out_needless_logins(self, recipe: Recipe) -> None:
        """A login's page that asks for no password shows that the session is good. To sign in then may end it."""
        for login in (each for each in self._untried_logins(recipe) if each.forms and each.secrets("password")):
            form = self.recipes.get(login.forms[0].route)
            if form and form.role == "read" and not (draft := bind(form, {})).missing:
                reply = self.follow(self.request(draft))
                if reply.response.status == 200 and reply.page and not reply.page.asks_for_password:
                    self._logins_tried.add(login.id)

    def _untried_logins(self, recipe: Recipe) -> list[Recipe]:
        logins = (self.recipes[each] for each in recipe.logins if each in self.recipes)
        return [each for each in logins if each.id not in self._logins_tried and self.credentials.may_try(each)]

    def _try_login(self, login: Recipe) -> bool:
        if login.id in self._logins_tried:
            return False
        problem = self.sign_in(login).problem
        # A token may be handed out only to a session, which needs its own sign-in first.
        is_typed = login.secrets("password", "refresh_token")
        if problem and problem.code in _TURNED_DOWN and not is_typed and self.renew(login):
            problem = self.sign_in(login).problem
        if problem and problem.code in ("challenge", "rate_limited"):
            raise CallError(problem.code, f"Signing in failed. {problem.message}")
        if problem and problem.code in _TURNED_DOWN and login.secrets("password"):
            self.credentials.note_refusal(login)
        return problem is None

    @cached_property
    def _login_urls(self) -> set[str]:
        logins = (each for each in self.recipes.values() if each.role == "sign_in" and each.secrets("password"))
        return {each.origin + each.path.rstrip("/") for each in logins if not each.message and each.path != "/"}

    @contextmanager
    def _calling(self, recipe: Recipe) -> Iterator[None]:
        self.under_way.append(recipe.id)
        try:
            yield
        finally:
            self.under_way.pop()


def _is_nobody(reply: Reply) -> bool:
    """Whether it is like `{"user": null}`. Ask only of a call that names no object."""
    return reply.code == "not_found" and reply.response.status < 400


def _is_token(wanted: Input) -> bool:
    return wanted.secret is not None and wanted.secret.kind == "token" and not wanted.producers


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
