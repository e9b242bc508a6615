#!/usr/bin/env bash
# Tries a Linux archive on a bare system with no network: offline_trial.sh ARCHIVE ROOT KNOWN_FOLDER SCAN
# ROOT is that system, with a desktop's graphics libraries but no Python and none of Qt's xcb helpers:
#   debootstrap --variant=minbase --include=libgl1,libegl1,fontconfig-config,shared-mime-info bookworm ROOT
# Run it under xvfb-run. It needs bubblewrap, strace, xdotool and ImageMagick, and leaves what it made in ./trial.
set -euo pipefail
archive=$1 root=$2 known=$(realpath "$3") scan=$(realpath "$4")
out=$PWD/trial place="/mnt/Prüfstelle für Schriften é"
mkdir "$out" "$out/home" "$out/unpacked"
tar -xf "$archive" -C "$out/unpacked" --strip-components=1
if find "$root/usr" -name 'python*' -path '*bin/*' -o -name 'libxcb-cursor*' -o -name 'libxkbcommon*' | grep .; then
    echo "That system is not bare." && exit 1
fi

inside() {
    strace -f -qq --seccomp-bpf -e trace=socket,connect,sendto,sendmsg,bind -e signal=none -A -o "$out/sockets.log" \
        bwrap --unshare-all --die-with-parent --uid 1000 --gid 1000 --ro-bind "$root" / --dev /dev --proc /proc \
        --tmpfs /tmp --ro-bind /tmp/.X11-unix /tmp/.X11-unix --ro-bind "$XAUTHORITY" /tmp/xauth \
        --tmpfs /mnt --ro-bind "$out/unpacked" "$place" --ro-bind "$known" /mnt/known \
        --ro-bind "$scan" "/mnt/${scan##*/}" --bind "$out/home" /home --chdir /home --clearenv --setenv HOME /home \
        --setenv PATH /usr/bin:/bin --setenv DISPLAY "$DISPLAY" --setenv XAUTHORITY /tmp/xauth "$@"
}
examiner=$place/examiner/examiner questioned=/mnt/${scan##*/}

inside "$examiner" doctor
inside "$examiner" identify --known /mnt/known "$questioned" | sed -n 1,6p
inside "$examiner" new "Fall Müller.examiner" --known /mnt/known "$questioned"
inside "$examiner" report "Fall Müller.examiner" report.pdf
inside "$examiner-gui" "Fall Müller.examiner" &
timeout 120 xdotool search --sync --onlyvisible --name 'Fall M' >/dev/null
sleep 8
import -window root "$out/window.png"
pkill -f -x "$examiner-gui .*"
wait || true
if [ -e "$out/unpacked/examiner/examiner-train" ]; then
    inside "$examiner-train" train /mnt/known --out lab.onnx --minutes 1 | tail -n 4
    inside "$examiner" identify --model lab.onnx --known /mnt/known "$questioned" | sed -n 1,6p
fi

inside "$place/install.sh"
inside /home/.local/bin/examiner verify "Fall Müller.examiner"
inside /home/.local/opt/examiner/uninstall.sh
test -s "$out/home/Fall Müller.examiner" -a ! -e "$out/home/.local/opt/examiner"
test ! -s "$out/home/.local/share/Examiner/errors.log"
if grep -E '(connect|sendto|sendmsg)\(.*AF_INET' "$out/sockets.log"; then
    echo "A connection was attempted." && exit 1
fi
echo "Passed. No connection was attempted, and $(grep -c 'socket(AF_INET' "$out/sockets.log") internet sockets were made."
