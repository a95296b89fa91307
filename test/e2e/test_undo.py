"""undo, redo, rewind and diff."""

import os
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest
from checkouts import FILES, LINES, Local, do_unrelated_work, edited
from harness import BINARY, wait_for
from model_server import KEY, call
from turns import bash, then, write

MISCHIEF = r"""
echo more >>a.txt; rm b.txt; chmod 700 c.txt; chmod 711 kept; rmdir hollow
mv dir moved; ln -s a.txt dir; rm link; mkdir -p link/deep new/empty; printf '\0\1' >link/deep/bin
touch "$(printf 'odd\n\377 *')"; echo SETTING=2 >.env
"""


def stored_bytes(dshc):
    files = (path for path in dshc.home.rglob("*") if path.is_file() and path.suffix != ".jsonl")
    return b"".join(path.read_bytes() for path in files)


@pytest.mark.parametrize("place", ["folder", "repository", "sandbox"])
def test_undo_and_redo_restore_all_that_a_turn_changed(agent, empty, dshc, place):
    empty.write({**FILES, ".gitignore": ".env\n", ".env": "SETTING=1\n", "link": Path("c.txt")})
    empty.write({"kept/k": "k\r\n"})
    (empty / "hollow").mkdir(0o750)
    if place != "folder":
        empty.init({})
    if place == "sandbox":
        dshc.write("~/permissions.json", {"default": "workspace-write"})
    agent.turn()
    before, objects = empty.files(), sorted(empty.path.glob(".git/objects/*/*"))
    agent.turn(write("made/by/tool.txt", "x"), bash(MISCHIEF))
    after = empty.files()
    assert "link/deep/bin" in after and "made/by/tool.txt" in after
    done = agent("undo")
    assert empty.files() == before and (done["prompt"], done["not_restored"]) == ("task 2", [])
    assert agent("redo")["conversation"] and empty.files() == after
    assert sorted(empty.path.glob(".git/objects/*/*")) == objects
    agent.fails("nothing_to_redo", "redo")
    assert agent.sees().count("answer 2") == 1


def test_a_space_so_large_that_it_is_watched(agent, empty):
    empty.write({f"{n % 40}/{n % 7}/{n}": "x" for n in range(3300)})
    wait_for(lambda: time.time() - (empty / "19/2/3299").stat().st_ctime > 0.1)
    before = empty.write({"9/2/9": "mine"}).files()
    empty.write({"9/2/9": "x"})
    changes = [
        "echo more >>1/1/1; chmod 600 2/2/2; chmod 700 2/3",
        "mv 3 spare; mv 4 3; mv spare 4",
        "echo more >>3/4/4; rm -r 5; mkdir -p 5/5",
        "touch 5/5/new; ln 6/6/6 7/link; echo more >>7/link",
        "for n in $(seq 9000); do echo >>8/1/8; echo >>8/6/48; done; rm 10/3/10",
    ]
    mine = then(lambda: empty.write({"9/2/9": "mine"}), bash("true"))
    agent.turn(bash("true"), bash("true"), mine, *(bash(f"{each}; sleep 0.05") for each in changes))
    assert agent("undo")["not_restored"] == [] and empty.files() == before


def test_the_conversation_goes_back_turn_by_turn(agent, local):
    for number in 1, 2, 3, 4:
        agent.turn(bash(f"echo {number} >>c.txt"))
    assert [agent("undo")["turn"] for _ in range(3)] == [4, 3, 2]
    assert agent("redo")["turn"] == 2 and local.read("c.txt") == "c\n1\n2\n"
    seen = agent.sees()
    assert "answer 2" in seen and "task 3" not in seen and "task 4" not in seen
    assert "The user undid" in seen
    assert not agent("redo")["conversation"] and local.read("c.txt") == "c\n1\n2\n3\n"
    assert agent("undo", "--turn", "2")["prompt"] == "task 2" and local.read("c.txt") == "c\n1\n"
    assert agent("undo")["turn"] == 1 and local.status() == {}
    agent.fails("nothing_to_undo", "undo")
    seen = agent.sees()
    assert "task 1" not in seen and str(local.path) in seen


