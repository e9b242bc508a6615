#!/bin/sh
# Installs Examiner for this user, without root: ./install.sh [FOLDER]
set -eu
here=$(cd "$(dirname "$0")" && pwd -P)
target=${1:-$HOME/.local/opt/examiner}
data=${XDG_DATA_HOME:-$HOME/.local/share}

say() {
    printf '%s\n' "$1"
    # A double click has no terminal to print to.
    [ -t 1 ] || notify-send Examiner "$1" 2>/dev/null || true
}
fail() {
    say "$1" >&2
    exit 1
}

case $target in -*) fail "Usage: install.sh [FOLDER]. The default is ~/.local/opt/examiner." ;; esac
[ -x "$here/examiner/examiner" ] || fail "The folder examiner must lie beside install.sh. Unpack the whole archive first."
mkdir -p "$target" || fail "$target cannot be created."
target=$(cd "$target" && pwd -P)
case $target/ in "$here"/examiner/*) fail "Choose a folder outside the unpacked program." ;; esac
if [ ! -f "$target/installed-files" ]; then
    for part in "$here"/examiner/*; do
        there=$target/${part##*/}
        [ ! -e "$there" ] || { [ -d "$there" ] && [ -d "$part" ]; } || fail "$target holds another ${part##*/}. Choose another folder."
    done
fi

# An earlier version goes only once the whole of this one has arrived.
say "Installing Examiner in $target..."
arriving=$(mktemp -d "$target/.arriving.XXXXXX") || fail "$target cannot be written to."
trap 'rm -rf "$arriving"' EXIT
cp -RP "$here/examiner/." "$arriving" || fail "Copying failed: is the disk full? Nothing was changed."
chmod -R u+w "$arriving"
(cd "$here/examiner" && find . -mindepth 1 -depth -print0) >"$arriving/installed-files"
[ ! -f "$target/installed-files" ] || sh "$target/uninstall.sh" >/dev/null
# Links cost no copying. A memory stick's file system has none.
cp -RPl "$arriving/." "$target" 2>/dev/null || cp -RPf "$arriving/." "$target"

mkdir -p "$HOME/.local/bin" "$data/applications" "$data/mime/packages" "$data/icons/hicolor/scalable/apps"
for program in examiner examiner-gui examiner-train; do
    link=$HOME/.local/bin/$program
    if [ -x "$target/$program" ] && { [ -L "$link" ] || [ ! -e "$link" ]; }; then
        ln -sfn "$target/$program" "$link"
    fi
done
cp "$target/examiner.svg" "$data/icons/hicolor/scalable/apps/examiner.svg"
cp "$target/examiner-case.xml" "$data/mime/packages/examiner-case.xml"
# A menu entry's command is escaped twice: as a quoted argument, then as a value.
quoted=$(printf '%s' "$target/examiner-gui" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
cat >"$data/applications/examiner.desktop" <<ENTRY
[Desktop Entry]
Type=Application
Name=Examiner
GenericName=Writer identification
Comment=Compare questioned handwriting with known writers
Exec="$quoted" %F
Icon=examiner
Terminal=false
Categories=Science;
MimeType=application/x-examiner-case;
StartupWMClass=Examiner
ENTRY
cp "$data/applications/examiner.desktop" "$target/installed-entry"
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
say "Examiner is installed, and is in your menu. To remove it, run $target/uninstall.sh"
