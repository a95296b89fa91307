#!/bin/sh
# A scripted model fixes a bug in a temporary project. It needs no key, and leaves nothing behind.
# usage: run.sh [PATH_TO_DSHC]
set -eu

here=$(cd "$(dirname "$0")" && pwd)
dshc=$(realpath "$(command -v "${1:-dshc}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/project"
cp "$here/add.c" "$scratch/project"
cd "$scratch/project"

echo "Before:"
cc add.c -o ../add
../add || true

printf '\n$ dshc run --yes "fix the bug in add.c"    (a script plays the model)\n'
DSHC_HOME="$scratch/home" "$dshc" --profile base --patch "$here/script.yml" \
    run --model local --yes "fix the bug in add.c"

printf '\nAfter:\n'
cc add.c -o ../add
../add
