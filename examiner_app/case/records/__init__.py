"""What an examiner puts into a case.

These are the file format: each is stored as JSON under its `kind`. Any new field raises the format in `schema`, since
an older program would otherwise erase it, and needs a default or a validator for older records.
"""

import os
from collections.abc import Hashable, Set
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Literal, Self
from urllib.parse import quote, unquote_to_bytes

from pydantic import Field

from examiner_app.case.records.base import RECORD_TYPES as RECORD_TYPES
from examiner_app.case.records.base import OnPage, Record, Value, digest, now
from examiner_app.case.records.base import new_id as new_id
from examiner_app.layout.model import Box, PageEdits, Shape
from examiner_app.text import printable

Point = tuple[float, float]
"""An x and a y coordinate, in the pixels of the unedited page."""


class Details(Record):
    """The case as a whole. There is exactly one."""

    kind = "details"
    neutral = True
    free_text = ("request",)
    id: str = "case"
    reference: str = ""
    examiner: str = ""
    laboratory: str = ""
    request: str = ""
    """What the examiner was asked to do."""
    same_writer: str = "The candidate wrote the questioned document."
    different_writer: str = "Someone else, from the reference population, wrote it."
    scale: tuple[tuple[float | None, str], ...] | None = None
    """The lab's verbal scale: upper log10 bound (None for no bound) and phrase. None is the program's own."""
    grades: tuple[str, ...] | None = None
    """The lab's scale of opinions, from the strongest for the writer to the strongest against. None is the usual."""
    address: str = ""
    logo: str = ""
    """The letterhead's picture: a small PNG, in base64."""
    left_out: tuple[str, ...] = ()
    """The sections that the report does without."""
    blind: bool = False
    shown: tuple[str, ...] = ()
    """The documents that had a ranking on show when blind mode was turned on."""
    seen_pages: tuple[str, ...] = ()
    synthetic: bool = False
    """The handwriting was generated, and is nobody's."""


class Writer(Record):
    kind = "writers"
    neutral = True
    free_text = ("notes",)
    name: str
    notes: str = ""
    background: bool = False
    """Whether this person only stands for the suspects' background. Such a writer is never a candidate."""

    def identifying_texts(self) -> set[str]:
        return {self.name}


class PageSize(Value):
    """The pixels and resolution of one page of an exhibit."""

    width: int
    height: int
    dpi: tuple[float, float] | None = None
    """As the file states it."""
    set_dpi: tuple[float, float] | None = None
    """As the examiner set it."""
    part: str = ""
    """The name of the file that the page is in, where that lies inside the exhibit."""

    @property
    def resolution(self) -> tuple[float, float] | None:
        return self.set_dpi or self.dpi


class JoinedFile(Value):
    """One of the files that the examiner made a single exhibit of."""

    file_name: str
    sha256: str
    size: int
    number: str = ""
    was: tuple[str, ...] = ()
    """The ids that it had as an exhibit and a document by itself."""


class Exhibit(Record):
    """One file as it was handed in. Its bytes are in the case under `sha256`."""

    kind = "exhibits"
    neutral = True
    free_text = ("notes",)
    sha256: str
    file_name: str
    size: int
    sheets: tuple[PageSize, ...]
    """One for each page. The name is that of format 1 and of the JSON export."""
    added: str = Field(default_factory=now)
    number: str = ""
    date: str = ""
    """When it was written, in the examiner's words."""
    form: Literal["", "original", "copy"] = ""
    source: Literal["", "requested", "collected"] = ""
    joined: tuple[JoinedFile, ...] = ()
    """Where there are any, the exhibit's own bytes are a ZIP that the program made of them."""
    notes: str = ""

    def identifying_texts(self) -> set[str]:
        inside = {text for each in self.joined for text in (each.file_name, each.sha256)}
        return {self.file_name, self.sha256, *inside, *(each.part for each in self.sheets)}


class Edits(Value):
    """What the examiner overruled on one page. The fields are those of `PageEdits`."""

    masks: tuple[Box, ...] = ()
    keep: tuple[Box, ...] = ()
    rotation: float | None = None
    words: tuple[Box, ...] | None = None
    shapes: tuple[Shape, ...] = ()

    def for_layout(self) -> PageEdits:
        return PageEdits(self.masks, self.keep, self.rotation, self.words, self.shapes)


STYLES = {"cursive": "Cursive", "hand printing": "Hand printing", "capitals": "Capitals", "mixed": "Mixed"}
STYLES |= {"signature": "Signature", "another script": "Another script", "disguised": "Disguise suspected"}
"""As stored, and as the examiner reads them."""
SIGNATURE = "signature"


class Document(Record):
    """Writing taken to be by one hand: a whole exhibit, some of its pages, or a region."""

    kind = "documents"
    neutral = True
    belongs_to = ("exhibit", "writer")
    exhibit: str
    name: str
    pages: tuple[int, ...] = Field(min_length=1)
    writer: str | None = None
    """None for a questioned document."""
    style: str = ""
    script: str = ""
    """The writing system, such as "Latin", if the examiner has stated it. Otherwise the program judges it."""
    edits: dict[int, Edits] = Field(default_factory=dict)
    """By page. Untouched pages are absent."""

    @property
    def is_signature(self) -> bool:
        """It is then compared with signatures alone, by their own model."""
        return self.style == SIGNATURE

    def identifying_texts(self) -> set[str]:
        return {self.name}

    def edits_on(self, page: int) -> Edits:
        return self.edits.get(page) or Edits()

    @cached_property
    def revision(self) -> str:
        """Changes whenever the writing that is examined changes."""
        edits = {str(page): each.model_dump(mode="json", exclude_defaults=True) for page, each in self.edits.items()}
        return digest([self.pages, edits])[:16]


