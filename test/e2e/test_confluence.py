"""The Confluence tools, against Cloud and Data Center, and the scope that policy puts on them."""

import json

import pytest
from atlassian_server import HIDDEN, cloud_only, failure, results_of, value
from terminal import Terminal

IMAGE = '<ac:image ac:width="20"><ri:attachment ri:filename="plan.png" /></ac:image>'
RICH = (
    '<ac:structured-macro ac:name="toc" ac:macro-id="7" />\n'
    f"<p>Deploy&nbsp;on <em>Monday</em>, see {IMAGE}.</p>"
    '<p style="color: red">Ask <ac:link><ri:user ri:account-id="a1"/></ac:link> first.</p>'
)
SECRET = "AKIA" + "Q7MX2KD94TPB6WZ3"


def test_a_page_is_created_read_and_discussed(dshc, site):
    body = "# Notes\n\nA < B & **C**\n\n```\na ]]> b\n```"
    new = dict(space_key="eng", title="Notes", body=body, parent_id="101")
    page_id = value(dshc, "confluence_page_create", **new)["id"]
    assert site.pages[page_id]["parent"] == "101"
    first = value(dshc, "confluence_comment", page_id=page_id, body="Why?")["comment_id"]
    value(dshc, "confluence_comment", page_id=page_id, body="*Speed*", reply_to=first)
    for number in range(4):
        site.add_comment(page_id, f"<p>{number}</p>")
    page = value(dshc, "confluence_page_get", page_id=page_id, comments=5)
    assert (page["body"], page["version"], page["space_key"]) == (body, 1, "ENG")
    assert page["url"].endswith(f"site-1{'/wiki' * site.cloud}/pages/viewpage.action?pageId=1002")
    assert [c["body"] for c in page["comments"]] == ["Why?", "*Speed*", "0", "1", "2"]
    assert page["comments"][1]["reply_to"] == first and page["more"]
    again = failure(dshc, "confluence_page_create", **new)
    assert again["message"] == "Confluence rejected the request:\nThat title exists"


def test_an_edit_changes_only_its_own_bytes(dshc, site):
    page = site.add_page("102", "ENG", "Rich", RICH)
    edit = dict(page_id="102", version=1, old_text="*Monday*", new_text="*Friday*")
    assert value(dshc, "confluence_page_edit", **edit)["version"] == 2
    assert page["body"] == RICH.replace("Monday", "Friday")
    value(dshc, "confluence_page_edit", page_id="102", version=2, new_text="## End", title="New")
    assert page["body"] == RICH.replace("Monday", "Friday") + "<h2>End</h2>"
    assert page["title"] == "New"


def test_a_conflict_is_reported_and_never_overwritten(dshc, site):
    page = site.pages["101"]
    edit = dict(page_id="101", version=1, old_text="Monday", new_text="Friday")
    site.plan("PUT", lambda: page.update(version=2, body="<p>Theirs, on Monday.</p>"))
    for _ in "during the edit", "before it":
        assert failure(dshc, "confluence_page_edit", **edit)["code"] == "conflict"
    assert len(site.writes()) == 1 and page["body"] == "<p>Theirs, on Monday.</p>"


@cloud_only
def test_a_bad_edit_writes_nothing(dshc, site):
    site.add_page("102", "ENG", "Rich", RICH)
    for code, edit in [
        ("no_match", dict(old_text="Sunday", new_text="x")),
        ("ambiguous_match", dict(old_text="e", new_text="x")),
        ("no_change", dict(old_text="plan.png", new_text="other.png")),
        ("would_lose_content", dict(old_text="Ask", new_text="# Ask")),
        ("invalid_arguments", dict(new_text="{{image #0123456789}}")),
        ("invalid_arguments", dict(old_text="Ask")),
    ]:
        assert (
            failure(dshc, "confluence_page_edit", page_id="102", version=1, **edit)["code"] == code
        )
    site.pages["102"]["status"] = "archived"
    edit = dict(page_id="102", version=1, title="x")
    assert failure(dshc, "confluence_page_edit", **edit)["code"] == "not_current"
    assert not site.writes()


@cloud_only
def test_an_edit_keeps_a_secret_hidden_and_whole(dshc, site):
    stored = f"<p>The key {SECRET} is old. MX2 ships.</p>"
    page = site.add_page("102", "ENG", "Keys", stored)
    shown = value(dshc, "confluence_page_get", page_id="102")["body"]
    assert SECRET not in shown and "[REDACTED:" in shown
    for code, old, new in [
        ("denied", shown, shown.replace("old", "new")),
        ("redacted_text", "is old", "is [REDACTED:SOME_KEY]"),
        ("redacted_text", "is old", "is &#91;REDACTED:aws]"),
        ("redacted_text", " is old", "x is old"),
        ("no_match", "key AKIAQ", "x"),
        ("no_match", "key AKIAZ", "x"),
    ]:
        edit = dict(page_id="102", version=1, old_text=old, new_text=new)
        assert failure(dshc, "confluence_page_edit", **edit)["code"] == code
    value(dshc, "confluence_page_edit", page_id="102", version=1, old_text="MX2", new_text="MX3")
    assert page["body"] == stored.replace("MX2 ships", "MX3 ships")


