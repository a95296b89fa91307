"""The Jira tools, against Cloud and Data Center, and the scope that policy puts on them."""

import json
import random

import pytest
from atlassian_server import HIDDEN, adf, cloud_only, failure, results_of, value

SCOPE = 'project in ("ENG")'
MARKDOWN = """## Plan

Use **bold**, *soft* and `a_b`, see [docs](https://example.test/a).
Next line, with {braces} and 2 * 3.

1. One
   - Deep
2. Two

> Quoted

```sql
select 1;
```

| A | B |
| --- | --- |
| 1<br>2 | 3 |"""


def test_an_issue_is_created_and_read_back_as_the_same_markdown(dshc, site):
    made = value(
        dshc,
        "jira_issue_create",
        project_key="eng",
        summary="Añadir límites",
        description=MARKDOWN,
        labels=["x"],
        priority="High",
        assignee="me",
        parent_key="ENG-1",
        fields={"team": {"value": "Core"}, "Notes": "**a**"},
    )
    assert site.requests[-1].method == "POST"
    sent = site.requests[-1].body["fields"]
    assert sent["issuetype"] == {"id": "5"} and sent["parent"] == {"id": "10001"}
    assert sent["assignee"] == ({"accountId": "account-1"} if site.cloud else {"name": "robot"})
    assert sent["customfield_3"] == {"value": "Core"}
    assert "strong" in str(sent["customfield_2"]) or sent["customfield_2"] == "*a*"
    issue = value(dshc, "jira_issue_get", issue_key=made["key"])
    assert issue["url"] == made["url"] == f"{site.url}/ex/site-1/browse/ENG-103"
    assert (issue["description"], issue["summary"]) == (MARKDOWN, "Añadir límites")
    assert "sample_data" not in issue


def test_an_issue_is_updated_commented_on_and_moved(dshc, site):
    site.issue("ENG-1")["fields"]["labels"] = ["old", "kept"]
    changes = dict(summary="New", add_labels=["new"], remove_labels=["old"], assignee="")
    value(dshc, "jira_issue_update", issue_key="eng-1", **changes)
    site.issue("ENG-1")["comments"] += [{"body": site.rich(f"old {n}")} for n in range(5)]
    value(dshc, "jira_issue_comment", issue_key="10001", body="*newest*")
    moved = value(dshc, "jira_issue_transition", issue_key="ENG-1", to="done")
    issue = value(dshc, "jira_issue_get", issue_key="ENG-1", comments=4)
    assert (issue["summary"], issue["labels"]) == ("New", ["kept", "new"])
    assert issue["status"] == moved["status"] == "Done"
    assert [c["body"] for c in issue["comments"]] == ["*newest*", "old 4", "old 3", "old 2"]
    assert issue["more"]
    wrong = failure(dshc, "jira_issue_transition", issue_key="ENG-1", to="Closed")
    assert "Finish, Done" in wrong["message"]


@pytest.mark.parametrize(
    "link", [("ENG-1", "blocks", "ENG-2"), ("ENG-2", "Is Blocked By", "ENG-1")]
)
def test_a_link_reads_as_it_was_said(dshc, site, link):
    value(dshc, "jira_issue_link", **dict(zip(["issue_key", "relation", "target_key"], link)))
    assert site.writes()[0].body["inwardIssue"] == {"id": "10001"}
    (shown,) = value(dshc, "jira_issue_get", issue_key="ENG-2")["links"]
    assert (shown["relation"], shown["key"]) == ("is blocked by", "ENG-1")


def test_a_search_pages_and_drops_what_is_out_of_scope(dshc, site):
    for number in range(10, 16):
        site.add_issue(f"ENG-{number}", "More")
        site.add_issue(f"HR-{number}", HIDDEN)
    del site.add_issue("ENG-16", HIDDEN)["fields"]["project"]
    first = value(dshc, "jira_search", limit=5)
    rest = value(dshc, "jira_search", limit=3, offset=5)
    keys = [issue["key"] for issue in first["issues"] + rest["issues"]]
    assert keys == [f"ENG-{n}" for n in (1, 2, *range(10, 16))]
    assert first["more"] and not rest["more"]
    assert set(site.queries()) == {SCOPE + " ORDER BY updated DESC"}


def test_projects_types_and_fields_are_listed(dshc, site):
    assert value(dshc, "jira_project_list")["projects"] == [{"key": "ENG", "name": "Eng"}]
    assert len(value(dshc, "jira_project_list", project_key="ENG")["issue_types"]) == 5
    fields = value(dshc, "jira_project_list", project_key="ENG", issue_type="bug")["fields"]
    assert [field["name"] for field in fields] == ["Summary", "Description", "Notes", "Team"]
    assert fields[0]["required"] and fields[3]["values"] == ["Core"]


