"""The comparisons on which ratios are calibrated: pairs of specimens from different pages, grouped by population."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from examiner_app.arrays import concatenate_fields
from examiner_app.engine.embedding import embed, whitened_vector
from examiner_app.engine.pooling import BackEnd
from examiner_app.engine.scope import Scope
from examiner_app.evidence.background import ADVISED_WRITERS, Background
from examiner_app.evidence.writing import Writing

from .specimens import DescribedSpecimen

FAMILIAR_WEIGHT, LEFT_OUT_WEIGHT, FOREIGN_WEIGHT, FLAWED_WEIGHT = 0.5, 0.5, 3.0, 1.0
"""The importance of a group of strangers: of a training source, of that source as a back end without it would see it,
of a population that nothing was trained on, and of strangers who share a flaw. Real cases are mostly of the third
kind."""
FULL_WEIGHT_WRITERS = 60
"""A group of fewer writers counts for less, in proportion."""
MOST_DIFFERENT = 40_000
"""The most pairs of different writers that are kept from one group."""
BACKGROUND_DRAWS = 4


@dataclass(frozen=True, eq=False)
class Trials:
    """Scored pairs of handwriting samples, on which likelihood ratios are calibrated. Each array has a row per pair."""

    scores: np.ndarray
    first: np.ndarray
    second: np.ndarray
    """The two amounts of writing, in average words."""
    same: np.ndarray
    """Whether one person wrote both."""
    novelty: np.ndarray
    """(pairs, 2, 3): the standard scores of each side's `Novelty`."""
    reliability: np.ndarray
    shared: np.ndarray
    """The likeness to background writers that was removed from the score, or 0."""
    writers: np.ndarray
    """(pairs, 2): the writers' numbers."""
    group: np.ndarray
    """The number of the population that the pair comes from."""
    importance: np.ndarray
    """The weight of the pair's whole group in a fit."""
    clean: np.ndarray
    """Whether both sides are real writing, neither flawed nor displaced."""

    def where(self, chosen: np.ndarray) -> "Trials":
        """Return the trials that a boolean mask chooses."""
        return Trials(*(part[chosen] for part in vars(self).values()))


@dataclass(frozen=True, eq=False)
class _Group:
    specimens: Sequence[DescribedSpecimen]
    importance: float
    clean: bool = True


