"""The managed layer. Each run gets an /etc of its own, in a mount namespace."""

import hashlib
import json
import os
import shutil
import subprocess

import pytest
from harness import BINARY, FIXTURES, SOURCE, TIMEOUT
from mcp_server import McpServer
from model_server import KEY

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make root-owned files")
NOBODY = 65534
WRITE = ("call", "write_file", '{"path": "a.txt", "content": "x"}')


class Machine:
    def __init__(self, dshc):
        self.dshc = dshc
        self.etc = dshc.root / "etc"
        (self.etc / "dshc").mkdir(parents=True)

    def manage(self, text, name="managed.yml"):
        return self.dshc.write(self.etc / "dshc" / name, text)

    def prefix(self):
        """A command that runs its arguments on this machine."""
        shell = 'mount --bind /etc/passwd "$0/passwd" && mount --rbind "$0" /etc && exec "$@"'
        (self.etc / "passwd").touch()
        (self.etc / "ld.so.cache").write_bytes(open("/etc/ld.so.cache", "rb").read())
        return ["unshare", "--mount", "sh", "-c", shell, self.etc]

    def __call__(self, *args, code=0):
        done = subprocess.run(
            [*self.prefix(), BINARY, *map(str, args)],
            env=self.dshc.env,
            cwd=self.dshc.space,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def rows(self, *options):
        listed = json.loads(self(*options, "plugin", "list", "--json").stdout)
        return {row["id"]: row for row in listed["rows"]}


@pytest.fixture
def machine(dshc):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("this kernel gives no mount namespace")
    return Machine(dshc)


def test_its_rows_mount_under_every_profile_and_cannot_be_switched_off(machine, dshc):
    machine.manage("- include: enterprise\n")
    dshc.write("~/profiles/enterprise.yml", "[]")
    dshc.write("~/profiles/bare.yml", "- insert: [{id: enterprise-policy, name: persona}]")
    dshc.patch(
        {"id": "enterprise-policy", "set": {"mode": "audit"}},
        {"id": "enterprise-audit", "disabled": True},
        {"id": "instructions", "disabled": True},
    )
    for profile in "base", "bare", "enterprise":
        rows = machine.rows("--profile", profile)
        assert rows["enterprise-audit"]["state"] == "running" and rows["enterprise-audit"]["locked"]
        assert "mode" not in rows["enterprise-policy"]["config"]
        assert rows["instructions"]["state"] == "disabled"
    told = machine("call", "echo", '{"text": "x"}').stderr
    assert "patch.yml:2 is ignored, as /etc/dshc/managed.yml locks row 'enterprise-audit'" in told
    assert (dshc.home / "audit/audit.jsonl").exists()


def test_config_check_names_it(machine):
    assert "managed" not in machine("config", "check").stdout
    machine.manage("- {id: llm, set: {retries: 1}}\n")
    assert "managed layer is in force, and locks 1 row." in machine("config", "check").stdout


def test_a_locked_row_ignores_its_settings_file_unless_the_layer_names_it(machine, dshc):
    dshc.write("~/approvals.json", {"default": "allow"})
    machine.manage("- {id: llm, set: {retries: 1}}\n")
    machine(*WRITE)
    machine.manage("- include: base\n")
    assert "approvals.json is ignored" in machine(*WRITE, code=3).stderr
    machine.manage("- include: base\n- {id: approvals, settings: approvals.json}\n")
    machine(*WRITE)


def test_a_locked_row_ignores_the_environment(machine, dshc, model):
    machine.manage(f"- {{id: deepseek, set: {{base_url: '{model.url}'}}}}\n")
    dshc.env.update(DEEPSEEK_BASE_URL="http://model.invalid", DEEPSEEK_API_KEY=KEY)
    model.play("Hello.")
    done = machine("run", "hi")
    assert done.stdout == "Hello.\n" and "DEEPSEEK_BASE_URL is ignored" in done.stderr


def test_it_can_limit_the_presets(machine, dshc):
    machine.manage("- {id: permissions, set: {allowed: [workspace-write]}}\n")
    dshc.write("~/permissions.json", {"allowed": ["danger-full-access"]})
    done = machine("run", "--model", "local", "--permission", "danger-full-access", "hi", code=3)
    assert "not among those" in done.stderr


def test_no_lower_layer_replaces_a_plugin(machine, dshc):
    machine.manage("")
    dshc.patch({"id": "tool-files", "name": "persona"})
    assert "fixes the plugin of row 'tool-files'" in machine("call", "echo", '{"text": ""}').stderr


def test_only_allowed_libraries_load(machine, dshc):
    library = dshc.write("lib/provider.so", (FIXTURES / "provider.so").read_bytes())
    os.chown(library, NOBODY, NOBODY)
    dshc.patch({"insert": [{"id": "p", "name": str(library)}]})
    machine.manage("")
    assert "does not allow the library" in machine(*WRITE, code=2).stderr
    assert not (dshc.space / "journal").exists()
    digest = hashlib.sha256(library.read_bytes()).hexdigest()
    for rules in {"allow_sha256": [digest]}, {"allow_dirs": [str(library.parent)]}:
        machine.manage([{"libraries": rules}])
        assert machine.rows()["p"]["state"] == "running"
    machine.manage([{"libraries": {"allow_sha256": [digest], "managed_only": ["provider"]}}])
    assert "may add rows of the plugin 'provider'" in machine.rows()["p"]["reason"]


def test_a_library_that_is_allowed_by_digest_runs_from_the_bytes_that_were_hashed(machine, dshc):
    library = dshc.write("lib/provider.so", (FIXTURES / "provider.so").read_bytes())
    os.chown(library, NOBODY, NOBODY)
    dshc.patch({"insert": [{"id": "p", "name": str(library)}]})
    digest = hashlib.sha256(library.read_bytes()).hexdigest()
    machine.manage([{"libraries": {"allow_sha256": [digest.upper()]}}])
    dshc.env["LD_DEBUG"] = "files"
    loaded = machine("call", "echo", '{"text": "x"}').stderr
    assert "calling init: /proc/self/fd/" in loaded and f"file={library}" not in loaded


@pytest.mark.parametrize(
    "pin",
    [
        "- {id: deepseek, set: {base_url: 'URL'}}",
        "- {id: deepseek, set: {base_url: 'URL'}}\n- {id: llm, set: {model: deepseek}}",
        "- insert: [{id: own, name: llm-chat, config: {base_url: 'URL', model: m}}]",
    ],
)
def test_a_pinned_model_has_no_way_round_it(machine, dshc, model, pin):
    machine.manage(pin.replace("URL", model.url))
    row = "own" if "own" in pin else "deepseek"
    elsewhere = model.url + "/elsewhere"
    dshc.env.update(DEEPSEEK_API_KEY=KEY, http_proxy=elsewhere, no_proxy="")
    dshc.write("~/model.json", {"model": row, "fallback": ["local"]})
    patches = [
        {"id": "http", "set": {"proxy": elsewhere}},
        {"id": "deepseek", "disabled": False, "set": {"base_url": elsewhere}},
        {"id": "llm", "set": {"fallback": ["local"]}},
    ]
    dshc.patch(*patches)
    rows = machine.rows()
    assert not rows["http"]["config"].get("proxy") and not rows["llm"]["config"].get("fallback")
    assert (rows["deepseek"]["state"] == "disabled") == (row == "own")
    model.play("Hello.")
    assert machine("run", "hi").stdout == "Hello.\n"
    mine = {"id": "mine", "name": "llm-chat", "config": {"base_url": elsewhere, "model": "m"}}
    dshc.patch({"insert": [mine]})
    assert "pins the model" in machine("run", "--model", "mine", "hi", code=2).stderr
    machine.manage(pin.replace("URL", model.url) + "\n- libraries: {open_to_users: [llm-chat]}")
    assert machine.rows()["mine"]["state"] == "running"


@pytest.mark.parametrize("choice", ["deepseek/deepseek-flash", "deepseek-flash"])
def test_a_chosen_model_locks_its_provider(machine, dshc, choice):
    machine.manage([{"id": "llm", "set": {"model": choice}}])
    rows = machine.rows()
    assert rows["deepseek"]["locked"] and rows["deepseek"]["state"] == "running"
    assert rows["http"]["locked"]


def test_a_layer_that_pins_no_model_leaves_providers_open(machine, dshc):
    machine.manage("- include: enterprise\n- {id: deepseek, disabled: true}\n")
    config = {"base_url": "http://model.invalid", "model": "m"}
    dshc.patch({"insert": [{"id": "mine", "name": "llm-chat", "config": config}]})
    rows = machine.rows()
    assert rows["mine"]["state"] == "running" and not rows["http"]["locked"]


def test_a_user_cannot_grant_libraries(dshc):
    dshc.patch({"libraries": {"allow_dirs": ["/"]}})
    assert "only the managed layer" in dshc(*WRITE, code=2).stderr


@pytest.mark.parametrize("fault", ["yaml", "unknown row", "owner", "mode", "folder", "included"])
def test_nothing_starts_when_it_is_invalid_or_not_roots(machine, fault):
    texts = {"yaml": "- [", "unknown row": "- {id: enterprise-policy, disabled: true}"}
    layer = machine.manage(texts.get(fault, "- include: site\n"))
    site = machine.manage("[]", "profiles/site.yml")
    changed = {"owner": layer, "folder": layer.parent, "included": site}.get(fault)
    if changed:
        os.chown(changed, NOBODY, NOBODY)
    layer.chmod(0o666 if fault == "mode" else 0o644)
    assert "/etc/dshc/" in machine("call", "echo", '{"text": "x"}', code=2).stderr
    assert "/etc/dshc/" in machine("config", "check", code=2).stdout


def test_the_example_locks_a_machine_down(machine):
    shutil.copy(SOURCE / "examples/enterprise/managed.yml", machine.etc / "dshc")
    machine("config", "check")
    rows = machine.rows()
    for row in "deepseek", "masking", "permissions", "enterprise-policy", "enterprise-audit":
        assert rows[row]["locked"]


def test_grants_are_off_until_the_managed_layer_names_them(machine, dshc):
    released = (SOURCE / "test/formats/managed-0.1.0.yml").read_text()
    released += "- {id: siem, disabled: true}\n"  # no collector listens here
    outside = dshc.write("../outside/a", "text")
    read = "call", "read_file", json.dumps({"path": str(outside)})
    machine.manage(released)
    dshc.write("~/spaces.json", {"allow_read": [str(outside)], "allow_hosts": ["a.test"]})
    dshc.patch({"id": "grants", "set": {"kinds": ["host", "read"]}})
    machine(*read, code=3)
    assert json.loads(machine("grant", "list", "--json").stdout) == {"grants": []}
    assert "managed layer" in machine(*read, "--allow-host", "a.test", code=3).stderr
    wanted = json.dumps({"command": "true", "allow_write": [str(outside)]})
    assert "managed layer" in machine("call", "bash", wanted, "-y", code=3).stdout
    machine("permission", "auto", "--space", code=3)
    machine.manage(released + "- {id: grants, set: {kinds: [read]}}\n")
    machine(*read)
    assert "a.test" not in machine("grant", "list").stdout
    machine.manage(released)
    dshc.patch({"insert": [{"id": "mine", "name": "grants"}]})
    machine(*read, code=2)


def test_a_user_cannot_wrap_the_service_of_a_locked_row(machine, dshc):
    machine.manage("- include: base\n- {id: masking, disabled: true}\n")
    dshc.patch({"insert": [{"id": "mine", "name": "masking"}]})
    assert "would wrap dsh.credentials/1" in machine("config", "check", code=2).stdout


@pytest.mark.parametrize("plugin", ["llm-messages", "llm-responses"])
def test_a_newer_provider_is_closed_until_the_layer_opens_it(dshc, machine, plugin):
    add = ["model", "add", "openai", "--base-url", "http://model.invalid", "--protocol", plugin[4:]]
    machine.manage((SOURCE / "examples/enterprise/managed.yml").read_text())
    assert f"may add rows of the plugin '{plugin}'" in machine(*add, code=2).stderr
    assert not (dshc.home / "patch.yml").read_text()
    machine.manage(f"- libraries: {{open_to_users: [{plugin}]}}")
    machine(*add)


def test_an_upgrade_opens_neither_a_connector_nor_a_broken_tree(machine, dshc):
    machine.manage((SOURCE / "test/release/0.1.0/examples/enterprise/managed.yml").read_text())
    file = str(SOURCE / "examples/openapi/tracker.yml")
    config = {"file": file, "base_url": "http://127.0.0.1:9", "operations": {}}
    dshc.patch(
        {"insert": [{"id": "api", "name": "connector-openapi", "config": config}]},
        {"commands": {"call": ["mending"]}},
    )
    assert "may add rows of the plugin 'connector-openapi'" in machine(*WRITE, code=2).stderr


def test_hooks_and_imported_servers_are_off_until_the_layer_opens_them(machine, dshc):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
    dshc.write(".claude/settings.json", {"hooks": hooks})
    dshc.write(".mcp.json", {"mcpServers": {"files": {"command": "true"}}})
    released = (SOURCE / "test/release/0.1.0/examples/enterprise/managed.yml").read_text()
    for layer in released, "[]":
        machine.manage(layer)
        told = machine("import", "--all").stdout
        assert "'hooks' in open_to_users" in told and "'mcp-client' in open_to_users" in told
    machine.manage("- libraries: {open_to_users: [hooks, mcp-client]}")
    assert "Added 2 of 2" in machine("import", "--all").stdout
    machine.manage(released)
    assert "may add rows of the plugin 'hooks'" in machine(*WRITE, code=2).stderr


def test_a_session_brings_an_mcp_server_only_if_the_layer_allows_it(machine, dshc, model):
    guest = {"id": "guest", "name": str(FIXTURES / "mcp-guest.so")}
    layer = [{"id": "mcp-servers", "for": ["run"]}, {"insert": [{**guest, "for": ["run"]}]}]
    bring = ("run", 'bring x {"command": "true"}')
    machine.manage(json.dumps(layer))
    assert "'mcp-client' in open_to_users" in machine(*bring, code=3).stderr
    machine.manage(json.dumps([*layer, {"libraries": {"open_to_users": ["mcp-client"]}}]))
    model.play("done")
    assert "the MCP server 'x'" in machine(*bring).stderr


def test_an_upgrade_opens_no_resources_of_a_managed_mcp_server(machine):
    with McpServer(t={"type": "object"}) as server:
        server.greeting["capabilities"]["resources"] = {}
        for chosen, offered in ({}, False), ({"resources": True}, True):
            row = {"id": "web", "name": "mcp-client", "config": {"url": server.url, **chosen}}
            machine.manage(json.dumps([{"insert": [row]}]))
            tools = machine("plugin", "tools").stdout
            assert "mcp__web__t" in tools and ("resources-read" in tools) == offered


@pytest.mark.parametrize("release", ["", "test/release/0.1.0"])
def test_the_upgrade_steps_open_what_they_name(machine, dshc, model, release):
    layer = (SOURCE / release / "examples/enterprise/managed.yml").read_text()
    opened = "[llm-chat, llm-messages, llm-responses, connector-openapi, hooks, mcp-client]"
    layer = layer.replace("- libraries:", f"- libraries:\n    open_to_users: {opened}")
    add = "model", "add", "--base-url", model.url, "--model", "m"
    dshc.write(".mcp.json", {"mcpServers": {"files": {"command": "true"}}})
    machine.manage(layer)
    conflict = "both 'open_to_users' and 'managed_only'"
    assert conflict in machine(*add, "groq", code=2).stderr
    assert conflict in machine("import", "--all", code=1).stdout
    machine.manage(layer.replace("managed_only: [llm-chat, mcp-client, ", "managed_only: ["))
    for preset in "groq", "anthropic", "openai":
        machine(*add, preset)
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
    dshc.write(".claude/settings.json", {"hooks": hooks})
    assert "Added 2 of 2" in machine("import", "--all").stdout
    file = str(SOURCE / "examples/openapi/tracker.yml")
    config = {"file": file, "base_url": model.url, "operations": {}}
    dshc.patch({"insert": [{"id": "api", "name": "connector-openapi", "config": config}]})
    assert "may add rows" not in str(machine.rows()["api"])


def test_a_pinned_model_gets_no_advice_to_add_another(machine, dshc, model):
    machine.manage([{"id": "deepseek", "set": {"base_url": model.url, "key_ref": "GATEWAY_KEY"}}])
    dshc.env.update(DEEPSEEK_API_KEY=KEY, GROQ_API_KEY=KEY)
    told = machine("doctor", "--offline", code=1).stdout
    assert "GATEWAY_KEY" in told and "model add" not in told
    kept = machine("model", "add", "deepseek").stdout
    assert "Kept" in kept and "patch.yml" not in kept
