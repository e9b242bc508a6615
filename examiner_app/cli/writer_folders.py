"""Reads folders that hold a sub-folder of scans for each writer, as `--known` and `--background` name them."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..engine.description import Profile
from ..engine.model import Model
from ..evidence.background import Exemplars
from ..scans.files import find_scans_by_writer
from ..scans.page import ScanError
from ..workflow.processes import processes
from .running import CommandError, ScanFiles, ending_on


def stated_profiles(
    files: ScanFiles, names: Sequence[str], model: Model, script: str
) -> dict[str, Profile | ScanError | None]:
    """Return each scan's handwriting features by file name, marked with the script (such as Latin) that the user
    gave."""
    read = files.read(names, lambda data: processes.profile(model, data))
    return {name: replace(each, script=script) if isinstance(each, Profile) else each for name, each in read.items()}


def exemplars_in(
    folder: Path, scans: Mapping[str, Sequence[Path]], model: Model, script: str, files: ScanFiles
) -> Exemplars:
    """Return the handwriting features of the scans in a folder, by writer. Every other file in it is reported."""
    read = stated_profiles(files, files.names_in(folder, scans), model, script)
    return {
        writer: {str(path): each for path in own if not isinstance(each := read[str(path)], ScanError)}
        for writer, own in scans.items()
    }


def background_in(options: argparse.Namespace, model: Model, files: ScanFiles) -> Exemplars:
    """Return the writers of the `--background` folder, or none if that option is not given."""
    if options.background is None:
        return {}
    with ending_on(ScanError, subject=f"examiner: {options.background}"):
        scans = find_scans_by_writer(options.background)
    if not scans:
        raise CommandError(
            f"{options.background} has no background writers. It must contain one folder of scans for each writer."
        )
    found = exemplars_in(options.background, scans, model, options.script, files)
    return {f"{writer} (background)": own for writer, own in found.items()}
