"""The terminal workbench, through tmux."""

import json
import os
import re
import signal
import subprocess
import threading
import time

import pytest
from harness import wait_for
from model_server import DONE, KEY, Raw, Reply, call, event, said, text_of
from workspace import processes_in

WRITE = call("write_file", path="a.txt", content="new line\n")
STALL = Reply("Half a thought", end="stall")


def last_said(model):
    return said(model.requests[-1])


def test_without_a_terminal_it_points_to_run(dshc):
    assert "dshc run" in dshc(code=2).stderr


def test_a_first_run_takes_a_key_and_switches_the_model(tmux, dshc, model):
    del dshc.env["DEEPSEEK_API_KEY"]
    tmux.start(size=(80, 24)).see("There is no API key yet")
    tmux.say("hello")
    tmux.see("not a model")
    tmux.keys("M-k")
    tmux.paste(KEY + "\n")
    assert KEY[:7] not in tmux.see("••••••••")
    tmux.keys("Enter")
    tmux.see("deepseek-flash")
    model.play("A real answer.")
    tmux.say("again")
    tmux.see("A real answer.")
    assert model.headers[0]["authorization"] == f"Bearer {KEY}"
    tmux.see("working", gone=True)
    tmux.keys("M-k")
    tmux.say("remove")
    tmux.see("no key")
    assert "dshc --session" in tmux.quit()


def test_a_key_from_the_environment_is_read_only(tmux, model):
    tmux.start().see("from the environment")
    tmux.keys("M-k")
    tmux.see("cannot be changed")


def test_a_skill_is_completed_and_run_as_a_command(tmux, dshc, model):
    dshc.write(".claude/commands/e2e.md", "---\nargument-hint: [suite]\n---\nRun suite $0.")
    model.play("It passes.")
    tmux.start().type("/e2")
    tmux.see("[suite]")
    tmux.keys("Tab")
    tmux.say("login")
    tmux.see("It passes.", "/e2e login")
    assert "Run suite login." in text_of(model.requests[0])
    tmux.say("/e3e")
    tmux.see("did you mean '/e2e'?", "› /e3e")


def test_an_edit_is_approved_and_a_command_denied(tmux, dshc, model):
    model.play(WRITE, call("bash", command="touch b.txt"), "Only the edit.")
    tmux.start(size=(80, 24)).say("do it")
    assert "+new line" in tmux.see("Allow write_file?") and tmux.ask("window_bell_flag") == "1"
    tmux.say("also, a message that is typed meanwhile: 1 y")
    tmux.see("queued: also")
    assert not (dshc.space / "a.txt").exists()
    tmux.keys("M-u")
    tmux.see("› also")
    tmux.keys("C-c")
    tmux.see("Alt+Y")
    tmux.keys("M-y")
    assert "touch b.txt" in tmux.see("Allow bash?", "Alt+N")
    tmux.keys("M-n")
    tmux.see("Only the edit.", "⊘ Run touch b.txt")
    assert [path.name for path in dshc.space.iterdir()] == ["a.txt"]
    tmux.quit()


def test_a_key_that_is_held_down_answers_one_ask(tmux, dshc, model):
    model.play(call("bash", command="touch first"), call("bash", command="touch second"), "Done.")
    tmux.start().say("go")
    tmux.see("Allow bash?", "Alt+Y")
    tmux.keys("M-y")
    times = [time.monotonic()]
    while times[-1] < times[0] + 1.5:
        tmux.keys("M-y")
        times.append(time.monotonic())
    if max(b - a for a, b in zip(times, times[2:], strict=False)) > 0.3:
        pytest.skip("the machine is too busy to repeat a key")
    tmux.see("touch second", "Alt+Y")
    tmux.keys("M-n")
    tmux.see("Done.")
    assert [path.name for path in dshc.space.iterdir()] == ["first"]


