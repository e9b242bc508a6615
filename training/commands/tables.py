"""The `examiner-train tables` command."""

from argparse import ArgumentParser, Namespace

from ..progress import ProgressReporter
from .common import add_collection_arguments, add_device_argument, whole_number, words_folder

SUMMARY = "reproduce the tables of one of the two papers"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_collection_arguments(parser)
    parser.add_argument("--paper", choices=["grn", "cnn-rnn"], required=True, help="whose tables to reproduce")
    parser.add_argument("--steps", type=whole_number, required=True, help="how many steps to train each network")
    parser.add_argument("--writers", type=whole_number, default=60, help="how many writers to classify")
    parser.add_argument("--width", type=int, help="the channels of the GRN's first stage")
    parser.add_argument("--side", type=int, help="the side of the GRN's square inputs, in pixels")
    add_device_argument(parser)
    parser.set_defaults(out=None)


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Train the networks of the published papers on writer identification, and print their results as Markdown."""
    from ..papers.closed_set import closed_set
    from ..papers.grn_tables import grn_tables
    from ..papers.rotation_grid import rotation_grid
    from ..processes import distributed_context
    from ..recipes import network_options

    with words_folder(options) as words, distributed_context(options.device) as processes:
        data = closed_set(options.collection, words, options.writers, progress)
        if options.paper == "grn":
            text = grn_tables(data, options.steps, network_options(vars(options)), processes, progress)
        else:
            text = rotation_grid(data, options.steps, processes, progress)
    heading = (
        f"Each model in the comparison will be trained for {options.steps} steps on {len(data.training)} pages, "
        f"and tested on {len(data.test)} writers."
    )
    progress.say("done", f"{heading}\n\n{text}")