def test_files_and_conversation_go_back_apart(agent, local):
    agent.turn(write("one", "1"))
    agent.turn(write("two", "2"))
    agent.turn()
    assert agent("undo", "--files-only")["turn"] == 2 and local.status() == {"one": "??"}
    seen = agent.sees()
    assert "answer 2" in seen and "undid your latest changes" in seen
    assert agent("rewind")["turn"] == 4 and agent("rewind")["turn"] == 3
    assert agent("rewind", "--turn", "1")["turn"] == 1 and local.status() == {"one": "??"}
    agent.fails("nothing_to_rewind", "rewind")
    assert agent("undo")["files"] == ["one"]


def test_a_compacted_turn_gives_back_only_its_files(agent, local, model):
    agent.turn(write("one", "words " * 3000))
    agent.turn(write("two", "2"))
    agent("undo")
    model.play("Summary.")
    agent.dshc.command("compact")
    assert "task 2" not in str(model.requests[-1])
    assert not agent("undo")["conversation"] and local.status() == {}


def test_the_users_edits_stay(agent, local):
    def edit_between():
        local.write({"a.txt": edited(l3="one", l10="between"), "mine.txt": "mine\n"})

    second = bash("sed -i 's/line 20/two/' a.txt; mkdir new; touch new/n")
    agent.turn(bash("sed -i 's/line 3$/one/' a.txt"), then(edit_between, second))
    local.write({"a.txt": local.read("a.txt") + "later\n", "new/mine": ""})
    (local / "a.txt").chmod(0o600)
    shown = agent.dshc("diff").stdout
    assert "+one" in shown and "+two" in shown and "+between" not in shown and "mine" not in shown
    agent("undo")
    assert local.read("a.txt") == edited(l10="between") + "later\n"
    assert local.status() == {"a.txt": " M", "mine.txt": "??", "new/mine": "??"}
    assert (local / "a.txt").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("edit", [{"a.txt": edited(l3="mine")}, {"new": "mine"}, {"b.txt": "mine"}])
def test_a_conflict_writes_nothing(agent, local, edit):
    agent.turn(bash("sed -i 's/line 3$/task/' a.txt; echo new >new; rm b.txt c.txt"))
    before = local.write(edit).image()
    message = agent.fails("undo_conflict", "undo")
    assert local.image() == before and next(iter(edit)) in message
    assert "a.txt" not in edit or "mine\n=======\nline 3" in message
    agent("undo", "--skip-conflicts")
    assert list(local.status()) == list(edit)


def test_read_only_folders_are_no_obstacle(agent, local):
    """Root runs it without the right to override permissions, as any other user would."""

    def as_user(command):
        drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
        subprocess.run([*drop, BINARY, command], env=agent.dshc.env, cwd=local.path, check=True)

    before = local.files()
    agent.turn(bash("mkdir -p new/deep; touch new/deep/n dir/n; chmod -R a-w new dir"))
    after = local.files()
    as_user("undo")
    assert local.files() == before
    as_user("redo")
    assert local.files() == after


def test_undo_follows_no_link(agent, local, dshc):
    agent.turn(bash("rm dir/d.txt; touch dir/new"))
    outside = Local(dshc, dshc.root / "outside").write({"new": ""})
    local.write({"dir": outside.path})
    agent.fails("local_obstruction", "undo")
    assert os.listdir(outside.path) == ["new"]