def test_no_key_of_typing_answers_an_ask(tmux, dshc, model):
    history = dshc.write("History.md", "years")
    model.play(call("bash", command="rm History.md"), "Kept.", *["Noted."] * 3)
    tmux.start().say("go")
    tmux.see("Allow bash?", "Alt+Y")
    for message in "y", "1":
        tmux.say(message)
        tmux.see(f"queued: {message}")
    tmux.type("you must not")
    tmux.keys("Down", "Enter")
    tmux.see("queued: you must not")
    tmux.type("a draft")
    tmux.type("\x1by ")
    tmux.keys("M-a")
    tmux.see("Deny, because")
    tmux.say("it is the only copy")
    tmux.see("Kept.", "› a draft")
    assert history.exists() and "said: it is the only copy" in text_of(model.requests[1])


def test_a_new_ask_ignores_the_second_press(tmux, dshc, model):
    model.play(Reply(calls=[("bash", {"command": f"touch {name}"}) for name in "ab"]), "Only one.")
    tmux.start().say("go")
    tmux.see("Alt+Y")
    started = time.monotonic()
    tmux.keys("C-t", "Enter", "Down", "Enter")
    wait_for((dshc.space / "a").exists)
    tmux.see("Alt+N")
    assert time.monotonic() - started >= 0.5
    tmux.keys("M-n")
    tmux.see("Only one.")
    assert not (dshc.space / "b").exists()


def test_a_bad_log_and_a_moved_folder_are_marked_and_repaired(tmux, dshc, model):
    kept, moved = (dshc.write(f"../{name}/a", "").parent.resolve() for name in ("kept", "new"))
    spaces = [("moved", "Moved", "/no/such"), ("kept", "Kept one", str(kept))]
    dshc.write("~/spaces.json", {"spaces": [dict(zip(("id", "name", "root"), s)) for s in spaces]})
    dshc.write("~/sessions/0badf00d-0000-4000-8000-000000000000.jsonl", "")
    tmux.start().see("Kept one")
    tmux.click("! Moved")
    tmux.say("where")
    tmux.say(str(moved))
    tmux.see("! Moved", gone=True)
    assert str(moved) in (dshc.home / "spaces.json").read_text()
    tmux.click("! Damaged session")
    tmux.say("repaired")
    tmux.see("Copied 0 events")


def test_questions_take_options_or_words(tmux, model):
    ask = call("ask_user", question="Which ones?", options=["Red", "Blue"], multi_select=True)
    model.play(ask, ask, "Noted.")
    tmux.start().say("go")
    tmux.see("Which ones?", "Alt+A")
    tmux.keys("Down", "Down", "Enter")
    tmux.see("✓ Blue")
    tmux.keys("Down", "Enter")
    tmux.see("● ", "Which ones?", "Alt+A")
    tmux.keys("M-a")
    tmux.say("green")
    tmux.see("Noted.")
    assert '["Blue"]' in model.results()[0] and '"green"' in model.results()[1]


def test_cancel_steer_resume_and_fork(tmux, dshc, model):
    go_on = threading.Event()
    held = Raw([event({"content": "Thinking it over"}), go_on.wait, event(finish="stop"), DONE])
    model.play(STALL, held, "Steered.", "In the fork.")
    tmux.start().say("first")
    tmux.see("Half a thought")
    tmux.keys("Escape")
    tmux.see("Stopped.")
    tmux.say("second")
    tmux.see("Thinking it over")
    tmux.type("go left")
    tmux.keys("C-s")
    tmux.see("next step: go left")
    go_on.set()
    tmux.see("Steered.")
    tmux.see("working", gone=True)
    tmux.quit()
    assert len(dshc.events("turn/end")) == 2
    tmux.start("--continue").see("Half a thought", "Steered.")
    tmux.palette("fork this")
    tmux.see("This is the fork.")
    tmux.keys("Up", "Enter")
    tmux.see("In the fork.")
    assert last_said(model) == "go left" and len(dshc.logs()) == 2


def test_sessions_run_side_by_side_and_are_found_by_their_text(tmux, dshc, model):
    model.play(WRITE, "The zeppelin has landed.", "Written.")
    tmux.start().say("first task")
    tmux.see("Allow write_file?")
    tmux.keys("C-n")
    tmux.see("another session waits", "waiting for you")
    tmux.say("second task")
    tmux.see("zeppelin")
    tmux.keys("C-t")
    tmux.click("Allow once  Alt+Y")
    tmux.see("Written.")
    tmux.keys("C-r")
    tmux.type("zeppelin")
    tmux.see("Spaces", "▸ first task", gone=True)
    tmux.keys("Down", "Right")
    tmux.say("rename")
    tmux.say("Airships")
    tmux.see("Renamed.")
    tmux.click("Airships")
    tmux.see("▌ second task")


