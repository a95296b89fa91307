"""`run` without a person: --result, --max-steps, --output-schema, and what exit 3 advises."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import BINARY, SOURCE
from model_server import call, error, text_of

WRITE = call("write_file", path="new.txt", content="b\n")
SUITE = Path("/usr/share/json-schema-test-suite/tests/draft7")


def result(dshc, *args, code=0):
    return json.loads(dshc("run", "--result", *args, code=code).stdout)


def test_the_result_is_of_this_run_alone(dshc, model):
    dshc.write("~/approvals.json", {"tools": {"bash(rm *)": "deny"}})
    model.play(
        WRITE, "One.", call("bash", command="rm new.txt"), call("bash", command="touch c"), "Two."
    )
    assert result(dshc, "--yes", "go")["changed_files"] == ["new.txt"]
    second = result(dshc, "--yes", "--continue", "more")
    assert (second["status"], second["answer"], second["changed_files"]) == (
        "completed",
        "Two.",
        ["c"],
    )
    assert second["session_id"] == dshc.session() and second["cost"] > 0
    assert (second["usage"]["requests"], second["usage"]["output_tokens"]) == (3, 15)
    assert [(each["tool"], each["subject"]) for each in second["denied"]] == [
        ("bash", "rm new.txt")
    ]


def test_a_failure_is_a_result_too(dshc, model):
    model.play(error(401, "no"), *[call("list_dir", path="." + "/" * n) for n in range(3)])
    assert result(dshc, "go", code=1)["status"] == "failed"
    stopped = result(dshc, "--max-steps", "2", "go", code=1)
    assert (stopped["status"], stopped["answer"], len(model.requests)) == ("step_limit", None, 3)
    assert result(dshc, "--budget", "10", "go", code=1)["status"] == "budget_spent"
    early = result(dshc, "--setup", "nope", "go", code=2)
    assert (early["session_id"], early["error"]["code"]) == (None, "usage")
    assert "only one" in dshc("run", "--result", "--json", "go", code=2).stderr


def test_the_last_allowed_step_can_answer(dshc, model):
    model.play(call("list_dir"), "Done.")
    assert dshc("run", "--max-steps", "2", "go").stdout == "Done.\n"


def test_an_answer_is_corrected_until_it_matches(dshc, model):
    item = {"type": "object", "required": ["n"], "properties": {"n": {"exclusiveMinimum": 0}}}
    schema = {"type": "array", "items": {"$ref": "#/$defs/Item"}, "$defs": {"Item": item}}
    dshc.write("s.json", "\ufeff" + json.dumps(schema, indent=1).replace("\n", "\r\n"))
    model.play(
        "Sure!", '[{"n": 0}]', 'Here:\n```json\n[{"n": 12345678901234567890}]\n```', *["[1]"] * 3
    )
    assert dshc("run", "--output-schema", "s.json", "go").stdout == '[{"n":12345678901234567890}]\n'
    assert "'[0].n' must be over 0" in text_of(model.requests[-1])
    failed = result(dshc, "--output-schema", "s.json", "go", code=1)
    assert (failed["status"], failed["answer"], len(model.requests)) == ("invalid_answer", None, 6)


@pytest.mark.parametrize("schema", ["{", '{"if": {}}', '{"$ref": "http://example.com/s"}', "[]"])
def test_a_schema_that_cannot_be_checked_is_refused_first(dshc, model, schema):
    dshc.write("s.json", schema)
    assert "--output-schema s.json" in dshc("run", "--output-schema", "s.json", "go", code=2).stderr
    assert not model.requests


@pytest.mark.parametrize(
    "keyword", "allOf oneOf not propertyNames minProperties multipleOf".split()
)
def test_composed_schemas_agree_with_the_official_suite(dshc, model, keyword):
    for group in json.loads((SUITE / f"{keyword}.json").read_text()):
        dshc.write("s.json", json.dumps(group["schema"]))
        for case in group["tests"]:
            model.play(*[json.dumps(case["data"])] * (1 if case["valid"] else 3))
            dshc("run", "--output-schema", "s.json", "go", code=0 if case["valid"] else 1)


def last_line(dshc, model, reply, *flags):
    model.play(reply, "Could not.")
    return dshc("run", *flags, "go", code=3).stderr.splitlines()[-1]


def test_exit_3_names_what_would_have_helped(dshc, model):
    outside = dshc.root / "my data"
    outside.mkdir()
    reach = call("bash", command="true", allow_hosts=["localhost:9"], allow_read=[str(outside)])
    assert last_line(dshc, model, WRITE).endswith("again with --yes.")
    advice = f"again with --allow-host localhost:9 --allow-read '{outside}'"
    assert last_line(dshc, model, reach, "--yes").endswith(advice + ".")
    assert last_line(dshc, model, reach).endswith(advice + " --yes.")
    model.play(reach, "Done.")
    dshc("run", "--yes", "--allow-host", "localhost:9", "--allow-read", outside, "go")
    line = last_line(dshc, model, call("bash", command="true", escalate=True), "--yes")
    assert "--yes" not in line and "--permission danger-full-access" in line


@pytest.mark.parametrize("passes", [True, False])
def test_the_documented_job_leaves_a_commit_and_a_result(local, dshc, model, passes):
    model.play(
        WRITE,
        call("bash", command="test -s new.txt"),
        json.dumps({"tests_pass": passes, "commit_message": "Add b"}),
    )
    env = {**dshc.env, "PATH": f"{BINARY.parent}:{dshc.env['PATH']}"}
    job = [SOURCE / "examples/ci-job/job.sh", "add new.txt"]
    done = subprocess.run(job, cwd=local.path, env=env, capture_output=True, text=True)
    assert (done.returncode == 0) == passes, done.stderr
    assert json.loads(done.stdout)["changed_files"] == ["new.txt"]
    assert ("Add b" in local.git("log", "-1")) == (local.path / "new.txt").exists() == passes
