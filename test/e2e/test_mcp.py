"""MCP in both directions, against the reference servers and the official SDK's client."""

import contextlib
import json
import subprocess
import sys
import time
import urllib.parse

import pytest
from harness import BINARY, FIXTURES, SANITIZER_REPORT, SOURCE, TIMEOUT, wait_for
from json_server import Answer, JsonServer
from model_server import Reply, call, text_of
from sockets import Gateway
from tmux import Tmux

HERE = SOURCE / "test/mcp"
SERVERS = HERE / "node_modules/@modelcontextprotocol"
SECRET = "AKIA" + "MADEUPMADEUP1234"


def add(dshc, name, **config):
    dshc.patch({"insert": [{"id": name, "name": "mcp-client", "config": config}]})


def add_reference(dshc, name, *args, **config):
    program = SERVERS / f"server-{name}/dist/index.js"
    add(dshc, name, command="node", args=[str(program), *args], **config)


def add_odd(dshc, name="odd", fault="", **config):
    args = [str(HERE / "odd_server.py"), fault]
    add(dshc, name, command=sys.executable, args=args, risk="read", **config)


def offered(request):
    names = [tool["function"]["name"] for tool in request["tools"]]
    return [name for name in names if name.startswith("mcp__")]


def test_a_model_uses_both_reference_servers(dshc, model):
    note = dshc.write("note.txt", "a note")
    add_reference(dshc, "filesystem", str(dshc.space), tool_risks={"read_text_file": "read"})
    add_reference(dshc, "everything")
    calls = [
        ("mcp__filesystem__read_text_file", {"path": str(note)}),
        ("mcp__filesystem__read_text_file", {"path": str(dshc.home)}),
        ("mcp__everything__get-sum", {"a": 2, "b": 3}),
        ("mcp__everything__get-sum", {"a": "two"}),
        ("mcp__everything__get-tiny-image", {}),
    ]
    model.play(Reply(calls=calls), "done")
    assert "left out" not in dshc("run", "--yes", "go").stderr
    read, outside, added, invalid, image = model.results()
    assert read == "a note" and "Access denied" in outside
    assert "is 5" in added and "is 5" not in invalid and "[image image/png]" in image
    assert offered(model.requests[0]) == sorted(offered(model.requests[1]))


def test_its_tools_are_under_approval_dlp_and_audit(dshc):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    keys = dshc.write("keys.txt", f"id = {SECRET}")
    add_reference(dshc, "filesystem", str(dshc.space), tool_risks={"read_text_file": "read"})
    write = {"path": str(dshc.space / "new"), "content": "x"}
    dshc.call("mcp__filesystem__write_file", write, "--yes", code=3)
    assert not (dshc.space / "new").exists()
    read = json.dumps(dshc.call("mcp__filesystem__read_text_file", {"path": str(keys)}, code=0))
    assert "[REDACTED:" in read and SECRET not in read
    assert "mcp:server:filesystem" in dshc("audit", "show").stdout


def test_the_reference_server_over_http(dshc):
    with subprocess.Popen(["node", HERE / "everything-http.mjs"], stdout=subprocess.PIPE) as server:
        try:
            add(dshc, "web", url=server.stdout.readline().decode().strip(), risk="read")
            said = dshc.call("mcp__web__echo", {"message": "héllo"})
        finally:
            server.kill()
    assert said["value"]["text"] == "Echo: héllo"


@pytest.mark.parametrize(
    "seconds, steps, ends", [(2.5, 25, True), (2.5, 1, False), (60, 600, False)]
)
def test_progress_extends_a_calls_limit_up_to_ten_times(dshc, seconds, steps, ends):
    add_reference(dshc, "everything", risk="read", timeout_ms=700)
    work = {"duration": seconds, "steps": steps}
    said = dshc.call("mcp__everything__trigger-long-running-operation", work)
    assert said["ok"] if ends else said["error"]["code"] == "timeout"


