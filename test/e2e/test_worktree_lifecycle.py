"""Creating worktrees, their records, checkpoints, retention and removal."""

import json
import shutil
import uuid

import pytest
from checkouts import Fault, Local, edited

TASK = {"a.txt": edited(l3="task")}


def test_two_worktrees_are_distinct_and_leave_local_clean(local):
    first, second = local.create(), local.create()
    assert first.path != second.path and first.session != second.session
    assert first.path == local.path.parent / f"space--worktrees/space--{first.id[:8]}--worktree"
    assert first.files() == local.files() and local.status() == {}
    assert first.git("rev-parse", "--symbolic-full-name", "HEAD") == "HEAD"
    local.refuses("target_unselected", "diff", naming=[first.id[:8], second.id[:8]])


def test_racing_binds_of_one_session_yield_one(local, dshc):
    owner = uuid.uuid4()
    racers = [dshc.start("worktree", "create", "--owner", owner, "--json") for _ in range(3)]
    results = [json.loads(dshc.finish(racer, None).stdout) for racer in racers]
    codes = sorted(result.get("error", {}).get("code", "ok") for result in results)
    assert codes == ["ok", "target_already_bound", "target_already_bound"]
    assert len(local.records()) == 1 and len(local.git("worktree", "list").splitlines()) == 2
    local.refuses("target_already_bound", "create", "--owner", owner)
    local.refuses("target_already_bound", "create", "--session", owner)


def test_a_taken_path_gets_a_longer_id(local, dshc):
    """The id is random, so every path with a short one is made to look taken."""
    library = Fault(dshc, "none", match="").env() | {"FAULT_TAKEN": "*/space--????????--worktree"}
    task = local.create(env=library)
    assert task.path.name == f"space--{task.id.replace('-', '')[:12]}--worktree"


@pytest.mark.parametrize("fault", ["link", "foreign", "nested"])
def test_an_unfit_container_falls_back_to_the_home(local, dshc, fault):
    container = dshc.root / "space--worktrees"
    if fault == "link":
        (dshc.root / "elsewhere").mkdir()
        container.symlink_to("elsewhere")
    elif fault == "foreign":
        dshc.write(container / "notes.txt", "mine")
    else:
        local.git("init", "-q", dshc.root)
    task = local.create()
    assert task.path.parents[1] == dshc.home / "worktrees" and len(task.path.parent.name) == 12
    assert task.call("write_file", path="new.txt", content="new\n")["ok"]
    local("finish", "-m", "done")
    assert local.committed() == {"new.txt"} and not task.path.exists()


def test_create_needs_a_repository_with_a_commit(empty):
    empty.fails("not_git_repository", "create", naming=["git init"])
    empty.git("init", "-q")
    empty.fails("unborn_head", "create", naming=["make one"])
    assert not empty.registry.exists()


def test_a_failing_smudge_filter_gives_gits_message(local):
    local.commit({".gitattributes": "c.txt filter=broken\n"})
    local.git("config", "filter.broken.clean", "cat")
    local.git("config", "filter.broken.smudge", "cat >/dev/null; echo no key >&2; false")
    local.git("config", "filter.broken.required", "true")
    local.refuses("git_error", "create", naming=["no key", "c.txt"])
    assert local.records() == [] and len(local.git("worktree", "list").splitlines()) == 1


def test_unknown_residue_of_a_create_is_kept(local, dshc):
    dshc("worktree", "create", env=Fault(dshc, "crash", "unlink *locked").env(), code=-9)
    (residue,) = (dshc.root / "space--worktrees").iterdir()
    assert local("status")["state"] == "recovery_required"
    local.refuses("operation_not_allowed", "discard", "--force", naming=["recover"])
    assert local("recover", "--abandon")["state"] == "discarded"
    assert (residue / ".git").exists()


def test_a_crash_after_the_checkout_keeps_its_files(local, dshc):
    fault = Fault(dshc, "kill", "rename */managed-checkouts.json", at=2)
    dshc("worktree", "create", env=fault.env(), code=-9)
    (record,) = local.records()
    assert record["phase"] == "preparing"
    edit = dshc.write(f"{record['managed_root']}/a.txt", "edited since\n")
    assert local("status")["state"] == "working" and edit.read_text() == "edited since\n"


def test_create_says_what_stays_behind_and_runs_setup(local, dshc):
    local.commit({".gitignore": "deps/\n"})
    local.write({"deps/x": "x", "c.txt": "edited", "new.txt": "new"})
    dshc.patch({"id": "git-worktree", "set": {"setup": 'cp -r "$DSHC_LOCAL_ROOT/deps" .'}})
    task = local.create()
    assert task.made["left_behind"] == {"uncommitted": ["c.txt", "new.txt"], "ignored": ["deps/"]}
    assert task.made["setup"] == "passed" and task.read("deps/x") == "x"
    dshc.patch({"id": "git-worktree", "set": {"setup": "echo no network; exit 4"}})
    made = local("create")
    assert made["setup"] == "failed" and "no network" in made["message"]
    assert made["state"] == "working"


