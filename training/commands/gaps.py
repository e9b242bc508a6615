"""The `examiner-train gaps` command."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import TrainingError
from ..progress import ProgressReporter
from .common import add_collection_arguments, check_output, non_negative

SUMMARY = "fit and print the weights that judge gaps between words, or train the gap network with --out"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_collection_arguments(parser, "one folder of scans for each writer")
    truth = "tables that give the box of each word, or the box and word count of each line"
    parser.add_argument("--truth", type=Path, nargs="+", required=True, metavar="CSV", help=truth)
    parser.add_argument("--out", type=Path, metavar="NETWORK.onnx", help="train the network, and write it here")
    parser.add_argument("--minutes", type=non_negative, default=8.0, help="how long to train the network")


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Train and export the network that finds word gaps, or without `--out` fit and print the gap features' weights.

    The weights are printed last, as one line of JSON in the format of `resources/gap-weights.json`.
    """
    from examiner_app.scans.files import find_scans

    from ..data.truth import read_truth
    from ..gaps import calibrate_gap_network, fit_gap_weights, gap_task, read_gaps
    from ..small_networks import export_small_network
    from ..trainer import train_for_minutes

    truth = read_truth(options.truth, text_matters=False)
    if not (scans := [scan for scan in find_scans(options.collection) if scan.stem in truth]):
        raise TrainingError("None of the collection's scans is listed in the tables of word boxes that you gave.")
    if options.out:
        check_output(options.out)
        if not options.minutes:
            raise TrainingError("A new model must be trained, so --minutes must be greater than 0.")
    training, held = read_gaps(scans, truth, progress)
    if not options.out:
        progress.say("done", json.dumps({"weights": fit_gap_weights([*training, *held]).round(2).tolist()}))
        return
    if not (training and held):
        raise TrainingError(
            "Training the model that finds the gaps between words needs scans by several writers, with one "
            "folder for each writer."
        )
    train_for_minutes(task := gap_task(training), options.minutes, options.out, progress, (scans, truth))
    calibrate_gap_network(task.model, held, progress)
    export_small_network(task, options.out, progress)
