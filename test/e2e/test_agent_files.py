"""The files that people keep for other agents, and what the model is told of git."""

import subprocess

import pytest
from model_server import call, text_of, tools_of

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def listed(dshc):
    return {skill["name"]: skill for skill in dshc.json("skills")["skills"]}


def told(model, request=-1):
    return text_of(model.requests[request])


def only_grows(model):
    texts = [text_of(request) for request in model.requests]
    return all(later.startswith(earlier) for earlier, later in zip(texts, texts[1:]))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_loose_front_matter_means_what_it_says(dshc, end):
    matters = {
        "colon": "description: Tidy notes. Use when: asked",
        "hints": 'description: "Quoted: yes"\nargument-hint: [a] [b]',
        "folded": "argument-hint: [a] [b]\ndescription: >\n  Two\n  lines",
        "titled": "name: My Skill\ndescription: `code` first\nargument-hint: [one]",
    }
    for name, matter in matters.items():
        text = f"---\n{matter}\n---\nBody\n".replace("\n", end)
        dshc.write(f".claude/skills/{name}/SKILL.md", text.encode())
    found = {name: (s["description"], s["argument_hint"]) for name, s in listed(dshc).items()}
    assert found == {
        "colon": ("Tidy notes. Use when: asked", ""),
        "hints": ("Quoted: yes", "[a] [b]"),
        "folded": ("Two lines", "[a] [b]"),
        "titled": ("`code` first", "[one]"),
    }


def test_a_hash_cuts_no_description(dshc):
    matters = {
        "plain": ("Post to #ops, as in #12", "Post to #ops, as in #12"),
        "first": ("#ops first", "#ops first"),
        "long": ("Post to #ops\n  and wait", "Post to #ops and wait"),
        "quoted": ('"Post to #ops" # a comment', "Post to #ops"),
        "folded": ("> # a comment\n  Post to #ops", "Post to #ops"),
    }
    for name, (given, _) in matters.items():
        dshc.write(f".claude/skills/{name}/SKILL.md", f"---\ndescription: {given}\n---\nGo.")
    found = {name: skill["description"] for name, skill in listed(dshc).items()}
    assert found == {name: meant for name, (_, meant) in matters.items()}


def test_commands_are_found_and_a_skill_of_the_name_wins(dshc):
    dshc.write(".claude/commands/fix.md", "# Fix an issue\nNow.")
    dshc.write(".claude/commands/git/sync.md", "---\ndescription: Sync\n---\nPull.")
    dshc.write(".claude/commands/notes.txt", "no command")
    dshc.write(".claude/commands/ship.md", "the command")
    dshc.write(dshc.user_home / ".claude/skills/ship/SKILL.md", "---\ndescription: skill\n---\n")
    found = {name: (s["description"], s["for_model"]) for name, s in listed(dshc).items()}
    assert found == {
        "fix": ("Fix an issue", False),
        "git:sync": ("Sync", True),
        "ship": ("skill", True),
    }


@pytest.mark.parametrize("value", ["true", '"True"', "yes # risky"])
def test_only_the_user_runs_a_skill_that_is_closed_to_the_model(dshc, model, value):
    matter = f"description: Use when: live\ndisable-model-invocation: {value}"
    dshc.write(".claude/skills/deploy/SKILL.md", f"---\n{matter}\n---\nPush the button.")
    model.play(call("skill", name="deploy"), call("skill", name="deploy", file="SKILL.md"), "no")
    dshc("run", "go")
    assert "deploy" not in told(model, 0) and "skill" not in tools_of(model.requests[0])
    assert all("only the user" in result for result in model.results())
    model.play("done")
    dshc("run", "/deploy to staging")
    assert "Push the button." in told(model) and "ARGUMENTS: to staging" in told(model)


def test_arguments_fill_their_places_once(dshc, model):
    dshc.write(".claude/commands/move.md", "<$0|$ARGUMENTS[1]|$2|$3|$9> all=$ARGUMENTS.")
    matter = "description: Lore\nuser-invocable: false"
    dshc.write(".claude/skills/lore/SKILL.md", f"---\n{matter}\n---\nOld tales")
    model.play("ok", "ok")
    dshc("run", "/move 'a b' #12 don't $0")
    assert "<a b|#12|don't|$0|$9> all='a b' #12 don't $0." in told(model)
    assert "ARGUMENTS" not in told(model)
    dshc("run", "/lore")
    assert "Old tales" not in told(model)


def test_imports_are_followed_outside_code_and_within_limits(dshc, model):
    dshc.write(".git/HEAD", "")
    code = "`see @a.md` ``x ` @a.md`` <!-- @a.md -->\n```sh\ncat @a.md\n```\nme@a.md @types/node"
    dshc.write("AGENTS.md", f"{code}\nRead @docs/rules.md, (@my\\ notes.md) @1.md @gone.md")
    dshc.write("a.md", "only code")
    dshc.write("my notes.md", "spaced out")
    dshc.write("docs/rules.md", "the rules @style.md#top @../AGENTS.md")
    dshc.write("docs/style.md", "the style @rules.md")
    for depth in range(1, 7):
        dshc.write(f"{depth}.md", f"level {depth} @{depth + 1}.md")
    model.play("ok")
    said = dshc("run", "a", cwd=dshc.space / "docs").stderr
    for text in "the rules", "the style", "spaced out", "level 5":
        assert told(model).count(text) == 1, said
    assert "only code" not in told(model) and "level 6" not in told(model)
    assert "6.md is left out" in said and "@gone.md, which is no file" in said