def test_the_composer_edits_pastes_completes_and_opens_an_editor(tmux, dshc, model):
    dshc.write("src/main.c", "int main;\n")
    dshc.env["EDITOR"] = "sed -i s/draft/final/"
    model.respond = lambda request: f"reply {len(model.requests)}"
    tmux.start(size=(80, 24)).type("a你好")
    tmux.see("› a你好")
    before = int(tmux.ask("cursor_x"))
    tmux.keys("BSpace")
    wait_for(lambda: int(tmux.ask("cursor_x")) == before - 2)
    tmux.keys("C-j")
    tmux.paste("two\r\nthree 🎉\x1b[2J")
    tmux.keys("Up", "C-a", "DC", "Enter")
    tmux.see("reply 1")
    assert last_said(model) == "a你\nwo\nthree 🎉^[[2J"
    tmux.type("draft of @mai")
    tmux.see("src/main.c")
    tmux.keys("Tab", "C-g")
    tmux.see("final of @src/main.c")
    tmux.keys("End", "Space", "Enter")
    tmux.see("reply 2")
    assert "int main;" in last_said(model)
    tmux.type("/permission re")
    tmux.see("/permission read-only")
    tmux.keys("Tab", "Enter")
    tmux.see("Permission: read-only")
    tmux.keys("C-y")
    wait_for(lambda: "reply 2" in tmux.run("list-buffers"))


def test_escape_codes_are_shown_and_not_obeyed(tmux, dshc, model):
    evil = "\x1b[?1049l\x1b]52;c;aGk=\x07safe\rhidden\u202e\x01r"
    model.play(Reply(evil, evil, [("bash", {"command": f"echo '{evil}'"})]), "Done.")
    tmux.start().say("go")
    assert tmux.see("Allow bash?").count("safe^Mhidden<U+202E>^Ar") >= 2
    tmux.see("Alt+Y")
    tmux.keys("M-y")
    tmux.see("Done.")
    assert tmux.ask("alternate_on") == "1" and not tmux.run("list-buffers")


def test_a_long_reply_scrolls_and_survives_a_resize(tmux, model):
    paragraphs = "".join(f"Paragraph {n} has **bold** 文字.\n\n" for n in range(3000))
    code = "```c\n" + "".join(f"int line{n}; // *a*\n" for n in range(2000)) + "```\n"
    model.play(Reply([paragraphs, code, "| a | bb |\n|-|-|\n| ccc | d |\n"]))
    tmux.start().say("go")
    assert "int line1999; // *a*" in tmux.see("ccc │ d", "a   │ bb")
    tmux.see("working", gone=True)
    tmux.keys(*["PPage"] * 60)
    assert "**" not in tmux.see("has bold 文字.", "more (PgDn)")
    tmux.click("has bold", button=64)
    for width, height in (80, 24), (12, 3), (140, 40):
        tmux.run("resize-window", "-x", width, "-y", height)
        tmux.see("Sessions", gone=width < 100)
    tmux.keys(*["NPage"] * 70)
    tmux.see("ccc │ d")
    tmux.quit()


def test_older_pages_load_on_the_way_up(tmux, dshc, model):
    model.play(*(call("echo", text=f"step {n}.") for n in range(250)), "Finished.")
    dshc("run", "the very first message")
    tmux.start("-c", size=(80, 24)).see("Finished.")
    tmux.keys(*["PPage"] * 20)
    assert "○" not in tmux.see("▌ the very first message", "● echo step 0.")


def test_panes_are_remembered_and_the_dock_runs_what_is_allowed(tmux, dshc, model):
    dshc.write("~/shell.json", {"allowed_binaries": ["/usr/bin/echo"]})
    dshc.write("~/approvals.json", {"tools": {"run_command": "allow"}})
    tmux.start().keys("F2", "F4")
    tmux.say("echo 'a  b' $HOME")
    tmux.see("a  b $HOME")
    tmux.say("sleep 99")
    tmux.see("Allow /usr/bin/sleep?", "Enter: Allow")
    tmux.keys("Enter")
    tmux.click("› Stop")
    assert "sleep" in (dshc.home / "shell.json").read_text()
    tmux.see("■ Run sleep 99")
    tmux.quit()
    assert json.loads((dshc.home / "ui.json").read_text()) == {"rail": False, "dock": True}
    assert "Spaces" not in tmux.start().see("without a shell")
    tmux.keys("F6")
    tmux.see("Setup: research")
    tmux.keys("F5")
    tmux.see("workspaces/default")
    tmux.keys("F1")
    tmux.see("Next space")


