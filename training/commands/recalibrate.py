"""The `examiner-train recalibrate` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..progress import ProgressReporter
from .common import (
    add_collection_arguments,
    add_other_populations_argument,
    add_output_arguments,
    whole_number,
    words_folder,
)

SUMMARY = "fit a handwriting model's likelihood ratios to another population, without training"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("model", type=Path, metavar="MODEL.onnx", help="the model to recalibrate")
    add_collection_arguments(parser)
    add_output_arguments(parser)
    add_other_populations_argument(parser)
    parser.add_argument("--name", default="", help="the new model's name, for its card")
    parser.add_argument("--seed", type=whole_number, default=0, help="the seed for simulated pens, papers and flaws")


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Write a copy of the model that is calibrated on the collection."""
    from ..existing import recalibrate

    with words_folder(options) as words:
        paths = options.model, options.collection, options.out, words
        recalibrate(*paths, options.name, progress, options.other_populations, options.seed)
