"""The deletion test of an overlay: erasing the ink that it marks must lower the score more than erasing other ink."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from examiner_app.engine.crops import WordCrop, crop_words
from examiner_app.engine.describe import describe_crops
from examiner_app.engine.description import Description
from examiner_app.engine.explain import score_attributions
from examiner_app.engine.model import Model

from ..data.split import pages_by_writer
from ..progress import ProgressReporter
from .specimens import DescribedSpecimen, whole_specimen

SHARE = 0.2
DOCUMENTS = 24
WORDS = 14


@dataclass(frozen=True)
class Deletion:
    """The result of testing an explanatory heat map by erasing the ink that it highlights.

    `marked` is the mean drop in the similarity score between a page and its true writer when that ink is erased.
    `random` is the mean drop when other ink is erased instead.
    """

    marked: float
    random: float
    error: float
    """The standard error of their difference."""

    @property
    def faithful(self) -> bool:
        """Whether erasing the marked ink lowers the score more, by at least three standard errors."""
        return self.marked - self.random > 3 * self.error


def deletion_test(model: Model, specimens: list[DescribedSpecimen], progress: ProgressReporter) -> dict[str, Deletion]:
    """Test whether erasing the ink that each explanation overlay highlights lowers the score more than other ink.

    The test uses writers who have two pages. The results are keyed by the overlay's name.
    """
    pages = {each.page: each.profile for each in specimens if each.whole}
    pairs = [own[:2] for own in pages_by_writer(pages).values() if len(own) > 1][:DOCUMENTS]
    falls: dict[str, list[tuple[float, float]]] = {}
    rng = np.random.default_rng(0)
    for done, (known, questioned) in enumerate(pairs, 1):
        layout, reference = whole_specimen(questioned).layout, pages[known].vector
        crops = crop_words(layout)[:WORDS]
        before = describe_crops(model, [(layout, crops)])[0]
        overlays = {"For and against": score_attributions(model, before, reference)}
        overlays |= {
            f"Attention, stage {n}": list(maps) for n, maps in enumerate(zip(*before.attention, strict=True), 1)
        }
        for name, maps in overlays.items():
            # The control is the same maps on other words and turned round, so its deletions have the same shapes.
            control = [maps[index][::-1, ::-1] for index in rng.permutation(len(maps))]
            after = (
                describe_crops(model, [(layout, _without(crops, each))], overlay=False) for each in (maps, control)
            )
            marked, random = (_score(before, reference) - _score(found, reference) for found, _ in after)
            falls.setdefault(name, []).append((marked, random))
        progress.count("Testing the overlays", done, len(pairs))
    results = {}
    for name, values in falls.items():
        if len(values) >= 5:
            marked, random = np.array(values).T
            results[name] = Deletion(
                marked.mean(), random.mean(), np.std(marked - random, ddof=1) / np.sqrt(len(values))
            )
    return results


def attention_label(results: dict[str, Deletion]) -> str | None:
    """Return the legend of the attention heat map, or None if `results` has no test of that map.

    The legend says whether erasing the highlighted strokes changed the score more than erasing other ink did.
    """
    stages = [result for name, result in results.items() if name.startswith("Attention")]
    passed = [str(number) for number, result in enumerate(stages, 1) if result.faithful]
    if not stages:
        return None
    opening = "Strokes that count most in the score, whoever the candidate is. In tests, erasing them changed the score"
    if not passed:
        return f"{opening} no more than erasing other ink did, so they do not explain the score."
    where = "" if len(passed) == len(stages) else f", at stage {' and '.join(passed)} only"
    return f"{opening} more than erasing other ink did{where}."


def _score(description: Description, reference: np.ndarray) -> float:
    return float(description.profile.vector @ reference) if description.profile else 0.0


def _without(crops: tuple[WordCrop, ...], maps: list[np.ndarray]) -> tuple[WordCrop, ...]:
    pairs = [
        (c, cv2.resize(values.astype(np.float32), c.ink.shape[::-1])) for c, values in zip(crops, maps, strict=True)
    ]
    limit = np.quantile(np.concatenate([values[crop.ink > 100] for crop, values in pairs]), 1 - SHARE)
    return tuple(replace(crop, ink=crop.ink * (values <= limit)) for crop, values in pairs)
