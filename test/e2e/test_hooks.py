"""The user's hooks, in Claude Code's format."""

import json

import pytest
from model_server import KEY, call

WRITE = {"path": "a.txt", "content": "x"}
RECORD = "cat >> ../heard"


def install(dshc, matcher="", project=None, timeout=30, **commands):
    hooks = {
        event: [{"matcher": matcher, "hooks": [{"command": command, "timeout": timeout}]}]
        for event, command in commands.items()
    }
    config = {"hooks": hooks, **({"project": project} if project else {})}
    dshc.patch({"insert": [{"id": "hooks", "name": "hooks", "config": config}]})


def heard(dshc):
    return [json.loads(line) for line in (dshc.root / "heard").read_text().splitlines()]


def says(**members):
    return f"echo '{json.dumps(members)}'"


def decides(decision, **more):
    specific = {"permissionDecision": decision, "permissionDecisionReason": "house rule", **more}
    return says(hookSpecificOutput=specific)


def test_every_event_is_heard_in_order(dshc, model):
    events = "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop PreCompact".split()
    install(dshc, **dict.fromkeys(events, RECORD))
    model.play(call("write_file", **WRITE), "Done.", "Again.", "A summary.")
    dshc("run", "--yes", "go")
    start, prompt, before, after, stop = heard(dshc)
    assert [each["hook_event_name"] for each in heard(dshc)] == events[:5]
    assert start["source"] == "startup" and start["transcript_path"] == str(dshc.log())
    assert prompt["prompt"] == "go" and prompt["cwd"] == str(dshc.space)
    assert before["tool_name"] == "Write" and before["session_id"] == dshc.session()
    assert before["tool_input"]["file_path"] == str(dshc.space / "a.txt")
    assert after["tool_response"] and after["tool_use_id"] == before["tool_use_id"]
    assert stop["last_assistant_message"] == "Done." and not stop["stop_hook_active"]
    dshc("run", "--session", dshc.session(), "more")
    assert heard(dshc)[5]["source"] == "resume"
    dshc.command("compact", code=None)
    assert heard(dshc)[-1]["trigger"] == "manual"


@pytest.mark.parametrize(
    "command, reason",
    [
        ("echo not here >&2; exit 2", "not here"),
        (decides("deny"), "house rule"),
        (says(decision="block", reason="old style"), "old style"),
        (decides("ask"), "Only a person"),
        (decides("perhaps"), "not allow, ask, deny"),
        (decides("allow", updatedInput={"content": "y"}), "the input that it wants"),
        ("exit 1", "exited with code 1"),
        ("./no-such-script", "code 127"),
        ("kill -SEGV $$", "signal 11"),
        ("echo '{\"decision'", "other than one JSON object"),
        ("yes", "more than 1 MiB"),
    ],
)
def test_a_hook_that_objects_or_fails_stops_the_tool(dshc, command, reason):
    install(dshc, "Edit|Write", PreToolUse=command)
    assert reason in dshc.call("write_file", WRITE, "--yes", code=3)["error"]["message"]
    assert not (dshc.space / "a.txt").exists()


def test_a_slow_hook_denies_only_what_it_matches(dshc):
    install(dshc, "Write", timeout=0.05, PreToolUse="sleep 600")
    assert "did not finish" in dshc.call("write_file", WRITE, "--yes")["error"]["message"]
    assert dshc.call("list_dir", {"path": "."})["ok"]


def test_a_hook_never_widens_access(dshc):
    install(dshc, PreToolUse=decides("allow"))
    assert "needs an approval" in dshc.call("write_file", WRITE, code=3)["error"]["message"]
    assert dshc.call("write_file", WRITE, "--yes")["ok"]


def test_a_guard_sees_each_edit_and_the_real_path(dshc):
    dshc.write("real.txt", "one two\n")
    (dshc.space / "link.txt").symlink_to("real.txt")
    install(dshc, "Edit", PreToolUse='! tee -a ../heard | grep \'"new_string":"bad\' >&2 || exit 2')
    edits = [{"old_text": "one", "new_text": "good"}, {"old_text": "two", "new_text": "bad"}]
    dshc.call("edit_file", {"path": "link.txt", "edits": edits}, "--yes", code=3)
    inputs = [each["tool_input"] for each in heard(dshc)]
    assert [each["old_string"] for each in inputs] == ["one", "two"]
    assert {each["file_path"] for each in inputs} == {str(dshc.space / "real.txt")}


def test_context_reaches_the_model_through_the_filters(dshc, model):
    dshc.write("../key", KEY)
    install(
        dshc,
        SessionStart="echo on branch main; cat ../key",
        UserPromptSubmit="printf 'a \"ticket\"\\nnumber 7'",
        PreToolUse=says(hookSpecificOutput={"additionalContext": "mind the tabs"}),
        PostToolUse="echo lint failed >&2; cat ../key >&2; exit 2",
    )
    model.play(call("write_file", **WRITE), "Done.")
    dshc("run", "--yes", "go")
    sent = json.dumps(model.requests[-1])
    for words in "on branch main", "number 7", "mind the tabs", "lint failed", "[REDACTED":
        assert words in sent
    assert KEY not in sent and KEY not in dshc.log().read_text()
    assert (dshc.space / "a.txt").exists()


def test_a_refused_prompt_is_neither_sent_nor_logged(dshc, model):
    install(dshc, UserPromptSubmit="echo no passwords >&2; exit 2")
    assert "no passwords" in dshc("run", "hunter2", code=3).stderr
    assert not model.requests and not any("hunter2" in log.read_text() for log in dshc.logs())


def test_a_stop_hook_keeps_the_turn_going(dshc, model):
    install(dshc, Stop="grep -q 'active\":true' || { echo run the tests >&2; exit 2; }")
    model.play("Done.", "Tested.")
    assert "Tested." in dshc("run", "go").stdout
    assert "run the tests" in json.dumps(model.requests[1])


def test_a_hook_can_end_the_turn_and_a_broken_one_only_warns(dshc, model):
    ends = says(**{"continue": False, "stopReason": "enough"})
    install(dshc, SessionStart="exit 7", PostToolUse=ends)
    model.play(call("list_dir", path="."))
    assert "enough" in dshc("run", "go", code=3).stderr
    assert "code 7" in dshc.events("session/notice")[0]["data"]["text"]


def test_a_notification_says_that_a_person_is_needed(dshc, model):
    install(dshc, "permission_prompt", Notification=RECORD)
    model.play(call("write_file", **WRITE), "Done.")
    dshc("run", "go", code=None)
    assert "write_file" in heard(dshc)[0]["message"]


def test_hooks_come_only_from_layers_and_keep_to_their_project(dshc):
    deny = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "exit 2"}]}]}}
    dshc.write(".claude/settings.json", deny)
    other = dshc.write("../other/a", "").parent.resolve()
    install(dshc, project=str(other), PreToolUse='echo "in $CLAUDE_PROJECT_DIR" >&2; exit 2')
    assert dshc.call("list_dir", {"path": "."})["ok"]
    assert f"in {other}" in dshc.call("list_dir", {"path": "."}, cwd=other)["error"]["message"]


@pytest.mark.parametrize(
    "given, named",
    [({"PreToolUs": "true"}, "PreToolUse"), ({"matcher": "(", "Stop": "true"}, "bad matcher")],
)
def test_a_slip_in_the_config_stops_dshc(dshc, given, named):
    install(dshc, **given)
    assert named in dshc("call", "list_dir", '{"path": "."}', code=2).stderr
