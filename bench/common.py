"""What the benchmarks share: a throwaway home and space, timing, peak memory and the report."""

import contextlib
import importlib.util
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[1]
DSHC = Path(os.environ.get("DSHC", SOURCE / "build/bin/dshc"))


class Bench:
    """Runs dshc with a home, a space and an environment of its own."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.home = root / "user/.dshc"
        self.space = root / "space"
        self.home.mkdir(mode=0o700, parents=True)
        self.space.mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home.parent),
            "LANG": "C.UTF-8",
            # A name that cannot resolve, so that no benchmark can reach the public default.
            "DEEPSEEK_BASE_URL": "http://model.invalid",
        }

    def settings(self, name: str, content: object) -> None:
        """Writes a file in the home as JSON, which also serves for a layer."""
        (self.home / name).write_text(json.dumps(content))

    def run(self, *argv: str | Path) -> str:
        """Runs any program in the space, and returns its output. It must exit 0."""
        done = subprocess.run(
            argv, cwd=self.space, env=self.env, stdin=subprocess.DEVNULL, capture_output=True
        )
        if done.returncode:
            said = (done.stdout + done.stderr).decode(errors="replace")
            raise RuntimeError(f"{argv} exited {done.returncode}: {said[-2000:]}")
        return done.stdout.decode(errors="replace")

    def dshc(self, *args: str) -> str:
        return self.run(DSHC, *args)

    def call(self, tool: str, arguments: Mapping[str, object]) -> str:
        """One `dshc call`, with its asks answered yes."""
        return self.dshc("call", tool, json.dumps(arguments), "--yes")

    def peak_mb(self, *args: str) -> float:
        """The peak resident memory of one run of dshc.

        GNU time measures it, since a child of this script would start with Python's own peak.
        """
        figure = self.root / "peak"
        self.run("time", "-f", "%M", "-o", figure, DSHC, *args)
        return int(figure.read_text()) / 1024


@contextlib.contextmanager
def temporary_bench() -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="dshc-bench-") as folder:
        yield Bench(Path(folder).resolve())


def test_module(name: str, folder: str = "e2e") -> Any:
    """One of the tests' helpers."""
    spec = importlib.util.spec_from_file_location(
        f"{folder}_{name}", SOURCE / f"test/{folder}/{name}.py"
    )
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def checking_server() -> Any:
    """The tests' model server, as a module. It refuses any request that DeepSeek would."""
    return test_module("model_server")


def memory_mb(pid: int, field: str) -> float:
    """A running process's VmRSS, or its peak VmHWM."""
    status = Path(f"/proc/{pid}/status").read_text()
    return sum(int(kb) for kb in re.findall(rf"{field}:\s*(\d+)", status)) / 1024


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[int(len(values) * share)]


def time_ms(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def medians_ms(*actions: Callable[[], object], runs: int = 15) -> list[float]:
    """Each action's median after a warm-up. They take turns, so that load hits them alike."""
    rounds = [[time_ms(action) for action in actions] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:])]


def median_ms(action: Callable[[], object], runs: int = 15) -> float:
    return medians_ms(action, runs=runs)[0]


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints a Markdown table, with floats to one decimal place."""
    cells = [[f"{c:.1f}" if isinstance(c, float) else str(c) for c in r] for r in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")


def compare(header: list[str], measure: Callable[[int], dict[str, list[float]]]) -> None:
    """Prints what `measure` gives at scale 1 beside what it gives at scale 10."""
    usual, large = measure(1), measure(10)
    rows = [
        [name, *(f"{a:.1f} / {b:.1f}" for a, b in zip(usual[name], large[name]))] for name in usual
    ]
    print_table(["ms, usual / ten times", *header], rows)
