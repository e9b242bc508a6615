"""The `examiner-train suitability` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import TrainingError
from ..progress import ProgressReporter
from .common import add_collection_arguments, add_small_network_arguments, font_files, words_folder

SUMMARY = "train the network that identifies the script and measures the damage of a copy"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_collection_arguments(parser)
    add_small_network_arguments(parser)
    scripts = "scans whose paths match PATTERN are in the script NAME; all others are Latin"
    parser.add_argument("--script", nargs=2, action="append", default=[], metavar=("NAME", "PATTERN"), help=scripts)
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="KIND", help="flaws and scripts kept for testing")


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Train the network that identifies the script and measures image damage, and export it with 8-bit weights."""
    from examiner_app.layout.elements import SCRIPTS

    from ..data.flaws import FLAWS
    from ..inventory import read_handwriting, without_calibration_writers
    from ..small_networks import export_small_network
    from ..suitability.lettering import typefaces_in
    from ..suitability.train import suitability_task
    from ..trainer import train_for_minutes

    if unknown := {*options.leave_out, *(name for name, _ in options.script)} - {*FLAWS, *SCRIPTS}:
        raise TrainingError(
            f"{min(unknown)} is not a known writing system or scan defect. Choose from: "
            f"{', '.join([*SCRIPTS, *FLAWS])}."
        )
    with words_folder(options) as words:
        fonts, by_script = font_files(options), dict[str, list]()
        for page in without_calibration_writers(read_handwriting(options.collection, words, progress)):
            script = next((name for name, pattern in options.script if Path(page.name).match(pattern)), "Latin")
            by_script.setdefault(script, []).append(page)
        faces = {name: own for name, own in typefaces_in(fonts).items() if name not in options.leave_out}
        flaws = [name for name in FLAWS if name not in options.leave_out]
        task = suitability_task(by_script, faces, flaws, options.start)
        train_for_minutes(task, options.minutes, options.out, progress, (options.start, by_script, faces, flaws))
        export_small_network(task, options.out, progress, quantize=True)
