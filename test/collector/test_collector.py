"""The OTLP sink against the OpenTelemetry Collector, which `./dev collector` builds."""

import json
import os
import re
import socket
import subprocess

import pytest
from harness import Dshc, wait_for
from test_audit import echo, lines


@pytest.fixture
def dshc(tmp_path):
    harness = Dshc(tmp_path.resolve())
    harness.env["DSHC_PROFILE"] = "enterprise"
    harness.chain = harness.home / "audit/audit.jsonl"
    yield harness
    harness.close()


@pytest.fixture
def collect(dshc):
    """Starts a collector with these receiver settings, and returns a reader of what it got."""
    children = []
    with socket.create_server(("127.0.0.1", 0)) as free:
        endpoint = f"127.0.0.1:{free.getsockname()[1]}"
    config = {"url": f"http://{endpoint}/v1/logs", "timeout_ms": 30000}
    dshc.patch({"insert": [{"id": "otlp", "name": "audit-otlp", "config": config}]})

    def start(**receiver):
        log, file = dshc.root / f"{len(children)}.log", dshc.root / "collector.json"
        settings = {
            "receivers": {"otlp": {"protocols": {"http": {"endpoint": endpoint, **receiver}}}},
            "exporters": {"debug": {"verbosity": "detailed", "sampling_initial": 10**6}},
            "service": {
                "telemetry": {"metrics": {"level": "none"}},
                "pipelines": {"logs": {"receivers": ["otlp"], "exporters": ["debug"]}},
            },
        }
        file.write_text(json.dumps(settings))
        with log.open("w") as output:
            command = [os.environ["DSHC_COLLECTOR"], "--config", file]
            children.append(subprocess.Popen(command, stderr=output))
        wait_for(lambda: "Everything is ready" in log.read_text())
        return lambda: re.findall(r"^Body: Str\((.*)\)$", log.read_text(), re.MULTILINE)

    yield start
    for child in children:
        child.terminate()
        child.wait()


def test_it_gets_what_waited_while_it_was_down(dshc, collect):
    echo(dshc, 2)
    received = collect()
    echo(dshc)
    assert received() == lines(dshc)


def test_a_batch_that_is_too_large_goes_in_parts(dshc, collect):
    echo(dshc, 30)
    received = collect(max_request_body_size=8000)
    echo(dshc)
    assert received() == lines(dshc)


def test_a_record_that_is_too_large_is_reported_once(dshc, collect):
    received = collect(max_request_body_size=500)
    call = "call", "echo", '{"text": "x"}'
    assert "of the audit records 1 to 1" in dshc(*call).stderr
    assert "records 1 to" not in dshc(*call).stderr and not received()
