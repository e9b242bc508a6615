"""What each of `examiner-train`'s commands does with its arguments."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from examiner_app.engine.model import Model
from examiner_app.layout.learned_ink import TILE
from examiner_app.layout.model import SCRIPTS
from examiner_app.scans.files import scans_in

from . import existing
from .data.flaws import FLAWS
from .data.split import split
from .data.store import StoredPage
from .data.truth import read_truth
from .errors import TrainingError
from .gaps import fit_weights, read_gaps, train_gaps
from .ink.train import patches, train_ink
from .inventory import read_collection
from .papers.grn_tables import grn_tables
from .papers.rotation_grid import rotation_grid
from .processes import distributed_context
from .progress import Progress
from .reader.command import reader
from .recipes import OPTIONS, recipe_for
from .run import Settings, run_training
from .signatures.command import signature_ink, signatures
from .small_networks import SAMPLES, export_small_network
from .suitability.lettering import typefaces_in
from .suitability.train import examples, train_suitability
from .word_classifier.train import train_word_classifier


@contextmanager
def _words(options: Namespace) -> Iterator[Path]:
    """Checks the output's place before the long work. The words lie beside it, not in a shared temporary folder."""
    out = getattr(options, "out", Path("out"))
    if out.is_dir() or not out.parent.is_dir():
        raise TrainingError(f"{out} cannot be written: it must name a file in a folder that exists.")
    with TemporaryDirectory(".words", dir=out.parent) as folder:
        yield options.words or Path(folder)


def _network_options(options: Namespace) -> dict[str, str]:
    return {name: str(value) for name in OPTIONS if (value := getattr(options, name, None)) is not None}


def _train(options: Namespace, progress: Progress) -> None:
    recipe = recipe_for(options.arch, options.preset, _network_options(options))
    names = (
        "collection",
        "out",
        "start",
        "minutes",
        "steps",
        "seed",
        "name",
        "about",
        "terms",
        "words",
        "other_populations",
    )
    with distributed_context(options.device) as processes:
        run_training(Settings(recipe=recipe, **{name: getattr(options, name) for name in names}), processes, progress)


def _validate(options: Namespace, progress: Progress) -> None:
    if options.out.suffix != ".html":
        raise TrainingError("The report's name must end in .html.")
    with _words(options) as words:
        existing.validate(
            options.model, options.collection, options.out, words, progress, page_branch=options.page_branch
        )


def _recalibrate(options: Namespace, progress: Progress) -> None:
    with _words(options) as words:
        existing.recalibrate(
            options.model,
            options.collection,
            options.out,
            words,
            options.name,
            progress,
            options.other_populations,
            options.seed,
        )


def _tables(options: Namespace, progress: Progress) -> None:
    with _words(options) as words, distributed_context(options.device) as processes:
        if options.paper == "grn":
            text = grn_tables(
                options.collection,
                words,
                options.writers,
                options.steps,
                _network_options(options),
                processes,
                progress,
            )
        else:
            text = rotation_grid(options.collection, words, options.writers, options.steps, processes, progress)
    progress.say("done", text)


def _pages_and_fonts(options: Namespace, words: Path, progress: Progress) -> tuple[list[StoredPage], list[Path]]:
    fonts = sorted(file for file in options.fonts.rglob("*") if file.suffix.lower() in (".ttf", ".otf"))
    pages = read_collection(options.collection, words, progress) if fonts and (options.minutes or options.start) else []
    if not pages:
        raise TrainingError("This needs some fonts, some handwriting and some minutes.")
    return pages, fonts


def _sorter(options: Namespace, progress: Progress) -> None:
    with _words(options) as words:
        pages, fonts = _pages_and_fonts(options, words, progress)
        export_small_network(train_word_classifier(pages, fonts, options.minutes, options.start, progress), options.out)
    progress.say("done", f"Wrote {options.out}.")


def _not_for_calibrating(pages: list[StoredPage]) -> list[StoredPage]:
    """The writers who calibrate the shipped model go through these networks too, and must be new to them."""
    return split(pages, set(Model.load(device="cpu").card.trained_on)).training


def _ink(options: Namespace, progress: Progress) -> None:
    with _words(options) as words:
        pages, fonts = _pages_and_fonts(options, words, progress)
        pages = _not_for_calibrating(pages)
        network = train_ink(pages, fonts, options.minutes, options.start, progress)
        export_small_network(network, options.out, (3, TILE, TILE), list(islice(patches(pages, fonts), SAMPLES)))
    progress.say("done", f"Wrote {options.out}.")


def _suitability(options: Namespace, progress: Progress) -> None:
    if unknown := {*options.leave_out, *(name for name, _ in options.script)} - {*FLAWS, *SCRIPTS}:
        raise TrainingError(f"{min(unknown)} is none of: {', '.join([*SCRIPTS, *FLAWS])}.")
    with _words(options) as words:
        pages, fonts = _pages_and_fonts(options, words, progress)
        by_script: dict[str, list[StoredPage]] = {}
        for page in _not_for_calibrating(pages):
            script = next((name for name, pattern in options.script if Path(page.name).match(pattern)), "Latin")
            by_script.setdefault(script, []).append(page)
        faces = {name: own for name, own in typefaces_in(fonts).items() if name not in options.leave_out}
        flaws = [name for name in FLAWS if name not in options.leave_out]
        network = train_suitability(by_script, faces, flaws, options.minutes, options.start, progress)
        samples = list(islice(examples(by_script, faces, flaws, np.random.default_rng(0)), SAMPLES))
    export_small_network(network, options.out, samples=samples)
    progress.say("done", f"Wrote {options.out}.")


def _reader(options: Namespace, progress: Progress) -> None:
    with _words(options) as words:
        reader(options, words, progress)


def _gaps(options: Namespace, progress: Progress) -> None:
    truth = read_truth(options.truth, text_matters=False)
    scans = [scan for scan in scans_in(options.collection) if scan.stem in truth]
    if not scans:
        raise TrainingError("The tables name none of the collection's scans.")
    if options.out and not options.minutes:
        raise TrainingError("This needs some minutes.")
    training, held = read_gaps(scans, truth, progress)
    if options.out:
        export_small_network(train_gaps(training, held, options.minutes, progress), options.out)
        progress.say("done", f"Wrote {options.out}.")
    else:
        progress.say("done", f"WEIGHTS = np.array({fit_weights([*training, *held]).round(2).tolist()})")


COMMANDS: dict[str, Callable[[Namespace, Progress], None]] = {
    "train": _train,
    "validate": _validate,
    "recalibrate": _recalibrate,
    "tables": _tables,
    "sorter": _sorter,
    "suitability": _suitability,
    "ink": _ink,
    "gaps": _gaps,
    "reader": _reader,
    "signatures": signatures,
    "signature-ink": signature_ink,
}
