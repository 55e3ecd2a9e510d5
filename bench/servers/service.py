"""Slow in the way that its argument names, beside an idle pool and a listening socket."""

import http.server
import queue
import sqlite3
import sys
import threading
import time
import urllib.request
from collections.abc import Callable


class SlowHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(0.2)
        self.send_response(200)
        self.end_headers()


def compute() -> None:
    while True:
        sum(i * i for i in range(10000))


def fetch() -> None:
    while True:
        urllib.request.urlopen(f"http://127.0.0.1:{sys.argv[3]}/").read()


def commit() -> None:
    database = sqlite3.connect("test.db", isolation_level=None)
    database.execute("create table if not exists t (n)")
    while True:
        database.execute("insert into t values (1)")


def hold() -> None:
    while True:
        with lock:
            time.sleep(0.01)
        time.sleep(0.001)


lock = threading.Lock()
jobs: "queue.Queue[None]" = queue.Queue()
modes: dict[str, list[Callable[[], None]]] = {
    "rest": [],
    "gil": [compute] * 4,
    "fetch": [fetch] * 4,
    "commit": [commit],
    "lock": [hold] * 6,
}
idle: list[Callable[[], None]] = [jobs.get] * 20
for target in idle + modes[sys.argv[1]]:
    threading.Thread(target=target).start()
server = http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), SlowHandler)
print("ready", flush=True)
server.serve_forever()
