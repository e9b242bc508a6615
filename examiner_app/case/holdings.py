"""A case together with the collections that it searches."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from examiner_app.case.collections.large_collection import LargeCollection, refusal
from examiner_app.case.collections.views import CollectionView, stored_profile, with_collection_views, with_stated_style
from examiner_app.case.collections.volumes import is_large
from examiner_app.case.errors import CaseError
from examiner_app.case.file import Case
from examiner_app.case.masking import NO_MASKS, hide_masked, masked_thumbnail, page_masks
from examiner_app.case.records import Collection, Exhibit
from examiner_app.case.records.contents import COLLECTION_ID_SEPARATOR, Contents, is_collection_id
from examiner_app.case.records.results import ModelOutput, model_output_key
from examiner_app.case.snapshot import CaseSnapshot, KnownWriting
from examiner_app.case.store import legacy
from examiner_app.engine.description import Description, Profile
from examiner_app.layout.elements import PageLayout
from examiner_app.layout.serialization import layouts_from_bytes
from examiner_app.provenance import description_key
from examiner_app.scans.page import Page
from examiner_app.scans.read import read_pages

NOT_ASKED = (
    "The collection is in a network folder, which the program opens only when you ask. Press Examine to search it."
)


def _share_of(path: str) -> str:
    """Return the server and share of a Windows network path, or "" for any other path."""
    drive = PureWindowsPath(path).drive.casefold()
    return drive if drive.startswith("\\\\") else ""


def _known_part(contents: Contents) -> object:
    return list(contents.writers), list(contents.background_writers), list(contents.collections), contents.exemplars


class Holdings:
    """Thread-safe access to the documents and model outputs of a case and of the collections that it searches.

    A collection is another case file, or a folder of them, that holds known writers. A small collection is loaded
    whole. From a large one, only the writers to whom the case refers are loaded.
    """

    def __init__(self, case: Case, *, read_collections: bool = True) -> None:
        self.case = case
        self._collections: dict[str, CollectionView | LargeCollection | str] = {}
        self._shortlisted: list[CollectionView] = []
        self._states: dict[str, tuple[str, int]] = {}
        """The state digest and number of writers of each large collection, when its writers were last loaded."""
        self._latest: tuple[Contents, tuple[object, ...], CaseSnapshot] | None = None
        if read_collections:
            self.refresh()

    def refresh(self, *, asked: bool = True) -> None:
        """Read the collections again, because their owners may have changed or moved them.

        If `asked` is false, the user did not request this, and no network share is contacted except the one that holds
        the case. That is because a case received from someone else could name any server.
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

    def _read_collection(self, collection: Collection, asked: bool) -> CollectionView | LargeCollection | str:
        path, before = Path(collection.path), self._collections.get(collection.id)
        allowed = asked or isinstance(before, CollectionView | LargeCollection)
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
                before
                if isinstance(before, CollectionView) and (before.collection, before.path) == (collection, path)
                else None
            )
            with Case.open(path, read_only=True, earlier=same.state if same else None) as other:
                return refusal(other) or (
                    same if same and other.opened is same.state else CollectionView(collection, path, other.opened)
                )
        except CaseError as error:
            return str(error)

    def borrow(self, at_hand: Sequence[CollectionView] = ()) -> None:
        """Load from the large collections those writers that the case's results and opinions refer to.

        Files that are already loaded in `at_hand` are not read again.
        """
        self._borrow(self._collections, at_hand)

    def _borrow(self, collections: Mapping[str, object], at_hand: Sequence[CollectionView]) -> None:
        large, own, views = self._large_among(collections), self.case.contents, []
        states = {record.id: (each.state, each.writers) for record, each in large.items()}
        named = {each.writer for result in own.rankings.values() for each in result.candidates} if large else set()
        named |= {text for each in (own.records() if large else ()) if not each.neutral for text in each.texts()}
        for view in (*(self._shortlisted if states == self._states else ()), *at_hand):
            theirs = view.contents
            if wanted := {key for key, its in theirs.exemplars.items() if named & {key, *(each.id for each in its)}}:
                views.append(view if wanted == theirs.writers.keys() else replace(view, only=wanted))
                named -= {*theirs.writers, *theirs.documents}
        for record, collection in large.items():
            keys = (
                key.removeprefix(record.id + COLLECTION_ID_SEPARATOR)
                for key in named
                if key.startswith(record.id + COLLECTION_ID_SEPARATOR)
            )
            with suppress(CaseError):  # The results hold their names.
                views += collection.loans(record, (key.rpartition(COLLECTION_ID_SEPARATOR)[::2] for key in keys))
        self._shortlisted, self._states = views, states

    def snapshot(self) -> CaseSnapshot:
        """Return the case and its collections as they are now. It is cached until either changes."""
        own, earlier = self.case.contents, self._latest
        sources = collections, states, shortlisted = self._collections, self._states, self._shortlisted
        if earlier and earlier[0] is own and earlier[1] == sources:
            return earlier[2]
        opened = {key: collections.get(key, "The collection has not been opened yet.") for key in own.collections}
        whole = with_collection_views(own, [each for each in opened.values() if isinstance(each, CollectionView)])
        known = KnownWriting(whole, {key: states[key] for key in opened if key in states})
        if earlier and earlier[1][:2] == sources[:2] and _known_part(earlier[0]) == _known_part(own):
            known = earlier[2].known
        merged = with_collection_views(whole, [each for each in shortlisted if each.collection.id in known.large])
        snapshot = CaseSnapshot(merged, {key: each for key, each in opened.items() if isinstance(each, str)}, known)
        self._latest = own, sources, snapshot
        return snapshot

    def model_output(self, document: str, model: str) -> ModelOutput | None:
        """Return the output of the model with this SHA-256 for a document's present revision, if there is one."""
        contents = self.snapshot().contents
        if document not in contents.documents:
            return None
        return contents.model_outputs.get(
            model_output_key(document, contents.documents[document].revision, model, description_key())
        )

    def original(self, document: str, sha: str) -> bytes:
        """Return the bytes of a document's file, from the case or from the document's collection."""
        if not is_collection_id(document) or self.case.has_original(sha):
            return self.case.original(sha)
        with self._view_of(document).opened() as other:
            return other.original(sha)

    def unmasked_pages(self, document: str, sha: str, indices: Sequence[int], max_pixels: int) -> Iterator[Page]:
        """Decode pages of a document's file, each with at most `max_pixels` pixels, for analysis or for editing.

        Each page states the width and height that it had when it was added, because its boxes are measured in those.
        """
        contents = self.snapshot().contents
        exhibit = contents.exhibit_of(document) if document in contents.documents else None
        for page in read_pages(self.original(document, sha), pages=indices, max_pixels=max_pixels):
            size = exhibit.sheets[page.index] if exhibit else page
            yield page.sized(size.width, size.height)

    def pages(self, document: str, sha: str, indices: Sequence[int], max_pixels: int) -> Iterator[Page]:
        """Decode pages of a document's file, with the regions that the examiner masked blanked out.

        The arguments are those of `unmasked_pages`. Every picture in the window or a report is cut from these pages.
        """
        for page in self.unmasked_pages(document, sha, indices, max_pixels):
            yield hide_masked(page, page_masks(self.snapshot().contents, sha, page.index))

    def thumbnail(self, document: str, sha: str, page: int) -> bytes | None:
        """Return a small JPEG of a page with the masked pixels removed, or None if it is missing or altered."""
        if is_collection_id(document):
            with self._view_of(document).opened() as other:
                jpeg = other.thumbnail(sha, page)
        else:
            jpeg = self.case.thumbnail(sha, page)
        contents = self.snapshot().contents
        if not jpeg or (masks := page_masks(contents, sha, page)) == NO_MASKS:
            return jpeg
        exhibit = next(each for each in contents.on_record(Exhibit) if each.sha256 == sha)
        return masked_thumbnail(jpeg, exhibit.sheets[page], masks)

    def description(self, model_output: ModelOutput) -> Description | None:
        """Return the decoded output of the handwriting model, or None if the document could not be analysed."""
        if model_output.key in self.case.contents.model_outputs or not is_collection_id(model_output.key):
            return _description(self.case, model_output)
        with (view := self._view_of(model_output.document)).opened() as other:
            return _description(other, view.own(model_output))

    def output(self, model_output: ModelOutput) -> bytes | None:
        """Return the stored bytes of a model's output, without decoding them."""
        if model_output.key in self.case.contents.model_outputs or not is_collection_id(model_output.key):
            return self.case.description(model_output.key)
        with (view := self._view_of(model_output.document)).opened() as other:
            return other.description(view.own(model_output).key)

    def layout(self, model_output: ModelOutput) -> tuple[PageLayout, ...]:
        """Return the page layouts from which a model output in the case itself was made, or () if none are stored."""
        data = self.case.layout(model_output.layout_key)
        return layouts_from_bytes(data) if data else ()

    def profiles(self, model_outputs: list[ModelOutput]) -> dict[str, Profile | None]:
        """Return each model output's handwriting profile by document id, with its stated style and script."""
        own, borrowed, found = self.case.contents.model_outputs, dict[CollectionView, list[ModelOutput]](), {}
        for each in model_outputs:
            if each.key in own or not is_collection_id(each.key):
                found[each.document] = stored_profile(self.case, each)
            else:
                borrowed.setdefault(self._view_of(each.document), []).append(each)
        for view, theirs in borrowed.items():
            found |= view.profiles(theirs)
        documents = self.snapshot().contents.documents
        return {
            each.document: with_stated_style(found[each.document], documents.get(each.document))
            for each in model_outputs
        }

    def _view_of(self, document: str) -> CollectionView:
        whole = self._collections.get(document.partition(COLLECTION_ID_SEPARATOR)[0])
        views = (
            [whole]
            if isinstance(whole, CollectionView)
            else [e for e in self._shortlisted if document in e.contents.documents]
        )
        if not views:
            raise CaseError("The collection that holds this exemplar cannot be opened.")
        return views[0]


def _description(case: Case, model_output: ModelOutput) -> Description | None:
    output = case.description(model_output.key)
    if output and legacy.holds_its_layout(model_output):
        return legacy.description_from_format_1(output)
    layout, profile = case.layout(model_output.layout_key), case.profile(model_output.key)
    if not output or not layout:
        return None
    return Description.from_stored(layouts_from_bytes(layout), output, Profile.from_bytes(profile) if profile else None)
