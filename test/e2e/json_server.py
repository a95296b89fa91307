"""A JSON service on loopback that records its requests, and can be told to misbehave."""

import collections
import dataclasses
import http.server
import json
import re
import threading
import urllib.parse


@dataclasses.dataclass
class Request:
    method: str
    target: str
    path: str
    query: dict
    headers: dict
    body: object


@dataclasses.dataclass
class Answer(Exception):
    """A body that is not bytes is sent as JSON. With `status` at None, the connection is cut."""

    status: int | None
    body: object = b""
    headers: dict = dataclasses.field(default_factory=dict)


def parse(body, headers):
    if headers.get("content-type") == "application/x-www-form-urlencoded":
        return dict(urllib.parse.parse_qsl(body.decode()))
    return json.loads(body or "null")


class Handler(http.server.BaseHTTPRequestHandler):
    def serve(self):
        url = urllib.parse.urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        query = dict(urllib.parse.parse_qsl(url.query))
        answer = self.server.answer(
            Request(self.command, self.path, url.path, query, headers, parse(body, headers))
        )
        if answer.status:
            raw = isinstance(answer.body, bytes)
            data = answer.body if raw else json.dumps(answer.body).encode()
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(data), **answer.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PUT = serve

    def log_message(self, *_):
        pass


class JsonServer(http.server.ThreadingHTTPServer):
    """A subclass has `route(request)`, which returns a body for 200, or returns or raises an
    Answer. Any other exception in it fails the test."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests, self.faults = [], []
        self._planned = collections.deque()
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def plan(self, pattern, *answers):
        """The next requests whose "METHOD path" matches get these. A function is called first, and
        if it returns nothing the request is served as usual."""
        self._planned.extend((pattern, answer) for answer in answers)

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            try:
                answer, line = None, f"{request.method} {request.path}"
                if self._planned and re.search(self._planned[0][0], line):
                    answer = self._planned.popleft()[1]
                answer = (answer() if callable(answer) else answer) or self.route(request)
            except Answer as refusal:
                return refusal
            except Exception as fault:
                self.faults.append(f"{request.method} {request.target}: {fault!r}")
                return Answer(418)
            return answer if isinstance(answer, Answer) else Answer(200, answer)

    def handle_error(self, *_):
        pass  # the client hung up

    def __exit__(self, *failure):
        self.shutdown()
        self.server_close()
        assert not self.faults
