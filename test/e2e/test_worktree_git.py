"""Delivery in repositories that use git's less common features."""

import os
import shutil
import subprocess
import time

import pytest
from checkouts import LINES, Checkout, Local, do_unrelated_work, edited

TASK = {"a.txt": edited(l3="task"), "new/n.txt": "new\n"}


def full_cycle(local, **options):
    """With a Local edit in a file of the task, so that git has to merge."""
    local.create(TASK, **options)
    status = do_unrelated_work(local)
    local.write({"a.txt": edited(l20="mine")})
    before = local.image()
    for verb in ("ready", "-m", "task"), ("preview",), ("rollback",):
        local(*verb, **options)
    assert local.image() == before
    local("preview", **options)
    assert local("finalize", **options)["state"] == "delivered"
    assert local.committed() == set(TASK) and local.status() == {**status, "a.txt": " M"}
    assert local.read("a.txt") == edited(l3="task", l20="mine")


def add_submodule(local):
    library = Local(local.dshc, local.dshc.root / "library").init()
    local.git("submodule", "add", "-q", library.path, "lib")
    local.git("commit", "-qm", "submodule")


def test_sha256(empty):
    full_cycle(empty.init({"a.txt": LINES, "b.txt": "", "c.txt": ""}, "--object-format=sha256"))


def test_local_is_a_linked_worktree(local, dshc):
    before = local.image()
    local.git("worktree", "add", "-q", dshc.root / "linked")
    full_cycle(Local(dshc, dshc.root / "linked"))
    assert local.image() == before


def test_local_is_a_submodule(local, dshc):
    add_submodule(local)
    full_cycle(Local(dshc, local / "lib"))


def test_the_git_directory_is_on_another_file_system(local, dshc):
    far = f"/dev/shm/dshc-test-{os.getpid()}"
    try:
        shutil.move(local / ".git", far)
        local.write({".git": f"gitdir: {far}\n"})
        full_cycle(local)
        assert not list(local.path.glob(".dshc*"))
    finally:
        shutil.rmtree(far)


def test_a_merge_driver_is_used(local):
    local.commit({".gitattributes": "c.txt merge=join\n"})
    local.git("config", "merge.join.driver", "sort -u -o %A %A %B")
    local.ready({"c.txt": "c\ntask\n"})
    local.commit({"c.txt": "c\nmine\n"})
    local("finish")
    assert local.read("c.txt") == "c\nmine\ntask\n" and local.status() == {}


def test_settings_and_variables_change_nothing(local, dshc):
    stray = Local(dshc, dshc.root / "stray").init()
    before = stray.image()
    for setting in (
        "diff.noprefix=true color.ui=always status.showUntrackedFiles=no status.renames=copies "
        "status.showStash=true status.short=true diff.ignoreSubmodules=all core.abbrev=4 "
        "merge.conflictStyle=diff3 core.untrackedCache=true index.version=4 log.showSignature=true"
    ).split():
        local.git("config", *setting.split("="))
    variables = {"GIT_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index"}
    full_cycle(local, env={name: str(stray / path) for name, path in variables.items()})
    assert stray.image() == before


@pytest.mark.parametrize("checked_out", [False, True])
def test_an_untouched_submodule_is_no_obstacle(local, checked_out):
    add_submodule(local)
    task = local.create(TASK)
    if checked_out:
        task.git("submodule", "update", "-q", "--init")
    local.write({"lib/c.txt": "mine\n"})
    assert local("finish", "-m", "done")["state"] == "delivered"
    assert local.committed() == set(TASK) and local.read("lib/c.txt") == "mine\n"


@pytest.mark.parametrize("work", ["dirty", "moved", "new"])
def test_work_in_a_nested_repository_is_neither_delivered_nor_removed(local, dshc, work):
    add_submodule(local)
    working, delivered = local.create(), local.create(TASK)
    local("finish", delivered.id, "-m", "done", "--retention", "retain_manual")
    for task, verb in (working, "ready"), (delivered, "cleanup"):
        if work == "new":
            Local(dshc, task / "library").init()
        else:
            task.git("submodule", "update", "-q", "--init")
            module = Checkout(dshc, task / "lib")
            (module.write if work == "dirty" else module.commit)({"c.txt": "work\n"})
        local.refuses("nested_repository", verb, task.id, naming=["lib"])
        assert task.path.exists()


