"""The manual's examples work, and its links lead somewhere."""

import json
import re
import shlex
import shutil
import subprocess

import pytest
from harness import BUILD, SOURCE
from terminal import Terminal

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
SETTINGS = {
    "allowed_binaries": "shell.json",
    "deny_read": "spaces.json",
    "allow_hosts": "spaces.json",
    "spaces": "spaces.json",
    "tools": "approvals.json",
    "setups": "harness-setups.json",
    "persona": "system-prompt.json",
    "prices": "budget.json",
}
# What an example needs that is not here: root's layer, a built plugin, an installed one.
OUT_OF_PLACE = {"libraries:": "managed layer", "write-limit": "already", "acme": "the id 'acme'"}
# These need a second machine, a built project, a ready worktree or a screen; others run them.
ONLY_PARSED = "web", "desktop", "pair", "worktree", "plugin", "audit", "auth"


def blocks(*languages):
    found = (
        (page, re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.S | re.M)) for page in PAGES
    )
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page, pairs in found
        for number, (language, text) in enumerate(pairs)
        if language in languages
    ]


@pytest.mark.parametrize("text", blocks("yaml"))
def test_a_layer_or_workflow_loads(dshc, text):
    if "phases:" in text:
        dshc.write("~/workflows/example.yml", text)
        assert list(dshc.json("workflow", "list")["workflows"]) == ["example"]
        return
    layer = dshc.write("~/example.yml", text.replace("/srv/handbook", str(dshc.space)))
    shutil.copy(BUILD / "lib/dshc/plugins/instructions.so", dshc.home / "write-limit.so")
    shutil.copy(SOURCE / "examples/openapi/tracker.yml", dshc.home)
    for name in "company.pem", "company-ca.pem":
        shutil.copy("/etc/ssl/certs/ca-certificates.crt", dshc.home / name)
    checked = dshc.json("--profile", "enterprise", "--patch", layer, "config", "check", code=None)
    expected = [words for mark, words in OUT_OF_PLACE.items() if mark in text]
    assert [each for each in checked["problems"] if not any(w in each for w in expected)] == []


@pytest.mark.parametrize("text", blocks("json"))
def test_a_settings_file_is_valid(dshc, text):
    keys = json.loads(text).keys()
    if not keys & {"mcpServers", "agent_servers"}:  # those are other programs' files
        (name,) = {SETTINGS[key] for key in keys if key in SETTINGS}
        dshc.write(f"~/{name}", text.replace("/home/me/app", str(dshc.space)))
        assert dshc.json("config", "check", code=None)["problems"] == []


@pytest.mark.parametrize("text", blocks("sh", "console"))
def test_commands_run(dshc, model, text):
    model.respond = "Done."
    dshc.write("add.c", "int add(int a, int b) { return a - b; }\n")
    dshc.write("docs/page.md", "The managed layer.")
    shutil.copytree(SOURCE / "examples", dshc.space / "examples")
    text = text.replace("\\\n", "")
    for line, shown in re.findall(r"(?:^|[$|] |/bin/)dshc (.*)\n?(\{.*)?", text, re.M):
        words = shlex.split(re.sub(r" (\[|<|&&).*", "", line), comments=True)
        if words and (words[0] in ONLY_PARSED or "--worktree" in words):
            assert "usage: dshc" in dshc("--profile", "enterprise", *words, "--help").stdout
        elif words:
            done = dshc(*words, input="a diff")
            assert shown in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"\W+", "-", title.lower()) for title in titles]


def test_the_guide_shows_real_output(dshc):
    shutil.copytree(SOURCE / "examples/guide/shop", dshc.space, dirs_exist_ok=True)
    dshc.write(dshc.user_home / ".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    start = "git init -q && git add . && git commit -qm 'Add prices'"
    subprocess.run(start, shell=True, check=True, cwd=dshc.space, env=dshc.env)
    guide = (SOURCE / "docs/guide.md").read_text()
    steps = re.findall(r"^\$ dshc (?!doctor)(.*?)\n(.*?)^```", guide, re.S | re.M)
    assert len(steps) == 5
    for line, shown in steps:
        terminal = Terminal(
            dshc, "--patch", SOURCE / "examples/guide/script.yml", *shlex.split(line)
        )
        if "Allow" in shown:
            terminal.answer("f")
        assert shown in re.sub(r"\x1b\[\d*m|\r", "", terminal.finish())
    subjects = subprocess.check_output(["git", "log", "--format=%s"], cwd=dshc.space, text=True)
    assert subjects == "Give the discount at ten items\nAdd prices\n"
