"""Ranking the known writers for a questioned document."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..engine.calibration import SCORE_BINS
from ..engine.description import Profile
from ..engine.scope import Scope
from . import result_warnings
from .background import Exemplars, backgrounds_of
from .duplicates import copies_of, duplicate_pairs
from .gallery import Comparisons, Gallery
from .outcome import candidate_of, decide, surplus_over_threshold
from .pasting import as_pasted, is_pasted_from
from .results import Candidate, OneWriterComparison, Outcome, Ranking, ResultWarning, WarningKind
from .scope_check import KNOWN, QUESTIONED, WithholdReason
from .shortlist import LISTED, UnscoredWriters
from .wording import reference_name, reference_text
from .writing import Writing, comparable_exemplars, pool, writings_of

LARGEST_CROSS_CHECK = 2000
"""Beyond this many exemplars, copies are sought within each writer only, because every pair would be too many."""
UNUSUAL_PENALTY, UNUSUAL_SCORE = 1.0, 0.17
"""Background writers are advised when both sides have such a novelty penalty, or most candidates reach such a score."""


class KnownWriters:
    """The candidates of a case, made ready to be ranked against any number of questioned documents.

    A writer's score and likelihood ratio depend only on that writer's exemplars, the questioned document, the
    background writers and the model. They never depend on the other candidates.
    """

    def __init__(self, known: Exemplars, scope: Scope | None, background: Exemplars | None = None) -> None:
        self._known, self._scope, self._background_writers = known, scope, background or {}
        self._backgrounds = backgrounds_of(self._background_writers, scope)
        self._owners = [(w, key) for w, own in known.items() for key, profile in own.items() if profile is not None]
        self._profiles = [profile for own in known.values() for profile in own.values() if profile is not None]
        self._vectors = np.array([profile.vector for profile in self._profiles])
        self._originals: dict[tuple[str, str], str] = {}
        """For a writer's exemplar that is a copy of another of theirs, the key of the one that counts."""
        self._exemplars = {writer: self._counted_once(writer, own) for writer, own in known.items()}
        self._galleries: dict[object, tuple[list[str], Gallery]] = {}

    def with_more(self, known: Exemplars) -> "KnownWriters":
        """Return a copy that also holds the given writers."""
        return KnownWriters({**self._known, **known}, self._scope, self._background_writers)

    @cached_property
    def warnings(self) -> tuple[ResultWarning, ...]:
        """The warnings about the known writing, which do not depend on any questioned document."""
        found = []
        for writer, profiles in self._known.items():
            for key, profile in profiles.items():
                if profile is None:
                    message = "No handwriting was found in this exemplar."
                    found.append(ResultWarning(WarningKind.NO_HANDWRITING, message, writer, (key,)))
                elif original := self._originals.get((writer, key)):
                    message = "These exemplars are copies of the same writing, and count as one."
                    found.append(ResultWarning(WarningKind.DUPLICATE, message, writer, (original, key)))
                else:
                    found += result_warnings.about_document(profile, writer, (key,))
            found += result_warnings.about_exemplars(writer, self._exemplars[writer], self._scope)
        kept = [index for index, owner in enumerate(self._owners) if owner not in self._originals]
        for pair in duplicate_pairs([self._profiles[i] for i in kept]) if len(kept) <= LARGEST_CROSS_CHECK else ():
            (_, first), (writer, second) = (self._owners[kept[each]] for each in pair)
            message = "The same piece of writing is filed under two writers. At least one of the two is not its writer."
            found.append(ResultWarning(WarningKind.DUPLICATE, message, writer, (first, second)))
        return (*found, *result_warnings.about_background(self._background_writers, self._backgrounds))

    def rank(self, profile: Profile | None, unscored: UnscoredWriters | None = None) -> Ranking:
        """Rank the writers for a questioned document. `unscored` are those whom a large collection did not
        shortlist."""
        if profile is None:
            return Ranking(Outcome.TOO_LITTLE_WRITING, (), (), "No handwriting was found.")
        questioned, copies = self._questioned(profile), self._copies(profile)
        writers, gallery = self._gallery(questioned, copies)
        found, searched = gallery.compare(questioned), len(writers) + (unscored.count if unscored else 0)
        order = np.argsort(-found.strengths, kind="stable").tolist()
        chance_among = searched if unscored else None
        candidates = [candidate_of(questioned, writers[i], gallery.members[i], found, i, chance_among) for i in order]
        outcome, reason = decide(questioned, found, next(iter(candidates), None), searched)
        if outcome is Outcome.LEAD and any(writer != candidates[0].writer for writer, _ in copies):
            outcome, reason = Outcome.NO_LEAD, "The questioned writing is a copy of another writer's exemplar."
        message = "The questioned writing is a copy of this exemplar, which was left out of the comparison."
        warnings = [ResultWarning(WarningKind.DUPLICATE, message, writer, (key,)) for writer, key in copies]
        warnings += result_warnings.about_document(profile)
        warnings += self._comparison_warnings(questioned, writers, gallery, found, searched)
        compared = set(writers)
        candidates += [Candidate(writer, None, None, ()) for writer in self._known if writer not in compared]
        ranking = Ranking(outcome, tuple(candidates), tuple(warnings), reason, self._references(questioned, found))
        return _shortened(ranking, unscored) if unscored else ranking

    def reference(self, writer: str, profile: Profile) -> np.ndarray | None:
        """Return the vector whose dot product with the questioned document's is proportional to this writer's score."""
        questioned = Writing.of(profile, self._scope)
        writers, gallery = self._gallery(questioned, self._copies(profile))
        if writer not in writers:
            return None
        known, background = gallery.members[writers.index(writer)], self._backgrounds.get(questioned.check.script)
        same_script = known.check.script == questioned.check.script
        return background.remove_from(known.vector)[0] if background and same_script else known.vector

    def verify(self, profile: Profile, writer: str) -> OneWriterComparison | None:
        """Compare a document with one writer, and return the score with the reference scores that are plotted beside
        it.

        Return None if the writer has no exemplar.
        """
        questioned = self._questioned(profile)
        writers, gallery = self._gallery(questioned, self._copies(profile))
        if writer not in writers:
            return None
        found, index = gallery.compare(questioned), writers.index(writer)
        known, calibration = gallery.members[index], found.calibrations[index]
        used = [each for each in self._exemplars[writer] if each.documents[0] in known.documents]
        own = tuple(
            float(Gallery([others], self._scope, self._backgrounds).compare(each).scores[0])
            for each, others in result_warnings.leave_one_out(used)
        )
        if calibration is None:
            return OneWriterComparison(float(found.scores[index]), None, own, *np.zeros((3, 0)))
        measured = calibration.histogram(min(questioned.amount, known.amount))
        outlines = (
            np.repeat(each, 2) / np.diff(SCORE_BINS)[0] for each in (measured.same_writer, measured.different_writer)
        )
        background = self._backgrounds[known.check.script] if found.with_background[index] else None
        return OneWriterComparison(
            float(found.scores[index]),
            float(found.log10_lrs[index]),
            own,
            np.repeat(SCORE_BINS, 2)[1:-1],
            next(outlines),
            next(outlines),
            background.held_out_scores(questioned.vector) if background else (),
        )

    def _counted_once(self, writer: str, profiles: Mapping[str, Profile | None]) -> list[Writing]:
        """Return a writer's exemplars without the copies among them. Of copies, the one with most writing counts."""
        written = sorted(((key, each) for key, each in profiles.items() if each), key=lambda pair: -pair[1].amount)
        for pair in duplicate_pairs([profile for _, profile in written]) if len(written) > 1 else ():
            original, copy = (written[index][0] for index in pair)
            if (writer, copy) not in self._originals and (writer, original) not in self._originals:
                self._originals[writer, copy] = original
        return writings_of({k: each for k, each in profiles.items() if (writer, k) not in self._originals}, self._scope)

    def _questioned(self, profile: Profile) -> Writing:
        """Return a questioned document as a side of a comparison. It gets no ratio if it was cut from exemplars."""
        writing = Writing.of(profile, self._scope)
        return as_pasted(writing) if is_pasted_from(profile, self._profiles, self._vectors) else writing

    def _copies(self, profile: Profile) -> list[tuple[str, str]]:
        """Return the writer and the key of each exemplar that is a copy of the questioned writing."""
        return [self._owners[index] for index in copies_of(profile, self._profiles, self._vectors)]

    def _gallery(self, questioned: Writing, copies: Sequence[tuple[str, str]]) -> tuple[list[str], Gallery]:
        """Return the writers who can be compared, and their exemplars as they are pooled for this kind of document."""
        left_out = frozenset((writer, self._originals.get((writer, key), key)) for writer, key in copies)
        kind = questioned.check.script, questioned.style
        if not left_out and kind in self._galleries:
            return self._galleries[kind]
        members = {}
        for writer, exemplars in self._exemplars.items():
            if usable := [each for each in exemplars if (writer, each.documents[0]) not in left_out]:
                members[writer] = pool(comparable_exemplars(usable, questioned, self._scope))
        made = list(members), Gallery(list(members.values()), self._scope, self._backgrounds)
        return made if left_out else self._galleries.setdefault(kind, made)

    def _comparison_warnings(
        self, questioned: Writing, writers: list[str], gallery: Gallery, found: Comparisons, searched: int
    ) -> Iterator[ResultWarning]:
        if reason := questioned.reason:
            yield from [reason.caution(QUESTIONED)] if reason.kind else ()
            return
        yield from result_warnings.about_reliability(questioned, QUESTIONED)
        yield from result_warnings.about_look_alikes(questioned, self._backgrounds, "the questioned writing")
        hindered: dict[WithholdReason, list[str]] = {}
        for writer, reason in zip(writers, found.reasons, strict=True):
            if reason and reason.kind:
                hindered.setdefault(reason, []).append(writer)
            elif others := [e.documents[0] for e in self._exemplars[writer] if questioned.style.mismatch(e.style)]:
                message = "These exemplars are in another style than the questioned writing, and were left out."
                yield ResultWarning(WarningKind.UNLIKE_STYLES, message, writer, tuple(others))
        for reason, (first, *more) in hindered.items():
            yield reason.caution(f"{KNOWN} of {len(more) + 1:,} writers") if more else reason.caution(KNOWN, first)
        if (surplus_over_threshold(found, searched) >= 0).sum() > 1:
            yield result_warnings.SEVERAL_MATCHES
        for index in np.flatnonzero(found.log10_lrs >= 1).tolist():
            yield from result_warnings.about_proportions(questioned, gallery.members[index], writers[index])
        if _needs_background(questioned, gallery, found, is_shortlist=searched > len(writers)):
            yield result_warnings.ADVISE_BACKGROUND

    def _references(self, questioned: Writing, found: Comparisons) -> dict[str, str]:
        """Return the description of each reference population that is behind a ratio, by its name."""
        background = self._backgrounds.get(questioned.check.script)
        count = len(background.writers) if background else 0
        used = {
            (id(each), own): each for each, own in zip(found.calibrations, found.with_background, strict=True) if each
        }
        return {reference_name(each, own): reference_text(each, count * own) for (_, own), each in used.items()}


