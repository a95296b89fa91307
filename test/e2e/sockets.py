"""A gateway on loopback, and a client that decodes frames as strictly as the mobile apps do."""

import base64
import json
import os
import re
import signal
import socket
import struct

from harness import SANITIZER_REPORT, TIMEOUT

NUMBER = (int, float)
# The apps decode every frame into one struct: a known key of another type fails it.
KNOWN = {
    str: "kind message data reason version code requestType title line action outcome token path",
    int: "seq time protocol port clients asOfSeq nextBeforeSeq bytes attachedSessions at",
    bool: "hasMore accepted created truncated applied routable replay authenticated",
    list: "items events groups presets providers entries crumbs questions capabilities",
}
KNOWN[str] += " subscriptionId streamId uploadId receiptId transferId name mediaType sha256"
KNOWN[str] += " agentPreset text step"
KNOWN[int] += " cursor index size offset nextOffset chunkBytes maxBytes total historyFormatVersion"
KNOWN[bool] += " replace eof locked cleared"
SESSION = {"sessionId": str, "updatedAt": int, "running": bool, "blank": bool}
WORKSPACE = {"workspaceId": str, "path": str, "title": str, "sessionIds": [str]}
WORKSPACE |= {"createdAt": str, "updatedAt": str}
MODEL = {"provider": str, "model": str}
FOLDER = {"name": str, "path": str, "hidden": bool}
USAGE = {"uncachedInputTokens": int, "outputTokens": int, "cacheReadTokens": int}
USAGE |= {"cacheWriteTokens": int, "totals": {"inputTokens": int, "outputTokens": int}}
PRESSURE = {"pressureTokens": int, "projectedTokens": int, "contextWindow": int}
CONTEXT = {"sessionId": str, "asOfSeq": int, "tokenUsage": USAGE, "contextPressure": PRESSURE}
STATS = dict.fromkeys(
    "turns steps llmMs toolMs ttftMs ttftSteps decodeMs decodeTokens".split(), NUMBER
)
ASK = {"rpcId": str, "sessionId": str}
QUEUED = {"id": str, "placement": str, "message": {"id": str, "content": [{"type": str}]}}
SCOPE = {"sessionId": str, "subscriptionId": str, "streamId": str}
STORED = {"type": str, "seq": int, "time": int, "data": dict}
REF = {"id": str, "revision": int}
GOAL = {"goal": {**REF, "objective": str, "phase": str}, "roundsStarted": int}
OPTION = {"id": str, "label": str}
COMMAND = {"name": str, "description": str, "ui": {"kind": str}}
NAMED = {"path": str, "display": str}
COUNTS = {"added": int, "deleted": int}
HUNK = {"oldStart": int, "oldLines": int, "newStart": int, "newLines": int, "lines": [str]}
PLACE = {"sessionId": str, "seq": int}
UPLOAD = {"sessionId": str, "uploadId": str}
FRAMES = {
    "session-snapshot": {**SCOPE, "cursor": int, "events": [STORED], "hasMore": bool},
    "assistant-stream": {**SCOPE, "frame": {"type": str, "attemptId": str, "revision": int}},
    "goal-edit": {"sessionId": str, "ref": REF},
    "commands": {"groups": [{"id": str, "title": str, "items": [COMMAND]}]},
    "command-options": {"sessionId": str, "command": str, "options": [OPTION]},
    "command-selected": {"sessionId": str, "command": str, "selected": OPTION},
    "session-agent-preset": {"sessionId": str, "agentPreset": str, "locked": bool},
    "workspace-changes-summary": {
        **PLACE,
        "summary": {"turn": int, "total": int, **COUNTS, "files": [NAMED | COUNTS]},
    },
    "workspace-changes-diff": {**PLACE, "index": int, "diff": {**NAMED, "hunks": [HUNK]}},
    "file-list": {"sessionId": str, "path": str, "entries": [{**FOLDER, "kind": str}]},
    "file-download-opened": {"sessionId": str, "transferId": str, "name": str, "size": int},
    "file-download-chunk": {"transferId": str, "offset": int, "data": str, "eof": bool},
    "file-upload-opened": {**UPLOAD, "size": int, "chunkBytes": int},
    "file-upload-chunk-accepted": {**UPLOAD, "nextOffset": int},
    "file-upload-completed": {
        **UPLOAD,
        "receiptId": str,
        "file": {"attachmentId": str, "name": str, "bytes": int},
    },
    "hello": {"protocol": int, "port": int, "clients": int, "capabilities": [str]},
    "paired": {"token": str, "device": {"id": str, "name": str, "createdAt": int}},
    "error": {"code": str, "message": str, "requestType": str},
    "sent": {"sessionId": str, "mode": str},
    "event": {"sessionId": str, "seq": int, "time": int, "event": {"type": str}},
    "history": {"sessionId": str, "events": [STORED]},
    "sessions": {"items": [SESSION]},
    "workspaces": {"items": [WORKSPACE], "archivedSessionIds": [str]},
    "workspace-create": {"workspace": WORKSPACE, "created": bool},
    "search": {"items": [{"sessionId": str, "snippet": str}], "hasMore": bool},
    "host": {"version": str, "cwd": str, "home": str, "canOpenPath": bool, **MODEL},
    "directories": {"path": str, "home": str, "crumbs": [FOLDER], "entries": [FOLDER]},
    "models": {"groups": [{"id": str, "name": str, "models": [{"id": str, "name": str}]}]},
    "default-model": {"selection": MODEL},
    "agent-presets": {"presets": [{"id": str, "isDefault": bool}], "authorable": bool},
    "defaults": {"agentPresetDefault": str, "permissionDefault": str},
    "context-usage": CONTEXT,
    "session-stats": {**CONTEXT, "sessionStats": STATS},
    "approval-requested": {**ASK, "approvalId": str, "toolName": str},
    "approval-resolved": {**ASK, "approvalId": str, "outcome": str},
    "question-requested": {**ASK, "questions": [{"id": str, "question": str}]},
    "question-resolved": {**ASK, "outcome": str},
    "session-queue": {"sessionId": str, "items": [QUEUED]},
}
STEP = {"turn": int, "step": int}
EVENTS = {
    "user/message": {"text": str, "source": str},
    "assistant/chunk": {**STEP, "chunkType": str, "text": str},
    "assistant/message": {**STEP, "text": str, "reasoning": str, "toolCalls": [{"arguments": str}]},
    "tool/call": {**STEP, "callId": str, "name": str, "arguments": str},
    "tool/result": {**STEP, "callId": str, "isError": bool, "preview": str},
    "step/start": STEP,
    "workspace/changes": {"turn": int},
    "turn/end": {"turn": int, "reason": str},
}


