#!/usr/bin/env python3
"""A 5,000-step task that is killed at random, and fifty subagents at once."""

import contextlib
import json
import random
import subprocess
import time
from functools import partial
from typing import Any

from common import DSHC, Bench, checking_server, medians_ms, memory_mb, print_table, temporary_bench

STEPS, WINDOW, FILES, KILLS = 5_000, 65_536, 200, 25
REQUEST = 'Read the files in turn, and keep this request exactly: ünïcode, "quotes" and all.'
LATENCY, CHILDREN = 0.2, 50

strict = checking_server()


def goes_on_from(before: list[Any], now: list[Any]) -> bool:
    """A user's message that got no reply is joined with the next one, so its text may grow."""
    if not before or now[: len(before)] == before:
        return True
    last = len(before) - 1
    if now[:last] != before[:last] or len(now) <= last:
        return False
    return before[last]["role"] == now[last]["role"] == "user" and bool(
        now[last]["content"].startswith(before[last]["content"])
    )


class LongTask:
    """Plays the model, and checks each request. The server refuses one that is not valid."""

    def __init__(self, server: Any) -> None:
        self.server = server
        self.step = self.summaries = self.rewrites = 0
        self.previous: list[Any] = []
        self.child: subprocess.Popen[bytes] | None = None
        self.peaks: list[float] = []

    def __call__(self, request: dict[str, Any]) -> Any:
        tokens = len(self.server.bodies[-1]) // 4
        del self.server.requests[:], self.server.bodies[:-1]
        messages = request["messages"]
        assert tokens + request["max_tokens"] <= WINDOW, "the request overflows the window"
        if "replaced by your summary" in messages[-1]["content"]:
            self.summaries += 1
            return f"Read the files up to step {self.step}."
        assert REQUEST in strict.text_of(request), "the request was lost"
        self.rewrites += not goes_on_from(self.previous, messages)
        self.previous = messages
        self.step += 1
        self.note_memory()
        calls = [("read_file", {"path": f"{self.step % FILES}.txt"})] * (self.step <= STEPS)
        usage = {"prompt_tokens": tokens, "completion_tokens": 20}
        return strict.Reply("" if calls else "Done.", calls=calls, usage=usage)

    def note_memory(self) -> None:
        if not (child := self.child) or self.step % 50:
            return
        with contextlib.suppress(OSError):  # it has just been killed
            self.peaks.append(memory_mb(child.pid, "VmHWM"))


def run_long_task(bench: Bench, server: Any, kills: int) -> list[object]:
    task = server.respond = LongTask(server)
    chance = random.Random(1)
    args = ["run", REQUEST]
    for moment in [*sorted(chance.sample(range(5, STEPS - 50), kills)), None]:
        task.child = subprocess.Popen(
            [DSHC, *args],
            cwd=bench.space,
            env=bench.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while moment and task.step < moment and task.child.poll() is None:
            time.sleep(chance.uniform(0, 0.004))
        if moment:
            child, task.child = task.child, None
            child.kill()
            child.wait()
        args = ["run", "--continue", "Go on."]
    assert task.child and task.child.wait() == 0 and task.step > STEPS, server.refusals
    log = max((bench.home / "sessions").glob("*.jsonl"), key=lambda path: path.stat().st_mtime)
    compactions = log.read_text().count('"type":"compaction/start"')
    assert task.rewrites <= compactions, "the prefix changed outside a compaction"
    tenth = len(task.peaks) // 10
    return [kills, compactions, task.rewrites, max(task.peaks[:tenth]), max(task.peaks[-tenth:])]


def delegate(request: dict[str, Any]) -> Any:
    time.sleep(LATENCY)
    last = strict.said(request)
    if not last.isdigit():
        return "Done."
    arguments = {"description": "part", "prompt": "Do your part."}
    return strict.Reply(calls=[("subagent", arguments)] * int(last))


def main() -> None:
    with temporary_bench() as bench, strict.ModelServer() as server:
        bench.env.update(DEEPSEEK_BASE_URL=server.url, DEEPSEEK_API_KEY=strict.KEY)
        limits = {"context_window": WINDOW, "max_tokens": 8192}
        patches = [
            {"id": "deepseek", "set": limits},
            {"id": "agent", "set": {"max_steps": 10**4}},
        ]
        bench.settings("patch.yml", patches)
        for number in range(FILES):
            lines = 40 if number % 20 else 600
            text = "".join(f"line {line} of file {number}, in words\n" for line in range(lines))
            (bench.space / f"{number}.txt").write_text(text)
        rows = [run_long_task(bench, server, kills) for kills in (0, KILLS)]
        header = "Kills", "Compactions", "Prefix changes", "MB in the first tenth", "MB in the last"
        print_table(header, rows)

        server.respond = delegate
        one, many = medians_ms(*(partial(bench.dshc, "run", str(n)) for n in (1, CHILDREN)), runs=5)
        print(f"\n1 subagent: {one:.0f} ms; {CHILDREN}: {many:.0f} ms ({many / one:.2f}×)")
        (bench.space / ".git").mkdir()
        bench.dshc("run", "hello")
        request = server.requests[-1]
        size = len(json.dumps([request["messages"][0], request["tools"]], separators=(",", ":")))
        print(f"The system prompt and the tools, in a repository: {size:,} bytes")


if __name__ == "__main__":
    main()
