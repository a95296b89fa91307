"""Writing, checking and installing plugins; the catalog, the held ABI and shell completion."""

import json
import os
import shutil
import subprocess

import jsonschema
import pytest
from harness import BINARY, BUILD, FIXTURES, SANITIZED, SOURCE

plain_only = pytest.mark.skipif(SANITIZED, reason="it links the SDK without a sanitizer")


def project(dshc, fixture="careless", row="careless"):
    dshc.write(f"{fixture}/build/lib.so", (FIXTURES / f"{fixture}.so").read_bytes())
    return dshc.write(
        f"{fixture}/layer.yml", [{"insert": [{"id": row, "name": "build/lib.so"}]}]
    ).parent


def failure(dshc, path, **options):
    last = dshc.json("plugin", "check", path, code=1, **options)["checks"][-1]
    assert last["status"] == "failed"
    return f"{last['name']}: {last['detail']}"


@plain_only
def test_a_newcomer_goes_from_both_templates_to_a_governed_call(dshc):
    prefix = dshc.root / "prefix"
    subprocess.check_output(["cmake", "--install", BUILD, "--prefix", prefix])
    subprocess.run([SOURCE / "test/install/run.sh", prefix], env=dshc.env, check=True)


@pytest.mark.parametrize("name", ["a", "My", "a_b", "a/b", "x" * 65, "../up"])
def test_a_bad_name_is_refused(dshc, name):
    assert "2 to 64" in dshc("plugin", "new", name, code=2).stderr
    assert not list(dshc.space.iterdir())


def test_an_existing_folder_is_left_alone(dshc):
    dshc.write("acme/plugin.c", "mine")
    assert "already exists" in dshc("plugin", "new", "acme", code=2).stderr
    assert (dshc.space / "acme/plugin.c").read_text() == "mine"
    dshc("plugin", "new", "9-my-plugin", "--out", "a/b")
    assert '"9_my_plugin_lookup"' in (dshc.space / "a/b/plugin.c").read_text()


@pytest.mark.parametrize(
    "fault, told",
    [
        ("start", "load: it crashed"),
        ("stop", "unload: it crashed"),
        ("descriptor", "unload: it left 0 threads and 1 descriptors"),
        ("refuse", "it refuses to start"),
    ],
)
def test_check_reports_a_broken_contract_and_add_refuses_it(dshc, fault, told):
    assert told in failure(dshc, FIXTURES / "careless.so", env={"CARELESS": fault})
    dshc("plugin", "add", project(dshc), env={"CARELESS": fault}, code=1)
    assert not (dshc.home / "plugins/careless").exists()


def test_check_reads_the_library_before_it_runs_it(dshc):
    assert "ABI revision 99" in failure(dshc, FIXTURES / "future.so")
    cut = dshc.write("cut.so", (FIXTURES / "careless.so").read_bytes()[:999])
    assert "not a whole shared library" in failure(dshc, cut)
    source = dshc.write("open.c", "int dsh_plugin_entry, helper;")
    subprocess.run(["cc", "-shared", source, "-o", dshc.space / "open.so"], check=True)
    assert " helper" in failure(dshc, "open.so")


def test_a_shipped_plugin_passes_in_the_place_of_its_row(dshc):
    report = dshc.json("plugin", "check", BUILD / "lib/dshc/plugins/tool-files.so")
    assert [check["status"] for check in report["checks"]] == ["ok"] * 7


def test_add_keeps_the_old_version_when_the_new_one_clashes(dshc):
    dshc("plugin", "add", project(dshc))
    dshc.patch({"insert": [{"id": "taken", "name": str(FIXTURES / "provider.so")}]})
    assert "already inserted" in dshc("plugin", "add", project(dshc, row="taken"), code=2).stderr
    assert "careless" in dshc("config", "dump").stdout
    dshc("config", "check")


def test_remove_works_when_the_plugin_is_broken(dshc):
    dshc("plugin", "add", project(dshc))
    dshc.patch({"id": "careless", "disabled": False})
    told = dshc("plugin", "remove", "careless", env={"CARELESS": "start"}).stdout
    assert "patch.yml still patches" in told and not os.listdir(dshc.home / "plugins")
    assert "no installed plugin" in dshc("plugin", "remove", "..", code=2).stderr


def test_a_plugin_built_against_the_frozen_headers_works(dshc):
    dshc("plugin", "add", project(dshc, "old-plugin"))
    assert dshc.call("mirror", {"a": [1]})["value"] == {"a": [1]}
    assert "old guard" in dshc.call("echo", {"text": ""}, code=3)["error"]["message"]
    assert dshc.json("old") == {"word": "old"}


def test_the_catalog_is_current_and_valid(dshc):
    subprocess.run([SOURCE / "catalog/generate.py", BUILD, "--check"], check=True)
    catalog = json.loads((SOURCE / "catalog/plugins.json").read_text())
    jsonschema.validate(catalog, json.loads((SOURCE / "catalog/plugins.schema.json").read_text()))
    assert dshc.json("plugin", "catalog")["plugins"] == catalog["plugins"]
    assert "tool     edit_file (write)" in dshc("plugin", "catalog", "EDIT_F").stdout


BASH = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_dshc "$1" "${COMP_WORDS[-1]}"; echo "${COMPREPLY[@]}" """
ZSH = """words=("$@") CURRENT=$# PREFIX=$@[-1]
compadd() { echo ${(M)${(P)2}:#$PREFIX*} }; complete() { source $ZSH_ARGZERO }; complete"""


@pytest.mark.parametrize(
    "shell, script, file", [("bash", BASH, "dshc.bash"), ("zsh", ZSH, "_dshc")]
)
def test_completion(dshc, shell, script, file):
    def complete(*words):
        argv = [shutil.which(shell), "-c", script, SOURCE / "packaging" / file, BINARY, *words]
        return subprocess.check_output(argv, env=dshc.env, text=True).split()

    assert complete("sess") == ["session"]
    assert complete("--profile", "enterprise", "audit", "") == ["show", "verify"]
    assert complete("run", "--con") == ["--continue"]
    assert complete("plugin", "new", "x", "--kind", "") == ["connector", "policy"]
