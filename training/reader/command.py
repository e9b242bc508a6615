"""`examiner-train reader`."""

import base64
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch

from examiner_app.arrays import pack
from examiner_app.engine.line_image import ROWS
from examiner_app.engine.reader import ARRAYS_KEY, CARD_KEY, OVERLAP, PIECE, Reader, ReaderCard, pieces_of
from examiner_app.letters.cutting import usual_extents
from examiner_app.scans.files import writers_in
from examiner_app.scans.page import ScanError
from examiner_app.text import counted
from examiner_app.whole_file import write_whole
from examiner_app.workflow.batch import worker_pool

from ..data.split import shuffled
from ..data.truth import Truth, read_truth
from ..errors import TrainingError
from ..export import exported, sealed_file, weights_in
from ..integers import in_integers
from ..processes import distributed_context
from ..progress import Progress
from .alphabet import alphabet_of, scripts_of
from .corrected import corrected_lines
from .fitting import fit_extents, fit_forms, letter_error, letters_of_lines, misleading_rates, read_pages
from .lines import TrainingLine, first_page, transcribed_lines
from .network import Chances, ReaderNetwork
from .spelling import fit_spelling
from .train import chances_of, train_reader

HELD_OUT = 0.06
"""The share of writers that the network never learns from."""
LEAST_TO_FIT = 1000
"""With fewer lines, a reader keeps the letters' extents, forms and spelling of the one that it went on from."""
SAMPLE_LINES = 200
"""So many set the range of the network's values, for its export in integers."""
MISREAD = "Letters misread"


def reader(options: Namespace, words: Path, progress: Progress) -> None:
    start = Reader.load(options.start, "cpu") if options.start else None
    if not (start or options.minutes):
        raise TrainingError("A new reader needs some minutes of training.")
    training, held_out = _split(_all_lines(options, words, progress))
    texts, seen = [line.text for line in training], start.card.lines_seen if start else 0
    known = start.card.alphabet if start else ""
    alphabet = known + "".join(each for each in alphabet_of(texts) if each not in known)
    network = _network(len(alphabet), options.start)
    progress.say("read", f"{len(training):,} lines train the reader, and {len(held_out):,} are held out.")
    with distributed_context(options.device) as processes, processes.stopping_gently():
        network.to(processes.device)
        if options.minutes:
            seen = train_reader(network, alphabet, training, options.minutes, seen, processes, progress)
        card = ReaderCard(
            name=options.name or options.out.stem,
            alphabet=alphabet,
            scripts=tuple(dict.fromkeys([*(start.card.scripts if start else ()), *scripts_of(texts)])),
            lines_seen=seen,
            training_data=_together(start.card.training_data if start else "", options.about),
            terms=_together(start.card.terms if start else "", options.terms),
        )
        model = _exported(network, training)
        _write(options.out, model, card, {"extents": usual_extents(1 + len(alphabet))})  # in case the rest is stopped
        progress.say("stage", "Fitting the letters' extents and forms.")
        chances_for = partial(chances_of, network.to(processes.device), processes=processes)
        validation, arrays = _fitted(chances_for, alphabet, training, held_out, start)
    _write(options.out, model, card.model_copy(update={"validation": validation}), arrays)
    figures = " ".join(f"{name}: {text}." for name, text in validation.items())
    progress.say("done", f"Wrote {options.out}. {figures}")


