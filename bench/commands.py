#!/usr/bin/env python3
"""Times a flood of output, search and the git scanner through the command line."""

import argparse
import json
import random
from functools import partial

from common import Bench, medians_ms, print_table, temporary_bench

FILES_PER_FOLDER = 25


def grow_tree(bench: Bench, count: int) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop_", k=8)) for _ in range(5000)]
    lines = [" ".join(chance.choices(words, k=6)) + "\n" for _ in range(5000)]
    for number in range(count):
        folder = number // FILES_PER_FOLDER
        path = bench.space / f"src/{folder // 40}/{folder}/{number}.c"
        path.parent.mkdir(parents=True, exist_ok=True)
        rare = "a rare needle\n" if number % 5000 == 0 else ""
        path.write_text("".join(chance.choices(lines, k=60)) + rare + "return 0;\n")


def compare_searches(bench: Bench) -> list[list[object]]:
    rows: list[list[object]] = []
    for tool, pattern, options in (
        ("grep", "rare ne+dle", ["-n"]),
        ("grep", "return", ["-n"]),
        ("glob", "*999.c", ["--files", "-g"]),
    ):
        ours, theirs = medians_ms(
            partial(bench.call, tool, {"pattern": pattern}),
            partial(bench.run, "rg", *options, pattern, "."),
            runs=9,
        )
        rows.append([f"{tool} {pattern}", ours, "rg", theirs])
    return rows


def compare_status(bench: Bench) -> list[object]:
    bench.run("git", "init", "-q")
    bench.run("git", "add", "-A")
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    bench.run("git", *identity, "-c", "gc.auto=0", "commit", "-qm", "first")
    for path in (bench.space / "src/0/0").iterdir():
        path.write_text("changed\n")
    ours, theirs = medians_ms(
        partial(bench.dshc, "git", "status"), partial(bench.run, "git", "status"), runs=9
    )
    return ["git status", ours, "git", theirs]


def flood_peak(bench: Bench, milliseconds: int) -> float:
    arguments = json.dumps({"command": "yes", "timeout_ms": milliseconds})
    return bench.peak_mb("call", "bash", arguments, "--yes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50000, help="the size of the large tree")
    files = parser.parse_args().files
    with temporary_bench() as bench:
        peaks = [[f"{ms} ms", flood_peak(bench, ms)] for ms in (300, 3000)]
        grow_tree(bench, files)
        rows = [*compare_searches(bench), compare_status(bench)]
    print_table(["dshc", "ms", "Against", "ms"], rows)
    print()
    print_table(["yes for", "Peak MB"], peaks)


if __name__ == "__main__":
    main()
