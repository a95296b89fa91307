"""Policy rules, scope and DLP, under the enterprise profile."""

import json
import random
import re
import string

import pytest
from harness import FIXTURES
from model_server import call
from terminal import Terminal

RANDOM = random.Random(7)


def drawn(count, alphabet=string.ascii_letters + string.digits):
    return "".join(RANDOM.choices(alphabet, k=count))


def hexed(count):
    return drawn(count, "0123456789abcdef")


UPPER = string.ascii_uppercase + string.digits
GITHUB = "ghp_" + drawn(36)
DASHES = "-" * 5
KEY_LINES = "\n".join(drawn(64) for _ in range(3))
# Rule, the text before the secret, and the secret. All are made up here.
SAMPLES = [
    ("private-key", DASHES, f"BEGIN RSA PRIVATE KEY{DASHES}\n{KEY_LINES}\n{DASHES}END X{DASHES}"),
    ("private-key", DASHES, f"BEGIN ENCRYPTED PRIVATE KEY{DASHES}\n{KEY_LINES}"),
    ("putty-private-key", "Private-Lines: 3\n", KEY_LINES),
    ("age-secret-key", "", "AGE-SECRET-KEY-1" + drawn(58, UPPER)),
    ("jwt", "", f"eyJ{drawn(30)}.eyJ{drawn(9000)}.{drawn(43)}"),
    ("aws-access-key", "", "AKIA" + drawn(16, UPPER)),
    ("aws-secret-key", "aws_secret_access_key = ", drawn(40)),
    ("azure-storage-key", "AccountName=a;AccountKey=", drawn(86) + "=="),
    ("azure-sas-signature", "https://a.example/b?sv=1&sig=", drawn(43) + "%3D"),
    ("google-api-key", "", "AIza" + drawn(35)),
    ("google-oauth-secret", "", "GOCSPX-" + drawn(28)),
    ("google-access-token", "", "ya29." + drawn(80)),
    ("digitalocean-token", "", "dop_v1_" + hexed(64)),
    ("alibaba-access-key", "", "LTAI" + "5t7Kq2Xm9Pw4Zr8Bv3Nc"),
    ("vault-token", "", "hvs." + drawn(90)),
    ("terraform-token", drawn(14) + ".", "atlasv1." + drawn(67)),
    ("databricks-token", "", "dapi" + hexed(32)),
    ("github-token", "", GITHUB),
    ("github-fine-grained-token", "", f"github_pat_{drawn(22)}_{drawn(59)}"),
    ("gitlab-token", "", "glpat-" + drawn(20)),
    ("npm-token", "", "npm_" + drawn(36)),
    ("pypi-token", "", "pypi-AgE" + drawn(120)),
    ("rubygems-token", "", "rubygems_" + hexed(48)),
    ("docker-token", "", "dckr_pat_" + drawn(27)),
    ("atlassian-token", "", "ATATT3" + drawn(180)),
    ("slack-token", "", f"xoxb-{drawn(12, string.digits)}-{drawn(24)}"),
    ("slack-webhook", "https://hooks.slack.com/services/", f"T{drawn(8)}/B{drawn(8)}/{drawn(24)}"),
    ("discord-webhook", f"https://discord.com/api/webhooks/{'1' * 18}/", drawn(68)),
    ("stripe-key", "", "sk_live_" + drawn(24)),
    ("shopify-token", "", "shpat_" + hexed(32)),
    ("sendgrid-key", "", f"SG.{drawn(22)}.{drawn(43)}"),
    ("linear-key", "", "lin_api_" + drawn(40)),
    ("notion-token", "", "ntn_" + "1" * 11 + drawn(35)),
    ("grafana-token", "", f"glsa_{drawn(32)}_{hexed(8)}"),
    ("sentry-token", "", "sntryu_" + hexed(64)),
    ("postman-key", "", f"PMAK-{hexed(24)}-{hexed(34)}"),
    ("huggingface-token", "", "hf_" + drawn(34)),
    ("anthropic-key", "", "sk-ant-api03-" + drawn(93)),
    ("model-api-key", "", "sk-" + hexed(32)),
    ("authorization-header", "Authorization: Bearer ", drawn(40)),
    ("password", "DB_PASSWORD=", "hunter" + "22"),
    ("secret-assignment", "api_key: ", hexed(32)),
    ("payment-card", "", "4111 1111 1111 " + "1111"),
    ("payment-card", "", "37828224631" + "0005"),
    ("us-ssn", "", "219-09-" + "9999"),
    ("iban", "", "DE89 3704 0044 " + "0532 0130 00"),
    ("iban", "", "GB82WEST" + "12345698765432"),
]
HARMLESS = """token: required
password = getpass.getpass(prompt)
password: "${DB_PASSWORD}"
self.api_key = settings.provider_api_key_name
const secret = await vault.readSecretFromStore2(path);
"NextToken": "a8Xk2Lm9Qw4Rt7Yp3Zs6Vb1N"
if (strcmp(line, "-----BEGIN RSA PRIVATE KEY-----") == 0)
postgres://user:${PASSWORD}@db/app and http://localhost:8080/a@b
pi = 3.4111111111111111; order 4111111111111112; 2024-01-1234; 000-12-3456; DE00370400440532013000
Bearer tokens authenticate-every-single-request
commit 3f786850e387550fdab836ed7e6dc881de23001b, task-1234567890abcdefghij1234567890abcd
"""


