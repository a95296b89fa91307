#!/usr/bin/env python3
"""An MCP server whose answers are as large as asked.

usage: sized_mcp.py stdio|http TOOLS RESOURCES
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]
TRANSPORT, TOOLS, RESOURCES = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
COUNTS = {name: {"type": "integer"} for name in ("lines", "blocks", "rows", "reports")}
SCHEMA = {"type": "object", "properties": {"input": {"type": "string"}, **COUNTS}}


def work(arguments: Json) -> Json:
    text = "a line of a result, which is about fifty bytes long\n" * arguments.get("lines", 1)
    rows = [{"id": n, "name": f"row {n}"} for n in range(arguments.get("rows", 0))]
    content = [{"type": "text", "text": text}] * arguments.get("blocks", 1)
    return {"content": content, **({"structuredContent": {"rows": rows}} if rows else {})}


def outcome(method: str, params: Json) -> Json:
    if method == "initialize":
        offers: Json = {"tools": {}, "resources": {}}
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": offers}}
    if method == "tools/list":
        names = ["work", *(f"other_{n}" for n in range(TOOLS))]
        about = {"description": "Does some work. " * 10, "inputSchema": SCHEMA}
        return {"result": {"tools": [{"name": name, **about} for name in names]}}
    if method == "resources/list":
        listed = [{"uri": f"bench://{n}", "name": f"number {n}"} for n in range(RESOURCES)]
        return {"result": {"resources": listed}}
    if method == "tools/call":
        return {"result": work(params["arguments"])}
    return {"error": {"code": -32601, "message": "There is no such method."}}


def answers(request: Json) -> Iterator[str]:
    params = request.get("params", {})
    for number in range(params.get("arguments", {}).get("reports", 0)):
        report = {"progressToken": params["_meta"]["progressToken"], "progress": number}
        yield json.dumps({"jsonrpc": "2.0", "method": "notifications/progress", "params": report})
    if "id" in request:
        answer = outcome(request["method"], params)
        yield json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer})


def serve_http() -> None:
    import http.server  # here, since it would double the start of a stdio server

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = "".join(f"data: {answer}\n\n" for answer in answers(request)).encode()
            self.send_response(200 if body else 202)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}/mcp", flush=True)
        server.serve_forever()


if TRANSPORT == "http":
    serve_http()
for line in sys.stdin:
    print("".join(f"{answer}\n" for answer in answers(json.loads(line))), end="", flush=True)
