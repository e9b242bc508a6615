"""Reading a collection, and reporting what was found, what was skipped, and whether there is enough."""

from pathlib import Path

from examiner_app.engine.model import Model

from .data.collection import find_collection
from .data.extract import extract_words
from .data.split import (
    MIN_CALIBRATION_WRITERS,
    MIN_TRAINING_WRITERS,
    WriterSplit,
    pages_by_writer,
    split_writers,
    writers_with_several_pages,
)
from .data.store import StoredPage
from .errors import TrainingError
from .progress import ProgressReporter


def read_collection(path: Path, folder: Path, progress: ProgressReporter) -> list[StoredPage]:
    """Extract the words of the collection at `path` into `folder`, report what was read, and return its pages."""
    collection = find_collection(path)
    writers = len({scan.writer for scan in collection.scans})
    progress.say(
        "found",
        f"Found {len(collection.scans)} scans by {writers} writers, in {collection.layout}.",
        scans=len(collection.scans),
        writers=writers,
    )
    extracted = extract_words(collection.scans, folder, progress)
    for name, cause in extracted.skipped:
        progress.say("skipped", f"Skipped {name}: {cause}", name=name, cause=cause)
    pages = extracted.pages
    progress.say(
        "read",
        f"Read {len(pages)} pages by {len(pages_by_writer(pages))} writers, "
        f"about {sum(page.amount for page in pages):,.0f} words. "
        f"{len(writers_with_several_pages(pages))} writers have several pages.",
        pages=len(pages),
    )
    return pages


def read_handwriting(path: Path, folder: Path, progress: ProgressReporter) -> list[StoredPage]:
    """Read a collection as `read_collection` does, and refuse one that has no usable page."""
    if not (pages := read_collection(path, folder, progress)):
        raise TrainingError(f"No handwriting was found in {path}.")
    return pages


def without_calibration_writers(pages: list[StoredPage]) -> list[StoredPage]:
    """Return the pages without those of the writers who are held out to calibrate the shipped handwriting model.

    The networks for layout analysis must not be trained on those writers either.
    """
    return split_writers(pages, set(Model.load(device="cpu").card.trained_on)).training


def check_split(parts: WriterSplit, progress: ProgressReporter) -> None:
    """Refuse a split with too few writers to train on, and report whether there are enough to calibrate."""
    training, repeated = len(pages_by_writer(parts.training)), len(writers_with_several_pages(parts.held_out))
    if training < MIN_TRAINING_WRITERS:
        raise TrainingError(
            f"Training needs handwriting by at least {MIN_TRAINING_WRITERS} writers, but only {training} can be used."
        )
    text = (
        f"{training} writers will be used to train the model, and {len(pages_by_writer(parts.held_out))} others "
        "are kept back to calibrate and test it. "
    )
    if repeated >= MIN_CALIBRATION_WRITERS:
        text += "That is enough to calibrate likelihood ratios."
    else:
        text += (
            "That is too few to calibrate, so the model will rank writers but show no likelihood ratios or leads. "
            f"Calibration needs {2 * MIN_CALIBRATION_WRITERS} writers, of whom {MIN_CALIBRATION_WRITERS} "
            "have several pages and were not used to train the starting model."
        )
    progress.say("enough", text, calibrates=repeated >= MIN_CALIBRATION_WRITERS)
