"""Preview, rollback and finalize, beside the user's own work."""

import json
import os
from pathlib import Path

import pytest
from checkouts import FILES, LINES, Fault, do_unrelated_work, edited

TASK = {"a.txt": edited(l3="task"), "new/n.txt": "new\n"}


def test_preflight_changes_nothing(local):
    local.ready(TASK)
    do_unrelated_work(local)

    def everything():
        kept = local / ".git/index", local.registry
        return local.image(), local.git("for-each-ref"), [path.read_bytes() for path in kept]

    before = everything()
    result = local("preflight")
    assert (result["status"], result["files"]) == ("ready", sorted(TASK))
    assert everything() == before


def test_preflight_reports_how_local_stands(local):
    local.ready(TASK)
    local.commit({"c.txt": "later\n"})
    assert local("preflight")["status"] == "local_advanced"
    local.write({"a.txt": TASK["a.txt"]})
    assert local("preflight")["held_files"] == ["a.txt"]
    local.write(TASK)
    assert local("preflight")["status"] == "already_in_local"
    local.write({".git/MERGE_HEAD": local.head()})
    blocked = local("preflight", code=1)
    assert (blocked["status"], blocked["reason"]) == ("blocked", "local_busy")


def test_every_kind_of_task_edit_arrives_unstaged(local):
    before = local.image()
    task = local.create()
    task.commit({"a.txt": "committed\n"})
    task.stage({"b.txt": "staged\n"})
    task.write({"c.txt": "unstaged\n", "new.bin": b"\0\xff\r\n", "dir": None}).ready()
    local("preview")
    assert local.image() == {**before, "files": task.files()}
    local("rollback", "--resume")
    assert local.image() == before and task.state() == "working" and local.pins() == []
    local.refuses("preview_not_active", "rollback")


@pytest.mark.parametrize("verb", ["rollback", "finalize"])
def test_unrelated_work_keeps_its_layers(local, verb):
    local.ready(TASK)
    status = do_unrelated_work(local)
    before = local.image()
    local("preview")
    local.git("gc", "-q", "--prune=now")
    local(verb)
    assert local.status() == status and local.git("show", ":b.txt") == "staged"
    assert local.image() == before if verb == "rollback" else local.committed() == set(TASK)


def test_local_hunks_in_a_task_file_keep_their_layers(local):
    local.create(TASK)
    local.stage({"a.txt": edited(l15="staged")})
    local.write({"a.txt": edited(l15="staged", l28="unstaged")})
    local("finish", "-m", "the task")
    assert local.git("log", "--format=%s").split("\n") == ["the task", "first"]
    assert local.git("show", "HEAD:a.txt") + "\n" == edited(l3="task")
    assert local.git("show", ":a.txt") + "\n" == edited(l3="task", l15="staged")
    assert local.read("a.txt") == edited(l3="task", l15="staged", l28="unstaged")


def test_a_task_that_overlaps_the_index_cannot_be_committed(local):
    local.create(TASK)
    local.stage({"a.txt": edited(l3="staged")})
    local.write({"a.txt": LINES})
    local.refuses("commit_isolation_conflict", "finish", "-m", "x", naming=["a.txt", "unstage"])


@pytest.mark.parametrize("change", ["write", "commit"])
def test_both_sides_changing_one_place_is_a_conflict(local, change):
    local.commit({"logo.bin": b"\0old"})
    task = local.ready({"a.txt": edited(l3="task"), "logo.bin": b"\0task", "c.txt": "fine\n"})
    getattr(local, change)({"a.txt": edited(l3="mine"), "logo.bin": b"\0mine"})
    result = local("preflight", code=1)
    assert (result["status"], result["files"]) == ("conflict", ["a.txt", "logo.bin"])
    local.refuses("apply_conflict", "preview", naming=["a.txt, logo.bin"])
    assert task.state() == "ready_for_review"


@pytest.mark.parametrize("history", ["rebased", "merged", "rewritten"])
def test_only_the_remainder_is_previewed(local, history):
    task = local.create()
    task.commit({"a.txt": edited(l3="first")})
    if history == "rebased":
        local.commit({"c.txt": "later\n"})
        task.git("rebase", "-q", "main")
        local.write({"c.txt": "later still\n"})
    elif history == "merged":
        local.git("merge", "-q", task.head())
    else:
        local.stage({"c.txt": "amended\n"})
        local.git("commit", "-q", "--amend", "-m", "other")
    task.write({"a.txt": edited(l3="second")}).ready()
    assert local("preview")["files"] == ["a.txt"] and local.read("a.txt") == edited(l3="second")