@pytest.mark.parametrize("is_repository", [True, False])
def test_what_is_ignored_is_covered_or_named(agent, empty, is_repository):
    files = {".gitignore": "build/\n*.log\nforced/\n", "small.log": "s", "big.log": "b" * (2 << 20)}
    empty.write({**files, "build/old": "old", "big.dat": "d" * (2 << 20), "forced/f": "f"})
    if is_repository:
        empty.init({}).commit({"forced/f": "f"})
    command = "rm small.log big.log big.dat forced/f; mkdir node_modules; touch node_modules/x"
    command += "; truncate -s 40M huge; git init -q sub; : >.gitignore"
    agent.turn(write("build/new", "x"), bash(command))
    named = {entry.split()[0] for entry in agent("undo")["not_restored"]}
    assert named - {"forced/"} == {"big.log", "node_modules/", "huge", "sub/.git"}
    assert empty.read("small.log") == "s" and len(empty.read("big.dat")) == 2 << 20
    assert os.listdir(empty / "build") == ["old"] and (empty / "huge").exists()
    assert (empty / "forced/f").exists() == is_repository != ("forced/" in named)


def age(path):
    """Waits until the file system's clock has moved on from a file's last change."""
    wait_for(lambda: time.time() - path.stat().st_ctime > 0.03)


@pytest.mark.parametrize("permission", ["danger-full-access", "workspace-write"])
def test_what_was_moved_from_an_uncovered_place_is_not_deleted(agent, local, dshc, permission):
    dshc.write("~/permissions.json", {"default": permission})
    local.commit({".gitignore": "data/\n*.bin\n"})
    local.write({"big.bin": "b" * (2 << 20), **{f"data/{name}": name for name in "uvwx"}})
    age(local / "data/x")
    moves = "mv data/u u; mv data/v c.txt; mv data/w w; mv data out; mv big.bin big"
    ordinary = "mv a.txt a; echo more >>a; cp -p b.txt b; mv dir/d.txt data.bin"
    agent.turn(bash(f"{moves}; {ordinary}"), bash("echo edit >>u"))
    agent.turn(bash("mv w w2"))
    after = local.files()
    named = {entry.split()[0] for entry in agent("undo", "--turn", "1")["not_restored"]}
    stayed = {"u": "u", "c.txt.moved": "v", "w": "w", "out/x": "x", "big": "b" * (2 << 20)}
    assert local.status() == dict.fromkeys(stayed, "??") and named == {*stayed, "data/", "big.bin"}
    assert {name: local.read(name) for name in stayed} == stayed
    agent("redo")
    assert local.files() == after


def test_a_rename_whose_bytes_have_left_the_store_stays(agent, local, dshc):
    agent.turn(bash("mv a.txt renamed"))
    next(dshc.home.rglob("1.pack")).unlink()
    assert len(agent("undo")["not_restored"]) == 2 and local.read("renamed") == LINES


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_is_merged_and_attributes_stay(agent, local, encoding):
    def saved(**lines):
        return ("\ufeff" + edited(**lines)).encode(encoding)

    local.write({"wide": saved(), "../next": saved(l3="agent")})
    os.setxattr(local / "wide", "user.label", b"kept")
    agent.turn(bash("cat ../next >wide"))
    local.write({"wide": saved(l3="agent", l25="mine 表")})
    agent("undo")
    assert (local / "wide").read_bytes() == saved(l25="mine 表")
    assert os.getxattr(local / "wide", "user.label") == b"kept"


def test_secrets_are_neither_recorded_nor_shown(agent, local, dshc):
    dshc.write("~/spaces.json", {"deny_read": ["private"]})
    local.write({"private/key": "hidden-1", "notes": f"key {KEY}\n", "other": "visible-1"})
    os.link(local / "private/key", local / "alias")
    agent.turn(bash("echo hidden-2 >>private/key; sed -i s/1/2/ other; echo more >>notes"))
    assert b"visible-1" in stored_bytes(dshc) and b"hidden-" not in stored_bytes(dshc)
    shown = dshc("diff").stdout
    assert "+more" in shown and KEY not in shown and "private" not in shown
    dshc("session", "delete", dshc.session())
    assert b"visible-" not in stored_bytes(dshc)


