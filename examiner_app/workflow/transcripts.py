"""Recognises the text of a case's documents once, stores it in the case, and caches it with any corrections."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from examiner_app.case.errors import CaseError, DamagedOutputError
from examiner_app.case.findings.letter_charts import corrections_of
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import WordPlace
from examiner_app.case.records.contents import Contents
from examiner_app.case.records.letters import Correction, Occurrence
from examiner_app.case.records.results import ModelOutput
from examiner_app.case.verify import Checkpoint
from examiner_app.engine.line_image import LINE_WRITING_SIZE
from examiner_app.engine.recognizer import TextRecognizer
from examiner_app.layout.geometry import transform_scale
from examiner_app.letters.corrections import apply_corrections
from examiner_app.letters.search import SearchHit, TranscriptIndex
from examiner_app.letters.transcript import Transcript
from examiner_app.letters.transcription import transcribe
from examiner_app.provenance import transcript_key
from examiner_app.text import counted


class TranscriptCache:
    """A thread-safe cache of transcripts. A document that has not been examined has no transcript."""

    def __init__(self, holdings: Holdings, reader: TextRecognizer) -> None:
        self.holdings, self.reader = holdings, reader
        self._reading = threading.Lock()
        self._machine: dict[str, tuple[ModelOutput, Transcript]] = {}
        self._corrected: dict[str, tuple[Transcript, list[Correction], Transcript]] = {}
        self._unstored: dict[str, ModelOutput] = {}
        self._searcher: tuple[list[Transcript], TranscriptIndex] | None = None

    def at_hand(self, contents: Contents, document: str) -> Transcript | None:
        """Return a document's corrected transcript if it is cached, without running the model or reading the disk."""
        source, machine = self._machine.get(document, (None, None))
        if machine is None or document not in contents.documents or source != contents.model_output(document):
            return None
        corrections, kept = corrections_of(contents, document), self._corrected.get(document)
        if kept is None or kept[:2] != (machine, corrections):
            kept = machine, corrections, apply_corrections(machine, [each.for_transcript() for each in corrections])
            self._corrected[document] = kept
        return kept[2]

    def uncorrected_text(self, document: str) -> Transcript:
        """Return the uncorrected transcript of a document that is in the cache."""
        return self._machine[document][1]

    def waiting(self, contents: Contents, documents: Sequence[str]) -> list[str]:
        """Return the documents that have words to recognise and no current transcript in the cache."""
        readings = ((key, contents.model_output(key)) for key in documents if key in contents.documents)
        return [key for key, each in readings if each and each.words and self._machine.get(key, (None,))[0] != each]

    def of(self, contents: Contents, document: str, checkpoint: Checkpoint = lambda: None) -> Transcript | None:
        """Return a document's corrected transcript, loading or recognising it first if necessary."""
        with self._reading:
            checkpoint()
            if self.waiting(contents, [document]) and (source := contents.model_output(document)):
                self._machine[document] = source, self._read(contents, source, checkpoint)
        return self.at_hand(contents, document)

    def searcher(self, transcripts: list[Transcript]) -> TranscriptIndex:
        """Return a search index over these transcripts, reusing the last one if they are unchanged."""
        if (kept := self._searcher) is None or kept[0] != transcripts:
            kept = self._searcher = transcripts, TranscriptIndex(transcripts)
        return kept[1]

    def _read(self, contents: Contents, source: ModelOutput, checkpoint: Checkpoint) -> Transcript:
        reading = source.changed(job="text", model=self.reader.sha256, method=transcript_key(source.layout_method))
        reading = reading.changed(layout_method="", amount=0, device=self.reader.runtime.device.name)
        self._unstored.pop(source.document, None)
        if stored := self.holdings.snapshot().contents.model_outputs.get(reading.key):
            with suppress(DamagedOutputError):
                if data := self.holdings.output(stored):
                    return Transcript.from_bytes(data)
        described = self.holdings.description(source)
        pages = zip(described.pages, described.crops, strict=True) if described else ()
        transcript = transcribe(self.reader, pages, checkpoint)
        self._unstored[source.document] = reading
        return transcript

    @property
    def to_store(self) -> list[str]:
        """The ids of the documents whose new transcripts should now be saved in the case file.

        The list is empty until the case changes for another reason, so that viewing a case never alters its file.
        """
        case = self.holdings.case
        return [] if case.read_only or case.contents is case.opened.contents else list(self._unstored)

    def store(self, document: str) -> None:
        """Save a newly recognised transcript in the case."""
        with self._reading:
            if (reading := self._unstored.pop(document, None)) is None:
                return
            case, transcript = self.holdings.case, self.uncorrected_text(document)
        data, read = transcript.to_bytes(), counted(sum(word.read for word in transcript.words), "word")
        # The document may have been edited or removed meanwhile, and a full disk must not keep the text from use.
        with case.storage.mutex, suppress(CaseError):
            if (own := case.contents.documents.get(document)) and own.revision == reading.revision:
                summary = f"{case.contents.name(document)}: {read}, reader {self.reader.sha256[:12]}"
                case.store_model_output(reading, None, data, summary)


def occurrence_of(contents: Contents, document: str, transcript: Transcript, hit: SearchHit) -> Occurrence:
    """Convert a text match in a document's transcript into an entry for a letter chart.

    The entry records where the matched writing is on the page, and its size and slant.
    """
    words = transcript.words_between(hit.left, hit.right)
    place = WordPlace(
        document=document,
        original=contents.exhibit_of(document).sha256,
        page=transcript.words[words[0]].page,
        box=transcript.box_of(hit.left, hit.right),
        quad=transcript.quad_of(hit.left, hit.right).round(1).tolist(),
    )
    size = round(LINE_WRITING_SIZE * transform_scale(transcript.to_page[words[0]]), 1)
    shear, given = round(transcript.shear_of(words[0]), 2), all(transcript.words[each].corrected for each in words)
    line, word = transcript.position_of(words[0])
    return Occurrence(place=place, size=size, shear=shear, corrected=given, line=line, word=word)
