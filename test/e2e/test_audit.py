"""The audit chain, its verification and its sinks."""

import hashlib
import http.server
import json
import random
import resource
import socket
import subprocess
import threading

import pytest
from harness import wait_for
from model_server import Reply

ECHO = "call", "echo", '{"text": "x"}'
WRITE = {"path": "a.txt", "content": "the content"}


@pytest.fixture
def dshc(dshc):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc.chain = dshc.home / "audit/audit.jsonl"
    return dshc


def lines(dshc):
    return [
        line
        for path in sorted(dshc.chain.parent.glob("audit*.jsonl"))
        for line in path.read_text().splitlines()
    ]


def records(dshc, kind):
    return [record for record in map(json.loads, lines(dshc)) if record["type"] == kind]


def echo(dshc, times=1):
    for _ in range(times):
        dshc.call("echo", {"text": "x"}, code=0)


def many_calls(model, count):
    model.play(Reply(calls=[("echo", {"text": str(n)}) for n in range(count)]), "Done.")


def rechain(chain):
    """What someone without the key can do: make the numbers and hashes fit again."""
    previous, result = "0" * 64, []
    for seq, line in enumerate(chain, 1):
        record = {**json.loads(line), "seq": seq, "prev": previous}
        del record["hash"]
        body = json.dumps(record, separators=(",", ":"))[:-1]
        previous = hashlib.sha256(body.encode()).hexdigest()
        result.append(f'{body},"hash":"{previous}"}}')
    return result


def verify(dshc, chain, *options, code=1):
    dshc.write(dshc.chain, "".join(line + "\n" for line in chain))
    return dshc.json("audit", "verify", *options, code=code)


def test_every_outcome_is_recorded_and_a_write_has_an_intent(dshc):
    dshc.call("write_file", WRITE, code=3)
    dshc.call("write_file", WRITE, "--yes", code=0)
    dshc.call("read_file", {"path": "a.txt"}, code=0)
    dshc.call("nothing", {}, code=1)
    outcomes = records(dshc, "outcome")
    assert [r["outcome"] for r in outcomes] == ["denied", "ok", "ok", "error"]
    [intent] = records(dshc, "intent")
    assert intent["call"] == outcomes[1]["call"] and intent["approver"] == "flag"
    assert intent["resources"] == [f"file:{dshc.space}/a.txt"] and intent["policy"]["hash"]
    assert intent["host"] == socket.gethostname() and intent["user"] and intent["rule"]
    assert "the content" not in dshc.chain.read_text()
    assert dshc.chain.stat().st_mode & 0o777 == 0o600
    assert rechain(lines(dshc)) == lines(dshc)
    shown = dshc("audit", "show", "--outcome", "denied", "--resource", "*/a.txt").stdout
    assert shown.count("\n") == 1 and "write_file" in shown
    assert not dshc.json("audit", "show", "--since", "2999-01-01")["records"]


@pytest.mark.parametrize("fault", ["folder", "full", "garbage"])
def test_no_tool_runs_when_its_record_cannot_be_written(dshc, fault):
    echo(dshc)
    limit = dshc.chain.stat().st_size + 20 if fault == "full" else resource.RLIM_INFINITY
    if fault == "folder":
        dshc.chain.unlink()
        dshc.chain.mkdir()
    if fault == "garbage":
        dshc.write(dshc.chain, dshc.chain.read_text() + "garbage\n")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    refused = dshc.call("write_file", WRITE, "--yes", code=3, preexec_fn=limit_files)
    assert "audit record cannot be written" in refused["error"]["message"]
    assert not (dshc.space / "a.txt").exists()
    if fault == "full":
        dshc("audit", "verify")
    else:
        dshc.call("echo", {"text": "x"}, code=3)


def test_verify_names_the_first_changed_line(dshc):
    echo(dshc, 5)
    chain, rng = lines(dshc), random.Random(1)
    for _ in range(8):
        at = rng.randrange(len(chain) - 1)
        column = rng.randrange(len(chain[at]))
        before, after = chain[:at], chain[at + 1 :]
        edited = chain[at][:column] + "~" + chain[at][column + 1 :]
        changes = {
            "edited": before + [edited] + after,
            "removed": before + after,
            "reordered": before + [after[0], chain[at]] + after[1:],
        }
        for word, changed in changes.items():
            result = verify(dshc, changed)
            assert result["line"] == at + 1 and word in result["message"]


