import threading

import anyio
import pytest
from anyio import to_thread
from mcp import types

from testbed.daemon import running_daemon
from tests.support.agents import call, over_http, over_stdio, tools_of
from tests.support.scripted_site import Reply
from tests.support.sharing import route, site_map
from trodden.model.edges import Binding, Edge, Graph, Source
from trodden.model.route import Credential, Param, Slot
from trodden.model.schema import STRING
from trodden.store.runs import count_working
from trodden.store.sites import save_site

pytestmark = pytest.mark.anyio

CLIENTS = [("stdio", "auto"), ("stdio", "legacy"), ("http", "auto"), ("http", "legacy")]


@pytest.fixture
def bank(site, workspace):
    """Its one write needs a token that is fetched first."""
    here = {"site": site.name, "origin": site.url}
    slot = Slot("header", "x-csrf-token")
    token = route("GET /token", {"token": "t"}, name="token", **here)
    pay = route(
        "POST /pay",
        {"paid": True},
        name="pay",
        encoding="json",
        params=[Param(place="body", name="payee", schema=STRING, required=True)],
        credentials=(Credential(slot, "csrf", f"vault://{site.name}/csrf"),),
        **here,
    )
    others = (
        route("POST /login", {"ok": True}, name="login", role="sign_in", **here),
        route("GET /unseen", name="unseen", proven=False, seen=0, **here),
    )
    edge = Edge(type="auth", producer=token.id, consumer=pay.id, bindings=(Binding(Source("body", ("token",)), slot),))
    save_site(workspace, site_map(token, pay, *others, graph=Graph(edges=(edge,))))
    site.replies |= {"/token": {"token": "fresh-token"}, "/pay": {"paid": True}}
    site.payments = lambda: [each.body for each in site.requests if each.path == "/pay"]
    return site


@pytest.fixture
def connect(store, bank):
    with running_daemon(store, only=(bank.name,)) as daemon:

        def connect(transport, *, site_tools=False, **options):
            if transport == "stdio":
                return over_stdio(*(("--site", bank.name) if site_tools else ()), **options)
            return over_http(daemon, f"/api/v1/sites/{bank.name}/mcp" if site_tools else "/mcp", **options)

        yield connect


class Person:
    def __init__(self, *answers):
        self.answers, self.shown = list(answers), []

    async def __call__(self, _, params):
        self.shown.append(params.message)
        action, approve = self.answers.pop(0)
        return types.ElicitResult(action=action, content=None if approve is None else {"approve": approve})


@pytest.mark.parametrize(("transport", "mode"), CLIENTS)
async def test_only_the_person_approves(connect, bank, transport, mode):
    person = Person(("accept", None), ("accept", False), ("cancel", None), ("accept", True))
    async with connect(transport, mode=mode, elicitation_callback=person) as client:
        order = {"route": f"{bank.name}/pay", "inputs": {"payee": "Ann"}}
        for _ in range(2):
            assert (await call(client, "execute", **order, approve=True, fails=True))["status"] == "cancelled"
        paused = await call(client, "execute", route=order["route"], approve=True)
        await call(client, "resume", run_id=paused["run_id"], answers={"payee": "Ann"}, fails=True)
        assert bank.payments() == []
        assert (await call(client, "execute", **order))["status"] == "succeeded"
    assert len(bank.payments()) == 1
    assert len(person.shown) == 4 and all("/pay" in each and "Ann" in each for each in person.shown)


async def test_the_model_cannot_approve_a_paused_run_either(connect, bank):
    async with connect("http") as client:
        paused = await call(client, "execute", route=f"{bank.name}/pay", inputs={"payee": "Ann"})
    async with connect("http", elicitation_callback=Person(("decline", None))) as client:
        ended = await call(client, "resume", run_id=paused["run_id"], answers={"approval": True}, fails=True)
    assert (ended["status"], bank.payments()) == ("cancelled", [])


async def test_a_sites_tools_ask_too_and_are_hinted_by_role(connect, bank):
    person = Person(("decline", None), ("accept", True))
    async with connect("http", site_tools=True, elicitation_callback=person) as client:
        tools = {name.rpartition("__")[2]: tool.annotations for name, tool in (await tools_of(client)).items()}
        assert (await call(client, "pay", fails=True))["error"]["code"] == "input_required"
        await call(client, "pay", payee="Ann", approve=True, fails=True)
        assert bank.payments() == []
        assert (await call(client, "pay", payee="Ann"))["status"] == "succeeded"
    hints = {name: (each.read_only_hint, each.destructive_hint) for name, each in tools.items()}
    assert hints == {"token": (True, False), "pay": (False, True), "login": (False, False), "unseen": (False, True)}


@pytest.mark.parametrize(
    ("transport", "mode", "site_tools"), [*((*each, False) for each in CLIENTS), ("http", "auto", True)]
)
async def test_a_cancelled_write_is_not_sent(connect, bank, transport, mode, site_tools, workspace):
    asked, may_answer = threading.Event(), threading.Event()

    def slow_token(_):
        asked.set()
        may_answer.wait(60)
        return Reply({"token": "fresh-token"})

    bank.replies["/token"] = slow_token
    by_route = ("execute", {"route": f"{bank.name}/pay", "inputs": {"payee": "Ann"}, "approve": True})
    async with connect(transport, mode=mode, site_tools=site_tools) as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(
                client.call_tool, *(("pay", {"payee": "Ann", "approve": True}) if site_tools else by_route)
            )
            assert await to_thread.run_sync(asked.wait, 60)
            with anyio.fail_after(30):
                while not count_working(workspace):
                    await anyio.sleep(0.02)
            calls.cancel_scope.cancel()
        with anyio.fail_after(30):
            while count_working(workspace):
                await anyio.sleep(0.02)
        may_answer.set()
        await call(client, *(["token"] if site_tools else ["execute"]), **({} if site_tools else {"route": "token"}))
    assert bank.payments() == []
