"""An MCP server over HTTP whose tools and answers a test sets."""

from json_server import Answer, JsonServer


def text(words):
    return {"type": "text", "text": words}


class McpServer(JsonServer):
    def __init__(self, **schemas):
        super().__init__()
        self.tools = [{"name": name, "inputSchema": schema} for name, schema in schemas.items()]
        self.greeting = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
        self.on_call = lambda request: {"content": [text("ok")]}

    def add_to(self, dshc, name="web", path="/mcp", **config):
        config = {"url": self.url + path, "risk": "read", **config}
        dshc.patch({"insert": [{"id": name, "name": "mcp-client", "config": config}]})

    def calls(self):
        return [
            r.body["params"] for r in self.requests if (r.body or {}).get("method") == "tools/call"
        ]

    def route(self, request):
        if request.method != "POST":
            return Answer(405)
        if "id" not in request.body:
            return Answer(202)
        method = request.body["method"]
        known = {"initialize": self.greeting, "tools/list": {"tools": self.tools}}
        result = self.on_call(request) if method == "tools/call" else known.get(method)
        if isinstance(result, Answer):
            return result
        outcome = {"result": result} if result else {"error": {"code": -32601, "message": "No."}}
        return {"jsonrpc": "2.0", "id": request.body["id"], **outcome}
