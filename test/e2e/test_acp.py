"""`dshc acp`, as an editor uses it. test/acp drives it with the official SDK and with acpx."""

import base64
import io
import json
import os
import random
import sys

import pytest
from editor import choose
from harness import SOURCE
from mcp_server import McpServer
from model_server import KEY, Reply, call, error, said, text_of, tools_of
from PIL import Image
from test_managed import machine  # noqa: F401

INVALID, INTERNAL, NOT_FOUND = -32602, -32603, -32002
WRITE = call("write_file", path="new.txt", content="x\n")
ESCALATE = call("bash", command="touch out", escalate=True)


def picture():
    Image.new("RGB", (4, 4)).save(png := io.BytesIO(), "PNG")
    data = base64.b64encode(png.getvalue()).decode()
    return {"type": "image", "mimeType": "image/png", "data": data}


def embedded(path, text, fragment=""):
    return {"type": "resource", "resource": {"uri": path.as_uri() + fragment, "text": text}}


def served(server):
    return [{"type": "http", "name": "My tools", "url": server.url + "/mcp", "headers": []}]


def test_text_and_thoughts_arrive_whole_and_in_order(editor, model):
    chance = random.Random(20)
    for _ in range(5):
        deltas = [
            "".join(chance.choices('ab "\\\né語😀', k=chance.randint(1, 9))) for _ in range(200)
        ]
        model.play(Reply(["A", *deltas, "Z"], "Hmm."))
        assert editor.prompt("hello") == "end_turn"
        assert editor.text() == "".join(["A", *deltas, "Z"])
        assert editor.text("agent_thought_chunk") == "Hmm."
        assert not editor.of("user_message_chunk")


def test_an_edit_asks_with_its_diff_and_ends_with_its_place(editor, dshc, model):
    path = dshc.write("a.txt", "".join(f"{n}\n" for n in range(1, 9)))
    edit = call("edit_file", path="a.txt", old_text="7\n", new_text="seven\n")
    model.play(call("read_file", path="a.txt"), edit, "Done.")
    editor.answers = [choose("once")]
    editor.prompt("edit")
    diff = {"type": "diff", "path": str(path), "oldText": "4\n5\n6\n7\n8\n"}
    diff["newText"] = "4\n5\n6\nseven\n8\n"
    read, edited = editor.calls()
    assert (read["kind"], read["locations"]) == ("read", [{"path": str(path)}])
    assert editor.asks[0]["toolCall"]["toolCallId"] == edited["toolCallId"]
    assert editor.asks[0]["toolCall"]["content"][0] == diff
    assert (edited["status"], edited["content"]) == ("completed", [diff])
    assert edited["locations"] == [{"path": str(path), "line": 7}]
    assert editor.of("session_info_update")[0]["title"] == "edit"


@pytest.mark.parametrize(
    "answer",
    [choose("deny", 0), choose("made-up", 0), lambda _: {"outcome": {"outcome": "cancelled"}}],
)
def test_only_an_offered_yes_allows(editor, dshc, model, answer):
    model.play(WRITE, "Very well.")
    editor.answers = [answer]
    editor.prompt("write")
    assert editor.calls()[0]["status"] == "failed" and not (dshc.space / "new.txt").exists()


def test_an_automatic_answer_counts_as_the_flag(editor, dshc, model):
    model.play(WRITE, ESCALATE, "No luck.")
    editor.answers = [choose("session", 0), choose("once", 0)]
    editor.prompt("go")
    assert (dshc.space / "new.txt").exists() and not (dshc.space / "out").exists()
    assert "Only a person" in editor.text()
    assert "flag" in dshc.events("approval/decided")[0]["data"].values()
    model.play(ESCALATE, "Done.")
    editor.answers = [choose("once")]
    editor.prompt("again")
    assert (dshc.space / "out").exists()


