"""Presents a collection's writers to a case, under ids that include the collection's id."""

from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from examiner_app.case.errors import CaseError, DamagedOutputError
from examiner_app.case.file import Case, OpenedState
from examiner_app.case.records import Collection, Document
from examiner_app.case.records.contents import COLLECTION_ID_SEPARATOR, Contents
from examiner_app.case.records.results import ModelOutput
from examiner_app.engine.description import Profile


class DamagedCollectionError(CaseError):
    """Raised when data in a collection of known writers does not match the hash recorded in its audit trail."""


@dataclass(frozen=True, eq=False)
class CollectionView:
    """One file of a collection, as it was when it was last read. The file is open only while data is being fetched."""

    collection: Collection
    path: Path
    state: OpenedState
    volume: str = ""
    only: Set[str] | None = None
    """The ids, as the case has them, of the writers to include. None includes every writer in `state`."""

    @property
    def prefix(self) -> str:
        """The text put before each id from this collection file, to keep it distinct from the case's own ids."""
        return "".join(part + COLLECTION_ID_SEPARATOR for part in (self.collection.id, self.volume) if part)

    @cached_property
    def contents(self) -> Contents:
        """The file's candidate writers with their known writing and model outputs, under prefixed ids."""
        prefix, theirs = self.prefix, self.state.contents
        writers, exhibits, documents = {}, {}, {}
        for writer in (e for e in theirs.candidate_writers.values() if self.only is None or prefix + e.id in self.only):
            name = f"{writer.name} ({self.collection.name})" if self.collection.name else writer.name
            writers[prefix + writer.id] = writer.changed(id=prefix + writer.id, name=name)
            for each in theirs.known_writing_of(writer.id):
                exhibits[prefix + each.exhibit] = theirs.exhibits[each.exhibit]
                documents[prefix + each.id] = each.model_copy(
                    update={"id": prefix + each.id, "exhibit": prefix + each.exhibit, "writer": prefix + writer.id}
                )
        model_outputs = {
            prefix + key: each.model_copy(update={"document": prefix + each.document})
            for key, each in theirs.model_outputs.items()
        }
        return Contents(writers=writers, exhibits=exhibits, documents=documents, model_outputs=model_outputs)

    def own(self, model_output: ModelOutput) -> ModelOutput:
        """Return a copy of a stored analysis with its document id in the form that the collection's own file uses."""
        return model_output.model_copy(update={"document": model_output.document.removeprefix(self.prefix)})

    @contextmanager
    def opened(self) -> Iterator[Case]:
        """Open the file for reading. Raises DamagedCollectionError if a damaged model output is fetched from it."""
        try:
            with Case.open(self.path, read_only=True, earlier=self.state) as other:
                yield other
        except DamagedOutputError as error:
            raise DamagedCollectionError(
                f"The collection {self.path.name} is damaged. Restore it from a copy."
            ) from error

    def profiles(self, model_outputs: Iterable[ModelOutput]) -> dict[str, Profile | None]:
        """Return the handwriting profile that each model output holds, by document id, or None if it has none."""
        with self.opened() as other:
            found = {each.document: stored_profile(other, self.own(each)) for each in model_outputs}
        return {key: with_stated_style(profile, self.contents.documents.get(key)) for key, profile in found.items()}


def with_stated_style(profile: Profile | None, document: Document | None) -> Profile | None:
    """Return the profile with the style and script that the examiner recorded for its document."""
    return replace(profile, style=document.style, script=document.script) if profile and document else profile


def stored_profile(case: Case, model_output: ModelOutput) -> Profile | None:
    """Return the handwriting profile (the features by which writers are compared) stored for one analysed document.

    Return None if the document has no handwriting. Raises CaseError if it has some but the profile is missing.
    """
    data = case.profile(model_output.key)
    if model_output.amount and not data:
        raise CaseError("A collection was changed while it was being searched. Examine again.")
    return Profile.from_bytes(data) if data else None


def with_collection_views(contents: Contents, views: Iterable[CollectionView]) -> Contents:
    """Return a case's contents with the writers, documents and model outputs of its collections added.

    If both the case and a collection hold a model output for an exemplar, the case's is used.
    """
    if not (lent := [each.contents for each in views]):
        return contents
    return replace(
        contents,
        writers={key: each for part in (contents, *lent) for key, each in part.writers.items()},
        exhibits={key: each for part in (contents, *lent) for key, each in part.exhibits.items()},
        documents={key: each for part in (contents, *lent) for key, each in part.documents.items()},
        model_outputs={key: each for part in (*lent, contents) for key, each in part.model_outputs.items()},
    )
