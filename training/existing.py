"""Validates or recalibrates a finished model on a collection, with no training."""

import hashlib
from dataclasses import replace
from pathlib import Path

import onnx

from examiner_app.atomic_files import write_atomically
from examiner_app.engine.card import FORMAT
from examiner_app.engine.model import Model
from examiner_app.layout.elements import LAYOUT_VERSION
from examiner_app.models.files import read_model_file
from examiner_app.provenance import network_digests

from .data.split import (
    MAX_HELD_OUT_WRITERS,
    MIN_CALIBRATION_WRITERS,
    pages_by_writer,
    pages_of_unseen_writers,
    stable_shuffle,
    writers_with_several_pages,
)
from .data.store import StoredPage
from .errors import TrainingError
from .export import serialize_model
from .fitting.assess import LIMITS, assess
from .fitting.report import write_report
from .fitting.scope import merged
from .inventory import read_collection
from .legacy import with_reference_axes
from .progress import ProgressReporter

EARLIER = " (from an earlier calibration)"


def validate(
    path: Path, collection: Path, report: Path, words: Path, progress: ProgressReporter, *, page_branch: bool
) -> None:
    """Measure a model on those writers of a collection that it was not trained on, and write an HTML report.

    `words` is the folder for the extracted words. If `page_branch` is false, the branch of the network that sees the
    page around the words is turned off.
    """
    model = Model.load(path, threads=1)
    if not page_branch:
        model = replace(model, card=model.card.model_copy(update={"page_branch": False}))
    assessment = assess(model, _unseen_pages(model, collection, words, 1, progress), progress, recalibrate=False)
    if not assessment.searches:
        raise TrainingError("Validating needs at least three writers whom the model has not seen.")
    write_report(assessment, model.card, model.sha256, report)
    lines = assessment.on_card(model.card, "this collection").validation
    progress.say(
        "done",
        "\n".join([f"Wrote {report}.", *(f"{name}: {value}" for name, value in lines.items())]),
        report=str(report),
    )


def recalibrate(
    path: Path,
    collection: Path,
    out: Path,
    words: Path,
    name: str,
    progress: ProgressReporter,
    other_populations: Path | None = None,
    seed: int = 0,
) -> None:
    """Write a copy of a model whose likelihood ratios are calibrated on a collection of handwriting.

    Scripts, such as Latin or Arabic, that do not occur in the collection keep their earlier calibration.
    """
    data = read_model_file(path)
    network, model = onnx.load_from_string(data), Model.from_bytes(data, threads=1)
    model = replace(model, back_end=with_reference_axes(model.back_end, network))
    pages = _unseen_pages(model, collection, words, MIN_CALIBRATION_WRITERS, progress)
    foreign = read_other_populations(other_populations, words, pages, progress)
    assessment = assess(model, pages, progress, recalibrate=True, foreign_pages=foreign, seed=seed)
    if assessment.scope is None:
        raise TrainingError(
            f"Calibration needs {MIN_CALIBRATION_WRITERS} writers of one script, such as Latin, who each have several "
            "pages and whom the model can tell apart. The collection has too few."
        )
    card = assessment.on_card(model.card, "its calibration collection" + " and of other populations" * bool(foreign))
    scope = merged(assessment.scope, model.card.scope)
    kept = [each.name for each in scope.calibrations if each not in assessment.scope.calibrations]
    earlier = {
        label: f"{text.removesuffix(EARLIER)}{EARLIER}"
        for label, text in model.card.validation.items()
        if label.partition(":")[0] in kept
    }
    renewed = {"format": FORMAT, "layout_version": LAYOUT_VERSION, "networks": network_digests()}
    renewed |= {"limits": LIMITS, "scope": scope}
    card = card.model_copy(update=renewed | {"name": name or out.stem, "validation": card.validation | earlier})
    write_atomically(out, data := serialize_model(network, card, model.back_end))
    (folder := out.with_name(f"{out.name}.run")).mkdir(exist_ok=True)
    write_report(assessment, card, hashlib.sha256(data).hexdigest(), folder / "validation.html")
    lines = [f"Wrote {out}.", *(f"{label}: {value}" for label, value in card.validation.items())]
    progress.say("done", "\n".join(lines), model=str(out), calibrated=True)


def read_other_populations(
    collection: Path | None, words: Path, own_pages: list[StoredPage], progress: ProgressReporter
) -> list[StoredPage]:
    """Read the optional second collection, whose writers have other backgrounds and are used only for calibration.

    Return its pages, or an empty list if `collection` is None. A writer who is also in `own_pages` is an error.
    """
    pages = read_collection(collection, words, progress) if collection else []
    if both := sorted(pages_by_writer(pages).keys() & pages_by_writer(own_pages).keys()):
        raise TrainingError(f"The writer {both[0]} is in both collections. Rename the folder if these are two people.")
    return pages


def _unseen_pages(
    model: Model, collection: Path, words: Path, least: int, progress: ProgressReporter
) -> list[StoredPage]:
    pages = read_collection(collection, words, progress)
    fresh = pages_of_unseen_writers(pages, set(model.card.trained_on))
    if familiar := len(pages_by_writer(pages)) - len(pages_by_writer(fresh)):
        progress.say(
            "skipped",
            f"Skipped {familiar} writers because the model was trained on their writing.",
            name="",
            cause="trained on",
        )
    several = writers_with_several_pages(fresh)
    if len(several) < least:
        raise TrainingError(
            f"This needs {least} or more unseen writers with several pages, and the collection has {len(several)}."
        )
    chosen = {
        *stable_shuffle(several)[:MAX_HELD_OUT_WRITERS],
        *stable_shuffle(set(pages_by_writer(fresh)) - set(several))[:MAX_HELD_OUT_WRITERS],
    }
    return [page for page in fresh if page.writer in chosen]
