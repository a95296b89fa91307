#!/usr/bin/env python3
"""Times tools through every interface, and session commands, on a usual input and a large one."""

import asyncio
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial

from common import DSHC, Bench, compare, median_ms, temporary_bench
from gateway import Client, serving
from protocols import editing
from sessions import lengthen, record_session
from terminal import opened

RUNS = 7
Arguments = dict[str, object]


def prepare(bench: Bench, scale: int) -> dict[str, Arguments]:
    """At scale 1: a file of 2,000 lines, a folder of 200 files, and 100 KB of output."""
    text = "".join(f'static int value_{n} = compute({n}, "text");\n' for n in range(2000 * scale))
    (bench.space / "big.c").write_text(text)
    (bench.space / "many").mkdir()
    for number in range(200 * scale):
        (bench.space / f"many/{number}.c").write_text(text[: 2000 + number % 100])
    return {
        "read_file": {"path": "big.c", "offset": 1900 * scale},
        "list_dir": {"path": "many"},
        "write_file": {"path": "new.c", "content": text[: 5000 * scale]},
        "edit_file": {"path": "big.c", "old_text": "value_7 ", "new_text": "value_7  "},
        "grep": {"pattern": "value_4[0-9] ", "path": "many"},
        "glob": {"pattern": "*7.c"},
        "bash": {"command": "cat big.c"},
    }


def script(bench: Bench, tool: str, arguments: Arguments) -> None:
    """A turn that makes the call. A file must have been read before it is changed."""
    calls = [{"name": tool, "arguments": arguments}]
    if tool in ("write_file", "edit_file"):
        calls.insert(0, {"name": "read_file", "arguments": {"path": arguments["path"], "limit": 1}})
    replies = [{"tool_calls": calls}, {"text": "Finished."}]
    bench.settings("patch.yml", [{"id": "llm-local", "config": {"script": replies}}])


def through_call(bench: Bench, tool: str, arguments: Arguments) -> float:
    return median_ms(partial(bench.call, tool, arguments), RUNS)


def through_run(bench: Bench, tool: str, arguments: Arguments) -> float:
    assert '"isError":true' not in bench.dshc("run", "--json", "go"), tool
    return median_ms(partial(bench.dshc, "run", "go"), RUNS)


def through_terminal(bench: Bench, tool: str, arguments: Arguments) -> float:
    times = []
    with opened(bench) as screen:
        for _ in range(RUNS):
            screen.drain(0.1)
            screen.press(b"\x0ego\r")  # in a new session
            times.append(screen.wait_for(b"Finished."))
            screen.press(b"\x0e")
    return statistics.median(times)


def through_gateway(bench: Bench, tool: str, arguments: Arguments) -> float:
    async def turns(client: Client) -> float:
        started = time.perf_counter()
        client.send(type="message", text="go", cwd=str(bench.space))
        while (await client.next("event"))["event"]["type"] != "turn/end":
            continue
        return (time.perf_counter() - started) * 1000

    async def measure() -> float:
        client = await Client.connect(gateway)
        return statistics.median([await turns(client) for _ in range(RUNS)])

    with serving(bench) as gateway:
        return asyncio.run(measure())


def through_mcp(bench: Bench, tool: str, arguments: Arguments) -> float:
    def ask(method: str, **params: object) -> None:
        assert server.stdin and server.stdout
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
            file=server.stdin,
            flush=True,
        )
        assert not json.loads(server.stdout.readline())["result"].get("isError"), tool

    pipe = subprocess.PIPE
    with subprocess.Popen(
        [DSHC, "mcp"], cwd=bench.space, env=bench.env, stdin=pipe, stdout=pipe, text=True
    ) as server:
        ask("initialize", protocolVersion="2025-06-18", capabilities={})
        return median_ms(partial(ask, "tools/call", name=tool, arguments=arguments), RUNS)


def through_acp(bench: Bench, tool: str, arguments: Arguments) -> float:
    with editing(bench) as editor:
        return median_ms(editor.prompt, RUNS)


INTERFACES: dict[str, Callable[[Bench, str, Arguments], float]] = {
    "`call`": through_call,
    "`run`": through_run,
    "terminal": through_terminal,
    "gateway": through_gateway,
    "MCP": through_mcp,
    "ACP": through_acp,
}


def time_tools(scale: int) -> dict[str, list[float]]:
    figures = {}
    with temporary_bench() as bench:
        bench.settings("approvals.json", {"default": "allow"})
        bench.settings("model.json", {"model": "local"})
        (bench.space / "new.c").write_text("old\n")
        for tool, arguments in prepare(bench, scale).items():
            script(bench, tool, arguments)
            figures[tool] = [through(bench, tool, arguments) for through in INTERFACES.values()]
    return figures


def time_commands(scale: int) -> dict[str, list[float]]:
    async def call(client: Client, line: str) -> float:
        started = time.perf_counter()
        client.send(type="call", line=line, sessionId=log.stem)
        await client.next("call")
        return (time.perf_counter() - started) * 1000

    async def measure(line: str) -> float:
        client = await Client.connect(gateway)
        client.send(type="subscribe", sessionId=log.stem)
        return statistics.median([await call(client, line) for _ in range(RUNS)])

    with temporary_bench() as bench:
        log = record_session(bench)
        lengthen(log, 10_000 * scale)
        lines = {
            f"session {verb}": f"session {verb} {log.stem}" for verb in ("show", "export", "fork")
        }
        lines = {"session search": "session search sentence", **lines}
        own = {name: f"{name} --session {log.stem}" for name in ("usage", "todos", "subagents")}
        figures = {
            name: [median_ms(partial(bench.dshc, *line.split()), 3)]
            for name, line in {**own, **lines}.items()
        }
        for fork in set(log.parent.glob("*.jsonl")) - {log}:
            fork.unlink()
        with serving(bench) as gateway:
            for name, times in figures.items():
                times.append(asyncio.run(measure(lines.get(name, name))))
    return figures


if __name__ == "__main__":
    compare(list(INTERFACES), time_tools)
    print()
    compare(["shell", "gateway"], time_commands)
