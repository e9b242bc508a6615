"""Removes about 80 MB of unused code from a Linux package. It needs gcc and binutils."""

import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

VIDEO = re.compile(r"lib(avcodec|avformat|avutil|swscale|swresample|vpx|aom|dav1d)-")
UNSTRIPPED = ("libpython*", "python3*/lib-dynload/*.so")


def slim(folder: Path) -> None:
    """Strip the Python libraries in PyInstaller's output folder, and replace the video codecs with stubs."""
    internal = folder / "_internal"
    subprocess.run(["strip", *(file for pattern in UNSTRIPPED for file in internal.glob(pattern))], check=True)
    for library in (internal / "opencv_python_headless.libs").iterdir():
        if VIDEO.match(library.name):
            _replace_with_stub(library)
    # The two programs differ only on Windows.
    (folder / "examiner-gui").unlink()
    (folder / "examiner-gui").symlink_to("examiner")


def _replace_with_stub(library: Path) -> None:
    """Replace a video codec with a library of empty functions. OpenCV needs their names to load, but calls none."""
    listed = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True).stdout
    symbols = re.findall(r" [TDRB] ([a-z]\w+)(?:@@(\w+))?$", listed, re.MULTILINE)
    version = next((version for _, version in symbols if version), "")
    with TemporaryDirectory() as temporary:
        source, versions = Path(temporary, "hollow.c"), Path(temporary, "versions")
        source.write_text("".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name, _ in symbols))
        versions.write_text(f"{version} {{ global: *; }};")
        linking = f"-Wl,-soname,{library.name},--version-script,{versions}"
        subprocess.run(["gcc", "-shared", "-fPIC", "-s", "-nostdlib", linking, "-o", library, source], check=True)
