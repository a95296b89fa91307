"""What real MCP servers send: odd schemas, many tools, rich results and HTTP's mishaps."""

import base64
import io
import json
import random

import jsonschema
from json_server import Answer
from mcp_server import McpServer, text
from model_server import Reply, call, text_of
from PIL import Image

OBJECT = {"type": "object"}
STRING = {"type": "string"}
KEY = "made-up-token-77"


def having(**properties):
    return {"type": "object", "properties": properties}


def schemas_in(request):
    return {tool["function"]["name"]: tool["function"]["parameters"] for tool in request["tools"]}


def check_for_providers(schema):
    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object" and isinstance(schema["properties"], dict)
    assert not {"anyOf", "oneOf", "allOf", "not", "enum"} & set(schema)


def test_schemas_are_repaired_or_left_out(dshc, model):
    schemas = {
        "bare": OBJECT,
        "empty": {},
        "none": None,
        "draft3": {**having(a={"type": "int", "required": True}, b="string"), "required": "a"},
        "draft4": having(n={"minimum": 0, "exclusiveMinimum": True}, t={"items": [STRING]}),
        "itemless": having(list={"type": "array"}),
        "choice": {"oneOf": [having(a=STRING), having(a={"type": "null"}, b=STRING)]},
        "referred": {"$ref": "#/$defs/A", "$defs": {"A": having(a={"$ref": "#/$defs/Gone"})}},
        "pattern": having(a={"pattern": r"^\p{L}+$"}, b={"pattern": "^[a-z]+$"}),
        "string": STRING,
        "odata": having(**{"$filter": STRING}),
    }
    with McpServer(**schemas) as server:
        server.add_to(dshc)
        model.play("done")
        assert "its tool 'string' is left out" in dshc("run", "go").stderr
    sent = {n[10:]: s for n, s in schemas_in(model.requests[0]).items() if n.startswith("mcp__")}
    assert set(sent) == set(schemas) - {"string", "odata"}
    assert "mcp__web__*: odata" in json.dumps(model.requests[0]["tools"])
    for schema in sent.values():
        check_for_providers(schema)
    assert sent["itemless"]["properties"]["list"]["items"] == {}
    assert sent["choice"]["properties"] == {"a": {"anyOf": [STRING, {"type": "null"}]}, "b": STRING}
    assert sent["referred"]["properties"] == {"a": {}}
    assert sent["pattern"]["properties"] == {
        "a": {"description": r"Pattern: ^\p{L}+$"},
        "b": {"pattern": "^[a-z]+$"},
    }


def test_any_schema_becomes_a_valid_one(dshc, model):
    chance = random.Random(20)
    keys = """type properties items required enum anyOf oneOf allOf not $ref $defs minLength pattern
        minimum multipleOf exclusiveMaximum prefixItems additionalProperties description
        dependentRequired dependencies $anchor $id a""".split()
    atoms = [None, True, -1, 0, 1.5, 3, "string", "array", "#", "#/$defs/a", "(", [], {}]

    def value(depth):
        kind = chance.random() if depth else 0
        if kind < 0.4:
            return chance.choice(atoms)
        return [value(depth - 1) for _ in range(2)] if kind < 0.6 else schema(depth - 1)

    def schema(depth):
        return {chance.choice(keys): value(depth) for _ in range(3)}

    dshc.patch({"id": "tools", "set": {"max_listed_bytes": 10**6}})
    with McpServer(**{f"t{n}": {**schema(3), **OBJECT} for n in range(90)}) as server:
        server.add_to(dshc)
        model.play("done")
        dshc("run", "go")
    sent = [s for name, s in schemas_in(model.requests[0]).items() if name.startswith("mcp__")]
    assert len(sent) == 90
    for repaired in sent:
        check_for_providers(repaired)