def _needs_background(questioned: Writing, gallery: Gallery, found: Comparisons, *, is_shortlist: bool) -> bool:
    """Return whether the likeness between the writings may come from a background that the model does not know."""
    weighed = np.isfinite(found.log10_lrs) & ~found.with_background
    if not weighed.any():
        return False
    first = int(np.where(weighed, found.strengths, -np.inf).argmax())
    both_novel = min(questioned.check.penalty, gallery.members[first].check.penalty) > UNUSUAL_PENALTY
    crowded = not is_shortlist and weighed.sum() >= 3 and np.median(found.scores[weighed]) > UNUSUAL_SCORE
    undecided = found.scores[first] > UNUSUAL_SCORE and abs(found.log10_lrs[first]) < 1 and weighed.sum() < 3
    return bool(crowded or undecided or (both_novel and found.scores[first] > UNUSUAL_SCORE))


def _shortened(ranking: Ranking, unscored: UnscoredWriters) -> Ranking:
    """Return the ranking with only the first `LISTED` of a large collection's writers, and any whose exemplar is a
    copy."""
    dropped = {*[each.writer for each in ranking.candidates if each.writer in unscored.shortlisted][LISTED:]}
    dropped -= {each.writer for each in ranking.warnings if each.kind is WarningKind.DUPLICATE}
    return replace(
        ranking,
        candidates=tuple(each for each in ranking.candidates if each.writer not in dropped),
        warnings=tuple(each for each in ranking.warnings if each.writer not in dropped),
        unlisted=unscored.count + len(dropped),
    )
