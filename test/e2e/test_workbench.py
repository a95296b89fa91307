"""What is typed in any workbench: messages, commands from habit, `!` and the dock."""

import subprocess
from pathlib import Path

import pytest
from harness import wait_for
from model_server import Reply, call, error, text_of


def git(dshc, *args):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, *args], cwd=dshc.space, check=True, capture_output=True)


@pytest.fixture
def repository(dshc):
    dshc.write("a.txt", "one\n")
    git(dshc, "init", "-b", "main")
    git(dshc, "add", ".")
    git(dshc, "commit", "-m", "first")


@pytest.mark.parametrize("text", ["/tmp is full, why?", "/tmp", "/a/b.c fails", "/login gives 404"])
def test_a_path_starts_a_message(bench, model, text):
    model.play("Yes.")
    bench.say(text)
    assert [block["text"] for block in bench.blocks("user")] == [text]


def test_only_near_names_are_suggested(bench, dshc):
    assert "did you mean 'compact'" in bench.submit("/comapct it all", "unknown_command")
    assert "did you mean 'help'" in bench.submit("/hlep", "unknown_command")
    assert "did you mean" not in bench.submit("/frobnicate", "unknown_command")
    assert "use one of" in bench.submit("/job frob x", "unknown_command")
    assert "Sandbox" in bench.submit("/status")["text"]
    assert not dshc.logs()


def test_a_shell_command_needs_no_approval_and_goes_with_the_next_message(bench, model):
    bench.submit("!echo $((6 * 7))")
    assert bench.until("call", state="done", caller="user")["tail"] == "42"
    wait_for(lambda: '"context"' in bench.dshc.log().read_text())
    assert not model.requests
    model.play("Yes.")
    bench.say("see?")
    assert "$ echo $((6 * 7))\\n42" in str(model.requests[0])
    bench.submit("!sleep 60")
    bench.until("call", state="running")
    assert bench.call("workbench cancel")["stopped"]
    bench.until("call", state="stopped")


def test_rules_still_judge_a_shell_command(dshc, bench):
    dshc.write("~/approvals.json", {"tools": {"bash(touch *)": "deny"}})
    bench.submit("!touch x")
    assert "touch *" in bench.until("call", state="denied")["tail"]
    assert not (dshc.space / "x").exists()


def test_the_dock_offers_to_allow_a_program(bench):
    offer = bench.submit("echo 'a b'", dock=True)["confirm"]
    assert bench.session is None and "can now run" in bench.submit(offer["line"])["text"]
    bench.submit("echo 'a b'", dock=True)
    bench.until("call", state="done", caller="dock")
    (result,) = bench.call("workbench dock")["blocks"]
    assert (result["command"], result["output"]) == ("echo 'a b'", "a b\n")


def test_undo_offers_turns_and_shows_what_goes_back(bench, dshc, model):
    model.play("A.", call("write_file", path="b.txt", content="b\n"), "B.", "C.")
    for text in "/permission auto", "first", "second", "third":
        bench.say(text)
    items = bench.submit("/undo")["pick"]["items"]
    assert [item["label"] for item in items] == ["third", "second", "first"]
    confirm = bench.submit(items[1]["line"])["confirm"]
    assert [file["path"] for file in confirm["diff"]] == ["b.txt"]
    assert (dshc.space / "b.txt").exists()
    done = bench.submit(confirm["line"])
    assert (done["compose"], done["text"]) == ("second", "Restored 1 file: b.txt")
    assert bench.blocks("notice")[-1]["text"] == "Undid turn 2 and those after it."
    assert not (dshc.space / "b.txt").exists()
    assert [item["label"] for item in bench.submit("/undo")["pick"]["items"]] == ["first"]


def test_new_resume_export_and_context(bench, dshc, model):
    model.play(call("list_dir", path="."), "Pears.", "Other.")
    bench.say("apples")
    first = bench.session
    assert "Pears." in Path(bench.submit("/export")["file"]).read_text()
    context = bench.submit("/context")["text"]
    assert "Tool results" in context and "list_dir" in context
    assert bench.submit("/clear") == bench.submit("/new") == {"new": str(dshc.space)}
    bench.session = None
    bench.say("apples too")
    (item,) = bench.submit("/resume pears apples")["pick"]["items"]
    assert item["label"] == "apples" and item["detail"].endswith(" · space")
    assert bench.submit(item["line"]) == {"open": first}


def test_a_key_typed_as_a_name_is_not_repeated(bench):
    assert bench.submit("/key") == {"secret": {"name": "DEEPSEEK_API_KEY"}}
    assert "sk-abc" not in bench.submit("/key sk-abc", "usage")


