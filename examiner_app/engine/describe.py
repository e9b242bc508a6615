"""Runs the handwriting model on a document's words, and builds the document's description."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace

import numpy as np

from ..layout.elements import PageLayout, Suitability
from ..layout.suitability import mean_suitability, predict_page_suitability
from ..layout.tiles import AVERAGE_WORD_WIDTH, RIBBON_GAP
from .capitals import is_in_capitals, read_text_sample
from .crops import WordCrop, crop_words
from .description import Description, Profile
from .embedding import embed
from .fingerprint import fingerprint_of
from .model import Model
from .network import run_network
from .normalization import Proportions, measure_proportions
from .pooling import BackEnd, encode_features, l2_normalize, residual_sums
from .repeats import repeated_pages
from .self_similarity import repeats_itself
from .two_hands import HandRegion, Passages, least_coherent_split, passages_of, regions_of

LONGEST_WORDS = 1.4
"""The most that a document's words count for on average, so that a flourished name does not count as a sentence."""
MIN_SELF_COPIED_SHARE = 0.25
"""A document counts as set in a font or pasted if this share of its words lies on pages that repeat themselves."""
PROJECTED_TOGETHER = 8
"""The number of pages that are projected at once. A pass through the matrix is slow however few rows it takes."""


def amounts_of(words: Sequence[np.ndarray]) -> np.ndarray:
    """Return the length of the writing in each word image, as a multiple of the length of an average word."""
    return np.array([word.shape[1] + RIBBON_GAP for word in words]) / AVERAGE_WORD_WIDTH


def describe(
    model: Model, layouts: Iterable[PageLayout], checkpoint: Callable[[], None] = lambda: None, *, overlay: bool = True
) -> Description:
    """Run the handwriting model on a document's pages, and return its embedding, word images and other features.

    A page that is a copy of another page of the document is left out of the features. The pages are processed one at a
    time, and `checkpoint` may raise to cancel. If `overlay` is false, the attention masks are not kept.
    """
    found = describe_crops(model, ((page, crop_words(page)) for page in layouts), checkpoint, overlay=overlay)[0]
    if repeats := repeated_pages(found.pages, found.crops):
        pages = zip(found.pages, found.crops, strict=True)
        once = ((page.as_duplicate_page(), ()) if page.index in repeats else (page, crops) for page, crops in pages)
        found = describe_crops(model, once, checkpoint, overlay=overlay)[0]
    if found.profile and _is_self_copied(found):
        return replace(found, profile=replace(found.profile, self_copied=True))
    return found


def _is_self_copied(found: Description) -> bool:
    copied = sum(len(crops) for crops in found.crops if repeats_itself([crop.ink for crop in crops]))
    return copied >= MIN_SELF_COPIED_SHARE * len(found.words)


def describe_crops(
    model: Model,
    cropped: Iterable[tuple[PageLayout, tuple[WordCrop, ...]]],
    checkpoint: Callable[[], None] = lambda: None,
    *,
    overlay: bool = True,
) -> tuple[Description, Passages | None]:
    """Compute the handwriting features of pages whose word images are already cut out.

    Return the document's `Description` and its `Passages`, or None for the passages if there are no words. The passages
    hold the features of each short run of words, and are used to calibrate the check for a second writer.
    """
    back_end = model.back_end
    pages, all_crops, attention, parts, judged, misfits, text = [], [], [], [], [], [], ""
    of_word, vectors, waiting = list[np.ndarray](), list[np.ndarray](), list[list[np.ndarray]]()
    measured: list[Proportions] = []
    totals = [np.zeros(level.centres.size, np.float32) for level in back_end.levels]
    for page, crops in cropped:
        pages.append(page)
        all_crops.append(crops)
        if not crops:
            continue
        inks = [crop.ink for crop in crops]
        judged.append(predict_page_suitability(page, inks))
        text += read_text_sample(page, crops, judged[-1])
        measured.append(measure_proportions(inks))
        inputs = model.card.inputs_of(inks, [crop.origin for crop in crops], measured[-1])
        features, masks = run_network(
            model.runtime, inputs, back_end.sources, page_branch=model.card.page_branch, checkpoint=checkpoint
        )
        amounts = amounts_of(inks)
        passage, places = passages_of(page.index, crops, amounts)
        coded = encode_features(back_end.levels, features)
        misfits.append(
            [each.quantization_error for each, level in zip(coded, back_end.levels, strict=True) if level.is_vlad]
        )
        sums = residual_sums(back_end.levels, coded, passage, passage[-1] + 1)
        # A few words are shown to the network several times, which must not add to their weight.
        showings = 1 if inputs.placements is None else len(inputs.placements) // len(inks)
        totals = [total + part.sum(0) / showings for total, part in zip(totals, sums, strict=True)]
        of_word.append(passage + (of_word[-1][-1] + 1 if of_word else 0))
        parts.append((np.bincount(passage, amounts), places))
        if len(waiting) == PROJECTED_TOGETHER:
            vectors.append(_projected(back_end, waiting))
            waiting = []
        waiting.append(sums)
        stages = [inputs.per_word(255 * mask, 4) for mask in masks] if overlay else []
        attention += [tuple(stage[index].astype(np.uint8) for stage in stages) for index in range(len(inks))]
    description = Description(tuple(pages), tuple(all_crops), None, tuple(attention))
    if not parts:
        return description, None
    last = _projected(back_end, [*waiting, [total[None] for total in totals]])
    passages = Passages(
        l2_normalize(np.concatenate([*vectors, last[:-1]])), *map(np.concatenate, zip(*parts, strict=True))
    )
    words, by_page = description.words, [amounts.sum() for amounts, _ in parts]
    suitability = mean_suitability(judged, by_page)
    proportions = Proportions(*np.average([astuple(each) for each in measured], 0, by_page).tolist())
    vector, novelty = embed(
        last[-1], back_end.reference_axes, proportions, float(np.average(misfits, 0, by_page).mean())
    )
    profile = Profile(
        vector,
        len(words),
        min(float(sum(by_page)), LONGEST_WORDS * len(words)),
        fingerprint_of([crop for _, crop in words]),
        suitability,
        novelty,
        proportions,
        mirrored=any(region.mirrored for page in pages for region in page.regions),
        repeats=tuple(page.index for page in pages if page.is_duplicate_page),
        revealed_ink=any(page.revealed_ink for page in pages),
        capitals=is_in_capitals(text),
        hands=_hands(model, suitability, passages, words, np.concatenate(of_word)),
    )
    return replace(description, profile=profile), passages


def _projected(back_end: BackEnd, sums: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    return back_end.whiten([np.concatenate(level) for level in zip(*sums, strict=True)])


def _hands(
    model: Model, suitability: Suitability, passages: Passages, words: list[tuple[int, WordCrop]], of_word: np.ndarray
) -> tuple[HandRegion, ...]:
    """Return the regions of two writers if the document seems to have two, and otherwise none."""
    if model.card.scope is None:
        return ()
    coherence, part = least_coherent_split(passages)
    scope = model.card.scope
    if coherence >= scope.within(scope.nearest(suitability).script).two_hands[words[0][0] != words[-1][0]]:
        return ()
    return regions_of(words, (part ^ (2 * passages.amounts @ part > passages.amounts.sum()))[of_word])
