"""A scripted model behind TLS that does one piece of work, as slowly as a hosted one would.

It renames a function: it searches, reads five files, edits three, runs the tests and commits.
The calls are worked out from the tools that the agent offers, as many in one reply as it allows.
"""

from __future__ import annotations

import json
import shlex
import socket
import ssl
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from model_server import APIS, Connection, Json, ModelServer, http_error, offers_tools

CONNECT_SECONDS = 0.1  # TCP and TLS 1.3, at 50 ms a round trip
FIRST_TOKEN_SECONDS = 0.4
TOKEN_SECONDS = 0.01
BYTES_A_TOKEN = 4

OLD, NEW = "check_hyphen_ok", "check_hyphens"
EDITED = ("idna/core.py", "idna/__init__.py", "tests/test_idna.py")
READ = (*EDITED, "idna/codec.py", "idna/compat.py")
SUBJECT = "Rename the check of hyphens"
FINISH = f"python3 -m unittest -q tests.test_idna && git commit -qam {shlex.quote(SUBJECT)}"
ANSWER = "The function is renamed, the tests pass, and the change is committed."
PROBE = ("sleep 0.5; echo first >>order", "echo second >>order")

Call = tuple[str, Json]


class Toolbox:
    """Writes calls for whichever tools an agent has. What has no tool goes through its shell."""

    def __init__(self, tools: Sequence[Json], root: Path) -> None:
        specs = (tool.get("function", tool) for tool in tools)
        self.schemas = {spec.get("name"): spec.get("parameters", {}) for spec in specs}
        self.root = root

    def find(self, *names: str) -> str:
        return next((name for name in names if name in self.schemas), "")

    def call(self, tool: str, **spellings: Any) -> Call:
        """Takes each argument under all of its names, and keeps those that the tool knows."""
        known = self.schemas[tool]["properties"]
        return tool, {key: value for key, value in spellings.items() if key in known}

    def shell(self, line: str) -> Call:
        tool = self.find("bash", "exec_command")
        return self.call(tool, command=line, cmd=line, description="Run", login=False)

    def search(self) -> Call:
        return self.call("grep", pattern=OLD) if self.find("grep") else self.shell(f"rg -n {OLD} .")

    def read(self, path: str) -> Call:
        tool, whole = self.find("read_file", "read", "view"), str(self.root / path)
        if not tool:
            return self.shell(f"cat {path}")
        return self.call(tool, path=path, file_path=path, filePath=whole)

    def edit(self, path: str) -> Call:
        """A tool that cannot replace every match would need each line twice, so sed is used."""
        tool = self.find("edit_file", "edit")
        if not {"replace_all", "replaceAll"} & set(
            self.schemas.get(tool, {}).get("properties", ())
        ):
            return self.shell(f"sed -i s/{OLD}/{NEW}/g {path}")
        places = {"path": path, "file_path": path, "filePath": str(self.root / path)}
        old = dict.fromkeys(("old_text", "old_string", "oldString"), OLD)
        new = dict.fromkeys(("new_text", "new_string", "newString"), NEW)
        return self.call(tool, **places, **old, **new, replace_all=True, replaceAll=True)

    def plan(self, in_order: bool) -> list[list[Call]]:
        """The calls of each reply. The tests can follow the edits only if calls run in order."""
        edits, finish = [self.edit(path) for path in EDITED], self.shell(FINISH)
        looks = [[self.search()], [self.read(path) for path in READ]]
        if all(name == finish[0] for name, _ in edits):
            return [*looks, [self.shell(f"sed -i s/{OLD}/{NEW}/g {' '.join(EDITED)} && {FINISH}")]]
        return [*looks, [*edits, finish]] if in_order else [*looks, edits, [finish]]


def calls_response(api: str, step: int, calls: Sequence[Call]) -> bytes:
    named = [(f"call_{step}_{i}", name, json.dumps(args)) for i, (name, args) in enumerate(calls)]
    return APIS[api].calls(named)


def cached_parts(body: Json) -> Iterator[str]:
    """A request in the order in which a provider's cache reads it."""
    for part in (body["tools"], body.get("instructions", "")):
        yield json.dumps(part, ensure_ascii=False, separators=(",", ":"))
    for message in body.get("messages") or body["input"]:
        yield json.dumps(message, ensure_ascii=False, separators=(",", ":"))


@dataclass
class Work:
    """One run of the task. With `in_order` at None it only finds out whether calls run in order."""

    root: Path
    in_order: bool | None
    requests: list[bytes] = field(default_factory=list)
    side_bytes: int = 0
    model_seconds: float = CONNECT_SECONDS
    replies: list[list[Call]] = field(default_factory=list)

    def reply(self, api: str, body: bytes) -> tuple[float, bytes]:
        """How long the model takes, and its response."""
        if not offers_tools(body):
            self.side_bytes += len(body)
            return FIRST_TOKEN_SECONDS, APIS[api].text(["Rename"])
        step = len(self.requests)
        self.requests.append(body)
        if not step:
            tools = Toolbox(json.loads(body)["tools"], self.root)
            probe = [[tools.shell(line) for line in PROBE]]
            self.replies = probe if self.in_order is None else tools.plan(self.in_order)
        if step > len(self.replies):
            return 0, http_error("400 Bad Request", "a request came after the final answer")
        calls = self.replies[step] if step < len(self.replies) else []
        seconds = (
            FIRST_TOKEN_SECONDS + len(json.dumps(calls or ANSWER)) / BYTES_A_TOKEN * TOKEN_SECONDS
        )
        self.model_seconds += seconds
        return seconds, calls_response(api, step, calls) if calls else APIS[api].text([ANSWER])

    def uncached_bytes(self) -> int:
        """What a cache of prefixes would not have had, over all requests."""
        total, before = self.side_bytes, list[str]()
        for parts in (list(cached_parts(json.loads(body))) for body in self.requests):
            same = next(
                (i for i, part in enumerate(before) if parts[i : i + 1] != [part]), len(before)
            )
            total += sum(len(part.encode()) for part in parts[same:])
            before = parts
        return total


class SlowConnection(Connection):
    server: TaskServer

    def setup(self) -> None:
        time.sleep(CONNECT_SECONDS)
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def respond(self, method: str, api: str, body: bytes, arrived: float) -> bytes:
        if method != "POST" or api not in APIS or not self.server.work:
            return http_error("404 Not Found", f"no {method} {api}")
        with self.server.lock:
            seconds, response = self.server.work.reply(api, body)
        time.sleep(max(arrived + seconds - time.perf_counter(), 0))
        return response


def make_certificates(folder: Path) -> ssl.SSLContext:
    """Writes an authority, ca.pem, and returns the context of a server that it vouches for."""
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split()
    authority = "-subj /CN=bench -keyout ca.key -out ca.pem".split()
    server = "-subj /CN=model -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key".split()
    server += "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false".split()
    for words in authority, server:
        subprocess.run([*new, *words], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    return context


class TaskServer(ModelServer):
    def __init__(self, folder: Path) -> None:
        self.tls = make_certificates(folder)
        self.work: Work | None = None
        super().__init__(handler=SlowConnection)
        self.url = self.url.replace("http:", "https:")
