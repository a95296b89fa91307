#!/usr/bin/env bash
# Holds the ABI: each header stands alone, and nothing that was released has changed.
# usage: check.sh [--accept-additions]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
include=../../sdk/include
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for header in "$include"/dsh/*.h; do
    line="#include <dsh/${header##*/}>"
    cc -std=c11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I$include -x c - <<<"$line"
    c++ -std=c++11 -Wall -Wextra -Werror -fsyntax-only -I$include -x c++ - <<<"$line"
    echo "$line" >>"$scratch/all.c"
done

# abidiff sees only the types that an exported symbol reaches, so each type gets one.
cp "$scratch/all.c" "$scratch/types.c"
sed -nE 's/^(typedef )?(struct|enum) (dsh_\w+) \{/\3 *abi_\3;/p' "$include"/dsh/*.h >>"$scratch/types.c"
cc -g -shared -fPIC -I$include "$scratch/types.c" -o "$scratch/types.so"
abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-architecture --no-elf-needed \
    --short-locs --type-id-style hash "$scratch/types.so" >"$scratch/types.xml"

# It sees no macro and no nameless enum, so their values are listed apart.
{
    cc -E -dM -I$include "$scratch/all.c" | grep '^#define DSH_\w* .'
    cc -E -P -I$include "$scratch/all.c" | grep -oE '\bDSH_\w+ = [^,]+'
} | LC_ALL=C sort >"$scratch/constants.txt"

if [[ ${1:-} == --accept-additions ]]; then
    abidiff --no-default-suppression --harmless --no-added-syms baseline.xml "$scratch/types.xml"
    if LC_ALL=C comm -23 constants.txt "$scratch/constants.txt" | grep .; then
        echo "These released constants have changed." >&2
        exit 1
    fi
    cp "$scratch/types.xml" baseline.xml
    cp "$scratch/constants.txt" constants.txt
fi
abidiff --no-default-suppression --harmless baseline.xml "$scratch/types.xml"
diff constants.txt "$scratch/constants.txt"