def test_a_worktree_is_reviewed_and_accepted(tmux, local, dshc, model):
    report = {"summary": "Add a file", "validation_status": "passed", "tests": []}
    ready = call("worktree_ready_for_review", suggested_commit_message="Add new", **report)
    model.play(call("write_file", path="new.txt", content="fresh\n"), ready, "Ready.")
    dshc("run", "--worktree", "--yes", "add a file")
    tmux.start().see("Add a file", "validation passed")
    tmux.click("Preview in Local")
    tmux.click("? new.txt")
    tmux.see("+fresh")
    tmux.keys("q")
    tmux.click("Accept as one commit")
    tmux.see("The commit message")
    tmux.say(" file")
    tmux.see("Committed 1 file")
    assert local.git("log", "-1", "--format=%s") == "Add new file"


def test_conflicts_and_touch_ups_are_shown_before_their_steps(tmux, local, dshc, model):
    task = local.ready({"c.txt": "task\n"})
    local.commit({"c.txt": "mine\n"})
    model.play("Looking.")
    tmux.start().see("Git")
    tmux.click("Check for conflicts")
    tmux.see("<<<<<<< Local", "Enter: Have the agent resolve it")
    tmux.keys("Enter")
    tmux.see("The agent is resolving")
    wait_for(lambda: model.requests)
    tmux.quit()
    task.write({"c.txt": "both\n"}).ready()
    local("preview")
    local.write({"c.txt": "better\n"})
    local.fails("preview_modified", "finalize")
    tmux.start().see("M c.txt")
    tmux.click("Accept with your touch-ups")
    tmux.see("+better", "Enter: Accept")
    tmux.keys("Enter")
    tmux.see("The commit message")
    tmux.keys("Enter")
    tmux.see("Committed 1 file")
    assert local.git("show", "HEAD:c.txt") == "better"


def test_undo_stops_the_jobs_and_gives_the_prompt_back(tmux, dshc, model):
    dshc.write("~/permissions.json", {"default": "danger-full-access"})
    model.play(WRITE, call("bash", command="sleep 999", background=True), "Serving.")
    tmux.start().say("write and serve")
    tmux.see("Serving.")
    tmux.say("/undo")
    tmux.see("before which message?")
    tmux.keys("Enter")
    tmux.see("a.txt +1 -0", "Enter: Undo")
    tmux.keys("Enter")
    tmux.see("Restored 1 file", "Taken back")
    assert not list(dshc.space.iterdir()) and "sleep 999" not in processes_in(dshc.space)
    model.play("Again.")
    tmux.say(" again")
    tmux.see("Again.")
    assert "write and serve again" in str(model.requests[-1])
    assert "Serving." not in str(model.requests[-1])


def test_no_color_uses_no_colour(tmux, dshc, model):
    dshc.env["NO_COLOR"] = "1"
    model.play(WRITE)
    tmux.start().say("go")
    tmux.see("Allow write_file?")
    assert not re.search(r"\x1b\[(\d+;)*(3[0-8]|4[0-8])[;m]", tmux.screen("-e"))


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGTERM, signal.SIGQUIT])
def test_the_terminal_is_given_back(tmux, model, number):
    tmux.start()
    pid = int(subprocess.check_output(["pgrep", "-P", tmux.ask("pane_pid")]))
    os.kill(pid, number)
    tmux.see("exit 0." if number == signal.SIGTERM else f"exit {128 + number}.")
    flags = [tmux.ask(flag) for flag in ("alternate_on", "mouse_any_flag", "cursor_flag")]
    assert flags == ["0", "0", "1"]
    if number == signal.SIGTSTP:
        tmux.say("fg")
        tmux.see("F1 keys")
