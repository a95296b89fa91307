"""What the author of a plugin meets: roles, defaults, the checks, and what 0.1.0 let them write."""

import shutil
import subprocess

import pytest
from harness import BUILD, FIXTURES, SOURCE
from json_server import JsonServer

STRANGER = {"insert": [{"id": "stranger", "name": str(FIXTURES / "stranger.so")}]}
RELEASED = SOURCE / "test/release/0.1.0"


def problems(dshc):
    return "\n".join(dshc.json("config", "check", code=2)["problems"])


def test_a_strangers_front_end_gets_the_rows_of_its_role(dshc):
    dshc.patch(STRANGER)
    shared = {"config check", "doctor", "session export", "git status"}
    assert not shared & set(dshc.json("kiosk")["commands"])
    dshc.patch({"commands": {"kiosk": ["front-end"]}})
    offered = set(dshc.json("kiosk")["commands"])
    assert shared <= offered and not {"web", "terminal"} & offered
    dshc("config", "check")


def test_a_layer_names_the_default_command_and_a_dump_keeps_it(dshc):
    dshc.patch(STRANGER, {"commands": {"kiosk": ["default"]}})
    assert dshc.json("--size", "3")["args"] == {"size": 3}
    dshc.write("~/profiles/flat.yml", dshc("config", "dump").stdout)
    (dshc.home / "patch.yml").unlink()
    assert "kiosk" in dshc("--profile", "flat").stdout


def test_a_layer_names_the_commands_that_work_on_a_broken_tree(dshc):
    dshc.patch(STRANGER, {"insert": [{"id": "gone", "name": "gone"}]})
    assert "no library" in dshc("kiosk", code=2).stderr
    dshc.patch({"commands": {"kiosk": ["mending"]}})
    dshc("kiosk")


def test_the_host_knows_no_command():
    text = "".join(path.read_text() for path in (SOURCE / "host").glob("*.[ch]"))
    assert not [name for name in ("terminal", "web", "doctor", "help") if f'"{name}"' in text]


@pytest.mark.parametrize(
    "patch, told",
    [
        ({"id": "feedback", "for": ["wbe"]}, "did you mean 'web'"),
        ({"id": "feedback", "for": ["frontend"]}, "did you mean 'front-end'"),
        ({"id": "feedback", "for": ["session list"]}, "first word"),
        ({"commands": {"kiosk": ["front-end"]}}, "'kiosk', which no installed plugin offers"),
    ],
)
def test_a_name_that_nothing_offers_is_reported(dshc, patch, told):
    dshc.patch(patch)
    assert told in problems(dshc) and "patch.yml:1" in problems(dshc)


def test_each_meaning_of_optional_is_explained(dshc):
    dshc.patch({"id": "absent", "optional": True, "disabled": True})
    assert "skipped" in dshc.json("config", "check")["notes"][0]
    dshc.patch({"id": "feedback", "name": "gone", "optional": True})
    assert "add the patch {id: feedback, optional: true}" in problems(dshc)
    dshc.patch({"id": "feedback", "optional": True}, {"id": "absent", "disabled": True})
    assert "a patch is skipped where its row is missing" in problems(dshc)
    assert "row 'feedback'" not in problems(dshc)


def test_defaults_reach_every_stage_but_not_through_a_foreign_schema(dshc):
    dshc.patch(STRANGER)
    given = {"rows": [{}, {"open": 12345678901234567890}]}
    filled = {"size": 20, "rows": [{"open": True}, {"open": 12345678901234567890}]}
    assert dshc.call("own", given)["value"] == filled
    assert dshc.call("foreign", given)["value"] == given
    assert dshc.json("kiosk")["args"] == {"size": 20}


def project(dshc, library, layer):
    dshc.write("acme/build/my-plugin.so", (FIXTURES / library).read_bytes())
    return dshc.write("acme/layer.yml", layer).parent


def test_a_tool_without_a_risk_fails_the_check(dshc):
    dshc("plugin", "check", FIXTURES / "stranger.so")
    checked = dshc("plugin", "check", FIXTURES / "stranger.so", env={"STRANGER_RISK": ""}, code=1)
    assert "declares no risk" in checked.stdout


@pytest.mark.parametrize(
    "layer, named",
    [
        ("- insert: [{id: a, name: build/my-plugin.so, config: {x: 1}}]", "layer.yml:1"),
        ("- insert: [{id: a, name: build/other.so}]", "build/other.so"),
        ("- insert: [", "layer.yml"),
        ("- insert: [{id: taken, name: build/my-plugin.so}]", "layer.yml"),
    ],
)
def test_add_names_the_authors_file(dshc, layer, named):
    dshc.patch({"insert": [{"id": "taken", "name": "persona", "disabled": True}]})
    told = dshc("plugin", "add", project(dshc, "stranger.so", layer), code=None).stderr
    assert f"{dshc.space}/acme/{named}" in told
    assert "dshc-check" not in told and ".dshc/plugins" not in told


