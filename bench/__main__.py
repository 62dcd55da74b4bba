"""Every measurement of speed, each beside its baseline. Run it on a machine that has nothing else to do."""

import argparse
import subprocess
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("apps", nargs="*", help="Those to start. By default, all.")
    parser.add_argument("--converter", default="mitmproxy2swagger", help="The program, from an environment of its own.")
    arguments = parser.parse_args()
    live = [arguments.corpus, *arguments.apps]
    unpacked = subprocess.check_output([sys.executable, arguments.corpus / "unpack.py"], text=True).split()
    rows = {
        "A read through REST and MCP": ["bench.calls", *live],
        "Resolving": ["bench.resolving"],
        "Learning, beside a converter": ["bench.learning", "converter", "--program", arguments.converter]
        + [Path(folder, "a.har") for folder in unpacked],
        "Learning a large file": ["bench.learning", "size"],
        "Learning many entries": ["bench.learning", "entries"],
        "The 50th capture": ["bench.learning", "history"],
        "A page load through the proxy": ["bench.proxy", *live, "--only", "speed"],
        "Two workers": ["bench.fleet", "speed"],
        "Starting": ["bench.starting"],
    }
    missed = []
    for title, module in rows.items():
        print(f"\n{title}", flush=True)
        if subprocess.run([sys.executable, "-m", *module]).returncode:
            missed.append(title)
    sys.exit(f"\nShort of the target: {'; '.join(missed)}." if missed else 0)


if __name__ == "__main__":
    main()
