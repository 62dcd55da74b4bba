import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from kombu.exceptions import OperationalError

from testbed.daemon import running_daemon
from testbed.services import PgBouncer, Redis, free_port
from trodden.cli.serving import serve
from trodden.config.settings import Environment
from trodden.ranking import semantic
from trodden.store import runs
from trodden.store.workspace import open_workspace
from trodden.workers.fleet.broker import celery_app

ROOT = Path(__file__).parents[2]


def test_redis_over_tls_must_show_a_trusted_certificate(certificate, monkeypatch):
    def connect(url):
        with celery_app(url).connection_for_write() as connection:
            return connection.ensure_connection(max_retries=0).connected

    authority = os.environ["SSL_CERT_FILE"]
    monkeypatch.delenv("SSL_CERT_FILE")
    with Redis(certificate) as redis:
        assert connect(f"{redis.url}?ssl_ca_certs={authority}")
        for url in (redis.url, f"{redis.url}?ssl_check_hostname=true"):
            with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
                connect(url)


def test_postgresql_behind_pgbouncer(postgresql, monkeypatch):
    with PgBouncer(postgresql) as pooler:
        monkeypatch.setenv("TRODDEN_DATABASE_URL", pooler.new_database())
        workspace = open_workspace()
        with ThreadPoolExecutor(6) as threads:
            list(threads.map(lambda _: runs.count_call(workspace, rendered=False), range(60)))
        assert runs.usage_of(workspace).verified_calls == 60
        workspace.store.close()


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, "serve --host 0.0.0.0 --port 5432 postgres://db redis://kv"),
        ({"HONCHO_PROCESS_NAME": "web.1", "TRODDEN_BROKER_URL": "own"}, "serve --host 127.0.0.1 --port 6969 own"),
    ],
)
def test_the_procfile_takes_a_hosts_variables(tmp_path, variables, expected):
    (program := tmp_path / "trodden").write_text("#!/bin/sh\necho $* $TRODDEN_DATABASE_URL $TRODDEN_BROKER_URL")
    program.chmod(0o700)
    hosts = {"PATH": str(tmp_path), "PORT": "5432", "DATABASE_URL": "postgres://db", "REDIS_URL": "redis://kv"}
    web = (ROOT / "Procfile").read_text().splitlines()[0].removeprefix("web: ")
    assert (
        subprocess.check_output(["/bin/sh", "-c", web], cwd=ROOT, env=hosts | variables, text=True).strip() == expected
    )


def test_allowed_hosts_are_a_list_and_health_answers_head(store, monkeypatch):
    monkeypatch.setenv("TRODDEN_ALLOWED_HOSTS", "a.example,b.example c.example")
    with running_daemon(store, names=serve.make_context("serve", []).params["names"]) as daemon:
        answers = [daemon.client().head("/health", headers={"host": f"{name}.example"}) for name in "abcd"]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 403]


def test_a_key_past_its_rate_gets_a_429_and_others_go_on(store):
    with running_daemon(store, rate_limit=2) as daemon:
        *allowed, refused = (daemon.api.get("/me") for _ in range(3))
        assert [answer.status_code for answer in (*allowed, refused)] == [200, 200, 429]
        assert refused.json()["error"]["code"] == "too_many_requests" and 0 < int(refused.headers["retry-after"]) <= 30
        assert daemon.client_of("default").get("/me").status_code == 200


def test_a_model_hub_that_is_out_of_reach_is_tried_once(home, tmp_path, monkeypatch):
    import huggingface_hub

    tries, ask = [], huggingface_hub.get_hf_file_metadata
    monkeypatch.setattr(
        huggingface_hub, "get_hf_file_metadata", lambda *given, **named: tries.append(1) or ask(*given, **named)
    )
    monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: f"http://127.0.0.1:{free_port()}/model")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: pytest.fail("It would retry."))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    for _ in range(2):
        semantic._load.cache_clear()
        assert "could not be downloaded" in semantic.load_model(Environment(home=home))
    semantic._load.cache_clear()
    assert tries == [1]
