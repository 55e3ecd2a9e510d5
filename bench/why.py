"""Runs `pptop why` on real programs with a known cause, and prints the table of docs/why.md.

Usage: bench/why.py [-v] [WORD...]    only the cases whose names hold a word; -v prints each report
"""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from common import BUILD

AS_USER = "setpriv --reuid=65534 --regid=65534 --clear-groups" if os.geteuid() == 0 else ""
# A high priority for a new session, so that other work on the machine does not become the cause.
FAVOUR = "{ echo -15 >/proc/self/autogroup; renice -n -15 $$; } >/dev/null 2>&1;"
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default="")
NGINX = """daemon off; pid nginx.pid; events {{}} http {{ access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
    scgi_temp_path t;
    server {{ listen 127.0.0.1:{}; location / {{ proxy_pass http://127.0.0.1:{}; }} }} }}"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


class Scene(contextlib.ExitStack):
    """Starts programs as an ordinary user in the current folder, and ends them."""

    def start(self, line: str) -> int:
        process = subprocess.Popen(
            f"{FAVOUR} exec {AS_USER} {line} >>log 2>&1", shell=True, start_new_session=True
        )
        self.callback(self.stop, process)
        return process.pid

    @staticmethod
    def stop(process: "subprocess.Popen[bytes]") -> None:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()

    def run(self, line: str) -> None:
        if subprocess.run(f"{AS_USER} {line} >>log 2>&1", shell=True, check=False).returncode:
            raise RuntimeError(f"{line} failed: {Path('log').read_text()}")

    def serve(self, line: str, port: int) -> int:
        pid = self.start(line)
        for _ in range(600):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return pid
            time.sleep(0.05)
        raise RuntimeError(f"{line} did not start: {Path('log').read_text()}")

    def upstream(self) -> int:
        port = free_port()
        self.serve(f"/usr/bin/python3 service.py rest {port}", port)
        return port


def postgres(scene: Scene, statement: str, clients: int = 4) -> int:
    port = free_port()
    if not Path("db").exists():
        scene.run(f"{POSTGRES}/initdb -N -U bench db")
    pid = scene.serve(f"{POSTGRES}/postgres -D db -h 127.0.0.1 -k . -p {port}", port)
    address = f"-h 127.0.0.1 -p {port} -U bench postgres"
    time.sleep(1)
    table = "drop table if exists t; create table t as select 1 as n"
    scene.run(f"{POSTGRES}/psql -c '{table}' {address}")
    Path("load.sql").write_text(statement.replace("; ", ";\n") or "\\sleep 60 s")
    scene.start(f"{POSTGRES}/pgbench -n -c {clients} -T 60 -f load.sql {address}")
    return pid


def redis(scene: Scene, command: str) -> int:
    port = free_port()
    options = "--bind 127.0.0.1 --save '' --enable-debug-command yes"
    pid = scene.serve(f"redis-server --port {port} {options}", port)
    if command:
        scene.run(f"redis-cli -p {port} debug populate 500000")
        scene.start(f"redis-cli -p {port} -r -1 {command}")
    return pid


def nginx(scene: Scene, loaded: bool) -> int:
    port = free_port()
    Path("nginx.conf").write_text(NGINX.format(port, scene.upstream()))
    pid = scene.serve(f"/usr/sbin/nginx -p {Path.cwd()} -e stderr -c nginx.conf", port)
    if loaded:
        scene.start(f"/usr/bin/python3 service.py fetch {free_port()} {port}")
    return pid


def service(line: str) -> Callable[[Scene, str], int]:
    def start(scene: Scene, mode: str) -> int:
        port = free_port()
        return scene.serve(
            f"{line} {mode} {port} {scene.upstream() if mode == 'fetch' else 0}", port
        )

    return start


def built(product: str, command: str) -> None:
    if not Path(product).exists():
        subprocess.run(command, shell=True, check=True)


def java(scene: Scene, mode: str) -> int:
    built("Service.class", "javac Service.java")
    return scene.start(f"java -Xmx160m Service {mode}")


def go(scene: Scene, mode: str) -> int:
    built("service-go", "go build -o service-go service.go")
    return service("env GOGC=25 ./service-go")(scene, mode)


def rust(scene: Scene, mode: str) -> int:
    built("service-rs", "rustc -O -o service-rs service.rs")
    return scene.start(f"./service-rs {mode}")


def shell(scene: Scene, line: str) -> int:
    Path("Makefile").write_text("all:\n\twhile :; do cc -O2 -D_GNU_SOURCE -S slow.c; done\n")
    return scene.start(f"sh -c '{line}'")


python, node = service("/usr/bin/python3 service.py"), service("node service.js")
ROW_LOCK = "begin; update t set n = n + 1; \\sleep 20 ms\ncommit"
INSERT = "insert into t values (1)"

# The name, the right cause, and what starts it.
CASES: list[tuple[str, str, Callable[[Scene], int]]] = [
    ("PostgreSQL, one row updated by 4", "lock", lambda s: postgres(s, ROW_LOCK)),
    ("PostgreSQL, commits by 1", "disk", lambda s: postgres(s, INSERT, 1)),
    ("PostgreSQL, commits by 4", "disk", lambda s: postgres(s, INSERT)),
    ("PostgreSQL at rest", "idle", lambda s: postgres(s, "")),
    ("Redis, KEYS", "cpu", lambda s: redis(s, "keys '*x*'")),
    ("Redis, DEBUG SLEEP", "sleep", lambda s: redis(s, "debug sleep 0.2")),
    ("Redis at rest", "idle", lambda s: redis(s, "")),
    ("nginx, a slow upstream", "network", lambda s: nginx(s, True)),
    ("nginx at rest", "idle", lambda s: nginx(s, False)),
    ("JVM, synchronized", "lock", lambda s: java(s, "monitor")),
    ("JVM, ReentrantLock", "lock", lambda s: java(s, "lock")),
    ("JVM, a full heap", "gc", lambda s: java(s, "gc")),
    ("JVM, a hot loop", "cpu", lambda s: java(s, "cpu")),
    ("JVM at rest", "idle", lambda s: java(s, "rest")),
    ("CPython, 4 CPU-bound threads", "lock", lambda s: python(s, "gil")),
    ("CPython, threading.Lock", "lock", lambda s: python(s, "lock")),
    ("CPython, a slow server", "network", lambda s: python(s, "fetch")),
    ("CPython, SQLite commits", "disk", lambda s: python(s, "commit")),
    ("CPython at rest", "idle", lambda s: python(s, "rest")),
    ("Go, a hot loop", "cpu", lambda s: go(s, "cpu")),
    ("Go, allocation", "gc", lambda s: go(s, "gc")),
    ("Go, a slow server", "network", lambda s: go(s, "fetch")),
    ("Go at rest", "idle", lambda s: go(s, "rest")),
    ("Node.js, pbkdf2Sync", "cpu", lambda s: node(s, "cpu")),
    ("Node.js, allocation", "gc", lambda s: node(s, "gc")),
    ("Node.js, a slow server", "network", lambda s: node(s, "fetch")),
    ("Node.js at rest", "idle", lambda s: node(s, "rest")),
    ("Rust, a mutex", "lock", lambda s: rust(s, "lock")),
    ("Rust at rest", "idle", lambda s: rust(s, "rest")),
    ("sh, seq into xz into wc", "cpu", lambda s: shell(s, "seq 999999999 | xz -T1 | wc")),
    ("sh, make and cc", "cpu", lambda s: shell(s, "make; :")),
    ("sh, flock", "lock", lambda s: shell(s, "flock f sleep 60 & sleep 0.2; flock f true")),
    ("sh, dd with dsync", "disk", lambda s: shell(s, "dd if=/dev/zero of=f oflag=dsync; :")),
]


@contextlib.contextmanager
def staged() -> Iterator[None]:
    """Works in a folder that any user may use, on a disk rather than in memory."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        here = Path(__file__).resolve().parent
        shutil.copytree(here / "servers", folder, dirs_exist_ok=True)
        shutil.copy(here.parent / "tests/workloads/slow.c", folder)
        shutil.copy(BUILD / "pptop", folder)
        os.chmod(folder, 0o777)
        os.chdir(folder)
        yield


def judge(name: str, expected: str, start: Callable[[Scene], int]) -> list[str]:
    with Scene() as scene:
        pid = start(scene)
        time.sleep(1)
        command = f"{FAVOUR} {AS_USER} ./pptop why --timeout 2s -o why.json -o why.txt -p {pid}"
        subprocess.run(command, shell=True, check=True, start_new_session=True)
    if "-v" in sys.argv:
        print(f"== {name}: {expected}\n{Path('why.txt').read_text()}", file=sys.stderr)
    first = json.loads(Path("why.json").read_text())["rows"][0]
    found = first["cause"] if first["cause"] == expected else f"**{first['cause']}**"
    return [name, expected, found, first["sentences"][0].replace(f"{Path.cwd()}/", "")]


def main() -> None:
    words = [word for word in sys.argv[1:] if word != "-v"] or [""]
    with staged():
        rows = [judge(*case) for case in CASES if any(word in case[0] for word in words)]
    print("| Program | Cause | Found | First sentence |\n| --- | --- | --- | --- |")
    for row in rows:
        print("|", " | ".join(row), "|")
    print(f"\nThe first cause was right in {sum(row[1] == row[2] for row in rows)} of {len(rows)}.")


main()