def test_no_change_makes_no_commit(local):
    before = local.image()
    local.create()
    local.refuses("invalid_input", "finish", "-m", " \r\n", naming=["-m"])
    local.refuses("invalid_input", "finish")
    done = local("finish", "-m", "nothing")
    assert (done["state"], done["proof"]["commit"]) == ("delivered", None)
    assert local.image() == before


def test_a_project_in_a_subfolder_delivers_only_that(local):
    task = local.create({"d.txt": "task\n", "../c.txt": "outside\n"}, cwd=local / "dir")
    assert task.path.name == "dir"
    local.refuses("operation_not_allowed", "ready", naming=["c.txt", "outside its project"])
    local.commit({"c.txt": "outside\n"})
    task.ready()
    local("finish")
    assert local.committed() == {"dir/d.txt"}


@pytest.mark.parametrize("verb, change", [("preview", "write"), ("finish", "commit")])
def test_work_after_the_review_makes_it_stale(local, verb, change):
    task = local.ready(TASK)
    getattr(task, change)({"late.txt": "late\n"})
    stale = local("diff")
    assert stale["stale"] and stale["files"] == []
    assert "late.txt" in [file["path"] for file in local("diff", "--all")["files"]]
    local.refuses("stale_isolated", verb, naming=["late.txt"])
    assert task.state() == "working"


RACES = {
    "HEAD": "git commit -q --allow-empty -m race",
    "c.txt": "echo race >c.txt; git add c.txt",
    "a.txt": "echo race >>a.txt",
}


@pytest.mark.parametrize("changed", RACES)
@pytest.mark.parametrize("verb", ["preview", "rollback", "finalize"])
def test_a_change_just_before_the_write_stops_it(local, dshc, verb, changed):
    local.ready(TASK) if verb == "preview" else local.previewed(TASK)
    copy = dshc.root / "raced"
    script = f"{RACES[changed]}; cp -a . {copy}"
    race = Fault(dshc, "run", "rename */managed-checkouts.json", run=script)
    local.fails("stale_local", verb, naming=[changed], env=race.env())
    assert local.image() == type(local)(dshc, copy).image()
    assert not (local / ".git/index.lock").exists()


def test_an_edit_in_the_last_instant_is_kept(local, dshc):
    local.ready({"a.txt": "task\n", "c.txt": "task\n"})
    race = Fault(dshc, "run", "renameat2 preview-1", run="echo race >c.txt")
    local.fails("stale_local", "preview", naming=["c.txt"], env=race.env())
    assert local.read("c.txt") == "race\n" and local.read("a.txt") == LINES
    assert local("status")["state"] == "ready_for_review"


def test_no_preview_without_a_receipt(local, dshc):
    task = local.ready(TASK)
    fault = Fault(dshc, "once", "write */managed-checkouts.json*")
    before = local.image()
    local.fails("no_space", "preview", env=fault.env())
    assert local.image() == before and task.state() == "ready_for_review" and local.pins() == []


@pytest.mark.parametrize("verb", ["rollback", "finalize"])
def test_an_unrelated_commit_during_a_preview_is_kept(local, verb):
    local.previewed(TASK)
    local.commit({"c.txt": "later\n"})
    later = local.head()
    local(verb)
    assert local.status() == {} and local.read("c.txt") == "later\n"
    assert local.git("rev-parse", "HEAD" if verb == "rollback" else "HEAD^") == later


@pytest.mark.parametrize("verb", ["rollback", "finalize"])
def test_edits_beside_the_preview_are_kept(local, verb):
    local.previewed(TASK)
    local.write({"a.txt": edited(l3="task", l20="mine")})
    local(verb)
    assert local.status() == {"a.txt": " M"}
    assert local.read("a.txt") == edited(l3="line 3" if verb == "rollback" else "task", l20="mine")


@pytest.mark.parametrize("cause", ["switch", "rewrite", "committed"])
def test_a_preview_that_local_left_is_detached_until_that_is_undone(local, cause):
    before, start = local.image(), local.head()
    task, other = local.previewed(TASK), local.ready({"c.txt": "other\n"})
    if cause == "switch":
        local.git("switch", "-qc", "side")
    elif cause == "rewrite":
        local.git("commit", "-q", "--amend", "-m", "reworded")
    else:
        local.commit(TASK)
    code = "stale_local" if cause in ("switch", "rewrite") else "preview_modified"
    local.refuses(code, "rollback", task.id, naming=["--abandon"])
    assert task.state() == "preview_detached"
    local.refuses("operation_not_allowed", "discard", task.id, "--force")
    local("preview", other.id)
    local("rollback", other.id)
    local.git("switch", "-q", "main")
    local.git("reset", "-q", start)
    local.write(TASK)
    local("rollback", task.id)
    assert local.image() == before


