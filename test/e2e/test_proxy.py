"""The sandbox's proxy, against a server in a network namespace that has no way out."""

import json
import os
import subprocess

import pytest
from island import ADDRESS, Island
from workspace import bash

CURL = "curl -sS -m 20"


@pytest.fixture(scope="module")
def shared_island(tmp_path_factory):
    if os.geteuid() or subprocess.run(["unshare", "--net", "--mount", "true"]).returncode:
        pytest.skip("only root can make the namespaces")
    made = Island(tmp_path_factory.mktemp("island"))
    yield made
    made.close()


@pytest.fixture
def island(shared_island, dshc):
    dshc.prefix = shared_island.prefix(dshc.space)
    dshc.env["CURL_CA_BUNDLE"] = str(shared_island.folder / "ca.pem")
    shared_island.seen()
    return shared_island


def granting(dshc, command, *hosts):
    return bash(dshc, command, *(f"--allow-host={host}" for host in hosts))


def test_a_refusal_says_how_to_ask_and_nothing_is_sent(dshc, island):
    urls = "https://registry.test http://a.cdn.test/x http://other.test:8080"
    value = granting(dshc, f"{CURL} {urls}; {CURL} --noproxy '*' http://{ADDRESS}", "other.test")
    asked = [note.partition("allow_hosts: ")[2] for note in value["notes"]]
    assert asked == ['["registry.test"].', '["a.cdn.test"].', '["other.test:8080"].']
    assert value["blocked"] and value["exit_code"] and not island.seen()


def test_a_granted_host_is_reached_by_tls_and_plain_http(dshc, island):
    dshc.write("big", bytes(3_000_000))
    urls = "https://registry.test/a?b http://a.cdn.test http://other.test:8080/c"
    command = f"{CURL} -H 'Proxy-X: y' --data-binary @big {urls}; {CURL} -p http://a.cdn.test/d"
    value = granting(dshc, command, "Registry.TEST", "*.cdn.test", "other.test:8080")
    seen = island.seen()
    assert value["exit_code"] == 0 and "notes" not in value and value["output"].count("target") == 4
    assert [(each["Host"], each["target"], each["bytes"]) for each in seen] == [
        ("registry.test", "/a?b", 3_000_000),
        ("a.cdn.test", "/", 3_000_000),
        ("other.test:8080", "/c", 3_000_000),
        ("a.cdn.test", "/d", 0),
    ]
    assert "Proxy-X" not in seen[1]


def test_a_grant_opens_no_other_site_at_the_same_address(dshc, island):
    tries = [
        "--connect-to other.test:443:registry.test:443 https://other.test",
        f"-k --connect-to {ADDRESS}:443:registry.test:443 https://{ADDRESS}",
        "-p -H 'Host: other.test' http://registry.test",
    ]
    value = granting(dshc, "".join(f"{CURL} {each}\n" for each in tries), "registry.test")
    assert "named another site" in value["notes"][0] and not island.seen()
    granting(dshc, f"{CURL} -H 'Host: other.test' http://registry.test", "registry.test")
    assert [each["Host"] for each in island.seen()] == ["registry.test"]


def test_loopback_is_refused_whatever_name_leads_to_it(dshc, island):
    urls = "http://inner.cdn.test http://localhost http://127.0.0.1 http://[::ffff:127.0.0.1]"
    value = granting(dshc, f"{CURL} --noproxy '' {urls}", "inner.cdn.test")
    assert value["output"].count("loopback") == 4 and not island.seen()


def test_garbage_gets_a_refusal(dshc, island):
    heads = ["", "CONNECT", "GET / HTTP/1.1", "CONNECT a@registry.test:443 HTTP/1.1", "x" * 200000]
    dshc.write("heads.json", heads)
    script = """import json, socket
for head in json.load(open("heads.json")):
    with socket.create_connection(("127.0.0.1", 61080)) as s:
        try:
            s.sendall(head.encode() + b"\\r\\n\\r\\n")
            print(s.recv(12))
        except OSError:
            print(b"")"""
    dshc.write("send.py", script)
    answers = granting(dshc, "/usr/bin/python3 send.py", "registry.test")["output"].splitlines()
    assert answers == ["b'HTTP/1.1 403'"] * 4 + ["b''"] and not island.seen()


def test_the_users_own_proxy_and_authorities_are_obeyed(dshc, island):
    del dshc.env["CURL_CA_BUNDLE"]
    dshc.patch({"id": "http", "set": {"ca_file": str(island.folder / "ca.pem")}})
    proxy = "http://me:made-up@127.0.0.1:8080"
    dshc.env |= {"https_proxy": proxy, "http_proxy": proxy, "no_proxy": ".cdn.test"}
    urls = "https://registry.test/a http://registry.test/b https://a.cdn.test/c https://other.test"
    value = granting(dshc, f"{CURL} {urls} -o a -o b -o c; env", "registry.test", "*.cdn.test")
    assert [(each["target"], "Proxy-Authorization" in each) for each in island.seen()] == [
        ("registry.test:443", True),
        ("/a", False),
        ("http://registry.test/b", True),
        ("/c", False),
    ]
    assert "made-up" not in value["output"]


@pytest.mark.parametrize(
    "entry, is_direct",
    [
        ("203.0.113.0/24", True),
        ("fd00::/8, 203.0.112.0/23", True),
        (ADDRESS, True),
        ("203.0.113.8/29", False),
        ("203.0.113.7/99", False),
        ("113.7", False),
    ],
)
def test_no_proxy_takes_ranges_of_addresses(dshc, island, entry, is_direct):
    dshc.env |= {"http_proxy": "http://me:made-up@127.0.0.1:8080", "no_proxy": entry}
    granting(dshc, f"{CURL} http://{ADDRESS}/a", ADDRESS)
    assert ["Proxy-Authorization" not in each for each in island.seen()] == [is_direct]


def test_policy_and_audit_see_each_host(dshc, island):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc.patch({"id": "enterprise-policy", "set": {"denied_resources": ["net:host:bad.*"]}})
    both = {"command": f"{CURL} http://a.cdn.test http://bad.cdn.test"}
    dshc.call("bash", both, "-y", "--allow-host=*.cdn.test", code=3)
    assert [each["Host"] for each in island.seen()] == ["a.cdn.test"]
    chain = (dshc.home / "audit/audit.jsonl").read_text()
    assert "net:host:a.cdn.test" in chain and "net:host:bad.cdn.test" in chain
    asked = dshc.call("bash", {"command": "true", "allow_hosts": ["bad.cdn.test"]}, code=3)
    assert "out of scope" in json.dumps(asked)