def test_a_restarted_reference_server_gets_a_new_session(dshc, model):
    def start(port=0):
        argv = ["node", HERE / "everything-http.mjs", str(port)]
        server = stack.enter_context(subprocess.Popen(argv, stdout=subprocess.PIPE))
        stack.callback(server.kill)
        return server, server.stdout.readline().decode().strip()

    def restart(_):
        first.kill()
        first.wait()
        start(urllib.parse.urlsplit(url).port)
        return call("mcp__web__echo", message="two")

    with contextlib.ExitStack() as stack:
        first, url = start()
        add(dshc, "web", url=url, risk="read")
        model.play(call("mcp__web__echo", message="one"), restart, "done")
        dshc("run", "go")
    assert model.results() == ["Echo: one", "Echo: two"]


DOCUMENT = "demo://resource/static/document/architecture.md"


def test_resources_prompts_and_instructions_of_the_reference_server(dshc, model):
    add_reference(dshc, "everything")
    model.play(
        call("mcp__everything__resources-list", filter="ARCHITECTURE"),
        call("mcp__everything__resources-read", uri=DOCUMENT),
        "done",
        "sunny",
    )
    told = dshc("run", f"Read @everything:{DOCUMENT}, and @everything:demo://no.", code=None).stderr
    first = text_of(model.requests[0])
    assert "<server_instructions>" in first and "Server Instructions" in first
    assert f"@everything:{DOCUMENT}" in first and "Architecture" in first
    assert "@everything:demo://no is not attached" in told
    listed, unapproved = model.results()
    assert listed.startswith(DOCUMENT) and unapproved.startswith("Error")
    assert "mcp__everything__prompts-get" not in offered(model.requests[0])

    dshc("run", "/everything:args-prompt state=NY New York")
    assert "weather in New York, NY" in text_of(model.requests[-1])
    assert "needs 'city'" in dshc("run", "/mcp__everything__args-prompt", code=2).stderr
    assert "did you mean 'args-prompt'" in dshc("run", "/everything:arg-prompt", code=2).stderr


def test_a_prompts_arguments_arrive_as_they_were_typed(dshc, model):
    add_reference(dshc, "everything")
    code = 'if (a)  puts("it\'s \\n");\n\tstate=1;'
    cases = {
        f"state=NY {code}": f"{code}, NY?",
        '"New York" state="N Y"': "New York, N Y?",
        f'"New York"\n{code}\n': f"New York, {code}?",
        '5" state=': '5"?',
    }
    for typed, filled in cases.items():
        model.play("sunny")
        dshc("run", f"/everything:args-prompt {typed}")
        assert f"weather in {filled}" in text_of(model.requests[-1])
    model.play("no")
    told = dshc("run", "See @everything:demo://a(b), (@everything:demo://c).").stderr
    assert "demo://a(b) is not attached" in told and "demo://c is not attached" in told


def test_a_list_of_tools_or_a_policy_also_keeps_the_rest_of_a_server_out(dshc, model):
    add_reference(dshc, "everything", tools=["echo"])
    model.play("done", "done")
    assert "resources: true" in dshc("run", f"@everything:{DOCUMENT}").stderr
    assert offered(model.requests[0]) == ["mcp__everything__echo"]
    rules = [{"id": "no-mcp", "effect": "deny", "tool": "mcp__*"}]
    dshc.patch(
        {"id": "everything", "set": {"resources": True}},
        {"insert": [{"id": "policy", "name": "policy", "config": {"rules": rules}}]},
    )
    assert "is not attached" in dshc("run", f"@everything:{DOCUMENT}").stderr
    assert "server_instructions" not in text_of(model.requests[1])


def test_the_servers_are_listed_with_their_state(dshc):
    assert "no MCP servers" in dshc("mcp", "list").stdout
    add_reference(dshc, "everything")
    add(dshc, "gone", command="no-such-program")
    listed = dshc("mcp", "list").stdout
    assert "everything: ready" in listed and "/everything:args-prompt city [state]" in listed
    assert "gone: failed, 0 tools" in listed and "no-such-program" in listed
    assert "a local program" in dshc("mcp", "login", "gone", code=2).stderr
    assert "did you mean 'gone'" in dshc("mcp", "logout", "gnoe", code=2).stderr