def test_a_cut_or_resigned_chain_needs_the_collectors_head_or_key(dshc):
    echo(dshc, 3)
    chain, good = lines(dshc), dshc.json("audit", "verify")
    trusted = ("--key", good["key"].upper(), "--head", good["head"])
    assert verify(dshc, chain, *trusted, code=0)["not_checked"] == []
    assert "--head" in " ".join(verify(dshc, chain[:4], code=0)["not_checked"])
    assert "cut after record 4" in verify(dshc, chain[:4], *trusted)["message"]
    forged = rechain(chain[:2] + [chain[2].replace("echo", "ohce")] + chain[3:])
    assert verify(dshc, forged)["line"] == 4
    for name in "audit.jsonl", "signing.key":
        (dshc.chain.parent / name).unlink()
    echo(dshc)
    assert "another key" in verify(dshc, lines(dshc), "--key", good["key"])["message"]


def test_half_a_line_is_dropped_and_that_is_recorded(dshc):
    echo(dshc)
    dshc.write(dshc.chain, dshc.chain.read_text() + '{"v":1,"se')
    assert "half a line" in dshc("audit", "verify").stdout
    echo(dshc)
    assert records(dshc, "recovered")[0]["dropped_bytes"] == 10
    dshc("audit", "verify")


def test_processes_share_one_chain_across_rotations(dshc, model):
    dshc.patch({"id": "enterprise-audit", "set": {"max_bytes": 40000}})

    def reply(request):
        done = request["messages"][-1]["role"] == "tool"
        return "Done." if done else Reply(calls=[("echo", {"text": str(n)}) for n in range(100)])

    model.play(*[reply] * 8)
    for child in [dshc.start("run", "go") for _ in range(4)]:
        dshc.finish(child)
    assert len(records(dshc, "outcome")) == 400
    assert dshc.json("audit", "verify")["records"] == len(lines(dshc))
    oldest = sorted(dshc.chain.parent.glob("audit.0*"))[0]
    oldest.unlink()
    assert "were removed" in dshc("audit", "verify", code=1).stdout
    dshc("audit", "verify", "--from", int(oldest.name.split(".")[1]) + 1)


class Collector(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        batch = body["resourceLogs"][0]["scopeLogs"][0]["logRecords"]
        status, answer = self.server.judge(batch)
        if status == 200 and self.headers["Authorization"] == "Bearer collector-token":
            self.server.got += [record["body"]["stringValue"] for record in batch]
        assert all(record["timeUnixNano"].isdigit() for record in batch)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *ignored):
        pass


def accept(batch):
    return 200, {}


@pytest.fixture
def collector(dshc):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Collector)
    server.judge, server.got = accept, []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1/logs"
    config = {"url": url, "token_ref": "OTLP", "timeout_ms": 30000}
    dshc.env["OTLP"] = "collector-token"
    dshc.patch(
        {"insert": [{"id": "otlp", "name": "audit-otlp", "config": config}]},
        {"id": "enterprise-audit", "set": {"max_bytes": 100000}},
    )
    yield server
    server.shutdown()


def test_otlp_gets_every_record_once_across_an_outage(dshc, model, collector):
    echo(dshc, 2)
    assert collector.got == lines(dshc)
    collector.judge = lambda batch: (503, {})
    many_calls(model, 600)
    assert "will send its audit records later" in dshc("run", "go").stderr
    collector.judge = accept
    echo(dshc)
    assert collector.got == lines(dshc)
    for path in dshc.chain.parent.glob("audit*.jsonl"):
        path.unlink()
    echo(dshc)
    assert collector.got[-2:] == lines(dshc)


def checked(dshc, name):
    checks = dshc.json("doctor", "--offline", code=None)["checks"]
    return {check["name"]: check["status"] for check in checks}[name]


def test_doctor_tries_the_collector_before_there_is_a_record(dshc, collector):
    assert checked(dshc, "audit-otlp") == "ok"
    collector.judge = lambda batch: (401, {})
    assert checked(dshc, "audit-otlp") == "fail" and not collector.got


