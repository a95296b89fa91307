"""What the model may do in and about a worktree, and what it is told."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from checkouts import Local, edited
from harness import BINARY, Dshc
from model_server import call

TASK = {"a.txt": edited(l3="task")}
REPORT = {
    "summary": "Add a file",
    "validation_status": "passed",
    "tests": [{"command": "make check", "status": "passed"}],
    "suggested_commit_message": "Add new.txt",
}
OWNER_TOOLS = ["begin_next_iteration", "list", "ready_for_review", "resume_revision"]


def offered(model):
    names = (tool["function"]["name"] for tool in model.requests[-1]["tools"])
    return [name.removeprefix("worktree_") for name in names if name.startswith("worktree_")]


def told(dshc, model, session):
    """What one more turn adds to the session's context."""
    model.play("ok")
    dshc("run", "--session", session, "and now?")
    messages = model.requests[-1]["messages"]
    last = max((n for n, each in enumerate(messages) if each["role"] == "assistant"), default=0)
    return "\n".join(each["content"] for each in messages[last + 1 :])


def new_session(dshc, model):
    model.play("ok")
    return json.loads(dshc("run", "--json", "hello").stdout.splitlines()[0])["id"]


def test_the_everyday_path_is_three_commands(local, dshc, model):
    local.write({"mine.txt": "mine\n"})
    write = call("write_file", path="new.txt", content="new\n")
    model.play(write, call("worktree_ready_for_review", **REPORT), "Done.")
    ran = dshc("run", "--worktree", "--yes", "add a file")
    assert ran.stdout == "Done.\n" and not (local / "new.txt").exists()
    for words in "stays in Local: mine.txt", "Add a file", "passed", "dshc worktree preview":
        assert words in ran.stderr
    shown = dshc("worktree", "preview").stdout
    assert "new.txt" in shown and "dshc worktree finalize" in shown and "rollback" in shown
    done = dshc("worktree", "finalize").stdout
    assert f"as {local.head()[:8]} on main" in done
    assert local.git("log", "-1", "--format=%s") == "Add new.txt"
    assert local.status() == {"mine.txt": "??"}


def test_the_model_has_five_tools_and_each_only_where_it_fits(empty, dshc, model):
    new_session(dshc, model)
    assert offered(model) == []
    empty.init()
    model.play(call("worktree_create"), call("worktree_list"), "ok")
    dshc("run", "--yes", "isolate this")
    assert offered(model) == ["create", "list"]
    made, listed = map(json.loads, model.results())
    assert (made["kind"], made["state"]) == ("worktree_create", "working") and "actions" not in made
    assert [each["checkout_id"] for each in listed["worktrees"]] == [made["checkout_id"]]
    handoff = f"belongs to session {made['target_session_id']}. Stop editing"
    assert handoff in json.dumps(model.requests[-1])
    told(dshc, model, made["target_session_id"])
    assert offered(model) == OWNER_TOOLS


def test_each_state_has_its_context_and_its_guard(local, dshc, model):
    source = new_session(dshc, model)
    task = local.create(TASK, "--session", source)

    def check(text, writable):
        context = told(dshc, model, task.session)
        assert f"Edit only in {task.path}, never in {local.path}. {text}" in context
        for result in task.call("bash", command="true"), dshc.call(
            "bash", {"command": "true"}, "--yes", cwd=task.path
        ):
            assert result["ok"] if writable else text in result["error"]["message"]
        assert task.call("read_file", path="a.txt")["ok"]

    check("When validated, call worktree_ready_for_review last", True)
    assert "Edit only" not in told(dshc, model, task.session)
    status = local("status")
    assert status["local"] == {"branch": "main", "head": local.head(), "dirty": False}
    assert status["isolated"] == {"branch": None, "head": local.head(), "dirty": True}
    task.ready()
    check("Review pending.", True)
    local("preview")
    check("A preview is in Local. Change nothing", False)
    assert "A preview is in Local." in told(dshc, model, source)
    edit = dshc.call("write_file", {"path": "x", "content": ""}, "--yes", "--session", source)
    assert "A preview is in Local." in edit["error"]["message"]
    local.git("switch", "-qc", "side")
    local.fails("stale_local", "rollback")
    assert local("status")["local"]["branch"] == "side"
    check("Recovery is needed.", False)
    local.git("switch", "-q", "main")
    local("finalize", "retain_manual")
    check("Frozen until the user cleans up.", False)
    local("cleanup")
    assert "Call worktree_begin_next_iteration" in told(dshc, model, task.session)
    assert "no worktree is active" in told(dshc, model, source)
    write = call("write_file", path="new.txt", content="new\n")
    model.play(write, call("worktree_begin_next_iteration"), write, "ok")
    dshc("run", "--yes", "--session", task.session, "more")
    assert "is denied" in model.results()[-3] and task.read("new.txt") == "new\n"


