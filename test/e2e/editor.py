"""A small editor: it starts `dshc acp`, and speaks the Agent Client Protocol to it."""

import itertools
import json
import queue
import subprocess
import threading
import time

import acp_schema
import pytest
from harness import SANITIZER_REPORT, TIMEOUT


def choose(option, after=0.55):
    """Answers a permission request, by default as slowly as a person."""

    def answer(params):
        time.sleep(after)
        return {"outcome": {"outcome": "selected", "optionId": option}}

    return answer


class Editor:
    """`updates` and `asks` are what has arrived since the last request. `answers` has a function
    for each request of the agent's to come, which may give None to leave it open."""

    def __init__(self, dshc, *options, **capabilities):
        self.dshc = dshc
        self.child = dshc.start(*options, "acp", stdin=subprocess.PIPE)
        self.updates, self.asks, self.answers = [], [], []
        self.session = None
        self._ids = itertools.count(1)
        self._methods = {}
        self._lines = queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.greeting = self.call("initialize", protocolVersion=1, clientCapabilities=capabilities)

    def _read(self):
        for line in self.child.stdout:
            self._lines.put(line)
        self._lines.put("")

    def write(self, line):
        self.child.stdin.write(line + "\n")
        self.child.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}))

    def receive(self):
        line = self._lines.get(timeout=TIMEOUT / 2)
        assert line, self.child.stderr.read()
        message = json.loads(line)
        if acp_schema.SCHEMA:
            acp_schema.check(message, self._methods)
        if message.get("method") == "session/update":
            self.updates.append(message["params"]["update"])
        elif "method" in message and "id" in message:
            self.asks.append(message["params"])
            assert self.answers, f"no answer is ready for {message}"
            if result := self.answers.pop(0)(message["params"]):
                self.send(id=message["id"], result=result)
        return message

    def until(self, condition):
        while not (found := condition()):
            self.receive()
        return found

    def start(self, method, **params):
        self.updates, self.asks = [], []
        self.send(id=(id := next(self._ids)), method=method, params=self.about(params))
        self._methods[id] = method
        return id

    def about(self, params):
        return {"sessionId": self.session, **params} if self.session else params

    def finish(self, id, fails=None):
        while "method" in (message := self.receive()) or message["id"] != id:
            pass
        assert message.get("error", {}).get("code") == fails, message
        return message["error"]["message"] if fails else message["result"]

    def call(self, method, fails=None, **params):
        return self.finish(self.start(method, **params), fails)

    def open(self, method="session/new", **params):
        result = self.call(method, **{"cwd": str(self.dshc.space), "mcpServers": [], **params})
        self.session = result.get("sessionId", params.get("sessionId"))
        return result

    def begin(self, *blocks):
        prompt = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
        return self.start("session/prompt", prompt=prompt)

    def prompt(self, *blocks, fails=None):
        """Gives the stop reason, or the error's message."""
        result = self.finish(self.begin(*blocks), fails)
        return result if fails else result["stopReason"]

    def cancel(self):
        self.send(method="session/cancel", params=self.about({}))

    def of(self, kind):
        return [update for update in self.updates if update["sessionUpdate"] == kind]

    def text(self, kind="agent_message_chunk"):
        return "".join(update["content"].get("text", "") for update in self.of(kind))

    def calls(self):
        """The tool calls, as they stand after their updates."""
        calls = {update["toolCallId"]: dict(update) for update in self.of("tool_call")}
        for update in self.of("tool_call_update"):
            calls[update["toolCallId"]].update(update)
        return list(calls.values())

    def close(self):
        self.child.stdin.close()
        told = self.child.stderr.read()
        assert self.child.wait(TIMEOUT) == 0 and not SANITIZER_REPORT.search(told), told
        self._reader.join()


@pytest.fixture
def editors(dshc, model):
    """Starts editors, each of which must end cleanly."""
    started = []

    def start(*options, **capabilities):
        started.append(Editor(dshc, *options, **capabilities))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture
def editor(editors):
    """One with a new session."""
    started = editors()
    started.open()
    return started
