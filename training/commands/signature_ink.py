"""The `examiner-train signature-ink` command."""

from argparse import ArgumentParser, Namespace

from ..progress import ProgressReporter
from .common import add_collection_arguments, add_small_network_arguments, check_output, font_files

SUMMARY = "train the network that separates a signature from lines, print and stamps"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_collection_arguments(parser, "one folder for each signer, holding genuine and perhaps forged and disguised")
    add_small_network_arguments(parser)


def run(options: Namespace, progress: ProgressReporter) -> None:
    """Train and export the network that separates a signature from its background.

    The signers who calibrate the signature model are left out of the training data.
    """
    from ..ink.train import INPUT_SHAPE
    from ..signatures.background_removal import signature_ink_task
    from ..signatures.collection import held_out_signers, read_signers
    from ..small_networks import export_small_network
    from ..trainer import train_for_minutes

    check_output(options.out)
    fonts, signers = font_files(options), read_signers(options.collection, progress)
    excluded = held_out_signers(signers)
    inks = [ink for signer in signers if signer not in excluded for ink in (*signer.genuine, *signer.forged)]
    task = signature_ink_task(inks, fonts, options.start)
    train_for_minutes(task, options.minutes, options.out, progress, (options.start, signers, fonts))
    export_small_network(task, options.out, progress, INPUT_SHAPE)
