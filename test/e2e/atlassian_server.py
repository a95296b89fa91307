"""Jira and Confluence, Cloud or Data Center, with state, short pages and moved issues.

Its searches ignore the query and return everything, as a site would if a scope clause failed. With
$DSHC_RECORD set, each request is added to that file, for the contract tests.
"""

import base64
import dataclasses
import json
import os
import re
import urllib.parse

import pytest
from json_server import Answer, JsonServer
from model_server import Reply

EMAIL, TOKEN = "robot@example.test", "made-up-7c1d0b5e9a3f42e8"
CONTEXT = "/ex/site-1"
PAGE_SIZE = 3
HIDDEN = "Salary bands"
LINK_TYPE = {"id": "1", "name": "Blocks", "outward": "blocks", "inward": "is blocked by"}
CUSTOM = "com.example:"
FIELDS = [
    {"id": "project", "name": "Project", "allowedValues": [{"name": HIDDEN}]},
    {"id": "summary", "name": "Summary", "required": True, "schema": {"type": "string"}},
    {"id": "parent", "name": "Parent"},
    {"id": "issuelinks", "name": "Linked Issues"},
    {"id": "description", "name": "Description"},
    {"id": "customfield_1", "name": "Epic Link", "schema": {"custom": CUSTOM + "gh-epic-link"}},
    {"id": "customfield_2", "name": "Notes", "schema": {"custom": CUSTOM + "textarea"}},
    {"id": "customfield_3", "name": "Team", "allowedValues": [{"value": "Core"}]},
]
SPACES = [{"id": "11", "key": "ENG"}, {"id": "12", "key": "HR"}]
RENAMED = {"id": "13", "key": "OLD", "currentActiveAlias": "NEW"}


def found(items, condition):
    for item in items:
        if condition(item):
            return item
    raise Answer(404, {"errorMessages": ["internal-detail"]})


def adf(*inlines):
    return {"type": "doc", "version": 1, "content": [{"type": "paragraph", "content": inlines}]}


