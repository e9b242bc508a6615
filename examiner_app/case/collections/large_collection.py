"""A collection that is searched through its index: a folder of case files, or one file of very many writers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn
from urllib.parse import unquote

import numpy as np

from examiner_app.case.blind import documents_awaiting_view, review_in_progress
from examiner_app.case.collections.index import CollectionIndex, IndexedVolume, IndexOutdated
from examiner_app.case.collections.views import CollectionView, with_stated_style
from examiner_app.case.collections.volumes import Volume, list_volumes, read_writers, writer_checksums
from examiner_app.case.errors import CaseError, DamagedOutputError
from examiner_app.case.file import Case
from examiner_app.case.records import Collection
from examiner_app.case.records.base import digest
from examiner_app.case.records.results import model_output_key
from examiner_app.case.store.schema import SUFFIX
from examiner_app.case.store.storage import Storage
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.evidence.shortlist import SCORED, best_first, index_entries
from examiner_app.provenance import description_key, ranking_key
from examiner_app.text import counted, printable

Progress = Callable[[int, int, str], None]
AT_ONCE = 16
"""The number of questioned documents that are scored in one pass over the index."""
_CHANGED = "A collection changed while it was being searched. Examine again."


def refusal(collection: Case) -> str:
    """Return why a case file may not be searched as a collection of known writers, or "" if it may."""
    if review_in_progress(collection.contents):
        return "The collection is under blind review, and a ranking would show its writers' names."
    if documents_awaiting_view(collection.contents):
        return "The collection is in blind mode, which hides names, and a ranking would show its writers' names."
    return (
        f"The collection has been altered outside Examiner. {collection.alterations[0]}"
        if collection.alterations
        else ""
    )


def _key(model: Model) -> str:
    return digest([model.sha256, ranking_key()])[:24]


class LargeCollection:
    """A collection of known writers that is searched through an index, because it is too large to load whole.

    Opening it looks only at its files' sizes and dates, and may raise CaseError.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.index = path, CollectionIndex(path)
        self.volumes: dict[str, Volume] = {}
        self.entered: dict[str, IndexedVolume] = {}
        """The volumes that have not changed since the index saw them."""
        self.unread: dict[str, int] = {}
        """The number of exemplars in each volume that the model of the last `update` has not yet analysed."""
        self.look()

    def look(self) -> None:
        """Refresh the list of the collection's case files, and note which are unchanged since they were indexed."""
        volumes = list_volumes(self.path)
        try:
            self._indexed = self.index.entered()
        except IndexOutdated:
            self._indexed = {}
        current = {
            name: each for name, each in self._indexed.items() if name in volumes and volumes[name].stamp == each.stamp
        }
        self.volumes, self.entered = volumes, current

    @property
    def state(self) -> str:
        """A hash of the collection's searchable content. It changes as soon as a file does, even before indexing."""
        seen = (self.entered.get(name) for name in self.volumes)
        return digest([each and [each.name, each.holds, each.fault] for each in seen])

    @property
    def writers(self) -> int:
        """The number of writers that can be searched."""
        return sum(each.writers for each in self.entered.values())

    @property
    def missing(self) -> list[str]:
        """The names of the case files that were indexed and have since disappeared, other than by being renamed."""
        seals = {each.seal for each in self.entered.values()}
        return [name for name, each in self._indexed.items() if name not in self.volumes and each.seal not in seals]

    def shortcomings(self) -> Iterator[str]:
        """Yield a sentence for each part of the collection that a search does not cover."""
        for name in self.missing:
            yield (
                f"The file {printable(unquote(name))}{SUFFIX} is missing, so its writers were not searched. Put the "
                "file back or, if it was deleted on purpose, run `examiner collect` to confirm that."
            )
        for each in self.entered.values():
            if each.fault:
                yield f"Its file {printable(self.volumes[each.name].path.name)} was not searched. {each.fault}"
        if unread := sum(self.unread.values()):
            yield f"{counted(unread, 'exemplar')} could not be searched. Run `examiner collect` to analyse them."

    def update(self, model: Model, progress: Progress = lambda done, total, text: None) -> None:
        """Index every case file of the collection that is new or has changed, after checking its audit trail."""
        try:
            self._update(model, progress)
        except IndexOutdated:
            self._update(model, progress)

    def _update(self, model: Model, progress: Progress) -> None:
        self.look()
        for gone in (each for name, each in self._indexed.items() if name not in self.volumes and each.stamp):
            self.index.enter(replace(gone, stamp="", holds="", writers=0), [], _key(model), [], 0)
        unread = self.index.unread(_key(model))
        due = [each for name, each in self.volumes.items() if name not in self.entered or name not in unread]
        due += [self.volumes[name] for name, each in self.entered.items() if each.fault and not each.seal]
        for done, volume in enumerate(due):
            progress(done, len(due), "Indexing the collection")
            self._enter(volume, model, lambda: progress(done, len(due), "Indexing the collection"))  # noqa: B023
        if due:
            self.look()
            unread = self.index.unread(_key(model))
        self.unread = {name: count for name, count in unread.items() if count and name in self.entered}

    def _enter(self, volume: Volume, model: Model, checkpoint: Callable[[], None]) -> None:
        """Index one volume. One that cannot be opened gets no seal, so that it is tried again each time."""
        entered, writers, entries, unread = (
            IndexedVolume(volume.name, volume.stamp, "", "", 0, ""),
            [],
            list[tuple[np.ndarray, tuple]](),
            0,
        )
        try:
            with Case.open(volume.path, read_only=True) as case:
                contents, entered = case.contents, replace(entered, seal=case.opened.seal)
                for number, (writer, writer_sums) in enumerate(() if refusal(case) else writer_checksums(case.opened)):
                    keys = {
                        model_output_key(e.id, e.revision, model.sha256, description_key()): e
                        for e in contents.exemplars[writer.id]
                    }
                    with suppress(DamagedOutputError):  # which is an alteration
                        stored = ((data, each) for key, each in keys.items() if (data := case.profile(key)))
                        profiles = list(
                            filter(None, (with_stated_style(Profile.from_bytes(d), each) for d, each in stored))
                        )
                        entries += index_entries(number, profiles, model.card.scope)
                    unread += sum(key not in contents.model_outputs for key in keys)
                    writers.append((writer.id, writer.name, writer_sums))
                    if number % 200 == 199:
                        checkpoint()
                fault, unread = refusal(case), unread + len(contents.waiting)
        except CaseError as error:
            fault = str(error)
        if fault:
            self.index.enter(replace(entered, fault=fault), [], _key(model), [], 0)
            return
        read = sorted(key for key, each in contents.model_outputs.items() if each.job == "hand")
        holds = digest([[writer_sums["digest"] for _, _, writer_sums in writers], read])[:16]
        self.index.enter(replace(entered, holds=holds, writers=len(writers)), writers, _key(model), entries, unread)

    def closest(
        self, model: Model, questioned: Sequence[Profile], count: int = SCORED
    ) -> Iterator[list[tuple[str, str]]]:
        """Yield, for each questioned profile, up to `count` of the most similar writers, best first.

        Each writer is given as the name of their case file and their id. Call `update` first. If a file has left the
        index since then, this raises IndexOutdated, so that no search passes over writers in silence.
        """
        if self.volumes.keys() - self.entered.keys():
            raise IndexOutdated(_CHANGED)
        for start in range(0, len(questioned), AT_ONCE):
            some = questioned[start : start + AT_ONCE]
            scan = self.index.scan(_key(model), np.array([each.vector for each in some]))
            for profile, scores in zip(some, scan.scores.T, strict=True):
                writers: dict[tuple[str, int], None] = {}
                for entry in best_first(scores, scan.figures, profile, model.card.scope).tolist():
                    if len(writers) == count:
                        break
                    writers[scan.writer_of(entry)] = None
                yield [(volume, key) for (volume, _), key in zip(writers, self.index.ids(writers), strict=True)]

    def loans(self, record: Collection, writers: Iterable[tuple[str, str]]) -> list[CollectionView]:
        """Load some of the collection's writers, and return one read-only view for each case file that holds any.

        Each writer is given as the name of their case file and their id. Files that changed since indexing are skipped.
        """
        found = []
        for name, checksums in self.index.checksums(each for each in writers if each[0] in self.entered).items():
            path = self.volumes[name].path
            state = None
            with closing(Storage(path, read_only=True)) as storage, suppress(KeyError, TypeError, ValueError):
                state = read_writers(storage, self.entered[name].seal, checksums)
            found.append(CollectionView(record, path, state or self.distrust(name), name))
        return found

    def distrust(self, volume: str) -> NoReturn:
        """Remove an inconsistent case file from the index, so that `update` checks it again. Raises IndexOutdated."""
        self.index.forget([volume])
        self.look()
        raise IndexOutdated(_CHANGED)
