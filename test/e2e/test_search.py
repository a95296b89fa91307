"""grep and glob."""

import os

import pytest
from model_server import KEY
from workspace import git


def grep(dshc, pattern, **arguments):
    value = dshc.call("grep", {"pattern": pattern, **arguments}, code=0)["value"]
    return [f"{m['path']}:{m['line']}:{m['text']}" for m in value["matches"]]


def glob(dshc, pattern, **arguments):
    return dshc.call("glob", {"pattern": pattern, **arguments}, code=0)["value"]["paths"]


@pytest.mark.parametrize("in_git", [False, True])
def test_ignored_files_are_left_out_and_hidden_ones_are_not(dshc, in_git):
    if in_git:
        git(dshc, "init", "-q")
        dshc.write(".git/note", "needle")
    dshc.write(".gitignore", "out/\n*.log\n")
    for path in "b.c", "src/a.c", ".ci/run", "out/c.c", "d.log":
        dshc.write(path, "hay\nneedle")
    assert grep(dshc, "ne+dle") == [".ci/run:2:needle", "b.c:2:needle", "src/a.c:2:needle"]
    assert grep(dshc, "hay", path="src") == grep(dshc, "hay", path="src/a.c") == ["src/a.c:1:hay"]
    assert glob(dshc, "**/*") == [".ci/run", ".gitignore", "b.c", "src/a.c"]


def test_files_as_people_save_them(dshc):
    dshc.write("bom", b"\xef\xbb\xbf-x\r\n")
    dshc.write("binary", b"-x\n\0")
    dshc.write("latin", b"\xe9\n\n-x\n")
    dshc.write("line\nbreak", "-x")
    assert grep(dshc, "^-x$") == ["bom:1:-x", "latin:3:-x", "line\nbreak:1:-x"]
    assert grep(dshc, "--version") == []


def test_glob_patterns(dshc):
    for path in "a.c", "a.h", "src/b.c", "src/x/中.c", "src/(x).y":
        dshc.write(path, "")
    assert glob(dshc, "*.c") == ["a.c", "src/b.c", "src/x/中.c"]
    assert glob(dshc, "./*.{c,h}") == glob(dshc, "./[!b-z].?") == ["a.c", "a.h"]
    assert glob(dshc, "src/**/?.c") == ["src/b.c", "src/x/中.c"]
    assert glob(dshc, "x/*", path="src") == ["src/x/中.c"] and glob(dshc, "(x).y")


def test_results_are_bounded(dshc):
    for number in range(600):
        dshc.write(f"many/{number:03}", "hit\n")
    dshc.write("long", "hit" + "x" * 2000000)
    found = dshc.call("grep", {"pattern": "hit"})["value"]
    assert found["truncated"] and len(found["matches"]) == 200
    assert len(found["matches"][0]["text"]) < 500 and found["matches"][-1]["path"] == "many/198"
    listed = dshc.call("glob", {"pattern": "*"})["value"]
    assert listed["truncated"] and len(listed["paths"]) == 500


def test_no_match_shows_or_confirms_a_secret(dshc):
    dshc.env["DEEPSEEK_API_KEY"] = KEY
    dshc.write("~/spaces.json", {"deny_read": [".env"]})
    (dshc.space / "soft").symlink_to(dshc.write(".env", "hidden"))
    (dshc.space / "out").symlink_to(dshc.write("../outside/a", "hidden").parent)
    os.link(dshc.space / ".env", dshc.space / "hard")
    dshc.write("config", f"key={KEY}\n")
    assert grep(dshc, "hidden") == grep(dshc, KEY[:12]) == [] and glob(dshc, "*") == ["config"]
    assert grep(dshc, "key=") == ["config:1:key=[REDACTED:DEEPSEEK_API_KEY]"]
    for path in ".env", "soft", "out", "..":
        dshc.call("grep", {"pattern": "hidden", "path": path}, code=3)


@pytest.mark.parametrize(
    "tool, arguments, code",
    [
        ("grep", {"pattern": "("}, "invalid_pattern"),
        ("glob", {"pattern": "{a"}, "invalid_pattern"),
        ("glob", {"pattern": "[a"}, "invalid_pattern"),
        ("grep", {"pattern": "a", "path": "gone"}, "not_found"),
        ("grep", {"pattern": "a", "path": "pipe"}, "not_a_file"),
    ],
)
def test_bad_input(dshc, tool, arguments, code):
    os.mkfifo(dshc.space / "pipe")
    assert dshc.call(tool, arguments, code=1)["error"]["code"] == code


def test_a_ripgrep_in_the_space_is_never_run(dshc):
    dshc.write("bin/rg", "#!/bin/sh\n").chmod(0o755)
    dshc.env["PATH"] = str(dshc.space / "bin")
    assert "need ripgrep" in dshc.call("grep", {"pattern": "a"}, code=1)["error"]["message"]
    report = dshc("doctor", "--offline", code=1).stdout
    assert "install ripgrep" in report and "install git" in report
