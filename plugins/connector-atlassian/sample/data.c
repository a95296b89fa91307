#include "sample.h"

const char sample_data[] = DSH_JSON({
    "lastId": 20000,
    "myself": {"accountId": "sample-user", "displayName": "Sample user"},
    "projects": [
        {"key": "ENG", "name": "Engineering", "lastNumber": 43},
        {"key": "SEC", "name": "Security", "lastNumber": 101}],
    "issueTypes": [{"id": "1", "name": "Task"}, {"id": "2", "name": "Bug"}, {"id": "3", "name": "Story"}],
    "fields": [
        {"id": "summary", "fieldId": "summary", "name": "Summary", "required": true, "schema": {"type": "string"}},
        {"id": "description", "fieldId": "description", "name": "Description", "schema": {"type": "string"}},
        {"id": "priority", "fieldId": "priority", "name": "Priority", "schema": {"type": "priority"},
            "allowedValues": [{"name": "High"}, {"name": "Medium"}, {"name": "Low"}]},
        {"id": "duedate", "fieldId": "duedate", "name": "Due date", "schema": {"type": "date"}}],
    "transitions": [
        {"id": "11", "name": "Reopen", "to": {"name": "To Do"}},
        {"id": "21", "name": "Start", "to": {"name": "In Progress"}},
        {"id": "31", "name": "Finish", "to": {"name": "Done"}}],
    "issueLinkTypes": [
        {"name": "Blocks", "outward": "blocks", "inward": "is blocked by"},
        {"name": "Relates", "outward": "relates to", "inward": "relates to"}],
    "issues": [
        {"id": "10042", "key": "ENG-42", "fields": {
            "project": {"key": "ENG"}, "issuetype": {"name": "Story"}, "status": {"name": "In Progress"},
            "priority": {"name": "High"}, "labels": ["uploads"],
            "assignee": {"accountId": "sample-user", "displayName": "Sample user"},
            "summary": "Retry uploads that time out",
            "description": "Large uploads fail on slow links, and start again from nothing.\n\n## Acceptance criteria\n\n- An upload resumes after a **timeout**.\n- `upload_retries` limits the attempts.",
            "issuelinks": [{"type": {"inward": "is blocked by"},
                "inwardIssue": {"key": "SEC-101", "fields": {"summary": "Rotate the storage signing key"}}}]}},
        {"id": "10043", "key": "ENG-43", "fields": {
            "project": {"key": "ENG"}, "issuetype": {"name": "Bug"}, "status": {"name": "To Do"},
            "summary": "Fix login", "description": "It is slow."}},
        {"id": "10101", "key": "SEC-101", "fields": {
            "project": {"key": "SEC"}, "issuetype": {"name": "Task"}, "status": {"name": "To Do"},
            "priority": {"name": "High"}, "labels": ["keys"],
            "summary": "Rotate the storage signing key",
            "description": "The key is older than a year. The risk is forged upload links.\n\nDefinition of done: links signed with the old key are refused.",
            "issuelinks": [{"type": {"outward": "blocks"},
                "outwardIssue": {"key": "ENG-42", "fields": {"summary": "Retry uploads that time out"}}}]}}],
    "spaces": [{"id": "1", "key": "ENG"}, {"id": "2", "key": "SEC"}],
    "comments": [],
    "pages": [
        {"id": "1001", "spaceId": "1", "title": "Deployment runbook", "version": {"number": 3}, "body": {"storage": {"value":
            "<h2>Steps</h2><ol><li>Tag the release.</li><li>Deploy to staging, and wait ten minutes.</li><li>Deploy to production.</li></ol><p><ac:image><ri:attachment ri:filename=\"pipeline.png\"/></ac:image></p><ac:structured-macro ac:name=\"warning\"><ac:rich-text-body><p>To roll back, deploy the previous tag.</p></ac:rich-text-body></ac:structured-macro>"}}},
        {"id": "1002", "spaceId": "1", "title": "Upload service", "version": {"number": 1}, "body": {"storage": {"value":
            "<p>Clients upload in parts, through signed links.</p><table><tbody><tr><th>Setting</th><th>Default</th></tr><tr><td><code>upload_retries</code></td><td>3</td></tr></tbody></table>"}}},
        {"id": "2001", "spaceId": "2", "title": "Incident response", "version": {"number": 2}, "body": {"storage": {"value":
            "<p>Page the security rota, then freeze every deployment and keep the logs.</p>"}}}]
});
