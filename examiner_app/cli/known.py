"""Reads the known writers for `identify`, from a folder of scans, a case file, or a folder of case files."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..case.blind import check_no_review, documents_awaiting_view
from ..case.collections.index import IndexOutdated
from ..case.collections.large_collection import LargeCollection
from ..case.collections.views import with_collection_views, with_stated_style
from ..case.collections.volumes import list_volumes
from ..case.errors import CaseError
from ..case.file import Case
from ..case.findings.scale import verbal_scale
from ..case.holdings import Holdings
from ..case.records import Collection
from ..case.records.contents import Contents
from ..engine.description import Profile
from ..engine.model import Model
from ..evidence.background import Exemplars
from ..evidence.ranking import KnownWriters
from ..evidence.results import Ranking
from ..evidence.wording import DEFAULT_SCALE, VerbalScale
from ..scans.files import find_scans_by_writer
from ..scans.page import ScanError
from ..workflow.inference import describe_document
from ..workflow.shortlists import shortlists
from .running import CommandError, ScanFiles, ending_on, terminal_task
from .writer_folders import background_in, exemplars_in


@dataclass(frozen=True, eq=False)
class Known:
    """The known writers of one `identify` command, with the model that describes their writing."""

    model: Model
    writers: KnownWriters
    contents: Contents = field(default_factory=Contents)
    """The contents of the case, which give the writers' names. They are empty if the writers came from a folder."""
    scale: VerbalScale = DEFAULT_SCALE
    large: dict[Collection, LargeCollection] = field(default_factory=dict)

    def rankings(self, questioned: Sequence[Profile | None], files: ScanFiles) -> list[tuple[Ranking, "Names"]]:
        """Return each questioned profile's ranking, with the names for the ids in it.

        If a large collection's index proves out of date, it is updated and the search is repeated once.
        """
        for attempt in (1, 2):
            try:
                for collection in self.large.values():
                    collection.update(self.model, terminal_task().progress)
                found = list(self._rankings(questioned))
                break
            except IndexOutdated:
                if attempt == 2:
                    raise
        for collection in self.large.values():
            for text in collection.shortcomings():
                files.fail(str(collection.path), text)
        return found

    def _rankings(self, questioned: Sequence[Profile | None]) -> Iterator[tuple[Ranking, "Names"]]:
        names = Names(self.contents)
        for profile, each in zip(questioned, shortlists(self.large, self.model, questioned), strict=True):
            own = Names(with_collection_views(self.contents, each.loans)) if each.loans else names
            yield each.beside(self.writers).rank(profile, each.unscored), own


class Names:
    """A mapping from the ids of writers and exemplars to display names, with a number added to any repeated name.

    A key that is not such an id maps to itself.
    """

    def __init__(self, contents: Contents) -> None:
        self._names: dict[str, str] = {}
        for keys in (contents.writers, [each.id for own in contents.exemplars.values() for each in own]):
            counts: dict[str, int] = {}
            for key in keys:
                name = base = contents.name(key)
                while name in counts:
                    counts[base] += 1
                    name = f"{base} ({counts[base]})"
                counts[name], self._names[key] = 1, name

    def __call__(self, key: str) -> str:
        return self._names.get(key, key)


def known_in(options: argparse.Namespace, load: Callable[[int], Model], files: ScanFiles) -> Known:
    """Load the known writers from the `--known` folder or case file, and any reference writers from `--background`.

    `load` returns the model, given the number of files that it will have to read.
    """
    path = options.known
    with ending_on(ScanError, CaseError, subject=f"examiner: {path}"):
        scans = {} if path.is_file() else find_scans_by_writer(path)
        if not (scans or path.is_file() or list_volumes(path)):
            raise _no_writers(path)
        model = load(sum(map(len, scans.values())) or len(options.scans))
        background = background_in(options, model, files)
        if path.is_file():
            return _from_case(path, model, background, files)
        known = exemplars_in(path, scans, model, options.script, files)
        large = {} if scans else {Collection(name="", path=str(path)): LargeCollection(path)}
        return Known(model, KnownWriters(known, model.card.scope, background), large=large)


def _no_writers(path: Path) -> CommandError:
    return CommandError(
        f"{path} has no known writers. It must be a case, a collection, or a folder that contains one folder of "
        "scans for each writer."
    )


def _from_case(path: Path, model: Model, background: Exemplars, files: ScanFiles) -> Known:
    """Return the writers of a case and of its collections, with the examiner's edits. The file is not changed."""
    with Case.open(path, read_only=True) as case:
        check_usable_as_known(case)
        holdings = Holdings(case)
        snapshot = holdings.snapshot()
        contents = snapshot.known.contents
        for absent in (each for each in contents.waiting if each.writer is not None):
            files.fail(absent.label, absent.explanation)
        for key, cause in snapshot.unavailable.items():
            files.fail(f"Collection {contents.collections[key].name}", cause)
        readings = {each.document: holdings.model_output(each.document, model.sha256) for each in snapshot.known.inputs}
        profiles = holdings.profiles([each for each in readings.values() if each and not each.error])
        for key in (key for key in readings if key not in profiles):
            try:
                profiles[key] = with_stated_style(
                    describe_document(holdings, contents, model, key).profile, contents.documents[key]
                )
            except (ScanError, CaseError) as error:
                files.fail(contents.name(key), str(error))
    if not (contents.candidate_writers or holdings.large):
        raise _no_writers(path)
    profiles_by_writer = {
        writer: {each.id: profiles[each.id] for each in theirs if each.id in profiles}
        for writer, theirs in contents.exemplars.items()
    }
    known = {key: profiles_by_writer[key] for key in contents.candidate_writers}
    background = {**{key: profiles_by_writer[key] for key in contents.background_writers}, **background}
    writers = KnownWriters(known, model.card.scope, background)
    return Known(model, writers, contents, verbal_scale(contents.details), holdings.large)


def check_usable_as_known(case: Case) -> None:
    """Raise CaseError if a case file may not be used as the source of known writers for a ranking.

    A case is refused if it was altered outside the program, or if a blind review or blind mode is hiding its writers'
    names, which the ranking would reveal.
    """
    if case.alterations:
        raise CaseError(f"It has been altered outside Examiner. {case.alterations[0]}")
    check_no_review(case.contents, "A ranking would show the names of the case's writers. Finish the review first.")
    if documents_awaiting_view(case.contents):
        raise CaseError(
            "A ranking would show the writers' names, which this case's blind mode hides. First record who you think "
            "wrote each questioned document."
        )