@pytest.fixture
def dshc(dshc):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    return dshc


def configure(dshc, **keys):
    dshc.patch({"id": "enterprise-policy", "set": keys})


def explain(dshc, tool, arguments):
    return dshc.json("policy", "explain", tool, json.dumps(arguments))


def everything_stored(dshc):
    return b"".join(p.read_bytes() for p in dshc.home.rglob("*") if p.is_file()).decode("latin-1")


def test_each_built_in_rule_redacts_its_whole_secret_wherever_it_stands(dshc):
    settings = ["{}", "x\n{}\n", 'log("\\n{}");', "é中 {}, more"]
    for number, setting in enumerate(settings):
        for index, (_, before, secret) in enumerate(SAMPLES):
            dshc.write(f"{number}/{index}.txt", setting.format(before + secret))
    found = dshc.json("policy", "scan", ".", code=3)["findings"]
    assert {(f["file"], f["rule"]) for f in found} == {
        (f"./{number}/{index}.txt", rule)
        for number in range(len(settings))
        for index, (rule, _, _) in enumerate(SAMPLES)
    }
    dshc.write("all.txt", "".join(f"{before}{secret}\n;\n" for _, before, secret in SAMPLES))
    shown = json.dumps(dshc.call("read_file", {"path": "all.txt"})["value"])
    for rule, _, secret in SAMPLES:
        assert f"[REDACTED:{rule}]" in shown
        assert not any(piece in shown for piece in re.findall(r"\w{8}", secret)[1:]), rule