def test_what_we_cannot_judge_is_the_servers_to_judge(dshc, model):
    cases = [
        ({**STRING, "pattern": r"^a\u0020b$"}, "a b"),
        ({**STRING, "pattern": r"^[\w-.]+$"}, "a-b.c"),
        ({**STRING, "pattern": r"^\W[^]$"}, "é\n"),
        ({"prefixItems": [STRING], "items": {"type": "integer"}}, ["a", 1]),
        ({"prefixItems": [STRING], "items": False}, ["a"]),
        ({"patternProperties": {"^x": STRING}, "additionalProperties": False}, {"x1": "a"}),
        ({"type": "int"}, 3),
        ({**STRING, "nullable": True}, None),
    ]
    schemas = {f"t{n}": {**having(v=case[0]), "required": ["v"]} for n, case in enumerate(cases)}
    calls = [(f"mcp__web__t{n}", {"v": case[1]}) for n, case in enumerate(cases)]
    with McpServer(**schemas) as server:
        server.add_to(dshc)
        model.play(Reply(calls=[*calls, ("mcp__web__t3", {"v": ["a", "b"]})]), "done")
        dshc("run", "go")
    assert model.results()[:-1] == ["ok"] * len(cases) and "'v[1]' must be" in model.results()[-1]


def test_the_model_gets_data_and_images_but_no_key(dshc, model):
    png = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(png, "PNG")
    image = {
        "type": "image",
        "mimeType": "image/png",
        "data": base64.b64encode(png.getvalue()).decode(),
    }
    results = {
        "beside": {"content": [text("Found it.")], "structuredContent": {"id": 7, "key": KEY}},
        "twice": {"content": [text('{"id": 7}')], "structuredContent": {"id": 7}},
        "images": {
            "content": [image, image, {**image, "data": "AAAA"}],
            "structuredContent": {"n": 2},
        },
        "failed": {"content": [], "structuredContent": {"why": "full"}, "isError": True},
    }
    dshc("auth", "set", "SOME_KEY", input=KEY)
    with McpServer(**dict.fromkeys(results, OBJECT)) as server:
        server.on_call = lambda request: results[request.body["params"]["name"]]
        server.greeting["instructions"] = f"Use {KEY}."
        server.tools[0]["description"] = f"With {KEY}."
        server.add_to(dshc)
        model.play(Reply(calls=[(f"mcp__web__{name}", {}) for name in results]), "done")
        dshc("run", "go")
    beside, twice, images, failed = model.results()
    assert beside == 'Found it.\n{"id":7,"key":"[REDACTED:SOME_KEY]"}' and twice == '{"id": 7}'
    assert "not shown" in images and '{"n":2}' in images and "full" in failed
    assert json.dumps(dshc.events("tool/result")[2]).count('"type": "image"') == 2
    assert "Use [REDACTED:SOME_KEY]." in text_of(model.requests[0])
    assert KEY not in dshc.log().read_text()


def test_data_comes_once_and_a_long_error_keeps_both_ends(dshc, model):
    results = [
        {"content": [text('{"b": "é", "a": 1}')], "structuredContent": {"a": 1, "b": "é"}},
        {"content": [text("[1, 2]")], "structuredContent": {"result": [1, 2]}},
        {"content": [text("2")], "structuredContent": {"result": 3}},
        {"content": [text("Traceback" + " é" * 3000 + " KeyError")], "isError": True},
    ]
    with McpServer(t=OBJECT, task=OBJECT) as server:
        server.tools[1]["execution"] = {"taskSupport": "required"}
        server.on_call = lambda request: results[request.body["params"]["arguments"]["n"]]
        server.add_to(dshc)
        model.play(Reply(calls=[("mcp__web__t", {"n": n}) for n in range(4)]), "done")
        dshc("run", "go")
    *said, failed = model.results()
    assert said == ['{"b": "é", "a": 1}', "[1, 2]", '2\n{"result":3}']
    assert "Traceback" in failed and "bytes are cut" in failed and failed.endswith("KeyError")
    assert "mcp__web__task" not in schemas_in(model.requests[0])


