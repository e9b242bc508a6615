"""Making a text recogniser: reading transcribed lines, training, exporting, and fitting what the network needs."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch

from examiner_app.atomic_files import write_atomically
from examiner_app.engine.line_image import LINE_HEIGHT
from examiner_app.engine.recognizer import CHUNK_OVERLAP, CHUNK_WIDTH, RecognizerCard, TextRecognizer, split_into_chunks
from examiner_app.letters.decoding import default_extents
from examiner_app.scans.files import find_scans_by_writer
from examiner_app.scans.page import ScanError
from examiner_app.text import counted
from examiner_app.workflow.batch import worker_pool

from ..data.split import stable_shuffle
from ..data.truth import Truth, read_truth
from ..errors import TrainingError
from ..export import append_text, export_with_weights, serialize_sealed, stored_weights
from ..processes import distributed_context
from ..progress import ProgressReporter
from ..quantization import quantize_int8
from ..run_folder import remove_checkpoint
from ..trainer import train_for_minutes
from .alphabet import build_alphabet, scripts_in_texts
from .corrected import corrected_lines
from .fitting import character_error_rate, decode_lines, fit_extents, fit_forms, misleading_rates, recognized_pages
from .lines import TrainingLine, cached_first_page, transcribed_lines
from .network import RecognizerExport, RecognizerNetwork
from .spelling import fit_spelling
from .train import RecognizerTask, line_probabilities

HELD_OUT_WRITER_SHARE = 0.06
"""The share of writers who are held out of training."""
MIN_LINES_TO_FIT = 1000
"""With fewer lines, the letter extents, letter forms and spelling model of the starting recogniser are kept."""
QUANTIZATION_LINES = 200
"""How many lines set the ranges of the network's activations when it is quantised."""
MISREAD = "Letters misread"


def build_recognizer(options: Namespace, words: Path, progress: ProgressReporter) -> None:
    """Train a text recogniser as the `reader` command's options describe, and write its model file.

    `words` is the folder in which the words found on each training page are cached.
    """
    start = TextRecognizer.load(options.start, "cpu") if options.start else None
    if not (start or options.minutes):
        raise TrainingError("A new text recogniser must be trained, so --minutes must be greater than 0.")
    training, held_out = _split(_all_lines(options, words, progress))
    texts, seen = [line.text for line in training], start.card.lines_seen if start else 0
    known = start.card.alphabet if start else ""
    alphabet = known + "".join(each for each in build_alphabet(texts) if each not in known)
    network = _network(len(alphabet), options.start)
    progress.say("read", f"{len(training):,} lines train the recogniser, and {len(held_out):,} are held out.")
    with distributed_context(options.device) as processes:
        task = RecognizerTask(network, alphabet, training, seen, processes, progress)
        seen += train_for_minutes(task, options.minutes, options.out, progress, (options.start, seen, texts))
        card = RecognizerCard(
            name=options.name or options.out.stem,
            alphabet=alphabet,
            scripts=tuple(dict.fromkeys([*(start.card.scripts if start else ()), *scripts_in_texts(texts)])),
            lines_seen=seen,
            training_data=append_text(start.card.training_data if start else "", options.about),
            terms=append_text(start.card.terms if start else "", options.terms),
        )
        model = _exported(network, training)
        # The file is written now too, so that the training is kept if the fitting is stopped.
        unfitted = card.to_metadata({"extents": default_extents(1 + len(alphabet))})
        write_atomically(options.out, serialize_sealed(model, unfitted))
        remove_checkpoint(options.out)
        progress.say("stage", "Learning where each letter starts and ends, and how its shape varies between writers.")
        probabilities_for = partial(line_probabilities, network.to(processes.device), processes=processes)
        validation, arrays = _fitted(probabilities_for, alphabet, training, held_out, start)
    card = card.model_copy(update={"validation": validation})
    write_atomically(options.out, serialize_sealed(model, card.to_metadata(arrays)))
    figures = " ".join(f"{name}: {text}." for name, text in validation.items())
    progress.say("done", f"Wrote {options.out}. {figures}")


