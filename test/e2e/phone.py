"""What the phone apps do across frames: follow a session's stream, and move a file."""

import base64
import hashlib


class Follower:
    """It fails wherever an app would drop a frame or subscribe again."""

    def __init__(self, client, session):
        self.client, self.events, self.attempt, self.stream = client, {}, None, None
        reply = client.ask("subscribe", sessionId=session, assistantStream=True)
        self.subscription = reply["subscriptionId"]
        assert not any(frame.get("subscriptionId") == self.subscription for frame in client.unread)
        self.finished = []  # the streamed text of each attempt, and how it ended
        self.until(lambda: self.stream)

    def until(self, done):
        while not done():
            frame = self.client.until(lambda f: f.get("subscriptionId") == self.subscription)
            if frame["kind"] == "session-snapshot":
                self.take_snapshot(frame)
                continue
            assert frame["streamId"] == self.stream
            (self.take_event if frame["kind"] == "event" else self.take_part)(frame)

    def until_event(self, type):
        self.until(lambda: type in self.events.values())

    def take_snapshot(self, frame):
        assert frame["historyFormatVersion"] == 4 and frame["cursor"] >= 0
        self.stream, self.cursor = frame["streamId"], frame["cursor"]
        self.events = {event["seq"]: event["type"] for event in frame["events"]}
        self.revision = frame["assistantStream"]["revision"]
        self.attempt = frame["assistantStream"].get("activeAttempt")
        self.chunks = [row["chunk"] for row in self.attempt["stream"]] if self.attempt else []
        assert not self.attempt or self.attempt["nextIndex"] == len(self.chunks)
        self.committed = None

    def take_event(self, frame):
        event = frame["event"]
        assert frame["seq"] > self.cursor and event["type"] != "assistant/chunk"
        self.cursor = frame["seq"]
        self.events[self.cursor] = event["type"]
        if self.attempt and event["type"] == "assistant/message":
            assert (event["turn"], event["step"]) == (self.attempt["turn"], self.attempt["step"])
            self.committed = self.cursor

    def take_part(self, frame):
        part = frame["frame"]
        assert part["revision"] == self.revision + 1 and "seq" not in frame
        self.revision += 1
        if part["type"] == "start":
            assert not self.attempt
            self.attempt, self.chunks, self.committed = part, [], None
            return
        assert part["attemptId"] == self.attempt["attemptId"] and part["index"] == len(self.chunks)
        if part["type"] == "chunk":
            self.chunks.append(part["chunk"])
            return
        assert part["outcome"].get("seq") == self.committed
        self.finished.append((self.text(), part["outcome"]["kind"]))
        self.attempt, self.chunks = None, []

    def text(self):
        return "".join(chunk["text"] for chunk in self.chunks if chunk["type"] == "text-delta")


def download(app, session, path):
    opened = app.ask("file-download-open", sessionId=session, path=path)
    assert opened["path"] == path and 0 < opened["chunkBytes"] <= 4 << 20
    data, chunk = bytearray(), {"eof": False}
    while not chunk["eof"]:
        chunk = app.ask("file-download-read", transferId=opened["transferId"], offset=len(data))
        assert chunk["offset"] == len(data)
        data += base64.b64decode(chunk["data"], validate=True)
    assert len(data) == opened["size"] and chunk["sha256"] == hashlib.sha256(data).hexdigest()
    return bytes(data)


def send_chunks(app, session, name, data):
    """All of an upload but its finish. Gives its id."""
    about = {"name": name, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    opened = app.ask("file-upload-open", sessionId=session, **about)
    for offset in range(0, len(data), opened["chunkBytes"]):
        chunk = data[offset : offset + opened["chunkBytes"]]
        text = base64.b64encode(chunk).decode()
        reply = app.ask("file-upload-chunk", uploadId=opened["uploadId"], offset=offset, data=text)
        assert reply["nextOffset"] == offset + len(chunk) and reply["sessionId"] == session
    return opened["uploadId"]


def upload(app, session, name, data, fails=None):
    done = app.ask("file-upload-finish", fails, uploadId=send_chunks(app, session, name, data))
    assert fails or done["sha256"] == hashlib.sha256(data).hexdigest()
    assert fails or (done["file"]["bytes"], done["sessionId"]) == (len(data), session)
    return done
