"""The `examiner-train ink` command."""

from argparse import ArgumentParser, Namespace

from ..progress import ProgressReporter
from .common import add_collection_arguments, add_small_network_arguments, font_files, words_folder

SUMMARY = "train the network that finds handwriting among clutter"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_collection_arguments(parser)
    add_small_network_arguments(parser)


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Train the network that separates handwriting from its background, and export it with 8-bit weights."""
    from ..ink.train import INPUT_SHAPE, ink_task
    from ..inventory import read_handwriting, without_calibration_writers
    from ..small_networks import export_small_network
    from ..trainer import train_for_minutes

    with words_folder(options) as words:
        fonts, pages = font_files(options), read_handwriting(options.collection, words, progress)
        task = ink_task(without_calibration_writers(pages), fonts, options.start)
        train_for_minutes(task, options.minutes, options.out, progress, ("ink", options.start, pages, fonts))
        export_small_network(task, options.out, progress, INPUT_SHAPE, quantize=True)
