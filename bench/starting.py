"""How long a whole process takes: `trodden --help`, and `trodden execute` against the sample shop."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from testbed.cli import COMMAND
from trodden.demo.recording import FIRST_VISIT, repointed
from trodden.demo.shop.server import running_shop

ROUNDS, MOST_SECONDS = 9, 0.3


def seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    commands = {
        "python alone": [sys.executable, "-c", ""],
        "--help": [*COMMAND, "--help"],
        "execute": [*COMMAND, "execute", "list_products"],
    }
    with tempfile.TemporaryDirectory() as folder, running_shop() as shop:
        os.environ["TRODDEN_HOME"] = f"{folder}/home"
        har = Path(folder, FIRST_VISIT.name)
        har.write_bytes(repointed(FIRST_VISIT, shop.url))
        shop.logins.resume(har.stem)
        seconds([*COMMAND, "learn", str(har)])
        medians = {name: median(seconds(command) for _ in range(ROUNDS)) for name, command in commands.items()}
    print(", ".join(f"{name}: {value:.2f} s" for name, value in medians.items()))
    sys.exit(medians["--help"] > MOST_SECONDS)


if __name__ == "__main__":
    main()
