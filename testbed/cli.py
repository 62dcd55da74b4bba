"""Running the command line."""

import json
import sys

from click.testing import CliRunner

from trodden.cli import cli

COMMAND = [sys.executable, "-m", "trodden"]
"""For tests whose subject is the process."""


class Trodden:
    def __call__(self, *args, input=None, exits=0):
        """Click's result, with `stdout` and `stderr`. It must end with that exit code; None allows any."""
        result = CliRunner().invoke(cli, list(map(str, args)), input=input, catch_exceptions=False, prog_name="trodden")
        assert exits in (None, result.exit_code), f"exit {result.exit_code}: {result.output}"
        return result

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)
