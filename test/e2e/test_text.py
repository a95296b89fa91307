"""Text in other encodings, files with other names, and input that is not read."""

import os

import pytest
from model_server import call, said, text_of

UTF16 = ["utf-16-le", "utf-16-be"]


def marked(text, encoding):
    return ("\ufeff" + text).encode(encoding)


def edit(dshc, path, old, new, **more):
    arguments = {"path": path, "old_text": old, "new_text": new, **more}
    return dshc.call("edit_file", arguments, "--yes")


@pytest.mark.parametrize(
    "encoding, text, old",
    [
        ("shift_jis", "a\\b 表示\n", "\\"),
        ("big5", "a\\b 功能\n", "\\"),
        ("gbk", "@ 丂\n", "@"),
        ("gb18030", "0 \u0080\n", "0"),
    ],
)
def test_a_match_inside_a_character_is_refused(dshc, encoding, text, old):
    path = dshc.write("a", ("x=1\n" + text).encode(encoding))
    error = edit(dshc, "a", old, "/", replace_all=True)["error"]
    assert error["code"] == "not_utf8" and "line 2" in error["message"]
    assert edit(dshc, "a", "x=1", "x=2")["ok"]
    assert path.read_bytes() == ("x=2\n" + text).encode(encoding)


@pytest.mark.parametrize("tool", ["edit_file", "write_file"])
def test_a_hard_link_is_kept_only_inside_the_space(dshc, model, tool):
    store = dshc.write("../store/index.js", "old\n")
    store.chmod(0o755)
    own, twin = dshc.space / "index.js", dshc.write("deep/down/x", "").with_name("twin.js")
    os.link(store, own)
    change = {"old_text": "old", "new_text": "new"} if tool == "edit_file" else {"content": "new\n"}
    model.play(call("read_file", path="index.js"), call(tool, path="index.js", **change), "ok")
    dshc("run", "--yes", "go")
    assert "hard links outside the space" in model.results()[1]
    assert (store.read_text(), own.read_text()) == ("old\n", "new\n")
    assert own.stat().st_mode == store.stat().st_mode
    os.link(own, twin)
    assert "unlinked" not in edit(dshc, "index.js", "new", "newer")["value"]
    assert twin.read_text() == "newer\n"


@pytest.mark.parametrize("encoding", UTF16)
def test_utf16_is_read_searched_and_edited_like_any_text(dshc, encoding):
    path = dshc.write("a.rc", marked("名前 😀\r\nx=1\r\n", encoding))
    assert dshc.call("read_file", {"path": "a.rc"})["value"]["content"] == "名前 😀\r\nx=1\r\n"
    for where in ".", "a.rc":
        found = dshc.call("grep", {"pattern": "^名前", "path": where})["value"]["matches"]
        assert found == [{"path": "a.rc", "line": 1, "text": "名前 😀"}]
    assert "+y=é" in edit(dshc, "a.rc", "x=1", "x=2\ny=é")["value"]["diff"]
    assert path.read_bytes() == marked("名前 😀\r\nx=2\r\ny=é\r\n", encoding)
    dshc.call("write_file", {"path": "a.rc", "content": "new\n"}, "--yes", code=0)
    assert path.read_bytes() == marked("new\n", encoding)
    path.write_bytes(path.read_bytes()[:-1])
    assert dshc.call("read_file", {"path": "a.rc"})["error"]["code"] == "not_text"


def test_another_encoding_is_named_and_not_guessed(dshc, model):
    dshc.write("gbk.txt", "name 名字\n".encode("gbk"))
    dshc.write("bare.txt", "name\n".encode("utf-16-le"))
    model.play(
        call("read_file", path="gbk.txt"),
        call("grep", pattern="name"),
        call("grep", pattern="名字", path="gbk.txt"),
        call("grep", pattern="name", path="bare.txt"),
        "ok",
    )
    dshc("run", "go")
    *foreign, bare = model.results()
    assert all("gbk.txt is not UTF-8" in result for result in foreign)
    assert "UTF-16 without a BOM" in bare


def test_the_user_hears_of_instructions_that_the_model_does_not_get(dshc, model):
    dshc.write("AGENTS.md", "first\n总是用中文\n".encode("gbk"))
    dshc.write("CLAUDE.md", marked("from claude " + "😀" * 600_000, "utf-16-le"))
    model.play("ok")
    said = dshc("run", "go").stderr
    assert "AGENTS.md is left out: line 2: not UTF-8" in said and "CLAUDE.md is cut after" in said
    assert "from claude 😀" in text_of(model.requests[0])
    assert "\ufffd" not in text_of(model.requests[0])


@pytest.mark.parametrize("encoding", UTF16)
def test_utf16_on_the_standard_input_is_decoded(dshc, model, encoding):
    model.play("ok")
    with dshc.write("in", marked("差分 😀", encoding)).open() as source:
        dshc("run", "review", "-", stdin=source)
    assert said(model.requests[0]) == "review\n\n差分 😀"
    with dshc.write("in", marked("key-1234-5678\r\n", encoding)).open() as source:
        dshc("auth", "set", "OTHER", stdin=source)
    assert '"key-1234-5678"' in (dshc.home / "credentials").read_text()


def test_another_encoding_on_the_standard_input_is_refused(dshc, model):
    with dshc.write("in", "a\n差分".encode("gbk")).open() as source:
        said = dshc("run", "review", "-", stdin=source, code=2).stderr
    assert "standard input, line 2: not UTF-8" in said and not model.requests


def test_input_that_is_not_read_is_mentioned_and_left(dshc, model):
    source, sink = os.pipe()
    model.play("quiet", lambda request: os.write(sink, b"late") and "ok", "ok")
    assert "standard input" not in dshc("run", "a", stdin=source).stderr
    for _ in range(2):
        assert dshc("run", "a", stdin=source).stderr.count("add - as the last argument") == 1
    assert os.read(source, 9) == b"late"
