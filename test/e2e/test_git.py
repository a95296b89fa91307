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


def refuses_write(dshc, path, **options):
    arguments = {"path": path, "content": "x"}
    return dshc.call("write_file", arguments, "--yes", **options).get("error", {}).get("code")


@pytest.mark.parametrize(
    "env",
    [
        {"GIT_CONFIG_GLOBAL": "{config}"},
        {"GIT_CONFIG_SYSTEM": "{config}"},
        {"GIT_CONFIG_PARAMETERS": "'core.hooksPath'='my-hooks'"},
        {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "include.path",
            "GIT_CONFIG_VALUE_0": "{config}",
        },
    ],
)
def test_hooks_that_the_environment_names_are_read_only(dshc, env):
    repository(dshc, {"my-hooks/keep": ""})
    config = dshc.write(dshc.root / "elsewhere.cfg", "[core]\nhooksPath = my-hooks\n")
    env = {name: value.format(config=config) for name, value in env.items()}
    assert refuses_write(dshc, "my-hooks/pre-commit", env=env)
    dshc.call("bash", {"command": "touch my-hooks/pre-commit"}, "--yes", env=env)
    assert not (dshc.space / "my-hooks/pre-commit").exists()
    assert not refuses_write(dshc, "my-hooks/pre-commit")


@pytest.mark.parametrize("is_repository", [True, False])
@pytest.mark.parametrize("link", [".gitconfig", ".config/git/config"])
def test_the_users_config_is_read_only_in_a_dotfiles_folder(dshc, link, is_repository):
    if is_repository:
        repository(dshc, {"a": ""})
    text = f"[include]\npath = ~/work.cfg\n[init]\ntemplateDir = {dshc.space}/template\n"
    (dshc.user_home / link).parent.mkdir(parents=True, exist_ok=True)
    (dshc.user_home / link).unlink(missing_ok=True)
    (dshc.user_home / link).symlink_to(dshc.write("git/main", text))
    (dshc.user_home / "work.cfg").symlink_to(dshc.write("git/work", ""))
    for path in "git/main", "git/work", "template/hooks/pre-commit":
        assert refuses_write(dshc, path) == "denied", path
    dshc.call("bash", {"command": "echo x >>git/main; echo x >>git/work"}, "--yes")
    assert (dshc.space / "git/main").read_text() == text
    assert (dshc.space / "git/work").read_text() == ""
    assert not refuses_write(dshc, "git/other")


def test_a_config_that_git_cannot_read_stops_writes_and_is_named(dshc):
    dshc.write(".git/config", "[core\nhooksPath = hooks\n")
    error = dshc.call("write_file", {"path": "a", "content": "x"}, "--yes")["error"]
    assert ".git/config" in error["message"] and not (dshc.space / "a").exists()


def test_a_profile_without_the_row_git_is_told_to_add_it(dshc):
    rows = [{"id": name, "name": name} for name in ("commands", "sessions", "tools", "spaces")]
    dshc.write("~/profiles/old.yml", [{"insert": rows}])
    assert "{id: git, name: git}" in dshc("--profile", "old", "tools", code=2).stderr
