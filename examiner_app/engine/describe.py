"""From a document's words to its description."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..layout.model import PageLayout
from ..layout.suitability import combined, suitability_of
from ..layout.tiles import AVERAGE_WORD, GAP
from .crops import WordCrop, crops_of
from .description import Description, Profile
from .fingerprint import fingerprint_of
from .model import Model
from .network import run_network
from .pooling import coded_by, sums_of
from .two_hands import passages, single_hand_log_lr_of

LONGEST_WORDS = 1.4
"""However long they are, words count for no more than this each: a flourished name is not a sentence."""


def amounts_of(words: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([word.shape[1] + GAP for word in words]) / AVERAGE_WORD


def describe(
    model: Model, layouts: Iterable[PageLayout], checkpoint: Callable[[], None] = lambda: None, *, overlay: bool = True
) -> Description:
    """Pages are taken one at a time. Without `overlay`, the attention masks are not kept."""
    return describe_crops(model, ((page, crops_of(page)) for page in layouts), checkpoint, overlay=overlay)[0]


def describe_crops(
    model: Model,
    cropped: Iterable[tuple[PageLayout, tuple[WordCrop, ...]]],
    checkpoint: Callable[[], None] = lambda: None,
    *,
    overlay: bool = True,
) -> tuple[Description, tuple[np.ndarray, np.ndarray]]:
    """Also the vector and the amount of each passage, from which the check for two hands is calibrated."""
    back_end = model.back_end
    pages, all_crops, attention, parts, amounts, judged, misfits = [], [], [], [], [], [], []
    totals = [np.zeros(level.centres.size, np.float32) for level in back_end.levels]
    for page, crops in cropped:
        pages.append(page)
        all_crops.append(crops)
        if not crops:
            continue
        inks = [crop.ink for crop in crops]
        judged.append(suitability_of(inks))
        inputs = model.inputs(inks, [crop.origin for crop in crops])
        features, masks = run_network(
            model.runtime, inputs, back_end.sources, page_branch=model.card.page_branch, checkpoint=checkpoint
        )
        passage = passages(amounts_of(inks))
        coded = coded_by(back_end.levels, features)
        misfits.append(coded[0].misfit)
        sums = sums_of(back_end.levels, coded, passage, passage[-1] + 1)
        # A few words are shown to the network several times, which must not add to their weight.
        showings = 1 if inputs.places is None else len(inputs.places) // len(inks)
        totals = [total + part.sum(0) / showings for total, part in zip(totals, sums, strict=True)]
        parts.append(back_end.vectors(sums))
        amounts.append(np.bincount(passage, amounts_of(inks)))
        stages = [inputs.per_word(255 * mask, 4) for mask in masks] if overlay else []
        attention += [tuple(stage[index].astype(np.uint8) for stage in stages) for index in range(len(inks))]
    if not parts:
        return Description(tuple(pages), tuple(all_crops), None, ()), (np.zeros(0), np.zeros(0))
    words, lengths = [crop for crops in all_crops for crop in crops], np.concatenate(amounts)
    by_page, scope = [part.sum() for part in amounts], model.card.scope
    suitability, strangeness = combined(judged, by_page), float(np.average(misfits, weights=by_page))
    single_hand_log_lr = single_hand_log_lr_of(
        np.concatenate(parts), lengths, scope.nearest_calibration(suitability) if scope else None
    )
    amount = min(float(lengths.sum()), LONGEST_WORDS * len(words))
    profile = Profile(
        back_end.profile_vector(totals),
        len(words),
        amount,
        single_hand_log_lr,
        fingerprint_of(words),
        suitability,
        strangeness,
    )
    return Description(tuple(pages), tuple(all_crops), profile, tuple(attention)), (np.concatenate(parts), lengths)