def test_a_review_names_what_is_missing(dshc, site):
    dshc.patch({"id": "enterprise-policy", "set": {"allowed_jira_projects": "*"}})
    ready = site.rich("Given a slow link, when an upload times out, then it resumes.")
    site.issue("ENG-1")["fields"].update(description=ready, priority={"name": "Low"})
    site.add_issue("SEC-1", "Rotate the signing key", description=ready)
    for key, passed, codes in [
        ("ENG-1", True, ""),
        ("SEC-1", False, "PRIORITY_MISSING SECURITY_RISK_MISSING"),
        (
            "ENG-2",
            False,
            "SUMMARY_TOO_SHORT PRIORITY_MISSING DESCRIPTION_INCOMPLETE ACCEPTANCE_CRITERIA_MISSING",
        ),
    ]:
        review = value(dshc, "jira_issue_review", issue_key=key)
        assert (review["passed"], [f["code"] for f in review["findings"]]) == (
            passed,
            codes.split(),
        )


def test_an_update_loses_no_mention_and_no_hidden_text(dshc, site):
    mention = {"type": "mention", "attrs": {"id": "1", "text": "@Robot"}}
    site.issue("ENG-1")["fields"]["description"] = adf(mention) if site.cloud else "[~robot]"
    update = dict(issue_key="ENG-1", description="new")
    assert failure(dshc, "jira_issue_update", **update)["code"] == "would_lose_content"
    marked = dict(issue_key="ENG-2", fields={"Notes": "key: [REDACTED:aws]"})
    assert failure(dshc, "jira_issue_update", **marked)["code"] == "redacted_text"
    assert not site.writes()
    value(dshc, "jira_issue_update", overwrite=True, **update)


@pytest.mark.parametrize(
    "tool, more", [("jira_issue_update", {}), ("jira_issue_transition", {"to": "Done"})]
)
def test_another_rich_field_loses_no_mention_either(dshc, site, tool, more):
    mention = {"type": "mention", "attrs": {"id": "1", "text": "@Robot"}}
    site.issue("ENG-1")["fields"]["customfield_2"] = adf(mention) if site.cloud else "[~robot]"
    for new in None, "new":
        change = dict(issue_key="ENG-1", fields={"Notes": new}, **more)
        assert failure(dshc, tool, **change)["code"] == "would_lose_content"
    assert not site.writes()
    value(dshc, tool, overwrite=True, **change)
    value(dshc, tool, **change)
    value(dshc, tool, **{**change, "issue_key": "ENG-2"})


@cloud_only
def test_a_query_stays_inside_the_scope(dshc, site, model):
    sent = {
        "a = 1 OR project = HR": " AND (a = 1 OR project = HR) ORDER BY updated DESC",
        "a = 1 || b = 2\r\norder by c DESC, 'd e'": " AND (a = 1 || b = 2) order by c DESC, 'd e'",
        "s ~ 'x) order by \\' y'": " AND (s ~ 'x) order by \\' y') ORDER BY updated DESC",
        " ORDER BY created": " ORDER BY created",
        "assignee = currentUser() AND labels in (parent, filter)": (
            " AND (assignee = currentUser() AND labels in (parent, filter)) ORDER BY updated DESC"
        ),
    }
    refused = [
        "a = 1) OR (b = 2",
        'a = x\\" ) OR (b = y\\"',
        "(a = 1",
        'a = "open',
        'a = "x\ny"',
        "(a = 1 ORDER BY b)",
        "a = 1 ORDER BY b OR project = HR",
        "a = 1 ORDER BY",
        "a = “x”",
        "issue in linkedIssues(HR-7)",
        "issue in 'LINKEDISSUES' (HR-7)",
        "filter = 10",
        "parent = HR-7",
        '"p\\u0061rent" = HR-7',
        "'Epic Link' in (HR-7)",
        "cf[10014] = HR-7",
        "a = 1 &! parent = HR-7",
    ]
    results = results_of(dshc, model, [("jira_search", {"jql": q}) for q in [*sent, *refused]])
    assert set(site.queries()) == {SCOPE + rest for rest in sent.values()}
    assert [r.startswith("Error") for r in results] == [False] * len(sent) + [True] * len(refused)
    assert HIDDEN not in "".join(results)


@cloud_only
def test_random_queries_are_refused_or_scoped(dshc, site, model):
    """The contract tests give what was sent to Atlassian's parser."""
    pieces = ["a = 1", "b = 'x'", 'c ~ "y z"', " OR ", " AND ", " | ", "NOT ", "(", ")", ") OR ("]
    noise = ['"', "'", "\\", '\\"', " ORDER BY a", "\n", ",", "/*", "*/", "--"]
    rng = random.Random(4)
    queries = []
    for _ in range(200):
        parts = [rng.choice(pieces[:3]), rng.choice(pieces[3:6]), rng.choice(pieces[:3])]
        for _ in range(rng.randrange(4)):
            parts.insert(rng.randrange(len(parts) + 1), rng.choice(pieces + noise))
        queries.append("".join(parts))
    results_of(dshc, model, [("jira_search", {"jql": query, "limit": 1}) for query in queries])
    assert 40 < len(set(site.queries())) < 180
    assert all(query.startswith((SCOPE + " AND (", SCOPE + " ORDER")) for query in site.queries())


