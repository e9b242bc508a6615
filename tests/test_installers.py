"""The installers, around a stand-in for the program."""

import os
import shutil
import subprocess
import sys
import tarfile
from email import message_from_string
from pathlib import Path
from types import SimpleNamespace

import pytest

INSTALLER = Path(__file__).resolve().parents[1] / "installer"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the archive is for Linux")


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(INSTALLER)


def program_folder(folder, *libraries):
    (folder / "_internal").mkdir(parents=True)
    for name in ("examiner", "examiner-gui"):
        (folder / name).write_text('#!/bin/sh\necho "ran $*"\n')
        (folder / name).chmod(0o755)
    for name in libraries:
        (folder / "_internal" / name).write_text(name)
    return folder


def unpacked(folder, *libraries):
    from wrap import linux_archive

    with tarfile.open(linux_archive(program_folder(folder / "examiner", *libraries), "release")) as archive:
        archive.extractall(folder, filter="tar")
    return folder / "release"


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / "Zoë's home").mkdir()
    return folder


def shell(home, *command):
    return subprocess.run(command, env={"HOME": str(home), "PATH": os.defpath}, capture_output=True, text=True)


def files_in(folder):
    return {path.name for path in folder.rglob("*") if not path.is_dir()}


@on_linux
def test_it_installs_upgrades_and_uninstalls_around_a_case(tmp_path, home):
    target, data = home / ".local" / "opt" / "examiner", home / ".local" / "share"
    assert shell(home, unpacked(tmp_path / "1", "old.so") / "install.sh").returncode == 0
    assert shell(home, home / ".local" / "bin" / "examiner", "doctor").stdout == "ran doctor\n"
    assert f'Exec="{target}/examiner-gui" %F' in (data / "applications" / "examiner.desktop").read_text()
    assert {"examiner.svg", "examiner-case.xml"} <= files_in(data)
    for folder in (target, target / "_internal"):
        (folder / "kept.examiner").write_text("a case")

    assert shell(home, unpacked(tmp_path / "2", "new.so") / "install.sh").returncode == 0
    assert files_in(target / "_internal") == {"new.so", "kept.examiner"}
    assert shell(home, target / "uninstall.sh").returncode == 0
    assert [path.read_text() for path in target.rglob("*") if not path.is_dir()] == ["a case"] * 2
    assert not files_in(home) & {"examiner", "examiner.desktop", "examiner.svg", "examiner-case.xml"}


@on_linux
def test_a_folders_name_stays_text_in_the_menu_entry(tmp_path, home):
    assert shell(home, unpacked(tmp_path) / "install.sh", home / '100% "$(x)"').returncode == 0
    entry = (home / ".local" / "share" / "applications" / "examiner.desktop").read_text()
    assert r'/100%% \\"\\$(x)\\"/examiner-gui" %F' in entry


@on_linux
def test_it_replaces_nothing_that_it_did_not_install(tmp_path, home):
    (home / "examiner").write_text("someone else's")
    refused = shell(home, unpacked(tmp_path) / "install.sh", home)
    assert refused.returncode == 1 and "another examiner" in refused.stderr
    assert files_in(home) == {"examiner"} and (home / "examiner").read_text() == "someone else's"


@pytest.mark.skipif(not shutil.which("makensis"), reason="needs NSIS")
def test_the_windows_installer_holds_the_small_edition_and_not_the_full_one(qapp, tmp_path):
    from wrap import windows_installer

    folder = program_folder(tmp_path / "examiner", "a $name.dll")
    (folder / "_internal" / "large.dll").write_bytes(os.urandom(1_000_000))
    small, full = (windows_installer(folder, str(full), full=full).read_bytes() for full in (False, True))
    assert small[:2] == full[:2] == b"MZ" and len(full) < 1_000_000 < len(small)


@pytest.mark.parametrize(
    ("stated", "refused"),
    [
        ("License-Expression: GPL-3.0-or-later", True),
        ("Classifier: License :: OSI Approved :: GNU General Public License v2 (GPLv2)", True),
        ("License-Expression: LGPL-3.0-only OR GPL-2.0-only", False),
        ("License-Expression: GPL-3.0-or-later WITH GCC-exception-3.1", False),
        ("License: MIT", False),
    ],
)
def test_only_a_package_with_no_other_licence_counts_as_gpl(stated, refused):
    from notices import is_gpl

    assert is_gpl(SimpleNamespace(metadata=message_from_string(stated))) is refused


def test_a_gpl_library_stops_the_build(tmp_path):
    from notices import gather

    with pytest.raises(SystemExit, match="libreadline"):
        gather([str(tmp_path / "libreadline.so.8")], tmp_path / "licences")


def test_the_notices_have_what_is_built_into_other_libraries_and_nvidia_s_terms_only_with_cuda(tmp_path):
    from notices import gather

    for name, has_cuda in (("Qt6Core.dll", False), ("cudnn64_9.dll", True)):
        gather([str(tmp_path / name)], folder := tmp_path / "licences")
        assert {"PCRE2.txt", "md4c.txt", "winpthreads.txt"} <= {each.name for each in folder.rglob("*")}
        assert (folder / "nvidia" / "cuDNN.txt").exists() is has_cuda