class Atlassian(JsonServer):
    def __init__(self, deployment):
        super().__init__()
        self.deployment, self.cloud = deployment, deployment == "cloud"
        self.issues, self.pages, self.comments, self.links = [], {}, [], []
        self.add_issue("ENG-1", "Retry uploads that time out")
        self.add_issue("HR-7", HIDDEN, old_keys=["ENG-9"])
        self.add_issue("ENG-2", "Fix login")
        self.add_page("101", "ENG", "Runbook", "<p>Deploy on Monday.</p>")
        self.add_page("201", "HR", HIDDEN, f"<p>{HIDDEN}</p>")

    def add_issue(self, key, summary, old_keys=(), **fields):
        fields = {"project": {"key": key.split("-")[0]}, "summary": summary, **fields}
        fields = {"status": {"name": "To Do"}, "priority": None, "labels": [], **fields}
        issue = {"id": str(10001 + len(self.issues)), "key": key, "fields": fields}
        self.issues.append({**issue, "old_keys": old_keys, "comments": []})
        return self.issues[-1]

    def add_page(self, id, space, title, body):
        self.pages[id] = dict(id=id, space=space, title=title, body=body, version=1)
        return self.pages[id]

    def issue(self, name):
        return found(self.issues, lambda i: name.upper() in (i["id"], i["key"], *i["old_keys"]))

    def rich(self, text):
        return adf({"type": "text", "text": text}) if self.cloud else text

    def writes(self):
        return [r for r in self.requests if r.method != "GET" and "/search" not in r.path]

    def queries(self):
        searches = [r for r in self.requests if re.search(r"(?<!project)/search", r.path)]
        return [r.query.get("cql") or r.body["jql"] for r in searches]

    def route(self, request):
        pair = base64.b64encode(f"{EMAIL}:{TOKEN}".encode()).decode()
        expected = f"Basic {pair}" if self.cloud else f"Bearer {TOKEN}"
        if request.headers.get("authorization") != expected:
            return Answer(401, b"<html>internal-detail</html>")
        jira = "/rest/api/3" if self.cloud else "/rest/api/2"
        for method, pattern, handler in [
            ("POST", jira + ("/search/jql" if self.cloud else "/search"), self.search_issues),
            ("POST", jira + "/issue", self.create_issue),
            ("GET", jira + r"/issue/([\w-]+)", self.get_issue),
            ("PUT", jira + r"/issue/(\d+)", self.update_issue),
            ("GET|POST", jira + r"/issue/(\d+)/comment", self.issue_comments),
            ("GET|POST", jira + r"/issue/(\d+)/transitions", self.transitions),
            ("GET", jira + r"/issue/createmeta/\w+/issuetypes(/\d+)?", self.create_meta),
            ("GET", jira + "/issueLinkType", lambda _: {"issueLinkTypes": [LINK_TYPE]}),
            ("POST", jira + "/issueLink", self.link),
            ("GET", jira + ("/project/search" if self.cloud else "/project"), self.projects),
            ("GET", jira + r"/project/(\w+)", lambda _, key: {"key": {"OLD": "HR"}.get(key, key)}),
            ("GET", jira + "/field", lambda _: FIELDS),
            ("GET", jira + "/myself", self.myself),
            *(self.confluence_cloud() if self.cloud else self.confluence_data_center()),
        ]:
            match = re.fullmatch(CONTEXT + pattern, request.path)
            if match and re.fullmatch(method, request.method):
                return handler(request, *match.groups())
        raise AssertionError("no such endpoint")

    def myself(self, _):
        return {"accountId": "account-1", "name": "robot", "displayName": "Robot"}

    def by_offset(self, options, key, items):
        start = int(options.get("startAt", 0))
        size = min(int(options["maxResults"]), PAGE_SIZE)
        return {key: items[start : start + size], "startAt": start, "total": len(items)}

    def with_fields(self, issue, names):
        fields = {name: issue["fields"].get(name) for name in names}
        return {"id": issue["id"], "key": issue["key"], "fields": fields}

    def search_issues(self, request):
        issues = [self.with_fields(issue, request.body["fields"]) for issue in self.issues]
        if not self.cloud:
            return self.by_offset(request.body, "issues", issues)
        start = int(request.body.get("nextPageToken", "at-0")[3:])
        end = start + min(request.body["maxResults"], PAGE_SIZE)
        token = f"at-{end}" if end < len(issues) else None
        return {"issues": issues[start:end], "nextPageToken": token}

    def get_issue(self, request, name):
        return self.with_fields(self.issue(name), request.query["fields"].split(","))

    def check_rich(self, value):
        assert isinstance(value, dict if self.cloud else str)

    def create_issue(self, request):
        fields = dict(request.body["fields"])
        self.check_rich(fields.get("description", self.rich("x")))
        key = f"{fields['project']['key']}-{100 + len(self.issues)}"
        issue = self.add_issue(key, fields.pop("summary"), **fields)
        return Answer(201, {"id": issue["id"], "key": key})

    def update_issue(self, request, id):
        fields = self.issue(id)["fields"]
        fields.update(request.body.get("fields", {}))
        for change in request.body.get("update", {}).get("labels", []):
            ((verb, label),) = change.items()
            (fields["labels"].append if verb == "add" else fields["labels"].remove)(label)
        return Answer(204)

    def issue_comments(self, request, id):
        comments = self.issue(id)["comments"]
        if request.method == "GET":
            assert request.query["orderBy"] == "-created"
            return self.by_offset(request.query, "comments", comments[::-1])
        self.check_rich(request.body["body"])
        comments.append({"id": str(len(comments) + 1), "author": self.myself(None), **request.body})
        return Answer(201, comments[-1])

    def transitions(self, request, id):
        offered = [{"id": "31", "name": "Finish", "to": {"id": "3", "name": "Done"}}]
        if request.method == "GET":
            return {"transitions": offered}
        taken = found(offered, lambda each: each["id"] == request.body["transition"]["id"])
        self.issue(id)["fields"].update(request.body.get("fields", {}), status=taken["to"])
        return Answer(204)

    def create_meta(self, request, type_id):
        names = "Epic", "Story", "Bug", "Subtask", "Task"
        types = [{"id": str(id), "name": name} for id, name in enumerate(names, 1)]
        fields = [{"fieldId": field["id"], **field} for field in FIELDS]
        key, items = ("fields", fields) if type_id else ("issueTypes", types)
        return self.by_offset(request.query, key if self.cloud else "values", items)

    def reference(self, issue):
        return self.with_fields(issue, ["summary", "status"])

    def link(self, request):
        blocker, blocked = (self.issue(request.body[f"{e}wardIssue"]["id"]) for e in ("in", "out"))
        for issue, side, other in (blocker, "outward", blocked), (blocked, "inward", blocker):
            entry = {"type": LINK_TYPE, f"{side}Issue": self.reference(other)}
            issue["fields"].setdefault("issuelinks", []).append(entry)
        return Answer(201)

    def projects(self, request):
        projects = [{"key": key, "name": key.title()} for key in ("A", "B", "HR", "C", "ENG")]
        return self.by_offset(request.query, "values", projects) if self.cloud else projects

    def confluence_cloud(self):
        v2 = "/wiki/api/v2"
        return [
            ("GET", "/wiki/rest/api/search", self.search_pages),
            ("GET", "/wiki/rest/api/user/current", self.myself),
            ("GET", v2 + "/spaces", lambda r: {"results": [self.space(r.query["keys"])]}),
            ("GET", v2 + r"/spaces/(\d+)", lambda _, id: self.space(id)),
            ("POST", v2 + "/pages", self.create_page),
            ("GET", v2 + r"/pages/(\d+)", self.get_content),
            ("PUT", v2 + r"/pages/(\d+)", self.update_page),
            ("GET", v2 + r"/pages/(\d+)/footer-comments", self.page_comments),
            ("GET", v2 + r"/footer-comments/(\d+)/children", self.page_comments),
            ("GET", v2 + r"/footer-comments/(\d+)", self.get_content),
            ("POST", v2 + "/footer-comments", self.create_comment),
        ]

    def confluence_data_center(self):
        def create(request):
            is_page = request.body["type"] == "page"
            return (self.create_page if is_page else self.create_comment)(request)

        return [
            ("GET", "/rest/api/search", self.search_pages),
            ("GET", "/rest/api/user/current", self.myself),
            ("GET", r"/rest/api/space/(\w+)", lambda _, key: self.space(key)),
            ("POST", "/rest/api/content", create),
            ("GET", r"/rest/api/content/(\d+)", self.get_content),
            ("PUT", r"/rest/api/content/(\d+)", self.update_page),
            ("GET", r"/rest/api/content/(\d+)/child/comment", self.page_comments),
        ]

    def space(self, name):
        return found([*SPACES, RENAMED], lambda space: name.upper() in space.values())

    def by_link(self, request, items):
        name = "cursor" if self.cloud else "start"
        start = int(request.query.get(name, "0").strip("&+="))
        end = start + min(int(request.query["limit"]), PAGE_SIZE)
        query = urllib.parse.urlencode({name: f"&+{end}=" if self.cloud else end})
        links = {"next": f"/never/followed?{query}"} if end < len(items) else {}
        return {"results": items[start:end], "_links": links}

    def search_pages(self, request):
        assert request.query["expand"] == "content.space"
        hits = [
            {
                "content": {"id": id, "title": page["title"], "space": {"key": page["space"]}},
                "excerpt": f"On @@@hl@@@{page['title']}@@@endhl@@@ &amp;\nmore",
            }
            for id, page in self.pages.items()
        ]
        return self.by_link(request, [*hits, {"title": HIDDEN}, {"content": {"id": "201"}}])

    def show(self, content):
        shown = {"id": content["id"], "body": {"storage": {"value": content["body"]}}}
        if "page" in content and self.cloud:
            return {**shown, "pageId": content["page"]}
        if "page" in content:
            above = [{"id": content["parent"]}] if content["parent"] else []
            return {**shown, "container": {"id": content["page"]}, "ancestors": above}
        space = self.space(content["space"])
        place = {"spaceId": space["id"]} if self.cloud else {"type": "page", "space": space}
        state = {"version": {"number": content["version"]}, "status": content.get("status")}
        return {**shown, **place, **state, "title": content["title"]}

    def get_content(self, request, id):
        assert "view" not in request.target
        return self.show(found([*self.pages.values(), *self.comments], lambda c: c["id"] == id))

    def storage_of(self, request):
        body = request.body["body"] if self.cloud else request.body["body"]["storage"]
        assert body["representation"] == "storage"
        return body["value"]

    def parent_of(self, request, cloud_key):
        return request.body.get(cloud_key) or request.body.get("ancestors", [{}])[0].get("id")

    def create_page(self, request):
        space = self.space(request.body["spaceId"] if self.cloud else request.body["space"]["key"])
        title = request.body["title"]
        if any(page["title"] == title for page in self.pages.values()):
            message = "com.example.BadRequestException: That title exists\n\tat internal-detail"
            return Answer(
                400, {"errors": [{"title": message}]} if self.cloud else {"message": message}
            )
        id = str(1000 + len(self.pages))
        page = self.add_page(id, space["key"], title, self.storage_of(request))
        page["parent"] = self.parent_of(request, "parentId")
        return self.show(page)

    def update_page(self, request, id):
        page, version = self.pages[id], request.body["version"]["number"]
        if version != page["version"] + 1:
            return Answer(409, {"message": "internal-detail"})
        page.update(version=version, title=request.body["title"], body=self.storage_of(request))
        return self.show(page)

    def add_comment(self, page, body, parent=None):
        id = str(5000 + len(self.comments))
        self.comments.append(dict(id=id, page=page, parent=parent, body=body))
        return self.comments[-1]

    def create_comment(self, request):
        parent = self.parent_of(request, "parentCommentId")
        page = request.body.get("pageId") or request.body.get("container", {}).get("id")
        page = page or found(self.comments, lambda comment: comment["id"] == parent)["page"]
        return Answer(201, self.show(self.add_comment(page, self.storage_of(request), parent)))

    def page_comments(self, request, id):
        below = [c for c in self.comments if ((self.cloud and c["parent"]) or c["page"]) == id]
        return self.by_link(request, [self.show(comment) for comment in below])


