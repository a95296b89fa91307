"""Who gets into the gateway, and its limits."""

import base64
import gzip
import http.client
import json
import ssl
import subprocess

import pytest
from sockets import Gateway, frame_header


def get(gateway, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", gateway.port)
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    return connection.getresponse()


def pair(dshc, gateway, code=None):
    text = dshc.json("pair")["qr"]
    offer = json.loads(base64.urlsafe_b64decode(text + "=" * (-len(text) % 4)))
    assert (
        offer["version"] == 2 and offer["publicUrl"] == f"ws://127.0.0.1:{gateway.port}/ws/mobile"
    )
    protocols = f"dsh-mobile-v1, dsh-pair.{offer['pairingCode']}"
    return {"Sec-WebSocket-Protocol": protocols, "X-DSH-Device-ID": "phone-1"}


def test_a_socket_needs_a_token_a_known_host_and_its_own_origin(gateway):
    token = {"Authorization": f"Bearer {gateway.token}"}
    for headers, status in (
        ({}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Authorization": f"Bearer {gateway.token[:-1]}"}, 401),
        ({"Sec-WebSocket-Protocol": "dsh-mobile-v1, dsh-auth." + "A" * 43}, 401),
        ({**token, "Origin": "http://evil.example"}, 403),
        ({**token, "Origin": "http://127.0.0.1:1"}, 403),
        ({**token, "Origin": "null"}, 403),
        ({**token, "Host": "evil.example", "Origin": "http://evil.example"}, 403),
        ({**token, "Host": "evil.example@localhost"}, 403),
        ({**token, "Origin": f"http://127.0.0.1:{gateway.port}"}, 101),
        ({**token, "Host": "LOCALHOST:8000", "Origin": "http://localhost:8000"}, 101),
    ):
        assert gateway.connect(headers).status == status, headers
    assert gateway.connect(path="/ws/other").status == 404
    client = gateway.connect({"Sec-WebSocket-Protocol": f"dsh-mobile-v1, dsh-auth.{gateway.token}"})
    assert "dsh-mobile-v1" in client.head and gateway.token not in client.head


def test_only_the_pages_own_files_are_served(gateway):
    page = get(gateway, "/session/1234")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert gzip.decompress(get(gateway, "/", Accept_Encoding="gzip").read()) == page.read()
    assert get(gateway, "/", Host="evil.example").status == 403
    for path in "/../profiles/base.yml", "/%2e%2e/profiles/base.yml", "/app.js.gz":
        assert get(gateway, path).status in (403, 404)


def test_a_proxys_name_works_once_it_is_configured(dshc):
    gateway = Gateway(dshc, "--public-url", "https://agent.example")
    headers = {"Authorization": f"Bearer {gateway.token}", "Origin": "https://agent.example"}
    assert gateway.connect(headers).status == 101
    assert gateway.connect({**headers, "Host": "agent.example"}).status == 101
    assert get(gateway, "/", Host="agent.example").status == 200
    assert dshc.json("pair")["offer"]["publicUrl"] == "wss://agent.example/ws/mobile"
    gateway.stop()
    assert "no gateway is running" in dshc("pair", code=2).stderr


def test_a_code_pairs_one_device_until_it_is_revoked(dshc, gateway):
    headers = pair(dshc, gateway)
    assert (
        gateway.connect({"Sec-WebSocket-Protocol": headers["Sec-WebSocket-Protocol"]}).status == 400
    )
    first = gateway.connect(headers)
    paired = first.receive()
    assert first.receive()["device"] == paired["device"]
    assert gateway.connect(headers).status == 401
    store = dshc.home / "devices.json"
    saved, token = store.read_text(), {"Authorization": f"Bearer {paired['token']}"}
    assert paired["token"] not in saved and gateway.connect(token).ask("ping")
    (device,) = dshc.json("pair", "list")["devices"]
    dshc("pair", "revoke", device["id"][:8])
    assert first.close_code() == 4003 and gateway.connect(token).status == 401
    store.write_text(saved[:20])
    assert gateway.connect(token).status == 503


def test_a_device_is_not_told_of_a_revocation_when_the_store_is_damaged(dshc, gateway):
    client = gateway.connect(pair(dshc, gateway))
    token = {"Authorization": f"Bearer {client.receive()['token']}"}
    store = dshc.home / "devices.json"
    saved = store.read_text()
    store.write_text(saved[:20])
    assert client.close_code() == 1011
    store.write_text(saved)
    assert gateway.connect(token).ask("ping")


def test_an_expired_code_is_refused(dshc, gateway):
    headers = pair(dshc, gateway)
    store = json.loads((dshc.home / "devices.json").read_text())
    store["codes"][0]["expiresAt"] -= 5 * 60_000 + 1
    dshc.write("~/devices.json", store)
    assert gateway.connect(headers).status == 401


def test_frames_are_joined_and_bounded(gateway):
    client = gateway.connect()
    client.send(b'{"type":', final=False)
    client.send(b'"ping"}', opcode=0)
    client.next("pong")
    for sent, code in (
        (frame_header(33 << 20) + b"x" * 10, 1009),
        (frame_header(2) + b"\xff\xfe", 1007),
        (frame_header(2, opcode=2) + b"{}", 1003),
    ):
        client = gateway.connect()
        client.socket.sendall(sent)
        assert client.close_code() == code


def test_connections_are_bounded_and_told_of_a_stop(dshc):
    dshc.patch({"id": "gateway", "set": {"max_clients": 2}})
    gateway = Gateway(dshc)
    clients = [gateway.connect() for _ in range(2)]
    assert all(client.ask("ping") for client in clients) and gateway.connect().status == 503
    assert "another program" in dshc("web", "--port", gateway.port, "--no-open", code=1).stderr
    gateway.stop()
    assert [client.close_code() for client in clients] == [4004, 4004]


@pytest.mark.parametrize(
    "flags, words", [(["--host", "0.0.0.0"], "in the clear"), (["--tls-cert", "x"], "both")]
)
def test_an_unsafe_address_is_refused_before_it_listens(dshc, flags, words):
    assert words in dshc("web", "--no-open", *flags, code=2).stderr


def test_tls(dshc):
    cert, key = dshc.root / "cert.pem", dshc.root / "key.pem"
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=localhost".split()
    subprocess.run(["openssl", *request, "-out", cert, "-keyout", key], check=True)
    gateway = Gateway(dshc, "--tls-cert", cert, "--tls-key", key)
    assert gateway.link.startswith("https:")
    assert gateway.connect(tls=ssl.create_default_context(cafile=cert)).ask("ping")
    gateway.stop()