def test_a_workbench_lists_servers_and_completes_and_sends_prompts(dshc, model):
    def shows_resources():
        """A slow server's resources come with a later key."""
        tmux.keys("BSpace", "d")
        time.sleep(0.5)
        return "architecture.md" in tmux.screen()

    add_reference(dshc, "everything")
    model.play("It is sunny.")
    with contextlib.closing(Tmux(dshc)) as tmux:
        tmux.start().see("deepseek")
        tmux.say("/mcp")
        tmux.see("everything: ready")
        tmux.type("/everything:ar")
        tmux.see("A prompt with two arguments")
        tmux.say("gs-prompt Oslo")
        tmux.see("It is sunny.")
        tmux.type("@everything:d")
        wait_for(shows_resources)
    assert "weather in Oslo" in text_of(model.requests[0])


def test_no_shipped_row_has_the_name_of_a_common_server(dshc):
    names = (
        "git github gitlab fetch memory time filesystem files docs search browser sqlite".split()
    )
    for name in names:
        add(dshc, name, command="true")
    assert dshc("mcp", "list").stdout.count("0 tools") == len(names)


def test_odd_names_pages_and_noise(dshc, model):
    add_odd(dshc, "zed")
    add_odd(dshc)
    model.play(lambda r: Reply(calls=[(name, {}) for name in offered(r)[:2]]), "done", "again")
    told = dshc("run", "go").stderr
    dshc("run", "go")
    names = offered(model.requests[0])
    assert names == sorted(names) == offered(model.requests[2]) and len(names) == 14
    assert model.results(1) == ["ran a_b_c", "ran a.b/c"]
    assert "its tool 'bad' is left out" in told


def test_a_server_gets_only_the_listed_variables(dshc):
    dshc.env.update(UNLISTED="1", DEEPSEEK_API_KEY="sk-made-up-0123456789", ODD="made-up-token-77")
    add_odd(dshc, env={"MODE": "x"}, env_refs={"TOKEN": "ODD"})
    env = json.loads(dshc.call("mcp__odd__env", {})["value"]["text"])
    assert sorted(env) == ["HOME", "LANG", "MODE", "PATH", "TOKEN"]
    assert env["TOKEN"].startswith("[REDACTED:")


def test_a_server_that_dies_or_hangs_costs_only_its_own_calls(dshc, model):
    add_odd(dshc, "mute", "mute", start_timeout_ms=200)
    add_odd(dshc, timeout_ms=3000)
    model.play(*(Reply(calls=[(f"mcp__odd__{name}", {})]) for name in ("die", "a_b_c")), "done")
    assert "'mute': it did not start within 200 ms" in dshc("run", "go").stderr
    died, restarted = model.results()
    assert "out of cheese" in died and restarted == "ran a_b_c"
    dshc.patch({"id": "odd", "set": {"timeout_ms": 100}})
    assert dshc.call("mcp__odd__hang", {})["error"]["code"] == "timeout"


def allow_guests(dshc):
    dshc.patch(
        {"id": "mcp-servers", "for": ["run", "web"]},
        {
            "insert": [
                {"id": "guest", "name": str(FIXTURES / "mcp-guest.so"), "for": ["run", "web"]}
            ]
        },
    )


def test_a_session_can_bring_a_server(dshc, model):
    allow_guests(dshc)
    add_odd(dshc)
    args = [str(HERE / "odd_server.py"), ""]
    config = {"command": sys.executable, "args": args, "env": {"API_TOKEN": "made-up-token-77"}}
    model.play(Reply(calls=[("mcp__odd-2__env", {})]), "done")
    dshc("run", "--yes", f"bring odd! {json.dumps(config)}")
    assert {"mcp__odd__env", "mcp__odd-2__env"} < set(offered(model.requests[0]))
    assert "[REDACTED:API_TOKEN]" in model.results()[0]
    assert "'comand' is an unknown key" in dshc("run", 'bring x {"comand": "y"}', code=2).stderr


def test_a_sessions_server_is_its_own_until_it_leaves(dshc, model):
    def talk(text, **members):
        model.play(call("mcp__odd__a_b_c"), "done")
        session = app.ask("message", text=text, **members)["sessionId"]
        app.event("turn/end")
        return session, bool(offered(model.requests[-1])), model.results()[-1] == "ran a_b_c"

    allow_guests(dshc)
    config = {"command": sys.executable, "args": [str(HERE / "odd_server.py"), ""], "risk": "read"}
    bring = f"bring odd {json.dumps(config)}"
    gateway = Gateway(dshc)
    app = gateway.connect()
    first, *has_it = talk(bring)
    assert has_it == [True, True] and talk("hello")[1:] == (False, False)
    assert talk("leave", sessionId=first)[1:] == (False, False)
    assert talk(bring, sessionId=first)[1:] == talk(bring)[1:] == (True, True)
    gateway.stop()


