"""Layers, settings files, and the commands that show and mend them."""

import json
import shutil

import pytest
from harness import FIXTURES

PROVIDER = f"- insert:\n    - id: p\n      name: {FIXTURES}/provider.so\n"


def rows(dshc, *options, **more):
    return {row["id"]: row for row in dshc.json(*options, "plugin", "list", **more)["rows"]}


def refusal(dshc, layer):
    dshc.write("~/patch.yml", layer)
    return dshc("call", "echo", '{"text": "x"}', code=2).stderr


def test_later_layers_win(dshc):
    dshc.write("~/profiles/mine.yml", f"- include: base\n- include: base\n{PROVIDER}")
    dshc.write("~/plugins/x/layer.yml", "- {id: p, config: {word: a, fail: false}}")
    dshc.write("~/patch.yml", "- {id: p, set: {word: b}}")
    dshc.write("c.yml", "- {id: p, set: {word: c}}")
    dshc.write("d.yml", "- {id: p, config: {word: d}}")
    dshc.env["DSHC_PROFILE"] = "mine"
    assert rows(dshc)["p"]["config"] == {"word": "b", "fail": False}
    assert rows(dshc, "--patch", "c.yml")["p"]["config"] == {"word": "c", "fail": False}
    assert rows(dshc, "--patch=c.yml", "--patch", "d.yml")["p"]["config"] == {"word": "d"}
    check = dshc("--patch", "d.yml", "config", "check").stdout
    assert "d.yml:1: 'config' on row 'p' drops fail;" in check


def test_a_profile_in_the_home_can_extend_the_shipped_one_of_its_name(dshc):
    dshc.write("~/profiles/base.yml", f"- include: base\n{PROVIDER}")
    assert {"p", "agent"} <= rows(dshc).keys()


def test_a_row_can_be_disabled_and_its_plugin_replaced(dshc):
    dshc.write("lib/layer.yml", "- {id: tool-files, name: ./other.so}")
    shutil.copy(FIXTURES / "provider.so", dshc.space / "lib/other.so")
    assert rows(dshc, "--patch", "lib/layer.yml")["tool-files"]["plugin"]["id"] == "provider"
    dshc.patch({"id": "tool-files", "disabled": True})
    assert dshc.call("echo", {"text": "x"}, code=1)["error"]["code"] == "unknown_tool"
    assert "disabled  last changed by" in dshc("plugin", "list").stdout


def test_for_mounts_a_row_only_for_its_commands(dshc):
    dshc.write("~/patch.yml", PROVIDER + "      for: [auth]\n")
    dshc.call("echo", {"text": "x"}, code=0)
    assert not (dshc.space / "journal").exists()
    dshc("auth", "status", code=None)
    assert (dshc.space / "journal").exists()


def test_the_dump_loads_to_the_same_rows(dshc):
    word = "true: 'a' \"b\"\n# 中"
    dshc.write("~/patch.yml", PROVIDER + "      config: {nested: {count: 5000000000000001}}\n")
    dshc.patch({"id": "p", "set": {"word": word}}, {"id": "persona", "disabled": True})
    before = rows(dshc)
    dump = dshc("config", "dump").stdout
    assert "5000000000000001" in dump and f"# {dshc.home}/patch.yml" in dump
    (dshc.home / "patch.yml").unlink()
    dshc.write("~/profiles/copy.yml", dump)
    after = rows(dshc, "--profile", "copy")
    for row in [*before.values(), *after.values()]:
        del row["layers"], row["sources"]
    assert after == before and after["p"]["config"]["word"] == word