def test_cancel_ends_a_stream_an_ask_and_a_shell_command(editor, model):
    model.play(Reply("Well", end="stall"), WRITE, Reply("Hm", end="stall"), "Fine.")
    editor.answers = [lambda _: None]
    for text, has_begun in [
        ("talk", editor.text),
        ("write", lambda: editor.asks),
        ("!sleep 60", editor.calls),
    ]:
        id = editor.begin(text)
        editor.until(has_begun)
        editor.cancel()
        assert editor.finish(id) == {"stopReason": "cancelled"}
        assert all(each["status"] == "failed" for each in editor.calls())
    id = editor.begin("talk")
    editor.until(editor.text)
    assert "is running" in editor.prompt("meanwhile", fails=INTERNAL)
    editor.send(method="$/cancel_request", params={"requestId": id})
    assert editor.finish(id) == {"stopReason": "cancelled"}
    assert editor.prompt("and now?") == "end_turn"


def test_a_failure_is_the_answer_to_its_own_prompt_only(editor, model):
    model.play(error(400, "no such model"), "Back.")
    assert "no such model" in editor.prompt("hi", fails=INTERNAL)
    assert editor.prompt("/status") == "end_turn" and "Sandbox" in editor.text()
    assert editor.prompt("/retry") == "end_turn" and editor.text() == "Back."
    assert "did you mean" in editor.prompt("/hlep", fails=INTERNAL)


def test_sessions_are_listed_loaded_resumed_and_deleted(editor, editors, dshc, model):
    todo = {"content": "Look", "status": "in_progress"}
    model.play(call("todo_write", todos=[todo]), "Noted.", "Still here.")
    editor.prompt("first", picture())
    assert editor.of("plan")[0]["entries"] == [{**todo, "priority": "medium"}]
    id, other = editor.session, editors()
    assert [each["sessionId"] for each in other.call("session/list")["sessions"]] == [id]
    assert other.call("session/list", cwd=str(dshc.user_home)) == {"sessions": []}
    other.call("session/load", INTERNAL, sessionId=id, cwd=str(dshc.space))  # it is in use
    editor.call("session/close")
    editor.prompt("closed", fails=NOT_FOUND)
    assert "works in" in other.call("session/load", INVALID, sessionId=id, cwd="/")
    for _ in range(2):
        other.open("session/load", sessionId=id)
        assert (other.text("user_message_chunk"), other.text()) == ("first", "Noted.")
        assert other.of("user_message_chunk")[1]["content"] == picture()
        assert [each["status"] for each in other.calls()] == ["completed"]
    other.call("session/close")
    editor.open("session/resume", sessionId=id)
    assert not editor.text() and not editor.calls()
    editor.prompt("second")
    assert "Noted." in text_of(model.requests[-1])
    editor.call("session/delete")
    assert not dshc.logs()


def test_the_editor_may_leave_at_any_time(editor, dshc, model):
    model.play(WRITE)
    editor.answers = [lambda _: None]
    editor.begin("write")
    editor.until(lambda: editor.asks)
    editor.open()
    editor.close()
    assert len(dshc.logs()) == 1 and dshc.events()[-1]["type"] == "turn/end"


def test_modes_and_models(editor, dshc, model):
    editor.call("session/set_mode", modeId="auto")
    assert editor.of("current_mode_update")[0]["currentModeId"] == "auto"
    editor.call("session/set_mode", INVALID, modeId="yolo")
    options = editor.call("session/set_config_option", configId="mode", value="plan")
    mode, models, *_ = options["configOptions"]
    assert mode["currentValue"] == "plan"
    name = [o["value"] for o in models["options"] if o["value"].startswith("deepseek/")][1]
    editor.call("session/set_config_option", configId="model", value=name)
    options = editor.call("session/set_config_option", configId="thought_level", value="high")
    assert [o["currentValue"] for o in options["configOptions"]] == ["plan", name, "high"]
    model.play(WRITE, call("exit_plan_mode", plan="# Write it"), WRITE, "Done.")
    editor.answers = [choose("1")]
    editor.prompt("plan")
    assert "denied in plan mode" in model.results()[0] and (dshc.space / "new.txt").exists()
    assert editor.asks[0]["toolCall"]["content"][0]["content"]["text"] == "# Write it"
    assert editor.of("current_mode_update")[0]["currentModeId"] == "auto"
    assert "deepseek/" + model.requests[0]["model"] == name


