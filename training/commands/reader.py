"""The `examiner-train reader` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..progress import ProgressReporter
from .common import (
    add_card_arguments,
    add_collection_arguments,
    add_device_argument,
    add_output_arguments,
    words_folder,
)

SUMMARY = "train the text recogniser on transcripts from tables or cases"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_collection_arguments(parser, "one folder of scans for each writer, or a case file")
    add_output_arguments(parser, "READER.onnx", minutes=30.0)
    truth = "tables that give the box and the text of each word or line"
    parser.add_argument("--truth", type=Path, nargs="+", default=[], metavar="CSV", help=truth)
    parser.add_argument("--cases", type=Path, nargs="+", default=[], metavar="CASE", help="cases with corrected text")
    parser.add_argument("--from", dest="start", type=Path, metavar="READER.onnx", help="the recogniser to start from")
    add_device_argument(parser)
    add_card_arguments(parser)


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Make a text recogniser from transcribed writing."""
    from ..reader.pipeline import build_recognizer

    with words_folder(options) as words:
        build_recognizer(options, words, progress)
