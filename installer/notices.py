"""Gathers the licences of everything in a package into one folder. A GPL library stops the build."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).parent
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
GPL_LIBRARY = re.compile(
    r"readline|gdbm|x26[45]|jbig|postproc|pillow_heif|^(lib)?fftw"
    r"|Qt6(VirtualKeyboard|Charts|Graphs|DataVis|Quick3D|QuickTimeline|WaylandCompositor|QmlCompiler|Lottie)"
)
INTRODUCTION = """\
Examiner is packaged with the software below. Each folder here holds that part's licence and notices.

Qt, PySide6, libheif, libde265 and some system libraries are used under the LGPL. They are separate shared libraries in
_internal, and you may replace them. The LGPL is written as additions to the GPL, so both texts are in this folder. The
compiler's run-time libraries carry the GCC Runtime Library Exception. Where a part offers a choice of licences, it is
used under one that is not the GPL. OpenCV's notices name video codecs, which are left out of this package.
The folders named within-... have the notices of libraries that are built into others. NVIDIA's CUDA and cuDNN, where
they are present, are used under the terms in the folder nvidia.

Sources: Qt and PySide6 at https://download.qt.io, each Python package at its home page, and each system library in the
source package of the same name and version.

The models are for non-commercial use only. Their card, under Model > Models, gives their training data and its terms.
"""


def is_gpl(package: metadata.Distribution) -> bool:
    """Return whether a package's metadata offers no licence other than the GPL."""
    fields = package.metadata
    stated = fields.get_all("License-Expression") or [
        *(each for each in fields.get_all("Classifier") or [] if each.startswith("License ::")),
        *(each.strip()[:80] for each in fields.get_all("License") or []),
    ]
    choices = [choice for each in stated for choice in re.split(r" or ", each, flags=re.IGNORECASE)]
    return bool(choices) and all(re.search(r"\bA?GPL", each) and "exception" not in each.lower() for each in choices)


def gather(sources: Iterable[str], folder: Path) -> None:
    """Write into `folder` the licences of the files in `sources`, which are the files that go into the package."""
    files = {Path(each).resolve() for each in sources if each and Path(each).is_absolute()}
    if gpl := sorted(
        file.name for file in files if re.search(r"\.(so|dll)", file.name) and GPL_LIBRARY.search(file.name)
    ):
        sys.exit(f"These GPL libraries must not be packaged: {', '.join(gpl)}")
    shutil.rmtree(folder, ignore_errors=True)
    has_cuda = any(re.match(r"(lib)?(cudnn|cublas|cudart)", file.name) for file in files)
    shutil.copytree(HERE / "licences", folder, ignore=None if has_cuda else shutil.ignore_patterns("nvidia"))
    lines = [_copy("Python", sys.version.split()[0], "", [_python_licence()], folder)]
    for package in metadata.distributions():
        own = {Path(str(file.locate())).resolve(): file for file in package.files or []}
        if package.name == "examiner" or not files & own.keys():
            continue
        files -= own.keys()
        if is_gpl(package) and package.name != "pyinstaller":  # its launcher may be part of any program
            sys.exit(f"{package.name} is under the GPL, and must not be packaged.")
        texts = [
            path
            for path, file in own.items()
            if LICENCE_FILE.search(file.as_posix()) and path.suffix not in (".py", ".pyc", ".h") and path.is_file()
        ]
        if package.name.lower().startswith(
            ("pyside6", "shiboken6")
        ):  # their wheels may hold only Qt's commercial terms
            texts.append(HERE / "licences" / "LGPL-3.0.txt")
        home = next(iter(package.metadata.get_all("Home-page") or package.metadata.get_all("Project-URL") or [""]))
        about = [path for path in own if path.name == "METADATA" or path.parent.name == "sboms"]
        lines.append(_copy(package.name, package.version, home.rpartition(" ")[2], texts or about, folder))
    for name, version in _system_packages(file for file in files if ".so" in file.name):
        lines.append(_copy(name, version, "", [Path("/usr/share/doc", name, "copyright")], folder))
    (folder / "README.txt").write_text("\n".join([INTRODUCTION, *sorted(lines, key=str.lower), ""]), encoding="utf-8")


def _python_licence() -> Path:
    return Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")) / "LICENSE.txt"


def _copy(name: str, version: str, home: str, texts: list[Path], folder: Path) -> str:
    (folder / name).mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        target = folder / name / text.name
        shutil.copyfile(text, target.with_name(f"{number}-{text.name}") if target.exists() else target)
    return f"{name} {version} {home}".rstrip()


def _system_packages(libraries: Iterable[Path]) -> set[tuple[str, str]]:
    def dpkg(*arguments: str) -> str:
        return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True, check=False).stdout

    found = set()
    for library in libraries:
        if library.is_relative_to("/usr/lib") or library.is_relative_to("/lib"):
            owner = dpkg("--search", f"*/{library.parent.name}/{library.name}").partition(": ")[0]
            if not owner:
                sys.exit(f"No Debian package owns {library}, so its licence is unknown.")
            found.add((owner.partition(":")[0], dpkg("--show", "--showformat=${Version}", owner)))
    return found
