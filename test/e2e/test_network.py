"""Proxies, company authorities and base URLs."""

import select
import signal
import socket
import ssl
import subprocess

import pytest
from model_server import KEY, ModelServer

# A label this long fits no DNS query, so a direct attempt fails without leaving the process.
REMOTE = "x" * 64 + ".test"


@pytest.fixture(autouse=True)
def no_retries(dshc):
    dshc.patch({"id": "llm", "set": {"retries": 0}})


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """A hashed folder with a certificate for 127.0.0.1 and REMOTE, and its key."""
    folder = tmp_path_factory.mktemp("authority")
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key"
        f" -out ca.pem -subj /CN=company -addext subjectAltName=IP:127.0.0.1,DNS:{REMOTE}"
    )
    for command in request, "openssl rehash .":
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def secure(dshc, model, authority):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(authority / "ca.pem", authority / "key")
    with ModelServer(tls) as server:
        server.play("ok")
        dshc.env["DEEPSEEK_BASE_URL"] = server.url
        yield server


@pytest.fixture
def proxy(dshc, model):
    """The model server, as the proxy on the way to a remote host."""
    dshc.env["DEEPSEEK_BASE_URL"] = f"http://{REMOTE}"
    dshc.patch({"id": "deepseek", "set": {"allow_http": True}})
    model.play("ok")
    return model


@pytest.mark.parametrize("way", ["SSL_CERT_FILE", "SSL_CERT_DIR", "ca_file"])
def test_a_company_authority_is_trusted(dshc, secure, authority, way):
    if way == "ca_file":
        dshc.write("~/company.pem", (authority / "ca.pem").read_text().replace("\n", "\r\n"))
        dshc.patch({"id": "http", "set": {"ca_file": "company.pem"}})
    else:
        dshc.env[way] = str(authority / "ca.pem" if way == "SSL_CERT_FILE" else authority)
    assert dshc("run", "hi").stdout.strip() == "ok"


def test_an_unknown_authority_gets_no_request(dshc, secure):
    assert "SSL_CERT_FILE" in dshc("run", "hi", code=1).stderr
    assert "lost.pem" in dshc("run", "hi", env={"SSL_CERT_FILE": "lost.pem"}, code=1).stderr
    assert not secure.requests


@pytest.mark.parametrize("way", ["http_proxy", "HTTP_PROXY", "ALL_PROXY", "config"])
def test_a_remote_host_is_reached_through_the_proxy(dshc, proxy, way):
    if way == "config":
        dshc.patch({"id": "http", "set": {"proxy": proxy.url}})
    else:
        dshc.env[way] = proxy.url
    dshc("run", "hi")
    assert proxy.targets == [f"http://{REMOTE}/chat/completions"]


def tunnel(client, server):
    """Copies both ways until one end closes, and returns what passed."""
    passed = b""
    while True:
        source = select.select([client, server], [], [], 60)[0][0]
        data = source.recv(65536)
        if not data:
            return passed
        (server if source is client else client).sendall(data)
        passed += data


def test_https_is_tunnelled_unread_through_the_proxy(dshc, secure, authority):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        env = {
            "HTTPS_PROXY": f"http://127.0.0.1:{listener.getsockname()[1]}",
            "DEEPSEEK_BASE_URL": f"https://{REMOTE}",
            "SSL_CERT_FILE": str(authority / "ca.pem"),
        }
        child = dshc.start("run", "hi", env=env)
        with listener.accept()[0] as client:
            opening = client.recv(65536)
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(secure.server_address) as server:
                passed = tunnel(client, server)
    dshc.finish(child, 0)
    assert opening.startswith(f"CONNECT {REMOTE}:443 ".encode()) and len(secure.requests) == 1
    assert KEY.encode() not in opening + passed


def test_no_proxy_is_honoured(dshc, proxy):
    env = {"http_proxy": proxy.url, "NO_PROXY": "other.example, .test"}
    assert "cannot reach" in dshc("run", "hi", env=env, code=1).stderr
    assert not proxy.connections


def test_a_proxys_password_stays_out_of_errors(dshc, proxy):
    shown = dshc("run", "hi", env={"http_proxy": "http://me:hunter2@127.0.0.1:x"}, code=1).stderr
    assert "proxy" in shown and "hunter2" not in shown


@pytest.mark.parametrize("host", ["127.0.0.1", "LocalHost"])
def test_loopback_is_always_direct(dshc, model, host):
    model.play("ok")
    with ModelServer() as unused:
        url = model.url.replace("127.0.0.1", host)
        dshc("run", "hi", env={"http_proxy": unused.url, "DEEPSEEK_BASE_URL": url})
    assert not unused.connections


@pytest.mark.parametrize(
    "url, words",
    [
        (f"http://{REMOTE}", "not encrypted"),
        ("model.invalid", "https://HOST"),
        ("ftp://model.invalid", "https://HOST"),
        ("https://me:hunter2@model.invalid", "no user"),
    ],
)
def test_a_bad_base_url_is_refused(dshc, model, url, words):
    shown = dshc("run", "hi", env={"DEEPSEEK_BASE_URL": url}, code=2).stderr
    assert "DEEPSEEK_BASE_URL" in shown and words in shown and "hunter2" not in shown


def test_an_interrupt_ends_a_handshake_that_hangs(dshc, model):
    dshc.patch({"id": "http", "set": {"connect_timeout_ms": 3_600_000}})
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        url = f"https://127.0.0.1:{silent.getsockname()[1]}"
        child = dshc.start("run", "hi", env={"DEEPSEEK_BASE_URL": url})
        with silent.accept()[0]:
            child.send_signal(signal.SIGINT)
            dshc.finish(child, 130)
