"""knowledge_search and its three sources."""

import pytest
from atlassian_server import value
from json_server import Answer, JsonServer

TOKEN = "made-up-graph-52c9e1d07b"
SECRET = "AKIA" + "Q7MX2KD94TPB6WZ3"


class Graph(JsonServer):
    paths = [
        "sites/HR/Docs/Pay.docx",
        "personal/someone/Notes.docx",
        ":w:/s/HR/shared-link",
        "teams/Eng/Other.docx",
        "sites/Eng/Docs/Deploy%20plan.docx",
    ]

    def route(self, request):
        assert (request.method, request.path) == ("POST", "/v1.0/search/query")
        if request.headers["authorization"] != f"Bearer {TOKEN}":
            return Answer(401)
        start = request.body["requests"][0]["from"]
        hits = [
            {
                "summary": "<c0>Deploy</c0> A &amp; B<ddd/>",
                "resource": {
                    "webUrl": f"https://tenant.example.test/{path}",
                    "lastModifiedDateTime": "2026-03-04T05:06:07Z",
                },
            }
            for path in self.paths[start : start + 3]
        ]
        more = start + 3 < len(self.paths)
        return {"value": [{"hitsContainers": [{"hits": hits, "moreResultsAvailable": more}]}]}


@pytest.fixture(autouse=True)
def profile(dshc):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc.patch({"include": "knowledge"})


@pytest.fixture
def graph(dshc):
    with Graph() as server:
        config = {"base_url": server.url + "/v1.0", "region": "EUR"}
        dshc.env["GRAPH_ACCESS_TOKEN"] = TOKEN
        dshc.patch(
            {"id": "knowledge-sharepoint", "disabled": False, "config": config},
            {"id": "enterprise-policy", "set": {"allowed_resources": ["sharepoint:site:Eng"]}},
        )
        yield server


def titles(dshc, query, **arguments):
    results = value(dshc, "knowledge_search", query=query, **arguments)["results"]
    return [result["title"] for result in results]


def test_sources_take_turns_in_one_shape_and_within_scope(dshc, graph):
    for name in "a", "b":
        dshc.write(f"docs/{name}.md", "How to deploy.")
    found = value(dshc, "knowledge_search", query="deploy")
    assert [(r["source"], r["title"], "sample_data" in r) for r in found["results"]] == [
        ("docs", "a", False),
        ("files", "Deploy plan.docx", False),
        ("wiki", "Deployment runbook", True),
        ("docs", "b", False),
    ]
    assert found["results"][1] == {
        "source": "files",
        "title": "Deploy plan.docx",
        "excerpt": "Deploy A & B …",
        "location": "https://tenant.example.test/sites/Eng/Docs/Deploy%20plan.docx",
        "updated": "2026-03-04",
    }
    assert "sharepoint:site:Eng" in (dshc.home / "audit/audit.jsonl").read_text()
    assert titles(dshc, "deploy", limit=2) == ["a", "Deploy plan.docx"]


def test_confluence_is_a_source(dshc, site):
    assert titles(dshc, "roll back", source="wiki") == ["Runbook"]
    assert site.queries()[0] == 'space in ("ENG") AND type = page AND text ~ "roll back"'


def test_words_stay_words(dshc, graph):
    graph.plan("POST", Answer(429, headers={"Retry-After": "0.01"}))
    titles(dshc, 'a" OR path:*x” NOT', source="files")
    (request,) = graph.requests[1].body["requests"]
    assert request["query"]["queryString"] == '"a" "OR" "path: x " "NOT"'
    assert request["region"] == "EUR"


def test_a_failing_source_is_named_and_only_the_user_hears_why(dshc, graph):
    dshc.env["GRAPH_ACCESS_TOKEN"] = "expired"
    done = dshc("call", "knowledge_search", '{"query": "deploy"}')
    assert '"unavailable":["files"]' in done.stdout and "runbook" in done.stdout
    assert "Microsoft Graph" in done.stderr and "Graph" not in done.stdout
    only = dshc.call("knowledge_search", {"query": "deploy", "source": "files"})
    assert only["error"]["code"] == "unavailable"
    wrong = dshc.call("knowledge_search", {"query": "deploy", "source": "wikki"})
    assert "'wiki'" in wrong["error"]["message"]


def test_a_folder_is_ranked_and_read_as_files_are_saved(dshc):
    dshc.write("docs/once.md", "filler " * 200 + "Übersicht of the cache.")
    dshc.write("docs/deep/Cache.TXT", "\ufeffÜBERSICHT\r\n\r\nshort\r\n")
    dshc.write("docs/latin.md", "caf\xe9 cache cache ".encode("latin-1") + "übersicht".encode())
    for name, text in ("partial.md", "cache"), ("a.bin", "übersicht cache"):
        dshc.write(f"docs/{name}", text)
    dshc.write("docs/.hidden/a.md", "übersicht cache")
    results = value(dshc, "knowledge_search", query="übersicht cache", source="docs")["results"]
    assert [result["title"] for result in results] == ["Cache", "latin", "once"]
    assert results[0]["excerpt"] == "ÜBERSICHT short"
    assert results[2]["excerpt"].endswith("Übersicht of the cache.")


def test_a_folder_shows_nothing_that_a_file_tool_would_not(dshc):
    outside = dshc.write(dshc.root / "outside/secret.md", "needle")
    for name in "open", "closed", "denied":
        dshc.write(f"docs/{name}.md", f"needle {'x' * 380} {SECRET}")
    (dshc.space / "docs/link.md").symlink_to(outside)
    (dshc.space / "docs/folder").symlink_to(outside.parent)
    dshc.patch(
        {"id": "spaces", "config": {"deny_read": ["docs/closed.md"]}},
        {"id": "enterprise-policy", "set": {"denied_resources": ["file:*/denied.md"]}},
    )
    (result,) = value(dshc, "knowledge_search", query="needle", source="docs")["results"]
    assert result["title"] == "open" and "AKIA" not in result["excerpt"]
    assert titles(dshc, SECRET[:9], source="docs") == []

    dshc.patch({"id": "knowledge-folder", "config": {"path": "docs/folder"}})
    assert not dshc.call("knowledge_search", {"query": "needle", "source": "docs"})["ok"]
    dshc.patch({"id": "knowledge-folder", "config": {"path": str(outside.parent)}})
    assert titles(dshc, "needle", source="docs") == ["secret"]


def test_a_token_in_the_environment_is_masked_before_its_first_use(dshc, graph):
    dshc.write("notes.txt", f"it is {TOKEN}")
    said = str(dshc.call("read_file", {"path": "notes.txt"}, code=0))
    assert "[REDACTED:GRAPH_ACCESS_TOKEN]" in said and not graph.requests