def _exported(network: RecognizerNetwork, lines: Sequence[TrainingLine]) -> onnx.ModelProto:
    example, pieces = torch.zeros(2, 1, LINE_HEIGHT, CHUNK_WIDTH + 2 * CHUNK_OVERLAP), torch.export.Dim("pieces")
    model = export_with_weights(RecognizerExport(network), (example,), ["line"], ["chances"], ({0: pieces},))
    if len(lines) < QUANTIZATION_LINES:  # So few lines would give ranges that other writing exceeds.
        return model
    chosen = lines[:: len(lines) // QUANTIZATION_LINES + 1]
    return quantize_int8(model, [{"line": split_into_chunks(line.image)[:1].copy()} for line in chosen])


def _network(letters: int, start: Path | None) -> RecognizerNetwork:
    """Build the network, with the weights of `start` if it is given. Letters that it lacks start as improbable."""
    torch.manual_seed(0)
    network = RecognizerNetwork(letters)
    if start:
        weights = stored_weights(onnx.load(start))
        for name, fresh in (
            ("letters.weight", network.letters.weight.detach()),
            ("letters.bias", torch.full((1 + letters,), -3.0)),
        ):
            weights[name] = torch.cat([weights[name], fresh[len(weights[name]) :]])
        network.load_state_dict(weights, strict=False)
    return network


def _fitted(
    probabilities_for: Callable[[Sequence[TrainingLine]], list[np.ndarray]],
    alphabet: str,
    training: list[TrainingLine],
    held_out: list[TrainingLine],
    start: TextRecognizer | None,
) -> tuple[dict[str, str], dict[str, np.ndarray]]:
    """Return the validation figures for the card, and the arrays that are stored beside the network."""
    validation = {name: text for name, text in start.card.validation.items() if name != MISREAD} if start else {}
    arrays, extents, forms = dict(start.arrays if start else {}), default_extents(1 + len(alphabet)), None
    arrays["extents"] = np.vstack([earlier := arrays.get("extents", extents), extents[len(earlier) :]])
    if not start or len(training) >= MIN_LINES_TO_FIT:
        probabilities = probabilities_for(training)
        fitted = {"extents": fit_extents(training, probabilities, alphabet)}
        # Without the spelling, which knows these very lines and would leave them with fewer errors than others have.
        if forms := fit_forms(
            recognized_pages(training, decode_lines(training, probabilities, alphabet, fitted)), alphabet
        ):
            validation, fitted = {}, fitted | forms.arrays()
        arrays |= fitted | fit_spelling(line.text for line in training)
    if held_out:
        read = decode_lines(held_out, probabilities_for(held_out), alphabet, arrays)
        writers = counted(len({line.writer for line in held_out}), "unseen writer")
        validation = {
            MISREAD: f"{character_error_rate(held_out, (each.text for each in read)):.1%}, for {writers}"
        } | validation
        validation |= misleading_rates(forms, recognized_pages(held_out, read)) if forms else {}
    return validation, arrays


def _all_lines(options: Namespace, words: Path, progress: ProgressReporter) -> list[TrainingLine]:
    is_case = options.collection.is_file()
    lines = [] if is_case else _lines(options.collection, read_truth(options.truth), words, progress)
    for case in [options.collection] * is_case + options.cases:
        lines += corrected_lines(case)
    if not lines:
        raise TrainingError(
            "No transcribed writing was found. Give tables of transcribed words with --truth, or case files in which "
            "an examiner corrected the text."
        )
    return lines


def _lines(folder: Path, truth: Truth, words: Path, progress: ProgressReporter) -> list[TrainingLine]:
    try:
        scans = [
            (writer, scan) for writer, own in find_scans_by_writer(folder).items() for scan in own if scan.stem in truth
        ]
    except ScanError as error:
        raise TrainingError(f"{folder}: {error}") from error
    words.mkdir(parents=True, exist_ok=True)

    def lines_of(entry: tuple[str, Path]) -> list[TrainingLine]:
        writer, scan = entry
        try:
            return list(transcribed_lines(writer, scan.stem, cached_first_page(scan, words), truth[scan.stem]))
        except ScanError as error:
            progress.say("skipped", f"Skipped {scan}: {error}")
            return []

    lines = []
    with worker_pool() as pool:
        for done, found in enumerate(pool.map(lines_of, scans), 1):
            lines += found
            progress.count("Finding lines", done, len(scans))
    return lines


def _split(lines: Sequence[TrainingLine]) -> tuple[list[TrainingLine], list[TrainingLine]]:
    """Split the lines by writer.

    Most held-out writers have two or three pages, to validate letter forms across pages.
    """
    pages: dict[str, set[str]] = {}
    for line in lines:
        pages.setdefault(line.writer, set()).add(line.page)
    count = round(HELD_OUT_WRITER_SHARE * len(pages))
    held = set(stable_shuffle(writer for writer, own in pages.items() if len(own) in (2, 3))[: 2 * count // 3])
    held |= set(stable_shuffle(writer for writer, own in pages.items() if len(own) == 1)[: count - len(held)])
    return [line for line in lines if line.writer not in held], [line for line in lines if line.writer in held]
