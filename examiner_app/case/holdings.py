"""A case together with the standing collections that it searches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath

from examiner_app.case.blind import open_review
from examiner_app.case.contents import SEPARATOR, Contents, is_borrowed
from examiner_app.case.errors import CaseError, DamagedReading
from examiner_app.case.file import Case, OpenedState
from examiner_app.case.records import Collection
from examiner_app.case.results import Reading, reading_key
from examiner_app.case.snapshot import CaseSnapshot, KnownWriting
from examiner_app.engine.description import Description, Profile
from examiner_app.engine.format_1 import description_from_format_1
from examiner_app.layout.model import PageLayout
from examiner_app.layout.stored import layouts_from_bytes
from examiner_app.provenance import reading_method
from examiner_app.scans.page import Page
from examiner_app.scans.read import read_pages

NOT_ASKED = "It is on a network share, which is contacted only when you ask. Press Examine to search it."


def _share_of(path: str) -> str:
    """The server and share in a Windows network path."""
    drive = PureWindowsPath(path).drive.casefold()
    return drive if drive.startswith("\\\\") else ""


@dataclass(frozen=True, eq=False)
class _OpenedCollection:
    """A collection as it was when last read. Its file is opened only for the moment of each look."""

    collection: Collection
    path: Path
    state: OpenedState

    @cached_property
    def borrowed(self) -> Contents:
        """Its writers, exemplars and readings, under the ids that they have in the case."""
        prefix, theirs = self.collection.id + SEPARATOR, self.state.contents
        writers, exhibits, documents = {}, {}, {}
        for writer in theirs.writers.values():
            name = f"{writer.name} ({self.collection.name})"
            writers[prefix + writer.id] = writer.changed(id=prefix + writer.id, name=name)
            for each in theirs.known_of(writer.id):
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
        self._collections: dict[str, _OpenedCollection | str] = {}
        self._latest: tuple[Contents, object, CaseSnapshot] | None = None
        if read_collections:
            self.refresh()

    def refresh(self, *, asked: bool = True) -> None:
        """Read the collections again: they are other people's files, and may have changed or gone.

        Unless the user `asked`, no share is contacted but the case's own: a case from elsewhere can name any server.
        """
        collections = {key: self._read_collection(each, asked) for key, each in self.case.contents.collections.items()}
        if collections != self._collections:
            self._collections = collections

    @property
    def is_current(self) -> bool:
        return self.case.contents.collections.keys() <= self._collections.keys()

    def _read_collection(self, collection: Collection, asked: bool) -> _OpenedCollection | str:
        path, before = Path(collection.path), self._collections.get(collection.id)
        allowed = asked or isinstance(before, _OpenedCollection)
        if not allowed and _share_of(collection.path) not in ("", _share_of(str(self.case.path))):
            return NOT_ASKED
        try:
            if not path.is_file():  # the two may have travelled together, perhaps from another system
                path = self.case.path.with_name(collection.path.replace("\\", "/").rsplit("/", 1)[-1])
            if path.resolve() == self.case.path:
                return "It is this case itself."
        except (OSError, ValueError, RuntimeError) as error:
            return f"Its path cannot be followed: {getattr(error, 'strerror', None) or error}."
        same = (
            before
            if isinstance(before, _OpenedCollection) and (before.collection, before.path) == (collection, path)
            else None
        )
        try:
            with Case.open(path, read_only=True, earlier=same.state if same else None) as other:
                if open_review(other.contents):
                    return "It is under blind review, and a ranking would show its writers' names."
                if other.alterations:
                    return f"It has been altered outside Examiner. {other.alterations[0]}"
                return (
                    same if same and other.opened is same.state else _OpenedCollection(collection, path, other.opened)
                )
        except CaseError as error:
            return str(error)

    def snapshot(self) -> CaseSnapshot:
        own, collections, earlier = self.case.contents, self._collections, self._latest
        if earlier and earlier[0] is own and earlier[1] is collections:
            return earlier[2]
        merged, unavailable = own, {}
        for key in own.collections:
            opened = collections.get(key, "It has not been read yet.")
            if isinstance(opened, str):
                unavailable[key] = opened
                continue
            theirs = opened.borrowed
            merged = replace(
                merged,
                writers={**merged.writers, **theirs.writers},
                exhibits={**merged.exhibits, **theirs.exhibits},
                documents={**merged.documents, **theirs.documents},
                readings={**theirs.readings, **merged.readings},
            )
        known = KnownWriting(merged)
        if earlier and earlier[1] is collections and _known_part(earlier[0]) == _known_part(own):
            known = earlier[2].known
        snapshot = CaseSnapshot(merged, unavailable, known)
        self._latest = own, collections, snapshot
        return snapshot

    def reading(self, document: str, model: str) -> Reading | None:
        """The reading of the document as it now stands by this very model, if there is one."""
        contents = self.snapshot().contents
        if document not in contents.documents:
            return None
        return contents.readings.get(
            reading_key(document, contents.documents[document].revision, model, reading_method())
        )

    def original(self, document: str, sha: str) -> bytes:
        if not is_borrowed(document) or self.case.has_original(sha):
            return self.case.original(sha)
        with self._open(document.partition(SEPARATOR)[0]) as other:
            return other.original(sha)

    def pages(self, document: str, sha: str, indices: Sequence[int], max_pixels: int) -> Iterator[Page]:
        """At the size that each had when it was added, which its boxes are measured in, whatever it is drawn at now."""
        contents = self.snapshot().contents
        exhibit = contents.exhibit_of(document) if document in contents.documents else None
        for page in read_pages(self.original(document, sha), pages=indices, max_pixels=max_pixels):
            size = exhibit.sheets[page.index] if exhibit else page
            yield page.sized(size.width, size.height)

    def thumbnail(self, document: str, sha: str, page: int) -> bytes | None:
        if not is_borrowed(document):
            return self.case.thumbnail(sha, page)
        with self._open(document.partition(SEPARATOR)[0]) as other:
            return other.thumbnail(sha, page)

    def description(self, reading: Reading) -> Description | None:
        if reading.key in self.case.contents.readings or not is_borrowed(reading.key):
            return _description(self.case, reading)
        collection, _, document = reading.document.partition(SEPARATOR)
        with self._open(collection) as other:
            return _description(other, reading.changed(document=document))

    def output(self, reading: Reading) -> bytes | None:
        """A reading's `description` as it is stored."""
        if reading.key in self.case.contents.readings or not is_borrowed(reading.key):
            return self.case.description(reading.key)
        collection, _, key = reading.key.partition(SEPARATOR)
        with self._open(collection) as other:
            return other.description(key)

    def layout(self, reading: Reading) -> tuple[PageLayout, ...]:
        """The layout that a reading in the case itself was made of. Empty if that is not stored."""
        data = self.case.layout(reading.layout_key)
        return layouts_from_bytes(data) if data else ()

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

    @contextmanager
    def _open(self, collection: str) -> Iterator[Case]:
        opened = self._collections.get(collection)
        if not isinstance(opened, _OpenedCollection):
            raise CaseError("The collection that holds this exemplar cannot be opened.")
        try:
            with Case.open(opened.path, read_only=True, earlier=opened.state) as other:
                yield other
        except DamagedReading as error:
            raise CaseError(f"The collection {opened.collection.name} is damaged. Restore it from a copy.") from error


def _description(case: Case, reading: Reading) -> Description | None:
    output = case.description(reading.key)
    if output and not reading.method:
        return description_from_format_1(output)
    layout, profile = case.layout(reading.layout_key), case.profile(reading.key)
    if not output or not layout:
        return None
    return Description.from_stored(layouts_from_bytes(layout), output, Profile.from_bytes(profile) if profile else None)
