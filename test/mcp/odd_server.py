"""An MCP server on stdio with the faults that real ones have. Its argument names one more."""

import json
import os
import sys

fault = sys.argv[1]
OBJECT = {"type": "object", "properties": {"x": {"type": "string", "format": "uri"}}}
names = ["a.b/c", "a_b_c", "n" * 77, "env", "die", "hang", "grow"]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def list_tools(cursor):
    tools = [{"name": name, "inputSchema": OBJECT} for name in names]
    if cursor is None:
        return {"tools": tools[:3] + [{"name": "bad", "inputSchema": 7}], "nextCursor": "more"}
    return {"tools": tools[2:], "nextCursor": "more"}


def call_tool(name):
    if name == "die":
        sys.exit("out of cheese")
    if name == "grow":
        names.append("late")
        send(method="notifications/tools/list_changed")
    text = json.dumps(dict(os.environ)) if name == "env" else f"ran {name}"
    return {"content": [{"type": "text", "text": text}]}


print("Welcome to the odd server!", flush=True)
sys.stderr.write("chatter\n" * 32768)
for line in sys.stdin:
    message = json.loads(line)
    params = message.get("params", {})
    if "id" not in message or fault == "mute" or params.get("name") == "hang":
        continue
    if message["method"] == "initialize":
        send(id=message["id"], result={"protocolVersion": "2025-06-18", "capabilities": {}})
    elif message["method"] == "tools/list":
        send(id=message["id"], result=list_tools(params.get("cursor")))
    else:
        send(id=message["id"], result=call_tool(params["name"]))
