"""Attributes a score to the strokes that raise it and those that lower it."""

from dataclasses import replace

import numpy as np

from .description import Description
from .embedding import PROPORTION_DIMENSIONS, axis_scales
from .model import Model
from .network import run_network
from .pooling import encode_features


def score_attributions(model: Model, questioned: Description, reference: np.ndarray) -> list[np.ndarray]:
    """Return a heat map for each word image, positive where its ink raises the similarity to a known writer.

    `reference` is that writer's embedding. The score is a weighted sum of the local features, so it can be divided
    exactly among them. The maps are scaled together, so that nearly all values lie between -1 and 1.
    """
    back_end = model.back_end
    pages = []
    totals = [np.zeros(level.centres.size, np.float32) for level in back_end.levels]
    for crops in filter(None, questioned.crops):
        inputs = model.card.inputs_of([crop.ink for crop in crops], [crop.origin for crop in crops])
        features, _ = run_network(model.runtime, inputs, back_end.sources, page_branch=model.card.page_branch)
        coded = encode_features(back_end.levels, features)
        for total, level, part in zip(totals, back_end.levels, coded, strict=True):
            total += level.sums(part, np.zeros(len(part.centre), int), 1)[0]
        compact = [
            replace(part, centre=part.centre.astype(np.int16), residual=part.residual.astype(np.float16))
            for part in coded
        ]
        pages.append((inputs, compact, [features[level.source].owners >= 0 for level in back_end.levels]))
    if not pages:
        return []
    direction = reference[:-PROPORTION_DIMENSIONS]
    direction = direction * axis_scales(len(direction), back_end.reference_axes)
    level_starts = np.cumsum([len(total) for total in totals])[:-1]
    pull = np.split(back_end.projection.pull(direction), level_starts)
    # The reference population's mean is subtracted from every document, and each feature takes an equal share of it.
    offsets = [float(part @ mean) for part, mean in zip(pull, np.split(back_end.mean, level_starts), strict=True)]
    maps: list[np.ndarray] = []
    for inputs, compact, inked in pages:
        painted = []
        for index, (level, part, cells) in enumerate(zip(back_end.levels, compact, inked, strict=True)):
            weights = (pull[index] * level.gains(totals[index])).reshape(level.centres.shape)
            count = sum(len(other[index].centre) for _, other, _ in pages)
            shares = np.zeros(cells.shape, np.float32)
            shares[cells] = (weights[part.centre] * part.residual).sum(1) - offsets[index] / count
            painted.append(inputs.per_word(shares * cells[0].size, 2))
        maps += [np.sum(levels, axis=0) for levels in zip(*painted, strict=True)]
    scale = np.percentile(np.abs(np.concatenate([word.ravel() for word in maps])), 98) + 1e-12
    return [(word / scale).astype(np.float32) for word in maps]
