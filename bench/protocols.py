#!/usr/bin/env python3
"""Times `dshc acp` and the MCP client, on a usual input and on one ten times as large."""

import contextlib
import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from common import DSHC, SOURCE, Bench, checking_server, compare, median_ms, temporary_bench
from sessions import lengthen, record_session

RUNS = 5
LINE = 'static int value = compute(7, "text"); /* fifty */\n'
SERVER = [sys.executable, str(SOURCE / "bench/sized_mcp.py")]
strict = checking_server()


class Editor:
    """The least of an ACP client. It parses only the answers to its own requests."""

    def __init__(self, bench: Bench, child: "subprocess.Popen[str]") -> None:
        self.child = child
        self.place = {"cwd": str(bench.space), "mcpServers": []}
        self.ask("initialize", protocolVersion=1, clientCapabilities={})

    def ask(self, method: str, **params: object) -> Any:
        assert self.child.stdin and self.child.stdout
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(request), file=self.child.stdin, flush=True)
        line = next(line for line in self.child.stdout if '"session/update"' not in line[:80])
        return json.loads(line)["result"]

    def prompt(self, *blocks: object) -> None:
        """One turn, in a new session."""
        session = self.ask("session/new", **self.place)["sessionId"]
        prompt = [{"type": "text", "text": "go"}, *blocks]
        ended = self.ask("session/prompt", sessionId=session, prompt=prompt)
        assert ended["stopReason"] == "end_turn"


@contextlib.contextmanager
def editing(bench: Bench) -> Iterator[Editor]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [DSHC, "acp"], cwd=bench.space, env=bench.env, stdin=pipe, stdout=pipe, text=True
    ) as child:
        yield Editor(bench, child)


def time_acp(scale: int) -> dict[str, list[float]]:
    def turn(replies: list[Any], *blocks: object) -> float:
        def play(editor: Editor) -> None:
            model.play(*replies)
            editor.prompt(*blocks)

        with editing(bench) as opened:
            return median_ms(partial(play, opened), RUNS)

    def load() -> None:
        with editing(bench) as editor:
            editor.ask("session/load", sessionId=log.stem, **editor.place)

    stream = strict.Reply(["word "] * 5000 * scale).raw()
    reads = strict.Reply(calls=[("read_file", {"path": "notes.txt"})] * 20 * scale).raw()
    attached = {"uri": "untitled:1", "text": LINE * 1000 * scale}
    with temporary_bench() as bench, strict.ModelServer() as model:
        log = record_session(bench)
        lengthen(log, 10_000 * scale)
        bench.env.update(DEEPSEEK_BASE_URL=model.url, DEEPSEEK_API_KEY=strict.KEY)
        return {
            "a reply in 5,000 pieces": [turn([stream])],
            "20 calls in one reply": [turn([reads, "Done."])],
            "an attachment of 50 KB": [turn(["Done."], {"type": "resource", "resource": attached})],
            "start, and load 10,000 events": [median_ms(load, RUNS)],
        }


@contextlib.contextmanager
def serving_mcp(transport: str, tools: int, resources: int) -> Iterator[dict[str, object]]:
    """The keys of a row that reaches the server."""
    argv = [*SERVER, transport, str(tools), str(resources)]
    if transport == "stdio":
        yield {"command": argv[0], "args": argv[1:]}
        return
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            yield {"url": server.stdout.readline().decode().strip()}
        finally:
            server.kill()


def time_mcp(scale: int) -> dict[str, list[float]]:
    def timed(
        transport: str,
        tool: str = "work",
        tools: int = 0,
        resources: int = 0,
        steps: int = 1,
        **arguments: object,
    ) -> float:
        step = {"tool_calls": [{"name": f"mcp__it__{tool}", "arguments": arguments}]}
        with temporary_bench() as bench, serving_mcp(transport, tools, resources) as keys:
            row = {"id": "it", "name": "mcp-client", "config": keys | {"risk": "read"}}
            script = [step] * steps + [{"text": "Done."}]
            rows = [{"insert": [row]}, {"id": "llm-local", "config": {"script": script}}]
            bench.settings("patch.yml", [*rows, {"id": "repeat-guard", "disabled": True}])
            run = partial(bench.dshc, "run", "--model", "local", "go")
            events = run("--json")
            assert events.count('"tool/result"') == steps and '"isError":true' not in events
            return median_ms(run, RUNS)

    cases: dict[str, dict[str, Any]] = {
        "99 tools": {"tools": 99 * scale},
        "20 calls, one a step": {"steps": 20 * scale},
        "an argument of 50 KB": {"input": LINE * 1000 * scale},
        "a result of 100 KB": {"lines": 2000 * scale},
        "a result in 1,000 blocks": {"blocks": 1000 * scale},
        "a structured result of 1,000 rows": {"rows": 1000 * scale},
        "1,000 reports of progress": {"reports": 1000 * scale},
        "a list of 500 resources": {"tool": "resources-list", "resources": 500 * scale},
    }
    return {name: [timed(way, **case) for way in ("stdio", "http")] for name, case in cases.items()}


if __name__ == "__main__":
    compare(["ACP"], time_acp)
    print()
    compare(["MCP over stdio", "over HTTP"], time_mcp)
