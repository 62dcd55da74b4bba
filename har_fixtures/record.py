"""Record the two visits again. From the project's root: .venv/bin/python -m har_fixtures.record"""

import json
from pathlib import Path

from har_fixtures.visits import VISITS, drive
from trodden.demo.recording import RECORDED_PORT
from trodden.demo.shop.server import running_shop


def record(visit: str) -> None:
    har = Path(__file__).with_name(f"{visit}.har")
    with running_shop(port=RECORDED_PORT, seed=visit) as shop:
        drive(shop, visit, har=har)
    har.write_text(one_entry_a_line(json.loads(har.read_bytes())), encoding="utf-8")


def one_entry_a_line(document: object) -> str:
    """Half the size of indented JSON, and still fit for grep and diff."""
    return json.dumps(document, separators=(",", ":")).replace('{"pageref":', '\n{"pageref":') + "\n"


if __name__ == "__main__":
    for name in VISITS:
        record(name)
