"""The client that the suite starts: a user of dshc who does what the scenario is about.

The tools are listed and called through `dshc mcp`, which also passes the server's questions on.
"""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import urllib.request

from harness import Dshc

SCENARIO = os.environ["MCP_CONFORMANCE_SCENARIO"]
CONTEXT = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
URL = sys.argv[-1]
PREFIX = "mcp__it__"
SAMPLES = {"number": 2, "integer": 2, "string": "x", "boolean": True}
LOGINS = 3


class LoginNeeded(Exception):
    pass


def configure(dshc):
    config = {"url": URL, "risk": "read"}
    if SCENARIO == "auth/basic-cimd":
        config["oauth"] = {"client_id": "https://conformance-test.local/client-metadata.json"}
    if "client_secret" in CONTEXT:
        # Whoever has registered a client knows where.
        place = URL.replace("/mcp", "/.well-known/oauth-protected-resource/mcp")
        issuer = json.load(urllib.request.urlopen(place))["authorization_servers"][0]
        dshc.env["CLIENT_SECRET"] = CONTEXT["client_secret"]
        config["oauth"] = {
            "client_id": CONTEXT["client_id"],
            "client_secret_ref": "CLIENT_SECRET",
            "issuer": issuer,
        }
    dshc.patch({"insert": [{"id": "it", "name": "mcp-client", "config": config}]})


def log_in(dshc):
    child = dshc.start("mcp", "login", "it")
    for line in child.stderr:
        print(line, end="", file=sys.stderr)
        if line.startswith("http"):
            urllib.request.urlopen(line.strip()).read()
    dshc.finish(child, code=None)


def request(child, method, **params):
    """Accepts every form as it is filled in."""
    send = {"jsonrpc": "2.0", "id": "own", "method": method, "params": params}
    while True:
        print(json.dumps(send), file=child.stdin, flush=True)
        message = json.loads(child.stdout.readline())
        print(message, file=sys.stderr)
        if "dshc mcp login" in json.dumps(message):
            raise LoginNeeded
        if "method" not in message:
            return message["result"]
        fields = message["params"]["requestedSchema"]["properties"]
        content = {name: field.get("default", "x") for name, field in fields.items()}
        result = {"action": "accept", "content": content}
        send = {"jsonrpc": "2.0", "id": message["id"], "result": result}


def plan_calls(schemas):
    if "toolCalls" in CONTEXT:
        return [(call["name"], call["arguments"]) for call in CONTEXT["toolCalls"]]
    if "json_schema_echo" in schemas:
        return [("json_schema_echo", {"schema": schemas["json_schema_2020_12_tool"]})]
    if SCENARIO == "json-schema-ref-no-deref":
        return []

    def sample(schema):
        needed = {key: schema["properties"][key] for key in schema.get("required", [])}
        return {key: SAMPLES.get(value.get("type"), "x") for key, value in needed.items()}

    return [(name, sample(schema)) for name, schema in schemas.items()]


def use_tools(dshc):
    child = dshc.start("mcp", stdin=subprocess.PIPE)
    try:
        request(child, "initialize", protocolVersion="2025-11-25", capabilities={"elicitation": {}})
        tools = request(child, "tools/list")["tools"]
        schemas = {
            tool["name"].removeprefix(PREFIX): tool["inputSchema"]
            for tool in tools
            if tool["name"].startswith(PREFIX)
        }
        for name, arguments in plan_calls(schemas):
            request(child, "tools/call", name=PREFIX + name, arguments=arguments)
        if SCENARIO == "http-standard-headers":
            request(child, "tools/call", name=PREFIX + "prompts-get", arguments={"name": "p"})
    finally:
        told = dshc.finish(child).stderr
        print(told, file=sys.stderr)
    if "dshc mcp login" in told:
        raise LoginNeeded


def main(dshc):
    configure(dshc)
    for _ in range(LOGINS):
        try:
            return use_tools(dshc)
        except LoginNeeded:
            log_in(dshc)
    sys.exit("dshc could not use the server")


with tempfile.TemporaryDirectory() as folder:
    main(Dshc(pathlib.Path(folder).resolve()))
