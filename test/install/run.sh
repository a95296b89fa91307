#!/usr/bin/env bash
# Uses an installed dshc as a newcomer would: runs the agent, then makes, builds, tests, adds and
# calls a plugin from each template.
# usage: run.sh PREFIX
set -euo pipefail

prefix=$1
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$scratch"' EXIT
export PATH="$prefix/bin:$PATH" DSHC_HOME="$scratch/home" DEEPSEEK_BASE_URL=http://model.invalid
mkdir -p "$scratch/work" "$scratch/site/items"
cd "$scratch/work"

"$prefix/share/doc/dshc/examples/fix-a-bug/run.sh"
"$prefix/share/doc/dshc/examples/enterprise/run.sh"
test -s "$prefix/share/man/man1/dshc.1"
dshc plugin catalog policy | grep 'Enforces an organisation'

for kind in connector policy; do
    dshc plugin new "my-$kind" --kind "$kind"
    (cd "my-$kind" && cmake -B build && cmake --build build && ctest --test-dir build)
    dshc plugin add "my-$kind"
    rm -r "my-$kind"
done

echo '{"title": "First"}' >../site/items/42
python3 -u -m http.server --bind 127.0.0.1 --directory ../site 0 >../server.log 2>&1 &
timeout 20 sh -c 'until grep -q port ../server.log; do sleep 0.1; done'
port=$(sed -nE 's/.* port ([0-9]+).*/\1/p' ../server.log)
cat >"$DSHC_HOME/patch.yml" <<LAYER
- {id: my-connector, set: {base_url: "http://127.0.0.1:$port"}}
- {id: my-policy, set: {denied_tools: [echo]}}
LAYER

export DSHC_PROFILE=enterprise
echo made-up-token-1234 | dshc auth set MY_CONNECTOR_TOKEN
dshc call my_connector_lookup '{"id": "42"}' | grep First
dshc audit show | grep my-connector:item:42
(dshc call echo '{"text": "hi"}' || true) | grep 'denied by my-policy'
