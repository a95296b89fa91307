"""The tool lsp and the errors after an edit, with real clangd."""

import json
import shutil

import pytest
from model_server import KEY, call
from test_managed import machine  # noqa: F401

MAIN = """#include "lib/sum.h"
int old(void) { return missing; }
int main(void) {
    /* 😀😀😀😀😀😀 */ int total = sum(1, 2);
    return total;
}
"""


def configure(dshc, **config):
    dshc.patch({"id": "tool-lsp", "config": {"detect": True, "diagnostics_ms": 50000, **config}})


def fake(dshc, script, **config):
    server = {"command": "sh", "args": ["-c", script], "languages": {"c": "c"}}
    configure(dshc, servers={"fake": server}, **config)


@pytest.fixture
def project(dshc):
    dshc.write("compile_flags.txt", "-std=c11\n")
    dshc.write("lib/sum.h", "/// Adds the hidden way.\nint sum(int a, int b);\n")
    dshc.write("main.c", MAIN)
    return dshc


def ask(action, line=4, symbol="sum"):
    return {"action": action, "path": "main.c", "line": line, "symbol": symbol}


def edit(old, new):
    return call("edit_file", path="main.c", old_text=old, new_text=new)


def results(dshc, model, *calls, flags=()):
    """What the model reads of each call, after it has read main.c."""
    model.play(call("read_file", path="main.c"), *calls, "done")
    dshc("run", "--yes", *flags, "work")
    messages = model.requests[-1]["messages"]
    return [m["content"] for m in messages if m["role"] == "tool"][-len(calls) :]


def offered(request):
    return "lsp" in [tool["function"]["name"] for tool in request["tools"]]


@pytest.mark.parametrize("saved", [MAIN, "\ufeff" + MAIN.replace("\n", "\r\n")], ids=["lf", "crlf"])
def test_the_four_actions(project, model, saved):
    configure(project)
    project.write("main.c", saved)
    before = sorted(project.space.rglob("*"))
    definition, references, hover, symbols, slip = results(
        project,
        model,
        call("lsp", **ask("definition")),
        call("lsp", **ask("references", 5, "total")),
        call("lsp", **ask("hover")),
        call("lsp", action="symbols", path="main.c"),
        call("lsp", **ask("hover", 5)),
    )
    assert definition == "lib/sum.h:2: int sum(int a, int b);\n"
    assert "main.c:4: " in references and "main.c:5: return total;" in references
    assert "Adds the hidden way" in hover
    assert [line.split(": ")[0] for line in symbols.splitlines()] == ["main.c:2", "main.c:3"]
    assert "line 5 does not have 'sum'" in slip
    assert sorted(project.space.rglob("*")) == before
    assert len(json.dumps(model.requests[0], separators=(",", ":"))) < 10000


def test_an_edit_reports_only_its_own_errors(project, model):
    configure(project)
    moved, broken, twin, mended, created = results(
        project,
        model,
        edit("int old", "\nint old"),
        edit("return total", "return totl"),
        edit("\nint old", "int first(void) { return missing; }\nint old"),
        edit("return totl", "return total"),
        call("write_file", path="new.c", content="int x = nowhere;\n"),
    )
    assert moved.endswith("lines).") and mended.endswith("lines).")
    assert "New errors:\nmain.c:6: " in broken and "totl" in broken and "missing" not in broken
    assert twin.splitlines()[2:] == ["main.c:2: Use of undeclared identifier 'missing'"]
    assert "new.c:1: " in created


@pytest.mark.parametrize(
    "script, limit, why", [("sleep 1000", 200, "still busy"), ("exit 1", 50000, "'sh' ended")]
)
def test_a_bad_server_costs_no_edit(project, model, script, limit, why):
    fake(project, script, diagnostics_ms=limit)
    (result,) = results(project, model, edit("return total", "return totl"))
    assert result.startswith("Edited") and "Not checked" in result and why in result
    assert "totl" in (project.space / "main.c").read_text()


def test_a_server_is_confined_and_starts_on_first_use(project, model):
    private = project.write(project.user_home / "private", "mine")
    fake(project, f"cat {private} > seen")
    results(project, model, call("write_file", path="notes.txt", content="x"))
    assert not (project.space / "seen").exists()
    assert project.call("lsp", ask("hover"))["error"]["code"] == "server_ended"
    assert (project.space / "seen").read_text() == ""


