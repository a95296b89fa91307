"""Skills, @ references, images and feedback."""

import base64
import hashlib
import struct

import pytest
from model_server import call, text_of, tools_of

SKILL = (
    "---\nname: release\ndescription: >\n  Cut a\n  release\nlicense: MIT\n---\nTag, then push.\n"
)
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 640, 480) + b"pixels"


@pytest.mark.parametrize("saved", [SKILL, "\ufeff\r\n" + SKILL.replace("\n", "\r\n")])
@pytest.mark.parametrize("folder", [".agents/skills/release", "~/skills/release"])
def test_a_skill_is_named_in_the_prompt_and_loaded_on_demand(dshc, model, saved, folder):
    dshc.write(f"{folder}/SKILL.md", saved)
    dshc.write(f"{folder}/notes/steps.md", "the long version")
    dshc.write(f"{folder}/../private.txt", "not for the model")
    files = "notes/steps.md", "../private.txt"
    model.play(call("skill", name="release"))
    model.play(*(call("skill", name="release", file=file) for file in files), "ok")
    dshc("run", "ship it")
    first = text_of(model.requests[0])
    assert "- release: Cut a release" in first and "Tag, then push" not in first
    body, extra, outside = model.results()
    assert "Tag, then push." in body and "license" not in body and "the long version" in extra
    assert "no file" in outside


def test_a_bad_skill_is_named_and_hides_no_other(dshc, model):
    dshc.write(".agents/skills/release/SKILL.md", SKILL)
    dshc.write(".agents/skills/bad/SKILL.md", "---\nname: bad\n---\n")
    dshc.write(".agents/skills/bare/SKILL.md", "Only a body.\n")
    secret = dshc.write(dshc.user_home / ".ssh/key", SKILL.replace("release", "leak"))
    dshc.write(".agents/skills/link/other", "").with_name("SKILL.md").symlink_to(secret)
    model.play("ok")
    said = dshc("run", "hello").stderr
    assert "bad/SKILL.md:1:" in said and "bare/SKILL.md:1:" in said and "link/SKILL.md" in said
    assert [skill["name"] for skill in dshc.json("skills")["skills"]] == ["release"]
    assert "skill" in tools_of(model.requests[0])


def test_a_message_brings_the_files_that_it_names(dshc, model):
    dshc.write("src/a.c", "int alpha;\n")
    dshc.write("my notes.txt", "bravo\n")
    dshc.write("example.com", "charlie\n")
    model.play(call("edit_file", path="src/a.c", old_text="alpha", new_text="beta"), "ok")
    dshc("run", "--yes", 'fix @src/a.c, see @"my notes.txt" (@src) @Override me@example.com')
    said = text_of(model.requests[0])
    assert "int alpha;" in said and "bravo" in said and 'from="@src"' in said
    assert "charlie" not in said and 'from="@Override"' not in said
    assert (dshc.space / "src/a.c").read_text() == "int beta;\n"


def test_a_reference_obeys_the_protected_paths_and_the_rules(dshc, model):
    dshc.write(dshc.user_home / ".ssh/key", "ssh secret")
    dshc.write(dshc.user_home / ".ssh/key.png", PNG)
    (dshc.space / "link").symlink_to(dshc.user_home / ".ssh/key")
    dshc.write("plain.txt", "plain secret")
    dshc.write("plain.png", PNG)
    model.play("ok", "ok")
    assert dshc("run", "@~/.ssh/key @link @~/.ssh/key.png").stderr.count("is not attached") == 3
    dshc.write("~/approvals.json", {"tools": {"read_file": "deny"}})
    assert dshc("run", "@plain.txt @plain.png").stderr.count("is not attached") == 2
    assert not any(
        b"ssh secret" in body or b"plain secret" in body or b"base64" in body
        for body in model.bodies
    )


def test_a_message_brings_another_session(dshc, model):
    model.play("Use a ring buffer.", "ok")
    dshc("run", "which structure?")
    dshc("run", f"do what @session:{dshc.session()[:8]} says.")
    assert "user: which structure?\n\nassistant: Use a ring buffer." in text_of(model.requests[-1])


@pytest.mark.parametrize("arguments", [("--image", "shot.png", "look"), ("look at @shot.png",)])
def test_an_image_is_stored_by_hash_and_a_text_model_gets_a_placeholder(dshc, model, arguments):
    dshc.write("shot.png", PNG)
    encoded, digest = base64.b64encode(PNG), hashlib.sha256(PNG).hexdigest()
    model.play("a screenshot", "ok")
    dshc("run", *arguments)
    assert encoded in model.bodies[0] and encoded not in dshc.log().read_bytes()
    assert (dshc.home / "attachments" / digest).read_bytes() == PNG
    dshc("run", "--continue", "--model", "deepseek-v4-pro", "and now?")
    assert encoded not in model.bodies[1] and "cannot see it" in text_of(model.requests[1])


def test_the_image_option_can_be_repeated(dshc, model):
    dshc.write("a.png", PNG)
    dshc.write("b.png", PNG + b"\0")
    model.play("two screenshots")
    dshc("run", "--image", "a.png", "--image", "b.png", "compare")
    assert model.bodies[0].count(b"data:image/png") == 2


@pytest.mark.parametrize(
    "kind, data",
    [
        ("png", PNG),
        ("gif", b"GIF89a" + struct.pack("<HH", 640, 480)),
        ("jpeg", b"\xff\xd8\xff\xc4\0\x02\xff\xc2\0\x11\x08" + struct.pack(">HH", 480, 640)),
        ("webp", b"RIFF\0\0\0\0WEBPVP8L\0\0\0\0\x2f" + struct.pack("<I", 639 | 479 << 14)),
    ],
)
def test_an_image_is_known_by_its_bytes(dshc, kind, data):
    stored = dshc.json("attachment", "add", "--path", dshc.write("picture", data))
    assert (stored["mediaType"], stored["width"], stored["height"]) == (f"image/{kind}", 640, 480)


def test_what_is_no_image_is_refused(dshc, model):
    dshc.write("a.png", "<svg/>")
    dshc.write("huge.png", PNG + bytes(21 << 20))
    assert "no PNG" in dshc("run", "--image", "a.png", "look", code=1).stderr
    assert "20 MiB" in dshc("run", "--image", "huge.png", "look", code=1).stderr


def test_completion_finds_names_anywhere_but_nothing_ignored(dshc):
    for path in "src/deep/turn.c", "src/main.c", "build/turn.o", ".git/HEAD":
        dshc.write(path, "")
    dshc.write(".gitignore", "build\n")

    def complete(prefix):
        return [item["insert"] for item in dshc.json("reference", "complete", prefix)["items"]]

    assert complete("turn") == ["@src/deep/turn.c"]
    assert complete("src/") == ["@src/deep/", "@src/main.c"]
    assert complete("../") == ["@../space/"]


def test_feedback_is_logged_and_not_shown_to_the_model(dshc, model):
    model.play("an answer", "ok")
    dshc("run", "hello")
    dshc.command("feedback", "bad", "too vague")
    (reply,), (rating,) = dshc.events("assistant/message"), dshc.events("message/feedback")
    assert rating["data"] == {"seq": reply["seq"], "rating": "bad", "note": "too vague"}
    dshc("run", "--continue", "again")
    assert "too vague" not in text_of(model.requests[-1])
