"""The `examiner-train sorter` command."""

from argparse import ArgumentParser, Namespace

from ..progress import ProgressReporter
from .common import add_collection_arguments, add_small_network_arguments, font_files, words_folder

SUMMARY = "train the word classifier, which tells handwriting from print and clutter"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_collection_arguments(parser)
    add_small_network_arguments(parser)


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Train and export the word classifier, which tells handwriting from print and clutter."""
    from ..inventory import read_handwriting
    from ..small_networks import export_small_network
    from ..trainer import train_for_minutes
    from ..word_classifier.train import word_classifier_task

    with words_folder(options) as words:
        fonts, pages = font_files(options), read_handwriting(options.collection, words, progress)
        task = word_classifier_task(pages, fonts, options.start)
        train_for_minutes(task, options.minutes, options.out, progress, ("sorter", options.start, pages, fonts))
    export_small_network(task, options.out, progress)