class Forgetful(JsonServer):
    sessions = 0
    forgets = 1

    def route(self, request):
        if request.method != "POST":
            return Answer(405)
        method, result = request.body["method"], {"content": [{"type": "text", "text": "ok"}]}
        if method == "initialize":
            self.sessions += 1
            result = {"protocolVersion": "2025-11-25"}
        elif method == "tools/list":
            result = {"tools": [{"name": "t", "inputSchema": {"type": "object"}}]}
        elif method == "tools/call" and self.sessions <= self.forgets:
            return Answer(404)
        if "id" not in request.body:
            return Answer(202)
        body = {"jsonrpc": "2.0", "id": request.body["id"], "result": result}
        return Answer(200, body, {"Mcp-Session-Id": f"s{self.sessions}"})


def test_a_forgotten_session_is_renewed_once(dshc):
    with Forgetful() as server:
        dshc.env["WEB_TOKEN"] = "made-up-token-77"
        add(dshc, "web", url=server.url, risk="read", token_ref="WEB_TOKEN")
        assert dshc.call("mcp__web__t", {})["value"] == {"text": "ok"}
        assert server.requests[-1].headers["mcp-session-id"] == "s2"
        assert server.requests[-1].headers["authorization"] == "Bearer made-up-token-77"
        server.forgets = 99
        assert "404" in dshc.call("mcp__web__t", {}, code=1)["error"]["message"]
        assert server.sessions == 4


def as_client(dshc, answer, *calls):
    argv = ["node", HERE / "client.mjs", BINARY, answer, json.dumps(calls)]
    done = subprocess.run(
        argv, env=dshc.env, cwd=dshc.space, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert done.returncode == 0 and not SANITIZER_REPORT.search(done.stderr), done.stderr
    return json.loads(done.stdout)


def test_another_agent_gets_our_connectors_with_policy_and_audit(dshc):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    seen = as_client(
        dshc,
        "accept",
        ("jira_issue_get", {"issue_key": "ENG-42"}),
        ("jira_issue_get", {"issue_key": "SEC-101"}),
        ("jira_issue_comment", {"issue_key": "ENG-42", "body": "Looks good."}),
        ("nothing", {}),
    )
    allowed, denied, comment, unknown = seen["results"]
    hints = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in seen["tools"]}
    assert hints["jira_search"] and not hints["jira_issue_create"]
    assert "ENG-42" in json.dumps(allowed["structuredContent"]) and denied["isError"]
    assert not comment["isError"] and "Looks good." in seen["asked"][0]
    assert unknown == {"code": -32602}
    assert "jira:project:SEC" in dshc("audit", "show").stdout


def test_a_client_that_accepts_by_itself_is_no_person(dshc):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    comment = "jira_issue_comment", {"issue_key": "ENG-42", "body": "Looks good."}
    write = "write_file", {"path": "a.txt", "content": "new"}
    refused, written = as_client(dshc, "automatic", comment, write)["results"]
    assert refused["isError"] and "Only a person" in refused["content"][0]["text"]
    chain = (dshc.home / "audit/audit.jsonl").read_text()
    assert not written["isError"] and '"flag"' in chain and '"person"' not in chain


def test_an_ask_is_denied_unless_the_clients_user_accepts(dshc):
    for answer, written in ("none", False), ("decline", False), ("accept", True):
        seen = as_client(dshc, answer, ("write_file", {"path": "a.txt", "content": "new"}))
        assert seen["results"][0]["isError"] != written == (dshc.space / "a.txt").exists()


class Raw:
    """`dshc mcp`, spoken to line by line."""

    def __init__(self, dshc, *flags):
        self.child = dshc.start(*flags, "mcp", stdin=subprocess.PIPE)

    def tell(self, line):
        print(line, file=self.child.stdin, flush=True)

    def send(self, method, id=None, **params):
        numbered = {} if id is None else {"id": id}
        self.tell(json.dumps({"jsonrpc": "2.0", **numbered, "method": method, "params": params}))

    def read(self):
        return json.loads(self.child.stdout.readline())

    def tools(self):
        self.send("tools/list", 1)
        return [tool["name"] for tool in self.read()["result"]["tools"]]


