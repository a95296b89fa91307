"""`dshc run`: its output, exit codes, cancelling, and the requests that it sends."""

import json
import signal
import subprocess

from harness import BINARY, SOURCE, wait_for
from model_server import Reply, call, error, said
from terminal import Terminal


def messages_of(body):
    return body[: body.rindex(b'],"stream"')]


def test_a_pipe_gets_the_final_answer_once_and_verbatim(dshc, model):
    dshc.write("a.txt", "alpha\n")
    model.play(
        Reply("Let me look.", calls=[("read_file", {"path": "a.txt"})]), "It is\t\x1b[1malpha"
    )
    done = dshc("run", "look")
    assert done.stdout == "It is\t\x1b[1malpha\n"
    assert done.stderr == "→ Read a.txt\n"


def test_json_prints_the_log(dshc, model):
    model.play(call("echo", text="x"), "ok")
    assert dshc("run", "--json", "hi").stdout == dshc.logs()[0].read_text()


def test_stdin_is_read_only_when_named(dshc, model):
    model.play("one", "two", "three")
    idle = dshc.start("run", "hi", stdin=subprocess.PIPE)
    assert idle.wait(60) == 0
    dshc("run", "explain", "-", input="piped")
    dshc("run", "-", input="- a list")
    assert [said(request) for request in model.requests] == [
        "hi",
        "explain\n\npiped",
        "- a list",
    ]
    assert "limit of 8 MiB" in dshc("run", "-", input="x" * (9 << 20), code=2).stderr


def test_without_a_key_a_script_gets_no_answer_and_a_person_is_told(dshc):
    done = dshc("run", "hi", code=2)
    assert done.stdout == "" and "dshc auth set" in done.stderr and not dshc.logs()
    assert "not a model" in dshc("run", "--model", "local", "hi").stdout
    assert "dshc auth set" in Terminal(dshc, "run", "hi").finish()


def test_a_bad_option_leaves_no_session(dshc, model):
    assert "--permission: 'name' must be" in dshc("run", "--permission", "x", "a", code=2).stderr
    assert not dshc.logs()


def test_each_request_starts_with_the_one_before_even_after_a_resume(dshc, model):
    model.play(Reply(reasoning="hm", calls=[("echo", {"text": "é"})]), call("echo", text="b"), "ok")
    dshc("run", "one", env={"TZ": "UTC-14"})
    model.play("again")
    dshc("run", "--continue", "--permission", "danger-full-access", "two", env={"TZ": "UTC+12"})
    for before, after in zip(model.bodies, model.bodies[1:]):
        assert after.startswith(messages_of(before))
    added = model.requests[-1]["messages"][-1]["content"].split("\n\n")
    assert "Today is" in added[0] and "danger-full-access" in added[1] and added[2] == "two"
    assert len(dshc.events("request/header")) == 1


def test_a_changed_prompt_is_logged(dshc, model):
    model.play("one", "two")
    dshc("run", "a")
    dshc.write("~/system-prompt.json", {"include_harness_identity": False, "persona": "Be brief."})
    dshc("run", "--continue", "b")
    logged = [e["data"]["header"]["system"] for e in dshc.events("request/header")]
    assert logged == [request["messages"][0]["content"] for request in model.requests]
    assert logged[1].startswith("Be brief.")


def test_broken_arguments_do_not_run_and_replay_as_an_empty_object(dshc, model):
    model.play(Reply(calls=[("write_file", '{"path":"a","content":"x'), ("no.such", "{}")]), "ok")
    dshc("run", "--yes", "go")
    replayed = model.requests[1]["messages"][-3]["tool_calls"][0]
    assert replayed["function"]["arguments"] == "{}" and not (dshc.space / "a").exists()
    assert "did not run" in model.results()[0] and "no tool 'no.such'" in model.results()[1]


def test_a_reply_cut_off_runs_no_call(dshc, model):
    model.play(Reply("Part", calls=[("write_file", '{"path":"a"')], finish="length"), "ok")
    done = dshc("run", "--yes", "go", code=1)
    assert done.stdout == "Part\n" and "cut off" in done.stderr and not dshc.events("tool/call")
    dshc("run", "--continue", "go on")


def test_the_step_budget_ends_a_turn(dshc, model):
    dshc.patch({"id": "agent", "set": {"max_steps": 3}})
    model.play(*(call("echo", text=str(i)) for i in range(3)), "ok")
    assert "limit of 3 steps" in dshc("run", "go", code=1).stderr
    assert dshc.events("turn/end")[0]["data"]["reason"]["kind"] == "blocked"
    dshc("run", "--continue", "go on")


def interrupt(dshc, model, reply):
    model.play(reply, "ok")
    child = dshc.start("run", "go")
    wait_for(lambda: dshc.logs() and dshc.events("assistant/chunk"))
    child.send_signal(signal.SIGINT)
    dshc.finish(child, 130)
    assert dshc.events("turn/end")[0]["data"]["reason"] == {"kind": "aborted"}
    dshc("run", "--continue", "go on")
    return [m["content"] for m in model.requests[-1]["messages"] if m["role"] == "assistant"]


def test_an_interrupt_keeps_the_text_so_far(dshc, model):
    assert interrupt(dshc, model, Reply("So far", end="stall")) == ["So far"]


def test_an_interrupt_during_reasoning_leaves_no_empty_message(dshc, model):
    assert interrupt(dshc, model, Reply(reasoning="hmm", end="stall")) == []


def test_a_refused_turn_can_be_taken_back(dshc, model):
    model.play("one", call("echo", text="poison"), error(400, "Content Exists Risk"), "three")
    dshc("run", "first")
    refused = dshc("run", "--continue", "second", code=1).stderr
    assert "Content Exists Risk" in refused and "dshc rewind" in refused
    dshc("rewind", "--session", dshc.logs()[0].stem)
    dshc("run", "--continue", "third")
    sent = json.dumps(model.requests[-1]["messages"])
    assert "first" in sent and "poison" not in sent and "second" not in sent


def test_a_terminal_shows_escapes_inert(dshc, model):
    nasty = "\x1b[?1049h\x1b]52;c;eA==\x07\rgone\x9b\u202e"
    model.play(Reply(nasty, calls=[("write_file", {"path": nasty, "content": nasty})]), "end")
    terminal = Terminal(dshc, "run", "go")
    terminal.answer("n")
    shown = terminal.finish()
    assert shown.count("^[[?1049h^[]52;c;eA==^G^Mgone<U+009B><U+202E>") >= 3
    assert not any(code in shown for code in ("\x1b[?", "\x1b]", "\x07", "\rg", "\x9b", "\u202e"))


def test_the_keyless_example_fixes_its_bug(dshc):
    script = SOURCE / "examples/fix-a-bug/run.sh"
    done = subprocess.run([script, BINARY], env=dshc.env, capture_output=True, text=True)
    assert done.returncode == 0 and "2 + 3 = 5" in done.stdout, done