@pytest.mark.parametrize("status", [400, 413])
def test_otlp_gives_up_only_the_record_that_is_refused(dshc, collector, status):
    collector.judge = lambda batch: (status, {"message": "no"})
    echo(dshc, 3)
    assert "refuses every batch" in dshc(*ECHO).stderr

    def refuse_third(batch):
        numbers = [json.loads(record["body"]["stringValue"])["seq"] for record in batch]
        return (status, {"message": "too odd"}) if 3 in numbers else (200, {})

    collector.judge = refuse_third
    assert "records 3 to 3, which are now only in the local chain: too odd" in dshc(*ECHO).stderr
    assert not dshc(*ECHO).stderr
    assert collector.got == lines(dshc)[:2] + lines(dshc)[3:]


@pytest.mark.parametrize("count", [1, "1"])
def test_otlp_reports_a_partial_success_and_sends_nothing_twice(dshc, collector, count):
    partial = {"rejectedLogRecords": count, "errorMessage": "too old"}
    collector.judge = lambda batch: (200, {"partialSuccess": partial})
    told = dshc(*ECHO).stderr
    assert "rejected 1 of the audit records" in told and "too old" in told
    echo(dshc)
    assert collector.got == lines(dshc)


RSYSLOG = """
global(workDirectory="{root}" defaultNetstreamDriverCAFile="{root}/cert.pem"
       defaultNetstreamDriverCertFile="{root}/cert.pem"
       defaultNetstreamDriverKeyFile="{root}/key.pem")
module(load="imtcp" {driver})
input(type="imtcp" address="127.0.0.1" port="{port}")
template(name="plain" type="string" string="%syslogfacility% %app-name% %msgid% %msg%\\n")
action(type="omfile" file="{root}/received" template="plain")
"""


@pytest.mark.parametrize("tls", [False, True])
def test_rsyslog_gets_every_record_after_an_outage(dshc, tls):
    root = dshc.root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    )
    files = "-keyout key.pem -out cert.pem -addext subjectAltName=DNS:localhost"
    subprocess.run(f"{make} {files}".split(), cwd=root, check=True, capture_output=True)
    driver = 'streamDriver.name="gtls" streamDriver.mode="1" streamDriver.authMode="anon"'
    (root / "conf").write_text(RSYSLOG.format(root=root, port=port, driver=driver * tls))
    config = {"host": "localhost", "port": port, "tls": tls, "timeout_ms": 30000}
    dshc.patch({"insert": [{"id": "siem", "name": "audit-syslog", "config": config}]})
    echo(dshc, 2)
    assert checked(dshc, "audit-siem") == "fail"
    daemon = subprocess.Popen(["/usr/sbin/rsyslogd", "-n", "-f", root / "conf", "-i", root / "pid"])
    try:
        wait_for(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
        if tls:
            assert "certificate verify failed" in dshc("audit", "show").stderr
            dshc.patch({"id": "siem", "set": {"ca_file": str(root / "cert.pem")}})
        assert checked(dshc, "audit-siem") == "ok"
        echo(dshc)
        expected = [f"13 dshc {json.loads(line)['type']} {line}" for line in lines(dshc)]

        def received():
            text = (root / "received").read_text() if (root / "received").exists() else ""
            return [line for line in text.splitlines() if line.startswith("13 ")]

        wait_for(lambda: len(received()) >= len(expected))
        assert received() == expected
    finally:
        daemon.kill()
        daemon.wait()


@pytest.mark.parametrize("key", ["ca_file", "cert_file", "key_file"])
def test_a_syslog_row_names_the_file_that_it_cannot_use(dshc, key):
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=a -keyout key.pem -out cert.pem"
    dshc.write("~/patch.yml", "")
    subprocess.run(make.split(), cwd=dshc.home, check=True, capture_output=True)
    files = {"ca_file": "cert.pem", "cert_file": "cert.pem", "key_file": "key.pem", key: "bad.pem"}
    config = {"host": "localhost", **files}
    dshc.patch({"insert": [{"id": "siem", "name": "audit-syslog", "config": config}]})
    named = f"{key}: cannot use '{dshc.home}/bad.pem'"
    assert f"{named}: no such file" in dshc("config", "check", code=2).stdout.replace("No ", "no ")
    dshc.write("~/bad.pem", "not PEM")
    assert f"{named} as PEM" in dshc("config", "check", code=2).stdout