def _exported(network: ReaderNetwork, lines: Sequence[TrainingLine]) -> onnx.ModelProto:
    example, pieces = torch.zeros(2, 1, ROWS, PIECE + 2 * OVERLAP), torch.export.Dim("pieces")
    model = exported(Chances(network), (example,), ["line"], ["chances"], ({0: pieces},))
    if len(lines) < SAMPLE_LINES:  # other writing would go beyond their ranges
        return model
    chosen = lines[:: len(lines) // SAMPLE_LINES + 1]
    return in_integers(model, [{"line": pieces_of(line.image)[:1].copy()} for line in chosen])


def _write(out: Path, model: onnx.ModelProto, card: ReaderCard, arrays: dict[str, np.ndarray]) -> None:
    metadata = {CARD_KEY: card.model_dump_json(), ARRAYS_KEY: base64.b64encode(pack(arrays)).decode()}
    write_whole(out, sealed_file(model, metadata))


def _together(earlier: str, new: str) -> str:
    return earlier if new in earlier else f"{earlier} {new}".strip()


def _network(letters: int, start: Path | None) -> ReaderNetwork:
    """Letters that the starting reader lacks begin as unlikely."""
    torch.manual_seed(0)
    network = ReaderNetwork(letters)
    if start:
        weights = weights_in(onnx.load(start))
        for name, fresh in (
            ("letters.weight", network.letters.weight.detach()),
            ("letters.bias", torch.full((1 + letters,), -3.0)),
        ):
            weights[name] = torch.cat([weights[name], fresh[len(weights[name]) :]])
        network.load_state_dict(weights, strict=False)
    return network


def _fitted(
    chances_for: Callable[[Sequence[TrainingLine]], list[np.ndarray]],
    alphabet: str,
    training: list[TrainingLine],
    held_out: list[TrainingLine],
    start: Reader | None,
) -> tuple[dict[str, str], dict[str, np.ndarray]]:
    """The validation figures, and what is kept beside the network."""
    validation = {name: text for name, text in start.card.validation.items() if name != MISREAD} if start else {}
    arrays, extents, forms = dict(start.arrays if start else {}), usual_extents(1 + len(alphabet)), None
    arrays["extents"] = np.vstack([earlier := arrays.get("extents", extents), extents[len(earlier) :]])
    if not start or len(training) >= LEAST_TO_FIT:
        chances = chances_for(training)
        fitted = {"extents": fit_extents(training, chances, alphabet)}
        # Without the spelling, which knows these very lines and would leave them with fewer errors than others have.
        if forms := fit_forms(read_pages(training, letters_of_lines(training, chances, alphabet, fitted)), alphabet):
            validation, fitted = {}, fitted | forms.arrays()
        arrays |= fitted | fit_spelling(line.text for line in training)
    if held_out:
        read = letters_of_lines(held_out, chances_for(held_out), alphabet, arrays)
        writers = counted(len({line.writer for line in held_out}), "unseen writer")
        validation = {MISREAD: f"{letter_error(held_out, (each.text for each in read)):.1%}, by {writers}"} | validation
        validation |= misleading_rates(forms, read_pages(held_out, read)) if forms else {}
    return validation, arrays


def _all_lines(options: Namespace, words: Path, progress: Progress) -> list[TrainingLine]:
    is_case = options.collection.is_file()
    lines = [] if is_case else _lines(options.collection, read_truth(options.truth), words, progress)
    for case in [options.collection] * is_case + options.cases:
        lines += corrected_lines(case)
    if not lines:
        raise TrainingError("No transcribed writing was found. Give tables with --truth, or cases with corrections.")
    return lines


def _lines(folder: Path, truth: Truth, words: Path, progress: Progress) -> list[TrainingLine]:
    try:
        scans = [(writer, scan) for writer, own in writers_in(folder).items() for scan in own if scan.stem in truth]
    except ScanError as error:
        raise TrainingError(f"{folder}: {error}") from error
    words.mkdir(parents=True, exist_ok=True)

    def lines_of(entry: tuple[str, Path]) -> list[TrainingLine]:
        writer, scan = entry
        try:
            return list(transcribed_lines(writer, scan.stem, first_page(scan, words), truth[scan.stem]))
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
    """Most of those held out have two or three pages, since letter forms are validated from page to page."""
    pages: dict[str, set[str]] = {}
    for line in lines:
        pages.setdefault(line.writer, set()).add(line.page)
    count = round(HELD_OUT * len(pages))
    held = set(shuffled(writer for writer, own in pages.items() if len(own) in (2, 3))[: 2 * count // 3])
    held |= set(shuffled(writer for writer, own in pages.items() if len(own) == 1)[: count - len(held)])
    return [line for line in lines if line.writer not in held], [line for line in lines if line.writer in held]