def test_bad_lines_and_cancelled_calls_leave_the_server_running(dshc):
    add_odd(dshc)
    server = Raw(dshc)
    server.tell('{"jsonrpc": "2.0", "id": 7, "method": "ping", "method": "tools/call"}')
    assert server.read()["id"] == 7
    server.tell("[")
    assert server.read()["error"]["code"] == -32700
    server.send("tools/call", 8, name="mcp__odd__hang", arguments={})
    server.send("tools/call", 9, name="mcp__odd__grow")
    assert server.read()["id"] == 9
    server.send("notifications/cancelled", requestId=8)
    assert "mcp__odd__late" in server.tools()
    assert dshc.finish(server.child).stdout == ""


def test_a_servers_form_reaches_the_user_and_is_asked_again_if_it_is_wrong(dshc):
    add_reference(dshc, "everything", risk="read", timeout_ms=3000)
    server = Raw(dshc)
    server.send("initialize", 1, capabilities={"elicitation": {}})
    server.read()
    server.send("tools/call", 2, name="mcp__everything__trigger-elicitation-request")
    for number in "many", "7":
        asked = server.read()
        time.sleep(1.6)  # in all, the user takes longer than the call may
        fields = asked["params"]["requestedSchema"]["properties"]
        content = {
            key: field["items"]["enum"][:1] if "items" in field else field.get("default", "Ada")
            for key, field in fields.items()
        }
        content |= {key: number for key in fields if fields[key]["title"].startswith("Integer")}
        server.tell(
            json.dumps({"id": asked["id"], "result": {"action": "accept", "content": content}})
        )
    assert "'integer' must be of type integer" in fields["field-0"]["title"]
    said = server.read()["result"]["content"][0]["text"]
    assert '"name": "Ada"' in said and '"integer": 7' in said and '"email"' not in said
    dshc.finish(server.child)


def test_a_stateless_client_cannot_reuse_or_outlast_an_approval(dshc):
    keys = {"protocolVersion": "2026-07-28", "clientCapabilities": {"elicitation": {}}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in keys.items()}
    server = Raw(dshc)

    def write(path, **more):
        arguments = {"path": path, "content": "x"}
        server.send("tools/call", 1, name="write_file", arguments=arguments, _meta=meta, **more)
        return server.read()

    yes = {"inputResponses": {"dshc": {"action": "accept"}}}
    state = write("shown", **yes)["result"]["requestState"]
    assert write("other", requestState=state, **yes)["result"]["resultType"] == "complete"
    assert "error" in write("other", requestState=state, **yes)
    assert write("unanswered")["result"]["resultType"] == "input_required"
    assert dshc.finish(server.child).stdout == ""
    assert [path.name for path in dshc.space.iterdir()] == ["shown"]


def test_a_layer_in_the_space_is_not_reloaded_but_the_homes_is(dshc):
    dshc.patch()
    layer = dshc.write("mine.yml", "- {id: tool-search, disabled: true}")
    server = Raw(dshc, "--patch", layer)
    assert "grep" not in server.tools()
    layer.write_text("")

    def has_reloaded():
        dshc.patch({"id": "tool-files", "disabled": True})
        return "read_file" not in server.tools()

    wait_for(has_reloaded, "the reload")
    assert "grep" not in server.tools()
    dshc.finish(server.child)


def test_a_policy_rule_on_an_argument_is_judged_once_the_tools_are_known(dshc):
    note = {"path": str(dshc.write("note.txt", "a note"))}
    add_reference(dshc, "filesystem", str(dshc.space), risk="read")
    rule = {"id": "r", "effect": "deny", "tool": "mcp__filesystem__*", "arguments": {"pth": "x"}}
    dshc.patch({"insert": [{"id": "policy", "name": "policy", "config": {"rules": [rule]}}]})
    refusal = dshc.call("mcp__filesystem__read_text_file", note, code=3)["error"]["message"]
    assert "did you mean 'path'" in refusal
    dshc.patch({"id": "policy", "set": {"rules": [{**rule, "arguments": {"source": "x"}}]}})
    dshc.call("mcp__filesystem__read_text_file", note, code=0)