def test_abandon_leaves_local_and_keeps_its_earlier_files(local, dshc):
    task = local.ready(TASK)
    local.write({"a.txt": edited(l20="only here")})
    local("preview")
    local.commit({"a.txt": "rewritten\n"})
    local.refuses("preview_modified", "rollback", naming=["a.txt"])
    before = local.image()
    assert local("recover", "--abandon")["state"] == "working" and local.image() == before
    assert (dshc.home / f"salvage/{task.id}-local/a.txt").read_text() == edited(l20="only here")


@pytest.mark.parametrize("undone", [{"a.txt": LINES}, {"new": None}])
def test_a_preview_undone_by_hand_is_not_committed(local, undone):
    local.previewed(TASK)
    local.write(undone)
    local.refuses("preview_modified", "finalize", naming=undone)
    local("rollback")
    assert local.status() == {}


@pytest.mark.parametrize("verb", ["rollback", "finalize"])
def test_a_staged_preview(local, verb):
    local.previewed({**TASK, "c.txt": None})
    local.git("add", "-A")
    local(verb)
    assert local.status() == {}
    assert local.git("rev-list", "--count", "HEAD") == ("1" if verb == "rollback" else "2")


def test_one_preview_at_a_time(local, dshc):
    tasks = [local.ready({name: "task\n"}) for name in ("a.txt", "b.txt")]
    racers = [dshc.start("worktree", "preview", task.id, "--json") for task in tasks]
    results = [json.loads(dshc.finish(racer, None).stdout) for racer in racers]
    winner, loser = tasks[::-1] if "error" in results[0] else tasks
    assert len(local.status()) == 1
    message = local.refuses(
        "project_acceptance_busy", "finish", loser.id, naming=[winner.id, winner.session]
    )
    assert str(dshc.root) not in message
    local("finalize", winner.id)
    local("preview", loser.id)


def test_a_diff_is_capped(local):
    task = local.create({f"many/{n:03}": "x\n" for n in range(210)})
    result = local("diff")
    assert (len(result["files"]), result["file_count"], result["truncated"]) == (200, 210, True)
    assert result["files"][0]["patch"] == "--- /dev/null\n+++ b/many/000\n@@ -0,0 +1,1 @@\n+x\n"
    listed = local("diff", "--all")["files"]
    assert (len(listed), listed[-1]["patch"], listed[-1]["added"]) == (210, None, 1)
    assert local("diff", "--path", "many/209")["files"][0]["patch"].endswith("+x\n")
    task.write({f"big/{n}": f"{n} {'wide ' * 20}\n" * 2000 for n in range(15)})
    sizes = [len(file["patch"].encode()) for file in local("diff")["files"]]
    assert 90 << 10 < max(sizes) <= 100 << 10 and 1000 << 10 < sum(sizes) <= 1 << 20


@pytest.mark.parametrize("obstacle", ["secret.env", "dir/x.env", "c.txt", "cache.env"])
def test_files_that_git_does_not_hold_are_never_overwritten(local, obstacle):
    local.commit({".gitignore": "*.env\n"})
    task = local.create({"dir": "now a file\n", "c.txt": "task\n"})
    task.stage({"secret.env": "task\n", "cache.env/inner": "task\n"})
    task.ready()
    local.git("update-index", "--assume-unchanged", "c.txt")
    local.write({obstacle: "precious\n"})
    assert local("preflight", code=1)["reason"] == "local_obstruction"
    local.refuses("local_obstruction", "preview", naming=[obstacle, "move them away"])


def test_changes_to_what_is_ignored(local):
    local.commit({".gitignore": "*.log\n*.tmp\n"})
    task = local.create({".gitignore": "*.log\nmine.txt\n"})
    task.stage({"kept.log": "forced\n"})
    task.ready()
    local.write({"mine.txt": "untracked\n", "scratch.tmp": "ignored\n"})
    before = local.image()
    assert local("preview")["files"] == [".gitignore", "kept.log"]
    local("rollback")
    assert local.image() == before
    local("preview")
    local.write({".gitignore": "*.log\nmine.txt\n", "kept.log": "forced\n"})
    (local / "kept.log").chmod(0o600)
    local("rollback")
    assert local.image() == before


