#!/usr/bin/env python3
"""Times `session list` and `search` over many sessions, and opens a very large log."""

import json
import random
import uuid
from pathlib import Path

from common import SOURCE, Bench, median_ms, print_table, temporary_bench, time_ms

SESSIONS = 10_000
LARGE_LOG_BYTES = 200_000_000
SLOT = "@words@"


def record_session(bench: Bench) -> Path:
    """A real session of one turn with eight reads, whose texts are slots to fill."""
    (bench.space / "notes.txt").write_text(f"{SLOT}\n" * 10)
    read = {"text": SLOT, "tool_calls": [{"name": "read_file", "arguments": {"path": "notes.txt"}}]}
    reads = [read, {"tool_calls": [{"name": "list_dir", "arguments": {"path": "."}}]}] * 4
    bench.settings(
        "patch.yml", [{"id": "llm-local", "config": {"script": [*reads, {"text": SLOT}]}}]
    )
    bench.dshc("run", "--model", "local", SLOT)
    (bench.home / "patch.yml").unlink()
    return next((bench.home / "sessions").glob("*.jsonl"))


def multiply(log: Path, count: int) -> float:
    """Copies the session with other words, drawn from this project's docs. Returns the mean KB."""
    prose = " ".join(path.read_text() for path in sorted((SOURCE / "docs").glob("*.md")))
    words = [word for word in prose.split() if word.isalpha()]
    rng, pieces, total = random.Random(1), log.read_text().split(SLOT), 0
    for number in range(count):
        name = str(uuid.UUID(int=rng.getrandbits(128), version=4))
        filled = [f"{piece}{' '.join(rng.choices(words, k=80))} n{number}" for piece in pieces[:-1]]
        total += log.with_stem(name).write_text(
            "".join(filled + pieces[-1:]).replace(log.stem, name)
        )
    return total / count / 1000


def inflate(log: Path) -> None:
    """Adds streamed chunks, which no model sees, until the log is large."""
    lines = log.read_text().splitlines()
    chunk = next(event for event in map(json.loads, lines) if event["type"] == "assistant/chunk")
    with log.open("a") as file:
        seq = len(lines) - 1
        while file.tell() < LARGE_LOG_BYTES:
            file.write(json.dumps({**chunk, "seq": seq}, separators=(",", ":")) + "\n")
            seq += 1


def lengthen(log: Path, count: int) -> None:
    """Repeats the session's turn until the log has that many events."""
    turn = [json.loads(line) for line in log.read_text().splitlines()[1:]]
    turn = [event for event in turn if not event["type"].startswith(("request/", "agent/"))]
    seq = len(log.read_text().splitlines()) - 1
    with log.open("a") as file:
        for number in range(2, count // len(turn) + 2):
            words = f"Turn {number} has **some** `words` in it, and a second sentence. " * 3
            for event in turn:
                data = {**event["data"], **({"turn": number} if "turn" in event["data"] else {})}
                line = json.dumps({**event, "seq": seq, "data": data}, separators=(",", ":"))
                file.write(line.replace(SLOT, words) + "\n")
                seq += 1


def main() -> None:
    rows = []
    with temporary_bench() as bench:
        print(f"{SESSIONS} sessions of {multiply(record_session(bench), SESSIONS):.0f} KB")
        rows.append(
            ("building the index", time_ms(lambda: bench.dshc("session", "search", "x")), 0.0)
        )
        for args in ("list",), ("search", "n4711"), ("search", "the"), ("search", "approval rule"):
            took = median_ms(lambda: bench.dshc("session", *args), 7)
            rows.append((f"session {' '.join(args)}", took, bench.peak_mb("session", *args)))
    with temporary_bench() as bench:
        log = record_session(bench)
        inflate(log)
        resume = ("run", "--model", "local", "--session", log.stem, "more")
        rows.append(
            (
                "resuming a 200 MB log",
                median_ms(lambda: bench.dshc(*resume), 3),
                bench.peak_mb(*resume),
            )
        )
    print_table(["", "ms", "Peak MB"], rows)


if __name__ == "__main__":
    main()
