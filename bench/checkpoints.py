#!/usr/bin/env python3
"""Times the wait that checkpoints add to a step, as the model sees it: from its reply to the next
request. Each session runs with the row and without it."""

import statistics
import time
from functools import partial
from typing import Any

from common import Bench, checking_server, median_ms, print_table, temporary_bench, time_ms
from worktree import make_repository, name_of, settle

SIZES = 200, 50_000
STEPS, ROUNDS = 20, 3
WITHOUT = [{"id": "checkpoints", "disabled": True}]

strict = checking_server()


def step_for(kind: str, number: int) -> Any:
    if kind == "read":
        return strict.call("read_file", path=name_of(number))
    if kind == "edit":
        return strict.call("write_file", path=f"new/{time.time_ns()}.c", content="int x;\n" * 200)
    return strict.call("bash", command=f"echo 'int more;' >>{name_of(number)}")


def step_times(bench: Bench, server: Any, kind: str, *flags: str) -> list[float]:
    """The milliseconds of each step in a new session."""
    arrivals: list[float] = []

    def respond(_: object) -> Any:
        arrivals.append(time.perf_counter() * 1000)
        return step_for(kind, len(arrivals)) if len(arrivals) <= STEPS else "Done."

    server.respond = respond
    bench.dshc(*flags, "run", "--yes", "Go on.")
    return [later - earlier for earlier, later in zip(arrivals, arrivals[1:])]


def added_wait(bench: Bench, server: Any, kind: str) -> tuple[float, float]:
    """What is added to the usual step, and to a session's first."""
    without = "--patch", str(bench.home / "without.yml")
    runs = [
        (step_times(bench, server, kind), step_times(bench, server, kind, *without))
        for _ in range(ROUNDS)
    ]
    usual = [statistics.median(t for run in runs for t in run[side][1:]) for side in (0, 1)]
    first = [statistics.median(run[side][0] for run in runs) for side in (0, 1)]
    return usual[0] - usual[1], first[0] - first[1]


def measure(files: int) -> list[object]:
    with temporary_bench() as bench, strict.ModelServer() as server:
        bench.env.update(DEEPSEEK_BASE_URL=server.url, DEEPSEEK_API_KEY=strict.KEY)
        bench.settings("permissions.json", {"default": "danger-full-access"})
        bench.settings("without.yml", WITHOUT)
        make_repository(bench, files)
        settle(bench)
        status = median_ms(partial(bench.run, "git", "status"), runs=9)
        copying = step_times(bench, server, "command")[0]
        undo = time_ms(partial(bench.dshc, "undo"))
        command, first = added_wait(bench, server, "command")
        edit, read = (added_wait(bench, server, kind)[0] for kind in ("edit", "read"))
    return [f"{files:,}", status, command, edit, read, first, copying, undo]


if __name__ == "__main__":
    print("Milliseconds:")
    added = "command", "edit", "read", "a session's first command"
    header = "Files", "`git status`", *added, "the space's first command", f"undo of {STEPS} files"
    print_table(header, [measure(files) for files in SIZES])
