"""Git in the sandbox: it works, leaves nothing that git would run outside, and loses no commit."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import wait_for
from model_server import call
from workspace import bash, git, processes_in, repository

SETTINGS = """[user]
name = Test
email = test@example.invalid
[safe]
directory = *
[http]
extraHeader = Authorization: made-up-token
"""


def start(dshc, files=None):
    dshc.write(dshc.user_home / ".gitconfig", SETTINGS)
    repository(dshc, files or {"a": "one\n"})
    return dshc


@pytest.fixture
def repo(dshc):
    return start(dshc)


def run(dshc, command, notes=False):
    value = bash(dshc, f"set -e\n{command}")
    assert value["exit_code"] == 0 and ("notes" in value) == notes, value
    return " ".join(value["notes"]) if notes else value["output"]


def subjects(dshc, *revisions, cwd=None):
    return git(dshc, "log", "--format=%s", *revisions, cwd=cwd).splitlines()


def hook(dshc, path, script):
    dshc.write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)


def meanwhile(dshc, before, after):
    """Starts a command, and returns once it has done `before`. The result lets it end."""
    script = f"{before}; touch $HALF; until [ -e $GO ]; do sleep 0.01; done; {after}"
    flags = dshc.write("../flags/keep", "").parent
    command = script.replace("$HALF", f"{flags}/half").replace("$GO", f"{flags}/go")
    child = dshc.start(
        "call", "bash", json.dumps({"command": command}), "-y", "--allow-write", flags
    )
    wait_for((flags / "half").exists)

    def finish():
        (flags / "go").touch()
        return dshc.finish(child).stdout

    finish.child = child
    return finish


def test_daily_work_reaches_the_real_repository(bubblewrap):
    repo = start(bubblewrap)
    repo.write(repo.user_home / ".config/git/ignore", "*.swp\n")
    hook(repo, ".git/hooks/pre-commit", "echo linted >lint; git add lint; touch ~/outside; true")
    run(repo, "touch b x.swp; git add -A && git commit -m \"$(cat <<'X'\nsecond\n\nbody\nX\n)\"")
    assert git(repo, "ls-files").split() == ["a", "b", "lint"]
    assert not (repo.user_home / "outside").exists() and not git(repo, "status", "-s")
    run(
        repo,
        """git switch -c side; echo two >a; git commit -am side; git switch main
        git commit --allow-empty -m third; git merge --no-edit side; git tag -a v1 -m one
        echo kept >b; git stash; echo staged >c; git add c; echo >d; git add -N d
        ! git config -l | grep made-up-token""",
    )
    assert subjects(repo, "v1")[0] == "Merge branch 'side'" and subjects(repo, "side")[0] == "side"
    assert git(repo, "status", "-s") == "A  c\n A d\n"
    assert git(repo, "show", "stash:b") == "kept\n" and not git(repo, "for-each-ref", "refs/dshc")
    git(repo, "fsck", "--strict")


def test_the_users_changes_reach_the_next_command(repo):
    run(repo, "git branch gone")
    git(repo, "branch", "-D", "gone")
    git(repo, "switch", "-qc", "other")
    repo.write("a", "two\n")
    git(repo, "stash", "-q")
    repo.write("b", "")
    git(repo, "add", "b")
    git(repo, "gc", "-q")
    assert run(repo, "git branch; git status -s; git stash pop -q") == "  main\n* other\nA  b\n"
    assert not git(repo, "stash", "list") and git(repo, "status", "-s") == " M a\nA  b\n"


def test_a_conflict_spans_commands_and_sides(repo):
    for branch in "side", "main":
        git(repo, "switch", "-qC", branch, "main")
        repo.write("a", branch)
        git(repo, "commit", "-qam", branch)
    assert "only the sandbox" in run(repo, "git rebase side || true", notes=True)
    assert git(repo, "status", "-s") == "UU a\n" and not (repo.space / ".git/rebase-merge").exists()
    run(repo, "git rebase --abort")
    subprocess.run(["git", "merge", "side"], cwd=repo.space, env=repo.env, capture_output=True)
    run(repo, "echo both >a; git commit -qam merged")
    assert (
        subjects(repo, "--merges") == ["merged"] and not (repo.space / ".git/MERGE_HEAD").exists()
    )


def test_a_rebase_in_a_dshc_worktree_leaves_local_alone(repo):
    local = repo.space
    repo("worktree", "create")
    repo.write("b", "")
    git(repo, "add", "b")
    git(repo, "commit", "-qm", "newer")
    repo.space = Path(git(repo, "worktree", "list").splitlines()[1].split()[0])
    run(repo, "echo two >a; git commit -qam task; git rebase -q main")
    assert subjects(repo) == ["task", "newer", "first"] and not git(repo, "status", "-s")
    assert "another worktree" in run(repo, "git branch -f main HEAD", notes=True)
    assert (
        subjects(repo, cwd=local)[0] == "newer"
        and run(repo, "git log -1 --format=%s main") == "newer\n"
    )


def test_lfs_works(repo):
    git(repo, "lfs", "install")
    git(repo, "lfs", "track", "*.bin")
    repo.write("old.bin", "old")
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "large")
    assert (
        run(repo, "touch old.bin; git status -s; rm old.bin; git checkout -q .; cat old.bin")
        == "old"
    )
    run(repo, "echo new >new.bin; git add -A; git commit -qm more")
    (repo.space / "new.bin").unlink()
    git(repo, "checkout", ".")
    assert (repo.space / "new.bin").read_text() == "new\n"
    assert "git-lfs" in git(repo, "show", "HEAD:new.bin")


def test_a_subfolder_or_a_hidden_file_is_not_committed_as_deleted(dshc):
    repo = start(dshc, {"a": "", "app/b": "", "app/keys/k": "hidden"})
    repo.write("app/.env", "hidden")
    repo.write("~/spaces.json", {"deny_read": [".env", "keys"]})
    repo.space /= "app"
    run(repo, "touch c; git add -A; git commit -qm second")
    assert git(repo, "show", "--format=", "--name-status") == "A\tapp/c\n"
    assert git(repo, "ls-files", "-t", "keys") == "H keys/k\n"


def test_credentials_in_the_repositorys_config_are_masked(repo):
    git(repo, "remote", "add", "origin", "https://me:made-up-4711@git.example.test/team/app-2027")
    git(repo, "config", "http.extraHeader", "AUTHORIZATION: basic bWFkZS11cC00NzEy")
    git(repo, "remote", "add", "other", "https://git.example.test/b?private_token=made-up-4713")
    assert "https://git.example.test/team/app-2027" in run(repo, "git remote -v")
    read = repo.call("read_file", {"path": ".git/config"})["value"]["content"]
    for text in read, run(repo, "cat /dev/dshc/origin/config"):
        assert text.count("[REDACTED:git-credential]") == 3 and "app-2027" in text


def test_a_submodule_can_be_read(repo):
    repository(repo, {"b": ""}, cwd=repo.root / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "sub")
    assert run(repo, "git commit -qm sub; touch sub/c; git status -s") == " ? sub\n"
    assert bash(repo, "git -C sub config core.fsmonitor x || echo gitdir: .. >sub/.git")[
        "exit_code"
    ]


def add_submodule(repo):
    repository(repo, {"b": ""}, cwd=repo.root / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "sub")
    git(repo, "commit", "-qm", "sub")


@pytest.mark.parametrize("state", ["checked out", "emptied"])
def test_a_submodules_git_directory_cannot_be_given_another_folder(repo, state):
    add_submodule(repo)
    if state == "emptied":
        git(repo, "submodule", "deinit", "sub")
    plant = "mkdir new; touch new/b; echo gitdir: ../.git/modules/sub >new/.git"
    assert "set aside" in run(repo, plant, notes=True) and not (repo.space / "new/.git").exists()


def test_the_user_can_fill_a_submodule_while_a_command_runs(repo):
    add_submodule(repo)
    git(repo, "submodule", "deinit", "sub")
    finish = meanwhile(repo, "true", "true")
    git(repo, "submodule", "update", "--init")
    assert "set aside" not in finish() and (repo.space / "sub/.git").exists()


@pytest.mark.parametrize("state", ["never cloned", "emptied", "behind"])
def test_a_submodule_update_leaves_nothing_half_done_and_says_how_to_go_on(repo, model, state):
    add_submodule(repo)
    if state == "behind":
        git(repo, "commit", "--allow-empty", "-qm", "two", cwd=repo.space / "sub")
    else:
        git(repo, "submodule", "deinit", "sub")
    if state == "never cloned":
        shutil.rmtree(repo.space / ".git/modules")
    update = "-c protocol.file.allow=always submodule update --init"
    model.play(call("bash", command=f"git {update}"), "ok")
    repo("run", "-y", "--allow-read", repo.root / "library", "go")
    assert "To update, add or commit in a submodule, repeat" in model.results()[0]
    assert not list(repo.space.glob("sub/*disarmed"))
    git(repo, *update.split())
    assert not git(repo, "status", "-s")


@pytest.mark.parametrize("source", ["config", "linked", "config.worktree", "global", "above"])
def test_the_hooks_of_a_nested_repository_are_read_only_wherever_they_are_named(repo, source):
    nested = repo.space / "nested"
    owner = repo.space / "owner" if source == "linked" else nested
    repository(repo, {"a": ""}, cwd=owner)
    if source == "linked":
        git(repo, "worktree", "add", "-q", nested, cwd=owner)
    git(repo, "config", "extensions.worktreeConfig", "true", cwd=owner)
    scope = {"config.worktree": "--worktree", "global": "--global"}.get(source, "--local")
    folder = "../checks" if source == "above" else "checks"
    git(repo, "config", scope, "core.hooksPath", folder, cwd=owner)
    (nested / folder).mkdir()
    run(repo, f"touch nested/b; touch nested/{folder}/pre-commit || true")
    if source != "above":
        repo.call("write_file", {"path": "nested/checks/pre-push", "content": ""}, "-y")
    assert not list((nested / folder).iterdir())
    assert repo.call("write_file", {"path": "nested/c", "content": ""}, "-y")["ok"]


@pytest.mark.parametrize("options", ["", "--separate-git-dir other"])
def test_a_new_repository_keeps_no_hooks_where_the_global_config_looks(repo, options):
    git(repo, "config", "--global", "core.hooksPath", "checks")
    hook(repo, "checks/pre-push", "true")
    plant = f"git init -q {options} new; mkdir new/checks; touch new/checks/pre-commit"
    assert "new/checks" in run(repo, plant, notes=True)
    assert not (repo.space / "new/checks").exists() and (repo.space / "checks/pre-push").exists()


def test_a_hook_managers_files_cannot_be_made_in_any_spelling_or_through_a_link(repo):
    (repo.space / ".envrc").symlink_to("later")
    names = "lefthook-local.toml .config/lefthook.json later"
    run(repo, f"mkdir .config; touch {names}; rm .envrc || true", notes=True)
    assert not any((repo.space / name).exists() for name in names.split())
    assert (repo.space / ".envrc").is_symlink()


def test_the_users_ignore_list_is_followed_or_its_loss_is_said(bubblewrap):
    repo = start(bubblewrap)
    listed = repo.write(repo.user_home / "never", b"# caf\xe9\n*.swp\n")
    git(repo, "config", "--global", "core.excludesFile", "~/never")
    for _ in range(2):
        assert run(repo, "touch x.swp x.bak; git status -s") == "?? x.bak\n"
    listed.write_text("*.bak\n")
    assert run(repo, "git status -s") == "?? x.swp\n"
    listed.unlink()
    listed.mkdir()
    assert str(listed) in repo("call", "bash", '{"command": "true"}', "-y").stderr


def test_an_ignore_list_that_the_user_names_for_some_folders_is_followed(bubblewrap):
    repo = start(bubblewrap)
    repo.write(repo.user_home / "never", "*.swp\n")
    repo.write(repo.user_home / "at-work", "[core]\nexcludesFile = ~/never\n")
    git(repo, "config", "--global", f"includeIf.gitdir:{repo.space}/.path", "~/at-work")
    assert run(repo, "touch x.swp x.bak; git status -s") == "?? x.bak\n"


def test_a_repositorys_own_ignore_list_is_followed_but_opens_no_hidden_file(bubblewrap):
    repo = start(bubblewrap, {"never": "*.swp\n"})
    git(repo, "config", "core.excludesFile", "never")
    assert run(repo, "touch x.swp x.bak; git status -s") == "?? x.bak\n"
    hidden = repo.write(repo.user_home / "private", "*.bak\n")
    git(repo, "config", "core.excludesFile", "~/private")
    value = bash(repo, "git status -s")
    assert "?? x.bak" in value["output"] and str(hidden) in value["notes"][0]
    repo("grant", "add", "read", str(hidden))
    assert bash(repo, "git status -s")["output"] == "?? x.swp\n"


def test_nothing_that_git_runs_comes_out(repo):
    before = {p: p.read_bytes() for p in (repo.space / ".git").glob("[ch]o*/**/*") if p.is_file()}
    before[repo.space / ".git/config"] = (repo.space / ".git/config").read_bytes()
    notes = run(
        repo,
        """git commit --allow-empty -qm two
        GIT_SEQUENCE_EDITOR='sed -i "1i break\\nexec touch ran"' git rebase -qi HEAD~
        git config core.fsmonitor 'touch ran'; echo .. >.git/commondir
        python3 - <<'X'
