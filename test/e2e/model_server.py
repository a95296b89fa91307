"""A chat-completions server on loopback that plays scripted replies and is as strict as DeepSeek.

    def test_reads(dshc, model):
        model.play(Reply(calls=[("read_file", {"path": "a.txt"})]), "It says hello.")
        dshc("run", "what is in a.txt?")
        assert "hello" in model.results()[0]
"""

import collections
import dataclasses
import itertools
import json
import re
import select
import socketserver
import threading

KEY = "sk-test-5f1c0a9e7b3d4c28a6e1"
TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
DONE = b"data: [DONE]\n\n"
CALL_NUMBERS = itertools.count(1)


def event(delta=None, finish=None, **members):
    """One server-sent event of a stream."""
    chunk = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    chunk |= {"choices": [{"index": 0, "delta": delta or {}, "finish_reason": finish}], **members}
    return b"data: %b\n\n" % json.dumps(chunk, ensure_ascii=False).encode()


def pieces(text, size):
    return [text[i : i + size] for i in range(0, len(text), size)]


@dataclasses.dataclass
class Raw:
    """A response of exactly these bytes. Each item of a list is sent by itself, and an item that
    is a function is called in its place: pass `threading.Event().wait` to hold the stream.

    `end` is "close" for a proper end, "drop" to cut the connection, or "stall" to keep it open
    and silent. With `status` at None, no response begins.
    """

    body: object = b""
    status: int | None = 200
    headers: dict = dataclasses.field(default_factory=dict)
    end: str = "close"

    def parts(self):
        return [self.body] if isinstance(self.body, bytes) else self.body


def error(status, message, **headers):
    """An error in DeepSeek's form. The header Retry-After is the argument `retry_after`."""
    body = json.dumps({"error": {"message": message, "type": "invalid_request_error"}})
    return Raw(body.encode(), status, {k.replace("_", "-"): v for k, v in headers.items()})


