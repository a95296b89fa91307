"""One bad row or file is named, and breaks nothing beside it."""

import resource
from pathlib import Path

import pytest
from harness import FIXTURES, SANITIZED


def add_optional(dshc, **config):
    row = {"id": "odd", "name": str(FIXTURES / "undeclared.so"), "optional": True}
    dshc.patch({"insert": [{**row, "config": config}]})


def test_a_slip_in_an_optional_row_fails_the_check_and_no_run(dshc):
    add_optional(dshc, wen="x")
    assert "did you mean 'when'" in dshc("config", "check", code=2).stdout
    dshc.call("echo", {"text": "x"}, code=0)


@pytest.mark.parametrize("when", ["start", "provide"])
def test_an_undeclared_service_leaves_an_optional_row_out(dshc, when):
    add_optional(dshc, when=when)
    said = dshc("call", "echo", '{"text": "x"}').stderr
    assert "optional row 'odd' is left out" in said and "descriptor does not list" in said


def test_an_undeclared_service_in_a_running_row_is_reported(dshc):
    add_optional(dshc, when="later")
    done = dshc("undeclared")
    assert "listed" in done.stdout and "descriptor does not list" in done.stderr


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs more address space")
@pytest.mark.parametrize("size, cause", [(2 << 30, "limit of 1 GiB"), (900 << 20, "memory")])
def test_a_scan_refuses_a_file_that_is_too_large_and_goes_on(dshc, size, cause):
    with dshc.write("big", "").open("w") as big:
        big.truncate(size)
    dshc.write("small", "AKIA" + "Q3EGRZ7TPLM2XK4B")

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))

    arguments = "--profile", "enterprise", "policy", "scan", "big", "small"
    found = dshc(*arguments, code=3, preexec_fn=limit).stdout
    assert cause in found and "small:1: aws-access-key" in found


@pytest.fixture
def audited(dshc, model):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc("doctor", "--offline")
    for _ in range(2):
        dshc.call("echo", {"text": "x"}, code=0)
    dshc("doctor", "--offline")
    return dshc.home / "audit/audit.jsonl"


@pytest.mark.parametrize("name", ["credentials", "audit/signing.key", "audit/audit.jsonl"])
def test_doctor_names_the_file_that_stops_every_run(dshc, audited, name):
    with (dshc.home / name).open("a") as file:
        file.write("damage\n")
    assert not dshc.call("echo", {"text": "x"})["ok"]
    assert name in dshc("doctor", "--offline", code=1).stdout


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_text("")])
def test_a_chain_that_is_gone_does_not_verify(dshc, audited, lose):
    lose(audited)
    assert "the chain was deleted" in dshc("audit", "verify", code=1).stdout


@pytest.mark.parametrize("old, new", [("{", "#"), ("echo", "ohce")])
def test_audit_show_names_a_damaged_line(dshc, audited, old, new):
    audited.write_text(audited.read_text().replace(old, new, 1))
    shown = dshc("audit", "show", code=1).stdout
    assert "audit.jsonl:1: this line is damaged" in shown and " echo " in shown
    assert "line 1 was edited" in dshc("doctor", "--offline", code=1).stdout