def test_a_file_that_the_task_untracks_stays_on_disk(local):
    local.commit({".env": "SETTING=1\n"})
    local.create({".gitignore": ".env\n"}).git("rm", "-q", "--cached", ".env")
    local("finish", "-m", "untrack")
    assert local.committed() == {".env", ".gitignore"} and local.status() == {}
    assert local.read(".env") == "SETTING=1\n" and ".env" not in local.git("ls-files").split()


def test_links_modes_swaps_and_renames(local, dshc):
    outside = dshc.write(dshc.root / "outside/d.txt", "outside\n").parent
    local.commit({"link": outside, "pointer": outside / "d.txt"})
    (local / "dir").chmod(0o775)
    before = local.image()
    task = local.create({"dir": outside, "link": None, "c.txt": None, "pointer": "a file\n"})
    task.write({"link/d.txt": "inside\n", "c.txt/inner": "inner\n", "dangling": Path("nowhere")})
    task.git("mv", "b.txt", "renamed.txt")
    (task / "a.txt").chmod(0o755)
    task.ready()
    local("preview")
    assert local.files() == task.files()
    local("rollback")
    assert local.image() == before
    local("finish")
    assert local.status() == {} and os.listdir(outside) == ["d.txt"]
    assert (outside / "d.txt").read_text() == "outside\n"


def test_a_local_edit_follows_a_rename(local):
    local.ready({"a.txt": None, "moved.txt": LINES})
    local.write({"a.txt": edited(l9="mine")})
    local("finish")
    assert local.status() == {"moved.txt": " M"} and local.read("moved.txt") == edited(l9="mine")


def test_odd_names(local):
    odd = ["new\nline", 'quo"te', "*", "-rf", "目录/文件", os.fsdecode(b"caf\xe9/\xff"), " x ", "%41"]
    names = [*odd, ":(top)x", "\x1b[31m", "back\\slash", "tab\tbed"]
    local.commit({f"{name}.old": "old\n" for name in names})
    before = local.image()
    changes = {f"{name}{end}": "task\n" for name in names for end in ("", ".old")}
    task = local.ready(changes)
    assert local("diff")["file_count"] == local("preview")["file_count"] == len(changes)
    assert local.files() == task.files()
    local("rollback")
    assert local.image() == before
    local("finish")
    assert local.committed() == set(changes) and local.status() == {}


def test_a_detached_local_takes_a_preview_but_no_commit(local):
    local.git("switch", "-q", "--detach")
    local.ready(TASK)
    local.refuses("operation_not_allowed", "finish", naming=["detached"])
    local("preview")
    local.refuses("operation_not_allowed", "finalize", naming=["detached"])
    local("rollback")
    assert local.status() == {}


@pytest.mark.parametrize("busy", ["merge", "rebase", "cherry-pick", "lock"])
def test_nothing_is_written_while_git_is_busy(local, busy):
    local.git("switch", "-qc", "side")
    local.commit({"c.txt": "side\n"})
    local.git("switch", "-q", "main")
    local.commit({"c.txt": "main\n"})
    task = local.ready(TASK)
    if busy == "lock":
        local("preview")
        local.write({".git/index.lock": "theirs"})
    else:
        local.git(busy, "side", code=1)
    for verb in ["rollback", "finalize"] if busy == "lock" else ["preview", "finish"]:
        local.refuses("local_busy", verb, naming=[busy])
    assert task.state() == ("preview_active" if busy == "lock" else "ready_for_review")
    assert busy != "lock" or local.read(".git/index.lock") == "theirs"


def test_nothing_else_is_touched(local):
    local.write({"c.txt": "stashed\n"}).git("stash", "-q")
    do_unrelated_work(local)

    def bystanders():
        stats = [(local / name).stat() for name in [*FILES, "mine.txt"] if name != "a.txt"]
        times = [(each.st_ino, each.st_mtime_ns, each.st_ctime_ns) for each in stats]
        return times, local.read(".git/config"), local.git("stash", "list", "--format=%H")

    before = bystanders()
    local.ready(TASK)
    for verb in "preflight", "preview", "rollback", "preview", "finalize":
        local(verb)
    assert bystanders() == before and not list((local / ".git").glob("*dshc*"))
