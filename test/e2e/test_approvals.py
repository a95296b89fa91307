"""Presets, approvals.json, and the prompt in a terminal."""

import json
import resource

import pytest
from model_server import call
from terminal import Terminal

WRITE = {"path": "a.txt", "content": "new\n"}


def write(name):
    return call("write_file", path=name, content="new\n")


def written(dshc):
    return sorted(path.name for path in dshc.space.iterdir())


def offered(model):
    return {tool["function"]["name"] for tool in model.requests[-1].get("tools", [])}


def test_a_headless_ask_is_denied_at_once(dshc, model):
    model.play(write("a"), "I could not.")
    done = dshc("run", "go", code=3)
    assert done.stdout == "I could not.\n" and "--yes" in done.stderr and not written(dshc)
    assert "nobody is there" in model.results()[0]
    assert dshc.events("approval/decided")[0]["data"]["outcome"] == "unavailable"


def test_yes_answers_and_is_logged(dshc, model):
    model.play(write("a"), "ok")
    dshc("run", "--yes", "go")
    asked, decided = (e["data"] for e in dshc.events("approval/asked", "approval/decided"))
    assert "+new" in asked["preview"]["text"] and decided["by"] == "flag" and written(dshc) == ["a"]


def test_the_prompt_shows_the_diff_and_takes_once_deny_and_session(dshc, model):
    model.play(*map(write, "abcd"), "ok")
    terminal = Terminal(dshc, "run", "go")
    shown = terminal.answer("y")
    assert "+new" in shown and all(f"  {key}  " in shown for key in "ysan")
    terminal.answer("y not")
    terminal.answer("No, b is taken")
    terminal.answer("s")
    terminal.finish()
    assert written(dshc) == ["a", "c", "d"] and not (dshc.home / "approvals.json").exists()
    assert "said: b is taken" in model.results()[1]
    model.play(write("e"), "ok")
    dshc("run", "another session", code=3)


def test_always_saves_that_one_rule(dshc, model):
    rules = dshc.write("~/approvals.json", {"tools": {"echo": "deny"}})
    model.play(write("a"), write("b"), "ok")
    terminal = Terminal(dshc, "run", "go")
    assert "Always allow write_file" in terminal.answer("a")
    terminal.finish()
    assert json.loads(rules.read_text()) == {"tools": {"echo": "deny", "write_file": "allow"}}
    assert written(dshc) == ["a", "b"] and rules.stat().st_mode & 0o777 == 0o600


def test_a_failed_save_keeps_the_old_file(dshc):
    settings = dshc.write("~/permissions.json", '{"default":"read-only"}')

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    dshc("permission", "--default", "workspace-write", code=1, preexec_fn=fill_the_disk)
    assert settings.read_text() == '{"default":"read-only"}'
    assert [path.name for path in dshc.home.glob("permissions*")] == ["permissions.json"]


def test_an_interrupt_at_the_prompt_cancels_the_call(dshc, model):
    model.play(write("a"), "ok")
    terminal = Terminal(dshc, "run", "go")
    terminal.expect("\n> ")
    terminal.type("\x03")
    terminal.finish(130)
    assert dshc.events("approval/decided")[0]["data"]["outcome"] == "cancelled"
    dshc("run", "--continue", "again")
    assert not written(dshc)


@pytest.mark.parametrize(
    "preset, rules, flags, code",
    [
        ("workspace-write", {}, [], 3),
        ("workspace-write", {}, ["--yes"], 0),
        ("workspace-write", {"default": "allow"}, [], 0),
        ("workspace-write", {"default": "deny", "tools": {"write_file": "ask"}}, ["--yes"], 0),
        ("workspace-write", {"default": "allow", "tools": {"Write_File": "deny"}}, ["--yes"], 3),
        ("danger-full-access", {}, [], 0),
        ("danger-full-access", {"default": "ask"}, [], 3),
        ("read-only", {"tools": {"write_file": "allow"}}, ["--yes"], 3),
    ],
)
def test_a_rule_decides_then_the_default_then_the_preset(dshc, preset, rules, flags, code):
    dshc.write("~/permissions.json", {"default": preset})
    dshc.write("~/approvals.json", rules)
    assert dshc.call("write_file", WRITE, *flags, code=code)["ok"] == bool(written(dshc)) != code


def test_a_denied_tool_is_not_offered_and_cannot_run(dshc, model):
    dshc.write("~/approvals.json", {"default": "deny", "tools": {"grep": "allow"}})
    model.play(call("list_dir", path="."), "ok")
    dshc("run", "--yes", "go")
    assert offered(model) == {"grep"} and "denied by the user's" in model.results()[0]


@pytest.mark.parametrize(
    "text, message",
    [
        ('{\n"tools": {},\n"denny": "x"}', "approvals.json:3: 'denny' is an unknown key"),
        (
            '{"tools": {\n"echo": "Allow"}}',
            "approvals.json:2: 'tools.echo' must be one of \"allow\"",
        ),
        ('{"default": "allow",\n}', "approvals.json:2: invalid JSON"),
        ("[]", "one JSON object"),
        ("\n", "the file is empty"),
    ],
)
def test_bad_rules_deny_everything(dshc, text, message):
    dshc.write("~/approvals.json", text)
    assert message in dshc.call("echo", {"text": "x"}, "--yes", code=3)["error"]["message"]
    assert message in dshc("config", "check", code=2).stdout


def test_rules_are_reread_and_the_last_good_ones_stay(dshc, model):
    def save_then(text, reply):
        return lambda request: dshc.write("~/approvals.json", text) and reply

    model.play(
        save_then({"tools": {"write_file": "allow"}}, write("a")),
        save_then("{broken", write("b")),
        save_then({"default": "deny"}, write("c")),
        "ok",
    )
    assert "the last good settings stay" in dshc("run", "go").stderr
    assert written(dshc) == ["a", "b"]


def test_a_space_that_holds_the_home_starts_read_only(dshc):
    outcome = dshc.call("write_file", WRITE, "--yes", cwd=dshc.user_home, code=3)
    assert "read-only" in outcome["error"]["message"]


def test_without_the_approvals_row_nothing_is_written(dshc):
    dshc.patch({"id": "approvals", "disabled": True})
    dshc.call("write_file", WRITE, "--yes", code=3)
    dshc.call("echo", {"text": "x"}, code=0)


def test_a_call_in_a_session_is_logged_but_is_not_history(dshc, model):
    model.play("one", "two")
    dshc("run", "a")
    dshc.call("echo", {"text": "aside"}, "--session", dshc.logs()[0].stem, code=0)
    dshc("run", "--continue", "b")
    assert len(dshc.events("tool/call", "tool/result")) == 2 and b"aside" not in model.bodies[-1]
