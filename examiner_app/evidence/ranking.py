"""Ranking known writers for a questioned document."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..engine.description import Profile
from ..engine.fingerprint import are_duplicates
from ..engine.pooling import scores_of
from ..engine.scope import Scope
from .basis import Basis, basis_of
from .cautions import about_document, about_writer, own_scores
from .duplicates import duplicate_pairs, worth_checking
from .field import Field, field_of
from .guard import Obstacle, standing_of
from .outcome import KNOWN, candidates_of, decide, field_warnings
from .results import Candidate, Caution, CautionKind, Outcome, Ranking, Verification
from .shortlist import LISTED, Rest
from .styles import Style
from .wording import reference_text

Unlike = dict[str, dict[str, Obstacle]]
"""The exemplars in another style than the questioned writing, by writer."""
LARGEST_CROSS_CHECK = 2000
"""Beyond this many exemplars, copies are sought within each writer only: every pair would be too many."""


class KnownWriters:
    """A writer's score and ratio depend on that writer's exemplars, the questioned document and the model alone."""

    def __init__(
        self,
        known: Mapping[str, Mapping[str, Profile | None]],
        scope: Scope | None,
        background: Mapping[str, Mapping[str, Profile | None]] | None = None,
    ) -> None:
        self._scope, self._given = scope, (known, background or {})
        self._notes: list[Caution] = []
        self._copies: dict[tuple[str, str], str] = {}
        self._all = [(w, key, p) for w, exemplars in known.items() for key, p in exemplars.items() if p is not None]
        self._exemplars = {writer: self._counted_once(writer, exemplars) for writer, exemplars in known.items()}
        self._standings = {profile: standing_of(profile, scope) for _, _, profile in self._all}
        self._by_style: dict[Style, list[tuple[str, str]]] = {}
        for writer, key, profile in self._all:
            self._by_style.setdefault(Style.of(profile, profile.style), []).append((writer, key))
        self._bases: dict[str | None, dict[str, Basis]] = {}
        """By the script of the questioned writing, then by writer."""
        self._vectors = np.array([profile.vector for _, _, profile in self._all])
        self._amounts = np.array([profile.amount for _, _, profile in self._all])

    def with_more(self, known: Mapping[str, Mapping[str, Profile | None]]) -> "KnownWriters":
        return KnownWriters({**self._given[0], **known}, self._scope, self._given[1])

    @cached_property
    def warnings(self) -> tuple[Caution, ...]:
        """About the exemplars alone."""
        notes = list(self._notes)
        for writer, exemplars in self._exemplars.items():
            notes += about_writer(writer, exemplars, self._standings, self._scope)
        kept = [(w, key, profile) for w, exemplars in self._exemplars.items() for key, profile in exemplars.items()]
        if len(kept) <= LARGEST_CROSS_CHECK:
            message = "The same writing is enrolled under two writers. At least one of them is wrong."
            for first, second in duplicate_pairs([profile for _, _, profile in kept], self._scope):
                notes.append(
                    Caution(CautionKind.DUPLICATE, message, kept[second][0], (kept[first][1], kept[second][1]))
                )
        return tuple(notes)

    def rank(self, questioned: Profile | None, rest: Rest | None = None) -> Ranking:
        if questioned is None:
            return Ranking(Outcome.TOO_LITTLE_WRITING, (), (), "No handwriting was found.")
        field, warnings = self._field(questioned, rest)
        warnings += [*about_document(questioned), *field_warnings(field)]
        candidates, compared = list(candidates_of(field)), set(field.writers)
        candidates += [Candidate(writer, None, None, ()) for writer in self._exemplars if writer not in compared]
        outcome, reason = decide(field, candidates, warnings)
        dropped = {*[each.writer for each in candidates if rest and each.writer in rest.picked][LISTED:]}
        dropped -= {each.writer for each in warnings if each.kind is CautionKind.DUPLICATE}
        candidates = [each for each in candidates if each.writer not in dropped]
        warnings = [each for each in warnings if each.writer not in dropped]
        named = {candidate.reference for candidate in candidates}
        calibrations = self._scope.calibrations if self._scope else ()
        references = {each.name: reference_text(each) for each in calibrations if each.name in named}
        return Ranking(
            outcome, tuple(candidates), tuple(warnings), reason, references, rest.count + len(dropped) if rest else 0
        )

    def reference(self, writer: str, questioned: Profile) -> np.ndarray | None:
        """The vector that `questioned` is scored against for this writer."""
        field, _ = self._field(questioned)
        return field.bases[field.writers.index(writer)].pooled.vector if writer in field.writers else None

    def verify(self, questioned: Profile, writer: str) -> Verification | None:
        field, _ = self._field(questioned)
        if writer not in field.writers:
            return None
        place = field.writers.index(writer)
        basis, score = field.bases[place], float(field.scores[place])
        ratio, calibration = list(candidates_of(field))[place].log10_lr, basis.calibration
        own = tuple(value for _, value, _ in own_scores(basis.exemplars))
        spreads = []
        if calibration and ratio is not None:
            spreads = [calibration.spread(questioned.amount, basis.pooled.amount, same=same) for same in (True, False)]
        marks = [0, score, *own, *(mean + side * 3.5 * deviation for mean, deviation in spreads for side in (-1, 1))]
        axis = np.linspace(min(marks) - 0.03, max(marks) + 0.03, 201)
        densities = [
            np.exp(-0.5 * ((axis - mean) / deviation) ** 2) / (deviation * np.sqrt(2 * np.pi))
            for mean, deviation in spreads
        ]
        return Verification(score, ratio, own, axis, *(densities or [np.zeros(0)] * 2))

    def _field(self, questioned: Profile, rest: Rest | None = None) -> tuple[Field, list[Caution]]:
        standing, scope = standing_of(questioned, self._scope), self._scope
        if (script := standing.script) not in self._bases:
            self._bases[script] = {
                writer: basis_of(own, self._standings, script, scope) for writer, own in self._exemplars.items() if own
            }
        unlike = self._unlike(Style.of(questioned, questioned.style))
        bases, (usable, warnings) = dict(self._bases[script]), self._usable(questioned, unlike)
        for writer, own in usable.items():
            if not own:
                del bases[writer]
                continue
            bases[writer] = basis_of(own, self._standings, script, scope)
            if obstacle := unlike.get(writer, {}).get(next(iter(own))):
                bases[writer] = replace(bases[writer], calibration=None, obstacle=obstacle)
        return field_of(questioned, standing, bases, scope, rest), warnings

    def _unlike(self, questioned: Style) -> Unlike:
        found: Unlike = {}
        for style, exemplars in self._by_style.items():
            if obstacle := questioned.obstacle(style):
                for writer, key in exemplars:
                    found.setdefault(writer, {})[key] = obstacle
        return found

    def _counted_once(self, writer: str, exemplars: Mapping[str, Profile | None]) -> dict[str, Profile]:
        """Of copies, the one with most writing stands."""
        written = {key: profile for key, profile in exemplars.items() if profile is not None}
        for key in (key for key in exemplars if key not in written):
            self._notes.append(
                Caution(CautionKind.NO_HANDWRITING, "No handwriting was found in this exemplar.", writer, (key,))
            )
        if len(written) < 2:
            return written
        keys = sorted(written, key=lambda key: -written[key].amount)
        for first, second in duplicate_pairs([written[key] for key in keys], self._scope):
            if (writer, keys[second]) not in self._copies and (writer, keys[first]) not in self._copies:
                self._copies[writer, keys[second]] = keys[first]
                message = "These exemplars are copies of the same writing, and count as one."
                self._notes.append(Caution(CautionKind.DUPLICATE, message, writer, (keys[first], keys[second])))
        return {key: profile for key, profile in written.items() if (writer, key) not in self._copies}

    def _usable(self, questioned: Profile, unlike: Unlike) -> tuple[dict[str, dict[str, Profile]], list[Caution]]:
        """The exemplars of each writer who loses some or has only another style for this comparison, and why."""
        usable: dict[str, dict[str, Profile]] = {}
        warnings = []
        if not self._all:
            return usable, []
        near = worth_checking(
            scores_of(self._vectors, questioned.vector), questioned.amount, self._amounts, self._scope
        )
        for writer, key, profile in (self._all[index] for index in np.flatnonzero(near)):
            if are_duplicates(questioned.fingerprint, profile.fingerprint):
                usable.setdefault(writer, dict(self._exemplars[writer])).pop(self._copies.get((writer, key), key), None)
                message = "The questioned writing is a copy of this exemplar, which was left out of the comparison."
                warnings.append(Caution(CautionKind.DUPLICATE, message, writer, (key,)))
        hindered: dict[Obstacle, list[tuple[str, tuple[str, ...]]]] = {}
        for writer, obstacles in unlike.items():
            exemplars = usable.get(writer, self._exemplars[writer])
            keys = tuple(key for key in exemplars if key in obstacles)
            if keys and len(keys) < len(exemplars):
                usable[writer] = {key: profile for key, profile in exemplars.items() if key not in keys}
                message = "These exemplars are in another style than the questioned writing, and were left out."
                warnings.append(Caution(CautionKind.UNLIKE_STYLES, message, writer, keys))
            elif keys:
                usable[writer] = exemplars
                hindered.setdefault(obstacles[keys[0]], []).append((writer, keys))
        for obstacle, (first, *more) in hindered.items():
            many = f"{KNOWN} of {len(more) + 1:,} writers"
            warnings.append(obstacle.caution(many) if more else obstacle.caution(KNOWN, *first))
        return usable, warnings
