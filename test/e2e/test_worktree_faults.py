"""A kill or a full disk at each write step, of dshc or of a git that it started.

By default a seeded sample of the steps is tried. DSHC_FULL_SWEEP=1 tries every one.
"""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from checkouts import Fault, do_unrelated_work, edited

FULL_SWEEP = bool(os.environ.get("DSHC_FULL_SWEEP"))
KINDS = ["kill", "crash", "once", "full"]
TASK = {
    "a.txt": edited(l3="task"),
    "dir": "now a file\n",
    "new/deep/n.txt": "new\n",
    "link": Path("a.txt"),
    ".env": "ignored\n",
}
# The command, and the states in which it may start and end.
OPERATIONS = {
    "preview": (["preview"], "ready_for_review", ["preview_active"]),
    "rollback": (["rollback"], "preview_active", ["ready_for_review"]),
    "finalize": (["finalize"], "preview_active", ["finalized", "delivered"]),
    "finish": (["finish"], "ready_for_review", ["finalized", "delivered"]),
    "checkpoint": (["checkpoint", "-m", "save"], "preview_active", ["working"]),
    "discard": (["discard", "--force"], "preview_active", ["discarded"]),
}


class Sweep:
    """Runs a command again and again from the present state, with one fault each time."""

    group = ["worktree"]

    def __init__(self, local, command):
        self.local, self.dshc, self.command = local, local.dshc, command
        self.saved = self.dshc.root.with_suffix(".saved")
        subprocess.run(["cp", "-a", self.dshc.root, self.saved], check=True)

    def run(self, fault):
        shutil.rmtree(self.dshc.root)
        subprocess.run(["cp", "-a", self.saved, self.dshc.root], check=True)
        return self.dshc(*self.group, *self.command, env=fault.env(), code=None)

    def faults(self):
        """The renames are where Local changes, so half of a sample is taken from them."""
        chooser, faults = random.Random(self.command[0]), []
        for match in ["*"] if FULL_SWEEP else ["*", "rename*"]:
            tally = Fault(self.dshc, "none", match, at=1 << 30)
            assert self.run(tally).returncode == 0
            steps = range(1, tally.steps() + 1)
            for kind in KINDS:
                chosen = steps if FULL_SWEEP else [chooser.choice(steps)]
                faults += [Fault(self.dshc, kind, match, at) for at in chosen]
        print(len(faults), "faults")
        return faults

    def clear_locks(self, fault):
        if fault.kind != "kill":
            # A git that is killed, or cannot unlink, leaves locks which it asks the user to remove.
            for name in "HEAD", "refs/heads/main", "packed-refs", "worktrees/*/HEAD":
                for lock in (self.local / ".git").glob(f"{name}.lock"):
                    lock.unlink()

    def restart(self, fault):
        """The worktrees as a new process finds them."""
        self.clear_locks(fault)
        return self.local("list", "--all")["worktrees"]


@pytest.mark.parametrize("name", OPERATIONS)
def test_local_is_as_before_or_as_after(local, name):
    command, start, ends = OPERATIONS[name]
    local.commit({".gitignore": ".env\n"})
    task = local.ready(TASK)
    status = {**do_unrelated_work(local), "a.txt": " M"}
    local.write({"a.txt": edited(l20="mine")})
    if start == "preview_active":
        local("preview")
        local.git("add", "new")
    before, work = local.image(), task.files()
    sweep = Sweep(local, command)
    faults = sweep.faults()
    after = local.image()
    # These two roll back first, and that is a step of its own.
    middles = ["ready_for_review"] if name in ("checkpoint", "discard") else []
    for fault in faults:
        done = sweep.run(fault)
        if fault.at % 2:
            local.git("gc", "-q", "--prune=now", code=None)
        (listed,) = sweep.restart(fault)
        state, where = listed["state"], (fault, done.stdout, done.stderr, listed.get("problem"))
        assert state in (ends if done.returncode == 0 else [start, *middles, *ends]), where
        assert local.image() == (before if state == start else after), where
        assert state in ("delivered", "discarded") or task.files() == work, where
        assert not (local / ".git/index.lock").exists(), where
        if state not in ends:
            local(*command)
            assert local.image() == after, where
        if name == "checkpoint":
            assert task.status() == {} and len(task.record()["checkpoints"]) == 1, where
        if name == "preview":
            local("finalize")
        if state == "finalized":
            local("cleanup")
        if name not in ("rollback", "checkpoint"):
            assert not task.path.exists() and local.pins() == [], where
            assert (local.dshc.home / f"salvage/{task.id}/.env").read_text() == "ignored\n", where
        assert local.status() == status, where
        local.git("fsck", "--no-dangling")


def test_a_crashed_gits_lock_on_our_own_ref_blocks_nothing(local):
    task = local.ready(TASK)
    lock = local / f".git/refs/dshc/worktrees/{task.id}/previews/receipt.lock"
    for verb in "preview", "rollback", "preview", "finalize":
        lock.parent.mkdir(parents=True, exist_ok=True)
        lock.touch()
        local(verb)
        assert not lock.exists()
    assert not task.path.exists() and local.pins() == []


def test_a_crash_as_git_sets_a_worktree_up_blocks_no_later_one(local, dshc):
    dshc("worktree", "create", env=Fault(dshc, "crash", "write */commondir").env(), code=-9)
    local("recover", "--abandon")
    assert local("create")["state"] == "working"


def test_an_edit_after_a_crash_is_never_overwritten(local, dshc):
    task = local.ready({"a.txt": "task\n", "c.txt": "task\n"})
    before = local.image()
    dshc("worktree", "preview", env=Fault(dshc, "kill", "renameat2 preview-1").env(), code=-9)
    local.write({"a.txt": "edited since\n"})
    local.refuses("operation_not_allowed", "preview", naming=["a.txt", "move them away"])
    assert task.state() == "recovery_required" and not (local / ".git/index.lock").exists()
    local.write({"a.txt": None})
    assert local("recover")["state"] == "ready_for_review" and local.image() == before


def test_a_worktree_is_whole_or_absent_or_reported(local):
    do_unrelated_work(local)
    before, files = local.image(), local.git("ls-tree", "-r", "--name-only", "HEAD").split()
    sweep = Sweep(local, ["create"])
    for fault in sweep.faults():
        done = sweep.run(fault)
        listed = sweep.restart(fault)
        where = fault, done.stdout, done.stderr, listed
        assert local.image() == before and len(listed) <= 1, where
        assert listed or done.returncode, where
        for each in listed:
            if each["state"] == "working":
                assert all(Path(each["managed_root"], name).exists() for name in files), where
                assert local("diff")["files"] == [], where
            else:
                assert each["state"] == "recovery_required" and fault.kind in (
                    "crash",
                    "full",
                ), where
                local("recover", "--abandon")
        assert local("create")["state"] == "working"
