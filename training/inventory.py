"""Reading a collection, and saying what was found, what was skipped, and whether it is enough."""

from pathlib import Path

from .data.collection import find_collection
from .data.extract import extract
from .data.split import LEAST_TO_CALIBRATE, LEAST_TO_TRAIN, Split, by_writer, with_several
from .data.store import StoredPage
from .errors import TrainingError
from .progress import Progress


def read_collection(path: Path, folder: Path, progress: Progress) -> list[StoredPage]:
    collection = find_collection(path)
    writers = len({scan.writer for scan in collection.scans})
    progress.say(
        "found",
        f"Found {len(collection.scans)} scans by {writers} writers, in {collection.layout}.",
        scans=len(collection.scans),
        writers=writers,
    )
    extracted = extract(collection.scans, folder, progress)
    for name, cause in extracted.skipped:
        progress.say("skipped", f"Skipped {name}: {cause}", name=name, cause=cause)
    pages = extracted.pages
    progress.say(
        "read",
        f"Read {len(pages)} pages by {len(by_writer(pages))} writers, "
        f"about {sum(page.amount for page in pages):,.0f} words. "
        f"{len(with_several(pages))} writers have several pages.",
        pages=len(pages),
    )
    return pages


def judge(split: Split, progress: Progress) -> None:
    training, repeated = len(by_writer(split.training)), len(with_several(split.held_out))
    if training < LEAST_TO_TRAIN:
        raise TrainingError(
            f"Training needs handwriting by at least {LEAST_TO_TRAIN} writers, and {training} can be used."
        )
    text = f"{training} writers train the network, and {len(by_writer(split.held_out))} are held out. "
    if repeated >= LEAST_TO_CALIBRATE:
        text += "That is enough to calibrate likelihood ratios."
    else:
        text += (
            f"That is too few to calibrate: the model will rank writers but show no ratios and no leads. "
            "Calibrating takes "
            f"{2 * LEAST_TO_CALIBRATE} writers, {LEAST_TO_CALIBRATE} of them with several pages "
            "and new to the starting model."
        )
    progress.say("enough", text, calibrates=repeated >= LEAST_TO_CALIBRATE)