def test_a_review_gets_the_changes_and_only_reads(repository, bench, dshc, model):
    bench.submit("/permission danger-full-access")
    assert "nothing is uncommitted" in bench.submit("/review", "no_changes")
    dshc.write("a.txt", "two\n")
    write = call("write_file", path="b.txt", content="b")
    model.play(write, "One fault.", write, "Fixed.")
    bench.say("/review")
    assert "+two" in str(model.requests[0]) and "only reads" in model.results()[0]
    bench.say("fix it")
    assert (dshc.space / "b.txt").exists()


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_review_leaves_out_secrets_and_what_rules_hold_back(
    repository, bench, dshc, model, is_committed
):
    closed = [".env", "it's *.pem", "gone.pem", "deep/asked.txt"]
    for name in [*closed, "gone.txt"]:
        dshc.write(name, "API_KEY=old-9f8e7d6c5b4a\n" if name in closed else "was here\n")
    git(dshc, "add", ".")
    git(dshc, "commit", "-m", "old")
    git(dshc, "switch", "-c", "work")
    for name in closed:
        dshc.write(name, "API_KEY=new-1a2b3c4d5e6f\n")
    git(dshc, "rm", "-f", "gone.pem", "gone.txt")
    if is_committed:
        git(dshc, "commit", "-am", "new")
    rules = {"read_file(*.pem)": "deny", "read_file(deep/**)": "ask"}
    dshc.write("~/approvals.json", {"tools": rules})
    model.play("Fine.")
    bench.say("/review main" if is_committed else "/review")
    sent = text_of(model.requests[0])
    assert "-was here" in sent and all(name in sent for name in closed)
    assert "API_KEY" not in sent + dshc.logs()[0].read_text()


@pytest.mark.parametrize("here, named", [("main", "work"), ("work", "main")])
def test_a_review_of_a_branch_shows_that_branch(repository, bench, dshc, model, here, named):
    git(dshc, "switch", "-c", "work")
    dshc.write("a.txt", "two\n")
    git(dshc, "commit", "-am", "second")
    git(dshc, "switch", here)
    assert "no branch x; touch y" in bench.submit("/review 'x; touch y'", "no_changes")
    model.play("Fine.")
    bench.say(f"/review {named}")
    assert "-one\\n+two" in str(model.requests[0])
    (shown,) = (block["command"] for block in bench.blocks("call"))
    assert shown.startswith("git diff ") and "..." in shown and "$" not in shown


def test_init_asks_for_a_draft(bench, model):
    model.play("Done.")
    bench.say("/init")
    assert "Draft AGENTS.md" in str(model.requests[0])
    assert bench.blocks("user")[0]["text"] == "/init"


def test_a_worktree_session_belongs_to_its_project(repository, bench, dshc):
    bench.submit("/worktree create")
    state = bench.call("workbench state")
    assert state["folder"] != str(dshc.space) == state["session"]["project"]
    bench.submit("/worktree discard --force")
    assert bench.call("workbench state")["folder"] == str(dshc.space)
    assert bench.call("git status")["branch"] == "main"
    assert [each["id"] for each in dshc.json("session", "list", "--here")["sessions"]] == [
        bench.session
    ]


@pytest.mark.parametrize("text", ["@b.txt，然后", "请看@b.txt然后改", "（@b.txt）。", "@说明.md的内容"])
def test_a_reference_ends_where_chinese_goes_on(dshc, model, text):
    dshc.write("b.txt", "inside")
    dshc.write("说明.md", "inside")
    model.play("Yes.")
    dshc("run", text)
    assert "inside" in text_of(model.requests[0])


def test_an_undo_that_has_nothing_to_do_leaves_the_jobs(bench, model):
    model.play(call("bash", command="sleep 999", background=True), "Serving.")
    bench.say("/permission auto")
    bench.say("serve")
    for line in "/undo --turn 9", "/undo --files-only":
        bench.submit(line, "nothing_to_undo")
    assert [job["status"] for job in bench.call("workbench state")["jobs"]] == ["running"]


def test_retry_sends_nothing_unless_a_turn_is_unfinished(bench, model):
    model.play("Done.", Reply("Half", end="stall"))
    bench.submit("/retry", "nothing_to_retry")
    bench.say("go")
    bench.submit("/retry", "nothing_to_retry")
    bench.submit("more")
    model.stalled.wait()
    bench.submit("/retry", "agent_busy")
    assert len(model.requests) == 2


def test_the_queue_has_only_what_was_typed(bench, model):
    model.play(Reply("Half", end="stall"))
    bench.submit("go")
    model.stalled.wait()
    bench.submit("!true")
    wait_for(lambda: '"context"' in bench.dshc.log().read_text())
    bench.submit("然后 this")
    (waiting,) = bench.call("workbench state")["queue"]
    assert (waiting["text"], waiting["placement"]) == ("然后 this", "queued")


