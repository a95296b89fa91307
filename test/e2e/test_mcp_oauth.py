"""OAuth beyond the conformance suite: renewal, masking, logout, the browser, where secrets go."""

import json
import os
import socket
import subprocess
import threading
import urllib.error
import urllib.parse
import urllib.request

import pytest
from harness import SOURCE, wait_for
from json_server import Answer, JsonServer
from mcp_server import McpServer, text


class Issuer(JsonServer):
    """Each refresh token works once."""

    issued = 0

    def route(self, request):
        if request.path == "/.well-known/oauth-authorization-server":
            kinds = ["authorization", "token", "registration", "revocation"]
            return {"issuer": self.url, **{f"{k}_endpoint": f"{self.url}/{k}" for k in kinds}}
        if request.path != "/token":
            return {"client_id": "registered"}
        if request.body.get("refresh_token", self.token("refresh")) != self.token("refresh"):
            return Answer(400, {"error": "invalid_grant"})
        self.issued += 1
        return {f"{kind}_token": self.token(kind) for kind in ("access", "refresh")}

    def token(self, kind):
        return f"made-up-{kind}-token-{self.issued}"


class Protected(McpServer):
    def __init__(self, issuer):
        super().__init__(t={"type": "object"})
        self.issuer, self.named, self.expired = issuer, issuer.url, set()

    def route(self, request):
        token = self.issuer.token("access")
        if request.path.startswith("/.well-known/"):
            return {"resource": self.url + "/mcp", "authorization_servers": [self.named]}
        if request.headers.get("authorization") != f"Bearer {token}" or token in self.expired:
            return Answer(401, headers={"WWW-Authenticate": 'Bearer scope="read"'})
        return super().route(request)

    def expire(self):
        self.expired.add(self.issuer.token("access"))


@pytest.fixture
def server(dshc):
    with Issuer() as issuer, Protected(issuer) as protected:
        protected.add_to(dshc)
        yield protected


def log_in(dshc, code=0, **outcome):
    """Plays the browser, and returns what it was sent to and what dshc then said."""
    child = dshc.start("mcp", "login", "web")
    child.stderr.readline()
    page = child.stderr.readline().strip()
    asked = dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(page).query))
    with pytest.raises(urllib.error.HTTPError):
        urllib.request.urlopen(f"{asked['redirect_uri']}?code=stale&state=other")
    back = urllib.parse.urlencode({"state": asked["state"], **(outcome or {"code": "c"})})
    urllib.request.urlopen(f"{asked['redirect_uri']}?{back}").read()
    return page, dshc.finish(child, code)


def test_from_login_through_renewal_to_logout(dshc, server):
    issuer = server.issuer
    assert "dshc mcp login web" in dshc.call("mcp__web__t", {}, code=1)["error"]["message"]
    assert "web: needs login" in dshc("mcp", "list").stdout
    assert "access_denied" in log_in(dshc, code=1, error="access_denied")[1].stderr
    assert "which has 1 tool." in log_in(dshc)[1].stdout

    server.expire()
    server.on_call = lambda _: {"content": [text(issuer.token("access") + issuer.token("refresh"))]}
    racers = [dshc.start("call", "mcp__web__t", "{}") for _ in range(3)]
    said = "".join(dshc.finish(racer).stdout for racer in racers)
    assert said.count("[REDACTED:MCP_OAUTH_WEB_") == 6 and "made-up" not in said
    assert issuer.issued == 2

    assert "Logged out" in dshc("mcp", "logout", "web").stdout
    assert issuer.requests[-1].body["token"] == issuer.token("refresh")
    assert not any(
        b"made-up" in path.read_bytes() for path in dshc.home.iterdir() if path.is_file()
    )
    assert "not logged in" in dshc("mcp", "logout", "web").stdout


