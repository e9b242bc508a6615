"""A training run from collection to model file, and the folder in which it keeps its state."""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import nn

from examiner_app.atomic_files import write_atomically
from examiner_app.engine.baseline_inputs import WINDOW
from examiner_app.engine.card import ModelCard
from examiner_app.engine.model import Model
from examiner_app.layout.elements import LAYOUT_VERSION
from examiner_app.layout.tiles import AVERAGE_WORD_WIDTH, TILE_WIDTH
from examiner_app.models.runtime import Runtime
from examiner_app.provenance import network_digests

from .classifier import WriterClassifier
from .data.batches import WriterBatches
from .data.split import WriterSplit, pages_by_writer, split_writers
from .data.store import StoredPage
from .errors import TrainingError
from .existing import read_other_populations
from .export import export_network, serialize_model
from .fitting.assess import LIMITS, assess
from .fitting.back_end import fit_back_end, sample_feeds
from .fitting.report import write_report
from .inventory import check_split, read_collection
from .networks.compact import CELLS
from .networks.vlad import VladHead
from .processes import DistributedContext
from .progress import ProgressReporter
from .quantization import quantize_int8
from .recipes import Recipe
from .run_folder import CHECKPOINT_FILE, run_folder
from .starting import StartingWeights, choose_starting_weights
from .trainer import Budget, train_task
from .writer_task import WriterTask, imprint_classifier

ITEMS_A_WORD = {"tiles": AVERAGE_WORD_WIDTH / TILE_WIDTH, "squares": 1.0, "pieces": 0.12, "strokes": 200 / WINDOW}


@dataclass(frozen=True)
class Settings:
    """The options of one training run, as `examiner-train train` takes them."""

    collection: Path
    out: Path
    recipe: Recipe
    start: str | None = None
    minutes: float | None = None
    steps: int | None = None
    seed: int = 0
    name: str = ""
    about: str = ""
    terms: str = ""
    words: Path | None = None
    """Where the words are kept between runs. Otherwise they are deleted when the run ends."""
    other_populations: Path | None = None
    """A collection of writers of other backgrounds. They calibrate the ratios, and train nothing."""

    @property
    def folder(self) -> Path:
        """The folder beside the output in which the run keeps its checkpoint, metrics and validation report."""
        return run_folder(self.out)


def run_training(settings: Settings, processes: DistributedContext, progress: ProgressReporter) -> None:
    """Train a handwriting model, or resume its training, and write the calibrated model file.

    Every process of a distributed run calls this, and the first one writes the file.
    """
    recipe, folder = settings.recipe, settings.folder
    if settings.out.is_dir():
        raise TrainingError(f"{settings.out} is a folder. Give the model file's name.")
    with processes.main_process_first():
        start = choose_starting_weights(settings.start, recipe)
        torch.manual_seed(settings.seed)
        network = recipe.network()
        start.load_into(network)
        pages = read_collection(settings.collection, settings.words or folder / "words", progress)
        parts = split_writers(pages, set(start.card.trained_on if start.card else ()))
        check_split(parts, progress)
        _note_settings(settings, parts)
        foreign = read_other_populations(
            settings.other_populations, settings.words or folder / "words", pages, progress
        )
    seen_before = start.card.inputs_seen if start.card else 0
    batches = WriterBatches(parts.training, recipe, (settings.seed, seen_before, processes.rank))
    model = WriterClassifier(network, recipe, len(batches.writers)).to(
        processes.device, memory_format=torch.channels_last
    )  # type: ignore[call-overload]
    budget = _budget(settings, parts, processes)
    seen = 0
    if budget.seconds or budget.steps:
        if start.card and model.cosine and not (folder / CHECKPOINT_FILE).exists():
            imprint_classifier(model, batches, processes)
        with processes.catch_stop_signals():
            seen = train_task(WriterTask(model, batches, processes), budget, folder, progress)
    if processes.rank == 0:
        card = _card(settings, start, parts, seen_before + seen)
        finish(network, card, parts, foreign, settings, progress)


