"""The log under crashes, damage, a full disk and a second process."""

import json
import random
import resource
import signal

import pytest
from harness import wait_for
from model_server import Reply, call, text_of
from terminal import Terminal


def one_turn(dshc, model, prompt="first"):
    dshc.write("a.txt", "alpha\n")
    model.play(Reply("Looking.", calls=[("read_file", {"path": "a.txt"})] * 2), "Done.")
    dshc("run", prompt)
    return dshc.logs()[-1]


def go_on(dshc, model, *options):
    model.play("Again.")
    done = dshc("run", *(options or ["--continue"]), "next")
    assert done.stdout == "Again.\n"
    return done


def test_the_log_is_private_versioned_and_gapless(dshc, model):
    log = one_turn(dshc, model, "  fix\n\tthe " + "中" * 200)
    header = json.loads(log.read_text().split("\n")[0])
    assert (header["version"], header["cwd"]) == (1, str(dshc.space))
    assert [e["seq"] for e in dshc.events()] == list(range(len(dshc.events())))
    assert log.stat().st_mode & 0o777 == 0o600 and dshc.home.stat().st_mode & 0o777 == 0o700
    title = dshc.events("session/title")[0]["data"]["title"]
    assert title.startswith("fix the 中") and title.endswith("…") and len(title) <= 80


def test_a_torn_tail_is_set_aside(dshc, model):
    log = one_turn(dshc, model)
    log.write_bytes(log.read_bytes() + b'{"seq":7,"ty')
    assert "unfinished record" in go_on(dshc, model).stderr
    assert next(log.parent.glob("*.torn-*")).read_bytes() == b'{"seq":7,"ty'
    assert dshc.events()[-1]["type"] == "turn/end"


def test_a_log_cut_anywhere_can_be_continued(dshc, model):
    log = one_turn(dshc, model)
    whole = log.read_bytes()
    ends = [i + 1 for i, byte in enumerate(whole) if byte == 10]
    model.respond = lambda request: "Again."
    for cut in ends + random.Random(3).sample(range(ends[0], len(whole)), 5):
        log.write_bytes(whole[:cut])
        dshc("run", "--continue", "next")
        events = dshc.events("turn/start", "turn/end", "step/start", "step/end")
        assert sum(1 if e["type"].endswith("start") else -1 for e in events) == 0
        if b'"inserted"' in whole[:cut].rpartition(b"\n")[0]:
            assert text_of(model.requests[-1]).split("\n").count("first") == 1


def test_a_kill_between_call_and_result_gives_one_result_and_no_rerun(dshc, model):
    write = ("write_file", {"path": "a.txt", "content": "x"})
    model.play(Reply(calls=[write, write]))
    terminal = Terminal(dshc, "run", "write")
    terminal.expect("\n> ")
    terminal.child.kill()
    terminal.finish(-signal.SIGKILL)
    go_on(dshc, model)
    assert "may or may not" in model.results()[0] and "no effect" in model.results()[1]
    assert not (dshc.space / "a.txt").exists()
    assert dshc.events("turn/end")[0]["data"]["reason"] == {"kind": "interrupted"}


@pytest.mark.parametrize("damage", [lambda line: b"\0" * len(line) + b"\n", lambda line: b""])
@pytest.mark.parametrize("kind", [b"assistant/message", b"tool/result"])
def test_damage_names_its_line_and_a_copy_goes_on(dshc, model, damage, kind):
    other = one_turn(dshc, model)
    log = one_turn(dshc, model)
    lines = log.read_bytes().splitlines(keepends=True)
    index = next(i for i, line in enumerate(lines) if line.startswith(b'{"type":"' + kind))
    lines[index] = damage(lines[index])
    log.write_bytes(damaged := b"".join(lines))
    message = dshc("run", "--continue", "x", code=1).stderr
    assert f"{log}:{index + 1}: the log is damaged" in message and "session repair" in message
    go_on(dshc, model, "--session", other.stem[:8].upper())
    copy = dshc.json("session", "repair", log.stem[:8])
    assert copy["lost"] == 1 and log.read_bytes() == damaged
    go_on(dshc, model, "--session", copy["id"])


