#!/usr/bin/env python3
"""A scripted OpenAI-compatible model on loopback, for timing agent harnesses.

It speaks streaming Chat Completions and Responses. A `Script` makes the harness read
some files, one tool call per step, then answers. Each file ends in a random marker
that must come back in the next request, so a harness cannot skip work.

Only the first request is parsed; later ones are searched as bytes.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import secrets
import shlex
import socketserver
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

Json = dict[str, Any]

READ_TOOLS = ("read_file", "read", "view")
SHELL_TOOLS = ("exec_command", "shell_command", "shell", "bash")  # fallback: `cat FILE`
PATH_ARGS = ("path", "file_path", "filePath")
COMMAND_ARGS = ("cmd", "command")
PLACEHOLDERS: Json = {"string": "read", "integer": 1, "number": 1, "boolean": False, "array": []}
TOOLS_OFFERED = re.compile(rb'"tools"\s*:\s*\[\s*\{')
WORDS = "buffer count entry flags handle index length node offset path state value".split()
TOKENS = 10  # reported usage stays tiny, so it never triggers compaction


@dataclass(frozen=True)
class FileReader:
    """How to make one harness read a file, worked out from the tools it offers."""

    tool: str
    arguments: Callable[[Path], Json]

    @staticmethod
    def choose(tools: Sequence[Json]) -> FileReader:
        specs = (tool.get("function", tool) for tool in tools)
        schemas = {spec.get("name"): spec.get("parameters", {}) for spec in specs}
        name = next((n for n in READ_TOOLS + SHELL_TOOLS if n in schemas), None)
        if name is None:
            raise LookupError(f"no tool that reads a file among {list(schemas)}")
        properties = schemas[name].get("properties", {})
        wanted = PATH_ARGS if name in READ_TOOLS else COMMAND_ARGS
        key = next((k for k in wanted if k in properties), "")
        if not key:
            raise LookupError(f"tool {name} takes none of {wanted}")
        required = schemas[name].get("required", [])
        fixed = {k: PLACEHOLDERS.get(str(properties[k].get("type"))) for k in required}
        if "login" in properties:
            fixed["login"] = False  # time the harness, not this machine's shell profile

        def value(path: Path) -> str | list[str]:
            if name in READ_TOOLS:
                return str(path)
            argv = ["cat", str(path)]
            return argv if properties[key].get("type") == "array" else shlex.join(argv)

        return FileReader(name, lambda path: {**fixed, key: value(path)})


def sse(events: Iterable[Json | str]) -> bytes:
    """A whole HTTP response, with one HTTP chunk per server-sent event."""
    out = [
        b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
        b"Transfer-Encoding: chunked\r\n\r\n"
    ]
    for event in events:
        name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
        data = event if isinstance(event, str) else json.dumps(event, separators=(",", ":"))
        frame = f"{name}data: {data}\n\n".encode()
        out.append(b"%x\r\n%b\r\n" % (len(frame), frame))
    return b"".join([*out, b"0\r\n\r\n"])


def http_error(status: str, message: str) -> bytes:
    body = json.dumps({"error": {"type": "invalid_request_error", "message": message}})
    return (
        f"HTTP/1.1 {status}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    ).encode()


class ChatApi:
    """POST .../chat/completions"""

    def text(self, pieces: Sequence[str]) -> bytes:
        return sse(self._events(({"content": piece} for piece in pieces), "stop"))

    def calls(self, calls: Sequence[tuple[str, str, str]]) -> bytes:
        """Each is an id, a name and arguments."""
        deltas = (
            {
                "tool_calls": [
                    {
                        "index": index,
                        "id": call_id,
                        "type": "function",
                        "function": {"name": name, "arguments": arguments},
                    }
                ]
            }
            for index, (call_id, name, arguments) in enumerate(calls)
        )
        return sse(self._events(deltas, "tool_calls"))

    def _events(self, deltas: Iterable[Json], finish: str) -> Iterator[Json | str]:
        def chunk(delta: Json, reason: str | None = None) -> Json:
            return {
                "id": "bench",
                "object": "chat.completion.chunk",
                "created": 1,
                "model": "bench",
                "choices": [{"index": 0, "delta": delta, "finish_reason": reason}],
            }

        usage = {"prompt_tokens": TOKENS, "completion_tokens": TOKENS, "total_tokens": 2 * TOKENS}
        yield chunk({"role": "assistant"})
        yield from map(chunk, deltas)
        yield {**chunk({}, finish), "usage": usage}
        yield "[DONE]"


class ResponsesApi:
    """POST .../responses"""

    def text(self, pieces: Sequence[str]) -> bytes:
        item = {"type": "message", "id": f"msg_{secrets.token_hex(8)}", "role": "assistant"}
        deltas = (
            {
                "type": "response.output_text.delta",
                "item_id": item["id"],
                "output_index": 0,
                "content_index": 0,
                "delta": piece,
            }
            for piece in pieces
        )
        content = [{"type": "output_text", "text": "".join(pieces), "annotations": []}]
        return sse(self._events([({**item, "content": []}, deltas, {**item, "content": content})]))

    def calls(self, calls: Sequence[tuple[str, str, str]]) -> bytes:
        items = [
            {
                "type": "function_call",
                "id": f"fc_{call_id}",
                "call_id": call_id,
                "name": name,
                "arguments": arguments,
            }
            for call_id, name, arguments in calls
        ]
        return sse(self._events([({**item, "arguments": ""}, [], item) for item in items]))

    def _events(self, items: Sequence[tuple[Json, Iterable[Json], Json]]) -> Iterator[Json]:
        """Each item is given as it opens, its deltas, and as it is done."""
        response = {"id": f"resp_{items[0][0]['id']}"}
        usage = {"input_tokens": TOKENS, "output_tokens": TOKENS, "total_tokens": 2 * TOKENS}
        yield {"type": "response.created", "response": response}
        for index, (opened, deltas, done) in enumerate(items):
            yield {"type": "response.output_item.added", "output_index": index, "item": opened}
            yield from deltas
            yield {"type": "response.output_item.done", "output_index": index, "item": done}
        yield {"type": "response.completed", "response": {**response, "usage": usage}}


APIS: dict[str, ChatApi | ResponsesApi] = {"completions": ChatApi(), "responses": ResponsesApi()}


@dataclass
class Trace:
    """What the server saw during one script. Times are `time.perf_counter()` values."""

    arrivals: list[float] = field(default_factory=list)  # first byte of each agent request
    side_requests: int = 0
    first_request: bytes = b""
    last_request: bytes = b""
    errors: list[str] = field(default_factory=list)


def source_text(seed: str) -> bytes:
    """About 2 KB that escapes and compresses roughly like source code."""
    rng = random.Random(seed)
    line = '\t{}_{} = {}_{}({}, "{}", {number});\n'
    return "".join(
        line.format(*rng.choices(WORDS, k=6), number=rng.randrange(10_000)) for _ in range(40)
    ).encode()


class Script:
    """One conversation: `steps` file reads, then an answer in `chunks` pieces.

    `resumes` is an earlier script whose whole history the harness must send again.
    """

    def __init__(
        self, workspace: Path, steps: int = 0, chunks: int = 1, resumes: Script | None = None
    ) -> None:
        self.trace = Trace()
        self._id = secrets.token_hex(4)
        self._files = [workspace / f"file{i:04}.txt" for i in range(steps)]
        self._markers = [f"marker{secrets.token_hex(8)}".encode() for _ in self._files]
        self._history: list[bytes] = (resumes._history if resumes else []) + self._markers
        self._reader: FileReader | None = None
        for path, marker in zip(self._files, self._markers, strict=True):
            path.write_bytes(source_text(path.name) + marker + b"\n")
        pieces = [f"w{i}" + (" " if (i + 1) % 12 else "\n") for i in range(chunks - 1)]
        pieces.append(f"done{self._id}")
        self.answer = "".join(pieces)
        self._answers = {name: api.text(pieces) for name, api in APIS.items()}  # off the clock

    def reply(self, api: str, body: bytes, arrived: float) -> bytes:
        """Answers one request. One that offers no tools (a title, say) is not a step."""
        trace = self.trace
        if not offers_tools(body):
            trace.side_requests += 1
            return APIS[api].text(["Benchmark"])
        step = len(trace.arrivals)
        if step > len(self._files):
            return self._refuse("a request came after the final answer")
        if step and body.rfind(self._markers[step - 1]) < 0:
            return self._refuse(f"request {step + 1} lacks the text of {self._files[step - 1]}")
        trace.arrivals.append(arrived)
        trace.first_request = trace.first_request or body
        trace.last_request = body
        if step == len(self._files):
            return self._answers[api]
        try:
            self._reader = self._reader or FileReader.choose(json.loads(body)["tools"])
        except (LookupError, ValueError) as error:
            return self._refuse(str(error))
        arguments = json.dumps(self._reader.arguments(self._files[step]))
        return APIS[api].calls([(f"call_{self._id}_{step}", self._reader.tool, arguments)])

    def problems(self) -> list[str]:
        """After the run: why it does not count; empty when all the work was done."""
        found = list(self.trace.errors)
        seen, expected = len(self.trace.arrivals), len(self._files) + 1
        if seen != expected:
            return [*found, f"got {seen} of {expected} requests"]
        position = 0
        for index, marker in enumerate(self._history):
            position = self.trace.last_request.find(marker, position)
            if position < 0:
                return [*found, f"the last request lacks tool result {index + 1}"]
        return found

    def _refuse(self, message: str) -> bytes:
        self.trace.errors.append(message)
        return http_error("400 Bad Request", message)


def offers_tools(body: bytes) -> bool:
    """Looks near both ends first, so that a long history is normally not scanned."""
    edge = 64 * 1024
    windows = ((len(body) - edge, len(body)), (0, edge), (0, len(body)))
    return any(TOOLS_OFFERED.search(body, start, end) for start, end in windows)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes:
        ...

    def readline(self) -> bytes:
        ...


def read_chunked(stream: Readable) -> bytes:
    parts = []
    while size := int(stream.readline().split(b";")[0], 16):
        parts.append(stream.read(size))
        stream.readline()
    stream.readline()
    return b"".join(parts)


class Connection(socketserver.StreamRequestHandler):
    """A keep-alive HTTP/1.1 connection."""

    server: ModelServer
    disable_nagle_algorithm = True

    def handle(self) -> None:
        try:
            while request_line := self.rfile.readline():
                self._serve(request_line.decode("latin-1"), time.perf_counter())
        except OSError:
            pass  # harnesses hang up on side requests when they exit

    def _serve(self, request_line: str, arrived: float) -> None:
        method, target, _ = request_line.split()
        headers = {}
        while line := self.rfile.readline().strip():
            name, _, value = line.lower().partition(b":")
            headers[name] = value.strip()
        if headers.get(b"expect") == b"100-continue":
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        if headers.get(b"transfer-encoding") == b"chunked":
            body = read_chunked(self.rfile)
        else:
            body = self.rfile.read(int(headers.get(b"content-length", 0)))
        api = target.partition("?")[0].rpartition("/")[2]
        self.wfile.write(self.respond(method, api, body, arrived))

    def respond(self, method: str, api: str, body: bytes, arrived: float) -> bytes:
        with self.server.lock:
            if method == "POST" and api in APIS and self.server.script:
                return self.server.script.reply(api, body, arrived)
            return http_error("404 Not Found", f"no {method} {api}")


class ModelServer(socketserver.ThreadingTCPServer):
    """Plays `script` from a background thread; assign a new script between runs."""

    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, port: int = 0, handler: type[Connection] = Connection) -> None:
        super().__init__(("127.0.0.1", port), handler)
        self.script: Script | None = None
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()


def main() -> int:
    parser = argparse.ArgumentParser(description="Play one script until Ctrl-C, then judge it.")
    parser.add_argument("workspace", type=Path, help="directory to create the files in")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--steps", type=int, default=0, help="file reads before the answer")
    parser.add_argument("--chunks", type=int, default=1, help="pieces in the answer")
    args = parser.parse_args()
    args.workspace.mkdir(parents=True, exist_ok=True)
    server = ModelServer(args.port)
    server.script = script = Script(args.workspace.resolve(), args.steps, args.chunks)
    print(server.url, flush=True)
    try:
        threading.Event().wait()
    except KeyboardInterrupt:
        pass
    problems = script.problems()
    print("\n".join(problems) or "ok")
    return 1 if problems else 0


if __name__ == "__main__":
    raise SystemExit(main())