def test_a_diff_masks_old_secrets_and_new(agent, local, dshc):
    old, new, deep = (f"{word}-4f9a1c77b2e04d5a9c31" for word in ("old", "new", "deep"))
    local.write({".env": f"API_KEY={old}\nPORT=1\n", "api/.env": f"TOKEN={deep}\n"})
    local.write({"notes": f"was {old}\n", "../next": f"API_KEY={new}\nPORT=2\n"})
    agent.turn(bash("cp ../next .env; cat .env api/.env >>notes"))
    local.write({"api/.env": None})
    shown = dshc("diff").stdout
    assert "+PORT=2" in shown and "[REDACTED:API_KEY]" in shown and "4f9a1c77" not in shown
    local.write({".env": "API_KEY=mine\nPORT=3\n"})
    assert "4f9a1c77" not in agent.fails("undo_conflict", "undo")


@pytest.mark.parametrize("permission", ["danger-full-access", "workspace-write"])
@pytest.mark.parametrize("start", ["", "git switch -qc topic;", "git pack-refs --all;"])
def test_commits_and_the_index_go_back(agent, local, dshc, start, permission):
    dshc.write("~/permissions.json", {"default": permission})
    do_unrelated_work(local)
    before = local.image()
    agent.turn(
        bash(f"{start} echo task >>a.txt; git add -A"),
        bash("git commit -qm task; git mv a.txt z.txt"),
    )
    after = local.image()
    assert after["head"] != before["head"]
    assert agent("undo")["not_restored"] == [] and local.image() == before
    assert agent("redo")["not_restored"] == [] and local.image() == after


@pytest.mark.parametrize("since", ["pushed", "committed", "staged"])
def test_a_branch_that_others_have_used_stays(agent, local, dshc, since):
    agent.turn(bash("echo task >>a.txt; git commit -qam task"))
    if since == "pushed":
        local.git("init", "-q", "--bare", dshc.root / "remote")
        local.git("remote", "add", "origin", dshc.root / "remote")
        local.git("push", "-q", "origin", "main")
    else:
        mine = {"a.txt": edited(l3="mine") + "task\n"}
        (local.commit if since == "committed" else local.stage)(mine)
    head, index = local.head(), local.image()["index"]
    (named,) = agent("undo")["not_restored"]
    assert "the branch" in named and (local.head(), local.image()["index"]) == (head, index)
    assert "task" not in local.read("a.txt")


def test_a_previewed_worktree_is_rolled_back_first(agent, local, dshc, model):
    task = local.create()
    model.play(bash("echo more >>c.txt"), "Done.")
    dshc("run", "--yes", "--session", task.session, "task")
    local("preview", task.ready().id)
    undo = "undo", "--session", task.session
    assert "worktree rollback" in agent.fails("operation_not_allowed", *undo)
    assert task.read("c.txt") == "c\nmore\n"
    local("rollback")
    agent(*undo)
    assert task.read("c.txt") == local.read("c.txt") == "c\n"


@pytest.mark.parametrize("hold", ["operation_not_allowed", "registry_corrupt"])
def test_undo_does_not_write_to_a_local_that_holds_a_preview(agent, local, hold):
    agent.turn(write("by-tool", "x"))
    undo = "undo", "--session", local.dshc.session()
    local.previewed({"c.txt": "task\n"})
    records = local.registry.read_text()
    if hold == "registry_corrupt":
        local.registry.write_text(records[:-30])
    agent.fails(hold, *undo)
    assert local.read("by-tool") == "x"
    local.registry.write_text(records)
    local("rollback")
    agent(*undo)
    assert local.status() == {}


@pytest.mark.parametrize("has_earlier", [True, False])
def test_a_shell_does_not_take_an_older_session_for_a_worktrees(agent, local, dshc, has_earlier):
    if has_earlier:
        agent.turn(write("by-tool", "x"))
        earlier = dshc.logs()[0].stem
    task = local.previewed({"c.txt": "task\n"})
    local("finalize")
    for command in "undo", "diff", "rewind":
        assert f"--session {task.session[:8]}" in agent.fails("usage", command)
    if has_earlier:
        assert f"--session {earlier[:8]}" in agent.fails("usage", "undo")
        agent("undo", "--session", earlier)
        agent("redo")
        assert local.read("by-tool") == "x"


