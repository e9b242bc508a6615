"""Adds writers to a collection. A collection folder is split into case files that are small enough to open quickly."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from pydantic import TypeAdapter

from examiner_app.atomic_files import write_atomically
from examiner_app.case.collections.large_collection import LargeCollection, refusal
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Collection
from examiner_app.case.store.schema import SUFFIX
from examiner_app.case.store.storage import as_case_errors
from examiner_app.engine.description import Profile
from examiner_app.engine.fingerprint import are_duplicates
from examiner_app.engine.model import Model
from examiner_app.grouping import group_by
from examiner_app.scans.page import Page
from examiner_app.text import same_name
from examiner_app.workflow.inference import InferenceQueue, read_documents
from examiner_app.workflow.intake import Arrival, import_files, list_as_waiting, unfinished_imports
from examiner_app.workflow.shortlists import exemplars_in
from examiner_app.workflow.task import Failure, Task

WRITERS_PER_FILE = 250
_NEAREST_WRITERS = 4
"""A new exemplar is checked for duplicates among the exemplars of this many of the most similar writers."""
_JOURNAL = TypeAdapter(dict[str, list[str]])
_DuplicateHandler = Callable[[str, str], None]
"""Receives the names of a new exemplar and of another writer's exemplar that contains the same writing."""


def collect(
    path: Path,
    model: Model,
    scans: Sequence[Arrival],
    task: Task | None = None,
    on_copy: _DuplicateHandler = lambda new, old: None,
) -> tuple[LargeCollection, list[Failure]]:
    """Add scans to the collection of known writers at `path`, and return it and the files that were skipped.

    This also finishes an interrupted import, runs the model on documents that it has not yet analysed, and updates the
    search index. A missing `path` is created as a folder, or as a case file if its name has the case file suffix.
    `on_copy` is called when a new document duplicates an exemplar of another writer.
    """
    task, failures = task or Task(), list[Failure]()
    if not path.exists():
        with as_case_errors():
            Case.create(path).close() if path.suffix == SUFFIX else path.mkdir(mode=0o770)
    collection = LargeCollection(path)
    collection.update(model, task.progress)
    journal = _Journal(collection.index.path.with_suffix(".pending"))

    def fill(work: Mapping[Path, list[Arrival]]) -> None:
        for file, arrivals in work.items():  # Everything is listed first, so that an interruption loses no scan.
            with _opened(file) as case:
                journal.note(file, case.contents.documents)
                list_as_waiting(case, arrivals)
        for file, arrivals in work.items():
            with _opened(file) as case:
                failures.extend(_fill(case, model, arrivals, task))
                added = _exemplars(case, model, case.contents.documents.keys() - journal.checked[file.name])
            collection.update(model, task.progress)
            _find_copies(collection, model, added, on_copy)

    # Earlier work is finished first, so that each writer whom it adds is found, and is not given a second file.
    volumes = collection.volumes.items()
    fill({each.path: [] for name, each in volumes if name in collection.unread or each.path.name in journal.checked})
    assigned = group_by(_assign_to_files(collection, scans), lambda each: each[0])
    fill({file: [arrival for _, arrival in own] for file, own in assigned.items()})
    journal.finish()
    return collection, failures


class _Journal:
    """A file that lasts as long as a run. It says which exemplars need no check for duplicates, so the rest do."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.checked: dict[str, list[str]] = {}
        """The ids of the documents that each case file had before the run, by the file's name."""
        with suppress(OSError, ValueError):  # There is none, unless a run was interrupted.
            self.checked = _JOURNAL.validate_json(path.read_bytes())

    def note(self, file: Path, documents: Iterable[str]) -> None:
        self.checked.setdefault(file.name, list(documents))
        with as_case_errors():
            write_atomically(self._path, json.dumps(self.checked).encode())

    def finish(self) -> None:
        with as_case_errors():
            self._path.unlink(missing_ok=True)


@contextmanager
def _opened(file: Path) -> Iterator[Case]:
    with Case.open(file) if file.exists() else Case.create(file) as case:
        if cause := case.read_only or refusal(case):
            raise CaseError(f"Nothing can be added to {file.name}. {cause}")
        yield case


def _assign_to_files(collection: LargeCollection, scans: Sequence[Arrival]) -> Iterator[tuple[Path, Arrival]]:
    """Choose a case file for each scan: the writer's present file, or else the last file until it is full."""
    if not collection.path.is_dir():
        yield from ((collection.path, each) for each in scans)
        return
    known = collection.index.volumes_with({each.writer for each in scans if each.writer})
    places: dict[str | None, Path] = {writer: collection.volumes[name].path for writer, name in known.items()}
    numbered = [name for name in collection.entered if name.isdecimal()]
    last = collection.entered[max(numbered, key=int)] if numbered else None
    names = (f"{number:05}" for number in count(int(last.name) + 1 if last else 1))
    fresh = (collection.path / f"{name}{SUFFIX}" for name in names if name not in collection.volumes)
    room = WRITERS_PER_FILE - last.writers if last and not last.fault else 0
    file = collection.volumes[last.name].path if last and room > 0 else None
    for scan in scans:
        if scan.writer not in places:
            if file is None or (room <= 0 and scan.writer):
                file, room = next(fresh), WRITERS_PER_FILE
            places[scan.writer], room = file, room - bool(scan.writer)
        yield places[scan.writer], scan


def _fill(case: Case, model: Model, scans: Sequence[Arrival], task: Task) -> list[Failure]:
    """Import and describe scans, and return the skipped files."""
    holdings, given = Holdings(case, read_collections=False), {(each.path.absolute(), each.writer) for each in scans}
    scans = [*(each for each in unfinished_imports(case.contents) if (each.path, each.writer) not in given), *scans]

    def arrived(_: object, document: str, page: Page | None) -> None:
        reader.add(document, page)

    with InferenceQueue(holdings, model, Task(stop=task.stop), len(scans)) as reader:
        failures = import_files(case, scans, task, arrived)
    contents = case.contents
    read_documents(holdings, model, [each.id for own in contents.exemplars.values() for each in own], task)
    return failures


def _exemplars(case: Case, model: Model, documents: Set[str]) -> list[tuple[str, str, Profile]]:
    """Return the writer's name, the name and the profile of each of these exemplars."""
    holdings, contents = Holdings(case, read_collections=False), case.contents
    outputs = [holdings.model_output(key, model.sha256) for key in sorted(documents)]
    profiles = holdings.profiles([each for each in outputs if each and not each.error])
    writers = {key: contents.name(contents.documents[key].writer or "") for key in profiles}
    return [(writers[key], contents.name(key), each) for key, each in profiles.items() if each]


def _find_copies(
    collection: LargeCollection, model: Model, added: list[tuple[str, str, Profile]], on_copy: _DuplicateHandler
) -> None:
    found, record = (
        collection.closest(model, [profile for _, _, profile in added], _NEAREST_WRITERS),
        Collection(name="", path=""),
    )
    for (writer, name, profile), closest in zip(added, found, strict=True):
        for loan in collection.loans(record, closest):
            for owner, exemplars in exemplars_in(loan, model).items():
                for key, other in () if same_name(loan.contents.name(owner), writer) else exemplars.items():
                    if other and are_duplicates(profile.fingerprint, other.fingerprint):
                        on_copy(f"{writer}: {name}", f"{loan.contents.name(owner)}: {loan.contents.name(key)}")