@cloud_only
def test_a_person_sees_the_diff_before_a_write(dshc, site):
    dshc.patch({"id": "enterprise-policy", "set": {"external_writes": "ask"}})
    edit = '{"page_id": "101", "version": 1, "old_text": "Monday", "new_text": "Friday"}'
    dshc("call", "confluence_page_edit", edit, "--yes", code=3)
    terminal = Terminal(dshc, "call", "confluence_page_edit", edit)
    shown = terminal.expect("\n> ")
    assert "'Runbook' in ENG" in shown and "+Deploy on Friday." in shown and not site.writes()
    terminal.type("y\n")
    terminal.finish()
    assert site.pages["101"]["body"] == "<p>Deploy on Friday.</p>"


def test_a_search_pages_and_drops_what_is_out_of_scope(dshc, site):
    for number in range(5):
        site.add_page(f"30{number}", "HR" if number % 2 else "ENG", f"Page {number}", "")
    found = value(dshc, "confluence_search", query="roll back", cql="a = 1 OR space = HR")
    assert [page["id"] for page in found["pages"]] == ["101", "300", "302", "304"]
    assert found["pages"][0]["excerpt"] == "On Runbook & more" and not found["more"]
    assert set(site.queries()) == {
        'space in ("ENG") AND type = page AND text ~ "roll back" AND (a = 1 OR space = HR)'
    }


@cloud_only
@pytest.mark.parametrize("cql", ["a = 1) OR (space = HR", "ancestor = 201"])
def test_cql_cannot_leave_the_scope(dshc, site, cql):
    assert failure(dshc, "confluence_search", cql=cql)["code"] == "invalid_query"
    assert not site.requests


def test_no_id_reaches_another_space(dshc, site, model):
    comment = site.add_comment("201", f"<p>{HIDDEN}</p>")["id"]
    new = {"title": "x", "body": "x"}
    *denied, reply, path = results_of(
        dshc,
        model,
        [
            ("confluence_search", {"space_key": "HR"}),
            ("confluence_page_get", {"page_id": "201", "comments": 5}),
            ("confluence_page_edit", {"page_id": "201", "version": 9, "title": "x"}),
            ("confluence_comment", {"page_id": "201", "body": "x"}),
            ("confluence_page_create", {"space_key": "HR", **new}),
            ("confluence_page_create", {"space_key": "ENG", "parent_id": "201", **new}),
            ("confluence_comment", {"page_id": "101", "body": "x", "reply_to": comment}),
            ("confluence_page_get", {"page_id": "101/../201"}),
        ],
    )
    assert all("confluence:space:HR is out of scope" in result for result in denied)
    assert "no comment" in reply and "in digits" in path
    assert not site.writes() and HIDDEN not in "".join(denied)


@cloud_only
@pytest.mark.parametrize(
    "scope, allowed",
    [
        ({"allowed_confluence_spaces": ["OLD"]}, True),
        ({"allowed_confluence_spaces": ["NEW"]}, True),
        ({"allowed_confluence_spaces": ["ENG"]}, False),
        *(
            ({"allowed_confluence_spaces": listed, "denied_resources": [denied]}, False)
            for denied in ("confluence:space:OLD", "confluence:space:NEW")
            for listed in (["OLD"], ["NEW"], ["*"])
        ),
    ],
)
def test_a_renamed_space_is_judged_by_both_names(dshc, site, scope, allowed):
    site.add_page("301", "OLD", "Moved", "<p>a</p>")
    layer = dshc.write("../scope.yml", [{"id": "enterprise-policy", "set": scope}])

    def call(tool, **arguments):
        return dshc.json("--patch", layer, "call", tool, json.dumps(arguments), "-y", code=None)

    assert ("value" in call("confluence_page_get", page_id="301")) == allowed
    assert ("Moved" in str(call("confluence_search", query="a"))) == allowed
    for key in "OLD", "NEW":
        created = call("confluence_page_create", space_key=key, title=key, body="x")
        assert ("value" in created) == allowed


def test_a_write_cannot_make_a_macro(dshc, site):
    macro = '<ac:structured-macro ac:name="include"><ri:page ri:space-key="HR"/>'
    value(
        dshc, "confluence_page_create", space_key="ENG", title="x", body=f"{macro}\n\n<div>{macro}"
    )
    value(dshc, "jira_issue_comment", issue_key="ENG-1", body="{jira:HR-7} !a.png! [~robot]")
    assert "<ac:" not in site.pages["1002"]["body"] and "&lt;ac:" in site.pages["1002"]["body"]
    assert site.cloud or site.writes()[1].body["body"] == r"\{jira:HR-7\} \!a.png! \[\~robot\]"
