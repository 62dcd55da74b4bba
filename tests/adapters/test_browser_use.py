"""The real browser-use agent, in the environment that `make clients` installs, with a scripted model."""

import asyncio
import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.examples import example
from trodden.client.browser_use import register

HERE = Path(__file__).with_name("browser_use")
OFFLINE = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_AUTO_LOGIN": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_DISABLE_EXTENSIONS": "true",
    "BROWSER_USE_VERSION_CHECK": "false",
}
ITEM = '{"product": "alder-tent", "quantity": 2}'


def test_the_agent_reads_with_the_tools_and_cannot_write(learned_shop, pointed_at_daemon, chromium, tmp_path):
    actions = [
        {"trodden_get": {"task": "open orders", "url": learned_shop.url}},
        {"trodden_resolve": {"task": "one order", "url": learned_shop.url}},
        {"trodden_execute": {"route": "get_order", "inputs": "{}"}},
        {"trodden_execute": {"route": "create_cart_item", "inputs": ITEM}},
    ]
    code, report = example("adapters.md", "browser-use", learned_shop), tmp_path / "report.json"
    with TemporaryDirectory() as short:  # Chromium puts a socket there, whose path may have only 107 bytes.
        ran = subprocess.run(
            [HERE / ".venv/bin/python", HERE / "scripted_agent.py"],
            input=json.dumps({"example": code, "chromium": chromium, "actions": actions, "report": str(report)}),
            env=os.environ | OFFLINE | {"HOME": str(tmp_path), "TMPDIR": short},
            capture_output=True,
            text=True,
        )
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(report.read_text())
    orders, routes, question, write = map(json.loads, seen["told"])
    assert '"status":"open"' in seen["prompt"] and orders["status"] == "succeeded"
    assert any(route["id"].endswith(".get_order") for route in routes)
    assert (list(question["needs"]), write["status"]) == (["order_id"], "not_approved")
    assert "/api/cart/items" not in {request.path for request in learned_shop.requests}


class Tools(dict):
    def action(self, description):
        return lambda function: self.setdefault(function.__name__, function)


def test_a_write_is_sent_once_the_programs_own_function_approves(learned_shop, pointed_at_daemon):
    tools, shown = Tools(), []
    register(tools, approve=lambda request: shown.append(request["method"]) or len(shown) > 1)

    def status(inputs):
        return json.loads(asyncio.run(tools["trodden_execute"]("create_cart_item", inputs)))["status"]

    assert [status("5012"), status(ITEM), status(ITEM)] == ["failed", "not_approved", "succeeded"]
    assert shown == ["POST"] * 2
    assert [request.path for request in learned_shop.requests].count("/api/cart/items") == 1