def compile_c(compiler, source, *options):
    flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", BUILD / "lib/pkgconfig/dsh.pc"], text=True
    )
    command = [compiler, "-xc", "-", "-xnone", *options, *flags.split()]
    return subprocess.run(command, input=source, capture_output=True, text=True)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "arguments, compiles",
    [
        ('"%p", tree', False),
        ('"%p", (const cJSON *)tree', False),
        ('"%p", &tree->valueint', False),
        ('"%p", out->ptr', False),
        ('"[%s,%.*s,%.2f,%zu,%p]", "a", 1, "b", 0.5, out->len, "{}"', False),
        ('"[%s,%.*s,%.2f,%zu,%p]", "a", 1, "b", 0.5, out->len, out', True),
        ('"[%p,%s]", &(dsh_str){"1", 1}, "a"', True),
        ("\"[%p,'%%','%*d',%s,%p]\", out, 2, 1, \"a\", &out->str", True),
        ('tree ? "%p,%s" : "%p:%s", out, "a"', True),
        ('"%p", NULL', True),
    ],
)
def test_a_template_takes_no_pointer_that_it_would_misread(compiler, arguments, compiles):
    found = shutil.which(compiler) or shutil.which(f"{compiler}-14")
    if not found:
        pytest.skip(f"{compiler} is not installed")
    source = f"void f(dsh_buf *out, cJSON *tree) {{ dsh_jsonf(out, {arguments}); }}"
    done = compile_c(found, f"#include <dshlib/json.h>\n{source}", "-fsyntax-only")
    assert (done.returncode == 0) == compiles, done.stderr


class Tracker(JsonServer):
    def route(self, request):
        self.seen = getattr(self, "seen", 0) + 1
        return {"issues": [self.seen], "next_cursor": "more" if self.seen == 1 else None}


def add_documented_connector(dshc, url, change=("", "")):
    source = (SOURCE / "docs/plugins.md").read_text().split("```c\n")[1].split("```")[0]
    assert len(source.splitlines()) <= 30
    library = dshc.space / "tracker.so"
    options = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-o", library]
    done = compile_c("gcc", source.replace(*change), '-DDSH_PLUGIN_VERSION="1.0"', *options)
    assert done.returncode == 0, done.stderr
    dshc.env.update(DSHC_PROFILE="enterprise", TRACKER_TOKEN="made-up-token-1234")
    config = {"base_url": url, "token_ref": "TRACKER_TOKEN"}
    dshc.patch({"insert": [{"id": "tracker", "name": str(library), "config": config}]})


def test_the_documented_connector_is_whole_in_30_lines(dshc):
    with Tracker() as server:
        add_documented_connector(dshc, server.url)
        listed = dshc.call("tracker_list", {"project": "web"})["value"]
        assert listed == {"items": [1, 2], "more": False}
        dshc("call", "tracker_create", '{"project": "app", "title": "A"}', code=3)
        dshc("call", "tracker_list", '{"project": ""}', code=1)
        assert server.seen == 2
    shown = dshc("audit", "show").stdout
    assert "tracker:project:web" in shown and "tracker:project:app" in shown


def test_a_resource_named_by_no_argument_fails_the_row(dshc):
    add_documented_connector(dshc, "https://tracker.invalid", ('by = "project"', 'by = "projet"'))
    assert "an argument 'projet'" in problems(dshc)


class Items(JsonServer):
    def route(self, request):
        return {"path": request.path}


def test_a_connector_of_0_1_0_installs_and_is_governed(dshc):
    layer = (RELEASED / "templates/connector/layer.yml").read_text()
    dshc("plugin", "add", project(dshc, "released-connector.so", layer))
    dshc.env.update(DSHC_PROFILE="enterprise", MY_PLUGIN_TOKEN="made-up-token-1234")
    with Items() as server:
        dshc.patch({"id": "my-plugin", "set": {"base_url": server.url}})
        found = dshc.call("my_plugin_lookup", {"id": "42"})["value"]
    assert found == {"id": "42", "item": {"path": "/items/42"}}
    assert "my-plugin:item:42" in dshc("audit", "show").stdout


def test_a_profile_of_0_1_0_without_base_keeps_its_commands(dshc):
    rows = [
        {"id": "commands", "name": "commands"},
        {
            "id": "admin",
            "name": "admin",
            "for": ["config", "plugin", "doctor", "web", "terminal", "mcp"],
        },
    ]
    dshc.write("~/profiles/own.yml", [{"insert": rows}])
    dshc.env["DSHC_PROFILE"] = "own"
    dshc("config", "check")
    assert "no row offers `terminal`" in dshc(code=2).stderr
    dshc.patch({"insert": [{"id": "gone", "name": "gone"}]})
    assert "no library" in problems(dshc)
    assert "check, dump" in dshc("--help").stdout


@pytest.mark.parametrize("profile", ["base", "enterprise", "knowledge"])
def test_a_copy_of_the_profiles_of_0_1_0_is_told_which_rows_it_lacks(dshc, model, profile):
    shutil.copytree(RELEASED / "profiles", dshc.home / "profiles")
    dshc.env["DSHC_PROFILE"] = profile
    for row in "git", "masking", "view":
        assert f"{{id: {row}, name: {row}}}" in problems(dshc)
        dshc.patch({"insert": [{"id": row, "name": row}]})
    dshc("config", "check")
    dshc.write("a.txt", "kept")
    assert "kept" in str(dshc.call("read_file", {"path": "a.txt"})["value"])
    assert "no row offers" not in dshc(code=None).stderr