def test_an_edit_ends_the_review_and_a_look_does_not(local):
    task = local.ready(TASK)
    assert task.call("bash", command="git status")["ok"] and task.state() == "ready_for_review"
    assert task.call("write_file", path="new.txt", content="new\n")["ok"]
    assert task.state() == "working"


def test_a_space_above_local_cannot_write_into_a_preview(local, dshc):
    inner = Local(dshc, dshc.root / "projects/inner").init()
    inner.previewed(TASK)

    def write(path):
        return dshc.call("write_file", {"path": path, "content": ""}, "-y", cwd=inner.path.parent)

    assert "A preview is in Local" in write("inner/a.txt")["error"]["message"]
    assert write("notes.txt")["ok"]


def test_only_the_owner_acts(local, dshc, model):
    source, stranger = new_session(dshc, model), new_session(dshc, model)
    task, unopened = (local.create(None, "--session", source) for _ in range(2))
    told(dshc, model, task.session)
    assert len(local("list", "--session", source)["worktrees"]) == 2
    assert len(local("list", "--session", task.session)["worktrees"]) == 1
    assert local("list", "--session", stranger)["worktrees"] == []
    for verb, session in ("ready", source), ("discard", source), ("status", stranger):
        local.refuses("not_owner", verb, task.id, "--session", session)
    local.refuses("not_owner", "ready", unopened.id, "--session", task.session)
    local.refuses("target_unselected", "status", "--session", source)
    local.fails("session_not_found", "status", "--session", "0" * 8)
    assert not dshc.call("worktree_ready_for_review", REPORT, cwd=task.path)["ok"]
    elsewhere = Local(dshc, dshc.root / "elsewhere").init()
    elsewhere.refuses("project_mismatch", "discard", task.id)
    assert elsewhere("list")["worktrees"] == []
    assert local("discard", unopened.id, "--session", source)["state"] == "discarded"
    moved = dshc("run", "--session", task.session, "--space", local.path, "hi", code=1)
    assert "cannot change its space" in moved.stderr


def test_a_parent_delivers_its_subagents_worktree(local, dshc, model):
    parent = new_session(dshc, model)
    task = local.create(TASK, "--session", parent, "--subagent")
    header = json.loads((dshc.home / f"sessions/{task.session}.jsonl").read_text().splitlines()[0])
    assert (header["origin"], header["parentSession"]) == ("subagent", parent)
    assert "Stop editing" not in told(dshc, model, parent)
    local("finish", "--session", parent, "-m", "done")
    assert local.committed() == {"a.txt"}


@pytest.fixture
def visible(dshc, local):
    """Local, with its home, outside /tmp, which the sandbox would hide in any case."""
    root = Path(tempfile.mkdtemp(prefix="dshc-test-", dir="/var/tmp")).resolve()
    other = Dshc(root)
    shutil.copy(dshc.user_home / ".gitconfig", other.user_home)
    yield Local(other, other.space).init()
    shutil.rmtree(root)


def test_a_sandboxed_command_builds_and_reads_but_cannot_deliver(visible):
    task = visible.ready(TASK)
    before = visible.image(), visible.git("for-each-ref"), visible.registry.read_bytes()
    forged = f"cp {visible.registry} $TMPDIR/ || echo '{visible.registry.read_text()}' >$TMPDIR/"
    for command in (
        f"{BINARY} worktree finish {task.id}",
        f"{BINARY} worktree discard {task.id} --force",
        f"{forged}{visible.registry.name}; DSHC_HOME=$TMPDIR {BINARY} worktree finish",
        f"git diff | git -C {visible.path} apply",
        f"echo 'gitdir: {os.devnull}' >.git",
    ):
        assert task.call("bash", command=command)["value"]["exit_code"] != 0, command
    assert (visible.image(), visible.git("for-each-ref"), visible.registry.read_bytes()) == before
    work = task.call("bash", command="git log --format=%s && git diff --name-only && touch built")
    assert work["value"]["output"].split() == ["first", "a.txt"] and (task / "built").exists()


def test_without_the_row_nothing_else_changes(local, dshc, model):
    new_session(dshc, model)
    dshc.patch({"id": "git-worktree", "disabled": True})
    new_session(dshc, model)
    first, second = model.requests
    others = [tool for tool in first["tools"] if "worktree" not in tool["function"]["name"]]
    assert second == {**first, "tools": others} and not local.registry.exists()
    dshc("worktree", "list", code=2)
    assert "worktree" in dshc("run", "--worktree", "hello", code=1).stderr
