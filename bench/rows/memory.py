"""The peak memory of `execute` on a list that a loopback server pages, and on one ten times as long."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from testbed.cli import COMMAND
from testbed.visits import entry, har_file
from trodden.engine.jsonpath import Json

ROWS_ON_A_PAGE = 100
MOST_GROWTH = 1.1
QUERIES = ("--format ndjson", "--format csv", "--count", "--sort -weight --limit 5 --format ndjson")


def page_of(number: int, total: int) -> Json:
    ids = range((number - 1) * ROWS_ON_A_PAGE, min(number * ROWS_ON_A_PAGE, total))
    rows = [{"id": n, "weight": n * 7919 % 1000, "owner": {"name": f"Owner {n}"}, "note": f"n{n} " * 40} for n in ids]
    return {"items": rows, "total": total}


class Parcels(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    total = 0

    def do_GET(self) -> None:
        body = json.dumps(page_of(int(dict(parse_qsl(urlsplit(self.path).query)).get("page", 1)), self.total)).encode()
        self.send_response_only(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def megabytes(query: str, rows: int) -> float:
    """Exits unless every row came."""
    Parcels.total = rows
    command = [*COMMAND, "execute", "list_parcels", *query.split()]
    with tempfile.TemporaryFile() as printed:
        process = subprocess.Popen(command, stdout=printed, stderr=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        printed.seek(0)
        came = int(printed.read() or 0) if "--count" in query else sum(1 for _ in printed) - ("csv" in query)
    if process.returncode or came != (5 if "--limit" in query else rows):
        sys.exit(f"{query} gave {came} of {rows} rows.")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000, help="In the shorter list.")
    rows, growths = parser.parse_args().rows, []
    with ThreadingHTTPServer(("127.0.0.1", 0), Parcels) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ["TRODDEN_HOME"] = folder
        url = f"http://127.0.0.1:{server.server_port}/api/parcels"
        visit = [entry(f"{url}?page={number}", page_of(number, rows), at=number) for number in (1, 2, 3)]
        subprocess.run([*COMMAND, "learn", har_file(Path(folder, "visit.har"), visit)], check=True, capture_output=True)
        for query in QUERIES:
            short, long = megabytes(query, rows), megabytes(query, 10 * rows)
            print(f"{query:42}{short:6.1f} MB{long:8.1f} MB{long / short:7.2f} times", flush=True)
            growths.append(long / short)
    sys.exit(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    main()
