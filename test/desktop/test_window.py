"""The real window, driven as a person with a keyboard and a screen reader would."""

import io
import itertools
import json
import select
import subprocess
import threading

from model_server import DONE, KEY, Raw, Reply, call, event, pieces, said, text_of
from PIL import Image
from window import until, xdotool


def test_no_display_names_the_other_workbenches(dshc):
    error = dshc("desktop", code=2).stderr
    assert "no display" in error and "`dshc`" in error and "`dshc web`" in error


def test_no_other_command_loads_gtk(dshc):
    loaded = dshc("help", env={"LD_DEBUG": "files"}).stderr
    assert "ui-desktop.so" in loaded and "libgtk" not in loaded


def test_an_approval_a_denial_and_undo(launch, local, model):
    write = call("write_file", path="new.txt", content="made\n")
    model.play(write, call("bash", command="rm c.txt"), "Kept it.")
    window = launch()
    window.type("make a file\n")
    window.see("Allow write_file?", "+ made")
    window.type("y \n")  # typing answers nothing
    window.click("Remove the waiting message")
    assert not (local / "new.txt").exists()
    window.click("Allow once")
    window.see("Allow bash?", "rm c.txt")
    window.fill("If you deny it, say why", "I need that file")
    window.click("Deny")
    window.see("Kept it.", "Run rm c.txt, denied", "Not staged")
    assert "I need that file" in model.results()[-1] and (local / "c.txt").exists()
    assert local.read("new.txt") == "made\n"
    window.click("Undo a turn")
    window.find("Filter")
    window.keys("Return")
    window.click("Undo")
    window.see("Taken back", "Nothing has changed.")
    assert not (local / "new.txt").exists() and window.value("Message") == "make a file"


def test_stop_and_closing_during_a_turn(launch, model):
    model.play(Reply("First part", end="stall"), Reply("Again", end="stall"))
    window = launch()
    window.say("go")
    window.see("First part")
    window.keys("Escape")
    window.click("Retry")
    window.see("Again")
    window.keys("ctrl+q")
    window.click("Cancel")
    window.see("Stop and close", gone=True)
    assert window.child.poll() is None
    window.click("Close")
    window.click("Stop and close")
    assert window.child.wait(20) == 0


def test_a_restart_keeps_the_panes_and_marks_a_crash(launch, dshc, model):
    model.play("Noted.", Reply("Half", end="stall"), "Whole.")
    window = launch()
    window.say("remember this")
    window.see("Noted.")
    window.keys("ctrl+b", "ctrl+t")
    window.say("and this")
    window.see("Half", "Commands")
    window.child.kill()
    window.child.wait()
    panes = json.loads((dshc.home / "ui.json").read_text())
    assert (panes["context"], panes["dock"]) == (False, True)
    window = launch()
    window.see("Commands")
    window.click("remember this")
    window.see("Noted.")
    window.click("Retry")
    window.see("Whole.")


def test_a_worktree_is_delivered(launch, local, dshc, model):
    dshc.write("~/permissions.json", {"default": "auto"})
    report = {"summary": "Adds a file", "validation_status": "passed", "tests": []}
    ready = call("worktree_ready_for_review", **report, suggested_commit_message="Add new.txt")
    model.play(call("write_file", path="new.txt", content="new\n"), ready, "Ready.")
    window = launch()
    window.click("New isolated session")
    window.see("Worktree menu")
    window.say("add a file")
    window.see("Adds a file", "Ready.")
    assert not (local / "new.txt").exists()
    window.click("Preview in Local")
    until((local / "new.txt").exists, "the preview")
    window.click("Take the preview back")
    until(lambda: not (local / "new.txt").exists(), "the rollback")
    window.click("Preview in Local")
    window.click("Accept as one commit")
    window.click("Commit")
    until(lambda: local.git("log", "-1", "--format=%s") == "Add new.txt", "the commit")
    assert local.committed() == {"new.txt"}
    window.see("Accept as one commit", gone=True)


