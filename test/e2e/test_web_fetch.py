"""web_fetch, against a server on loopback and one in a network that has no way out."""

import gzip
import json

import pytest
from json_server import Answer, JsonServer
from test_proxy import island, shared_island  # noqa: F401

TOKEN = "ghp_" + "k3VqT8xWm2RzL9pYc4NbH7dJs5FgA1eUo6Xi"
HTML = """<!doctype html><title>Guide</title><style>p {}</style><script>let a = "<p></p>"</script>
<h2>Set <code>up</code></h2><p hidden>unseen<p>Caf&eacute; <b>now</b>, see <a href=../b?x=1>more</a>
<ol start=3><li>one<ul><li>two</ul><li>three</ol><pre>if a &lt; b:
    go()</pre><table><tr><th>K<th>V<tr><td>a|b<td><img src=i.png alt=plan></table>"""
MARKDOWN = """Guide

## Set `up`

Café **now**, see [more](URL/b?x=1)

3. one
   - two
4. three

```
if a < b:
    go()
```

| K | V |
| --- | --- |
| a\\|b | [plan](URL/docs/i.png) |"""


class Site(JsonServer):
    def __init__(self):
        super().__init__()
        self.host = f"localhost:{self.server_address[1]}"
        self.pages = {}

    def route(self, request):
        return self.pages.get(request.path, Answer(404, b"no such page"))

    def add(self, path, body, kind="text/plain", **headers):
        body = body.encode() if isinstance(body, str) else body
        self.pages[path] = Answer(200, body, {"Content-Type": kind, **headers})


@pytest.fixture
def web():
    with Site() as site:
        yield site


def fetch(dshc, url, *hosts, **more):
    return dshc.call("web_fetch", {"url": url, **more}, *(f"--allow-host={h}" for h in hosts))


def get(dshc, web, path, **more):
    return fetch(dshc, f"http://{web.host}{path}", web.host, **more)


def test_a_page_reads_as_markdown(dshc, web):
    web.add("/docs/a", HTML, "text/html")
    content = get(dshc, web, "/docs/a#top")["value"]["content"]
    assert content == MARKDOWN.replace("URL", f"http://{web.host}")
    assert get(dshc, web, "/missing")["value"]["status"] == 404


@pytest.mark.parametrize(
    "body, kind",
    [
        ("<p>日本".encode("shift_jis"), 'text/html; Charset="Shift_JIS"'),
        ("<meta charset=shift_jis><p>日本".encode("shift_jis"), "text/html"),
        ("<p>日本".encode("utf-16"), "text/html"),
        ("<div>" * 5000 + "日本", "text/html"),
        ("日本".encode("gbk"), "text/plain; charset=gbk"),
    ],
    ids=["header", "meta", "bom", "deep", "plain"],
)
def test_other_encodings_and_deep_pages_are_read(dshc, web, body, kind):
    web.add("/", body, kind)
    assert get(dshc, web, "")["value"]["content"] == "日本"


def test_a_long_text_comes_in_pages_and_no_secret_with_it(dshc, web):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    text = "é" * 20470 + f" {TOKEN} " + "line\n" * 9000
    web.add("/", text)
    pages = [get(dshc, web, "/")["value"]]
    while "next_offset" in pages[-1]:
        pages.append(get(dshc, web, "/", offset=pages[-1]["next_offset"])["value"])
    assert "".join(p["content"] for p in pages) == text.replace(TOKEN, "[REDACTED:github-token]")
    assert get(dshc, web, f"/?key={TOKEN}")["error"]["code"] == "denied"
    assert len(pages) == len(web.requests) == 3


def test_what_is_too_large_or_not_text_is_refused(dshc, web):
    web.add("/bomb", gzip.compress(b"a" * (11 << 20)), **{"Content-Encoding": "gzip"})
    web.add("/zip", b"PK\3\4\0\0", "application/zip")
    assert get(dshc, web, "/bomb")["error"]["code"] == "too_large"
    assert get(dshc, web, "/zip")["error"]["code"] == "not_text"


def test_a_host_needs_a_grant_that_no_flag_stands_in_for(dshc, web):
    url = f"http://{web.host}/"
    assert "error" in dshc.call("web_fetch", {"url": url}, "--yes")
    for odd in "http://localhost/", f"http://a:b@{web.host}/", f"ftp://{web.host}/", "file:///a":
        assert "error" in fetch(dshc, odd, web.host)
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc.patch({"id": "enterprise-policy", "set": {"denied_resources": ["net:host:localhost"]}})
    assert fetch(dshc, url, web.host)["error"]["code"] == "denied" and not web.requests


def test_each_redirect_is_held_against_the_grants(dshc, web):
    with Site() as other:
        other.add("/a%20b", "arrived")
        web.pages["/1"] = Answer(301, headers={"Location": "2"})
        web.pages["/2"] = Answer(302, headers={"Location": f"http://{other.host}/a b"})
        web.pages["/loop"] = Answer(302, headers={"Location": "/loop"})
        web.pages["/address"] = Answer(302, headers={"Location": other.url.replace(".1:", ".2:")})
        assert f"fetch http://{other.host}/a%20b" in get(dshc, web, "/1")["error"]["message"]
        assert "10 times" in get(dshc, web, "/loop")["error"]["message"]
        assert "loopback" in get(dshc, web, "/address")["error"]["message"] and not other.requests
        value = fetch(dshc, f"http://{web.host}/1", web.host, other.host)["value"]
        assert value["content"] == "arrived"


def test_a_name_that_leads_to_loopback_is_refused(dshc, island):  # noqa: F811
    dshc.env["SSL_CERT_FILE"] = str(island.folder / "ca.pem")
    value = fetch(dshc, "A.cdn.test/x?y", "*.cdn.test")["value"]
    assert json.loads(value["content"])["target"] == "/x?y"
    assert value["url"] == "https://a.cdn.test/x?y" and len(island.seen()) == 1
    error = fetch(dshc, "http://inner.cdn.test/", "*.cdn.test")["error"]
    assert "leads to a loopback" in error["message"] and not island.seen()
