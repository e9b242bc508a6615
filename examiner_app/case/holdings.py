"""A case together with the standing collections that it searches."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from examiner_app.case.contents import Contents
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, Snapshot
from examiner_app.case.records import Collection
from examiner_app.case.results import Reading, reading_key
from examiner_app.case.survey import Known, Survey
from examiner_app.engine.description import Description, Profile
from examiner_app.layout.model import LAYOUT_VERSION

SEPARATOR = "/"
"""A collection's writer or document goes by the collection's id, this, and its own id."""


def is_borrowed(key: str) -> bool:
    return SEPARATOR in key


@dataclass(frozen=True, eq=False)
class _Shelf:
    """A collection as it was when last read. Its file is opened only for the moment of each look."""

    collection: Collection
    path: Path
    snapshot: Snapshot

    @cached_property
    def borrowed(self) -> Contents:
        """Its writers, exemplars and readings, under the ids that they have in the case."""
        prefix, theirs = self.collection.id + SEPARATOR, self.snapshot.contents
        writers, exhibits, documents = {}, {}, {}
        for writer in theirs.writers.values():
            name = f"{writer.name} ({self.collection.name})"
            writers[prefix + writer.id] = writer.changed(id=prefix + writer.id, name=name)
            for each in theirs.exemplars[writer.id]:
                exhibits[prefix + each.exhibit] = theirs.exhibits[each.exhibit]
                documents[prefix + each.id] = each.model_copy(
                    update={"id": prefix + each.id, "exhibit": prefix + each.exhibit, "writer": prefix + writer.id}
                )
        readings = {
            prefix + key: each.model_copy(update={"document": prefix + each.document})
            for key, each in theirs.readings.items()
        }
        return Contents(writers=writers, exhibits=exhibits, documents=documents, readings=readings)


def _known_part(contents: Contents) -> object:
    return list(contents.writers), list(contents.collections), contents.exemplars


class Holdings:
    """Reads a document, its original or its description, wherever it is kept. Safe on any thread."""

    def __init__(self, case: Case, *, read_collections: bool = True) -> None:
        self.case = case
        self._shelves: dict[str, _Shelf | str] = {}
        self._surveyed: tuple[Contents, object, Survey] | None = None
        if read_collections:
            self.refresh()

    def refresh(self) -> None:
        """Read the collections again: they are other people's files, and may have changed or gone."""
        shelves = {key: self._shelve(each) for key, each in self.case.contents.collections.items()}
        if shelves != self._shelves:
            self._shelves = shelves

    @property
    def is_current(self) -> bool:
        return self.case.contents.collections.keys() <= self._shelves.keys()

    def _shelve(self, collection: Collection) -> _Shelf | str:
        path = Path(collection.path)
        if not path.is_file():  # the two may have travelled together, perhaps from another system
            path = self.case.path.with_name(collection.path.replace("\\", "/").rsplit("/", 1)[-1])
        if path.resolve() == self.case.path:
            return "It is this case itself."
        before = self._shelves.get(collection.id)
        same = before if isinstance(before, _Shelf) and (before.collection, before.path) == (collection, path) else None
        try:
            with Case.open(path, read_only=True, earlier=same.snapshot if same else None) as other:
                return same if same and other.opened is same.snapshot else _Shelf(collection, path, other.opened)
        except CaseError as error:
            return str(error)

    def survey(self) -> Survey:
        own, shelves, surveyed = self.case.contents, self._shelves, self._surveyed
        if surveyed and surveyed[0] is own and surveyed[1] is shelves:
            return surveyed[2]
        merged, unavailable = own, {}
        for key in own.collections:
            shelf = shelves.get(key, "It has not been read yet.")
            if isinstance(shelf, str):
                unavailable[key] = shelf
                continue
            theirs = shelf.borrowed
            merged = replace(
                merged,
                writers={**merged.writers, **theirs.writers},
                exhibits={**merged.exhibits, **theirs.exhibits},
                documents={**merged.documents, **theirs.documents},
                readings={**theirs.readings, **merged.readings},
            )
        known = Known(merged)
        if surveyed and surveyed[1] is shelves and _known_part(surveyed[0]) == _known_part(own):
            known = surveyed[2].known
        survey = Survey(merged, unavailable, known)
        self._surveyed = own, shelves, survey
        return survey

    def reading(self, document: str, model: str) -> Reading | None:
        """The reading of the document as it now stands by this very model, if there is one."""
        contents = self.survey().contents
        if document not in contents.documents:
            return None
        return contents.readings.get(
            reading_key(document, contents.documents[document].revision, model, LAYOUT_VERSION)
        )

    def original(self, document: str, sha: str) -> bytes:
        if not is_borrowed(document) or self.case.has_original(sha):
            return self.case.original(sha)
        with self._open(document.partition(SEPARATOR)[0]) as other:
            return other.original(sha)

    def thumbnail(self, document: str, sha: str, page: int) -> bytes | None:
        if not is_borrowed(document):
            return self.case.thumbnail(sha, page)
        with self._open(document.partition(SEPARATOR)[0]) as other:
            return other.thumbnail(sha, page)

    def description(self, reading: Reading) -> Description | None:
        if reading.key in self.case.contents.readings or not is_borrowed(reading.key):
            data = self.case.description(reading.key)
        else:
            collection, _, key = reading.key.partition(SEPARATOR)
            with self._open(collection) as other:
                data = other.description(key)
        return Description.from_bytes(data) if data else None

    def profiles(self, readings: list[Reading]) -> dict[str, Profile | None]:
        """By document."""
        own = self.case.contents.readings
        borrowed: dict[str, list[Reading]] = {}
        found: dict[str, Profile | None] = {}

        def fetch(case: Case, reading: Reading, key: str) -> None:
            data = case.profile(key)
            if reading.amount and not data:
                raise CaseError("A collection was changed while it was being searched. Examine again.")
            found[reading.document] = Profile.from_bytes(data) if data else None

        for each in readings:
            if each.key in own or not is_borrowed(each.key):
                fetch(self.case, each, each.key)
            else:
                borrowed.setdefault(each.key.partition(SEPARATOR)[0], []).append(each)
        for collection, theirs in borrowed.items():
            with self._open(collection) as other:
                for each in theirs:
                    fetch(other, each, each.key.partition(SEPARATOR)[2])
        return {each.document: found[each.document] for each in readings}

    def _open(self, collection: str) -> Case:
        shelf = self._shelves.get(collection)
        if not isinstance(shelf, _Shelf):
            raise CaseError("The collection that holds this exemplar cannot be opened.")
        return Case.open(shelf.path, read_only=True, earlier=shelf.snapshot)