def test_text_is_never_markup_and_agrees_with_the_other_front_ends(launch, dshc, model):
    hostile = '<span size="900%">big</span> &amp; <a href="x">_y'
    reply = "3~5天，费用7~9万 **注意：**不要 [x](src/a.c#L3) [*a* `<b>`](https://a.invalid/?a&b='\"<)"
    model.play(Reply(f"{reply}\n\n`{hostile}`\u202e", reasoning=hostile))
    window = launch()
    window.say(hostile)
    window.see("3~5天，费用7~9万 注意：不要 x (src/a.c#L3) a <b>")
    assert "\u202e" not in window.text() and window.text().count(hostile) >= 3


def test_a_reply_looks_the_same_while_it_streams(launch, model):
    code = [f"line {n}" for n in range(20)]
    text = "Title\n===\n\n1. a\n\n2. b\n\n```c\n" + "\n".join(code) + "\n```\n|h|\n|-|\n|c|\n\nLast"
    go_on = threading.Event()
    slowly = [(event({"content": part}), lambda: go_on.wait(0.04)) for part in pieces(text, 7)]
    model.play(Raw([*itertools.chain(*slowly), go_on.wait, event(finish="stop"), DONE]))
    window = launch()
    window.say("go")

    def lines():
        nodes = window.tree.walk(window.find("Transcript").address)
        return "\n".join(node.name for node in nodes if node.role() == "label").split("\n")

    window.see("Last")
    streamed = lines()
    go_on.set()
    window.see("Copy the reply")
    assert streamed == lines() == ["go", "Title", "1.", "a", "2.", "b", *code, "h", "c", "Last"]


def test_a_reply_streams_and_the_hidden_session_says_when_it_ends(launch, model):
    go_on = threading.Event()
    parts = [event({"content": "One.\n\n- a\n- b\n\nTwo"}), go_on.wait, event({"content": "."})]
    model.play(Raw([*parts, event(finish="stop"), DONE]))
    argv = ["dbus-monitor", "--session", "member=Notify"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, bufsize=0) as monitor:
        try:
            window = launch()
            window.say("slow one")
            window.see("One.", "Two", "running")
            window.fill("Message", "a draft")
            window.keys("ctrl+n")
            window.see("What shall we do")
            assert window.value("Message") == ""
            go_on.set()
            window.see("unread")
            heard = b""
            while b"The agent has finished" not in heard:
                assert select.select([monitor.stdout], [], [], 20)[0], heard
                heard += monitor.stdout.read(4096)
        finally:
            go_on.set()
            monitor.terminate()
    window.click("slow one")
    window.see("Two.")
    assert window.value("Message") == "a draft" and "unread" not in window.text()


def test_completion_a_pasted_image_a_question_and_a_slip(launch, dshc, model):
    dshc.write("notes.txt", "the secret word is plum\n")
    model.play(call("ask_user", question="Which?", options=["Red", "Blue"]), "Blue it is.")
    png = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(png, "PNG")
    window = launch()
    window.say("/modl list")
    window.see("did you mean")
    assert window.value("Message") == "/modl list"
    window.fill("Message", "")
    window.type("see @no")
    window.see("notes.txt")
    window.keys("Tab")
    argv = ["xclip", "-selection", "clipboard", "-t", "image/png"]
    subprocess.run(argv, input=png.getvalue(), check=True, stderr=subprocess.DEVNULL)
    until(lambda: window.keys("ctrl+v") or window.nodes("Remove image.png"), "a paste")
    window.keys("Return")
    window.click("Blue")
    window.see("Blue it is.")
    assert "plum" in text_of(model.requests[0]) and "Blue" in model.results()[0]
    assert '"image"' in dshc.log().read_text()


def test_the_dock_runs_a_program_and_a_shell(launch, dshc, model):
    window = launch()
    window.keys("ctrl+shift+t")
    window.type("expr 40 + 2\n")
    window.click("Allow")
    window.see("\n42")
    window.click("Terminal")
    window.find("Shell")
    window.keys("ctrl+shift+t")
    window.type("echo $((6 * 9))$GDK_DEBUG > m && mv m mine.txt\n")
    until(lambda: (dshc.space / "mine.txt").exists(), "the shell's file")
    assert (dshc.space / "mine.txt").read_text() == "54\n"
    assert "mine.txt" not in dshc.log().read_text() and not model.requests


