"""The connector's config, its handling of a site that misbehaves, and its sample site."""

import json
import signal
import threading

import pytest
from atlassian_server import TOKEN, cloud_only, failure, results_of, value
from harness import wait_for
from json_server import Answer
from model_server import call

COMMENT = dict(issue_key="ENG-1", body="x")
BUSY = Answer(429, headers={"Retry-After": "0.01"})


@pytest.mark.parametrize(
    "jira, cause",
    [
        ({"base_url": "http://jira.example.test"}, "use https"),
        ({"base_url": "https://user:word@jira.example.test"}, "no user"),
        ({"base_url": "jira.example.test"}, "jira.base_url"),
        ({"base_url": "https://jira.example.test", "deployment": "server"}, "data_center"),
        ({"base_url": "https://jira.example.test", "token_ref": TOKEN}, "must match"),
        ({}, "base_url"),
    ],
)
def test_bad_config_stops_the_start(dshc, jira, cause):
    dshc.patch({"id": "enterprise-atlassian", "config": {"jira": jira}})
    message = dshc("--profile", "enterprise", "call", "echo", '{"text": ""}', code=2).stderr
    assert cause in message and TOKEN not in message


@cloud_only
def test_a_real_site_is_never_mixed_with_sample_data(dshc, site):
    jira = {"base_url": site.url + "/ex/site-1", "browse_url": "https://site.example.test"}
    dshc.patch({"id": "enterprise-atlassian", "config": {"jira": jira}})
    assert failure(dshc, "confluence_search")["code"] == "unknown_tool"
    issue = value(dshc, "jira_issue_get", issue_key="ENG-1")
    assert issue["url"] == "https://site.example.test/browse/ENG-1"


@cloud_only
def test_a_token_is_resolved_for_each_call(dshc, site, model):
    del dshc.env["ATLASSIAN_API_TOKEN"]
    search = call("jira_search")

    def after_storing(token):
        return lambda _: dshc("auth", "set", "ATLASSIAN_API_TOKEN", input=token) and search

    model.play(search, after_storing("expired-0123456789"), after_storing(TOKEN), "done")
    dshc("run", "go")
    missing, expired, fresh = model.results()
    assert "no key named" in missing and "did not accept" in expired and "ENG-1" in fresh


def test_doctor_signs_in(dshc, site):
    assert "Confluence is signed in as Robot" in dshc("check", "atlassian").stdout
    assert "did not accept" in dshc("check", "atlassian", env={"ATLASSIAN_API_TOKEN": "x"}).stdout


@cloud_only
@pytest.mark.parametrize(
    "answer, code",
    [
        (Answer(200, {"issues": []}, {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}), "auth"),
        (Answer(302, headers={"Location": "/login"}), "bad_endpoint"),
        (Answer(200, b"<html>internal-detail</html>"), "bad_endpoint"),
        (Answer(200, {}), "bad_endpoint"),
        (Answer(403, {"errorMessages": ["internal-detail"]}), "forbidden"),
        (Answer(500, {"errorMessages": ["internal-detail"]}), "server_error"),
        (Answer(429, headers={"Retry-After": "3600"}), "rate_limit"),
        (Answer(200, b" " * 9_000_000), "too_large"),
    ],
)
def test_a_refusal_is_named_and_not_quoted(dshc, site, answer, code):
    site.plan("search", answer)
    assert failure(dshc, "jira_search")["code"] == code
    assert len(site.requests) == 1


@cloud_only
def test_field_errors_reach_the_model_bounded_and_redacted(dshc, site):
    errors = {"priority": "No such priority.", "long": "x" * 290 + TOKEN + "y" * 9000}
    site.plan(
        "PUT", Answer(400, {"errorMessages": [], "errors": errors, "trace": "internal-detail"})
    )
    message = failure(dshc, "jira_issue_update", issue_key="ENG-1", priority="Odd")["message"]
    assert "priority: No such priority." in message
    assert len(message) < 500 and TOKEN[:6] not in message


@cloud_only
def test_a_read_is_repeated_and_a_write_only_after_429(dshc, site):
    site.plan("search", BUSY, Answer(503, headers={"Retry-After": "0.01"}), Answer(None))
    assert value(dshc, "jira_search")["issues"]
    site.plan("POST", BUSY, BUSY)
    value(dshc, "jira_issue_comment", **COMMENT)
    assert len(site.issue("ENG-1")["comments"]) == 1
    site.plan("POST", *[BUSY] * 4)
    assert failure(dshc, "jira_issue_comment", **COMMENT)["code"] == "rate_limit"
    for answer in Answer(503, headers={"Retry-After": "0.01"}), Answer(None), Answer(201, b"<p>"):
        before = len(site.writes())
        site.plan("POST", answer)
        assert failure(dshc, "jira_issue_comment", **COMMENT)["code"] == "outcome_unknown"
        assert len(site.writes()) == before + 1


