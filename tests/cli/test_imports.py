import subprocess
import sys

import pytest

HEAVY = {"mitmproxy", "playwright", "celery", "kombu", "redis", "networkx", "fastapi", "starlette", "uvicorn", "mcp"}
HEAVY |= {"sqlalchemy", "sqlmodel", "pydantic", "psycopg"}


@pytest.mark.parametrize(("arguments", "unwanted"), [(["--help"], HEAVY), (["execute", "list_products"], HEAVY)])
def test_a_command_imports_only_what_it_needs(learned_shop, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "trodden", *arguments]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in said.splitlines()}
    assert "click" in imported
    assert imported & unwanted == set()
