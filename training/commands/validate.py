"""The `examiner-train validate` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import TrainingError
from ..progress import ProgressReporter
from .common import add_collection_arguments, words_folder

SUMMARY = "measure a handwriting model on writers that it was not trained on"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("model", type=Path, metavar="MODEL.onnx", help="the model to measure")
    add_collection_arguments(parser)
    parser.add_argument("--out", type=Path, default=Path("validation.html"), metavar="REPORT.html")
    parser.add_argument("--no-page-branch", dest="page_branch", action="store_false", help="use a GRN's words alone")


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Measure the model on the collection, and write the report."""
    from ..existing import validate

    if options.out.suffix != ".html":
        raise TrainingError("The report's name must end in .html.")
    with words_folder(options) as words:
        validate(options.model, options.collection, options.out, words, progress, page_branch=options.page_branch)