def test_messages_about_commands_are_in_a_workbenchs_words(bench):
    assert "`dshc import` in a shell" in bench.submit("/mcp")["text"]
    assert bench.submit("/claer", "unknown_command").startswith("there is no command '/claer'")
    assert "`/job` needs a second word; use one of" in bench.submit("/job", "unknown_command")


def test_a_model_is_picked_or_named(bench):
    last = bench.submit("/model")["pick"]["items"][-1]["label"]
    bench.submit(f"/model {last}")
    assert bench.call("workbench state")["models"]["current"]["model"] == last
    assert "did you mean 'list'" in bench.submit("/model lsit", "unknown_command")


def test_a_compaction_is_said_once(bench, model):
    model.respond = lambda request: "Short." if len(model.requests) > 3 else "Long words. " * 900
    for text in "one", "two", "three":
        bench.say(text)
    assert "`/summary`" in bench.submit("/compact")["text"]
    assert sum("ompacted" in block["text"] for block in bench.blocks("notice")) == 1


def test_the_viewer_obeys_a_rule_that_denies_and_masks_text_named_as_an_image(bench, dshc):
    dshc.write("~/approvals.json", {"tools": {"read_file(**/secrets/**/*.pem)": "deny"}})
    for path in "app/secrets/key.pem", "app/secrets/old/key.pem", "secrets/key.pem":
        dshc.write(path, "private")
        assert "cannot be shown" in bench.call("files read", "denied", path=path)
    dshc.write("shot.png", dshc.env["DEEPSEEK_API_KEY"])
    assert bench.call("files read", path="shot.png")["text"] == "[REDACTED:DEEPSEEK_API_KEY]"


def test_an_edit_of_a_waiting_message_keeps_what_is_attached(bench, dshc, model):
    dshc.write("notes.txt", "what the file says")
    model.play(Reply("Half", end="stall"), "Read.")
    bench.submit("go")
    model.stalled.wait()
    bench.submit("raed @notes.txt")
    (waiting,) = bench.call("workbench state")["queue"]
    bench.call("workbench queue", id=waiting["id"], action="edit", text="read @notes.txt")
    bench.call("workbench cancel")
    bench.settle()
    bench.call("workbench queue", id=waiting["id"], action="steer")
    bench.until("reply", text="Read.")
    assert "what the file says" in text_of(model.requests[-1])
    assert "raed" not in text_of(model.requests[-1])


def test_a_first_workflow_that_fails_keeps_its_session(bench, dshc, model):
    agents = [{"name": "a", "prompt": "x"}]
    dshc.write("~/workflows/w.yml", {"phases": [{"name": "p", "agents": agents}]})
    model.play(error(402, "poor"))
    bench.submit("/workflow run w go", "quota")
    assert any('"workflow/start"' in log.read_text() for log in dshc.logs())


def test_a_turn_that_starts_as_another_ends_shows_as_running(bench, model):
    bench.client.ask("workbench")
    for _ in range(10):
        model.stalled.clear()
        model.play("Done.", Reply("Half", end="stall"))
        bench.say("one")
        bench.submit("two")
        model.stalled.wait()
        assert [bench.client.next("activity")["running"] for _ in range(3)][-1]
        assert bench.client.ask("workbench")["running"] == [bench.session]
        bench.call("workbench cancel")
        assert not bench.client.next("activity")["running"]


def test_a_review_works_before_the_first_commit_and_names_a_missing_repository(bench, dshc, model):
    assert "not a git repository" in bench.submit("/review", "git_error")
    git(dshc, "init", "-q")
    git(dshc, "add", dshc.write("staged", "one\n"))
    dshc.write("untracked.txt", "")
    model.play("Fine.")
    bench.say("/review")
    assert "+one\\nuntracked.txt" in str(model.requests[0])


def test_each_menu_has_lines_that_choose_its_items(bench):
    bench.submit("/model use deepseek/unlisted")
    menus = bench.call("workbench state")["menus"]
    assert [item["label"] for item in menus["model"] if item["isChosen"]] == ["unlisted"]
    for defaults in False, True:
        for key, items in bench.call("workbench state", defaults=defaults)["menus"].items():
            item = next(item for item in items if not item["isChosen"])
            bench.submit(item["line"])
            bench.session = None if defaults else bench.session
            now = bench.call("workbench state")["menus"][key]
            assert [each["name"] for each in now if each["isChosen"]] == [item["name"]]
        bench.session = None
