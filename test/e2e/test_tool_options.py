"""Several edits in one call, grep's options, and errors that name a look-alike."""

import base64
import random
import re
import subprocess

import pytest
from model_server import call, tools_of
from test_input import PNG

TOKEN = "ghp_" + "k3VqT8xWm2RzL9pYc4NbH7dJs5FgA1eUo6Xi"


def edit(dshc, *pairs, **more):
    edits = [{"old_text": old, "new_text": new} for old, new in pairs]
    return dshc.call("edit_file", {"path": "a.txt", "edits": edits, **more}, "--yes")


def test_edits_are_made_in_order_and_all_or_none(dshc):
    path = dshc.write("a.txt", b"one\r\ntwo\r\n")
    error = edit(dshc, ("one", "1"), ("three", "3"))["error"]
    assert error["code"] == "no_match" and "edit 2" in error["message"]
    assert path.read_bytes() == b"one\r\ntwo\r\n"
    assert edit(dshc, ("one", "1\nthree"), ("three", "3"))["value"]["replacements"] == 2
    assert path.read_bytes() == b"1\r\n3\r\ntwo\r\n"


@pytest.mark.parametrize("more", [{"old_text": "a"}, {"replace_all": True}, {"edits": []}])
def test_edits_do_not_mix_with_a_single_edit(dshc, more):
    dshc.write("a.txt", "a")
    assert edit(dshc, ("a", "b"), **more)["error"]["code"] == "invalid_arguments"


def test_edits_cannot_build_a_way_to_a_secret(dshc):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    path = dshc.write("a.txt", f"a = {TOKEN}\nb\n")
    assert edit(dshc, ("b\n", "c\n"), ("a = ", "a = x"))["error"]["code"] == "redacted_text"
    assert "value" in edit(dshc, ("b\n", "c\n"), ("a =", "d ="))
    assert path.read_text() == f"d = {TOKEN}\nc\n"


def test_policy_judges_each_edit(dshc):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    rules = [
        {"id": "notes", "effect": "allow", "tool": "edit_file", "arguments": {"new_text": "^note"}},
        {"id": "eval", "effect": "deny", "arguments": {"new_text": "^eval$", "path": "txt$"}},
    ]
    dshc.patch({"id": "enterprise-policy", "set": {"rules": rules}})
    dshc.write("a.txt", "1 2")
    assert edit(dshc, ("1", "note"), ("2", "eval"))["error"]["code"] == "denied"
    assert edit(dshc, ("1", "eval"), ("2", "note"))["error"]["code"] == "denied"
    assert "value" in edit(dshc, ("1", "note"), ("2", "other"))


@pytest.mark.parametrize(
    "stored, given, named",
    [
        ("a\u00a0b", "a b", "It has U+00A0"),
        ("it's", "it\u2019s", "Yours has U+2019"),
        ("cafe\u0301", "caf\u00e9", "It has U+0301. Yours has U+00E9"),
        ("a\u200bb", "ab", "It has U+200B"),
        ("1\u20132", "1-2", "It has U+2013"),
    ],
)
def test_a_miss_by_a_look_alike_names_the_character(dshc, stored, given, named):
    dshc.write("a.txt", f"first\n日本 {stored}\n")
    message = edit(dshc, (given, "x"))["error"]["message"]
    assert named in message and f"2\t日本 {stored}" in message
    dshc.write(f"notes/{stored}.md", "x")
    message = dshc.call("read_file", {"path": f"notes/{given}.md"})["error"]["message"]
    assert named in message and f"{stored}.md" in message


def test_grep_takes_a_glob_and_either_case_and_can_name_only_files(dshc):
    dshc.write(".gitignore", "built.c\n")
    for name in "built.c", "a.c", "src/b.h", "src/c.txt":
        dshc.write(name, "Needle\n" * 300)
    options = {"glob": "*.{c,h}", "ignore_case": True, "files_only": True}
    found = dshc.call("grep", {"pattern": "needle", **options})["value"]
    assert found == {"matches": [{"path": "a.c"}, {"path": "src/b.h"}], "truncated": False}
    assert not dshc.call("grep", {"pattern": "needle"})["value"]["matches"]


