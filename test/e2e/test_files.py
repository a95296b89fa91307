"""The file tools through `dshc call`, where more than one process takes part."""

import json
import subprocess

import pytest


def edit(old, new, path="a.txt"):
    return {"path": path, "old_text": old, "new_text": new}


def test_a_read_counts_in_later_processes_of_its_session(dshc):
    file = dshc.write("a.txt", "one\n")
    dshc("run", "--model", "local", "hello")
    session = ("--yes", "--session", dshc.logs()[-1].stem)
    assert dshc.call("edit_file", edit("one", "two"), *session)["error"]["code"] == "not_read"
    assert dshc.call("read_file", {"path": "a.txt"}, *session)["value"]["content"] == "one\n"
    assert dshc.call("edit_file", edit("one", "two"), *session)["ok"]
    file.write_text("two!\n")
    assert dshc.call("edit_file", edit("two", "3"), *session)["error"]["code"] == "file_changed"
    assert dshc.call("edit_file", edit("two", "3"), "--yes")["ok"]
    assert file.read_text() == "3!\n"


def test_parallel_edits_of_one_file_all_land(dshc):
    padding = "filler\n" * 20_000
    file = dshc.write("a.txt", padding + "".join(f"old{i}\n" for i in range(8)))
    calls = [json.dumps(edit(f"old{i}", f"new{i}")) for i in range(8)]
    for child in [dshc.start("call", "edit_file", call, "--yes") for call in calls]:
        dshc.finish(child)
    assert file.read_text() == padding + "".join(f"new{i}\n" for i in range(8))


@pytest.mark.parametrize(
    "path",
    [
        "space/.git/config",
        "space/.git/commondir",
        "space/.git/hooks/pre-commit",
        "~/.dshc/patch.yml",
        "space/layer.yml",
    ],
)
def test_protected_paths_are_refused_whatever_the_rules(dshc, path):
    dshc.write("~/approvals.json", {"default": "allow", "tools": {"write_file": "allow"}})
    layer = dshc.write("layer.yml", "[]\n")
    arguments = json.dumps({"path": path, "content": "x"})
    done = dshc("--patch", layer, "call", "write_file", arguments, "--yes", cwd=dshc.root, code=3)
    assert "is protected" in json.loads(done.stdout)["error"]["message"]
    assert [p.name for p in dshc.space.iterdir()] == ["layer.yml"]
    assert layer.read_text() == "[]\n" and not (dshc.home / "patch.yml").exists()


def test_git_can_apply_the_diff_of_a_write(dshc):
    before = "".join(f"line {i}\n" for i in range(40)) + "no ending"
    after = before.replace("line 1\n", "").replace("line 25", "new\nlines") + "\n"
    file = dshc.write("a.txt", before)
    diff = dshc.call("write_file", {"path": "a.txt", "content": after}, "--yes")["value"]["diff"]
    subprocess.run(["git", "apply", "-R"], input=diff.encode(), cwd=dshc.space, check=True)
    assert file.read_text() == before