def test_an_issuer_that_is_down_costs_no_login_but_a_refused_renewal_does(dshc, server):
    log_in(dshc)
    server.expire()
    server.issuer.plan("/token", Answer(503))
    assert "cannot renew" in dshc.call("mcp__web__t", {}, code=1)["error"]["message"]
    dshc.call("mcp__web__t", {}, code=0)
    server.issuer.issued += 1
    assert "dshc mcp login web" in dshc.call("mcp__web__t", {}, code=1)["error"]["message"]


@pytest.mark.parametrize("status", [200, 403])
def test_a_proxys_page_costs_no_login(dshc, server, status):
    log_in(dshc)
    server.expire()
    server.issuer.plan("/token", Answer(status, b"<html>Blocked</html>"))
    assert "cannot renew" in dshc.call("mcp__web__t", {}, code=1)["error"]["message"]
    dshc.call("mcp__web__t", {}, code=0)


def test_a_slow_renewal_does_not_undo_a_new_login(dshc, server):
    log_in(dshc)
    server.expire()
    answer, renewing, logged_in = server.issuer.answer, threading.Event(), threading.Event()

    def hold_renewal(request):
        if "refresh_token" in (request.body or {}):
            renewing.set()
            logged_in.wait(2)  # in vain, if the login waits for its turn
        return answer(request)

    server.issuer.answer = hold_renewal
    racer = dshc.start("call", "mcp__web__t", "{}")
    wait_for(renewing.is_set)
    log_in(dshc)
    logged_in.set()
    dshc.finish(racer, None)
    dshc.call("mcp__web__t", {}, code=0)


def test_no_secret_follows_a_server_to_another_origin(dshc, server):
    log_in(dshc)
    with Issuer() as other, McpServer(t={"type": "object"}) as moved:
        server.named = other.url
        server.expire()
        dshc.call("mcp__web__t", {}, code=0)

        dshc.env["SECRET"] = "made-up-client-secret"
        oauth = {"client_id": "mine", "client_secret_ref": "SECRET", "issuer": server.issuer.url}
        dshc.patch({"id": "web", "set": {"oauth": oauth}})
        assert log_in(dshc)[0].startswith(server.issuer.url) and not other.requests

        dshc.patch({"id": "web", "set": {"url": moved.url + "/mcp"}})
        dshc.call("mcp__web__t", {}, code=0)
        assert "made-up" not in json.dumps([request.headers for request in moved.requests])
    dshc.patch({"id": "web", "set": {"oauth": {"client_id": "a", "client_secret_ref": "SECRET"}}})
    assert "'issuer'" in dshc("mcp", "list", code=2).stderr


def test_a_login_leads_only_to_web_pages(dshc, server):
    server.issuer.plan(
        "well-known", {"issuer": server.issuer.url, "authorization_endpoint": "file:///x"}
    )
    assert "'file:///x', which is no HTTPS" in dshc("mcp", "login", "web", code=1).stderr


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def test_each_login_to_the_sdks_example_gets_its_browser(dshc):
    def is_up(port):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", int(port))) == 0

    ports = {"MCP_PORT": free_port(), "MCP_AUTH_PORT": free_port()}
    config = {"url": f"http://localhost:{ports['MCP_PORT']}/mcp", "risk": "read"}
    dshc.patch({"insert": [{"id": "web", "name": "mcp-client", "config": config}]})
    dshc.write("browser", '#!/bin/sh\nexec curl -sL "$1"\n').chmod(0o755)
    dshc.env["BROWSER"] = str(dshc.space / "browser")
    argv = ["node", SOURCE / "test/mcp/oauth-example.mjs", "--oauth", "--oauth-strict"]
    with subprocess.Popen(argv, env={**os.environ, **ports}, stdout=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: all(map(is_up, ports.values())))
            for _ in range(15):  # the browser is lost if it is slower to start than we are
                assert "Logged in" in dshc("mcp", "login", "web").stdout
            assert dshc.call("mcp__web__greet", {"name": "Ada"})["value"]["text"] == "Hello, Ada!"
        finally:
            server.kill()
