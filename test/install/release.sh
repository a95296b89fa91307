#!/usr/bin/env bash
# Builds a clone of the committed tree, and tries it installed under a prefix and as a package.
# It needs root, and removes the packages again.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone -q "file://$root" clone
clone/dev package
cmake --install clone/build --prefix "$scratch/a prefix" >/dev/null
mv clone/build/*.deb .
rm -rf clone

"$root/test/install/run.sh" "$scratch/a prefix"
trap 'dpkg --purge dshc-desktop dshc; rm -rf "$scratch"' EXIT
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ./dshc_*.deb
"$root/test/install/run.sh" /usr

# Each refusal shows how far the command got: only the second comes from the window's library.
refusal() {
    HOME=$scratch DISPLAY=$scratch/none:0 WAYLAND_DISPLAY=none /usr/bin/dshc desktop 2>&1 || true
}
[[ $(refusal) == *"install the package dshc-desktop"* ]]
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ./dshc-desktop_*.deb
[[ $(refusal) == *"the display cannot be opened"* ]]
[[ -f /usr/share/applications/dshc.Desktop.desktop ]]
