"""Sets Examiner up in `.venv`, with the system libraries that Qt needs, and then does one job."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
FULL_EDITION = "[freeze,train]"
CUDA_TORCH = "https://download.pytorch.org/whl/cu130"

# Debian's and Ubuntu's names. Offscreen tests pass without most of these; a real window does not open.
QT_PACKAGES = [
    "fonts-dejavu-core",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libglib2.0-bin",  # brings GLib, whose own package name differs between releases
    "libwayland-client0",
    "libwayland-cursor0",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
]


def run(*command: str | Path) -> None:
    print("+", *command, flush=True)
    status = subprocess.run(command, cwd=ROOT, check=False).returncode
    if status:
        sys.exit(status)


def is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ", package]
    return "installed" in subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()


def install_system_packages() -> None:
    if sys.platform != "linux":
        return
    if not shutil.which("apt-get"):
        print("If the window does not open, install your system's equivalents of:", *QT_PACKAGES)
        return
    wanted = QT_PACKAGES + (["python3-venv"] if sys.base_prefix == "/usr" else [])
    missing = [package for package in wanted if not is_installed(package)]
    if missing:
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]
        run(*apt, "update")
        run(*apt, "install", "--yes", "--no-install-recommends", *missing)


def install_project(extras: str) -> None:
    """Once done for this `pyproject.toml`, it is not done again, so later starts need no network."""
    stamp = VENV / f"installed{extras}"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    run(sys.executable, "-m", "venv", VENV)
    if os.name == "nt" and extras == FULL_EDITION:  # PyPI's torch for Windows has no CUDA
        run(PROGRAMS / "python", "-m", "pip", "install", "--upgrade", "torch", "torchvision", "--index-url", CUDA_TORCH)
    run(PROGRAMS / "python", "-m", "pip", "install", "--disable-pip-version-check", "--editable", f".{extras}")
    stamp.write_text(wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "job", choices=["sample", "test", "build", "dev"], help="dev only installs the developers' tools"
    )
    parser.add_argument("options", nargs=argparse.REMAINDER, help="passed on to examiner or pytest")
    arguments = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036  (this script runs before pip can say so)
        sys.exit("Examiner needs Python 3.11 or newer.")

    install_system_packages()
    packaging = "[freeze]" if os.environ.get("EXAMINER_EDITION") == "cpu" else FULL_EDITION
    install_project({"sample": "", "build": packaging}.get(arguments.job, "[dev,train,freeze]"))
    # pip does this for every package but an editable one.
    run(PROGRAMS / "python", "-m", "compileall", "-q", "examiner_app", "training")
    if arguments.job == "sample":
        run(PROGRAMS / "examiner", "--sample", *arguments.options)
    elif arguments.job == "test":
        run(PROGRAMS / "python", "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments.options)
    elif arguments.job == "build":
        run(PROGRAMS / "pyinstaller", "--noconfirm", "--clean", "--log-level=WARN", "examiner.spec")
        run(PROGRAMS / "python", Path("installer", "wrap.py"), Path("dist", "examiner"))


if __name__ == "__main__":
    main()
