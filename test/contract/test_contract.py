"""The recorded requests, judged by Prism, by Atlassian's JQL parser and by the ADF schema.

Each judge is also shown something wrong, so that none can pass by judging nothing.
"""

import contextlib
import http.client
import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
from prism import prism

HERE = Path(__file__).parent
DESCRIPTIONS = Path(os.environ["DSHC_DESCRIPTIONS"])
RECORDS = [json.loads(line) for line in Path(os.environ["DSHC_RECORD"]).read_text().splitlines()]
CONTEXT = "/ex/site-1"

# Each description, with the deployment and the start of the paths that it covers.
APIS = {
    "jira-cloud-v3": (True, "/rest/api/3/"),
    "jira-dc-10.3": (False, "/rest/api/2/"),
    "confluence-cloud-v1": (True, "/wiki/rest/api/"),
    "confluence-cloud-v2": (True, "/wiki/api/v2/"),
    "confluence-dc-10.0": (False, "/rest/api/"),
}
WRONG = {
    "jira-cloud-v3": ("POST", "/rest/api/3/search/jql", {"jql": "a = 1", "startAt": 0}),
    "jira-dc-10.3": ("POST", "/rest/api/2/issue/1/comment", {"body": {"type": "doc"}}),
    "confluence-cloud-v1": ("GET", "/wiki/rest/api/search?limit=1", None),
    "confluence-cloud-v2": ("PUT", "/wiki/api/v2/pages/1", {"id": "1", "title": "x"}),
    "confluence-dc-10.0": ("GET", "/rest/api/pages", None),
}


def api_of(record):
    path = record["path"].removeprefix(CONTEXT)
    (api, *_) = [
        name
        for name, (cloud, start) in APIS.items()
        if cloud == record["cloud"] and path.startswith(start)
    ]
    return api


def objection(port, method, target, body):
    """What Prism holds against a request, or None. Its own answers need not be valid."""
    headers = {"Authorization": "Basic YTpi", "Content-Type": "application/json"}
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as client:
        client.request(method, target, None if body is None else json.dumps(body), headers)
        response = client.getresponse()
        violations = response.getheader("sl-violations", "")
        if response.status >= 400 or '"location":["request"' in violations:
            return response.status, violations, response.read()
    return None


def unknown_parameters(description, record):
    """Prism lets these pass."""
    known = set()
    for template, operations in description["paths"].items():
        if re.fullmatch(CONTEXT + re.sub(r"{.*?}", "[^/]+", template), record["path"]):
            operation = operations.get(record["method"].lower(), {})
            known |= {parameter["name"] for parameter in operation.get("parameters", [])}
    return set(record["query"]) - known


@pytest.mark.parametrize("api", APIS)
def test_every_request_matches_its_description(api):
    description = json.loads((DESCRIPTIONS / f"{api}.json").read_text())
    records = {
        json.dumps([record["method"], record["target"], record["body"]]): record
        for record in RECORDS
        if api_of(record) == api
    }
    assert records
    with prism(DESCRIPTIONS / f"{api}.json") as port:
        assert objection(port, *WRONG[api])
        for shown, record in records.items():
            target = record["target"].removeprefix(CONTEXT)
            assert not objection(port, record["method"], target, record["body"]), shown
            assert not unknown_parameters(description, record), shown
    print(f" {api}: {len(records)} different requests")


def parse_jql(queries):
    command = ["node", HERE / "parse-jql.js"]
    return json.loads(subprocess.check_output(command, input=json.dumps(queries).encode()))


def is_scoped(clause):
    if clause["clauseType"] == "compound":
        return clause["operator"]["value"] == "and" and is_scoped(clause["clauses"][0])
    return (
        clause["clauseType"] == "terminal"
        and (clause["field"]["value"], clause["operator"]["value"]) == ("project", "in")
        and [each["value"] for each in clause["operand"]["values"]] == ["ENG"]
    )


def test_every_query_is_inside_the_scope_or_no_query_at_all():
    queries = sorted({r["body"]["jql"] for r in RECORDS if "jql" in (r["body"] or {})})
    escaped, *trees = parse_jql(['project in ("ENG") AND (a = 1) OR (b = 2)', *queries])
    assert not is_scoped(escaped)
    for query, tree in zip(queries, trees):
        # Only a caller's own conditions, which are in parentheses, may fail to parse.
        assert is_scoped(tree) if tree else " AND (" in query, query
    parsed = sum(tree is not None for tree in trees)
    assert parsed >= 20
    print(f" JQL: {len(queries)} queries, of which {parsed} parse")


def rich_texts(record):
    body = record["body"] or {}
    fields = body.get("fields") if isinstance(body.get("fields"), dict) else {}
    found = body.get("body"), fields.get("description"), fields.get("customfield_2")
    return [text for text in found if text is not None]


def test_every_document_matches_the_schema():
    schema = json.loads((DESCRIPTIONS / "adf-v1-full.schema.json").read_text())
    validator = jsonschema.Draft4Validator(schema)
    empty_text = [{"type": "paragraph", "content": [{"type": "text", "text": ""}]}]
    assert not validator.is_valid({"type": "doc", "version": 1, "content": empty_text})
    documents = [d for r in RECORDS if api_of(r) == "jira-cloud-v3" for d in rich_texts(r)]
    assert len(documents) >= 25
    for document in documents:
        assert validator.is_valid(document), json.dumps(document)
    print(f" ADF: {len(documents)} documents")
