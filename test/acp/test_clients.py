"""`dshc acp` under clients that others wrote. Each message that it sends must fit the schema."""

import json
import subprocess
from pathlib import Path

import acp_schema
import jsonschema
import pytest
from harness import BINARY, TIMEOUT
from model_server import Reply, call, text_of

HERE = Path(__file__).parent
WRITE = call("write_file", path="new.txt", content="x\n")


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def agent(dshc, model):
    """A command that runs `dshc acp`, and records both directions."""
    script = f'#!/bin/sh\ntee "$0.$$.in" | "{BINARY}" acp | tee "$0.$$.out"\n'
    command = dshc.write("../agent", script).resolve()
    command.chmod(0o755)
    yield str(command)
    records = list(dshc.root.glob("agent.*.out"))
    assert records
    for record in records:
        sent = lines(record.with_suffix(".in"))
        methods = {each.get("id"): each["method"] for each in sent if "method" in each}
        for message in lines(record):
            acp_schema.check(message, methods)


def run(dshc, *command, code=0):
    options = {"capture_output": True, "text": True, "timeout": TIMEOUT}
    done = subprocess.run(command, env=dshc.env, cwd=dshc.space, input="", **options)
    assert code in (None, done.returncode), done.stdout + done.stderr
    return done


@pytest.fixture
def acpx(dshc, agent):
    program = HERE / "node_modules/.bin/acpx"
    return lambda *args, **options: run(
        dshc, program, "--agent", agent, "--ttl", "1", *args, **options
    ).stdout


def test_the_schema_refuses_a_wrong_message():
    update = {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "", "status": "done"}
    params = {"sessionId": "s", "update": update}
    with pytest.raises(jsonschema.ValidationError):
        acp_schema.check({"jsonrpc": "2.0", "method": "session/update", "params": params}, {})


def test_the_official_sdk(dshc, model, agent):
    model.play(
        call("todo_write", todos=[{"content": "Write", "status": "pending"}]),
        call("ask_user", question="Which file?"),
        WRITE,
        Reply("Written.", "Easy."),
        Reply("Well", end="stall"),
    )
    done = run(dshc, "node", HERE / "client.mjs", agent)
    seen = json.loads(done.stdout)
    assert not done.stderr and seen["greeting"]["protocolVersion"] == seen["version"]
    assert (seen["first"]["stopReason"], seen["second"]["stopReason"]) == ("end_turn", "cancelled")
    assert "new.txt" in model.results()[1] and (dshc.space / "new.txt").exists()
    assert seen["asks"][0]["toolCall"]["content"][0]["newText"] == "x\n"
    assert [each["title"] for each in seen["listed"]["sessions"]] == ["write it"]
    assert seen["loaded"]["modes"]["currentModeId"] == "read-only"
    assert seen["options"]["configOptions"][0]["currentValue"] == "plan"
    kinds = {update["sessionUpdate"] for update in seen["updates"]}
    assert {"plan", "agent_thought_chunk", "user_message_chunk", "usage_update"} <= kinds
    assert not dshc.logs()


def test_acpx_allows_and_denies(dshc, model, acpx):
    model.play(WRITE, "Refused.", WRITE, "Written.")
    assert "Refused." in acpx("--deny-all", "exec", "write it", code=None)
    assert not (dshc.space / "new.txt").exists()
    assert "Written." in acpx("--approve-all", "exec", "write it")
    assert (dshc.space / "new.txt").exists()


def test_acpx_keeps_a_session(dshc, model, acpx):
    model.play("Noted.", WRITE, "It was teal.")
    acpx("sessions", "new")
    assert "Noted." in acpx("prompt", "remember teal")
    acpx("set-mode", "auto")
    assert "It was teal." in acpx("--deny-all", "prompt", "which colour?")
    assert "remember teal" in text_of(model.requests[-1]) and (dshc.space / "new.txt").exists()
    acpx("sessions", "close")