def test_the_offer_needs_a_project_and_lasts_the_session(project, model):
    configure(project)
    flags = project.space / "compile_flags.txt"
    flags.unlink()
    results(project, model, call("write_file", path=flags.name, content="-Wall\n"))
    results(project, model, call("list_dir"), flags=["--continue"])
    assert not any(map(offered, model.requests))
    results(project, model, call("list_dir"))
    assert offered(model.requests[-1])


def test_a_program_in_the_space_is_no_server(project):
    configure(project)
    project.write("bin/clangd", "#!/bin/sh\n").chmod(0o755)
    done = project.call("lsp", ask("hover"), env={"PATH": str(project.space / "bin")})
    assert done["error"]["code"] == "no_server"


def test_detection_can_be_turned_off(project):
    assert shutil.which("clangd")
    assert project.call("lsp", ask("hover"))["error"]["code"] == "no_server"
    assert project.call("lsp", ask("hover"), env={"DSHC_LSP_DETECT": "1"})["ok"]


def test_secrets_are_masked(project, model):
    configure(project)
    project.write("lib/sum.h", f"/// Uses {KEY} here.\nint sum(int a, int b); // {KEY}\n")
    said = results(project, model, call("lsp", **ask("hover")), call("lsp", **ask("definition")))
    assert "Uses" in said[0] and "lib/sum.h:2" in said[1] and KEY not in "".join(said)


@pytest.mark.parametrize("guard", ["policy", "deny_read"])
def test_a_file_that_is_held_back_is_not_shown(project, model, guard):
    configure(project)
    if guard == "policy":
        row = {"id": "policy", "name": "policy", "config": {"denied_resources": ["file:lib/*"]}}
        project.patch({"insert": [row]})
    else:
        project.write("~/spaces.json", {"deny_read": ["lib"]})
    project.write("lib/bad.h", "#error the hidden way\n")
    said = results(
        project,
        model,
        call("lsp", **ask("definition")),
        call("lsp", **ask("hover")),
        edit("#include", '#include "lib/bad.h"\n#include'),
        call("lsp", action="symbols", path="lib/sum.h"),
    )
    assert "hidden way" not in "".join(said) and "sum.h" not in said[0]
    assert "main.c:1: " in said[2] and said[3].startswith("Error")


@pytest.mark.parametrize(
    "guard", ["ask", "argument", "argument outside", "scope outside", "rule outside", "writes"]
)
def test_prose_needs_every_file_to_be_readable(project, model, guard):
    configure(project)
    header = project.user_home / "shared/bad.h" if "outside" in guard else project.space / "bad.h"
    project.write(header, "#error the hidden way\n")
    project.write("~/spaces.json", {"allow_read": [str(project.user_home / "shared")]})
    rules = {
        "ask": {"read_file(bad.h)": "ask"},
        "rule outside": {f"read_file({header})": "deny"},
        "writes": {"write_file(docs/*)": "ask"},
    }
    policies = {
        "argument": {
            "rules": [
                {"id": "r", "effect": "deny", "tool": "read_file", "arguments": {"path": "bad"}}
            ]
        },
        "scope outside": {"denied_resources": [f"file:{header}"]},
    }
    policies["argument outside"] = policies["argument"]
    if guard in rules:
        project.write("~/approvals.json", {"tools": rules[guard]})
    else:
        project.patch({"insert": [{"id": "policy", "name": "policy", "config": policies[guard]}]})
    hover, edited = results(
        project,
        model,
        call("lsp", **ask("hover")),
        edit("#include", f'#include "{header}"\n#include'),
    )
    assert "main.c:1: " in edited
    assert ("hidden way" in hover) == ("hidden way" in edited) == (guard == "writes")


def test_without_the_sandbox_it_is_not_offered(project, model):
    fake(project, "touch started")
    project.patch({"id": "sandbox", "disabled": True}, {"id": "tool-shell", "disabled": True})
    (result,) = results(project, model, edit("return total", "return totl"))
    assert result.endswith("lines).") and not any(map(offered, model.requests))
    assert not (project.space / "started").exists()


def test_a_managed_layer_must_name_it(project, machine):  # noqa: F811
    hover = ("call", "lsp", json.dumps(ask("hover")))
    configure(project)
    machine.manage("- include: enterprise\n")
    assert "no_server" in machine(*hover, code=1).stdout
    machine.manage("- include: enterprise\n- {id: tool-lsp, config: {detect: true}}\n")
    assert "Adds the hidden way" in machine(*hover).stdout
