#!/usr/bin/env python3
"""Times each step of a worktree's delivery, as a multiple of one warm `git status`."""

import json
import shutil
import statistics
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from common import Bench, median_ms, print_table, temporary_bench, time_ms

CASES = (2_000, 20), (50_000, 20), (50_000, 5_000)  # files, and how many the task changes
STEPS = "preflight", "preview", "rollback", "finalize"
ROUNDS = 5


def name_of(number: int) -> str:
    return f"src/{number // 1000}/{number // 25}/{number}.c"


def make_repository(bench: Bench, files: int) -> None:
    for number in range(files):
        path = bench.space / name_of(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"int value_{number}_{line};\n" for line in range(40)))
    bench.run("git", "init", "-q")
    for key, value in ("user.name", "Bench"), ("user.email", "b@example.invalid"), ("gc.auto", "0"):
        bench.run("git", "config", key, value)
    bench.run("git", "add", "-A")
    bench.run("git", "commit", "-qm", "Start")
    bench.run("git", "repack", "-adq")
    (bench.space / "notes.txt").write_text("the user's own work\n")


def settle(bench: Bench) -> None:
    """Git rereads each file that is as new as its index, which would slow the baseline."""
    time.sleep(1.1)
    bench.run("git", "status")


def git_processes(bench: Bench, *args: str) -> int:
    """How many times one command starts git, counted by a wrapper."""
    wrapper, tally = bench.root / "bin/git", bench.root / "tally"
    wrapper.parent.mkdir(exist_ok=True)
    wrapper.write_text(f'#!/bin/sh\necho >>{tally}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    tally.write_text("")
    path = bench.env["PATH"]
    bench.env["PATH"] = f"{wrapper.parent}:{path}"
    bench.dshc(*args)
    bench.env["PATH"] = path
    return len(tally.read_text())


def deliver(bench: Bench, files: int, changed: int, counts: bool) -> dict[str, float]:
    """One task from start to end: each step's milliseconds, or its git processes."""
    figures = {}
    plain = bench.root / "plain"
    figures["add"] = time_ms(partial(bench.run, "git", "worktree", "add", "-q", "--detach", plain))
    bench.run("git", "worktree", "remove", plain)
    figures["create"] = time_ms(partial(bench.dshc, "worktree", "create"))
    root = Path(json.loads(bench.dshc("worktree", "status", "--json"))["managed_root"])
    for number in range(0, files, files // changed):
        with (root / name_of(number)).open("a") as file:
            file.write("int more;\n")
    settle(bench)
    bench.dshc("worktree", "ready", "-m", "Add more")
    figures["status"] = median_ms(partial(bench.run, "git", "status"), runs=5)
    for step in STEPS:
        if step == "finalize":
            bench.dshc("worktree", "preview")
        args = ["worktree", step] + ["--retention", "retain_manual"] * (step == "finalize")
        figures[step] = (
            git_processes(bench, *args) if counts else time_ms(partial(bench.dshc, *args))
        )
    bench.dshc("worktree", "cleanup")
    return figures


def measure(files: int, changed: int) -> list[object]:
    times = defaultdict(list)
    with temporary_bench() as bench:
        make_repository(bench, files)
        processes = deliver(bench, files, changed, counts=True)
        for _ in range(ROUNDS):
            for step, taken in deliver(bench, files, changed, counts=False).items():
                times[step].append(taken)
    ms = {step: statistics.median(taken) for step, taken in times.items()}
    cells = [f"{ms[s]:.0f} ms, {ms[s] / ms['status']:.1f}×, {processes[s]} git" for s in STEPS]
    create = f"{ms['create'] / ms['add']:.2f}×"
    return [f"{changed:,} of {files:,}", f"{ms['status']:.0f} ms", *cells, create]


if __name__ == "__main__":
    header = "Files changed", "`git status`", *STEPS, "create, to `git worktree add`"
    print_table(header, [measure(*case) for case in CASES])
