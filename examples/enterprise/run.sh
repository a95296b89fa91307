#!/bin/sh
# Policy, DLP and audit at work on the built-in sample site. It needs no key, and leaves nothing.
# usage: run.sh [PATH_TO_DSHC]
set -eu

dshc=$(realpath "$(command -v "${1:-dshc}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/project"
cd "$scratch/project"
export DSHC_HOME="$scratch/home" DSHC_PROFILE=enterprise

# show EXIT_CODE TITLE ARGUMENT...
show() {
    expected=$1
    printf '\n# %s\n' "$2"
    shift 2
    echo "\$ dshc $*" | sed "s/{.*}/'&'/"
    code=0
    setsid -w "$dshc" "$@" </dev/null || code=$?
    [ "$code" = "$expected" ]
}

show 0 "ENG is in scope" call jira_issue_get '{"issue_key": "ENG-42"}'
show 3 "SEC is not" call jira_issue_get '{"issue_key": "SEC-101"}'
show 3 "A write needs a person, and --yes is none" call jira_issue_comment --yes \
    '{"issue_key": "ENG-42", "body": "Looks good."}'

echo "AWS_ACCESS_KEY_ID=AKIA$(echo madeupmadeup1234 | tr '[:lower:]' '[:upper:]')" >notes.txt
show 0 "A secret never reaches the model" call read_file '{"path": "notes.txt"}'

show 0 "Every call was recorded" audit show
show 0 "The record is whole" audit verify
sed -i 's/SEC-101/ENG-101/; s/"denied"/"ok"/' "$DSHC_HOME/audit/audit.jsonl"
show 1 "Until someone changes it" audit verify