def check_shape(value, shape):
    if isinstance(shape, dict):
        for key, inner in shape.items():
            assert key in value, f"no {key} in {value}"
            check_shape(value[key], inner)
    elif isinstance(shape, list):
        assert isinstance(value, list), value
        for item in value:
            check_shape(item, shape[0])
    else:
        assert isinstance(value, shape), f"{value!r} is no {shape}"


def decode(payload):
    frame = json.loads(payload.decode())
    json.dumps(frame, ensure_ascii=False).encode()  # fails on a lone surrogate
    for kind, keys in KNOWN.items():
        check_shape(frame, {key: kind for key in keys.split() if frame.get(key) is not None})
    check_shape(frame, FRAMES.get(frame["kind"], {}))
    if frame["kind"] == "event":
        check_shape(frame["event"], EVENTS.get(frame["event"]["type"], {}))
    if frame.get("goal"):
        check_shape(frame["goal"], GOAL)
    if frame["kind"] == "commands":
        names = [item["name"] for group in frame["groups"] for item in group["items"]]
        assert all(name.split() == [name] for name in names), "an app refuses the whole menu"
    return frame


def frame_header(size, opcode=1, final=True):
    """With a mask of zeros, which leaves the payload as it is."""
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + struct.pack(">H", size % 65536)
    length = length if size < 65536 else b"\xff" + struct.pack(">Q", size)
    return bytes([final << 7 | opcode]) + length + bytes(4)