class Place(OnPage):
    """A word on a page. It names the original itself, so it outlives edits and the loss of a collection."""

    original: str
    box: Box
    quad: tuple[Point, Point, Point, Point]
    """The word's corners, clockwise from its top left as it is read."""


class Pin(Record):
    """A questioned word beside a known one, kept for the comparison chart."""

    kind = "pins"
    noun = "pinned pair"
    free_text = ("note",)
    questioned: Place
    known: Place
    known_label: str = ""
    """Writer and exemplar when it was pinned, for when they belong to a collection that is not at hand."""
    note: str = ""


class Measurement(Record, OnPage):
    kind = "measurements"
    free_text = ("note",)
    points: tuple[Point, ...] = Field(min_length=2, max_length=3)
    """Two are a length. Three are the angle at the middle one."""
    note: str = ""

    def _area(self) -> Box:
        return round(self.points[0][0]), round(self.points[0][1]), 0, 0


class Observation(Value):
    """One line of a worksheet."""

    free_text = ("note",)
    mark: Literal["", "yes", "no", "similar", "different", "not assessable"] = ""
    note: str = ""


class Opinion(Record):
    """One examiner's own conclusion. The first on a subject has the subject's id."""

    kind = "opinions"
    belongs_to = ("subject", "writer", "documents", "review")
    free_text = ("conclusion", "reasons", "limitations")
    subject: str
    """A questioned document, or `SERIES`."""
    writer: str | None = None
    """None for an opinion on the subject as a whole."""
    documents: tuple[str, ...] = ()
    """In a series, those that it compares with one another. Empty for the series as a whole."""
    worksheet: dict[str, Observation] = Field(default_factory=dict)
    conclusion: str = ""
    reasons: str = ""
    limitations: str = ""
    review: str = ""
    """The review that it was formed in, if it is a second examiner's."""
    examiner: str = ""
    time: str = Field(default_factory=now)
    evidence: str = ""
    """`opinions.evidence_on` the subject when it was written. Format 1 did not record it."""

    @property
    def unique_key(self) -> Hashable:
        """An examiner has one opinion on each question."""
        return self.subject, self.writer, self.documents, self.examiner, self.review


SERIES = "series"


class BlindView(Record):
    """What the examiner thought before names and scores were shown. Its id is that of the questioned document."""

    kind = "views"
    noun = "blind view"
    belongs_to = ("id",)
    """It outlives its writer. Otherwise a second view could be recorded after the names had been seen."""
    free_text = ("text",)
    writer: str | None
    """The closest writer, if any."""
    alias: str = ""
    """The label that this writer had on screen."""
    after_ranking: bool | None = None
    """Whether the document's ranking had been on show before. Format 1 did not record it."""
    text: str = ""
    examiner: str = ""
    time: str = Field(default_factory=now)


class Decision(Record):
    """Documents of a series that the examiner holds together, and apart from all others."""

    kind = "decisions"
    belongs_to = ("documents",)
    documents: tuple[str, ...] = Field(min_length=1)
    action: Literal["confirmed", "split", "merged"]

    def without(self, gone: Set[str]) -> Self | None:
        rest = [each for each in self.documents if each not in gone]
        return self.changed(documents=rest) if rest else None


class Collection(Record):
    """Another case file, whose known writers this case searches as well."""

    kind = "collections"
    neutral = True
    name: str
    path: str

    @property
    def file_name(self) -> str:
        """The last part of the path, which may have been written on another operating system."""
        return PureWindowsPath(self.path).name

    def identifying_texts(self) -> set[str]:
        return {self.name}


class Omission(Record):
    """A file that was handed over, and is not in the case."""

    kind = "omissions"
    neutral = True
    path: str
    """Percent-encoded, since a file's name need not be text."""
    writer: str | None = None
    signature: bool = False
    background: bool = False
    cause: str = ""
    """Why it was passed over. Empty while it waits its turn, and so after an import that was interrupted."""
    harmless: bool = False
    """It cannot hold a scan."""
    acknowledged: bool = False

    @property
    def file(self) -> Path:
        return Path(os.fsdecode(unquote_to_bytes(self.path)))

    @property
    def label(self) -> str:
        return printable(f"{self.file.parent.name}/{self.file.name}")

    @property
    def explanation(self) -> str:
        return self.cause or "The import was interrupted before this file was reached."

    def identifying_texts(self) -> set[str]:
        return {printable(self.file.name), self.writer or ""}


def encoded_path(path: Path) -> str:
    return quote(os.fsencode(path.absolute()), safe="/\\: ")


class ModelNote(Record):
    """The card of a model that gave results here. Its id is the model's SHA-256."""

    kind = "models"
    neutral = True
    name: str
    training_data: str = ""
    terms: str = ""
    limits: tuple[str, ...] = ()
    validation: dict[str, str] = Field(default_factory=dict)
