#!/usr/bin/env bash
# Usage: job.sh TASK. In a repository, has dshc do the task unattended, and commits the work.
# It prints the result as JSON, and fails without a commit unless the task is done.
set -euo pipefail

schema=$(dirname "${BASH_SOURCE[0]}")/answer.schema.json
result=$(mktemp)
trap 'cat "$result"; rm "$result"' EXIT

dshc run --worktree --permission auto --budget 500k --max-steps 40 \
    --result --output-schema "$schema" "$1" >"$result"
jq --exit-status .answer.tests_pass "$result" >/dev/null
session=$(jq -r .session_id "$result")
dshc worktree finish --session "$session" -m "$(jq -r .answer.commit_message "$result")" >&2