@cloud_only
def test_a_token_that_repeats_ends_the_paging(dshc, site):
    site.plan("search", *[Answer(200, {"issues": [], "nextPageToken": "at-0"})] * 2)
    assert value(dshc, "jira_search")["issues"] == [] and len(site.requests) == 2


@cloud_only
@pytest.mark.parametrize("waiting", ["to retry", "for the answer"])
def test_a_wait_can_be_interrupted(dshc, site, waiting):
    release = threading.Event()
    later = Answer(429, headers={"Retry-After": "59"})
    site.plan("POST", later if waiting == "to retry" else lambda: release.wait() and later)
    child = dshc.start("call", "jira_issue_comment", json.dumps(COMMENT), "--yes")
    wait_for(site.writes)
    child.send_signal(signal.SIGINT)
    try:
        output = dshc.finish(child, 130).stdout
    finally:
        release.set()
    assert len(site.writes()) == 1
    assert waiting == "to retry" or "may have been made" in output


def test_every_tool_works_on_the_sample_site_and_says_so(dshc, model):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    dshc.patch({"id": "enterprise-policy", "set": {"external_writes": "allow"}})
    new = {"project_key": "ENG", "summary": "Cache", "description": "**a**", "parent_key": "ENG-42"}
    edit = {"page_id": "1001", "version": 3, "old_text": "ten", "new_text": "five"}
    link = {"issue_key": "ENG-44", "relation": "blocks", "target_key": "ENG-43"}
    steps = [
        ("jira_project_list", {}, '"projects":[{"key":"ENG","name":"Engineering"}]'),
        ("jira_project_list", {"project_key": "ENG", "issue_type": "Bug"}, "Medium"),
        ("jira_issue_review", {"issue_key": "ENG-42"}, '"passed":true'),
        ("jira_issue_get", {"issue_key": "ENG-42"}, '"links":[]'),
        ("jira_issue_create", new, "ENG-44"),
        (
            "jira_issue_update",
            {"issue_key": "ENG-44", "add_labels": ["x"], "assignee": "me"},
            "url",
        ),
        ("jira_issue_comment", {"issue_key": "ENG-44", "body": "hello"}, "comment_id"),
        ("jira_issue_transition", {"issue_key": "ENG-44", "to": "Done"}, "Done"),
        ("jira_issue_link", link, "blocks"),
        ("jira_issue_get", {"issue_key": "ENG-44"}, '"body":"hello"'),
        ("jira_search", {"jql": "labels = x AND (status = Done OR key = a)"}, '[{"key":"ENG-44"'),
        ("jira_search", {"jql": "assignee is EMPTY", "text": "slow"}, '[{"key":"ENG-43"'),
        ("confluence_search", {"query": "signed links"}, '[{"id":"1002"'),
        ("confluence_page_edit", edit, '"version":4'),
        ("confluence_comment", {"page_id": "1001", "body": "seen"}, "comment_id"),
        ("confluence_page_get", {"page_id": "1001", "comments": 5}, "wait five minutes.\n3."),
        ("confluence_page_create", {"space_key": "ENG", "title": "New", "body": "x"}, "url"),
    ]
    refused = [("jira_search", {"jql": "sprint = 1"}), ("jira_issue_get", {"issue_key": "10101"})]
    *results, unknown, denied = results_of(dshc, model, [step[:2] for step in steps] + refused)
    for (_, _, expected), result in zip(steps, results):
        assert result.startswith('{"sample_data":true') and expected in result
    assert "sample site knows only" in unknown and "out of scope" in denied
    offered = {tool["function"]["name"] for tool in model.requests[0]["tools"]}
    assert {name for name in offered if name.startswith(("jira", "conf"))} == {s[0] for s in steps}


def test_the_converters_are_loaded_only_when_needed(dshc):
    def loads_libxml2(tool, arguments):
        done = dshc("--profile", "enterprise", "call", tool, arguments, env={"LD_DEBUG": "files"})
        return "libxml2" in done.stderr

    assert not loads_libxml2("echo", '{"text": ""}')
    assert loads_libxml2("confluence_page_get", '{"page_id": "1001"}')
