"""What is fitted after the recogniser is trained: the extents of letters, and the axes and limits of letter forms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.linalg import eigh

from examiner_app.engine.recognizer import FRAME_WIDTH, ctc_best_path
from examiner_app.letters.chart_rows import choose_chart_rows, matched_indices
from examiner_app.letters.decoding import decode_letters, default_extents
from examiner_app.letters.forms import (
    FORM_QUANTIZATION,
    MIN_KNOWN_OCCURRENCES,
    LetterFormModel,
    f_statistic,
    letter_descriptors,
    writer_statistics,
)
from examiner_app.letters.spelling import SpellingModel
from examiner_app.letters.transcript import Letters

from .lines import TrainingLine

FORM_AXES = 12
"""How many discriminant axes describe the form of a letter."""
PRIOR_OCCURRENCES = 300
"""Each letter's covariance is estimated as if it had this many more occurrences that vary as all letters do."""
RIDGE = 0.1
FALSE_DIFFERENCE_RATE = 0.05
"""The limits are set so that this share of a writer's own chart rows falls outside the writer's range."""
LONGEST_GROUP = 4
"""Groups of more letters than this share one limit."""
MIN_FORM_PAIRS = 40
MAX_REFERENCE_LETTERS, MAX_FORM_PAGES = 300_000, 3
"""The most letters in the reference population, and the most pages of each writer in calibration and validation."""


@dataclass(frozen=True, eq=False)
class RecognizedPage:
    """The text that the recogniser read on one page, with a descriptor of each character's shape."""

    writer: str
    text: str
    descriptions: np.ndarray
    """The descriptors, of shape (characters in the text, features)."""


def letters_and_digits(text: str) -> str:
    """Return the text in lower case, without spaces or punctuation."""
    return "".join(filter(str.isalnum, text.lower()))


def character_error_rate(lines: Sequence[TrainingLine], read: Iterable[str]) -> float:
    """Return the edit distance between the true and the read text, per letter or digit and ignoring case."""
    written = [letters_and_digits(line.text) for line in lines]
    return sum(map(Levenshtein.distance, written, map(letters_and_digits, read))) / max(sum(map(len, written)), 1)


def fit_extents(lines: Sequence[TrainingLine], probabilities: Sequence[np.ndarray], alphabet: str) -> np.ndarray:
    """Estimate how many pixels each character reaches to the left and right of its centre, as (classes, 2).

    Only the first and last letters of words are measured, because their outer edges are easy to find.
    """
    found: dict[tuple[int, int], list[float]] = defaultdict(list)
    for line, own in zip(lines, probabilities, strict=True):
        outputs, starts, ends = ctc_best_path(own)
        written = outputs != 1 + alphabet.index(" ")
        outputs, centres = outputs[written], (starts + ends)[written] * FRAME_WIDTH / 2
        word = np.searchsorted((line.spans[1:, 0] + line.spans[:-1, 1]) / 2, centres)
        for side, edge in enumerate((np.diff(word, prepend=-1) > 0, np.diff(word, append=len(line.spans)) > 0)):
            for output, reach in zip(outputs[edge], line.spans[word[edge], side] - centres[edge], strict=True):
                found[output, side].append(reach if side else -reach)
    extents = default_extents(1 + len(alphabet))
    for side in (0, 1):
        # Letters at a word's edge have lead-in strokes, tails and stops, so the lower values are the letter's own.
        if pooled := [value for key, values in found.items() if key[1] == side for value in values]:
            usual = np.percentile(pooled, 35)
            extents[:, side] = [
                np.percentile([*found.get((output, side), ()), *[usual] * 5], 35) for output in range(len(extents))
            ]
    return extents


def decode_lines(
    lines: Sequence[TrainingLine], probabilities: Sequence[np.ndarray], alphabet: str, arrays: Mapping[str, np.ndarray]
) -> list[Letters]:
    """Decode each line's CTC probabilities into letters, as the finished recogniser would.

    `arrays` holds the recogniser's character extents and, if it has one, its spelling model.
    """
    extents, spelling = arrays["extents"], SpellingModel(arrays) if "symbols" in arrays else None
    pairs = zip(lines, probabilities, strict=True)
    return [decode_letters(own.astype(np.float32), alphabet, extents, e.image, e.spans, spelling) for e, own in pairs]


def recognized_pages(lines: Sequence[TrainingLine], read: Sequence[Letters]) -> list[RecognizedPage]:
    """Return the recognised text and a shape descriptor of each letter, for each writer's first few pages.

    `read` holds the recogniser's output for each line. Each page's words are shuffled, so that the model file that
    stores them does not reveal anybody's sentences.
    """
    by_writer: dict[str, dict[str, list[tuple[str, np.ndarray]]]] = defaultdict(dict)
    for line, letters in zip(lines, read, strict=True):
        if line.page in by_writer[line.writer] or len(by_writer[line.writer]) < MAX_FORM_PAGES:
            text, words = letters.text + " ", by_writer[line.writer].setdefault(line.page, [])
            descriptions = letter_descriptors(line.image, np.vstack([letters.columns[letters.present], [0, 0]]))
            words += [(found[0], descriptions[slice(*found.span())]) for found in re.finditer("[^ ]+ ", text)]
    rng, pages = np.random.default_rng(0), []
    for writer, own in by_writer.items():
        for words in filter(None, own.values()):
            texts, parts = zip(*(words[index] for index in rng.permutation(len(words))), strict=True)
            pages.append(RecognizedPage(writer, "".join(texts), np.concatenate(parts)))
    return pages


