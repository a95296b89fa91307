"""Functions of C libraries as tools."""

import base64
import random
import subprocess
import zlib

import pytest
from harness import SOURCE

LIBRARY = r"""
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int8_t negate(int8_t n) { return -n; }
uint64_t successor(uint64_t n) { return n + 1; }
float half(float x, bool really) { return really ? x / 2 : x; }
const char *name_of(int n) { return n ? "one" : NULL; }
void greet(char *out, size_t size, const char *who) { snprintf(out, size, "hi %s", who); }
int sum(const uint8_t *bytes, uint8_t count) { int s = 0; while (count--) s += *bytes++; return s; }
int touch(const char *path) { FILE *f = fopen(path, "w"); return f && !fclose(f); }
int misbehave(int how) {
    puts("noise");
    fflush(stdout);
    if (how == 1) abort();
    if (how == 2) pause();
    if (how == 3) exit(0);
    return 0;
}
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("native") / "sample.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", path], input=LIBRARY.encode())
    return str(path)


def bind(dshc, library, symbol, returns, parameters, arguments, expect, **more):
    """A parameter is "TYPE NAME", or that and a dict of further keys."""
    pairs = [(p, {}) if isinstance(p, str) else p for p in parameters]
    declared = [{**dict(zip(("type", "name"), text.split())), **rest} for text, rest in pairs]
    config = {
        "description": symbol,
        "library": library,
        "symbol": symbol,
        "signature": {"returns": returns, "parameters": declared},
        "example": {"arguments": arguments, "expect": expect},
        **more,
    }
    dshc.patch({"insert": [{"id": symbol, "name": "native-tools", "config": config}]})

    def call(**given):
        outcome = dshc.call(symbol, given, "--yes")
        return outcome.get("value") or "{code}: {message}".format(**outcome["error"])

    return call


def test_the_example_agrees_with_zlib(dshc):
    dshc.write("~/patch.yml", (SOURCE / "examples/native-tool/crc32.yml").read_text())
    rng = random.Random(5)
    for size in 0, 1, 5000:
        text = "".join(rng.choices('ab"\\\né中', k=size))
        assert dshc.call("crc32", {"data": text})["value"] == {"result": zlib.crc32(text.encode())}
    assert dshc.call("crc32", {"data": "a", "length": 99})["error"]["code"] == "invalid_arguments"


@pytest.mark.parametrize("provider", ["sandbox-bubblewrap", "sandbox-landlock"])
def test_the_function_runs_in_the_sandbox(dshc, library, provider):
    dshc.patch({"id": "sandbox", "name": provider})
    touch = bind(dshc, library, "touch", "int", ["string path"], {"path": ""}, {"result": 0})
    assert dshc.call("touch", {"path": "a"}, code=3)["error"]["code"] == "approval_unavailable"
    if provider == "sandbox-bubblewrap":
        assert touch(path="inside") == {"result": 1} and (dshc.space / "inside").exists()
    assert touch(path=str(dshc.home / "outside")) == {"result": 0}
    assert not (dshc.home / "outside").exists()


def test_scalars_keep_their_sign_width_and_every_bit(dshc, library):
    negate = bind(dshc, library, "negate", "int8", ["int8 n"], {"n": 1}, {"result": -1})
    successor = bind(dshc, library, "successor", "uint64", ["uint64 n"], {"n": 1}, {"result": 2})
    both = ["float x", "bool really"]
    half = bind(dshc, library, "half", "float", both, {"x": 1, "really": True}, {"result": 0.5})
    name_of = bind(dshc, library, "name_of", "string", ["int n"], {"n": 0}, {"result": None})
    log = bind(dshc, "libm.so.6", "log", "double", ["double x"], {"x": 1}, {"result": 0})
    assert negate(n=-127) == {"result": 127}
    assert "invalid_arguments" in negate(n=128)
    assert successor(n=2**64 - 2) == {"result": 2**64 - 1}
    assert "invalid_arguments" in successor(n=2**64)
    assert half(x=-3, really=False) == {"result": -3}
    assert name_of(n=1) == {"result": "one"}
    assert "not_finite" in log(x=0)


def test_buffers_are_bounded(dshc, library):
    parameters = [
        ("output out", {"max_bytes": 6}),
        ("size_t n", {"length_of": "out"}),
        "string who",
    ]
    expect = {"result": None, "out": "hi a"}
    greet = bind(dshc, library, "greet", "void", parameters, {"who": "a"}, expect)
    parameters = [("bytes data", {"encoding": "base64"}), ("uint8 n", {"length_of": "data"})]
    total = bind(dshc, library, "sum", "int", parameters, {"data": "AQI="}, {"result": 3})
    assert greet(who="everyone")["out"] == "hi ev"
    assert total(data=base64.b64encode(b"\0\xff\1").decode()) == {"result": 256}
    assert "must be base64" in total(data="not base64!")
    assert "length of 'data'" in total(data=base64.b64encode(b"\1" * 256).decode())


def test_a_crash_a_hang_and_an_exit_are_errors_of_the_tool(dshc, library):
    example = ["int how"], {"how": 0}, {"result": 0}
    misbehave = bind(dshc, library, "misbehave", "int", *example, timeout_ms=1500)
    assert misbehave(how=0) == {"result": 0}
    assert "crashed: Aborted" in misbehave(how=1)
    assert misbehave(how=2).startswith("timeout")
    assert "ended its process" in misbehave(how=3)


def test_a_wrong_signature_is_caught_by_the_example(dshc):
    both = ["int x", "int y"]
    power = bind(dshc, "libm.so.6", "pow", "int", both, {"x": 2, "y": 10}, {"result": 1024})
    assert "check its signature" in power(x=3, y=2)
    assert "check its signature" in dshc("config", "check", code=2).stdout


@pytest.mark.parametrize(
    "symbol, parameters, told",
    [
        ("absent", [], "undefined symbol: absent"),
        ("abs", ["bytes data"], "needs another parameter with 'length_of: data'"),
        ("abs", [("int n", {"length_of": "gone"})], "must name a string or a buffer"),
        ("abs", [("int n", {"value": "1"})], "is no int"),
        ("abs", ["int n", "int n"], "is taken"),
        ("abs", ["int n"], "the example's arguments"),
    ],
)
def test_a_bad_declaration_names_its_fault(dshc, symbol, parameters, told):
    bind(dshc, "libc.so.6", symbol, "int", parameters, {}, {"result": 0})
    assert told in dshc("config", "check", code=2).stdout