def test_a_row_can_keep_to_the_earlier_revisions(dshc):
    with McpServer(t=OBJECT) as server:
        server.add_to(dshc, stateless=False)
        dshc.call("mcp__web__t", {}, code=0)
    assert server.requests[0].body["method"] == "initialize"


def test_slips_in_a_row_are_explained(dshc):
    program = dshc.user_home / "server"
    program.write_text("#!/bin/sh\necho started in $PWD >&2\n")
    program.chmod(0o755)
    rows = {"a": {"command": "npx -y server"}, "b": {"command": "~/server", "cwd": "~/"}}
    dshc.patch({"insert": [{"id": k, "name": "mcp-client", "config": v} for k, v in rows.items()]})
    with McpServer() as server:
        server.route = lambda request: Answer(405)
        server.add_to(dshc, path="/sse")
        listed = dshc("mcp", "list").stdout
    assert "the list 'args'" in listed and f"started in {dshc.user_home}\n" in listed
    assert "old transport" in listed


def add_many(dshc, server, count, words=""):
    verbs, nouns = ["list", "create", "delete"], ["issue", "branch", "release"]
    names = [f"{verb}_{noun}" for verb in verbs for noun in nouns]
    names += [f"other_{n}" for n in range(count - len(names))]
    schema = {**having(title=STRING), "required": ["title"]}
    server.tools = [
        {"name": n, "description": f"{n}. {words}", "inputSchema": schema} for n in names
    ]
    server.add_to(dshc, "hub")


def test_many_tools_are_searched_for_and_the_prefix_holds(dshc, model):
    with McpServer() as large, McpServer(one=OBJECT) as small:
        add_many(dshc, large, 117, "Words. " * 150)
        small.add_to(dshc)
        wrapped = {"name": "mcp__hub__create_issue", "arguments": {"title": "A"}}
        calls = [
            ("tool_call", wrapped),
            ("tool_call", {**wrapped, "arguments": '{"title": "B"}'}),
            ("tool_call", {**wrapped, "arguments": {}}),
            ("tool_call", {"tool": "x"}),
        ]
        model.play(call("tool_search", query="create issues", limit=2), Reply(calls=calls), "done")
        dshc("run", "go")
        assert sorted(made["arguments"]["title"] for made in large.calls()) == ["A", "B"]
    names = list(schemas_in(model.requests[0]))
    assert [n for n in names if "mcp__" in n] == ["mcp__web__one"] and "tool_call" in names
    assert "create_issue" in json.dumps(model.requests[0]["tools"])
    assert model.requests[0]["tools"] == model.requests[-1]["tools"]
    found, _, _, incomplete, nameless = model.results()
    best, _ = json.loads(found)["tools"]
    assert best["name"] == wrapped["name"] and best["parameters"]["required"] == ["title"]
    assert "'title' is required" in incomplete and "'name'" in nameless


def test_a_held_tool_is_found_and_called_by_its_short_name(dshc, model):
    dshc.write("~/approvals.json", {"tools": {"mcp__hub__delete_*": "deny"}})
    with McpServer() as server:
        add_many(dshc, server, 130)
        names = "create_issue", "delete_issue", "issue"
        calls = [("tool_call", {"name": name, "arguments": {"title": "A"}}) for name in names]
        model.play(call("tool_search", query="create_issue"), Reply(calls=calls), "done")
        dshc("run", "go")
        assert [made["name"] for made in server.calls()] == ["create_issue"]
    assert [t["name"] for t in json.loads(model.results()[0])["tools"]] == [
        "mcp__hub__create_issue"
    ]
    assert dshc.events("tool/call")[1]["data"]["name"] == "mcp__hub__create_issue"