def fit_forms(pages: Sequence[RecognizedPage], alphabet: str) -> LetterFormModel | None:
    """Fit the model that compares the shapes of letters between writers.

    It has projections, same-writer thresholds and reference letters. Return None if too few writers have several pages.
    """
    if not pages:
        return None
    text, descriptions = "".join(page.text for page in pages), np.concatenate([page.descriptions for page in pages])
    names = {name: number for number, name in enumerate(dict.fromkeys(page.writer for page in pages))}
    writers = np.repeat([names[page.writer] for page in pages], [len(page.text) for page in pages]).astype(np.int32)
    letters = np.array(list(text))
    scatters = [_scatter(descriptions[letters == letter], writers[letters == letter]) for letter in alphabet]
    scatters[alphabet.index(" ")] = _scatter(descriptions[:0], writers[:0])
    pooled = [sum(parts) for parts in zip(*scatters, strict=True)]
    if pooled[1] < PRIOR_OCCURRENCES:
        return None
    axes = np.array([_axes(each, pooled) for each in (pooled, *scatters)])
    means = [descriptions[letters == letter].sum(0) / max((letters == letter).sum(), 1) for letter in alphabet]
    fitted = LetterFormModel(
        alphabet, np.array([descriptions.mean(0), *means]), axes, np.zeros(0), "", writers[:0], letters[:0]
    )
    departures: dict[int, list[float]] = defaultdict(list)
    for piece, value in _rows(fitted, _same_writer(pages)):
        departures[min(len(piece), LONGEST_GROUP)].append(value)
    if len(departures[1]) + len(departures[2]) < MIN_FORM_PAIRS:
        return None
    everything = [value for values in departures.values() for value in values]
    limits = [
        np.quantile(
            departures[length] if len(departures[length]) >= MIN_FORM_PAIRS else everything, 1 - FALSE_DIFFERENCE_RATE
        )
        for length in range(1, LONGEST_GROUP + 1)
    ]
    rank = np.arange(len(text)) - np.searchsorted(writers, writers)
    kept = rank <= np.sort(rank)[:MAX_REFERENCE_LETTERS][-1]
    letters[kept & ~np.append(kept[1:], False)] = " "  # so that no group runs from one writer into the next
    forms = np.clip(
        (fitted.projected(descriptions[kept], letters[kept].tolist()) * FORM_QUANTIZATION).round(), -127, 127
    )
    forms = (forms * (letters[kept] != " ")[:, None]).astype(np.int8)
    return replace(fitted, limits=np.array(limits), text="".join(letters[kept]), writers=writers[kept], forms=forms)


def _scatter(descriptions: np.ndarray, writers: np.ndarray) -> tuple[np.ndarray, int, np.ndarray, int]:
    """Return the within-writer scatter matrix and the total scatter matrix, each followed by its degrees of freedom."""
    _, which, counts = np.unique(writers, return_inverse=True, return_counts=True)
    values = descriptions.astype(float)
    sums = np.zeros((len(counts), values.shape[1]))
    np.add.at(sums, which, values)
    within, overall = values - (sums / counts[:, None])[which], values - sums.sum(0) / max(len(values), 1)
    return within.T @ within, len(values) - len(counts), overall.T @ overall, max(len(values) - 1, 0)


def _axes(own: Sequence, pooled: Sequence) -> np.ndarray:
    """Find the axes by linear discriminant analysis, with the writers as classes."""
    within, overall = (
        (own[i] + PRIOR_OCCURRENCES * pooled[i] / pooled[i + 1]) / (own[i + 1] + PRIOR_OCCURRENCES) for i in (0, 2)
    )
    axes = eigh(overall, within + RIDGE * np.trace(within) / len(within) * np.eye(len(within)))[1][:, -FORM_AXES:]
    return np.asarray(axes / np.sqrt(np.einsum("ia,ij,ja->a", axes, within, axes) + 1e-12), np.float32)


def _same_writer(pages: Sequence[RecognizedPage]) -> list[tuple[RecognizedPage, RecognizedPage]]:
    return [(first, second) for first, second in permutations(pages, 2) if first.writer == second.writer]


def _rows(
    forms: LetterFormModel, pairs: Sequence[tuple[RecognizedPage, RecognizedPage]]
) -> Iterator[tuple[str, float]]:
    """Yield the text and the departure of each row that a letter chart would show for these pairs of pages."""
    for pair in pairs:
        for piece in choose_chart_rows(pair[0].text, pair[1].text):
            questioned, known = (
                forms.forms_of(piece.text, page.descriptions[matched_indices(piece, page.text)]) for page in pair
            )
            if len(known) >= MIN_KNOWN_OCCURRENCES:
                yield (
                    piece.text,
                    float(f_statistic(questioned, *writer_statistics(known, np.zeros(len(known), int)))[0]),
                )


def misleading_rates(forms: LetterFormModel, pages: Sequence[RecognizedPage]) -> dict[str, str]:
    """Measure how often letter comparison finds one writer's letters different, or two writers' letters alike.

    The rates are returned as text for the model card. The pages must be by writers that neither the recogniser nor
    `forms` was fitted to.
    """
    own = _same_writer(pages)
    strangers = [(first, second) for first, second in permutations(pages, 2) if first.writer != second.writer]
    rates = {}
    for name, pairs, misleading in (
        ("Own rows outside the range", own, False),
        ("Strangers' rows within it", strangers[:: 1 + len(strangers) // 600], True),
    ):
        if rows := [(value <= forms.limit(text)) == misleading for text, value in _rows(forms, pairs)]:
            writers = len({page.writer for pair in pairs for page in pair})
            rates[name] = f"{np.mean(rows):.0%} of {len(rows):,} rows, for {writers} unseen writers"
    return rates
