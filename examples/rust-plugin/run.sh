#!/usr/bin/env bash
# Builds the plugin with rustc alone, installs it in a throwaway home, and calls its tool.
# usage: run.sh [DSHC]
set -euo pipefail

dshc=${1:-dshc}
here=$(dirname "${BASH_SOURCE[0]}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export DSHC_HOME="$scratch/home"

mkdir -p "$scratch/binary/build"
cp "$here/layer.yml" "$scratch/binary"
rustc --edition 2021 --crate-type cdylib -O -C panic=abort -D warnings \
    -o "$scratch/binary/build/binary.so" "$here/plugin.rs"
"$dshc" plugin add "$scratch/binary"
"$dshc" call to_binary '{"number": 11}' | grep -F '"binary":"1011"'
