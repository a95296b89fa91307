"""Worktrees in repositories as people keep them: ignored data, submodules, git-crypt, hooks,
touch-ups and conflicts."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from checkouts import LINES, Checkout, Local, do_unrelated_work, edited
from model_server import call
from test_worktree_faults import Sweep

TASK = {"a.txt": edited(l3="task")}
CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"
REMOVALS = {
    "finish": ["finish", "-m", "done"],
    "discard": ["discard", "--force"],
    "remove": ["remove", "--force"],
}


def remove(local, task, how):
    verb, *flags = REMOVALS[how]
    message = local(verb, task.id, *flags)["message"]
    assert not task.path.exists(), message
    return message


def salvage_of(task, suffix=""):
    return Checkout(task.dshc, task.dshc.home / f"salvage/{task.id}{suffix}")


def add_submodule(parent, path, files):
    library = Local(parent.dshc, parent.dshc.root / f"origin-{Path(path).name}").init(files)
    parent.git("submodule", "add", "-q", library.path, path)
    parent.git("commit", "-qm", "submodule")
    return library


@pytest.mark.parametrize("how", REMOVALS)
def test_all_that_only_the_worktree_has_is_salvaged(local, dshc, how):
    local.git("config", "filter.strip.clean", "grep -v ^output")
    ignored = "data/\nnode_modules/\ntarget/\nvendor/\n"
    local.commit({".gitignore": ignored, ".gitattributes": "*.nb filter=strip\n", "n.nb": "x\n"})
    kept = {
        "data/labels.json": "[1]\n",
        "data/deep/link": Path("../labels.json"),
        "c.txt": "assumed unchanged\n",
        "dir/d.txt": "skipped\n",
        "n.nb": "x\noutput 42\n",
        "dir/.git/not-a-repository": "hidden\n",
    }
    task = local.create({**TASK, **kept, "target/CACHEDIR.TAG": CACHE_TAG, "target/out": "x"})
    task.write({"data/node_modules/p/index.js": "x"})
    task.git("update-index", "--assume-unchanged", "c.txt")
    task.git("update-index", "--skip-worktree", "dir/d.txt")
    inner = Local(dshc, task / "vendor/clone").init().head()
    message, salvage = remove(local, task, how), salvage_of(task)
    assert salvage.read("data/deep/link") == "[1]\n"
    assert all(salvage.read(path) == text for path, text in kept.items() if type(text) is str)
    assert Checkout(dshc, salvage / "vendor/clone").head() == inner
    assert (salvage / "a.txt").exists() == (how != "finish") and not (salvage / "b.txt").exists()
    assert not (salvage / "target").exists() and not (salvage / "data/node_modules").exists()
    deleted = re.search("Deleted what tools make again: (.*)", message)[1].split(", ")
    assert sorted(deleted) == ["data/node_modules/", "target/"] and "data/" in message


@pytest.mark.parametrize("how", ["finish", "discard", "gone"])
def test_commits_that_only_the_worktree_leads_to_are_salvaged(local, dshc, how):
    add_submodule(local, "lib", {"l.txt": "l\n", ".gitignore": "*.log\n"})
    task = local.create()
    module, pinned = Checkout(dshc, task / "lib"), Checkout(dshc, local / "lib").head()
    module.git("switch", "-qc", "side")
    module.commit({"l.txt": "side\n"})
    module.git("switch", "-q", "--detach", pinned)
    module.write({"run.log": "log\n"})
    task.commit({"c.txt": "left behind\n"})
    left = task.head()
    task.git("reset", "-q", "--hard", "HEAD^")
    task.write(TASK)
    if how == "gone":
        shutil.rmtree(task.path)
    remove(local, task, "discard" if how == "gone" else how)
    salvage = salvage_of(task)
    assert Checkout(dshc, salvage / ".git-modules/lib").git("show", "side:l.txt") == "side"
    assert how == "gone" or salvage.read("lib/run.log") == "log\n"
    local.git("gc", "-q", "--prune=now")
    local.git("cat-file", "-e", left, code=1)
    local.git("fetch", "-q", salvage / "commits.bundle", "refs/*:refs/salvaged/*")
    assert local.git("show", f"{left}:c.txt") == "left behind" and local.pins() == []


def test_a_plain_delivery_salvages_nothing(local):
    add_submodule(local, "lib", {"l.txt": "l\n"})
    Checkout(local.dshc, local / "lib").commit({"l.txt": "not pushed\n"})
    local.commit({".gitattributes": "*.txt eol=crlf\n"})
    local.git("commit", "-qam", "advance")
    task = local.create()
    task.commit({"new.c": "first\n"})
    task.write({"new.c": "second\n"})
    local("checkpoint", "-m", "save")
    assert "Kept" not in remove(local, task, "finish") and not salvage_of(task).path.exists()


def test_submodules_are_filled_from_local_or_named(local, dshc):
    outer = add_submodule(local, "deps/outer", {"o.txt": "o\n"})
    inner = add_submodule(Local(dshc, local / "deps/outer"), "inner", {"i.txt": "i\n"})
    local.git("commit", "-qam", "advance")
    add_submodule(local, "absent", {"x": ""})
    local.git("submodule", "deinit", "-q", "absent")
    for origin in outer, inner:
        shutil.rmtree(origin.path)
    config = local.read(".git/config")
    task = local.create()
    assert task.read("deps/outer/o.txt") == "o\n" and task.read("deps/outer/inner/i.txt") == "i\n"
    assert "absent (Local has no copy)" in task.made["message"] and task.status() == {}
    listing = task.call("bash", command="git status -s; git submodule status --recursive")["value"]
    assert listing["exit_code"] == 0 and "deps/outer/inner" in listing["output"], listing
    module = Checkout(dshc, task / "deps/outer")
    assert module.git("remote", "get-url", "origin") == str(outer.path)
    remove(local, task.write(TASK), "finish")
    assert local.committed() == {"a.txt"} and local.read(".git/config") == config


def test_a_submodule_under_lfs_is_filled_with_content(local, dshc):
    local.git("lfs", "install", "--skip-repo")
    files = {".gitattributes": "*.bin filter=lfs -text\n", "big.bin": b"\0big" * 100}
    shutil.rmtree(add_submodule(local, "lib", files).path)
    assert local.create().read("lib/big.bin") == "\0big" * 100


def test_git_crypt(local, dshc):
    def crypt(*args):
        subprocess.run(["git-crypt", *args], cwd=local.path, env=dshc.env, check=True)

    crypt("init")
    local.commit({".gitattributes": "secret* filter=git-crypt diff=git-crypt\n", "secret": LINES})
    task = local.create()
    assert task.read("secret") == LINES and task.status() == {}
    assert task.call("bash", command="touch secret; git status -s")["value"]["output"] == ""
    task.write({"secret": edited(l3="task")}).ready()
    assert "+task\n" in local("diff")["files"][0]["patch"]
    local.commit({"secret": edited(l20="mine")})
    local("preview")
    local("rollback")
    remove(local, task, "finish")
    assert local.read("secret") == edited(l3="task", l20="mine") and local.status() == {}
    assert local.git("cat-file", "blob", "HEAD:secret").startswith("\0GITCRYPT")
    assert not salvage_of(task).path.exists()
    task = local.ready({"secret": edited(l3="again", l20="mine")})
    local.commit({"secret": edited(l3="clash", l20="mine")})
    local.refuses("apply_conflict", "preview", task.id, naming=["clash\n=======\nagain"])
    local("resolve", task.id, "--no-agent")
    assert "again\n=======\nclash\n" in task.read("secret")
    crypt("lock")
    assert local.create().read("a.txt") == LINES


@pytest.mark.parametrize("staged", [False, True])
def test_finalize_takes_touch_ups_once_they_are_seen(local, staged):
    status = do_unrelated_work(local)
    local.write({"a.txt": edited(l20="mine")})
    task = local.previewed({**TASK, "new.txt": "new\n", "dir/d.txt": "unwanted\n"})
    if staged:
        local.git("add", "new.txt")
    local.write({"a.txt": edited(l3="first try", l20="mine")})
    refusal = local.refuses("preview_modified", "finalize", naming=["-task\n+first try"])
    stale = re.search(r"--touch-ups (\w+)", refusal)[1]
    local.write({"a.txt": edited(l3="better", l20="mine"), "new.txt": "newer\n"})
    local.write({"dir/d.txt": "d\n"})
    local.refuses("preview_modified", "finalize", "--touch-ups", stale, naming=["+better"])
    assert task.state() == "preview_active"
    action = local("status")["actions"][0]
    assert action["needs_confirmation"] and "+newer" in action["patch"]
    local("finalize", "--touch-ups", action["args"]["touch_ups"])
    assert local.committed() == {"a.txt", "new.txt"} and local.status() == {**status, "a.txt": " M"}
    assert local.git("show", "HEAD:a.txt") + "\n" == edited(l3="better")
    assert not task.path.exists()


@pytest.mark.parametrize("verb", [["rollback"], ["checkpoint", "-m", "x"], ["discard", "--force"]])
def test_taking_a_preview_back_keeps_touch_ups(local, verb):
    local.write({"a.txt": edited(l20="mine")})
    before = local.image()
    task = local.previewed({**TASK, "new.txt": "new\n"})
    local.git("add", "new.txt")
    local.write({"a.txt": edited(l3="better", l20="mine"), "new.txt": "newer\n"})
    local(*verb)
    keeper = salvage_of(task) if verb[0] == "discard" else task
    assert local.image() == before
    assert keeper.read("a.txt") == edited(l3="better") and keeper.read("new.txt") == "newer\n"
    if verb[0] == "checkpoint":
        assert task.status() == {}
    if verb[0] == "rollback":
        local("preview")
        assert local.read("a.txt") == edited(l3="better", l20="mine")


def test_a_touch_up_that_does_not_fit_the_worktree_is_salvaged(local):
    local.write({"a.txt": edited(l20="mine")})
    before, task = local.image(), local.previewed(TASK)
    local.write({"a.txt": "rewritten\n"})
    assert "a.txt" in local("rollback")["message"] and local.image() == before
    assert salvage_of(task, "-touch-ups").read("a.txt") == "rewritten\n"


def test_a_conflict_shows_its_lines_and_the_agent_resolves_it(local, dshc, model):
    add_submodule(local, "lib", {"l.txt": "l\n"})
    task = local.create()
    task.commit({"b.txt": "committed\n"})
    task.write({**TASK, "new.txt": "new\n"}).ready()
    local.write({"a.txt": edited(l3="mine")})
    local.refuses("apply_conflict", "preview", naming=["a.txt:3:", "commit it"])
    assert "resolve" not in local("status")["actions"][0]["command"]
    Checkout(dshc, local / "lib").commit({"l.txt": "moved\n"})
    local.git("commit", "-qam", "mine")
    lines = "<<<<<<< Local\nmine\n=======\ntask\n>>>>>>> the task"
    local.refuses("apply_conflict", "preview", naming=[lines, "worktree resolve"])
    assert local("list")["worktrees"][0]["actions"][0]["command"] == "worktree resolve"
    before = local.image()
    model.play(
        call("read_file", path="a.txt"),
        call("write_file", path="a.txt", content=edited(l3="both")),
        "Resolved.",
    )
    assert "Resolved." in dshc("worktree", "resolve", "--yes").stdout and local.image() == before
    assert "a.txt:3:" in str(model.requests[0]["messages"])
    assert task.head() == local.head() and task.read("lib/l.txt") == "moved\n"
    assert "Kept" not in remove(local, task, "finish")
    assert local.committed() == {"a.txt", "b.txt", "new.txt"}
    assert local.read("a.txt") == edited(l3="both")


def test_conflict_markers_are_never_delivered(local):
    task = local.ready(TASK)
    local.refuses("operation_not_allowed", "resolve")
    local.commit({"a.txt": edited(l3="mine")})
    assert local("resolve", "--no-agent")["files"] == ["a.txt"]
    for verb in "ready", "finish":
        local.refuses("apply_conflict", verb, "-m", "x", naming=["markers", "a.txt"])
    assert "task\n=======\nmine\n" in task.read("a.txt")


@pytest.mark.parametrize("verb", ["resolve", "rollback"])
def test_a_fault_while_the_worktree_is_written_loses_nothing(local, verb):
    task = local.ready({**TASK, "new.txt": "new\n"})
    if verb == "rollback":
        local("preview")
        local.write({"a.txt": edited(l3="better"), "new.txt": "newer\n"})
    else:
        local.commit({"a.txt": edited(l3="mine"), "dir": None, "other/o.txt": "o\n"})
    command = [verb, "--no-agent"] if verb == "resolve" else [verb]
    start, sweep = task.state(), Sweep(local, command)
    faults = sweep.faults()
    after = local.image(), task.image()
    for fault in faults:
        done = sweep.run(fault)
        (listed,) = sweep.restart(fault)
        if listed["state"] == start:
            local(*command)
        assert (local.image(), task.image()) == after, (fault, done.stderr, listed.get("problem"))


def test_finish_runs_hooks_in_the_sandbox_unless_confirmed(local, dshc):
    outside = dshc.user_home / "ran"
    local.script("scripts/lint.sh", "true")
    local.commit({"scripts/lint.sh": "#!/bin/sh\n"})
    local.script(".git/hooks/pre-commit", "sh scripts/lint.sh")
    local.script(".git/hooks/commit-msg", 'git diff --cached --name-only >>"$1"')
    local.git("update-index", "--split-index")
    local.ready({"scripts/lint.sh": f"touch {outside} .git/hooks/planted; true\n"})
    local("finish")
    assert not outside.exists() and not (local / ".git/hooks/planted").exists()
    assert local.git("log", "-1", "--format=%B") == "the task\nscripts/lint.sh\n"
    local.ready(TASK)
    dshc.patch({"id": "sandbox", "disabled": True}, {"id": "tool-shell", "disabled": True})
    local.refuses("confirmation_required", "finish", naming=["--confirm"])
    local("finish", "--confirm")
    assert outside.exists()


def test_a_changed_filter_script_needs_confirmation(local):
    local.commit({"strip.sh": "cat\n", ".gitattributes": "*.txt filter=strip\n"})
    local.git("config", "filter.strip.clean", "sh ./strip.sh")
    local.ready({"strip.sh": "cat; true\n"})
    local.refuses("confirmation_required", "finish", naming=["strip.sh"])