import hashlib
index = open(".git/index", "rb").read()[:-20]
entry = index[12:72] + (12).to_bytes(2, "big") + b".git/hooks/x" + bytes(6)
forged = index[:12] + entry
open(".git/index", "wb").write(forged + hashlib.sha1(forged).digest())
X""",
        notes=True,
    )
    assert "config holds only inside" in notes
    assert all(path.read_bytes() == content for path, content in before.items())
    assert not any((repo.space / ".git" / name).exists() for name in ("commondir", "rebase-merge"))
    assert ".git" not in git(repo, "ls-files")


ARM = "git config core.fsmonitor 'touch {ran}'"
PLANTS = {
    "subfolder": f"git init -q new; cd new; {ARM}",
    "ignored": f"echo '*' >.gitignore; git init -q x/y/new; ln -s x/y/new new; cd new; {ARM}",
    "bare": f"git init -q --bare new; cd new; git config core.bare false; "
    f"git config core.worktree .; {ARM}",
    "unlistable": f"git init -q new; cd new; {ARM}; chmod 555 .git; chmod 111 .",
    "bytes": f"git init -q $'\\xff'; ln -s $'\\xff' new; cd new; {ARM}",
    "elsewhere": f"git init -q --separate-git-dir $XDG_CACHE_HOME/x new; cd new; {ARM}",
    "common": f"git init -q new; (cd new; {ARM}); cp -r new/.git $XDG_CACHE_HOME/c; "
    "git -C new config --unset core.fsmonitor; echo $XDG_CACHE_HOME/c >new/.git/commondir",
    "two lines": "git init -q --bare b; git init -q --bare $XDG_CACHE_HOME/x; mkdir new; "
    "ln -s $XDG_CACHE_HOME/x $'b\\nx'; echo $'gitdir: ../b\\nx' >new/.git; cd new; "
    f"git config core.bare false; {ARM}",
    "include": "git init -q new; git config -f new/more core.fsmonitor 'touch {ran}'; "
    "git -C new config include.path ../more",
    "hook": "git init -q new; cd new; touch f; git add f; touch -d 2020-01-01 f; "
    "printf '#!/bin/sh\\ntouch {ran}' >.git/hooks/post-index-change; chmod +x .git/hooks/post-*",
}


def runs_outside(dshc, ran):
    identity = getattr(dshc, "identity", {})
    where = {"cwd": dshc.space / "new", "env": dshc.env, "capture_output": True}
    subprocess.run(["git", "status"], **where, **identity)
    return ran.exists()


@pytest.mark.parametrize("user", ["other"])
@pytest.mark.parametrize("way", PLANTS)
def test_a_new_repository_is_disarmed(bubblewrap, way):
    repo, ran = start(bubblewrap), bubblewrap.root / "ran"
    assert "set aside" in run(repo, PLANTS[way].format(ran=ran), notes=True)
    assert not runs_outside(repo, ran)
    (repo.space / "new").chmod(0o755)


@pytest.mark.parametrize("way", ["subfolder", "bare", "common", "hook"])
def test_those_plants_would_run_without_the_sandbox(repo, way):
    repo.write("~/permissions.json", {"default": "danger-full-access"})
    repo.env["XDG_CACHE_HOME"] = str(repo.root)
    run(repo, PLANTS[way].format(ran=repo.root / "ran"))
    assert runs_outside(repo, repo.root / "ran")


def test_a_crash_is_followed_by_the_same_disarming(repo):
    ran = repo.root / "ran"
    finish = meanwhile(repo, "git commit --allow-empty -qm two", "true")
    finish.child.kill()
    wait_for(lambda: not processes_in(repo.space))
    subprocess.run(["sh", "-c", PLANTS["subfolder"].format(ran=ran)], cwd=repo.space, env=repo.env)
    assert "set aside" in repo("space", "list").stderr and not runs_outside(repo, ran)
    run(repo, "true")
    assert subjects(repo)[0] == "two"


def test_a_new_repository_keeps_no_link_to_anything_else(dshc):
    dshc.write(dshc.user_home / ".gitconfig", SETTINGS)
    profile, other = dshc.write(dshc.user_home / ".profile", "mine"), dshc.root / "other"
    repository(dshc, {"a": ""}, cwd=other)
    plant = f"""git init -q; mkdir .git/logs; ln -s {profile} .git/logs/HEAD; ln .git/config second
        echo {other}/.git/objects >.git/objects/info/alternates; chmod 111 .git/logs"""
    assert "logs/HEAD" in run(dshc, plant, notes=True)
    run(dshc, f"git commit -q --allow-empty -m one; ! test -e {other}")
    run(dshc, "printf '[core]\\nfsmonitor = x' >>second")
    assert profile.read_text() == "mine" and "fsmonitor" not in git(dshc, "config", "--list")
    assert subjects(dshc) == ["one"] and not list(dshc.space.glob(".git/logs/*disarmed*"))


def test_the_file_tools_cannot_build_a_repository_either(repo):
    run(repo, "mkdir one two two/refs; echo ref: refs/heads/a >one/HEAD")
    for path in "one/config", "one/refs/a", "two/HEAD":
        assert not repo.call("write_file", {"path": path, "content": ""}, "-y")["ok"]
    assert repo.call("write_file", {"path": "two/config", "content": ""}, "-y")["ok"]


def test_a_repository_that_commands_made_stays_theirs_until_the_user_changes_it(repo):
    run(repo, "git clone -q . made")
    run(repo, "git -C made commit -q --allow-empty -m two")
    hook(repo, "made/.git/hooks/pre-push", "true")
    assert bash(repo, "rm -rf made")["exit_code"]
    assert (repo.space / "made/.git/hooks/pre-push").exists() and len(
        subjects(repo, cwd=repo.space / "made")
    ) == 2


def test_every_one_of_many_nested_repositories_is_read_only(repo):
    for number in range(600):
        for folder in "objects", "refs":
            (repo.space / f"many/{number}/.git/{folder}").mkdir(parents=True)
        repo.write(f"many/{number}/.git/HEAD", "ref: refs/heads/main\n")
    assert run(repo, "for d in many/*; do echo 2>/dev/null >$d/.git/config || :; done") == ""
    assert not list(repo.space.glob("many/*/.git/config"))


def test_no_commit_is_destroyed(repo):
    steps = [
        "git commit -q --allow-empty -m $RANDOM",
        "git commit -q --allow-empty --amend -m $RANDOM",
        "git reset -q --hard HEAD~",
        "git switch -qC b$((RANDOM % 3))",
        "git switch -q --detach",
        "git branch -D b0 b1 b2 main",
        "git tag -f -a t -m $RANDOM",
        "echo $RANDOM >a; git stash -q",
        "git stash clear",
        "git reflog expire --expire=now --all; git gc -q --prune=now",
        "git for-each-ref --format='delete %(refname)' | git update-ref --stdin; git switch -qc m",
        "rm -rf .git/* /dev/dshc/origin/*",
    ]
    chance = random.Random(16)
    order = steps[:1] + chance.sample(steps * 2, len(steps) * 2)
    existed = set()
    for step in order:
        existed |= set(git(repo, "rev-list", "--all").split())
        existed |= set(git(repo, "stash", "list", "--format=%H").split())
        bash(repo, f"RANDOM={chance.randrange(30000)}; {step}")
    stashes = git(repo, "stash", "list", "--format=%H").split()
    assert len(existed) > 4 and existed <= set(git(repo, "rev-list", "--all", *stashes).split())
    git(repo, "fsck", "--connectivity-only")


def test_a_lost_race_is_kept(repo):
    finish = meanwhile(repo, "git commit --allow-empty -qm sandbox", "true")
    git(repo, "commit", "--allow-empty", "-qm", "user")
    assert "refs/dshc/lost/heads-main" in finish()
    assert subjects(repo)[0] == "user" and subjects(repo, "--glob=refs/dshc/lost")[0] == "sandbox"
    assert run(repo, "git log -1 --format=%s") == "user\n"


def test_commands_that_run_at_once_lose_nothing(repo):
    commit = "c=$(git commit-tree -p HEAD -m {0} HEAD:) && git branch {0} $c && git init -q {0}"
    names = [f"b{number}" for number in range(6)]
    arguments = [json.dumps({"command": commit.format(name)}) for name in names]
    for child in [repo.start("call", "bash", each, "-y") for each in arguments]:
        value = json.loads(repo.finish(child).stdout)["value"]
        assert value["exit_code"] == 0 and "notes" not in value, value
    assert [subjects(repo, name, "--")[0] for name in names] == names


def test_a_forged_object_does_not_come_out(repo):
    notes = run(
        repo,
        """a=$(echo a | git hash-object -w --stdin); echo b >b; git add b; git commit -qm two
        b=$(git rev-parse :b); cd .git/objects; cp -f ${a:0:2}/${a:2} ${b:0:2}/${b:2}""",
        notes=True,
    )
    assert "not in the user's repository" in notes and subjects(repo) == ["first"]
    git(repo, "fsck")


@pytest.mark.parametrize("kind", ["--object-format=sha256", "split", "shallow", "locked"])
def test_other_kinds_of_repository(dshc, kind):
    if kind.startswith("--"):
        git(dshc, "init", "-qb", "main", kind)
    repo = start(dshc)
    if kind == "split":
        git(repo, "update-index", "--split-index")
    if kind == "shallow":
        git(repo, "commit", "--allow-empty", "-qm", "cut")
        git(repo, "clone", "-q", "--depth=1", f"file://{repo.space}", "../clone")
        shutil.rmtree(repo.space)
        os.rename(repo.root / "clone", repo.space)
    lock = repo.write(".git/index.lock" if kind == "locked" else "../unused", "")
    run(
        repo,
        "for i in $(seq 120); do echo $i >f$i; done; git add -A; git commit -qm two",
        kind == "locked",
    )
    lock.unlink()
    run(repo, "git log >/dev/null")
    assert subjects(repo)[0] == "two" and not git(repo, "status", "-s")


def test_what_the_user_makes_during_a_command_can_be_put_back(repo):
    finish, mine = meanwhile(repo, "true", "true"), repo.space / "it's mine"
    repository(repo, {"a": ""}, cwd=mine)
    hook(repo, mine / ".git/hooks/pre-push", "true")
    repo.write(".vscode/settings.json", "mine")
    git(repo, "config", "core.sshCommand", "ssh -i key", cwd=mine)
    wait_for((mine / ".git/config.dshc-disarmed").exists)
    wait_for((mine / ".git/config").exists)
    git(repo, "config", "user.name", "Later", cwd=mine)
    git(repo, "config", "alias.hi", "!echo hi", cwd=mine)
    (repo.root / "flags/go").touch()
    told = repo.finish(finish.child).stderr
    assert "ssh -i key" not in git(repo, "config", "--list", cwd=mine)
    assert not (repo.space / ".vscode/settings.json").exists()
    for line in told.splitlines():
        subprocess.run(["sh", "-c", line.partition("and run: ")[2]], capture_output=True)
    run(repo, "true")
    settings = git(repo, "config", "--local", "--list", cwd=mine).splitlines()
    for setting in "core.sshcommand=ssh -i key", "user.name=Later", "alias.hi=!echo hi":
        assert settings.count(setting) == 1
    assert (mine / ".git/hooks/pre-push").exists()
    assert (repo.space / ".vscode/settings.json").read_text() == "mine"


def test_files_that_a_switch_could_not_change_are_named(dshc):
    repo = start(dshc, {"app/.vscode/tasks.json": "1", "app/code": "1", "lib/code": "1"})
    git(repo, "branch", "old")
    for path in "app/.envrc", "app/.vscode/tasks.json", "app/code", "lib/code":
        repo.write(path, "22")
    repo.space /= "app"
    run(repo, "git add -A && git commit -qm two")
    said = run(repo, "git switch old || true", notes=True)
    assert "were: app/.envrc, app/.vscode/tasks.json, lib/code. If" in said


@pytest.mark.parametrize("damaged", [False, True])
def test_saved_listings_hide_nothing(repo, damaged):
    for number in range(300):
        (repo.space / f"deep/{number}").mkdir(parents=True)
    repository(repo, {".env": "TOKEN=made-up-secret-1"}, cwd=repo.space / "deep/old")
    wait_for(lambda: run(repo, "true") or list(repo.home.glob("cache/listings/*")))
    (saved,) = repo.home.glob("cache/listings/*")
    if damaged:
        assert b"/deep\0" in saved.read_bytes()
        saved.write_bytes(saved.read_bytes().replace(b"dold/", b"dodd/"))
    folder = repo.space / "deep/7"
    before = folder.stat()
    git(repo, "init", "-q", cwd=folder)
    os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))
    closed = f"! touch deep/7/.git/x && ! touch deep/old/.git/x && ! touch {saved}"
    assert "[REDACTED:TOKEN]" in run(repo, f"cat deep/old/.env; {closed} || exit 1")
    plant = "git init -q deep/8; git -C deep/8 config core.fsmonitor x"
    assert "set aside" in run(repo, plant, notes=True)


@pytest.mark.parametrize("way", ["rebase", "rebase --apply", "merge"])
def test_an_autostash_outlasts_the_private_directory(dshc, way):
    repo = start(dshc, {"a": "one\n", "b": "one\n"})
    git(repo, "branch", "other")
    for text, then in ("two\n", "other"), ("three\n", "-"):
        repo.write("a", text)
        git(repo, "commit", "-qam", text)
        git(repo, "switch", then)
    repo.write("b", "unsaved\n")
    told = repo("call", "bash", json.dumps({"command": f"git {way} --autostash other"}), "-y")
    shutil.rmtree(repo.home / "cache")
    git(repo, "reset", "--hard")
    git(repo, "gc", "-q", "--prune=now")
    git(repo, *told.stderr.partition("with: git ")[2].split())
    assert (repo.space / "b").read_text() == "unsaved\n"
