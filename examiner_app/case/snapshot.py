"""A case and its collections at one moment, and the check of whether its results are still current."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from examiner_app.case.findings.signature_status import signature_out_of_date
from examiner_app.case.records.contents import COLLECTION_ID_SEPARATOR, Contents
from examiner_app.case.records.results import RankingResult, Result, ResultInput, SeriesResult, inputs_digest
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.provenance import ranking_key

NOT_SEARCHED = "collection-not-searched"
"""The kind of warning that a result has for each collection that could not be opened."""
PARTLY_SEARCHED = "collection-partly-searched"


@dataclass(frozen=True, eq=False)
class KnownWriting:
    """The exemplars that a case is compared with: its own, and those in the collections that it searches.

    The object caches a digest of the exemplars, which shows whether a stored result is out of date. The same object is
    therefore kept for as long as the exemplars stay the same.
    """

    contents: Contents
    """The case with its small collections, but without the large ones."""
    large: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    """The state digest and the number of writers of each large collection, by its id."""

    @property
    def writers(self) -> int:
        """The number of candidates, including those in large collections."""
        return len(self.contents.candidate_writers) + sum(count for _, count in self.large.values())

    @cached_property
    def searched(self) -> list[ResultInput]:
        """A list that identifies all the known writing that a ranking searches, for detecting later changes to it.

        It has a `ResultInput` for each loaded exemplar, and one for each large collection.
        """
        return [
            *self.inputs,
            *(ResultInput(document=key, original=each[0], revision="") for key, each in self.large.items()),
        ]

    @cached_property
    def inputs(self) -> list[ResultInput]:
        """The `ResultInput` of every exemplar outside the large collections."""
        documents = self.contents.documents.values()
        return [self.contents.input(each) for each in documents if each.writer and not each.is_signature]

    @cached_property
    def digest(self) -> str:
        """A digest of all the known writing. A ranking that stores a different digest is out of date."""
        return inputs_digest(self.searched)


@dataclass(frozen=True, eq=False)
class CaseSnapshot:
    """A case and its collections at one moment."""

    contents: Contents
    """The case's contents with the collections' writers added. Edits must be made from `Case.contents` instead."""
    unavailable: dict[str, str]
    """The reason why each unavailable collection could not be opened, by its id."""
    known: KnownWriting
    model: str | None = None
    """The SHA-256 of the model in use, where that is known."""

    @cached_property
    def series_inputs(self) -> list[ResultInput]:
        """The `ResultInput` of every questioned document that is not a signature."""
        return [self.contents.input(each) for each in self.contents.questioned]

    @cached_property
    def linked_inputs(self) -> list[ResultInput]:
        """The documents on which grouping by writer depends: the questioned ones and the reference population's."""
        return [*self.series_inputs, *(each for each in self.known.inputs if each.background)]

    @cached_property
    def series_digest(self) -> str:
        """A digest of the documents that grouping by writer uses. A result with another digest is out of date."""
        return inputs_digest(self.linked_inputs)

    def out_of_date(self, result: Result, model: str | None = None) -> str:
        """Return why a result is out of date, or "" if it is current. `model` is the SHA-256 of the model in use."""
        if isinstance(result, SignatureResult):
            return signature_out_of_date(self.contents, result)
        made, contents, model = result.provenance, self.contents, model or self.model
        if isinstance(result, RankingResult):
            document = contents.documents.get(result.subject)
            if document is None or contents.input(document) != result.questioned:
                return "The questioned document has been edited since this result was computed."
        if isinstance(result, SeriesResult):
            if result.inputs != self.series_digest:
                return "The questioned documents or the background writers have changed since this result was computed."
        elif result.inputs != self.known.digest or self._other_writers(result) or self._other_collections(result):
            if self.unavailable:
                return "A collection that this case searches cannot be opened."
            return "The known writing has changed since this result was computed."
        if model not in (None, made.model):
            return "This result was computed with another model, not the one now in use."
        if made.method_key != ranking_key():
            return "This result was computed with another version of the program."
        return ""

    def _other_collections(self, result: Result) -> bool:
        return sum(each.kind == NOT_SEARCHED for each in result.warnings) != len(self.unavailable)

    def _other_writers(self, result: Result) -> bool:
        """Compare the lists of writers, because a writer with no exemplars is ranked but is not among the inputs."""
        if not isinstance(result, RankingResult) or not result.candidates:
            return False
        listed = (
            each.writer
            for each in result.candidates
            if each.writer.partition(COLLECTION_ID_SEPARATOR)[0] not in self.known.large
        )
        return set(listed) != self.known.contents.candidate_writers.keys()