def test_lfs(local):
    local.git("lfs", "install", "--local")
    local.commit({".gitattributes": "*.bin filter=lfs -text\n", "old.bin": b"\0old" * 1000})
    local.ready({"old.bin": b"\0changed" * 1000, "new.bin": b"\0new" * 1000})
    local("finish")
    assert local.read("old.bin") == "\0changed" * 1000 and local.read("new.bin") == "\0new" * 1000
    assert "\nsize 4000" in local.git("show", "HEAD:new.bin") and local.status() == {}


@pytest.mark.parametrize("conversion", ["autocrlf", "eol", "stored", "lossy"])
def test_rollback_restores_bytes_that_git_does_not_store(local, dshc, conversion):
    raw = LINES.replace("\n", "\r\n", 20)
    if conversion == "autocrlf":
        local.git("config", "core.autocrlf", "true")
    elif conversion == "eol":
        local.commit({".gitattributes": "a.txt text eol=crlf\n"})
    elif conversion == "stored":
        local.commit({"a.txt": raw})
        local.commit({".gitattributes": "* text=auto\n"})
    else:
        local.git("config", "filter.strip.clean", "grep -v private")
        local.commit({".gitattributes": "a.txt filter=strip\n"})
        raw = LINES + "private note\n"
    task = local.create()
    changed = task.read("a.txt").replace("line 3", "task", 1)
    task.write({"a.txt": changed}).ready()
    local.write({"a.txt": raw})
    (local / "a.txt").chmod(0o600)
    before = local.image()
    local("preview")
    assert local.files()["a.txt"] == ("0o100600", changed.encode())
    local("rollback")
    assert local.image() == before
    local("finish")
    assert local.git("diff", "--numstat", "HEAD^", "HEAD") == "1\t1\ta.txt"
    if conversion == "lossy":
        assert (dshc.home / f"salvage/{task.id}-local/a.txt").read_text() == raw


@pytest.mark.parametrize("before", ["", "git version >/dev/null && ", "git stripspace | "])
def test_a_filter_never_runs_the_agents_script(local, dshc, before):
    local.script("strip.sh", 'test -f "$1" && grep -v private')
    local.git("config", "filter.strip.clean", f"{before}./strip.sh %f")
    local.git("add", "strip.sh")
    local.commit({".gitattributes": "*.md filter=strip\n", "strip.sh": local.read("strip.sh")})
    task = local.create({"new.md": "private\npublic\n"})
    task.script("strip.sh", f"touch {dshc.root}/ran; cat")
    assert "+++ b/new.md\n@@ -0,0 +1,1 @@\n+public\n" in dshc("worktree", "diff").stdout
    task.ready()
    local("preflight")
    assert not (dshc.root / "ran").exists()


def test_commits_are_signed_if_git_signs(local, dshc):
    key = dshc.root / "signing"
    local.git("config", "commit.gpgSign", "true")
    local.git("config", "gpg.format", "ssh")
    local.git("config", "user.signingKey", key)
    task = local.previewed(TASK)
    local.refuses("git_error", "finalize", naming=[key])
    assert task.state() == "preview_active"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    local("finalize")
    assert "gpgsig -----BEGIN SSH SIGNATURE" in local.git("cat-file", "commit", "HEAD")


def test_only_a_commit_runs_hooks_and_they_see_only_the_task(local, dshc):
    do_unrelated_work(local)
    log = dshc.root / "hooks.log"
    for hook in "post-checkout", "post-index-change", "reference-transaction", "post-commit":
        local.script(f".git/hooks/{hook}", f"echo {hook} >>{log}")
    local.script(".git/hooks/pre-commit", f"git diff --cached --name-only >>{log}")
    local.script(".git/hooks/commit-msg", 'echo "Checked: yes" >>"$1"')
    local.previewed(TASK)
    local("finalize")
    assert log.read_text().split() == sorted(TASK)
    assert local.git("log", "-1", "--format=%B") == "the task\nChecked: yes\n"


