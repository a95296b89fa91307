#!/usr/bin/env bash
# Runs one libFuzzer target, with the disk read-only but for its own corpus.
# usage: run.sh BUILD SECONDS NAME
set -euo pipefail
build=$(realpath "$1") seconds=$2 name=$3
seeds=$(realpath "$(dirname "${BASH_SOURCE[0]}")/seeds/$name")
work=$build/corpus/$name
mkdir -p "$work/inputs"

# The gateway may still be answering when an input ends, so its leaks are looked for at exit alone.
leaks_per_input=1
[[ $name != frames ]] || leaks_per_input=0

status=0
G_SLICE=always-malloc bwrap --ro-bind / / --dev /dev --tmpfs /var/tmp --setenv TMPDIR /var/tmp \
    --bind "$work" "$work" --unshare-net \
    "$build/test/fuzz-$name" -max_total_time="$seconds" -max_len=4096 -timeout=10 \
    -detect_leaks=$leaks_per_input \
    -artifact_prefix="$work/" "$work/inputs" "$seeds" >"$work/log" 2>&1 || status=$?
if ((status)); then
    echo "$name: FAILED; see $work/log, and add the input there to $seeds"
    exit 1
fi
echo "$name: $(grep '^Done' "$work/log")"
