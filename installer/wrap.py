"""Packs PyInstaller's output for delivery: as an archive with `install.sh` on Linux, or an installer on Windows."""

import argparse
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from editions import SMALL_LIMIT
from icon import DRAWING, write_icon

from examiner_app import __version__

HERE = Path(__file__).resolve().parent


def unpacked_size(folder: Path) -> int:
    """Return the total size of the files in a folder, in bytes."""
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())


def linux_archive(folder: Path, name: str) -> Path:
    """Write the `.tar.gz` archive beside `folder`, and return its path."""

    def unowned(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        return entry

    path = folder.with_name(f"{name}.tar.gz")
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.add(HERE / "linux" / "install.sh", f"{name}/install.sh", filter=unowned)
        for part in (HERE / "linux" / "uninstall.sh", HERE / "linux" / "examiner-case.xml", DRAWING):
            archive.add(part, f"{name}/examiner/{part.name}", filter=unowned)
        archive.add(folder, f"{name}/examiner", filter=unowned)
    return path


def windows_installer(folder: Path, name: str, *, full: bool) -> Path:
    """Build the NSIS installer beside `folder`, and return its path.

    An NSIS installer holds at most 2 GB, so the full edition's files stay in a folder beside it.
    """
    path = folder.with_name(f"{name}-setup.exe")
    removals = [
        "{} `$INSTDIR\\{}`".format(
            "RMDir" if each.is_dir() else "Delete", str(PureWindowsPath(each.relative_to(folder))).replace("$", "$$")
        )
        for each in sorted(folder.rglob("*"), reverse=True)
    ]
    with TemporaryDirectory() as temporary:
        listing = Path(temporary, "removals.nsh")
        listing.write_text("\n".join(removals), encoding="utf-8-sig")
        values = {"VERSION": __version__, "PAYLOAD": folder.resolve(), "OUT": path.resolve(), "REMOVALS": listing}
        values |= {"ICON": write_icon(Path(temporary, "examiner.ico")), "KILOBYTES": unpacked_size(folder) // 1024}
        defines = [f"-D{key}={value}" for key, value in values.items()] + ["-DBESIDE"] * full
        compiler = shutil.which("makensis") or shutil.which("makensis", path=r"C:\Program Files (x86)\NSIS")
        if compiler is None:
            sys.exit("The Windows installer needs NSIS, whose makensis was not found.")
        subprocess.run([compiler, "-V2", "-WX", *defines, HERE / "windows" / "examiner.nsi"], check=True)
    return path


def main() -> None:
    """Pack the folder that the command line names, after checking the small edition's size limit."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="PyInstaller's output folder")
    parser.add_argument(
        "--system", choices=["linux", "windows"], default="windows" if sys.platform == "win32" else "linux"
    )
    options = parser.parse_args()
    full, size = any(options.folder.glob("examiner-train*")), unpacked_size(options.folder)
    if not full and size > SMALL_LIMIT:
        sys.exit(f"The small edition takes {size / 1e6:.0f} MB, and may take {SMALL_LIMIT / 1e6:.0f}.")
    name = f"examiner-{__version__}-{options.system}-{'full' if full else 'cpu'}"
    if options.system == "linux":
        made = linux_archive(options.folder, name)
    else:
        made = windows_installer(options.folder, name, full=full)
    print(f"Wrote {made}: {made.stat().st_size / 1e6:.0f} MB, for {size / 1e6:.0f} MB installed.")


if __name__ == "__main__":
    main()