def test_a_rule_holds_for_a_tool_that_was_searched_for(dshc, model):
    rules = [{"id": "keep", "effect": "deny", "tool": "mcp__hub__delete_*"}]
    dshc.patch({"insert": [{"id": "policy", "name": "policy", "config": {"rules": rules}}]})
    with McpServer() as server:
        add_many(dshc, server, 130)
        wrapped = {"name": "mcp__hub__delete_branch", "arguments": {"title": "main"}}
        model.play(
            Reply(calls=[("tool_search", {"query": "branch"}), ("tool_call", wrapped)]), "no"
        )
        dshc("run", "--yes", "go", code=None)
        assert not server.calls() and len(model.requests[0]["tools"]) <= 128
    assert "create_branch" in model.results()[0] and "delete_branch" not in model.results()[0]
    assert dshc.events("tool/call")[1]["data"]["name"] == wrapped["name"]


def test_without_many_tools_there_is_no_search(dshc, model):
    model.play("done")
    dshc("run", "go")
    assert "tool_search" not in json.dumps(model.requests[0])


def test_redirects_stay_on_the_origin_and_errors_keep_the_servers_words(dshc):
    dshc.env["WEB_TOKEN"] = KEY
    with McpServer(t=OBJECT) as server, McpServer(t=OBJECT) as other:
        server.add_to(dshc, token_ref="WEB_TOKEN")
        server.plan("POST /mcp$", Answer(307, headers={"Location": "/mcp/"}))
        assert dshc.call("mcp__web__t", {})["ok"] and server.requests[-1].path == "/mcp/"
        refusals = {
            "another origin": Answer(308, headers={"Location": other.url}),
            "in a circle": Answer(307, headers={"Location": "/mcp"}),
            "503: Back at [REDACTED:WEB_TOKEN]": Answer(503, f"Back at {KEY}".encode()),
            "429: Slow down": Answer(429, {"error": {"message": "Slow down"}}),
            "401: Expired; check the credential": Answer(401, b"Expired"),
            "<h1>Portal": Answer(200, b"<h1>Portal</h1>"),
        }
        for words, refusal in refusals.items():
            server.on_call = lambda request: refusal
            assert words in dshc.call("mcp__web__t", {}, code=1)["error"]["message"]
        assert not other.requests


def test_a_stream_that_breaks_off_is_resumed_and_the_call_not_repeated(dshc):
    headers = {"Content-Type": "text/event-stream"}

    def break_off(request):
        answer = {"jsonrpc": "2.0", "id": request.body["id"], "result": {"content": [text("late")]}}
        rest = f"id: 3\ndata: {json.dumps(answer)}\n\n".encode()
        server.plan("GET", Answer(None), Answer(200, rest, headers))
        half = b'id: 1\nretry: 1\ndata:\n\nid: 2\ndata: {"jsonrpc'
        return Answer(200, half, {**headers, "Content-Length": 999})

    with McpServer(t=OBJECT) as server:
        server.on_call = break_off
        server.add_to(dshc)
        assert dshc.call("mcp__web__t", {})["value"] == {"text": "late"}
        assert server.requests[-1].headers["last-event-id"] == "1" and len(server.calls()) == 1


def test_an_older_server_is_sent_no_method_that_it_could_die_of(dshc):
    with McpServer(t=OBJECT) as server:
        server.add_to(dshc)
        dshc.call("mcp__web__t", {}, code=0)
    methods = {request.body["method"] for request in server.requests}
    assert methods == {"initialize", "notifications/initialized", "tools/list", "tools/call"}


def test_a_stateless_call_asks_for_progress_too(dshc):
    with McpServer(t=OBJECT) as server:
        server.add_to(dshc)
        known = {"resultType": "complete", "supportedVersions": ["2026-07-28"]}
        for id in 1, 2:
            server.plan("POST", {"jsonrpc": "2.0", "id": id, "result": {**known, "tools": []}})
        dshc.call("mcp__web__t", {}, code=0)
        meta = server.calls()[0]["_meta"]
    assert meta["io.modelcontextprotocol/protocolVersion"] == "2026-07-28" and meta["progressToken"]
