#!/usr/bin/env bash
# Builds a clone of the committed tree, and tries it installed under a prefix and as a package.
# It needs root, and removes the package again.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone -q "file://$root" clone
clone/dev package
cmake --install clone/build --prefix "$scratch/a prefix" >/dev/null
mv clone/build/dshc_*.deb .
rm -rf clone

"$root/test/install/run.sh" "$scratch/a prefix"
trap 'dpkg --purge dshc; rm -rf "$scratch"' EXIT
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ./dshc_*.deb
"$root/test/install/run.sh" /usr