def test_a_subagents_changes_go_with_its_parents_turn(agent, local):
    helper = call("subagent", description="help", prompt="help")
    agent.turn(helper, write("by-tool", "x"), bash("rm a.txt"), "helped")
    assert [file["path"] for file in agent("diff", "--turn", "1")["files"]] == ["a.txt", "by-tool"]
    agent("undo")
    assert local.status() == {}


@pytest.mark.parametrize("choice", ["undo", "keep"])
def test_what_changed_beside_a_job_is_asked_about(agent, local, dshc, choice):
    def let_job_write():
        (dshc.root / "go").touch()
        wait_for((local / "by-job").exists)

    job = f"until test -e {dshc.root}/go; do sleep 0.01; done; touch by-job; sleep 999"
    agent.turn(bash(job, background=True), write("by-tool", ""), then(let_job_write, bash("true")))
    message = agent.fails("confirmation_required", "undo")
    assert "by-job" in message and "by-tool" not in message
    agent("undo", "--overlaps", choice)
    assert list(local.status()) == (["by-job"] if choice == "keep" else [])


def test_what_changed_beside_another_session_is_asked_about(agent, local, dshc, model):
    def other_session():
        wait_for((local / "started").exists)
        model.play(write("theirs", ""), "done", "answer")
        dshc("run", "--yes", "other")
        (dshc.root / "go").touch()

    model.play(bash(f"touch started; until test -e {dshc.root}/go; do sleep 0.01; done"))
    other = threading.Thread(target=other_session)
    other.start()
    dshc("run", "--yes", "task")
    other.join()
    assert "another session" in agent.fails("confirmation_required", "undo")


def test_the_oldest_turns_make_room(agent, local, dshc):
    dshc.patch({"id": "checkpoints", "config": {"max_mb": 1}})
    for name in "one", "two", "three":
        agent.turn(bash(f"head -c 400000 /dev/urandom >{name}"), bash(f"rm {name}; touch {name}"))
    assert sum(pack.stat().st_size for pack in dshc.home.rglob("*.pack")) <= 1 << 20
    agent("undo", "--turn", "1")
    assert local.status() == {}
    agent.turn(bash("echo more >>a.txt"))
    for pack in dshc.home.rglob("*.pack"):
        pack.write_bytes(b"damaged" * 100)
    assert "a.txt" in agent("undo")["not_restored"][0] and local.read("a.txt") == LINES + "more\n"


def test_a_command_that_was_cut_short_is_named(agent, local, dshc, model):
    model.play(write("first", ""), bash("touch started; sleep 999"))
    running = dshc.start("run", "--yes", "task")
    wait_for((local / "started").exists)
    running.kill()
    running.communicate()
    done = agent("undo")
    assert done["files"] == ["first"] and "bash" in done["not_restored"][0]


def test_only_a_new_folder_makes_a_turn_start_git(agent, local, dshc):
    log = dshc.root / "git.log"
    Local(dshc, dshc.root / "bin").script("git", f'echo >>{log}; exec {shutil.which("git")} "$@"')
    dshc.env["PATH"] = f"{dshc.root}/bin:{dshc.env['PATH']}"
    (dshc.user_home / ".gitconfig").write_text("[user]\nname = No setting that names a file\n")
    agent.turn(call("read_file", path="a.txt"))
    assert not list(dshc.home.rglob("*checkpoints"))
    agent.turn(write("a.txt", "x"))
    assert not log.exists()
    agent.turn(bash("true"))
    log.unlink()
    agent.turns = 0
    agent.turn(bash("touch dir/new"))
    assert not log.exists() and agent("undo")["files"] == ["dir/new"]


def test_a_folder_without_a_session_says_so(dshc):
    for command in "undo", "redo", "rewind", "diff":
        assert "no session has worked in this folder" in dshc(command, code=2).stderr