@pytest.mark.parametrize(
    "name, label",
    [("my repo: v2", "my-repo--v2"), ("项目", "项目"), ("CON", "CON"), ("e\u0301" * 50, "é" * 40)],
)
def test_labels_are_safe(empty, dshc, name, label):
    task = Local(dshc, dshc.root / name).init().create()
    assert task.path.name == f"{label}--{task.id[:8]}--worktree"


def test_repositories_of_one_name_have_distinct_fallbacks(local, dshc):
    first, second = (Local(dshc, local / f"{side}/app").init().create() for side in "ab")
    assert first.path.parent != second.path.parent
    assert first.path.parents[1] == second.path.parents[1] == dshc.home / "worktrees"


def test_old_revisions_and_reviews_are_stale(local):
    task = local.ready(TASK)
    old = task.review
    assert task.call("worktree_resume_revision")["value"]["state"] == "working"
    new = task.ready().review
    local.refuses("stale_target", "preview", "--revision", old["revision"])
    local.refuses("stale_target", "preview", "--review-id", old["review_id"])
    shown = local("preview", "--revision", new["revision"], "--review-id", new["review_id"])
    local.refuses("stale_target", "finalize", new["review_id"], new["revision"])
    done = local("finalize", new["review_id"], shown["revision"], "retain_3d")
    assert done["state"] == "retained"


def test_actions_can_be_run_as_they_are_given(local):
    local.create(TASK)
    result = local("status")
    for verb in "ready", "preview", "checkpoint", "finish", "next", "discard":
        action = next(each for each in result["actions"] if each["command"] == f"worktree {verb}")
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in action["args"].items()]
        flags = [flag.removesuffix("=True") for flag in flags]
        assert action["needs_confirmation"] == (verb == "discard")
        result = local(verb, *flags, *(["-m", "text"] if action["needs_message"] else []))
    assert result["state"] == "discarded" and result["actions"] == []
    assert local.committed() == {"a.txt"}


def test_discard_restores_local_first_and_status_cannot_revive_it(local, dshc):
    before = local.image()
    task = local.previewed(TASK)
    local.refuses("dirty_confirmation_required", "discard", naming=["a.txt", "--force"])
    discard = dshc.start("worktree", "discard", "--force")
    while discard.poll() is None:
        local("status", task.id)
    dshc.finish(discard)
    assert local("status")["state"] == "discarded"
    assert local.image() == before and not task.path.parent.exists() and local.pins() == []


def test_discard_asks_before_it_loses_commits(local):
    task = local.create()
    task.commit(TASK)
    local.refuses("dirty_confirmation_required", "discard", naming=[task.head()[:8], "--force"])
    local("discard", "--force")
    assert local("discard", local.create().id)["state"] == "discarded"
    local("remove", task.id)
    assert len(local.records()) == 1


def test_checkpoints_are_delivered_as_one_commit(local):
    before = local.image()
    task = local.previewed(TASK)
    shown = local("status")
    request = ["--review-id", shown["review_id"], "--revision", shown["revision"]]
    request += ["--generation", shown["generation"], "--request-id", "r1"]
    first = local("checkpoint", *request, "-m", "one")
    assert first["state"] == "working" and local.image() == before and task.status() == {}
    assert local("checkpoint", *request, "-m", "one")["checkpoint"] == first["checkpoint"]
    local.refuses("stale_target", "checkpoint", *request, "-m", "other")
    local.refuses("operation_not_allowed", "checkpoint", "-m", "empty")
    task.write({"new.txt": "new\n"})
    assert len(local("checkpoint", "the", "second")["checkpoints"]) == len(local.pins()) == 2
    assert task.git("log", "--format=%s").split("\n") == ["the second", "one", "first"]
    local("finish", "-m", "all")
    assert local.git("log", "--format=%s").split() == ["all", "first"]
    assert local.committed() == {"a.txt", "new.txt"} and local.pins() == []


def test_the_next_iteration_has_the_same_folder_and_the_new_head(local, dshc):
    task = local.create(TASK)
    local("finish", "-m", "one", "--retention", "retain_manual")
    local.refuses("operation_not_allowed", "next", naming=["cleanup"])
    local("cleanup")
    dshc.write(task / "squatter", "mine")
    local.refuses("operation_not_allowed", "next", naming=[task.path, "move it away"])
    shutil.rmtree(task.path)
    again = task.call("worktree_begin_next_iteration")["value"]
    assert (again["managed_root"], again["iteration"]) == (str(task.path), 2)
    assert again["checkout_id"] != task.id and task.head() == local.head()
    task.write({"new.txt": "new\n"})
    local("finish", "-m", "two")
    assert local.committed() == {"new.txt"}