class Closed(Exception):
    """Its argument is the close code, or None if the connection just ended."""


class Client:
    def __init__(self, port, headers, path="/ws/mobile", tls=None):
        self.socket = socket.create_connection(("127.0.0.1", port), TIMEOUT / 2)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self.stream = self.socket.makefile("rb")
        fields = {"Host": f"127.0.0.1:{port}", "Connection": "Upgrade", "Upgrade": "websocket"}
        fields["Sec-WebSocket-Version"] = "13"
        fields["Sec-WebSocket-Key"] = base64.b64encode(os.urandom(16)).decode()
        lines = "".join(f"{key}: {value}\r\n" for key, value in {**fields, **headers}.items())
        self.socket.sendall(f"GET {path} HTTP/1.1\r\n{lines}\r\n".encode())
        self.status = int(self.stream.readline().split()[1])
        self.head = b"".join(iter(lambda: self.stream.readline().strip(), b"")).decode()
        self.unread, self.numbers = [], iter(range(10**9))

    def send(self, frame, **options):
        payload = frame if isinstance(frame, bytes) else json.dumps(frame).encode()
        self.socket.sendall(frame_header(len(payload), **options) + payload)

    def _take(self, size):
        try:
            data = self.stream.read(size)
        except ConnectionError:
            data = b""
        if len(data) < size:
            raise Closed(None)
        return data

    def receive(self):
        first, size = self._take(2)
        if size >= 126:
            size = int.from_bytes(self._take(2 if size == 126 else 8), "big")
        payload = self._take(size)
        if first & 15 == 8:
            raise Closed(int.from_bytes(payload[:2], "big"))
        return decode(payload) if first & 15 == 1 else self.receive()

    def until(self, matches):
        """The first frame that matches. Others stay in `unread`."""
        for index, frame in enumerate(self.unread):
            if matches(frame):
                return self.unread.pop(index)
        while not matches(frame := self.receive()):
            self.unread.append(frame)
        return frame

    def next(self, kind):
        return self.until(lambda frame: frame["kind"] == kind)

    def event(self, type):
        return self.until(lambda frame: frame.get("event", {}).get("type") == type)

    def ask(self, type, fails=None, **members):
        """One request and its answer, which is the error `fails` if that is given."""
        number = str(next(self.numbers))
        self.send({"type": type, "requestId": number, **members})
        reply = self.until(lambda frame: frame.get("requestId") == number)
        assert reply.get("code") == fails, reply
        return reply

    def close_code(self):
        try:
            while True:
                self.receive()
        except Closed as closed:
            return closed.args[0]

    def close(self):
        self.stream.close()
        self.socket.close()


class Gateway:
    def __init__(self, dshc, *args):
        self.dshc, self.errors = dshc, dshc.root / "gateway-errors"
        with self.errors.open("a") as errors:
            self.child = dshc.start("web", "--port", "0", "--no-open", *args, stderr=errors)
        self.link = self.child.stdout.readline()
        found = re.fullmatch(r"https?://[-.\w]+:(\d+)/#token=([-\w]{43})\n", self.link)
        assert found, self.link + self.errors.read_text()
        self.port, self.token = int(found[1]), found[2]

    def connect(self, headers=None, **options):
        usual = {"Authorization": f"Bearer {self.token}"}
        return Client(self.port, usual if headers is None else headers, **options)

    def stop(self):
        self.child.send_signal(signal.SIGTERM)
        code = self.dshc.finish(self.child, None).returncode
        assert not code and not SANITIZER_REPORT.search(
            self.errors.read_text()
        ), self.errors.read_text()