@dataclasses.dataclass
class Reply:
    """A streamed reply. `text` and `reasoning` are strings or lists of deltas. A call is (name,
    arguments) or (name, arguments, id); arguments that are a string are sent as they are.

    With `end` at "stall" or "drop", that happens in place of the finish.
    """

    text: object = ""
    reasoning: object = ""
    calls: tuple = ()
    usage: dict | None = None
    finish: str | None = None
    end: str = "close"

    def events(self):
        yield event({"role": "assistant", "content": None})
        for field, deltas in ("reasoning_content", self.reasoning), ("content", self.text):
            for delta in pieces(deltas, 64) if isinstance(deltas, str) else deltas:
                yield event({field: delta})
        for index, (name, arguments, *given) in enumerate(self.calls):
            call_id = given[0] if given else f"call_{next(CALL_NUMBERS)}"
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            start = {"index": index, "id": call_id, "type": "function", "function": {"name": name}}
            yield event({"tool_calls": [start]})
            for piece in pieces(text, len(text) // 3 + 1):
                yield event({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        if self.end == "close":
            finish = self.finish or ("tool_calls" if self.calls else "stop")
            usage = self.usage or {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
            yield event(finish=finish, usage=usage)
            yield DONE

    def raw(self):
        return Raw(b"".join(self.events()), end=self.end)


def call(name, /, **arguments):
    """A reply that makes one call."""
    return Reply(calls=[(name, arguments)])


def text_of(request):
    """All that the messages of a request say."""
    contents = (message["content"] for message in request["messages"])
    return "\n".join(each if isinstance(each, str) else json.dumps(each) for each in contents)


def said(request):
    """The newest message of a request, without the context that came before it."""
    return request["messages"][-1]["content"].rpartition("</context>\n\n")[2]


def tools_of(request):
    return [tool["function"]["name"] for tool in request.get("tools", [])]


def check_assistant(message, has_tools):
    calls = message.get("tool_calls", [])
    assert isinstance(message["content"], str), "content must be a string"
    assert message["content"] or calls, "an assistant message needs content or tool_calls"
    assert not has_tools or "reasoning_content" in message, "reasoning_content must be passed back"
    for function in (each["function"] for each in calls):
        assert TOOL_NAME.fullmatch(function["name"]), f"bad tool name {function['name']!r}"
        assert isinstance(json.loads(function["arguments"]), dict), "arguments must be an object"
    ids = [each["id"] for each in calls]
    assert all(ids) and len(set(ids)) == len(ids), "call ids must be unique"
    return set(ids)


def check_request(request, needs_reasoning):
    json.dumps(request, ensure_ascii=False).encode()  # fails on a lone surrogate
    assert request["model"] and request["stream"] and request["messages"], "a field is empty"
    assert request.get("tools") != [], "tools must not be empty"
    names = tools_of(request)
    assert all(map(TOOL_NAME.fullmatch, names)), f"a bad tool name is among {names}"
    assert len(set(names)) == len(names), "tool names must be unique"
    roles = "".join(message["role"][0] for message in request["messages"])
    assert not re.search("uu|tu|aa", roles), f"the roles must take turns: {roles}"
    unanswered = set()
    for message in request["messages"]:
        if message["role"] == "tool":
            assert message["tool_call_id"] in unanswered, "a tool message answers no call"
            unanswered.remove(message["tool_call_id"])
            continue
        assert not unanswered, f"calls {unanswered} have no result directly after them"
        if message["role"] == "assistant":
            unanswered = check_assistant(message, bool(names) and needs_reasoning)
    assert not unanswered, f"calls {unanswered} have no result"


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        try:
            while (line := self.rfile.readline()) and self.serve(*line.decode().split()[:2]):
                pass
        except OSError:
            pass  # the client hung up

    def serve(self, method, target):
        headers = {}
        while line := self.rfile.readline().strip():
            name, _, value = line.decode().partition(":")
            headers[name.lower()] = value.strip()
        if method == "HEAD":
            self.server.heads.append(headers)
            return self.wfile.write(b"HTTP/1.1 405 Status\r\nContent-Length: 9\r\n\r\n")
        length = int(headers.get("content-length", 0))
        body = self.rfile.read(length)
        return len(body) == length and self.send(self.server.answer(target, headers, body))

    def send(self, raw):
        if raw.status:
            fields = {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
            lines = "".join(f"{k}: {v}\r\n" for k, v in {**fields, **raw.headers}.items())
            self.wfile.write(f"HTTP/1.1 {raw.status} Status\r\n{lines}\r\n".encode())
        for part in raw.parts():
            if callable(part):
                part()
            elif part:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(part), part))
        if raw.end == "stall":
            self.server.stalled.set()
            select.select([self.connection], [], [])
        if raw.end != "close" or not raw.status:
            return False
        self.wfile.write(b"0\r\n\r\n")
        return True


class ModelServer(socketserver.ThreadingTCPServer):
    """`requests`, `bodies`, `headers` and `targets` record each request: parsed, as bytes, its
    headers and its path. `stalled` is set once a reply has stalled. `pages` has the JSON at other
    paths."""

    path = "/chat/completions"
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Connection)
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_address[1]}"
        self.requests, self.bodies, self.headers, self.targets = [], [], [], []
        self.refusals, self.heads = [], []
        self.pages = {}
        self.connections = 0
        self.needs_reasoning = True
        self.respond = None  # a function of the request, for when the queue is empty
        self.stalled = threading.Event()
        self._queue = collections.deque()
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def play(self, *replies):
        """Queues replies: each a string, a Reply, a Raw, or a function of the request."""
        self._queue.extend(replies)

    def results(self, request=-1):
        """The texts of the tool results in a request."""
        return [m["content"] for m in self.requests[request]["messages"] if m["role"] == "tool"]

    def check(self, request):
        check_request(request, self.needs_reasoning)

    def render(self, reply):
        return reply.raw()

    def answer(self, target, headers, body):
        if target in self.pages:
            return Raw(json.dumps(self.pages[target]).encode())
        if not body or target.startswith("/api/"):
            return error(404, "There is no such page.")
        try:
            request = json.loads(body.decode())
            with self._lock:
                self.requests.append(request)
                self.bodies.append(body)
                self.headers.append(headers)
                self.targets.append(target)
                assert target.partition("?")[0].endswith(self.path), f"nothing is at {target}"
                self.check(request)
                assert self._queue or self.respond, "no reply is scripted for this request"
                reply = self._queue.popleft() if self._queue else self.respond
            reply = reply(request) if callable(reply) else reply
            reply = Reply(reply) if isinstance(reply, str) else reply
            return self.render(reply) if isinstance(reply, Reply) else reply
        except Exception as fault:
            self.refusals.append(repr(fault))
            return error(400, repr(fault))

    def __exit__(self, *failure):
        self.shutdown()
        self.server_close()
        assert not self.refusals, f"the model server refused a request: {self.refusals}"
