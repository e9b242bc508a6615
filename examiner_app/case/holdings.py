"""A case together with the collections that it searches."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from examiner_app.case import legacy
from examiner_app.case.contents import SEPARATOR, Contents, is_borrowed
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.large_collection import LargeCollection, refusal
from examiner_app.case.loans import Loan, as_stated, profile_in, with_loans
from examiner_app.case.records import Collection
from examiner_app.case.results import Reading, reading_key
from examiner_app.case.snapshot import CaseSnapshot, KnownWriting
from examiner_app.case.volumes import is_large
from examiner_app.engine.description import Description, Profile
from examiner_app.layout.model import PageLayout
from examiner_app.layout.stored import layouts_from_bytes
from examiner_app.provenance import reading_method
from examiner_app.scans.page import Page
from examiner_app.scans.read import read_pages

NOT_ASKED = "The collection is on a network share, which is contacted only when you ask. Press Examine to search it."


def _share_of(path: str) -> str:
    """Return the server and share of a Windows network path, or "" for any other path."""
    drive = PureWindowsPath(path).drive.casefold()
    return drive if drive.startswith("\\\\") else ""


def _known_part(contents: Contents) -> object:
    return list(contents.writers), list(contents.background_writers), list(contents.collections), contents.exemplars


class Holdings:
    """Gives access to documents and model outputs, in a case or in its collections. Any thread may use it.

    A small collection is loaded whole. From a large one, only the writers to whom the case refers are loaded.
    """

    def __init__(self, case: Case, *, read_collections: bool = True) -> None:
        self.case = case
        self._collections: dict[str, Loan | LargeCollection | str] = {}
        self._shortlisted: list[Loan] = []
        self._states: dict[str, tuple[str, int]] = {}
        """The state digest and number of writers of each large collection, when its writers were last loaded."""
        self._latest: tuple[Contents, tuple[object, ...], CaseSnapshot] | None = None
        if read_collections:
            self.refresh()

    def refresh(self, *, asked: bool = True) -> None:
        """Read the collections again, because their owners may have changed or moved them.

        Unless the user `asked`, only the case's own network share is contacted. A case from elsewhere could name any
        server.
        """
        collections = {key: self._read_collection(each, asked) for key, each in self.case.contents.collections.items()}
        self._borrow(collections, ())
        if collections != self._collections:
            self._collections = collections

    @property
    def is_current(self) -> bool:
        """Whether an attempt has been made to read every collection that the case now searches."""
        return self.case.contents.collections.keys() <= self._collections.keys()

    @property
    def large(self) -> dict[Collection, LargeCollection]:
        """The open collections that are searched through an index, by their records."""
        return self._large_among(self._collections)

    def _large_among(self, collections: Mapping[str, object]) -> dict[Collection, LargeCollection]:
        pairs = ((each, collections.get(key)) for key, each in self.case.contents.collections.items())
        return {record: opened for record, opened in pairs if isinstance(opened, LargeCollection)}

    def _read_collection(self, collection: Collection, asked: bool) -> Loan | LargeCollection | str:
        path, before = Path(collection.path), self._collections.get(collection.id)
        allowed = asked or isinstance(before, Loan | LargeCollection)
        if not allowed and _share_of(collection.path) not in ("", _share_of(str(self.case.path))):
            return NOT_ASKED
        try:
            # The two may have travelled together. A hand-over copy has only the name of its collection.
            if not path.exists():
                path = self.case.path.with_name(collection.file_name)
            if path.resolve() in (self.case.path, self.case.path.parent):
                return "The collection is this case itself, or the folder that contains it."
        except (OSError, ValueError, RuntimeError) as error:
            return f"The collection's location cannot be reached: {getattr(error, 'strerror', None) or error}."
        try:
            if isinstance(before, LargeCollection) and before.path == path:
                before.look()
                return before
            if is_large(path):
                return LargeCollection(path)
            same = (
                before if isinstance(before, Loan) and (before.collection, before.path) == (collection, path) else None
            )
            with Case.open(path, read_only=True, earlier=same.state if same else None) as other:
                return refusal(other) or (
                    same if same and other.opened is same.state else Loan(collection, path, other.opened)
                )
        except CaseError as error:
            return str(error)

    def borrow(self, at_hand: Sequence[Loan] = ()) -> None:
        """Load the writers to whom the case refers from the large collections. Those `at_hand` are not read again."""
        self._borrow(self._collections, at_hand)

    def _borrow(self, collections: Mapping[str, object], at_hand: Sequence[Loan]) -> None:
        large, own, loans = self._large_among(collections), self.case.contents, []
        states = {record.id: (each.state, each.writers) for record, each in large.items()}
        named = {each.writer for result in own.rankings.values() for each in result.candidates} if large else set()
        named |= {text for each in (own.records() if large else ()) if not each.neutral for text in each.texts()}
        for loan in (*(self._shortlisted if states == self._states else ()), *at_hand):
            theirs = loan.contents
            if wanted := {key for key, its in theirs.exemplars.items() if named & {key, *(each.id for each in its)}}:
                loans.append(loan if wanted == theirs.writers.keys() else replace(loan, only=wanted))
                named -= {*theirs.writers, *theirs.documents}
        for record, collection in large.items():
            keys = (key.removeprefix(record.id + SEPARATOR) for key in named if key.startswith(record.id + SEPARATOR))
            with suppress(CaseError):  # The results hold their names.
                loans += collection.loans(record, (key.rpartition(SEPARATOR)[::2] for key in keys))
        self._shortlisted, self._states = loans, states

    def snapshot(self) -> CaseSnapshot:
        """Return the case and its collections as they are now. It is cached until either changes."""
        own, earlier = self.case.contents, self._latest
        sources = collections, states, shortlisted = self._collections, self._states, self._shortlisted
        if earlier and earlier[0] is own and earlier[1] == sources:
            return earlier[2]
        opened = {key: collections.get(key, "The collection has not been opened yet.") for key in own.collections}
        whole = with_loans(own, [each for each in opened.values() if isinstance(each, Loan)])
        known = KnownWriting(whole, {key: states[key] for key in opened if key in states})
        if earlier and earlier[1][:2] == sources[:2] and _known_part(earlier[0]) == _known_part(own):
            known = earlier[2].known
        merged = with_loans(whole, [each for each in shortlisted if each.collection.id in known.large])
        snapshot = CaseSnapshot(merged, {key: each for key, each in opened.items() if isinstance(each, str)}, known)
        self._latest = own, sources, snapshot
        return snapshot

    def reading(self, document: str, model: str) -> Reading | None:
        """Return the output of the model with this SHA-256 for a document's present revision, if there is one."""
        contents = self.snapshot().contents
        if document not in contents.documents:
            return None
        return contents.readings.get(
            reading_key(document, contents.documents[document].revision, model, reading_method())
        )

    def original(self, document: str, sha: str) -> bytes:
        """Return the bytes of a document's file, from the case or from the document's collection."""
        if not is_borrowed(document) or self.case.has_original(sha):
            return self.case.original(sha)
        with self._loan_of(document).opened() as other:
            return other.original(sha)

    def pages(self, document: str, sha: str, indices: Sequence[int], max_pixels: int) -> Iterator[Page]:
        """Decode pages of a document's file, each with at most `max_pixels` pixels.

        Each page states the width and height that it had when it was added, because its boxes are measured in those.
        """
        contents = self.snapshot().contents
        exhibit = contents.exhibit_of(document) if document in contents.documents else None
        for page in read_pages(self.original(document, sha), pages=indices, max_pixels=max_pixels):
            size = exhibit.sheets[page.index] if exhibit else page
            yield page.sized(size.width, size.height)

    def thumbnail(self, document: str, sha: str, page: int) -> bytes | None:
        """Return a small JPEG of a page of a document's file, or None if there is no sound one."""
        if not is_borrowed(document):
            return self.case.thumbnail(sha, page)
        with self._loan_of(document).opened() as other:
            return other.thumbnail(sha, page)

    def description(self, reading: Reading) -> Description | None:
        """Return the decoded output of the handwriting model, or None if the document could not be analysed."""
        if reading.key in self.case.contents.readings or not is_borrowed(reading.key):
            return _description(self.case, reading)
        with (loan := self._loan_of(reading.document)).opened() as other:
            return _description(other, loan.own(reading))

    def output(self, reading: Reading) -> bytes | None:
        """Return the stored bytes of a model's output, without decoding them."""
        if reading.key in self.case.contents.readings or not is_borrowed(reading.key):
            return self.case.description(reading.key)
        with (loan := self._loan_of(reading.document)).opened() as other:
            return other.description(loan.own(reading).key)

    def layout(self, reading: Reading) -> tuple[PageLayout, ...]:
        """Return the page layouts from which a model output in the case itself was made, or () if none are stored."""
        data = self.case.layout(reading.layout_key)
        return layouts_from_bytes(data) if data else ()

    def profiles(self, readings: list[Reading]) -> dict[str, Profile | None]:
        """Return the profile of each reading by its document, with the style and script that the examiner stated."""
        own, borrowed, found = self.case.contents.readings, dict[Loan, list[Reading]](), {}
        for each in readings:
            if each.key in own or not is_borrowed(each.key):
                found[each.document] = profile_in(self.case, each)
            else:
                borrowed.setdefault(self._loan_of(each.document), []).append(each)
        for loan, theirs in borrowed.items():
            found |= loan.profiles(theirs)
        documents = self.snapshot().contents.documents
        return {each.document: as_stated(found[each.document], documents.get(each.document)) for each in readings}

    def _loan_of(self, document: str) -> Loan:
        whole = self._collections.get(document.partition(SEPARATOR)[0])
        loans = (
            [whole] if isinstance(whole, Loan) else [e for e in self._shortlisted if document in e.contents.documents]
        )
        if not loans:
            raise CaseError("The collection that holds this exemplar cannot be opened.")
        return loans[0]


def _description(case: Case, reading: Reading) -> Description | None:
    output = case.description(reading.key)
    if output and legacy.holds_its_layout(reading):
        return legacy.description_from_format_1(output)
    layout, profile = case.layout(reading.layout_key), case.profile(reading.key)
    if not output or not layout:
        return None
    return Description.from_stored(layouts_from_bytes(layout), output, Profile.from_bytes(profile) if profile else None)
