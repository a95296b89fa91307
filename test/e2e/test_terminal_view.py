"""What the terminal workbench draws of the view, and the ways into it."""

import re
import subprocess
import threading
from pathlib import Path

import pytest
from harness import SANITIZED, wait_for
from model_server import DONE, Raw, Reply, call, event, said, text_of
from PIL import Image


@pytest.fixture
def trusting(dshc):
    dshc.write("~/permissions.json", {"default": "danger-full-access"})


def pid_in(tmux):
    return int(subprocess.check_output(["pgrep", "-P", tmux.ask("pane_pid")]))


def test_a_quoted_message_opens_it_and_a_slip_does_not(tmux, dshc, model):
    assert "did you mean 'session'" in dshc("sesion", "list", code=2).stderr
    assert "no command 'fix'" in dshc("fix", "it", code=2).stderr
    model.play("Fixed.", "好了。")
    tmux.start("fix it").see("▌ fix it", "Fixed.")
    tmux.see("working", gone=True)
    tmux.quit()
    tmux.start("修复").see("好了。")
    assert [said(request) for request in model.requests] == ["fix it", "修复"]


def test_a_worktree_opens_and_says_what_stayed_behind(tmux, local, dshc, model):
    local.write({"draft.txt": "mine\n"})
    assert "needs a terminal" in dshc("--worktree", code=2).stderr
    assert len(local.git("worktree", "list").splitlines()) == 1
    tmux.start("--worktree").see("stays in Local", "draft.txt")
    tmux.say("!echo made > here.txt")
    tmux.see("? here.txt")
    assert not (dshc.space / "here.txt").exists()


def test_pastes_fold_and_a_backslash_makes_a_new_line(tmux, dshc, model):
    picture = dshc.root / "my shot.png"
    Image.new("RGB", (4, 4)).save(picture)
    pasted = "".join(f"line {n}\n" for n in range(300))
    model.play("Read.", "Seen.")
    tmux.start().say("one\\")
    tmux.paste("gone\n" * 20)
    tmux.keys("BSpace")
    tmux.paste(pasted)
    tmux.type("end")
    assert "line 299" not in tmux.see("[Pasted: 300 lines]end")
    tmux.keys("Enter")
    tmux.see("Read.", "more lines (Ctrl+O)")
    assert said(model.requests[0]) == f"one\n{pasted}end"
    tmux.paste(f"'{picture}' ")
    tmux.see("› [Image: my shot.png]")
    tmux.keys("Enter")
    tmux.see("▌ [Image: my shot.png]", "Seen.")


def test_a_command_runs_live_and_keeps_its_end(tmux, dshc, model, trusting):
    script = "seq 9000; until [ -e go ]; do sleep .05; done; echo no such rule; exit 2"
    model.play(call("bash", command=script), "It failed.")
    tmux.start(size=(80, 24)).say("build")
    tmux.see("○ Run", "│ 9000")
    wait_for(lambda: re.search(r"exit\s+2\s+\d+s", tmux.screen()), "the timer")
    assert tmux.ask("pane_title").startswith("○ working")
    dshc.write("go", "")
    tmux.see("✗ Run", "│ no such rule", "lines above", "It failed.")
    wait_for(lambda: tmux.ask("pane_title") == "build · dshc")
    tmux.keys("C-o")
    tmux.click("Show all of it")
    tmux.see("All of it", "│ 10 ")


def test_a_shell_line_is_stopped_and_a_turn_retried(tmux, dshc, model):
    model.play(Reply("Half", end="stall"), "Whole.", "Seen.")
    tmux.start().say("/tmp is full, why?")
    tmux.see("Half")
    tmux.keys("Escape")
    tmux.click("› Retry")
    tmux.see("Whole.")
    tmux.see("Retry", gone=True)
    tmux.say("!echo $((6 * 7))th; sleep 99")
    tmux.see("│ 42th")
    tmux.keys("C-c")
    tmux.see("■ Run")
    tmux.say("/clear")
    tmux.see("Whole.", gone=True)
    tmux.say("/resume")
    tmux.see("Resume a session")
    tmux.say("full")
    tmux.see("Whole.")