@pytest.mark.parametrize("seed", range(6))
def test_context_is_what_gnu_grep_shows(dshc, model, seed):
    chance = random.Random(seed)
    names = [f"{number}.txt" for number in range(6)]
    for name in names:
        lines = chance.choices(["hit", "a", "b", ""], [1, 2, 2, 1], k=chance.randrange(1, 14))
        dshc.write(name, "\n".join(lines) + chance.choice(["", "\n"]))
    context = 1 + seed % 3
    command = ["grep", "-n", f"-C{context}", "--no-group-separator", "hit", *names]
    expected = subprocess.run(command, cwd=dshc.space, capture_output=True, text=True).stdout
    model.play(call("grep", pattern="hit", context=context), "ok")
    dshc("run", "go")
    assert model.results()[0].strip() == expected.strip()


def test_a_long_line_is_read_by_pages(dshc):
    line = "é" * 50000 + "end"
    dshc.write("a.js", f"first\n{line}\nlast\n")
    parts, column = [], 0
    while column is not None:
        page = dshc.call("read_file", {"path": "a.js", "offset": 2, "column": column})["value"]
        parts.append(page["content"])
        column = page.get("next_column")
    assert "".join(parts) == f"{line}\nlast\n"


def test_an_image_is_shown_to_the_model_unless_policy_refuses_it(dshc, model):
    dshc.write("shot.png", PNG)
    dshc.write("a.bin", b"\0\1")
    model.play(call("read_file", path="a.bin"), call("read_file", path="shot.png"), "ok")
    dshc("run", "look")
    assert "binary file" in model.results()[0] and base64.b64encode(PNG) in model.bodies[-1]
    assert "echo" not in tools_of(model.requests[0])
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc.patch({"id": "enterprise-policy", "set": {"images": "deny"}})
    assert "images are refused" in dshc.call("read_file", {"path": "shot.png"})["error"]["message"]


@pytest.mark.parametrize("entry", ["keys/a ", "k.pem, keys/a", "keys\\a"])
def test_a_slip_in_deny_read_still_protects(dshc, entry):
    dshc.write("keys/a", "x")
    dshc.write("keys/b", "x")
    dshc.write("~/spaces.json", {"deny_read": [entry]})
    assert dshc.call("read_file", {"path": "keys/a"})["error"]["code"] == "denied"
    assert "value" in dshc.call("read_file", {"path": "keys/b"})


def test_a_bound_that_breaks_a_servers_grammar_is_kept_but_not_sent(dshc, model):
    model.play(call("grep", pattern="a" * 10001), "ok")
    dshc("run", "go")
    assert not re.search(rb'"max(Length|Items)":\d{4}', model.bodies[0])
    assert b'"maxItems":100' in model.bodies[0] and "10000" in model.results()[0]


@pytest.mark.parametrize(
    "more", [{"glob": "!*.py"}, {"glob": "*.c, *.rst"}, {"path": "docs", "glob": "docs/*.rst"}]
)
def test_grep_takes_globs_as_models_write_them(dshc, more):
    dshc.write("a.py", "word")
    dshc.write("docs/b.rst", "word")
    found = dshc.call("grep", {"pattern": "word", **more})["value"]["matches"]
    assert [match["path"] for match in found] == ["docs/b.rst"]


def test_a_miss_shows_the_way_on(dshc):
    dshc.write("a.txt", "one\ntwo\nthree\nfour\n")
    assert (
        "first 2 lines; the file has:\n2\ttwo\n3\tthree"
        in edit(dshc, ("one\ntwo\n3", "x"))["error"]["message"]
    )
    assert "Leave out the number" in edit(dshc, ("1\tone\n2\ttwo", "x"))["error"]["message"]
    assert "'a.txt'" in dshc.call("read_file", {"path": "A.TXT"})["error"]["message"]
    assert dshc.call("read_file", {"path": "a.txt", "offset": 0})["value"]["offset"] == 1
    assert dshc.call("list_dir", {})["value"]["total"] == 1
    for pattern in "f(", "a\\nb", "(?!x)":
        message = dshc.call("grep", {"pattern": pattern})["error"]["message"]
        assert "within one line" in message and "--" not in message