@cloud_only
def test_arguments_only_narrow_a_search(dshc, site):
    words = 'a" OR text ~ "b\\ -c'
    value(dshc, "jira_search", project_key="ENG", text=words, parent_key="10001", limit=1)
    assert site.queries()[0] == (
        f'{SCOPE} AND project = "ENG" AND text ~ "a  or text    b   c" AND parent = "ENG-1"'
        " ORDER BY updated DESC"
    )
    dshc.patch({"id": "enterprise-atlassian", "set": {"strict_queries": False}})
    value(dshc, "jira_search", jql="filter = 10", limit=1)
    assert site.queries()[-1].startswith(SCOPE + " AND (filter = 10)")
    site.requests.clear()
    dshc.patch({"id": "enterprise-policy", "set": {"allowed_jira_projects": []}})
    assert value(dshc, "jira_search")["issues"] == [] and not site.requests


def test_no_name_for_an_issue_reaches_another_project(dshc, site, model):
    calls = [
        ("jira_search", {"project_key": "hr"}),
        ("jira_project_list", {"project_key": "HR"}),
        ("jira_issue_create", {"project_key": "HR", "summary": "x"}),
    ]
    for key in "HR-7", "hr-7", "ENG-9", "10002":
        calls += [
            ("jira_issue_get", {"issue_key": key}),
            ("jira_issue_review", {"issue_key": key}),
            ("jira_search", {"parent_key": key}),
            ("jira_issue_update", {"issue_key": key, "summary": "x"}),
            ("jira_issue_update", {"issue_key": "ENG-1", "parent_key": key}),
            ("jira_issue_create", {"project_key": "ENG", "summary": "x", "parent_key": key}),
            ("jira_issue_comment", {"issue_key": key, "body": "x"}),
            ("jira_issue_transition", {"issue_key": key, "to": "Done"}),
            ("jira_issue_link", {"issue_key": key, "relation": "blocks", "target_key": "ENG-1"}),
            ("jira_issue_link", {"issue_key": "ENG-1", "relation": "blocks", "target_key": key}),
        ]
    for result in results_of(dshc, model, calls):
        assert "jira:project:HR is out of scope" in result and HIDDEN not in result
    assert not site.writes()


@cloud_only
def test_the_old_key_of_a_project_is_judged_by_its_new_one(dshc, site):
    dshc.patch({"id": "enterprise-policy", "set": {"allowed_jira_projects": ["OLD"]}})
    assert failure(dshc, "jira_issue_create", project_key="OLD", summary="x")["code"] == "denied"
    assert not site.writes()


@cloud_only
def test_a_key_cannot_change_the_path_and_fields_cannot_link(dshc, site, model):
    keys = "ENG-1/../HR-7", "ENG-1?x=", "ENG-1%2F", "ENG-1\n", "..", ""
    fields = (
        "project",
        "Parent",
        "issuelinks",
        "Epic Link",
        "customfield_1",
        "description",
        "update",
    )
    calls = [("jira_issue_get", {"issue_key": key}) for key in keys]
    calls += [("jira_issue_update", {"issue_key": "ENG-1", "fields": {f: "HR-7"}}) for f in fields]
    assert all(result.startswith("Error") for result in results_of(dshc, model, calls))
    assert {request.path.split("/3")[1] for request in site.requests} == {"/issue/ENG-1", "/field"}


def test_related_issues_outside_the_scope_are_left_out(dshc, site):
    hidden, open_ = (site.reference(site.issue(key)) for key in ("HR-7", "ENG-2"))
    links = [{"type": {"inward": "is blocked by"}, "inwardIssue": hidden}]
    site.issue("ENG-1")["fields"].update(parent=hidden, subtasks=[hidden, open_], issuelinks=links)
    issue = value(dshc, "jira_issue_get", issue_key="ENG-1")
    assert [link["key"] for link in issue["links"]] == ["ENG-2"]
    assert "HR" not in json.dumps(issue)


@cloud_only
def test_one_issue_can_be_out_of_scope(dshc, site):
    dshc.patch({"id": "enterprise-policy", "set": {"denied_resources": ["jira:issue:ENG-2"]}})
    assert failure(dshc, "jira_issue_get", issue_key="10003")["code"] == "denied"
    assert [issue["key"] for issue in value(dshc, "jira_search")["issues"]] == ["ENG-1"]


@cloud_only
def test_any_markdown_makes_a_document(dshc, site, model):
    """The contract tests check each one against the format's schema."""
    lines = [
        *MARKDOWN.split("\n"),
        *["- # heading", "> ---", "-", ">", "> > a", "- | a |\n  |-|\n  | b |", "```\n```", "#"],
        *[
            "**`code`**",
            "[`a`](https://a.test)",
            "[]()",
            "![](https://a.test/i.png)",
            "<b>",
            "~~a~~",
        ],
    ]
    rng = random.Random(7)
    bodies = ["\n".join(rng.choices(lines, k=12)) for _ in range(25)]
    results_of(
        dshc, model, [("jira_issue_comment", {"issue_key": "ENG-1", "body": b}) for b in bodies]
    )
    assert [write.body["body"]["type"] for write in site.writes()] == ["doc"] * len(bodies)