def test_ordinary_code_and_prose_pass(dshc):
    assert dshc("policy", "scan", dshc.write("a.txt", HARMLESS)).stdout == ""
    assert dshc.call("echo", {"text": HARMLESS})["ok"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_scan_names_the_line_and_never_the_secret(dshc, encoding):
    text = f'a\r\n{GITHUB}\r\n\r\n"password": "correct{"horse"}"\r\nmysql://me:s3cr{"3t"}@db/x\r\n'
    dshc.write("a.env", text.encode(encoding))
    assert dshc("policy", "scan", "a.env", code=3).stdout == (
        "a.env:2: github-token\na.env:4: password\na.env:5: connection-string\n"
    )
    assert "gone: not scanned" in dshc("policy", "scan", "gone", code=1).stdout


def test_a_secret_in_arguments_is_denied_however_it_is_escaped(dshc):
    escaped = '{"text": "a\\n\\u0067' + GITHUB[1:] + '"}'
    error = json.loads(dshc("call", "echo", escaped, code=3).stdout)["error"]
    assert "dlp:github-token" in error["message"] and GITHUB not in error["message"]
    assert not dshc.call("echo", {"text": "a\n219-09-" + "9999"}, "--yes", code=3)["ok"]


def test_no_secret_reaches_the_model_or_the_home(dshc, model):
    dshc.patch({"id": "enterprise-audit", "set": {"include_arguments": True}})
    dshc.write("AGENTS.md", f"Use {GITHUB}.")
    dshc.write("big.txt", f"{'filler ' * 10}{GITHUB}\n" * 1500)
    model.play(
        call("read_file", path="big.txt"),
        call("write_file", path="out.txt", content=GITHUB),
        call("echo", text="x", password="hunter" + "22x"),
        call("read_file", path=GITHUB),
        "Done.",
    )
    done = dshc("run", "--yes", f"my token is {GITHUB}", code=None)
    seen = model.bodies[-1].decode() + everything_stored(dshc) + done.stdout + done.stderr
    assert GITHUB not in seen and "hunter22x" not in seen and "[REDACTED:github-token]" in seen
    assert not (dshc.space / "out.txt").exists()


def test_a_marker_is_never_written_over_its_secret(dshc):
    path = dshc.write(".env", f"A=1\nT={GITHUB}\n")
    shown = "A=2\nT=[REDACTED:github-token]\n"
    assert not dshc.call("write_file", {"path": ".env", "content": shown}, "--yes")["ok"]
    edit = {"path": ".env", "old_text": "A=1", "new_text": "A=3"}
    assert GITHUB not in json.dumps(dshc.call("edit_file", edit, "--yes", code=0))
    assert path.read_text() == f"A=3\nT={GITHUB}\n"


def test_an_ask_whose_reason_is_blocked_shows_and_logs_none_of_it(dshc, model):
    configure(dshc, rules=[{"id": "r", "effect": "ask", "tool": "echo", "reason": "classified"}])
    dshc.patch({"insert": [{"id": "censor", "name": str(FIXTURES / "censor.so")}]})
    model.play(call("echo", text="x"), "Denied.")
    told = dshc("run", "--yes", "go", code=3).stderr
    asked = dshc.events("approval/asked")[0]["data"]
    assert "withheld" in asked["reason"] and asked["personOnly"]
    assert "classified" not in told + dshc.log().read_text()


def test_each_action(dshc):
    dshc.write("a.txt", "badge EMP-123456 end")

    def attempt(action, tool, arguments):
        configure(dshc, dlp_rules=[{"id": "badge", "pattern": r"EMP-(\d{6})", "action": action}])
        return dshc.call(tool, arguments, "--yes")

    read, echo = ("read_file", {"path": "a.txt"}), ("echo", {"text": "EMP-123456"})
    assert "EMP-[REDACTED:badge] end" in json.dumps(attempt("redact", *read))
    assert attempt("block", *read)["error"]["code"] == "denied"
    assert attempt("ask", *echo)["error"]["code"] == "approval_unavailable"
    assert attempt("log", *echo)["value"]["text"] == "EMP-123456"
    record = dshc.json("audit", "show", "--limit", 1)["records"][0]
    assert record["dlp_arguments"] == record["dlp_result"] == ["badge"]
    configure(dshc, dlp_allow=[GITHUB[:12] + ".*"], dlp_actions={"us-ssn": "off"})
    assert dshc.call("echo", {"text": f"{GITHUB} 219-09-" + "9999"})["ok"]


def test_an_own_rule_matches_as_one_search_of_the_whole_text_would(dshc):
    configure(dshc, dlp_rules=[{"id": "own", "pattern": r"\bQ[xy]+Z?\b", "max_length": 16}])
    rng = random.Random(3)
    words = ["Qx", "Qxyw", "aQx", "." * 700, "Q" + "xy" * 1500, "QyZ"]
    text = " ".join(rng.choices(words, [9, 9, 9, 9, 1, 9], k=150))
    dshc.write("a.txt", text.replace(" ", "\n"))
    expected = [n + 1 for n, word in enumerate(text.split()) if re.fullmatch("Q[xy]+Z?", word)]
    assert [f["line"] for f in dshc.json("policy", "scan", "a.txt", code=3)["findings"]] == expected


def test_a_runaway_pattern_denies(dshc):
    configure(dshc, dlp_rules=[{"id": "slow", "pattern": "^(a+)+$"}])
    assert "too much work" in dshc.call("echo", {"text": "a" * 60 + "!"})["error"]["message"]


def test_the_first_matching_rule_decides_and_explain_shows_it(dshc):
    rules = [
        {"id": "docs", "effect": "allow", "tool": "write_*", "arguments": {"path": "^docs/"}},
        {"id": "ci", "effect": "ask", "arguments": {"path": r"\.ya?ml$"}},
        {"id": "frozen", "effect": "deny", "risk": "write", "reason": "the code is frozen"},
    ]
    before = explain(dshc, "echo", {"text": ""})["policy_hash"]
    configure(dshc, rules=rules)
    dshc.write("~/approvals.json", {"default": "allow"})
    assert dshc.call("write_file", {"path": "docs/a.yml", "content": ""})["ok"]
    assert dshc.call("write_file", {"path": "a.yml", "content": ""}, "--yes", code=3)
    denied = explain(dshc, "write_file", {"path": "a.c", "content": ""})
    assert (denied["verdict"], denied["rule"]) == ("deny", "frozen")
    assert before != denied["policy_hash"] and denied["policy_hash"] in denied["reason"]
    assert "the code is frozen" in dshc("policy", "explain", "edit_file", EDIT).stdout
    assert len(dshc.json("audit", "show")["records"]) == 2


EDIT = '{"path": "a.c", "old_text": "a", "new_text": "b"}'


def test_only_a_person_answers_a_policy_ask(dshc):
    configure(dshc, rules=[{"id": "check", "effect": "ask", "tool": "echo"}])
    terminal = Terminal(dshc, "call", "echo", '{"text": "hi"}', "--yes")
    assert "Always" not in terminal.answer("y")
    terminal.finish()
    assert dshc.json("audit", "show")["records"][0]["approver"] == "person"


def test_a_tool_that_is_always_denied_is_not_offered(dshc, model):
    configure(dshc, rules=[{"id": "no", "effect": "deny", "tool": "*_file"}])
    model.play("Hi.")
    dshc("run", "hi")
    names = {tool["function"]["name"] for tool in model.requests[0]["tools"]}
    assert "list_dir" in names and "read_file" not in names


def test_resources_out_of_scope_are_denied(dshc):
    for name in "src/a.c", "src/a.pem", "b.c":
        dshc.write(name, "x")
    configure(dshc, allowed_resources=[f"file:{dshc.space}/src/*"], denied_resources=["*.PEM"])
    assert dshc.call("read_file", {"path": "src/a.c"})["ok"]
    for path, rule in ("src/../b.c", "allowed_resources"), ("src/a.pem", "denied_resources"):
        assert rule in dshc.call("read_file", {"path": path}, code=3)["error"]["message"]


def test_audit_mode_records_what_it_would_deny(dshc):
    configure(dshc, mode="audit", rules=[{"id": "no", "effect": "deny"}])
    done = dshc("call", "echo", '{"text": "x"}')
    assert "would deny 'echo' (rule no" in done.stderr
    policy = dshc.json("audit", "show")["records"][0]["policy"]
    assert (policy["would"], policy["rule"]) == ("deny", "no")


def test_audit_mode_lists_the_verdict_that_would_hold(dshc):
    configure(dshc, mode="audit")
    dshc.call("echo", {"text": "x"})
    dshc.call("jira_issue_get", {"issue_key": "ENG-42"})  # it links to an issue in SEC
    for key in "SEC-101", "ENG-42":
        arguments = json.dumps({"issue_key": key, "body": "Hi"})
        done = dshc("call", "--yes", "jira_issue_comment", arguments)
        assert done.stderr.count("the policy would") == 1
    trimmed, denied, asked = dshc("audit", "show", "--would").stdout.splitlines()
    assert trimmed.endswith("(would withhold, by rule allowed_jira_projects)")
    assert denied.endswith("(would deny, by rule allowed_jira_projects)")
    assert asked.endswith("(would ask, by rule external-write)")


@pytest.mark.parametrize(
    "keys, told",
    [
        ({"dlp_actions": {"github-tokn": "log"}}, "did you mean 'github-token'"),
        ({"dlp_rules": [{"id": "a", "pattern": "("}]}, "bad pattern"),
        ({"rules": [{"id": "a", "effect": "deny"}] * 2}, "used twice"),
        ({"allowed_jira_projects": "ENG"}, "patch.yml:1"),
    ],
)
def test_a_bad_policy_stops_the_program(dshc, keys, told):
    configure(dshc, **keys)
    assert told in dshc("call", "echo", '{"text": "x"}', code=2).stderr


def test_the_three_rows_are_independent(dshc):
    shutdown = {"id": "enterprise-audit", "name": f"{FIXTURES}/provider.so"}
    for patch in shutdown, {"id": "enterprise-policy", "disabled": True}:
        layer = dshc.write("layer.yml", [patch])
        done = dshc("--patch", layer, "call", "echo", json.dumps({"text": GITHUB}), code=None)
        assert done.returncode == (3 if patch is shutdown else 0)
        assert (dshc.home / "audit/audit.jsonl").exists() == (patch is not shutdown)


def test_a_denial_is_called_one_once(dshc, model):
    configure(
        dshc,
        rules=[
            {
                "id": "r",
                "effect": "deny",
                "tool": "bash",
                "arguments": {"command": "ls"},
                "reason": "not here",
            }
        ],
    )
    model.play(call("bash", command="ls"), "Done.")
    assert "Denied: not here" in dshc("run", "go", code=None).stderr
    assert dshc.call("bash", {"command": "ls"})["error"]["message"].startswith("denied: not here")
