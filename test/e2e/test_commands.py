"""bash, run_command, their approval rules, and background jobs."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest
from harness import SANITIZED, wait_for
from model_server import KEY, call
from terminal import Terminal
from workspace import bash, processes_in, repository


@pytest.fixture
def unconfined(dshc):
    """Rules then decide alone, whichever sandbox this kernel has."""
    dshc.write("~/permissions.json", {"default": "danger-full-access"})
    return dshc


def test_nothing_waits_for_a_person(unconfined):
    repository(unconfined, {"a": ""})
    value = bash(unconfined, "cat; git log; git -c user.name=T -c user.email=t@t commit --amend")
    assert "first" in value["output"] and "editor 'false'" in value["output"]


def test_the_model_is_told_how_a_command_ended(dshc, model):
    commands = ["true", "echo a; echo b >&2; exit 3", "touch /usr/x", "printf 'a\\377\\0b'"]
    model.play(*(call("bash", command=command) for command in commands), "ok")
    dshc("run", "-y", "go")
    silent, failed, blocked, binary = model.results()
    assert "code 0" in silent and failed == "a\nb\n[The command exited with code 3.]\n"
    assert "escalate" in blocked and binary == "a\ufffd\ufffdb\n"


def test_long_output_keeps_its_ends_and_spills_without_secrets(dshc, model):
    dshc.write("key", KEY)
    split_key = "head -c9 key; sleep 0.05; tail -c+10 key; echo"
    model.play(call("bash", command=f"seq 30000; {split_key}; seq 30001 60000"), "ok")
    dshc("run", "-y", "go")
    shown = model.results()[0]
    spill = Path(re.search(r"output in (\S+)\]", shown)[1])
    assert shown.startswith("1\n2\n") and "\n60000\n" in shown and len(shown) < 32000
    lines = spill.read_text().splitlines()
    assert lines.pop(30000).startswith("[REDACTED") and lines == list(map(str, range(1, 60001)))
    assert bash(dshc, f"tail -n1 {spill}", "--session", dshc.logs()[0].stem)["output"] == "60000\n"


def test_a_flood_is_bounded_and_no_cut_shows_part_of_a_secret(dshc, model):
    dshc.write("key", KEY)
    flood = "yes $(cat key) | head -n 3000000; echo last; grep VmHWM /proc/$(cat pid)/status"
    dshc.write("~/permissions.json", {"default": "danger-full-access"})
    children = []

    def start_flood(request):
        dshc.write("pid", str(wait_for(lambda: children)[0].pid))
        return call("bash", command=flood)

    model.play(start_flood, "ok")
    children.append(dshc.start("run", "go"))
    dshc.finish(children[0])
    (spill,) = dshc.home.glob("spill/*/*")
    text = spill.read_text()
    assert len(text) < 8e6 and "not kept" in text and "\nlast\n" in model.results()[0]
    assert not any(KEY[i : i + 5] in text for i in range(len(KEY) - 4))
    assert SANITIZED or int(text.split()[-2]) < 40000


def test_a_deleted_folder_gives_a_clear_error_and_the_next_call_works(dshc, model):
    def after(change):
        return lambda request: change() or call("bash", command="echo here")

    model.play(after(dshc.space.rmdir), after(dshc.space.mkdir), "ok")
    dshc("run", "-y", "go")
    assert "no longer exists" in model.results()[0] and model.results()[1] == "here\n"


def test_only_a_person_allows_an_escalation(dshc, model):
    escalation = {"command": "touch ../outside", "escalate": True}
    dshc.write("~/approvals.json", {"tools": {"bash": "allow"}})
    assert "Only a person" in dshc.call("bash", escalation, "-y", code=3)["error"]["message"]
    assert not (dshc.root / "outside").exists()
    model.play(call("bash", **escalation), "ok")
    terminal = Terminal(dshc, "run", "go")
    shown = terminal.answer("y")
    terminal.finish()
    assert "outside the sandbox" in shown and "Always" not in shown
    assert (dshc.root / "outside").exists()


def test_escalating_without_a_sandbox_changes_nothing(unconfined):
    assert unconfined.call("bash", {"command": "true", "escalate": True}, code=0)["ok"]


def verdicts(dshc, model, rules, commands):
    """For each command: "ran", "ask" or "deny"."""
    dshc.write("~/approvals.json", rules)
    model.play(*(call("bash", command=command) for command in commands), "ok")
    dshc("run", "go", code=None)
    signs = {"nobody is there": "ask", "denied by": "deny"}
    return {
        command: next((verdict for sign, verdict in signs.items() if sign in result), "ran")
        for command, result in zip(commands, model.results(), strict=True)
    }


def test_every_sub_command_needs_a_rule(unconfined, model):
    runs = ["git", "git log | head", " g'i't  log 2>&1 &&\nhead -1;", "git log '$(a); b' *.c"]
    asks = [
        "git log && touch x",
        "git log\ntouch x",
        "git log & touch x",
        "git log $(id)",
        'git log "`id`"',
        "git log $X",
        "git log >f",
        "git log 2>&1f",
        "git log <(id)",
        "git log # a",
        "git log 'open",
        "git log |",
        "'git log'",
        "gitk",
        "./git log",
        "X=1 git log",
        "(git log)",
    ]
    rules = {"default": "ask", "tools": {"bash(git *)": "allow", "bash(head *)": "allow"}}
    expected = dict.fromkeys(runs, "ran") | dict.fromkeys(asks, "ask")
    assert verdicts(unconfined, model, rules, [*expected]) == expected


@pytest.mark.parametrize("rule", ["bash(rm *)", "Bash ( rm  * )"])
def test_a_denied_command_cannot_be_disguised(unconfined, model, rule):
    denied = ["rm t", "true; \\rm t", "/bin/rm t", '"r"m\tt']
    unclear = ["env rm t", "eval rm t", "bash -c 'rm t'", "r? t", "{rm,t}", "if rm t; then :; fi"]
    expected = {"true": "ran"} | dict.fromkeys(denied, "deny") | dict.fromkeys(unclear, "ask")
    assert verdicts(unconfined, model, {"tools": {rule: "deny"}}, [*expected]) == expected


def test_whatever_a_rule_lets_through_runs_only_that_program(unconfined, model):
    pieces = ["echo ", "mark ", ";", "&&", "|", "&", "'", '"', "\\", "\n", "$(", ")", "#", "`", ">"]
    chance = random.Random(7)
    commands = {
        "echo " + "".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(150)
    }
    mark = unconfined.write("../bin/mark", "#!/bin/sh\ntouch marked\n")
    mark.chmod(0o755)
    unconfined.env["PATH"] += f":{mark.parent}"
    rules = {"default": "ask", "tools": {"bash(echo *)": "allow"}}
    outcomes = verdicts(unconfined, model, rules, sorted(commands))
    assert list(outcomes.values()).count("ran") > 5 and not list(unconfined.space.iterdir())


def test_always_saves_exactly_what_it_shows(unconfined, model):
    rules = unconfined.write("~/approvals.json", {"default": "ask"})
    twice = call("bash", command="git status && rm t")
    model.play(twice, twice, call("bash", command="rm *"), "ok")
    terminal = Terminal(unconfined, "run", "go")
    assert "Always allow bash(git status), bash(rm t)" in terminal.answer("a")
    assert "Always" not in terminal.answer("n")
    terminal.finish()
    saved = json.loads(rules.read_text())["tools"]
    assert saved == {"bash(git status)": "allow", "bash(rm t)": "allow"}


def test_run_command_runs_only_what_is_listed_within_its_limits(dshc, model):
    def run(name, *args, code=0):
        outcome = dshc.call("run_command", {"binary": paths[name], "args": args}, "-y", code=code)
        return outcome.get("value") or outcome["error"]

    paths = {name: shutil.which(name) for name in ("env", "echo", "yes", "sleep", "touch", "ls")}
    model.play("ok")
    dshc("run", "go")
    assert b'"run_command"' not in model.bodies[0] and run("env", code=3)["code"] == "denied"
    allowed = [path for name, path in paths.items() if name != "ls"]
    dshc.write("~/shell.json", {"allowed_binaries": allowed, "max_output_bytes": 100})
    assert run("env")["output"] == "" and run("echo", "$HOME;", "*")["output"] == "$HOME; *\n"
    assert run("touch", "here", "/usr/x")["blocked"] and (dshc.space / "here").exists()
    flood = run("yes")
    assert flood["truncated"] and flood["output"] == "y\n" * 50 and run("ls", code=3)
    dshc.write("~/shell.json", {"allowed_binaries": allowed, "timeout_ms": 50})
    assert run("sleep", "99")["timed_out"]
    dshc.write("~/shell.json", {"allowed_binaries": [*allowed, "env"]})
    assert "shell.json:" in run("env", code=3)["message"]


def test_a_job_gives_only_new_output_and_can_be_killed(dshc, model):
    def once(name, reply):
        return lambda request: wait_for((dshc.space / name).exists) and reply

    def proceed(request):
        dshc.write("go", "")
        return call("job_output", job_id="job-1", wait_ms=60000)

    dshc.write("key", KEY)
    steps = "echo one; head -c9 key; touch half; until [ -e go ]; do sleep 0.01; done"
    model.play(
        call("bash", command=f"{steps}; tail -c+10 key; exit 4", background=True),
        call("bash", command="sleep 999", background=True),
        once("half", call("job_output", job_id="job-1", wait_ms=20)),
        proceed,
        call("job_kill", job_id="job-2"),
        call("job_list"),
        call("job_kill", job_id="job-9"),
        "ok",
    )
    dshc("run", "-y", "go")
    _, _, first, second, killed, listed, missing = model.results()
    assert "running" in first and (first + second).count("one\n") == 1 and KEY[:9] not in first
    assert "[REDACTED" in second and "code 4" in second and "signal 15" in killed
    assert len(listed.splitlines()) == 2 and "no job" in missing


def test_the_agent_hears_of_a_finished_job_and_no_job_outlives_dshc(dshc, model):
    def after_its_end(request):
        wait_for(lambda: "job-2 exited" in dshc.logs()[0].read_text())
        return "waiting"

    model.play(
        call("bash", command="sleep 999", background=True),
        call("bash", command="exit 5", background=True),
        after_its_end,
        "heard",
    )
    done = dshc("run", "-y", "go")
    assert b"job-2 exited with code 5" in model.bodies[-1] and "stopped" in done.stderr
    assert not processes_in(dshc.space)
    assert dshc.json("job", "list", "--session", dshc.logs()[0].stem) == {"jobs": []}