def finish(
    network: nn.Module,
    card: ModelCard,
    parts: WriterSplit,
    foreign: list[StoredPage],
    settings: Settings,
    progress: ProgressReporter,
) -> None:
    """Turn a trained network into a calibrated and validated handwriting model file.

    This exports the network to ONNX, fits the feature pooling and projection on the training writers, and calibrates
    likelihood ratios on the held-out writers. `foreign` holds further calibration pages from other populations. The
    run's checkpoint and extracted words are then deleted.
    """
    progress.count("Exporting", 0, 1)
    exported = export_network(network, settings.recipe)
    if card.inputs == "tiles":
        exported = quantize_int8(exported, sample_feeds(card, parts.training))
    learned = [head.projection() for head in network.modules() if isinstance(head, VladHead)]
    back_end = fit_back_end(Runtime(exported.SerializeToString(), 1), card, learned, parts.training, progress)
    model = Model.from_bytes(serialize_model(exported, card, back_end), threads=1)
    assessment = assess(model, parts.held_out, progress, recalibrate=True, foreign_pages=foreign, seed=settings.seed)
    card = assessment.on_card(card, "its training collection" + " and of other populations" * bool(foreign))
    data = serialize_model(exported, card, back_end)
    write_atomically(settings.out, data)
    if assessment.searches:
        write_report(assessment, card, hashlib.sha256(data).hexdigest(), settings.folder / "validation.html")
    # The words are copies of the collection's handwriting, and nothing needs them now.
    shutil.rmtree(settings.folder / "words", ignore_errors=True)
    (settings.folder / CHECKPOINT_FILE).unlink(missing_ok=True)
    lines = [f"Wrote {settings.out}.", *(f"{name}: {value}" for name, value in card.validation.items())]
    progress.say("done", "\n".join(lines), model=str(settings.out), calibrated=card.scope is not None)


def _budget(settings: Settings, parts: WriterSplit, processes: DistributedContext) -> Budget:
    if settings.minutes is not None or settings.steps is not None:
        return Budget(60 * (settings.minutes or 0), settings.steps)
    recipe = settings.recipe
    items = sum(page.amount for page in parts.training) * ITEMS_A_WORD[recipe.inputs]
    return Budget(steps=max(50, round(recipe.epochs * items / recipe.batch / processes.size)))


def _note_settings(settings: Settings, parts: WriterSplit) -> None:
    """Store the run's settings. Raises TrainingError if the folder has a checkpoint from other settings."""
    folder = settings.folder
    folder.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256(repr([(page.writer, page.file.name) for page in parts.training]).encode()).hexdigest()
    noted = json.loads(json.dumps(asdict(settings) | {"pages": digest}, default=str))
    if (folder / CHECKPOINT_FILE).exists():
        before = json.loads((folder / "settings.json").read_bytes())
        if changed := [name for name in ("recipe", "start", "seed", "pages") if before[name] != noted[name]]:
            raise TrainingError(
                f"{folder} holds an unfinished run with other settings ({', '.join(changed)}). "
                "Repeat that run's settings to resume it, delete the folder, or choose another name for the model."
            )
    write_atomically(folder / "settings.json", json.dumps(noted, indent=1).encode())


def _card(settings: Settings, start: StartingWeights, parts: WriterSplit, seen: int) -> ModelCard:
    recipe, earlier = settings.recipe, start.card
    about = f"{len(parts.training):,} pages by {len(pages_by_writer(parts.training)):,} writers"
    about += f" from {settings.about}." if settings.about else "."
    terms = settings.terms or "This model may be used only as the licence of its training data allows."
    if earlier and settings.about and settings.about in earlier.training_data:  # the same collection again
        about += "".join(
            f" Before that: {e}" for e in earlier.training_data.split(" Before that: ") if settings.about not in e
        )
    elif earlier and not earlier.training_data.startswith(about):
        about += f" Before that: {earlier.training_data}"
    elif earlier:
        about = earlier.training_data
    if start.terms:
        terms = start.terms if terms in start.terms else f"{terms} {start.terms}"
    return ModelCard(
        name=settings.name or settings.out.stem.encode(errors="replace").decode(),
        arch=recipe.arch,
        preset=recipe.preset,
        options=recipe.options(),
        inputs=recipe.inputs,
        side=recipe.side,
        cells=CELLS,
        normalizes=recipe.inputs == "tiles",
        layout_version=LAYOUT_VERSION,
        networks=network_digests(),
        started_from=earlier.started_from if earlier and earlier.name == settings.name else start.name,
        inputs_seen=seen,
        training_data=about,
        trained_on=tuple(sorted({page.digest for page in parts.training} | set(earlier.trained_on if earlier else ()))),
        terms=terms,
        limits=LIMITS,
    )