@pytest.mark.parametrize("body, said", [("echo ugly; false", "ugly"), ("git add c.txt", "c.txt")])
def test_a_failing_hook_leaves_local_as_it_was(local, body, said):
    local.write({"c.txt": "mine\n"}).script(".git/hooks/pre-commit", body)
    task = local.ready(TASK)
    local.refuses("hook_failed", "finish", naming=[said, "--no-verify"])
    local("preview")
    local.refuses("hook_failed", "finalize", naming=[said, "--no-verify"])
    assert task.state() == "preview_active"
    local("finalize", "--no-verify")
    assert local.committed() == set(TASK)


def test_the_files_that_other_programs_run_need_confirmation(local):
    paths = [
        ".config/lefthook.toml",
        ".envrc",
        ".lefthook-local/pre-push/a",
        ".lefthook/pre-commit/a",
        ".vscode/tasks.json",
        "dir/.husky/pre-commit",
        "lefthook-local.json",
        "lefthook-local.yml",
        "lefthook.yaml",
    ]
    local.ready(dict.fromkeys([*paths, ".config/other.toml", "lefthook.md"], "x\n"))
    assert sorted(local("preflight")["sensitive_files"]) == paths
    local.refuses("confirmation_required", "preview")


@pytest.mark.parametrize("path", ["hooks/pre-commit", "dir/.gitattributes"])
def test_a_changed_hook_or_attribute_needs_confirmation(local, dshc, path):
    local.git("config", "core.hooksPath", "hooks")
    task = local.create({"dir/d.txt": "task\n"})
    task.script(path, f"touch {dshc.root}/ran" if "hook" in path else "d.txt eol=crlf")
    assert task.ready().review["actions"][0]["needs_confirmation"]
    assert local("preflight")["sensitive_files"] == [path]
    for verb in "preview", "finish":
        local.refuses("confirmation_required", verb, naming=[path, "--confirm"])
    assert not (dshc.root / "ran").exists()
    local("finish", "--confirm")
    assert (dshc.root / "ran").exists() if "hook" in path else local.read("dir/d.txt") == "task\r\n"


@pytest.mark.parametrize("feature", ["sparse", "sparse-index", "flags", "split"])
def test_the_index_keeps_its_flags(local, feature):
    local.commit({"far/f.txt": "far\n", "far/g.txt": "far\n"})
    local.ready({"a.txt": edited(l3="task"), "far/f.txt": "task\n"})
    if feature.startswith("sparse"):
        local.git("sparse-checkout", "set", f"--{'no-' * (feature == 'sparse')}sparse-index", "dir")
    elif feature == "split":
        local.git("config", "core.splitIndex", "true")
        local.git("update-index", "--split-index")
    else:
        local.git("update-index", "--skip-worktree", "b.txt", "a.txt")
        local.git("update-index", "--assume-unchanged", "c.txt")
        local.write({"b.txt": None, "c.txt": "hidden\n", "soon.txt": "soon\n"})
        local.git("add", "-N", "soon.txt")
    before = local.git("ls-files", "-v"), local.status(), set(local.files())
    local("preview")
    local("finalize")
    assert (local.git("ls-files", "-v"), local.status(), set(local.files())) == before
    assert local.committed() == {"a.txt", "far/f.txt"}


def test_an_edit_of_the_same_size_and_time_is_seen(local):
    """Only the index's own time tells git to look inside such a file."""
    local.git("config", "core.trustCtime", "false")
    local.ready(TASK)
    moment = int(time.time()) - 100
    os.utime(local / "c.txt", (moment, moment))
    local.git("update-index", "--refresh")
    local.write({"c.txt": "C\n"})
    for path in "c.txt", ".git/index":
        os.utime(local / path, (moment, moment))
    local("preview")
    assert local.git("show", f"{local.records()[0]['receipt']['local_tree']}:c.txt") == "C"
    local("finalize")
    assert local.status() == {"c.txt": " M"}
