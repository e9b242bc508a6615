"""What the program found, as a case keeps it. Like `records`, these are the file format."""

from collections.abc import Iterable
from typing import ClassVar

from pydantic import Field

from examiner_app.case.records.base import Value, digest, now
from examiner_app.engine.two_hands import HandRegion
from examiner_app.evidence.results import Outcome


class Reading(Value):
    """The summary of one document's stored description."""

    document: str
    revision: str
    model: str
    layout_version: int
    words: int
    amount: float
    """The writing, in about-average words."""
    error: str = ""
    """Why the document could not be read. It then has no description."""
    method: str = ""
    layout_method: str = ""
    """Digests of the code and networks that read it, and of those that laid it out. Format 1 has neither."""
    device: str = ""
    job: str = "hand"
    """What the model is for: "hand" describes the hand, and "text" reads the words."""

    @property
    def key(self) -> str:
        return reading_key(self.document, self.revision, self.model, self.method or str(self.layout_version))

    @property
    def layout_key(self) -> str:
        return layout_key(self.document, self.revision, self.layout_method)


def reading_key(document: str, revision: str, model: str, method: str) -> str:
    return f"{document} {revision} {model} {method}"


def layout_key(document: str, revision: str, method: str) -> str:
    return f"{document} {revision} {method}"


class Input(Value):
    """One document that went into a result."""

    document: str
    original: str
    revision: str
    writer: str | None = None
    style: str = ""
    script: str = ""
    background: bool = False


def inputs_body(inputs: Iterable[Input]) -> list[dict[str, object]]:
    """Return a list of inputs as it is stored. Defaults are left out, so that a new field changes no old digest."""
    return [each.model_dump(mode="json", exclude_defaults=True) for each in inputs]


def inputs_digest(inputs: Iterable[Input]) -> str:
    """Return the digest by which a result refers to its list of inputs."""
    return digest(inputs_body(inputs))


class Provenance(Value):
    model: str
    """The model file's SHA-256. `Contents.models` has its card."""
    layout_version: int
    program: str
    device: str
    device_reason: str = ""
    time: str = Field(default_factory=now)
    method: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each small network and each part of the program that went into it. Empty in format 1."""
    method_key: str = ""
    """The key of the method's behaviour, by which a result is found to be out of date. Empty before format 3."""
    reading_method: str = ""
    read_on: tuple[str, ...] = ()
    """The devices that ran the network. `device` is the one that was in use when the result was stored."""

    def reading_key(self, document: str, revision: str) -> str:
        """Of a reading that the result rests on."""
        return reading_key(document, revision, self.model, self.reading_method or str(self.layout_version))

    @property
    def devices(self) -> str:
        return " and ".join(each.upper() for each in self.read_on or (self.device,))


class Notice(Value):
    """A warning. Its message names nobody: `Contents.explain` adds the names."""

    kind: str
    message: str
    writer: str | None = None
    documents: tuple[str, ...] = ()
    regions: tuple[HandRegion, ...] = ()
    revision: str = ""
    """In a warning of two hands: where each is, and in which revision of the document."""


class Result(Value):
    kind: ClassVar[str]
    subject: str
    provenance: Provenance
    inputs: str
    """The digest of the documents that were searched or linked. `Case.inputs` lists them."""
    warnings: tuple[Notice, ...] = ()
    names: dict[str, str] = Field(default_factory=dict)
    """What the writers and documents it mentions were called then, for those no longer at hand."""


class Ranked(Value):
    writer: str
    score: float | None
    log10_lr: float | None
    exemplars: tuple[str, ...]
    reference: str = ""
    """The name of the reference population behind the ratio."""
    withheld: str = ""
    """Why there is no ratio."""
    at_limit: bool = False
    by_chance: float | None = None


class Plot(Value):
    """The score against the reference population, and against the writer's own exemplars."""

    score: float
    own_scores: tuple[float, ...]
    axis: tuple[float, ...]
    same_writer: tuple[float, ...]
    different_writer: tuple[float, ...]
    """The densities of real scores over `axis`, as the outlines of two histograms. Empty where there is no ratio."""
    background_scores: tuple[float, ...] = ()
    """The score of the questioned writing against each background writer."""


class RankingResult(Result):
    """One questioned document, the `subject`, against every known writer."""

    kind = "ranking"
    questioned: Input
    words: int
    outcome: Outcome
    reason: str
    candidates: tuple[Ranked, ...]
    references: dict[str, str] = Field(default_factory=dict)
    """Who each reference population is, by name."""
    unlisted: int = 0
    """How many more writers of large collections were searched."""
    plot: Plot | None = None
    """Present when there is exactly one known writer."""

    def own_cause(self, candidate: Ranked) -> str:
        """Why this candidate has no ratio, unless the outcome says it already."""
        said = self.outcome is Outcome.TOO_LITTLE_WRITING or candidate.withheld == self.reason
        return "" if said else candidate.withheld


class KnownResult(Result):
    """The warnings about the exemplars alone."""

    kind = "known"
    subject: str = "known"


class SeriesResult(Result):
    """All questioned documents against each other, before the examiner's decisions."""

    kind = "series"
    subject: str = "series"
    documents: tuple[str, ...]
    scores: tuple[tuple[float | None, ...], ...]
    groups: tuple[tuple[int, ...], ...]


RESULT_TYPES: dict[str, type[Result]] = {each.kind: each for each in (RankingResult, KnownResult, SeriesResult)}