def test_a_key_a_setup_and_a_refused_title(launch, dshc, model):
    del dshc.env["DEEPSEEK_API_KEY"]
    model.play("Hello.")
    window = launch()
    window.see("No model has a key")
    window.tab_back_to("Key")
    window.type(KEY + "\n")
    window.see("No model has a key", gone=True)
    assert window.value("Key") == ""
    window.click("Settings")
    window.click("Setups")
    window.click("New setup")
    for name, text in ("Id", "research"), ("Name", "Terse"), ("Tools", "read_fil"):
        window.fill(name, text)
    window.fill("Prompt, if not the usual one", "Answer in one word.")
    window.click("Save")
    window.see("there is a setup 'research' already")
    window.fill("Id", "terse")
    window.click("Save")
    window.see("did you mean 'read_file'")
    window.fill("Tools", "read_file, grep")
    window.click("Save")
    window.see("Remove Terse")
    window.keys("Escape")
    window.click("Setup")
    window.click("Terse")
    window.say("hi")
    window.see("Hello.")
    assert "Answer in one word." in text_of(model.requests[0]) and said(model.requests[0]) == "hi"
    assert model.headers[0]["authorization"] == f"Bearer {KEY}"
    window.click("Session menu")
    window.click("Rename")
    window.fill("Title", "x" * 201)
    window.click("Save")
    window.see("200")
    assert window.value("Title") == "x" * 201


def test_a_provider_a_grant_and_a_space_are_added(launch, dshc, model):
    (dshc.root / "other").mkdir()
    window = launch()
    window.click("Settings")
    window.click("Add a provider")
    window.find("Filter")
    window.type("openai\n")
    window.fill("The key", KEY)
    window.click("Save")
    window.fill("Address", model.url)
    window.click("Add")
    window.see("now in the model menu")
    assert model.url in (dshc.home / "patch.yml").read_text()
    for name in "Permissions", "Add a grant", "A host":
        window.click(name)
    window.fill("A host", "a.invalid")
    window.click("Grant")
    window.see("Take back")
    assert "a.invalid" in dshc("grant", "list").stdout
    window.click("Spaces")
    window.click("Add a space")
    window.fill("Folder", str(dshc.root / "other"))
    window.click("Add")
    window.see(str(dshc.root / "other"))
    window.keys("Escape")
    window.see("Space menu", gone=True)
    window.keys("ctrl+shift+Right")
    window.see("What shall we do in other?")


def test_a_long_session_builds_only_what_is_in_view(launch, dshc, model):
    dshc.write("a.txt", "a\n")
    steps = [Reply(f"Step {n}.", calls=[("read_file", {"path": f"{n}.txt"})]) for n in range(90)]
    model.play(*steps, "The end.")
    dshc("run", "the beginning of it")
    window = launch("--continue")
    window.see("The end.")
    assert window.text().count("Step ") < 20
    until(lambda: window.keys(*["Prior"] * 5) or "Step 0." in window.text(), "the first step")
    assert window.text().count("Step ") < 20
    window.click("Go to the end")
    window.see("The end.")
    # GTK gives a widget that has no name that of its type.
    roles = {node.role() for node in window.nodes() if node.name[:3] in ("", "Gtk", "Adw")}
    assert not roles & {"push button", "toggle button", "text", "password text"}


def test_closing_asks_about_a_draft_and_a_program_in_the_terminal(launch, dshc, model):
    model.play("Hello.")
    window = launch()
    window.say("hi")
    window.see("Hello.")
    window.fill("Message", "not yet sent")
    window.keys("ctrl+n", "ctrl+t")
    window.click("Terminal")
    window.find("Shell")
    window.click("Close")
    window.see("A message has not been sent")
    assert "is running" not in window.text()
    window.click("Cancel")
    window.see("Close anyway", gone=True)
    window.keys("ctrl+shift+t")
    window.type("sh -c 'touch begun; exec cat'\n")
    until((dshc.space / "begun").exists, "the program")
    window.click("Close")
    window.see("A program is running in the dock's terminal")
    window.click("Close anyway")
    assert window.child.wait(20) == 0


def test_closing_asks_about_a_job_in_any_session(launch, model):
    model.play(call("bash", command="sleep 500", background=True), "Started.")
    window = launch()
    window.say("serve")
    window.click("Allow once")
    window.see("Started.")
    window.keys("ctrl+n", "ctrl+q")
    window.see("A background job is running")
    window.click("Cancel")
    window.click("serve")
    window.click("Stop")
    window.see("is running", gone=True)
    window.click("Close")
    assert window.child.wait(20) == 0


