"""A case's holdings at one moment, and whether its results still hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from examiner_app.case.contents import SEPARATOR, Contents
from examiner_app.case.results import Input, RankingResult, Result, SeriesResult, inputs_digest
from examiner_app.case.signature_results import SignatureResult
from examiner_app.case.signature_standing import signature_out_of_date
from examiner_app.provenance import ranking_key

NOT_SEARCHED = "collection-not-searched"
"""The kind of warning that a result has for each collection that was out of reach."""
PARTLY_SEARCHED = "collection-partly-searched"


@dataclass(frozen=True, eq=False)
class KnownWriting:
    """The known writing. One object serves for as long as that stays the same, so what it costs is paid once."""

    contents: Contents
    """Without the large collections."""
    large: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    """The state of each of those, and the number of its writers."""

    @property
    def writers(self) -> int:
        return len(self.contents.candidate_writers) + sum(count for _, count in self.large.values())

    @cached_property
    def searched(self) -> list[Input]:
        """The inputs, and one for each large collection."""
        return [*self.inputs, *(Input(document=key, original=each[0], revision="") for key, each in self.large.items())]

    @cached_property
    def inputs(self) -> list[Input]:
        documents = self.contents.documents.values()
        return [self.contents.input(each) for each in documents if each.writer and not each.is_signature]

    @cached_property
    def digest(self) -> str:
        return inputs_digest(self.searched)


@dataclass(frozen=True, eq=False)
class CaseSnapshot:
    """A case and its collections at one moment."""

    contents: Contents
    """The case's own, with the collections' writers and exemplars added. For reading only: edit `Case.contents`."""
    unavailable: dict[str, str]
    """The collections that could not be opened, and why."""
    known: KnownWriting
    model: str | None = None
    """The SHA-256 of the model in use, where that is known."""

    @property
    def known_inputs(self) -> list[Input]:
        return self.known.inputs

    @cached_property
    def series_inputs(self) -> list[Input]:
        return [self.contents.input(each) for each in self.contents.questioned]

    @cached_property
    def linked_inputs(self) -> list[Input]:
        """All that linking the series depends on: the questioned documents and the background writing."""
        return [*self.series_inputs, *(each for each in self.known_inputs if each.background)]

    @property
    def known_digest(self) -> str:
        return self.known.digest

    @cached_property
    def series_digest(self) -> str:
        return inputs_digest(self.linked_inputs)

    def out_of_date(self, result: Result, model: str | None = None) -> str:
        """Why the result no longer holds, or "" if it does. `model` is the SHA-256 of the model now in use."""
        if isinstance(result, SignatureResult):
            return signature_out_of_date(self.contents, result)
        made, contents, model = result.provenance, self.contents, model or self.model
        if isinstance(result, RankingResult):
            document = contents.documents.get(result.subject)
            if document is None or contents.input(document) != result.questioned:
                return "The questioned document has been edited since."
        if isinstance(result, SeriesResult):
            if result.inputs != self.series_digest:
                return "The questioned documents or the background writers have changed since."
        elif result.inputs != self.known_digest or self._other_writers(result) or self._other_collections(result):
            if self.unavailable:
                return "A collection that this case searches cannot be opened."
            return "The known writing has changed since."
        if model not in (None, made.model):
            return "It was made with another model than the one in use."
        if made.method_key != ranking_key():
            return "It was made with another version of the program."
        return ""

    def _other_collections(self, result: Result) -> bool:
        return sum(each.kind == NOT_SEARCHED for each in result.warnings) != len(self.unavailable)

    def _other_writers(self, result: Result) -> bool:
        """A writer with no exemplar is no input, and yet is listed."""
        if not isinstance(result, RankingResult) or not result.candidates:
            return False
        listed = (
            each.writer for each in result.candidates if each.writer.partition(SEPARATOR)[0] not in self.known.large
        )
        return set(listed) != self.known.contents.candidate_writers.keys()