def test_a_long_request_says_that_its_start_is_out_of_view(tmux, model):
    model.play(call("bash", command="touch first\n" + "touch more\n" * 30))
    tmux.start(size=(80, 24)).say("go")
    tmux.see("more lines of this request are above", "Alt+N")
    assert tmux.ask("pane_title").startswith("! waiting")
    tmux.keys("PPage", "PPage")
    tmux.see("┃ touch first", "Alt+N")


def test_code_is_coloured_and_changed_words_are_marked(tmux, dshc, model, trusting):
    dshc.write("a.py", "count = old + 1\n")
    edit = call("edit_file", path="a.py", old_text="old", new_text="new")
    code = "```c\nreturn 0; // \x1b[41m\x01r\n```\n\n```--pager=x\nplain text\n```"
    model.play(call("read_file", path="a.py"), edit, code + "\n\n3~5天，7~9万 **注意：**不要")
    tmux.start().say("go")
    tmux.see("return 0; // ^[[41m^Ar", "plain text", "3~5天，7~9万 注意：不要")
    wait_for(lambda: "\x1b[35mreturn" in tmux.screen("-e"), "the keyword's colour")
    assert re.search(r"\x1b\[48;5;28mnew\x1b", tmux.screen("-e"))


def test_a_highlighter_that_hangs_or_lies_changes_nothing(tmux, dshc, model):
    fake = dshc.write("../bin/batcat", f"#!/bin/sh\ncat {dshc.root}/said\n")
    fake.chmod(0o755)
    subprocess.run(["mkfifo", dshc.root / "said"], check=True)
    dshc.env["PATH"] = f"{fake.parent}:{dshc.env['PATH']}"
    model.play("```c\nint kept;\n```")
    tmux.start().say("go")
    tmux.see("int kept;")
    tmux.type("still typing")
    tmux.see("› still typing")
    lie = r"printf '\033[31mint \033]52;c;aGk=\007lost;\n' > said"
    subprocess.run(["timeout", "3", "sh", "-c", lie], cwd=dshc.root, check=False)
    tmux.type(".")
    assert "lost" not in tmux.see("typing.", "int kept;") and not tmux.run("list-buffers")


def test_the_view_stays_where_it_was_scrolled_to(tmux, model):
    go_on = threading.Event()
    start, end = ("".join(f"{word} {n}.\n\n" for n in range(90)) for word in ("Early", "Late"))
    parts = [event({"content": start}), go_on.wait, event({"content": end})]
    model.play(Raw([*parts, event(finish="stop"), DONE]))
    tmux.start(size=(80, 24)).say("go")
    tmux.see("Early 89.")
    tmux.keys("PPage")
    before = tmux.see("more (PgDn)").splitlines()[:-2]
    go_on.set()
    assert tmux.see("working", gone=True).splitlines()[:-2] == before


def test_scrolling_far_keeps_every_block_in_order_and_in_little_memory(tmux, dshc, model, trusting):
    def write(n):
        content = "".join(f"int f{n}_{line}(void);\n" for line in range(300))
        return call("write_file", path=f"f{n}.c", content=content)

    model.play(*map(write, range(120)), "Finished.")
    dshc.patch({"id": "compaction", "disabled": True})
    dshc("run", "the very first message")
    tmux.start("-c", size=(80, 100)).see("Finished.")
    tmux.keys(*["PPage"] * 40)
    tmux.see("▌ the very first message")
    seen = []
    while "Finished." not in (screen := tmux.screen()):
        seen += [int(n) for n in re.findall(r"Write f(\d+)\.c", screen)]
        tmux.keys("NPage")
        tmux.type(mark := f"<{len(seen)}>")
        tmux.see(mark)
        tmux.keys("C-u")
    seen += [int(n) for n in re.findall(r"Write f(\d+)\.c", screen)]
    assert list(dict.fromkeys(seen)) == list(range(120))
    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid_in(tmux)}/status").read_text())
    assert SANITIZED or int(peak[1]) < 25_000
    model.play("Still live.")
    tmux.say("more")
    tmux.see("Still live.")


def test_skills_are_in_the_palette_and_jobs_above_a_narrow_composer(tmux, dshc, model, trusting):
    dshc.write(".claude/commands/shipit.md", "Ship it.")
    model.play(call("bash", command="sleep 99", background=True), "Serving.", "Noted.")
    tmux.start(size=(80, 24)).keys("C-p")
    tmux.type("shipit")
    tmux.see("/shipit")
    tmux.keys("Enter", "Enter")
    tmux.see("Serving.")
    assert "Ship it." in text_of(model.requests[0])
    tmux.click("› Stop  Jobs: sleep 99")
    tmux.see("Jobs: sleep 99", gone=True)


