#!/usr/bin/env python3
"""Times the DLP scanner and `audit verify`, and counts DLP findings on real source.

usage: enterprise.py SOURCE_TREE... [--gitleaks PATH]
"""

import argparse
import collections
import json
import subprocess
import time
from pathlib import Path
from typing import Any

from common import DSHC, Bench, median_ms, medians_ms, print_table, temporary_bench

SUFFIXES = {
    ".c",
    ".h",
    ".cc",
    ".py",
    ".js",
    ".ts",
    ".rs",
    ".pm",
    ".go",
    ".java",
    ".json",
    ".md",
    ".txt",
}
HOSTILE = [
    "eyJ-",
    "eyJaaaaaaaaaaa.",
    "password=",
    "password=(",
    "token=aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa(",
    "a://a:",
    "sk-",
    "1234 ",
    "DE12 ",
    "-----BEGIN PRIVATE KEY-----\n",
    "Bearer a",
    "token_",
    "<password>",
    "name: PASSWORD\n",
    "curl -u ",
    "\x1b[m",
    "cGFzc3dvcmQ9",
    "-----END PRIVATE KEY-----\n",
    "priv: " + "00:" * 15,
    "echo abcd |",
]
RECORDS = 1_000_000


def gather_source(trees: list[Path], target: Path) -> int:
    """Joins the text files into a few large ones, so that the scan is timed and not the disk."""
    target.mkdir()
    total = 0
    for path in (p for tree in trees for p in sorted(tree.rglob("*"))):
        if path.suffix in SUFFIXES and path.is_file():
            with open(target / f"{total >> 20}.txt", "ab") as joined:
                total += joined.write(path.read_bytes() + b"\n")
    return total


def scan(bench: Bench, path: Path) -> list[str]:
    """The rule of each finding."""
    argv: list[str | Path] = [DSHC, "policy", "scan", path, "--json"]
    done = subprocess.run(argv, env=bench.env, capture_output=True)
    return [finding["rule"] for finding in json.loads(done.stdout)["findings"]]


def run_gitleaks(program: Path, folder: Path) -> list[dict[str, Any]]:
    """Its findings, under its default rules."""
    argv: list[str | Path] = [program, "dir", folder, "--report-format=json", "--report-path=-"]
    return list(json.loads(subprocess.run(argv, capture_output=True).stdout))


def time_scanner(bench: Bench, trees: list[Path], gitleaks: Path | None) -> None:
    source = bench.space / "source"
    megabytes = gather_source(trees, source) / 1e6
    rows = [
        ("real source", megabytes, megabytes * 1000 / median_ms(lambda: scan(bench, source), 3))
    ]
    hostile = bench.space / "hostile.txt"
    for piece in HOSTILE:
        size = hostile.write_text(piece * (8_000_000 // len(piece))) / 1e6
        rows.append((repr(piece), size, size * 1000 / median_ms(lambda: scan(bench, hostile), 1)))
    print_table(["Text", "MB", "MB/s"], rows)
    for tree in trees:
        size = gather_source([tree], bench.space / f"tree-{trees.index(tree)}") / 1e6
        found = collections.Counter(scan(bench, bench.space / f"tree-{trees.index(tree)}"))
        print(f"{tree}: {size:.0f} MB, {found.total()} findings {dict(found)}")
        if gitleaks:
            start = time.monotonic()
            leaks = run_gitleaks(gitleaks, bench.space / f"tree-{trees.index(tree)}")
            print(
                f"  gitleaks: {len(leaks)} findings, {size / (time.monotonic() - start):.0f} MB/s"
            )


def time_start(bench: Bench) -> None:
    off = bench.root / "off.yml"
    off.write_text("- {id: enterprise-policy, disabled: true}")
    call = ("call", "echo", '{"text": "a token and a password: none"}')
    on_ms, off_ms = medians_ms(
        lambda: bench.dshc(*call), lambda: bench.dshc("--patch", str(off), *call), runs=200
    )
    print(f"The policy row adds {on_ms - off_ms:.2f} ms to one `dshc call`.")


def time_verify(bench: Bench) -> None:
    """The product writes the chain: a scripted model makes 1,000 calls in each step."""
    calls = [{"name": "echo", "arguments": {"text": str(number)}} for number in range(10_000)]
    steps = [{"tool_calls": calls[start : start + 1000]} for start in range(0, len(calls), 1000)]
    script = [*steps, {"text": "Done."}]
    bench.settings("script.yml", [{"id": "llm-local", "config": {"script": script}}])
    rows = []
    for wanted in RECORDS // 10, RECORDS:
        while json.loads(bench.dshc("audit", "verify", "--json"))["records"] < wanted:
            for _ in range(10):
                bench.dshc(
                    "--patch", str(bench.home / "script.yml"), "run", "--model", "local", "go"
                )
        records = json.loads(bench.dshc("audit", "verify", "--json"))["records"]
        took = median_ms(lambda: bench.dshc("audit", "verify"), 3)
        rows.append((records, took, bench.peak_mb("audit", "verify")))
    print_table(["audit verify: records", "ms", "Peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--gitleaks", type=Path, help="the program, to run beside dshc")
    args = parser.parse_args()
    with temporary_bench() as bench:
        bench.env["DSHC_PROFILE"] = "enterprise"
        time_scanner(bench, args.trees, args.gitleaks)
        time_start(bench)
        time_verify(bench)


if __name__ == "__main__":
    main()