class TrialMaker:
    """Makes scored same-writer and different-writer pairs of handwriting samples for calibrating likelihood ratios.

    `specimens` holds the samples by script. `scope` must hold each script's reference statistics, but it does not need
    any calibrations yet.
    """

    def __init__(self, specimens: dict[str, list[DescribedSpecimen]], scope: Scope, back_end: BackEnd | None) -> None:
        self._scope, self._back_end, self._specimens = scope, back_end, specimens
        writers = sorted({each.page.writer for own in specimens.values() for each in own})
        self._numbers = {writer: number for number, writer in enumerate(writers)}

    def between(self, first: str, second: str) -> Trials | None:
        """Return scored pairs of a sample in the script `first` and one in `second`, which may be the same script.

        Different writers are paired only if they come from the same data source or their copies have the same defect,
        because other pairs are too easy to tell apart. The result is None unless there are both same-writer and
        different-writer pairs.
        """
        rows, columns = self._groups(first), self._groups(second)
        parts = [
            self._pairs(number, rows[name], first, columns[name], second)
            for number, name in enumerate(sorted(rows.keys() & columns.keys()))
        ]
        if first == second:
            parts.append(
                self._pairs(
                    len(parts),
                    flawed := _Group(self._specimens[first], FLAWED_WEIGHT, False),
                    first,
                    flawed,
                    first,
                    flawed=True,
                )
            )
        found = concatenate_fields(parts) if parts else None
        return found if found and found.same.any() and not found.same.all() else None

    def with_backgrounds(self, script: str) -> Iterator[Trials]:
        """Yield scored pairs from each population, with ten of its other writers used as the reference population."""
        rng = np.random.default_rng(0)
        for number, group in enumerate(self._groups(script).values()):
            pages = {each.page.writer: each for each in group.specimens if each.whole}
            for _ in range(BACKGROUND_DRAWS if len(pages) >= 2 * ADVISED_WRITERS else 0):
                drawn = rng.choice(sorted(pages), ADVISED_WRITERS, replace=False).tolist()
                background = Background({writer: Writing.of(pages[writer].profile, self._scope) for writer in drawn})
                rest = replace(group, specimens=[e for e in group.specimens if e.page.writer not in drawn])
                yield self._pairs(number, rest, script, rest, script, background=background)

    def _groups(self, script: str) -> dict[str, _Group]:
        by_source: dict[str, list[DescribedSpecimen]] = {}
        for each in (each for each in self._specimens[script] if not each.flaw):
            by_source.setdefault(each.page.source, []).append(each)
        for source in [name for name, own in by_source.items() if len({e.page.writer for e in own}) < 3 and name]:
            by_source.setdefault("", []).extend(by_source.pop(source))  # These names only happen to have a hyphen.
        groups, shifts = {}, self._back_end.source_shifts if self._back_end else {}
        for source, own in by_source.items():
            groups[source] = _Group(own, FOREIGN_WEIGHT if own[0].foreign else FAMILIAR_WEIGHT)
            if shifts and not own[0].foreign:
                shift = shifts.get(source, max(shifts.values(), key=np.linalg.norm))  # type: ignore[arg-type]
                groups[f"{source}, left out"] = _Group([self._displaced(e, shift) for e in own], LEFT_OUT_WEIGHT, False)
        return groups

    def _displaced(self, specimen: DescribedSpecimen, shift: np.ndarray) -> DescribedSpecimen:
        """Return the specimen as it would lie if the back end had been fitted without its source."""
        assert self._back_end
        profile, axes = specimen.profile, self._back_end.reference_axes
        moved = whitened_vector(profile.vector, profile.novelty, axes) + shift
        vector, novelty = embed(moved, axes, profile.proportions, profile.novelty.quantization_error)
        return replace(specimen, profile=replace(profile, vector=vector, novelty=novelty))

    def _pairs(
        self,
        number: int,
        rows: _Group,
        row_script: str,
        columns: _Group,
        column_script: str,
        *,
        flawed: bool = False,
        background: Background | None = None,
    ) -> Trials:
        """With `flawed`, a flawed copy is paired with its writer's pages and with strangers' copies that share the
        flaw."""
        specimens, count = [*rows.specimens, *columns.specimens], len(rows.specimens)
        scripts = [row_script] * count + [column_script] * len(columns.specimens)
        populations = {each.script: each for each in self._scope.populations}
        writings = [Writing.of(each.profile, self._scope) for each in specimens]
        writers = np.array([self._numbers[each.page.writer] for each in specimens])
        pages = np.unique([str(each.page.file) for each in specimens], return_inverse=True)[1]
        flaws = np.unique([str(each.flaw) for each in specimens], return_inverse=True)[1]
        whole, has_flaw = np.array([(each.whole, bool(each.flaw)) for each in specimens]).T
        same = writers[:count, None] == writers[count:]
        if flawed:
            wanted = has_flaw[:count, None] & np.where(same, whole[count:], flaws[:count, None] == flaws[count:])
        else:
            wanted = np.triu(np.ones_like(same), 1) if row_script == column_script else np.ones_like(same)
        a, b = np.nonzero(wanted & (pages[:count, None] != pages[count:]))
        chance = np.random.default_rng(number).random(len(a)) * len(a) / MOST_DIFFERENT
        kept = same[a, b] | (
            chance < np.where(whole[a] & whole[count + b], 8, np.where(whole[a] | whole[count + b], 2, 0.5))
        )
        a, b = a[kept], b[kept]
        removed = [background.remove_from(e.vector) if background else (e.vector, 0.0) for e in writings]
        vectors, likeness = (np.array(each) for each in zip(*removed, strict=True))
        amounts, reliability = np.array([(each.amount, each.check.reliability) for each in writings]).T
        novelty = np.array(
            [
                populations[name].standard_scores(e.profile.novelty, e.profile.amount)
                for name, e in zip(scripts, specimens, strict=True)
            ]
        )
        pairs, size = np.stack([a, count + b], 1), min(len(set(writers)) / FULL_WEIGHT_WRITERS, 1)
        return Trials(
            scores=(vectors[:count] @ vectors[count:].T)[a, b].astype(float),
            first=amounts[a],
            second=amounts[count + b],
            same=same[a, b],
            novelty=novelty[pairs],
            reliability=reliability[pairs].min(1),
            shared=likeness[pairs].min(1),
            writers=writers[pairs],
            group=np.full(len(a), number),
            importance=np.where(same[a, b], 1.0, rows.importance) * size,
            clean=np.full(len(a), rows.clean),
        )
