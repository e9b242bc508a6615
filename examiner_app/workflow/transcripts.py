"""Recognises the text of a case's documents once, stores it in the case, and caches it with any corrections."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from examiner_app.case.contents import Contents
from examiner_app.case.errors import CaseError, DamagedReading
from examiner_app.case.holdings import Holdings
from examiner_app.case.letter_charts import corrections_of
from examiner_app.case.letter_records import Correction, Occurrence
from examiner_app.case.records import Place
from examiner_app.case.results import Reading
from examiner_app.case.verify import Checkpoint
from examiner_app.engine.line_image import LINE_SIZE
from examiner_app.engine.reader import Reader
from examiner_app.layout.geometry import scale_of
from examiner_app.letters.corrections import corrected
from examiner_app.letters.read import transcribe
from examiner_app.letters.search import Hit, Searcher
from examiner_app.letters.transcript import Transcript
from examiner_app.provenance import text_method
from examiner_app.text import counted


class Transcripts:
    """A thread-safe cache of transcripts. A document that has not been examined has no transcript."""

    def __init__(self, holdings: Holdings, reader: Reader) -> None:
        self.holdings, self.reader = holdings, reader
        self._reading = threading.Lock()
        self._machine: dict[str, tuple[Reading, Transcript]] = {}
        self._corrected: dict[str, tuple[Transcript, list[Correction], Transcript]] = {}
        self._unstored: dict[str, Reading] = {}
        self._searcher: tuple[list[Transcript], Searcher] | None = None

    def at_hand(self, contents: Contents, document: str) -> Transcript | None:
        """Return a document's corrected transcript if it is cached, without running the model or reading the disk."""
        source, machine = self._machine.get(document, (None, None))
        if machine is None or document not in contents.documents or source != contents.reading(document):
            return None
        corrections, kept = corrections_of(contents, document), self._corrected.get(document)
        if kept is None or kept[:2] != (machine, corrections):
            kept = machine, corrections, corrected(machine, [each.for_transcript() for each in corrections])
            self._corrected[document] = kept
        return kept[2]

    def machine_text(self, document: str) -> Transcript:
        """Return the uncorrected transcript of a document that is in the cache."""
        return self._machine[document][1]

    def waiting(self, contents: Contents, documents: Sequence[str]) -> list[str]:
        """Return the documents that have words to recognise and no current transcript in the cache."""
        readings = ((key, contents.reading(key)) for key in documents if key in contents.documents)
        return [key for key, each in readings if each and each.words and self._machine.get(key, (None,))[0] != each]

    def of(self, contents: Contents, document: str, checkpoint: Checkpoint = lambda: None) -> Transcript | None:
        """Return a document's corrected transcript, loading or recognising it first if necessary."""
        with self._reading:
            checkpoint()
            if self.waiting(contents, [document]) and (source := contents.reading(document)):
                self._machine[document] = source, self._read(contents, source, checkpoint)
        return self.at_hand(contents, document)

    def searcher(self, transcripts: list[Transcript]) -> Searcher:
        """Return a search index over these transcripts, reusing the last one if they are unchanged."""
        if (kept := self._searcher) is None or kept[0] != transcripts:
            kept = self._searcher = transcripts, Searcher(transcripts)
        return kept[1]

    def _read(self, contents: Contents, source: Reading, checkpoint: Checkpoint) -> Transcript:
        reading = source.changed(job="text", model=self.reader.sha256, method=text_method(source.layout_method))
        reading = reading.changed(layout_method="", amount=0, device=self.reader.runtime.device.name)
        self._unstored.pop(source.document, None)
        if stored := self.holdings.snapshot().contents.readings.get(reading.key):
            with suppress(DamagedReading):
                if data := self.holdings.output(stored):
                    return Transcript.from_bytes(data)
        described = self.holdings.description(source)
        pages = zip(described.pages, described.crops, strict=True) if described else ()
        transcript = transcribe(self.reader, pages, checkpoint)
        self._unstored[source.document] = reading
        return transcript

    @property
    def to_store(self) -> list[str]:
        """The documents whose transcripts should now be saved.

        The list is empty until the case changes for another reason, so that viewing a case never alters its file.
        """
        case = self.holdings.case
        return [] if case.read_only or case.contents is case.opened.contents else list(self._unstored)

    def store(self, document: str) -> None:
        """Save a newly recognised transcript in the case."""
        with self._reading:
            if (reading := self._unstored.pop(document, None)) is None:
                return
            case, transcript = self.holdings.case, self.machine_text(document)
        data, read = transcript.to_bytes(), counted(sum(word.read for word in transcript.words), "word")
        # The document may have been edited or removed meanwhile, and a full disk must not keep the text from use.
        with case.storage.mutex, suppress(CaseError):
            if (own := case.contents.documents.get(document)) and own.revision == reading.revision:
                summary = f"{case.contents.name(document)}: {read}, reader {self.reader.sha256[:12]}"
                case.store_reading(reading, None, data, summary)


def occurrence_of(contents: Contents, document: str, transcript: Transcript, hit: Hit) -> Occurrence:
    """Convert a search hit to an occurrence, with its place on the page, its size and its slant."""
    words = transcript.words_between(hit.left, hit.right)
    place = Place(
        document=document,
        original=contents.exhibit_of(document).sha256,
        page=transcript.words[words[0]].page,
        box=transcript.box_of(hit.left, hit.right),
        quad=transcript.quad_of(hit.left, hit.right).round(1).tolist(),
    )
    size = round(LINE_SIZE * scale_of(transcript.to_page[words[0]]), 1)
    shear, given = round(transcript.shear_of(words[0]), 2), all(transcript.words[each].corrected for each in words)
    return Occurrence(place=place, size=size, shear=shear, corrected=given)
