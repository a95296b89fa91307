#!/usr/bin/env bash
# Builds, tests and packages the committed tree on Debian 13, which debootstrap installs in FOLDER.
# It needs root.
# usage: debian13.sh FOLDER
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
system=$(realpath -m "$1")

if [[ ! -e $system/installed ]]; then
    debootstrap --variant=minbase --include=ca-certificates,git trixie "$system" >/dev/null
    touch "$system/installed"
fi
cp /etc/hosts /etc/resolv.conf "$system/etc/"
cp -r /usr/local/share/ca-certificates "$system/usr/local/share/"
[[ -d $system/dshc ]] || git init -q "$system/dshc"
git -C "$system/dshc" fetch -q "$root" HEAD
git -C "$system/dshc" checkout -qf FETCH_HEAD

# The kernel refuses user namespaces inside a plain chroot, and the sandbox needs them.
# shellcheck disable=SC2016
unshare --mount bash -ec '
    mount --bind "$0" "$0"
    cd "$0"
    for folder in dev proc sys; do mount --rbind "/$folder" "$folder"; done
    pivot_root . mnt
    export PATH=/usr/sbin:/usr/bin
    hash -r
    umount --lazy /mnt
    cd /dshc
    update-ca-certificates >/dev/null
    ./dev test
    test/install/release.sh' "$system"
