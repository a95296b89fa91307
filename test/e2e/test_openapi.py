"""connector-openapi: what it sends, what it refuses, and how it is governed."""

import pytest
from harness import SOURCE
from json_server import Answer, JsonServer

TOKEN = "made-up-token-1234"
TEXT = {"type": "string"}
LIST = {"type": "array", "items": TEXT}


class Service(JsonServer):
    def route(self, request):
        return {"id": 12345678901234567890}


@pytest.fixture
def service(dshc):
    dshc.env.update(TRACKER_TOKEN=TOKEN, DSHC_PROFILE="enterprise")
    with Service() as server:
        yield server


@pytest.fixture
def tracker(dshc, service):
    """The example, with one project in scope."""
    example = SOURCE / "examples/openapi"
    dshc.write(
        "~/tracker.yml",
        b"\xef\xbb\xbf" + (example / "tracker.yml").read_bytes().replace(b"\n", b"\r\n"),
    )
    dshc.write("~/patch.yml", (example / "layer.yml").read_text())
    dshc.patch(
        {"id": "tracker", "set": {"base_url": service.url}},
        {"id": "enterprise-policy", "set": {"allowed_resources": ["tracker:project:web*"]}},
        {"id": "enterprise-policy", "set": {"external_writes": "allow"}},
    )
    return service


def offer(dshc, service, operation, path="/x", method="post", entry=None, **root):
    """One operation, as the tool api_op."""
    paths = {path: {method: {"operationId": "op", **operation}}}
    dshc.write("~/api.json", {"openapi": "3.1.0", "paths": paths, **root})
    operations = {"op": {"risk": "read", **(entry or {})}}
    config = {
        "file": "api.json",
        "base_url": service.url,
        "token_ref": "TRACKER_TOKEN",
        "operations": operations,
    }
    dshc.patch({"insert": [{"id": "api", "name": "connector-openapi", "config": config}]})


def parameter(place, name, schema=TEXT, **more):
    return {"in": place, "name": name, "schema": schema, **more}


def body(schema, kind="application/json"):
    return {"requestBody": {"content": {kind: {"schema": schema}}}}


def test_only_listed_operations_are_offered_and_each_is_governed(dshc, tracker):
    tools = {
        t["name"]: t["risk"] for t in dshc.json("plugin", "tools")["tools"] if t["row"] == "tracker"
    }
    assert tools == {"tracker_list_issues": "read", "tracker_create_issue": "write"}
    new = {"project": "web", "body": {"title": "Hi"}}
    assert dshc.call("tracker_create_issue", new)["error"]["code"] == "approval_unavailable"
    assert dshc.call("tracker_list_issues", {"project": "hr"})["error"]["code"] == "denied"
    key = {"project": "web", "body": {"title": "AKIA" + "Q7RZ4XW2LM9TB5KD"}}
    assert not dshc.call("tracker_create_issue", key, "--yes")["ok"]
    assert not tracker.requests
    made = dshc.call("tracker_create_issue", new, "--yes")["value"]
    assert made == {"status": 200, "body": {"id": 12345678901234567890}}
    (sent,) = tracker.requests
    assert (sent.method, sent.target, sent.body) == (
        "POST",
        "/projects/web/issues",
        {"title": "Hi"},
    )
    assert sent.headers["authorization"] == f"Bearer {TOKEN}"
    assert "tracker:project:web" in dshc("audit", "show").stdout


def test_values_stay_data(dshc, tracker):
    dshc.call("tracker_list_issues", {"project": "web/a?b#c%2F{x} é"}, code=0)
    assert tracker.requests.pop().target == "/projects/web%2Fa%3Fb%23c%252F%7Bx%7D%20%C3%A9/issues"
    for wrong in {"project": "web/../hr"}, {"project": "web\\.."}, {"project": "web", "sudo": "1"}:
        assert dshc.call("tracker_list_issues", wrong)["error"]["code"] == "invalid_arguments"
    assert not tracker.requests


def test_a_refusal_is_quoted_without_the_token_and_a_write_is_not_repeated(dshc, tracker):
    tracker.plan(
        "GET", Answer(429, headers={"Retry-After": "0.01"}), Answer(400, {"why": f"no {TOKEN}"})
    )
    told = dshc.call("tracker_list_issues", {"project": "web"})["error"]["message"]
    assert '"why"' in told and TOKEN not in told and len(tracker.requests) == 2
    tracker.plan("POST", Answer(None))
    lost = dshc.call("tracker_create_issue", {"project": "web", "body": {"title": "a"}}, "--yes")
    assert lost["error"]["code"] == "outcome_unknown" and len(tracker.requests) == 3


