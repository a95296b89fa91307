"""The official conformance suite, and the official SDK in revision 2026-07-28."""

import contextlib
import json
import os
import pathlib
import shutil
import signal
import subprocess
import sys

import pytest
from harness import BINARY, TIMEOUT
from model_server import Reply

HERE = pathlib.Path(__file__).parent
NODE = shutil.which("node")
SUITE = [NODE, HERE / "node_modules/@modelcontextprotocol/conformance/dist/index.js"]
OLD, NEW = "2025-11-25", "2026-07-28"

# dshc serves tools, with text and images. The other scenarios are about resources, prompts,
# sampling, audio, progress, logging and HTTP, or want a fixture's own words in a question.
TOOLS = ["tools-list", "tools-call-simple-text", "tools-call-image", "tools-call-error"]
SERVED = {
    OLD: [*TOOLS, "json-schema-2020-12", "server-initialize", "ping"],
    NEW: [
        *TOOLS,
        "json-schema-2020-12",
        "server-stateless",
        "caching",
        "input-required-result-result-type",
        "input-required-result-tampered-state",
        "input-required-result-missing-input-response",
        "input-required-result-unsupported-methods",
    ],
}
NOT_CLAIMED = {
    "sep-2575-http-server-header-mismatch-400",  # HTTP
    "sep-2575-server-rejects-undeclared-capability",  # sampling
    "sep-2575-missing-capability-http-400",
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
}


def run_suite(folder, *args):
    """The checks of each scenario. The suite's own verdict also counts what dshc does not claim."""
    done = subprocess.run(
        [*SUITE, *args, "--output-dir", folder], capture_output=True, text=True, timeout=300
    )
    results = {path.parent: json.loads(path.read_text()) for path in folder.rglob("checks.json")}
    assert results, done.stdout + done.stderr
    return done, results


def faults_in(checks):
    assert any(check["status"] == "SUCCESS" for check in checks)
    return [
        f"{check['id']}: {check.get('errorMessage', check['description'])}"
        for check in checks
        if check["status"] in ("FAILURE", "WARNING") and check["id"] not in NOT_CLAIMED
    ]


def client_scenarios():
    """All of them but the extensions', each in the newest revision that it is for."""
    listed = subprocess.check_output([*SUITE, "list", "--client"], text=True).splitlines()
    rows = [line.split() for line in listed if line.startswith("  - ")]
    found = [(name, revisions.strip("[]").split(",")) for _, name, revisions in rows]
    both = ["tools_call", "auth/metadata-default", "auth/scope-step-up"]
    return [(name, revisions[-1]) for name, revisions in found if revisions != ["extension"]] + [
        (name, OLD) for name in both
    ]


@pytest.mark.parametrize("scenario, revision", client_scenarios())
def test_as_a_client(tmp_path, scenario, revision):
    command = f"{sys.executable} {HERE / 'driver.py'}"
    done, results = run_suite(
        tmp_path, "client", "--command", command, "--scenario", scenario, "--spec-version", revision
    )
    [(folder, checks)] = results.items()
    told = (folder / "stderr.txt").read_text()
    assert not faults_in(checks) and done.returncode == 0 and "Traceback" not in told, told


@contextlib.contextmanager
def serving(*argv, **options):
    with subprocess.Popen(
        [NODE, *argv], stdout=subprocess.PIPE, start_new_session=True, **options
    ) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def add_fixture(dshc, url=None, **config):
    place = {"url": url} if url else {"command": NODE, "args": [str(HERE / "fixture.mjs")]}
    row = {"id": "fixture", "name": "mcp-client", "config": {**place, "risk": "read", **config}}
    dshc.patch({"insert": [row]})


@pytest.mark.parametrize("revision", SERVED)
def test_as_a_server(dshc, tmp_path, revision):
    asking = ["input_required_result_elicitation", "input_required_result_tampered_state"]
    risks = {f"test_{name}": "execute" for name in [*asking, "streaming_elicitation"]}
    add_fixture(dshc, tool_risks=risks)
    faults = {}
    with serving(HERE / "bridge.mjs", BINARY, env=dshc.env, cwd=dshc.space) as url:
        for scenario in SERVED[revision]:
            options = ["--url", url, "--scenario", scenario, "--spec-version", revision]
            [checks] = run_suite(tmp_path / scenario, "server", *options)[1].values()
            faults[scenario] = faults_in(checks)
    assert not any(faults.values()), json.dumps(faults, indent=1)


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_model_uses_a_server_that_refuses_the_earlier_revisions(dshc, model, transport):
    with serving(HERE / "fixture.mjs", "http") as url:
        add_fixture(dshc, url if transport == "http" else None)
        calls = [Reply(calls=[(f"mcp__fixture__{name}", {})]) for name in ("grow", "ask", "late")]
        model.play(*calls, "done")
        dshc("run", "go")
        assert dshc.json("mcp", "list")["servers"][0]["revision"] == NEW
    assert model.results() == ["Grown.", '{"action":"cancel"}', "Here now."]
    assert "Ask before you grow." in model.requests[0]["messages"][0]["content"]
    assert "mcp__fixture__late" in json.dumps(model.requests[-1]["tools"])


def test_the_sdks_client_approves_and_answers_without_a_session(dshc):
    add_fixture(dshc)
    calls = [("write_file", {"path": "a.txt", "content": "new"}), ("mcp__fixture__ask", {})]
    for action, written in ("decline", False), ("accept", True):
        argv = [NODE, HERE / "client.mjs", BINARY, action, json.dumps(calls)]
        seen = json.loads(
            subprocess.check_output(argv, env=dshc.env, cwd=dshc.space, timeout=TIMEOUT)
        )
        assert seen["era"] == "modern" and "+new" in seen["asked"][0]["message"]
        assert seen["results"][0]["isError"] != written == (dshc.space / "a.txt").exists()
    assert json.loads(seen["results"][1]["content"][0]["text"])["content"] == {"age": 42}