@pytest.fixture(params=["cloud", "data_center"])
def site(request, dshc):
    """A site that the enterprise profile talks to. Only ENG is in scope, and --yes may write."""
    with Atlassian(request.param) as server:
        config = {"base_url": server.url + CONTEXT + "/", "deployment": request.param}
        dshc.env.update(DSHC_PROFILE="enterprise", ATLASSIAN_API_TOKEN=TOKEN, ATLASSIAN_EMAIL=EMAIL)
        dshc.patch(
            {"id": "enterprise-atlassian", "config": {"jira": config, "confluence": config}},
            {"id": "enterprise-policy", "set": {"external_writes": "allow"}},
        )
        yield server
    with open(os.environ.get("DSHC_RECORD", os.devnull), "a") as record:
        for each in server.requests:
            print(json.dumps({"cloud": server.cloud, **dataclasses.asdict(each)}), file=record)


# For a test of code that both deployments share.
cloud_only = pytest.mark.parametrize("site", ["cloud"], indirect=True)


def value(dshc, tool, **arguments):
    """The value of a call that must succeed."""
    return dshc.call(tool, arguments, "--yes", code=0)["value"]


def failure(dshc, tool, **arguments):
    """The error of a call that must fail, and tell nothing that is hidden."""
    error = dshc.call(tool, arguments, "--yes")["error"]
    assert not re.search(f"{HIDDEN}|internal-detail|{TOKEN}", error["message"])
    return error


def results_of(dshc, model, calls):
    """Makes many calls in one process, and returns what the model reads of each."""
    model.play(Reply(calls=calls), "done")
    dshc("run", "--yes", "go", code=None)
    return model.results()
