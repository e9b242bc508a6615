"""A case together with the standing collections that it searches, and whether its results still hold."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from examiner_app.case.contents import Contents
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case, inputs_digest
from examiner_app.case.records import Collection
from examiner_app.case.results import Input, RankingResult, Reading, Result, SeriesResult, reading_key
from examiner_app.engine.description import Description, Profile
from examiner_app.layout.model import LAYOUT_VERSION

NOT_SEARCHED = "collection-not-searched"
"""The kind of warning that a result has for each collection that was out of reach."""
SEPARATOR = "/"
"""A collection's writer or document goes by the collection's id, this, and its own id."""


def is_borrowed(key: str) -> bool:
    return SEPARATOR in key


@dataclass(frozen=True)
class _Shelf:
    """A collection as it was when last read. Its file is opened only for the moment of each look."""

    path: Path
    contents: Contents


@dataclass(frozen=True, eq=False)
class Survey:
    """The holdings at one moment."""

    contents: Contents
    """The case's own, with the collections' writers and exemplars added. For reading only: edit `Case.contents`."""
    unavailable: dict[str, str]
    """The collections that could not be opened, and why."""

    @cached_property
    def known_inputs(self) -> list[Input]:
        return [self.contents.input(each) for each in self.contents.documents.values() if each.writer]

    @cached_property
    def series_inputs(self) -> list[Input]:
        return [self.contents.input(each) for each in self.contents.questioned]

    @cached_property
    def known_digest(self) -> str:
        return inputs_digest(self.known_inputs)

    @cached_property
    def series_digest(self) -> str:
        return inputs_digest(self.series_inputs)

    def out_of_date(self, result: Result, model: str | None = None) -> str:
        """Why the result no longer holds, or "" if it does. `model` is the SHA-256 of the model now in use."""
        made, contents = result.provenance, self.contents
        if isinstance(result, RankingResult):
            document = contents.documents.get(result.subject)
            if document is None or contents.input(document) != result.questioned:
                return "The questioned document has been edited since."
        if isinstance(result, SeriesResult):
            if result.inputs != self.series_digest:
                return "The questioned documents have changed since."
        elif result.inputs != self.known_digest or self._other_writers(result) or self._other_collections(result):
            if self.unavailable:
                return "A collection that this case searches cannot be opened."
            return "The known writing has changed since."
        if model not in (None, made.model) or made.layout_version != LAYOUT_VERSION:
            return "It was made with another model or version of the program."
        return ""

    def _other_collections(self, result: Result) -> bool:
        return sum(each.kind == NOT_SEARCHED for each in result.warnings) != len(self.unavailable)

    def _other_writers(self, result: Result) -> bool:
        """A writer with no exemplar is no input, and yet is listed."""
        if not isinstance(result, RankingResult) or not result.candidates:
            return False
        return {each.writer for each in result.candidates} != self.contents.writers.keys()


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
        self._shelves = {key: self._shelve(each) for key, each in self.case.contents.collections.items()}

    @property
    def is_current(self) -> bool:
        return self.case.contents.collections.keys() <= self._shelves.keys()

    def _shelve(self, collection: Collection) -> _Shelf | str:
        path = Path(collection.path)
        if not path.is_file():  # the two may have travelled together, perhaps from another system
            path = self.case.path.with_name(collection.path.replace("\\", "/").rsplit("/", 1)[-1])
        if path.resolve() == self.case.path:
            return "It is this case itself."
        try:
            with Case.open(path, read_only=True) as other:
                return _Shelf(path, other.contents)
        except CaseError as error:
            return str(error)

    def survey(self) -> Survey:
        own, shelves, surveyed = self.case.contents, self._shelves, self._surveyed
        if surveyed and surveyed[0] is own and surveyed[1] is shelves:
            return surveyed[2]
        writers, exhibits, documents = dict(own.writers), dict(own.exhibits), dict(own.documents)
        readings: dict[str, Reading] = {}
        unavailable = {}
        for key, collection in own.collections.items():
            shelf = shelves.get(key, "It has not been read yet.")
            if isinstance(shelf, str):
                unavailable[key] = shelf
                continue
            prefix, theirs = key + SEPARATOR, shelf.contents
            for writer in theirs.writers.values():
                name = f"{writer.name} ({collection.name})"
                writers[prefix + writer.id] = writer.changed(id=prefix + writer.id, name=name)
                for each in theirs.exemplars[writer.id]:
                    exhibits[prefix + each.exhibit] = theirs.exhibits[each.exhibit]
                    documents[prefix + each.id] = each.model_copy(
                        update={"id": prefix + each.id, "exhibit": prefix + each.exhibit, "writer": prefix + writer.id}
                    )
            for reading in theirs.readings.values():
                readings[prefix + reading.key] = reading.model_copy(update={"document": prefix + reading.document})
        merged = own
        if own.collections:
            readings.update(own.readings)
            merged = replace(own, writers=writers, exhibits=exhibits, documents=documents, readings=readings)
        survey = Survey(merged, unavailable)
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
        stored: dict[str, bytes | None] = {}
        for each in readings:
            if each.key in own or not is_borrowed(each.key):
                stored[each.document] = self.case.profile(each.key)
            else:
                borrowed.setdefault(each.key.partition(SEPARATOR)[0], []).append(each)
        for collection, theirs in borrowed.items():
            with self._open(collection) as other:
                stored.update({each.document: other.profile(each.key.partition(SEPARATOR)[2]) for each in theirs})
        if any(each.amount and not stored[each.document] for each in readings):
            raise CaseError("A collection was changed while it was being searched. Examine again.")
        return {
            each.document: Profile.from_bytes(data) if (data := stored[each.document]) else None for each in readings
        }

    def _open(self, collection: str) -> Case:
        shelf = self._shelves.get(collection)
        if not isinstance(shelf, _Shelf):
            raise CaseError("The collection that holds this exemplar cannot be opened.")
        return Case.open(shelf.path, read_only=True)
