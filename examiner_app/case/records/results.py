"""The program's outputs and results, as a case stores them. Like the records, they are the file format."""

from collections.abc import Iterable
from typing import ClassVar

from pydantic import Field

from examiner_app.case.records.base import Value, digest, now
from examiner_app.engine.two_hands import HandRegion
from examiner_app.evidence.results import Candidate, Outcome


class ModelOutput(Value):
    """The summary of what one model computed for one revision of a document. The arrays are stored separately."""

    document: str
    revision: str
    model: str
    layout_version: int
    words: int
    amount: float
    """The amount of writing, in words of average length."""
    error: str = ""
    """The reason why the document could not be analysed. It then has no arrays."""
    method: str = ""
    layout_method: str = ""
    """`method` and `layout_method` identify the analysis and the layout. Both are empty in the oldest cases."""
    device: str = ""
    job: str = "hand"
    """The model's task: "hand" for describing the handwriting, or "text" for recognizing the words."""

    @property
    def key(self) -> str:
        """The key under which this analysis of a document is stored in the case file."""
        return model_output_key(self.document, self.revision, self.model, self.method or str(self.layout_version))

    @property
    def layout_key(self) -> str:
        """The key under which the case file stores the lines and words that this analysis was computed from."""
        return layout_key(self.document, self.revision, self.layout_method)


def model_output_key(document: str, revision: str, model: str, method: str) -> str:
    """Return the key under which a model's output for a document is stored in a case.

    `document` is the document's id, and `revision` is the digest of its pages and edits. `model` is the model's
    SHA-256, and `method` identifies the version of the processing that produced the output.
    """
    return f"{document} {revision} {model} {method}"


def layout_key(document: str, revision: str, method: str) -> str:
    """Return the key under which a document's page layout (its lines and words) is stored in a case.

    `document` is the document's id, `revision` is the digest of its pages and edits, and `method` identifies the
    version of the layout analysis.
    """
    return f"{document} {revision} {method}"


class ResultInput(Value):
    """The facts about one document that went into a result. If any of them changes, the result is out of date."""

    document: str
    original: str
    revision: str
    writer: str | None = None
    style: str = ""
    script: str = ""
    background: bool = False


def inputs_body(inputs: Iterable[ResultInput]) -> list[dict[str, object]]:
    """Return a list of inputs as it is stored. Defaults are left out, so that a new field changes no old digest."""
    return [each.model_dump(mode="json", exclude_defaults=True) for each in inputs]


def inputs_digest(inputs: Iterable[ResultInput]) -> str:
    """Return the digest by which a result refers to its list of inputs."""
    return digest(inputs_body(inputs))


class Provenance(Value):
    """The model, program and devices that produced a result."""

    model: str
    """The model file's SHA-256. `Contents.models` has its card."""
    layout_version: int
    program: str
    device: str
    device_reason: str = ""
    time: str = Field(default_factory=now)
    method: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each auxiliary network and each part of the program. It is empty in the oldest cases."""
    method_key: str = ""
    """The key of the method's behaviour, by which a result is found to be out of date. Empty before format 3."""
    reading_method: str = ""
    read_on: tuple[str, ...] = ()
    """The devices that ran the network. `device` is the one that was in use when the result was stored."""

    def model_output_key(self, document: str, revision: str) -> str:
        """Return the key of the model output that the result used for one revision of a document."""
        return model_output_key(document, revision, self.model, self.reading_method or str(self.layout_version))

    @property
    def devices(self) -> str:
        """The devices that ran the network, in words such as "CPU"."""
        return " and ".join(each.upper() for each in self.read_on or (self.device,))


class StoredWarning(Value):
    """A stored warning. Its message names no person, and `Contents.explain` adds the names."""

    kind: str
    message: str
    writer: str | None = None
    documents: tuple[str, ...] = ()
    regions: tuple[HandRegion, ...] = ()
    revision: str = ""
    """In a warning of two writers, `regions` says where each wrote, and this is the document's revision at the time."""


class Result(Value):
    """The base class of the comparison results that are stored in a case.

    `subject` identifies what was examined, such as a questioned document. The program shows the latest result of each
    kind for each subject.
    """

    kind: ClassVar[str]
    subject: str
    provenance: Provenance
    inputs: str
    """The digest of the documents that were searched or linked. `Case.inputs` lists them."""
    warnings: tuple[StoredWarning, ...] = ()
    names: dict[str, str] = Field(default_factory=dict)
    """The names that its writers and documents had at the time, for use when their collection cannot be opened."""


class ScorePlotData(Value):
    """The data for plotting one writer's score against the reference population and the writer's own exemplars."""

    score: float
    own_scores: tuple[float, ...]
    axis: tuple[float, ...]
    same_writer: tuple[float, ...]
    different_writer: tuple[float, ...]
    """The densities of real scores over `axis`, as the outlines of two histograms. Empty where there is no ratio."""
    background_scores: tuple[float, ...] = ()
    """The score of the questioned writing against each background writer."""


class RankingResult(Result):
    """The comparison of one questioned document, the `subject`, with every known writer."""

    kind = "ranking"
    questioned: ResultInput
    words: int
    outcome: Outcome
    reason: str
    candidates: tuple[Candidate, ...]
    references: dict[str, str] = Field(default_factory=dict)
    """A description of each reference population, by its name."""
    unlisted: int = 0
    """How many more writers of large collections were searched."""
    plot: ScorePlotData | None = None
    """The data for the plot, which exists only when there is exactly one known writer."""

    def own_withheld_reason(self, candidate: Candidate) -> str:
        """Return why one candidate has no likelihood ratio, or "" if the same reason is already shown for all
        candidates."""
        said = self.outcome is Outcome.TOO_LITTLE_WRITING or candidate.withheld == self.reason
        return "" if said else candidate.withheld


class ExemplarCheckResult(Result):
    """The result of checking the known writing by itself. It holds the warnings that concern only the exemplars."""

    kind = "known"
    subject: str = "known"


class SeriesResult(Result):
    """The comparison of all questioned documents with one another, before the examiner's decisions."""

    kind = "series"
    subject: str = "series"
    documents: tuple[str, ...]
    scores: tuple[tuple[float | None, ...], ...]
    groups: tuple[tuple[int, ...], ...]
    scripts: tuple[str, ...] = ()
    """The validated scripts of the documents, which decide the error rates that apply. Empty before format 3."""


RESULT_TYPES: dict[str, type[Result]] = {each.kind: each for each in (RankingResult, ExemplarCheckResult, SeriesResult)}