def expire(local):
    stored = json.loads(local.registry.read_text())
    stored["records"][0]["expires_at"] -= 25 * 3600 * 1000
    local.registry.write_text(json.dumps(stored))


@pytest.mark.parametrize("since", ["nothing", "edited", "swapped", "reset"])
def test_an_expired_worktree_is_removed_only_if_nothing_is_lost(local, since):
    task = local.create(TASK)
    local("finish", "-m", "done", "--retention", "retain_24h")
    assert task.state() == "retained" and task.path.exists()
    if since == "edited":
        task.write({"later.txt": "later"})
    elif since == "swapped":
        shutil.rmtree(task.path)
        Local(local.dshc, task.path).init()
    elif since == "reset":
        local.git("reset", "-q", "--hard", "HEAD^")
    expire(local)
    expected = {"nothing": "delivered", "swapped": "recovery_required"}.get(since, "retained")
    assert task.state() == expected and task.path.exists() == (since != "nothing")
    assert ("problem" in task.record()) == (since != "nothing")


def test_cleanup_salvages_ignored_files(local, dshc):
    local.commit({".gitignore": ".env\nbuild/\n"})
    task = local.create({**TASK, "dir/.env": "SETTING=1\n", "build/out": "made"})
    salvage = dshc.home / "salvage" / task.id
    assert str(salvage) in local("finish", "-m", "done")["message"]
    kept = sorted(path for path in salvage.rglob("*") if path.is_file())
    assert kept == [salvage / "build/out", salvage / "dir/.env"]
    assert (salvage / "dir/.env").read_text() == "SETTING=1\n" and not task.path.exists()


def test_status_says_when_the_commit_has_left_local(local):
    local.create(TASK)
    proof = local("finish", "-m", "done")["proof"]
    assert (proof["branch"], proof["commit"]) == ("refs/heads/main", local.head())
    assert local("status")["commit_in_local_history"]
    local.git("reset", "-q", "--hard", "HEAD^")
    status = local("status")
    assert not status["commit_in_local_history"] and "has left" in status["message"]


def test_a_worktree_deleted_by_hand_can_be_closed(local):
    shutil.rmtree(local.ready(TASK).path)
    local.refuses("checkout_missing", "preview", naming=["discard"])
    assert local("discard")["state"] == "discarded"
    assert len(local.git("worktree", "list").splitlines()) == 1


def test_a_preview_outlives_its_worktree(local):
    shutil.rmtree(local.previewed(TASK).path)
    local.refuses("dirty_confirmation_required", "discard", naming=["only copy"])
    assert local("finalize")["state"] == "delivered" and local.committed() == {"a.txt"}


def test_residue_swapped_for_a_link_is_not_followed(local, dshc):
    task = local.create(TASK)
    local("finish", "-m", "done", "--retention", "retain_manual")
    dshc("worktree", "cleanup", env=Fault(dshc, "kill", "unlinkat a.txt").env(), code=-9)
    (residue,) = task.path.parent.iterdir()
    assert residue.name.startswith(f".dshc-cleanup--{task.id}--")
    shutil.rmtree(residue)
    residue.symlink_to(local.path)
    local.refuses("operation_not_allowed", "cleanup", naming=[residue.name])
    residue.unlink()
    assert local("recover")["state"] == "delivered"


def test_a_moved_git_pointer_needs_recovery(local):
    task = local.ready(TASK)
    pointer = task.read(".git")
    task.write({".git": f"gitdir: {local / '.git'}\n"})
    local.refuses("checkout_mismatch", "preview", naming=["recover"])
    assert task.state() == "recovery_required"
    task.write({".git": pointer})
    assert local("recover")["state"] == "ready_for_review"


@pytest.mark.parametrize("damage", ["cut", "empty", "unreadable"])
def test_a_bad_registry_holds_a_previewed_local_and_no_other_folder(local, dshc, damage):
    def write(folder):
        return dshc.call("write_file", {"path": "x", "content": ""}, "-y", cwd=folder)

    local.previewed(TASK)
    other = Local(dshc, dshc.root / "other").init()
    local.registry.write_text(local.registry.read_text()[: 20 * (damage == "cut")])
    if damage == "unreadable":
        local.registry.unlink()
        local.registry.mkdir()
    for folder in local.path, local / "dir":
        assert str(local.registry) in write(folder)["error"]["message"]
    assert write(other.path)["ok"]


@pytest.mark.parametrize("damage", ["cut", "empty", "version"])
def test_a_bad_registry_is_kept_and_refused(local, dshc, damage):
    task = local.ready(TASK)
    good = local.registry.read_text()
    bad = {"cut": good[:-30], "empty": "", "version": good.replace('"version":1', '"version":2')}
    local.registry.write_text(bad[damage])
    for verb in "list", "create", "preview":
        local.refuses("registry_corrupt", verb, naming=[local.registry])
    assert not task.call("write_file", path="x", content="x")["ok"]
    assert local.registry.read_text() == bad[damage]