def test_slash_commands(editor, dshc, model):
    listed = editor.until(lambda: editor.of("available_commands_update"))[0]["availableCommands"]
    names = [each["name"] for each in listed]
    assert {"undo", "model", "compact"} <= set(names) and len(set(names)) == len(names)
    assert not {"acp", "workbench", "new"} & set(names)
    editor.prompt("/permission auto")
    model.play(WRITE, "Done.")
    editor.prompt("write")
    editor.prompt("/diff")
    assert editor.calls()[0]["content"][0]["newText"] == "x\n"
    editor.answers = [choose("1"), choose("1")]
    editor.prompt("/undo")
    assert not (dshc.space / "new.txt").exists() and "Your message was: write" in editor.text()
    editor.open("session/load", sessionId=editor.session)
    assert not editor.calls()


def test_output_stays_text(editor):
    editor.prompt(r"!printf '```\n![x](http://a.test)\n'")
    shown = editor.calls()[0]["content"][0]["content"]["text"]
    assert shown.startswith("````\n```\n![x]") and shown.endswith("\n````")


def test_files_come_with_a_prompt_unless_they_may_not_be_read(editor, dshc, model):
    link = {"type": "resource_link", "name": "n", "uri": dshc.write("my n.txt", "linked").as_uri()}
    dshc.write("other.txt", "never asked for")
    dshc.write("~/approvals.json", {"tools": {"read_file(*.pem)": "deny"}})
    model.play("Seen.")
    editor.prompt(
        embedded(dshc.space / "unsaved.c", f"int x; @other.txt {KEY}", "#L1:2"),
        "and",
        link,
        embedded(dshc.write("a.pem", "private"), "private"),
        embedded(dshc.write("~/credentials.bak", "private"), "private"),
    )
    sent = said(model.requests[0])
    assert 'unsaved.c#L1:2 and @"my n.txt"' in sent and "int x;" in sent and "linked" in sent
    assert "never asked" not in sent and KEY not in sent and "private" not in sent
    assert editor.text().count("is not attached") == 2


def test_a_question_is_a_form_or_else_buttons(editors, model):
    question = {"question": "Which?", "options": ["A", "B"]}
    for capabilities, answer, heard in [
        ({}, choose("2"), "B"),
        (
            {"elicitation": {"form": {}}},
            lambda _: {"action": "accept", "content": {"answer": "C"}},
            "C",
        ),
    ]:
        editor = editors(**capabilities)
        editor.open()
        model.play(call("ask_user", **question), "Thanks.")
        editor.answers = [answer]
        editor.prompt("ask")
        assert heard in model.results()[0] and editor.asks


def test_a_subagent_asks_in_its_owners_session(editor, dshc, model):
    model.play(call("subagent", description="Writer", prompt="write"), WRITE, "Wrote.", "Done.")
    editor.answers = [choose("once", 0)]
    editor.prompt("delegate")
    assert "Writer" in editor.asks[0]["toolCall"]["title"] and (dshc.space / "new.txt").exists()
    assert {each["status"] for each in editor.calls()} == {"completed"}


def test_the_editors_mcp_servers_serve_its_session_only(editor, model):
    with McpServer(ping={"type": "object"}) as server:
        model.play("None.")
        plain = editor.session
        editor.open(mcpServers=[*served(server), {"name": "broken", "args": [], "env": []}])
        brought, editor.session = editor.session, plain
        editor.prompt("tools?")
        assert "ping" not in str(tools_of(model.requests[0]))
        editor.session, editor.answers = brought, [choose("once", 0)]
        model.play(lambda r: call(next(name for name in tools_of(r) if "ping" in name)), "Pong.")
        editor.prompt("ping")
        assert server.calls() and "'broken' is left out" in editor.text()
        editor.close()


def test_the_secrets_of_the_editors_servers_are_masked(editor, model):
    env = {
        "GITHUB_PAT": "made-up-first",
        "DB_PWD": "made-up-second",
        "DATABASE_URL": "postgres://me:made-up%2Dthird@db/x",
        "GIT_AUTHOR_NAME": "Plain-Example",
    }
    local = {"name": "odd", "command": sys.executable}
    local["args"] = [str(SOURCE / "test/mcp/odd_server.py"), "", "redis://:made-up-fourth@cache"]
    local["env"] = [{"name": name, "value": value} for name, value in env.items()]
    editor.open(mcpServers=[local])
    editor.answers = [choose("once", 0)]
    model.play(call("mcp__odd__env"), "Done.")
    editor.prompt("show them, and made-up-third and made-up-fourth")
    assert "Plain-Example" in model.results()[0] and "made-up" not in text_of(model.requests[-1])


