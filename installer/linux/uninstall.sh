#!/bin/sh
# Removes the files that install.sh made, and no others. Cases, models and settings stay.
set -eu
cd "$(dirname "$0")"
here=$(pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
[ -f installed-files ] || {
    echo "Examiner is not installed in $here." >&2
    exit 1
}

for program in examiner examiner-gui examiner-train; do
    [ "$(readlink "$HOME/.local/bin/$program")" != "$here/$program" ] || rm "$HOME/.local/bin/$program"
done
# The menu entry may belong to a later installation in another folder.
if [ "$(cat installed-entry 2>/dev/null)" = "$(cat "$data/applications/examiner.desktop" 2>/dev/null)" ]; then
    rm -f "$data/applications/examiner.desktop" "$data/mime/packages/examiner-case.xml" \
        "$data/icons/hicolor/scalable/apps/examiner.svg"
    update-mime-database "$data/mime" 2>/dev/null || true
    update-desktop-database "$data/applications" 2>/dev/null || true
fi
# A folder that holds anything else is not empty, and stays.
xargs -0 rm -df -- <installed-files 2>/dev/null || true
rm -f installed-files installed-entry
cd /
rmdir "$here" 2>/dev/null || true
echo "Examiner has been removed. Your cases, models and settings are untouched."
