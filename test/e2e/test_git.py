"""The git scanner, and the files of git that tools cannot write."""

import os

import pytest
from workspace import git, repository


def changes(files):
    return [(f["path"], f["status"], f["added"], f["removed"]) for f in files]


def test_status_has_the_branch_both_sides_and_totals(dshc):
    repository(dshc, {"a b": "1\n", "old": "same\n" * 9, "gone": "x\n", "image": b"\0"})
    git(dshc, "checkout", "-q", "--track", "-b", "topic")
    git(dshc, "commit", "-qm", "second", "--allow-empty")
    git(dshc, "mv", "old", "新")
    dshc.write("a b", "1\n2\n")
    git(dshc, "add", "a b")
    dshc.write("a b", "1\n3\n4\n")
    dshc.write("image", b"\0\0")
    dshc.write("new/-f", "fresh\n")
    (dshc.space / "gone").unlink()
    status = dshc.json("git", "status")
    summary = [status[key] for key in ("branch", "upstream", "ahead", "behind", "added", "removed")]
    assert summary == ["topic", "main", 1, 0, 3, 2]
    assert changes(status["staged"]) == [("a b", "modified", 1, 0), ("新", "renamed", 0, 0)]
    assert changes(status["unstaged"]) == [
        ("a b", "modified", 2, 1),
        ("gone", "deleted", 0, 1),
        ("image", "modified", 0, 0),
        ("new/-f", "untracked", 0, 0),
    ]
    assert status["staged"][1]["old_path"] == "old" and status["unstaged"][2]["binary"]
    assert "1 ahead" in dshc("git", "status").stdout
    assert "+2\n" in dshc.json("git", "diff", "a b", "--staged")["diff"]
    assert "rename to 新" in dshc.json("git", "diff", "新", "--staged")["diff"]
    assert "-2\n+3\n" in dshc("git", "diff", "./a b").stdout
    assert "+fresh" in dshc("git", "diff", "new/-f").stdout


def test_no_repository_no_commit_and_no_branch(dshc):
    assert not dshc.json("git", "status")["repository"]
    git(dshc, "init", "-qb", "main")
    git(dshc, "add", dshc.write("a", "1\n"))
    status = dshc.json("git", "status")
    assert (status["branch"], status["head"], status["added"]) == ("main", None, 1)
    git(dshc, "commit", "-qm", "first")
    git(dshc, "checkout", "-q", "--detach")
    assert dshc.json("git", "status")["branch"] is None


def test_diffs_are_capped_and_stay_in_the_space(dshc):
    repository(dshc, {"top": "", "sub/big": "", "sub/keys/.env": ""})
    dshc.write("~/spaces.json", {"deny_read": ["keys/.env"]})
    for path in "top", "sub/big", "sub/keys/.env":
        dshc.write(path, "changed\n" * 50000)
    dshc.space /= "sub"
    assert [f["path"] for f in dshc.json("git", "status")["unstaged"]] == ["big", "keys/.env"]
    big = dshc.json("git", "diff", "big")
    assert big["truncated"] and len(big["diff"]) == 256 << 10
    for path in "../top", "keys/.env", "keys", ".", "*", ":/top":
        assert not dshc("git", "diff", path, code=1).stdout


def test_the_scan_runs_nothing_from_the_repository_and_writes_nothing(dshc):
    repository(dshc, {"a": "1\n", "b": "1\n", ".gitattributes": "* filter=x=y diff=x\n"})
    trap = dshc.write("../trap", f"#!/bin/sh\ntouch {dshc.root}/ran\ncat\n")
    trap.chmod(0o755)
    for key in "core.fsmonitor filter.x=y.clean diff.x.textconv diff.external".split():
        git(dshc, "config", key, trap)
    git(dshc, "config", "filter.x=y.required", "true")
    dshc.write("a", "2\n")
    os.utime(dshc.space / "b", (1, 1))
    index = (dshc.space / ".git/index").read_bytes()
    assert changes(dshc.json("git", "status")["unstaged"]) == [("a", "modified", 1, 1)]
    assert "+2" in dshc("git", "diff", "a").stdout
    assert not (dshc.root / "ran").exists() and (dshc.space / ".git/index").read_bytes() == index


def test_a_git_that_hangs_is_stopped(dshc):
    repository(dshc, {"a": ""})
    os.mkfifo(dshc.root / "pipe")
    git(dshc, "config", "include.path", dshc.root / "pipe")
    assert "within 5 s" in dshc("git", "status", code=1).stderr


@pytest.mark.parametrize(
    "config, path",
    [
        ("", ".git/commondir"),
        ("[core]\n\thooksPath = .husky\n", ".husky/pre-commit"),
        ('[CORE] HOOKSPATH="my #"\\\r\nhooks ; why\r\n', "my #hooks/x"),
        ('[includeIf "onbranch:a]"]\npath = ../team.cfg\n', "team.cfg"),
        ("[include]\npath = ../outer.cfg\n", "inner/hooks/x"),
        ("", "scripts/check"),
    ],
)
def test_file_tools_cannot_write_what_git_would_run(dshc, config, path):
    dshc.write(".git/config", config)
    dshc.write("outer.cfg", "[include]\npath=outer.cfg\n[core]\nhooksPath=inner/hooks")
    (dshc.space / ".git/hooks").mkdir()
    (dshc.space / ".git/hooks/pre-push").symlink_to(dshc.write("scripts/check", ""))
    dshc.write("~/permissions.json", {"default": "danger-full-access"})
    dshc.call("write_file", {"path": path, "content": "x"}, code=3)
    dshc.call("write_file", {"path": "scripts/other", "content": "x"}, code=0)
