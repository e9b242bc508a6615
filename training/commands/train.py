"""The `examiner-train train` command."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields

from ..progress import ProgressReporter
from .common import (
    add_card_arguments,
    add_collection_arguments,
    add_device_argument,
    add_other_populations_argument,
    add_output_arguments,
    non_negative,
    whole_number,
)

SUMMARY = "train, calibrate, validate and export a handwriting model; repeat the command to resume"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_collection_arguments(parser)
    add_output_arguments(parser)
    parser.add_argument("--arch", choices=["grn", "cnn", "rnn"], default="grn", help="the network's architecture")
    parser.add_argument("--preset", help="for grn, compact (the default) or paper; for cnn, paper or deep")
    parser.add_argument("--from", dest="start", metavar="FILE|imagenet|none", help="a model or ResNet-18 to start from")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=non_negative, help="how long to train, apart from reading and calibrating")
    budget.add_argument("--steps", type=whole_number, help="how many steps to train, which makes a run repeatable")
    parser.add_argument("--seed", type=whole_number, default=0, help="the seed for all random choices")
    add_device_argument(parser)
    add_card_arguments(parser)
    add_other_populations_argument(parser)
    parser.add_argument("--width", type=int, help="the channels of the first stage, or the units of the LSTM")
    paper = parser.add_argument_group("the GRN's paper preset")
    paper.add_argument("--side", type=int, help="the side of the square inputs, in pixels")
    paper.add_argument("--fusion", choices=["all", "last", "none"], help="all is the GRN, last is Net2, none is Net1")
    paper.add_argument("--k", type=float, help="the page branch's share of Net1's loss")
    paper.add_argument("--no-attention", dest="attention", action="store_const", const=False, help="omit the masks")


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Make a handwriting model from a collection."""
    from ..processes import distributed_context
    from ..recipes import network_options, recipe_for
    from ..run import Settings, run_training

    recipe = recipe_for(options.arch, options.preset, network_options(vars(options)))
    given = {each.name: getattr(options, each.name) for each in fields(Settings) if each.name in options}
    with distributed_context(options.device) as processes:
        run_training(Settings(recipe=recipe, **given), processes, progress)