def test_a_second_process_cannot_write_a_live_session(dshc, model):
    model.play(Reply("wait", end="stall"))
    first = dshc.start("run", "one")
    wait_for(model.stalled.is_set)
    assert "in use by another dshc" in dshc("run", "--continue", "two", code=1).stderr
    first.kill()
    first.wait()
    go_on(dshc, model)


@pytest.mark.parametrize("room", [0, 150, 700])
def test_a_full_disk_stops_before_any_tool_runs(dshc, model, room):
    log = one_turn(dshc, model)

    def fill_the_disk(request):
        limit = log.stat().st_size + room
        resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (limit, limit))
        return call("write_file", path="b.txt", content="x" * 100)

    model.play(fill_the_disk)
    child = dshc.start("run", "--continue", "--yes", "write")
    assert "cannot write the session log" in dshc.finish(child, 1).stderr
    assert not (dshc.space / "b.txt").exists() and log.read_bytes().endswith(b"}\n")
    go_on(dshc, model)


def test_an_unknown_event_is_kept_and_a_newer_format_is_refused(dshc, model):
    log = one_turn(dshc, model)
    event = {"type": "gone/plugin", "seq": len(dshc.events()), "time": 1, "data": {"a": 1}}
    log.write_text(log.read_text() + "\n" + json.dumps(event) + "\r\n")
    go_on(dshc, model)
    assert "gone/plugin" in log.read_text()
    log.write_text(log.read_text().replace('"version":1', '"version":2', 1))
    assert "upgrade dshc" in dshc("run", "--continue", "x", code=1).stderr


def test_line_separators_are_escaped(dshc, model):
    model.play(call("echo", text="a\u2028b"), "c\u2029d\x85")
    dshc("run", "e\u2028f")
    text = dshc.logs()[0].read_text()
    assert len(text.splitlines()) == text.count("\n")
    assert (
        dshc.events("assistant/message")[-1]["data"]["message"]["content"][0]["text"][1] == "\u2029"
    )


def test_continue_looks_only_at_this_root_and_a_session_keeps_its_own(dshc, model):
    log = one_turn(dshc, model)
    elsewhere = dshc.write("../elsewhere/a.txt", "other\n").parent
    assert "no session has worked in" in dshc("run", "-c", "x", cwd=elsewhere, code=2).stderr
    model.play(call("read_file", path="a.txt"), "ok")
    dshc("run", "--session", log.stem, "again", cwd=elsewhere)
    assert "alpha" in model.results()[-1]


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_a_torn_limit_holds_also_after_a_crash_in_the_repair(dshc, model, is_cut_off):
    log = one_turn(dshc, model)
    whole, torn = log.read_bytes(), b'{"type":"plan/mode","seq":'
    if is_cut_off:
        log.with_suffix(f".torn-{len(whole)}").write_bytes(torn)
    else:
        log.write_bytes(whole + torn)
    for _ in range(2):
        model.play(call("write_file", path="b.txt", content="x"), "Done.")
        dshc("run", "--continue", "--yes", "write")
        assert not (dshc.space / "b.txt").exists()
    assert len(dshc.events("session/lost")) == 1


def test_a_limit_that_cannot_be_read_back_stops_the_session(dshc, model):
    def spoil_the_limit(request):
        log = dshc.logs()[0]
        with log.open("r+b") as file:
            file.seek(log.read_bytes().index(b'{"type":"plan/mode"'))
            file.write(bytes(8))
        return call("write_file", path="b.txt", content="x")

    model.play(spoil_the_limit)
    assert "cannot be read back" in dshc("run", "--plan", "--yes", "write", code=1).stderr
    assert not (dshc.space / "b.txt").exists()


def test_continue_says_that_it_passed_over_a_log_without_a_header(dshc, model):
    one_turn(dshc, model)
    newer = one_turn(dshc, model)
    newer.write_bytes(newer.read_bytes()[:30])
    assert f"session repair {newer.stem[:8]}" in go_on(dshc, model).stderr
