import subprocess
import sys
from pathlib import Path

from openapi_spec_validator import validate

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_fault(daemon, learned_shop, tmp_path):
    """The daemon reaches only the shop, and its key may set no URL, so what is made up goes nowhere."""
    document = f"{daemon.url}/openapi.json"
    validate(daemon.api.get(document).json())
    command = [Path(sys.executable).with_name("schemathesis"), "run", document, "--checks", CHECKS, "--seed", "1"]
    command += [
        "--header",
        f"Authorization: Bearer {daemon.key}",
        "--phases",
        "coverage,fuzzing",
        "--max-examples",
        "10",
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-6000:]
