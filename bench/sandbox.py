#!/usr/bin/env python3
"""Times what the sandbox adds to a step and to a whole call, and a download through its proxy.

It moves into a network namespace of its own, so nothing in it can reach the outside.
"""

import argparse
import json
import os
import socket
import statistics
import sys
import threading
import time
from functools import partial
from pathlib import Path
from typing import Any

from common import Bench, checking_server, medians_ms, print_table, temporary_bench, test_module

CODEX = (
    Path.home()
    / ".cache/dsh-race/codex/node_modules/@openai/codex-linux-x64"
    / "vendor/x86_64-unknown-linux-musl/bin/codex"
)
FILES_PER_FOLDER, STEPS, WARM_STEPS, ROUNDS = 25, 60, 5, 3
CHUNK, CHUNKS = bytes(1 << 20), 1000

strict, island = checking_server(), test_module("island")


def step_times(bench: Bench, *options: str) -> list[float]:
    """From the server's reply to the next request, for each step of one session that runs true."""
    replied: list[float] = []
    asked: list[float] = []

    def respond(request: object) -> Any:
        asked.append(time.perf_counter())
        reply = strict.call("bash", command="true") if len(asked) <= STEPS else "Done."
        replied.append(time.perf_counter())
        return reply

    with strict.ModelServer() as server:
        server.respond = respond
        bench.env |= {"DEEPSEEK_BASE_URL": server.url, "DEEPSEEK_API_KEY": strict.KEY}
        bench.dshc(*options)
        assert server.results() == ["[The command exited with code 0.]\n"] * STEPS
    return [(later - earlier) * 1000 for earlier, later in zip(replied, asked[1:])][WARM_STEPS:]


def compare_steps(label: str, bench: Bench) -> list[object]:
    times: dict[str, list[float]] = {"auto": [], "danger-full-access": []}
    for _ in range(ROUNDS):
        for preset, each in times.items():
            each += step_times(bench, "run", "--permission", preset, "go")
    confined, bare = (statistics.median(each) for each in times.values())
    return [f"A step that runs true, {label}", confined, "no sandbox", bare, confined / bare]


def compare_calls(label: str, bench: Bench, codex: Path) -> list[list[object]]:
    layers = {
        "no sandbox": {"id": "permissions", "config": {"default": "danger-full-access"}},
        "Landlock": {"id": "sandbox", "name": "sandbox-landlock"},
    }
    call = ("call", "bash", '{"command": "true"}', "--yes")
    others = {}
    for name, patch in layers.items():
        bench.settings(f"{name}.yml", [patch])
        others[name] = partial(bench.dshc, "--patch", f"{bench.home}/{name}.yml", *call)
    if codex.exists():
        others["codex sandbox true"] = partial(bench.run, codex, "sandbox", "true")
    ours, *theirs = medians_ms(partial(bench.dshc, *call), *others.values(), runs=20)
    return [[f"dshc call, {label}", ours, name, ms, ours / ms] for name, ms in zip(others, theirs)]


def make_repository(bench: Bench, count: int) -> None:
    for number in range(count):
        folder = number // FILES_PER_FOLDER
        path = bench.space / f"src/{folder // 40}/{folder}/{number}.c"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"int value = {number % 100};\n")
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    for words in ["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "files"]:
        bench.run("git", *words)


def serve_download(listener: socket.socket) -> None:
    while True:
        with listener.accept()[0] as client:
            client.recv(1 << 16)
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (len(CHUNK) * CHUNKS))
            for _ in range(CHUNKS):
                client.sendall(CHUNK)


def compare_downloads(bench: Bench) -> list[list[object]]:
    listener = socket.create_server(("0.0.0.0", 0))
    port = listener.getsockname()[1]
    threading.Thread(target=serve_download, args=[listener], daemon=True).start()

    def speed(host: str, confined: bool) -> float:
        command = f"curl -fsS -o /dev/null -w '%{{speed_download}}' http://{host}"
        if not confined:
            return float(bench.run("sh", "-c", command)) / 1e6
        said = bench.dshc(
            "call", "bash", json.dumps({"command": command}), "-y", "--allow-host", host
        )
        return float(json.loads(said)["value"]["output"]) / 1e6

    rows: list[list[object]] = []
    for way, name in ("the proxy", island.ADDRESS), ("a granted port", "localhost"):
        rounds = [[speed(f"{name}:{port}", each) for each in (True, False)] for _ in range(ROUNDS)]
        confined, direct = (statistics.median(each[side] for each in rounds) for side in (0, 1))
        rows.append([way, confined, direct, confined / direct * 100])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50000, help="the size of the large tree")
    parser.add_argument("--codex", type=Path, default=CODEX, help="from `race.py install codex`")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.inside:
        as_root = ["--map-root-user"] if os.geteuid() else []
        os.execvp("unshare", ["unshare", "--net", *as_root, sys.executable, *sys.argv, "--inside"])
    island.add_address()
    rows = []
    with temporary_bench() as bench:
        bench.settings("patch.yml", [{"id": "repeat-guard", "disabled": True}])
        downloads = compare_downloads(bench)
        for count in 10, args.files:
            make_repository(bench, count)
            rows.append(compare_steps(f"{count} files", bench))
            rows += compare_calls(f"{count} files", bench, args.codex)
    print_table(["In the sandbox", "ms", "Against", "ms", "Ratio"], rows)
    print()
    print_table(["1 GB through", "MB/s", "Direct", "%"], downloads)


if __name__ == "__main__":
    main()
