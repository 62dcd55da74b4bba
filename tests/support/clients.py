"""Using an exported Python client."""

import importlib.util
import subprocess
import sys


def imported(file):
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def mypy_complaints(*files):
    """Strict, for the oldest Python that a client runs on, and without this project's settings."""
    command = [sys.executable, "-m", "mypy", "--strict", "--python-version=3.11", "--config-file=", *map(str, files)]
    checked = subprocess.run(command, cwd=files[0].parent, capture_output=True, text=True)
    return checked.stdout + checked.stderr if checked.returncode else ""