def test_each_style_and_a_key_in_the_query(dshc, service):
    parameters = [
        parameter("path", "id", {"type": "integer"}),
        parameter("query", "id"),
        parameter("query", "tag", LIST),
        parameter("query", "csv", LIST, explode=False),
        parameter("query", "f", {"type": "object"}, style="deepObject"),
        parameter("query", "key", required=True),
        parameter("header", "If-Match"),
    ]
    schemes = {"securitySchemes": {"k": {"type": "apiKey", "in": "query", "name": "key"}}}
    offer(
        dshc,
        service,
        {"parameters": parameters, "security": [{"k": []}]},
        "/x/{id}.json",
        components=schemes,
    )
    args = {"id": 7.0, "query_id": "a&b=c", "tag": ["a", "b"], "csv": ["c", "d"], "f": {"g": 1}}
    dshc.call("api_op", {**args, "If-Match": "v1"}, code=0)
    (sent,) = service.requests
    assert sent.target == f"/x/7.json?id=a%26b%3Dc&tag=a&tag=b&csv=c,d&f%5Bg%5D=1&key={TOKEN}"
    assert sent.headers["if-match"] == "v1" and "authorization" not in sent.headers
    for wrong in {"csv": ["a,b"]}, {"If-Match": "a\r\nX: y"}, {"f": {"a][b": 1}}, {"key": "mine"}:
        assert dshc.call("api_op", {"id": 1, **wrong})["error"]["code"] == "invalid_arguments"


def test_a_resource_in_the_body_cannot_be_left_out_or_doubled(dshc, service):
    schema = {"properties": {"projects": LIST}, "additionalProperties": True}
    offer(dshc, service, body(schema), entry={"resources": ["t:project:{body.projects}"]})
    dshc.patch({"id": "enterprise-policy", "set": {"allowed_resources": ["t:project:web"]}})
    twin = {"projects": ["web"], "Projects": ["hr"]}
    for wrong in {}, {"projects": []}, {"projects": ["web", "hr"]}, twin:
        assert not dshc.call("api_op", {"body": wrong})["ok"]
    assert not dshc.call("api_op", {})["ok"] and not service.requests
    dshc.call("api_op", {"body": {"projects": ["web"]}}, code=0)


def test_composed_and_recursive_schemas(dshc, service):
    node = {"$ref": "#/components/schemas/Node"}
    shared = {
        "required": ["id", "name"],
        "properties": {"id": {"readOnly": True}, "name": {**TEXT, "nullable": True}, "next": node},
    }
    kinds = {"oneOf": [{"properties": {"a": {"default": 1}}}, {"properties": {"b": TEXT}}]}
    offer(dshc, service, body(node), components={"schemas": {"Node": {"allOf": [shared, kinds]}}})
    for right in {"name": None}, {"name": "x", "b": "y", "next": {"name": "z"}}:
        dshc.call("api_op", {"body": right}, code=0)
        assert service.requests.pop().body == right
    for wrong in {}, {"name": "x", "id": 1}, {"name": "x", "b": 2}:
        assert dshc.call("api_op", {"body": wrong})["error"]["code"] == "invalid_arguments"


@pytest.mark.parametrize(
    "operation, options, told",
    [
        (body({}, "multipart/form-data"), {}, "its body is multipart/form-data"),
        (body({"$ref": "other.json#/A"}), {}, "leads out of the file"),
        (body({"$ref": "#/a"}), {"a": {"$ref": "#/a"}}, "leads to itself"),
        ({"parameters": [parameter("cookie", "c")]}, {}, "'omit' can leave out"),
        ({"parameters": [parameter("query", "o", {"type": "object"})]}, {}, "deepObject"),
        ({"parameters": [parameter("path", "p", style="matrix")]}, {"path": "/{p}"}, "matrix"),
        ({"responses": {"200": {"content": {"image/png": {}}}}}, {}, "answers with image/png"),
        ({"security": [{"a": [], "b": []}]}, {}, "security scheme"),
        ({"operationId": "opp"}, {}, "did you mean 'opp'"),
        ({}, {"path": "/{id}"}, "no parameter describes {id}"),
        ({}, {"method": "delete"}, "cannot be 'read'"),
        ({}, {"entry": {"resources": ["a:b:{c}"]}}, "{c} names no argument"),
        ({}, {"entry": {"omit": ["c"]}}, "no parameter of it"),
        ({}, {"swagger": "2.0"}, "Swagger 2"),
    ],
)
def test_what_it_cannot_express_is_a_config_error(dshc, service, operation, options, told):
    offer(dshc, service, operation, **options)
    assert told in dshc("config", "check", code=2).stdout
