#!/usr/bin/env bash
# Installs Chromium, for the tests of the trace page, unless there is one already.
set -euo pipefail

for name in chromium chromium-browser google-chrome; do
    command -v "$name" >/dev/null && exit 0
done

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
if command -v apt-get >/dev/null; then
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
elif command -v dnf >/dev/null; then
    "${as_root[@]}" dnf install -y -q chromium
else
    echo "Put Chromium on PATH, or name a browser like it in BELLROOK_BROWSER." >&2
    exit 1
fi