def test_an_import_has_the_reach_of_tools_and_passes_the_filters(dshc, model):
    dshc.write(dshc.user_home / "diary.md", "private diary")
    (dshc.space / "link.md").symlink_to(dshc.write(dshc.user_home / ".ssh/id", "private key"))
    dshc.write("closed.md", "private rule")
    dshc.write("~/approvals.json", {"tools": {"read_file(closed.md)": "deny"}})
    dshc.write(".env", f"TOKEN={TOKEN}\n")
    dshc.write("open.md", f"Log in with {TOKEN}")
    dshc.write("AGENTS.md", "@~/diary.md @link.md @closed.md @open.md")
    model.play("ok", "ok")
    assert dshc("run", "a").stderr.count("is left out") == 3
    assert not any(f"private {what}" in told(model) for what in ("diary", "key", "rule"))
    assert "Log in with" in told(model) and TOKEN not in told(model)
    dshc("run", "--allow-read", str(dshc.user_home / "diary.md"), "a")
    assert "private diary" in told(model)


def test_a_subfolder_speaks_once_when_it_is_first_touched(dshc, model):
    for folder in "api", "api/v1", "web", "idle", "node_modules/x":
        dshc.write(f"{folder}/AGENTS.md", f"Rules of {folder}.")
        dshc.write(f"{folder}/a.txt", "text " * 2000)
    read = call("read_file", path="api/v1/a.txt")
    model.play(read, read, call("read_file", path="node_modules/x/a.txt"), "one")
    dshc("run", "a")
    assert "Rules of" not in told(model, 0)
    assert told(model, 1).index("Rules of api.") < told(model, 1).index("Rules of api/v1.")
    model.play(read, call("bash", command="cd web && echo idle"), "two")
    dshc("run", "--continue", "--yes", "b")
    assert told(model).count("Rules of") == 3 and "Rules of web." in told(model)
    assert only_grows(model)
    dshc.command("rewind", "--turn", "1")
    model.play(read, "three")
    dshc("run", "--continue", "c")
    assert "Rules of" not in told(model, -2) and told(model).count("Rules of") == 2


def test_a_subfolder_that_tools_may_not_read_stays_silent(dshc, model):
    dshc.write("hr/AGENTS.md", "the salaries")
    dshc.write("~/approvals.json", {"tools": {"read_file(hr/*)": "deny"}})
    model.play(call("read_file", path="hr/a.txt"), "no")
    assert "hr/AGENTS.md is left out" in dshc("run", "a", code=None).stderr
    assert len(model.requests) == 2 and "the salaries" not in told(model)


def test_the_model_hears_of_the_branch_and_of_what_a_worktree_lacks(dshc, model):
    def git(*args):
        who = "-c", "user.name=t", "-c", "user.email=t@example.com"
        subprocess.run(["git", *who, *args], cwd=dshc.space, check=True, capture_output=True)

    def first_request(**options):
        model.play("ok")
        dshc("run", "a", **options)
        return told(model)

    assert "git checkout" not in first_request()
    git("init", "-b", "trunk")
    git("commit", "--allow-empty", "-m", "one")
    assert "on the branch trunk." in first_request() and len(model.bodies[-1]) < 10_000
    dshc.write("node_modules/x/index.js", "")
    other = dshc.space.parent / "other"
    git("worktree", "add", "-b", "fix/it", str(other))
    text = first_request(cwd=other)
    assert "on the branch fix/it." in text and "does not: node_modules." in text
    (other / "node_modules").mkdir()
    assert "node_modules" not in first_request(cwd=other)
    git("switch", "--detach")
    git("bisect", "start")
    text = first_request()
    assert "HEAD detached at" in text and "A bisect is under way." in text


def test_claude_codes_other_instruction_files_are_read(dshc, model):
    dshc.write(dshc.user_home / ".claude/CLAUDE.md", "Personal rule.")
    dshc.write(".claude/CLAUDE.md", "Shared rule.")
    dshc.write("CLAUDE.local.md", "请看@docs/规则.md然后，还有 @docs/b.md。")
    dshc.write("docs/规则.md", "First import.")
    dshc.write("docs/b.md", "Second import.")
    model.play("Yes.")
    assert not dshc("run", "go").stderr
    places = [told(model).index(text) for text in ("Personal", "Shared", "First im", "Second im")]
    assert places == sorted(places)


def test_a_mistyped_skill_is_named(dshc, model, bench):
    dshc.write(
        ".claude/commands/fix.md",
        "---\ndescription: d\ndisable_model_invocation: true\n---\nFix $1.",
    )
    assert not listed(dshc)["fix"]["for_model"]
    model.play("Yes.", "Yes.")
    dshc("run", "/FIX a b")
    assert "Fix b." in told(model)
    assert "did you mean '/fix'" in dshc("run", "/fxi a").stderr
    assert "did you mean '/fix'" in bench.submit("/fxi a", "unknown_command")


def test_a_personal_skill_says_how_its_scripts_can_run(dshc, model):
    folder = dshc.user_home / ".claude/skills/pdf"
    dshc.write(folder / "SKILL.md", "---\ndescription: d\n---\nRun ${CLAUDE_SKILL_DIR}/r.sh")
    text = dshc.call("skill", {"name": "pdf"})["value"]["text"]
    assert f"Run {folder}/r.sh" in text and f"allow_read for {folder}" in text