def test_mcp_prompts_are_commands_and_a_failed_server_is_still_named(editors, model):
    editor = editors()
    program = SOURCE / "test/mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js"
    commands = {"all": "node", "gone": "no-such-program"}
    servers = [
        {"name": name, "command": command, "args": [str(program)], "env": []}
        for name, command in commands.items()
    ]
    editor.open(mcpServers=servers)
    editor.until(lambda: "all:args-prompt" in str(editor.of("available_commands_update")))
    model.play("Sunny.")
    editor.prompt("/all:args-prompt Oslo")
    assert "weather in Oslo" in text_of(model.requests[0]) and "no-such-program" in editor.text()


def test_bad_input_is_refused_and_the_session_goes_on(editor, model):
    for line, code in [("{", -32700), ("[]", -32600), ('{"id": 9, "method": "nope"}', -32601)]:
        editor.write(line)
        while "error" not in (message := editor.receive()):
            pass
        assert message["error"]["code"] == code
    editor.call("session/new", INVALID, cwd="relative")
    editor.call("session/load", NOT_FOUND, cwd="/", sessionId="../x")
    editor.call("session/list", INVALID, cursor="x")
    editor.call("session/prompt", INVALID, prompt="text")
    editor.prompt({"type": "audio"}, fails=INVALID)
    editor.prompt(" ", fails=INVALID)
    assert editor.call("initialize", protocolVersion=99)["protocolVersion"] == 1
    model.play("Yes.")
    assert editor.prompt("there?") == "end_turn"


def test_without_a_key_it_says_who_answers(editors, dshc):
    del dshc.env["DEEPSEEK_API_KEY"]
    editor = editors()
    editor.open()
    editor.prompt("hello")
    assert "A stand-in answers" in editor.text() and "DEEPSEEK_API_KEY" in editor.text()


def test_no_other_command_loads_it(dshc, model):
    model.play("Hi.")
    for command in ["run", "hi"], ["mcp"], ["session", "list"], ["acp"]:
        loaded = dshc(*command, env={"LD_DEBUG": "files"}).stderr
        assert ("/acp.so" in loaded) == (command == ["acp"])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make root-owned files")
def test_policy_and_the_released_managed_layer_hold(machine, editors, dshc, model):  # noqa: F811
    released = (SOURCE / "test/release/0.1.0/examples/enterprise/managed.yml").read_text()
    released = released.replace("https://models.example.com/v1", model.url)
    released += "- {id: siem, disabled: true}\n"  # no collector listens here
    released += "- {id: enterprise-policy, set: {images: deny}}\n"
    machine.manage(released)
    dshc.env["MODEL_GATEWAY_KEY"], dshc.prefix = KEY, machine.prefix()
    with McpServer(ping={"type": "object"}) as server:
        editor = editors()
        modes = editor.open(mcpServers=served(server))["modes"]["availableModes"]
        assert [mode["id"] for mode in modes] == ["read-only", "plan", "workspace-write"]
        editor.call("session/set_mode", INTERNAL, modeId="danger-full-access")
        editor.call("session/set_config_option", INTERNAL, configId="mode", value="auto")
        editor.prompt("/permission auto", fails=INTERNAL)
        assert "open_to_users" in editor.text()
        assert "images are refused" in editor.prompt("see", picture(), fails=INTERNAL)
        model.play(ESCALATE, "Denied.")
        editor.prompt("go", embedded(dshc.space / "staff.txt", "EMP-123456"))
        assert "commands stay in the sandbox" in model.results()[0] and not editor.asks
        assert "EMP-123456" not in json.dumps(model.requests) + dshc.log().read_text()
        assert "no-escalation" in (dshc.home / "audit/audit.jsonl").read_text()
        assert not server.requests

        machine.manage(
            released.replace("libraries:", "libraries:\n    open_to_users: [mcp-client]")
        )
        opened = editors()
        opened.open(mcpServers=served(server))
        model.play("Yes.")
        opened.prompt("tools?")
        assert "ping" in str(tools_of(model.requests[-1]))
        opened.close()
