import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from testbed.daemon import running_daemon
from trodden.service.runs.lifecycle import start_run

ROOT = Path(__file__).parents[2]
SDK = ROOT / "sdk"


def run(*command, cwd):
    quiet = {"npm_config_update_notifier": "false", "npm_config_audit": "false"}
    done = subprocess.run(command, cwd=cwd, env=os.environ | quiet, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path):
    """A user's project, with the packed SDK installed."""
    (folder := tmp_path / "project").mkdir()
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "pack", "--pack-destination", folder, cwd=SDK)
    run("npm", "install", "--offline", *folder.glob("*.tgz"), cwd=folder)
    assert [each.name for each in folder.glob("node_modules/[!.]*")] == ["@trodden"]
    return folder


def test_the_packed_sdk_and_its_examples_work(project, trodden, store, learned_shop, site, monkeypatch):
    site.replies["/pay"] = iter(())
    site.replies["/sums"] = (
        rb'[{"id":1234567890123456789,"sum":0.12345678901234567891,"price":1.50,"note":"a \"12345678901234567890\""}]'
    )
    site.route("POST /pay", name="pay")
    site.route("GET /sums", like=[{"id": 1}], name="list_sums")
    site.save()
    wallet = Ed25519PrivateKey.generate()
    (project / "wallet.pem").write_bytes(wallet.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    trodden("keys", "enrol", wallet.public_key().public_bytes_raw().hex())

    shutil.copy(SDK / "test/hole.test.ts", project)
    page = (ROOT / "docs/typescript.md").read_text().replace("https://shop.example", learned_shop.url)
    for name, code in zip(("fill", "wallet"), re.findall(r"```ts\n(.*?)```", page, re.DOTALL), strict=True):
        (project / f"{name}.ts").write_text(code.replace("shop.example", learned_shop.site))
    types = ("--typeRoots", SDK / "node_modules/@types", "--types", "node", "--skipLibCheck")
    run(SDK / "node_modules/.bin/tsc", "--strict", "--module", "nodenext", *types, *project.glob("*.ts"), cwd=project)

    monkeypatch.setitem(start_run.__kwdefaults__, "wait", 0)  # So that the SDK has to poll.
    with running_daemon(store, only=(learned_shop.site, site.name)) as daemon:
        monkeypatch.setenv("TRODDEN_URL", daemon.url)
        monkeypatch.setenv("TRODDEN_API_KEY", daemon.key)
        monkeypatch.setenv("SHOP", learned_shop.url)
        monkeypatch.setenv("PRODUCTS", str(len(learned_shop.data.products)))
        run("node", "hole.test.js", cwd=project)
        assert "id: 5012" in run("node", "fill.js", cwd=project)
        assert run("node", "wallet.js", cwd=project).count("slug:") == 2
    assert [each.path for each in learned_shop.requests].count("/api/cart/items") == len(site.sent("POST")) == 1


def test_the_sdk_passes_its_linter_and_type_checker():
    run("npm", "run", "lint", cwd=SDK)


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (SDK / "package-lock.json").read_text()