@pytest.mark.parametrize(
    "layer, message",
    [
        ("- id: tools\n  disabeld: true", "patch.yml:2: 'disabeld' is an unknown key; did you"),
        ("- id: tools\n  disabled: yes", "patch.yml:2: 'disabled' must be of type boolean"),
        ("\n- id: toolz\n  disabled: true", ":2: no row has the id 'toolz'; did you mean 'tools'"),
        ("- id: approvals\n  set:\n\n    defualt: deny", ":4: 'defualt' is an unknown key; did"),
        (
            PROVIDER + "      config:\n        nested:\n          count: x",
            ":6: 'nested.count' must",
        ),
        ("- id: tools\n  id: agent", "patch.yml:2: invalid YAML: duplicate key"),
        ("[]\n- insert: []", "remove the"),
        ("- id: tools\n\tdisabled: true", "not tabs"),
        ("id: tools", "patch.yml:1: a layer is a list of patches"),
        ("- include: bse", "no layer is named 'bse'"),
        ("- {id: tools, disabled: !!js 1 + 1}", "tags are not supported"),
        ("- insert: [{id: x, name: tool-fils}]", "did you mean 'tool-files'?"),
        ("- insert: [{id: x}]", "'insert[0].name' is required"),
        ("- {id: tools, settings: ../x.json}", "not a path"),
        ("- {id: tools}".encode("utf-16-le"), "patch.yml:1: not UTF-8"),
        ("- &a [*a]", "nested deeper"),
        ("#" * (1 << 21), "larger than the limit"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_layer_is_refused_with_its_line(dshc, layer, message):
    assert message in refusal(dshc, layer)


@pytest.mark.parametrize(
    "layer",
    ["", "# nothing\n", "---\n", "[]", "- insert:\n", "- {id: gone, optional: true, config: {}}"],
)
def test_an_empty_layer_changes_nothing(dshc, layer):
    dshc.write("~/patch.yml", layer)
    assert dshc.call("echo", {"text": "x"})["ok"]


def test_a_layer_saved_on_windows_reads_the_same(dshc):
    word = "        word: |\n          a\n          b\n"
    layer = f"\n{PROVIDER}      config:\n{word}        fail: False\n"
    dshc.write("~/patch.yml", "\ufeff" + layer.replace("\n", "\r\n"))
    assert rows(dshc)["p"]["config"] == {"word": "a\nb\n", "fail": False}


def test_two_inserts_of_one_id_name_both_files_and_check_still_works(dshc):
    first = dshc.write("~/plugins/x/layer.yml", PROVIDER)
    assert f"patch.yml:2: row 'p' was already inserted by {first}" in refusal(dshc, PROVIDER)
    assert "already inserted" in dshc("config", "check", code=2).stdout


def test_the_mending_commands_survive_a_missing_profile_and_a_crash(dshc):
    assert "no layer is named" in dshc("--profile", "x", "config", "check", code=2).stdout
    dshc.write("~/patch.yml", PROVIDER + "      config: {crash: true}\n")
    assert rows(dshc)["p"]["reason"] == "it crashed while starting: Aborted"


def test_an_optional_row_that_fails_is_reported_and_left_out(dshc):
    dshc.write("~/patch.yml", PROVIDER + "      config: {fail: true}\n")
    assert "row 'p': told to fail" in dshc("call", "echo", '{"text": "x"}', code=2).stderr
    dshc.patch({"id": "p", "optional": True})
    done = dshc("call", "echo", '{"text": "x"}')
    assert "optional row 'p' is left out: told to fail" in done.stderr


def test_a_settings_file_is_the_config_until_a_layer_gives_one(dshc):
    consumer = {"insert": [{"id": "c", "name": f"{FIXTURES}/consumer.so"}]}
    dshc.write("~/patch.yml", PROVIDER + "      settings: p.json\n      config: {word: layer}\n")
    dshc.patch(consumer)

    def word():
        dshc.write("journal", "")
        dshc.call("echo", {"text": "x"}, code=0)
        return (dshc.space / "journal").read_text().split("+c.")[1].split()[0]

    assert word() == "layer"
    dshc.write("~/p.json", "\ufeff" + json.dumps({"word": "file"}, indent=1).replace("\n", "\r\n"))
    assert word() == "file"
    dshc.patch({"id": "p", "set": {"word": "set"}})
    assert word() == "set"
    dshc.patch({"id": "p", "config": {}})
    assert word() == "usual"


def test_settings_of_a_later_version_are_refused_and_left_alone(dshc):
    dshc.write("~/approvals.json", {"version": 1, "default": "allow"})
    dshc.call("write_file", {"path": "a", "content": ""}, code=0)
    dshc.write("~/approvals.json", {"version": 2, "default": "allow"})
    dshc.call("write_file", {"path": "b", "content": ""}, code=3)

    dshc.write("~/model.json", '{\n"version": 2}')
    refused = dshc("model", "default", "deepseek-flash", code=None)
    assert refused.returncode and "model.json:2: this dshc reads settings of" in refused.stderr
    assert (dshc.home / "model.json").read_text() == '{\n"version": 2}'


def test_nothing_in_a_workspace_is_config(dshc):
    for name in ("patch.yml", ".dshc/patch.yml", "profiles/base.yml", "dshc.yml"):
        dshc.write(name, PROVIDER)
    dshc.write("approvals.json", {"default": "allow"})
    dshc.call("write_file", {"path": "a", "content": ""}, code=3)
    assert not (dshc.space / "journal").exists()


@pytest.mark.parametrize(
    "args, message",
    [
        (["rnu"], "did you mean 'run'?"),
        (["audit", "verify"], "the profile 'base' has no command 'audit'"),
        (["config", "chek"], "did you mean 'check'?"),
        (["config"], "config dump"),
        (["run"], "'prompt' is required"),
        (["run", "x", "--yse"], "did you mean '--yes'?"),
        (["run", "fix", "it"], "put quotes around it"),
        (["run", "x", "--model"], "--model needs a value"),
        (["run", "x", "--profile", "base"], "goes before the command"),
        (["--patch", "none.yml", "run", "x"], "there is no file 'none.yml'"),
        (["compact"], "add --session ID"),
    ],
)
def test_bad_usage_exits_2_and_names_the_fix(dshc, args, message):
    assert message in dshc(*args, code=2).stderr


def test_help_comes_from_the_registrations(dshc):
    assert "list, rename, repair" in dshc("--help").stdout
    assert "-y, --yes" in dshc("run", "--help").stdout