def test_a_bare_model_command_offers_the_models(tmux, dshc, model):
    other = dshc.json("model", "list")["providers"][0]["models"][-1]["id"]
    tmux.start(size=(80, 24)).type("/model")
    tmux.see("Choose this session's model")
    tmux.keys("Enter")
    tmux.see("Type to filter")
    tmux.say(other)
    wait_for(lambda: other in tmux.screen().splitlines()[-1], "the status line")


def test_typing_after_a_click_in_the_context_pane_makes_a_message(tmux, local, model):
    local.write({"new.txt": "fresh\n"})
    model.play("Heard.")
    assert "+0 -0" not in tmux.start().see("? new.txt")
    tmux.click("? new.txt")
    tmux.see("+fresh")
    tmux.keys("q")
    tmux.say("go on")
    tmux.see("▌ go on", "Heard.")


def test_a_port_that_opens_after_the_turn_is_one_click_away(tmux, dshc, model):
    dshc.write("~/permissions.json", {"default": "auto"})
    script = "until [ -e go ]; do sleep .05; done; python3 -m http.server 8123 >/dev/null 2>&1"
    model.play(call("bash", command=script, background=True), "Serving.")
    tmux.start(size=(80, 24)).say("serve")
    tmux.see("Serving.")
    tmux.see("working", gone=True)
    dshc.write("go", "")
    tmux.click("› Open  Ports: Port 8123")
    tmux.see("http://")


def test_a_table_wraps_below_its_last_column(tmux, model):
    tmux.start(size=(60, 24)).say("/status")
    assert re.search(r"│ Permission  .*\n │ {13}\w", tmux.see("Budget"))


def test_a_message_that_is_taken_back_keeps_its_images(tmux, dshc, model):
    Image.new("RGB", (4, 4)).save(dshc.root / "pasted.png")
    Image.new("RGB", (5, 5)).save(dshc.space / "named.png")
    model.play(Reply("Half", end="stall"), "Seen.")
    tmux.start().say("go")
    tmux.see("Half")
    tmux.paste(str(dshc.root / "pasted.png"))
    tmux.say(" is like @named.png ")
    tmux.see("queued:")
    (dshc.root / "pasted.png").unlink()
    tmux.keys("M-u")
    tmux.see("queued:", gone=True)
    tmux.see("[Image: pasted.png]")
    tmux.keys("Escape")
    tmux.see("working", gone=True)
    tmux.keys("Enter")
    tmux.see("Seen.")
    sent = [event for event in dshc.events() if event["type"] == "user/message"][-1]["data"]
    images = [block["attachment"] for block in sent["content"] if block["type"] == "image"]
    assert [image["name"] for image in images] == ["pasted.png", "named.png"]


def test_a_long_message_comes_whole_from_the_history(tmux, dshc, model):
    model.play("One.", "Two.")
    dshc("run", "a long line\n" * 3000 + "end")
    tmux.start("--continue").see("One.")
    tmux.keys("Up", "Enter")
    tmux.see("Two.")
    assert said(model.requests[1]) == said(model.requests[0])


@pytest.mark.parametrize("line, title", [("/model", "Model"), ("/undo --turn 1", "Undo from")])
def test_a_late_dialog_does_not_open_in_another_session(tmux, dshc, model, line, title):
    dshc.write(
        "~/workflows/w.yml", {"phases": [{"name": "p", "agents": [{"name": "a", "prompt": "x"}]}]}
    )
    released = threading.Event()
    model.play("One.")
    dshc("run", "hello")
    model.respond = lambda request: released.wait(20) and "Done."
    tmux.start("--continue", size=(80, 24)).see("One.")
    for typed in (
        "/workflow run w go ",
        line.replace("/undo", "/workbench undo") + "  ",
        "/nonesuch ",
    ):
        tmux.say(typed)
    tmux.keys("C-n")
    tmux.see("One.", gone=True)
    released.set()
    assert title not in tmux.see("there is no command '/nonesuch'")