def test_a_double_click_makes_one_worktree(launch, local, dshc):
    window = launch()
    window.double_click("New isolated session")
    window.see("Worktree menu", "Created worktree")
    assert dshc("worktree", "list").stdout.count("working") == 1


def test_what_is_typed_while_the_palette_opens_is_kept(launch):
    window = launch()
    window.keys("--delay", 0, "ctrl+k", *"sett")
    until(lambda: window.value("Filter") == "sett", "all of the word")
    window.keys("Escape")
    window.see("Filter", gone=True)
    window.keys("--delay", 0, "ctrl+k", *"sett", "Return")
    window.see("Add a provider")


def test_the_keys_reach_sessions_and_spaces_without_the_left_pane(launch, dshc, model):
    model.play("Noted.")
    dshc("run", "an older session")
    dshc.write("~/ui.json", {"rail": False})
    window = launch()
    window.see("Git")
    window.keys("ctrl+shift+Right")
    window.see("What shall we do in default?")
    window.keys("ctrl+k")
    window.see("an older session")
    window.type("/retry")
    window.find("/retry")


def test_a_diff_beside_the_conversation_follows_a_change_of_style(launch, local, dshc):
    def choose(style):
        path = dshc.user_home / ".config/glib-2.0/settings/keyfile"
        dshc.write(path, f"[org/gnome/desktop/interface]\ncolor-scheme='prefer-{style}'\n")

    def inks():
        return {ink for _, ink in window.picture().convert("RGB").getcolors(1 << 24)}

    string_in_light, string_in_dark = (0x21, 0x87, 0x87), (0x5B, 0xC8, 0xAF)
    dshc.env.update(GSETTINGS_BACKEND="keyfile")
    dshc.write("new.c", 'char *solid = "████";\n')
    choose("light")
    window = launch()
    window.click("new.c")
    until(lambda: string_in_light in inks(), "the light colours")
    choose("dark")
    until(lambda: string_in_dark in inks(), "the dark colours")
    assert string_in_light not in inks()


def test_a_long_list_is_whole_and_has_few_widgets(launch, model):
    model.play("".join(f"1. *n{n}* <\n   - sub\n" for n in range(1, 351)))
    window = launch()
    window.say("count")
    window.see("Copy the reply")
    nodes = window.tree.walk(window.find("Transcript").address)
    lines = "\n".join(node.name for node in nodes if node.role() == "label").split("\n")
    assert lines[0:700:2] == [f"{n}.  n{n} <" for n in range(1, 351)]
    assert lines[1:700:2] == ["      •  sub"] * 350 and len(nodes) < 100


def test_a_minified_line_is_cut_and_says_so(launch, local, dshc):
    dshc.write("min.js", "é" * 100_000 + "\nlast\n")
    window = launch()
    window.click("min.js")
    window.see("é … (196002 more bytes are not shown)\n+ last")


def test_a_selection_spans_a_reply(launch, model):
    blocks = "First **é**\n\n- a\n- b\n\n```c\nint x;\n```\n|h|i|\n|-|-|\n|c|d|\n\nLast"
    model.play(f"Before\n\n{blocks}\n\nAfter")
    middle = "First é\n\n• a\n• b\n\nint x;\n\nh\ti\nc\td\n\nLast"
    window = launch()
    window.say("go")
    window.see("Copy the reply")

    def copies(text, keys="ctrl+c"):
        window.keys(keys)
        window.point_at("Message")
        xdotool("click", 1)
        window.keys("ctrl+a", "ctrl+v")
        until(lambda: window.value("Message") == text, repr(text))
        window.fill("Message", "")

    window.drag(("Before", 0.9), ("Last", 0.9))
    copies(middle)
    window.drag(("Last", 0.9), ("Before", 0.9))
    copies(middle)
    window.drag(("Last", 0.9), ("After", 0.9))
    xdotool("click", 3)
    window.find("Copy")
    copies("After", "Return")
    window.double_click("Last")
    window.keys("ctrl+a")
    copies(f"Before\n\n{middle}\n\nAfter")
