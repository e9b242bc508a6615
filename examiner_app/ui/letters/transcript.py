"""The Transcript tab, which shows each word above its text so that the examiner can correct it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView

from examiner_app.actions.context import DialogsProtocol
from examiner_app.actions.forms import Form, FormValues, TextField
from examiner_app.case.edits import letter_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.figures.pictures import CROP_PIXELS
from examiner_app.case.findings.letter_charts import corrections_of
from examiner_app.case.records.letters import Correction
from examiner_app.letters.corrections import (
    TranscriptError,
    align_transcript,
    corrected_word_index,
    edges_on_page,
    make_correction,
)
from examiner_app.letters.quality import is_unsure, poorly_read_pages
from examiner_app.letters.search import SearchHit
from examiner_app.letters.transcript import Transcript
from examiner_app.scans.page import Page
from examiner_app.ui.letters.gallery import GalleryHeading, GalleryItem, GalleryPiece, OccurrenceGallery
from examiner_app.ui.letters.letter_boxes import LetterBoxEditor
from examiner_app.ui.letters.transcript_loader import TranscriptLoader
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, ChoiceBox, ElidedLabel, button, column, horizontal_rule, row
from examiner_app.workflow.transcripts import occurrence_of

LEGEND = (
    "Text that the program read is in grey italics, and the examiner's text is in bold. Select a word and type to "
    "correct it."
)
Trigger = QAbstractItemView.EditTrigger


def _reading_notice(transcript: Transcript) -> str:
    """Return why some of a document's words have no text or unreliable text, or "" if it was read well."""
    causes = [cause for page, cause in transcript.unread.items() if _has_unread_words(transcript, page)]
    if pages := [page + 1 for page in poorly_read_pages(transcript) if page not in transcript.unread]:
        several = len({word.page for word in transcript.words}) > 1
        which = f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}" if several else "this page"
        causes.append(f"The program read {which} badly, and many of its words are probably wrong.")
    return " ".join([*dict.fromkeys(causes), "Press Paste a Transcript to supply the text."]) if causes else ""


def _has_unread_words(transcript: Transcript, page: int) -> bool:
    return any(word.page == page and not (word.read or word.corrected) for word in transcript.words)


class TranscriptView(SessionPanel):
    """Shows one document's transcript. The examiner can type over a word, move letter boxes or paste a whole text."""

    example = Signal(object)
    """Emitted with a `SearchExample` when the examiner asks for writing that looks like it."""

    def __init__(self, session: Session, texts: TranscriptLoader, dialogs: DialogsProtocol) -> None:
        super().__init__(session)
        self._texts, self._dialogs = texts, dialogs
        self._page: tuple[tuple[str, int], Page] | None = None
        self._shown: str | None = None
        self._pieces: dict[int, tuple[object, GalleryPiece]] = {}
        self.documents = ChoiceBox("Document", min_characters=8)
        self.paste_button = button("Paste a Transcript…", self.paste)
        self.alike = button("Find Like This", self._search_by_example)
        self.restore = button("Restore Machine Text", self._restore)
        self.on_page = button("Show on Page", self._reveal)
        self.unread, legend, self.boxes = Banner("note"), ElidedLabel(LEGEND, muted=True), LetterBoxEditor()
        self.gallery = OccurrenceGallery(session, "Transcript", zoom=0)
        self.gallery.setEditTriggers(Trigger.AnyKeyPressed | Trigger.DoubleClicked | Trigger.EditKeyPressed)
        self.gallery.setTabKeyNavigation(False)
        controls = row(self.documents, self.paste_button, margins=(12, 8, 12, 4), spacing=6, grow=self.documents)
        word = row(
            self.boxes,
            column(self.alike, self.on_page, self.restore, spacing=4),
            margins=(0, 0, 12, 0),
            grow=self.boxes,
        )
        self.setLayout(
            column(controls, self.unread, row(legend, margins=(12, 0, 12, 4)), self.gallery, horizontal_rule(), word)
        )
        self.documents.activated.connect(lambda: session.show_document(self.documents.currentData()))
        self.gallery.edited.connect(
            lambda piece, text: self._correct(piece.key, text) if text != piece.caption else None
        )
        self.gallery.deleted.connect(lambda piece: self._correct(piece.key, ""))
        self.gallery.moved.connect(self._show_word)
        self.boxes.dragged.connect(self._move_letters)
        texts.changed.connect(self.refresh_if_shown)

    @property
    def document(self) -> str | None:
        """The id of the document whose page is active, or None if no page is open."""
        return self.session.front.document if self.session.front else None

    @property
    def transcript(self) -> Transcript | None:
        """The transcript of the active document, or None if it is not ready."""
        return self._texts.of(self.document) if self.document else None

    @property
    def _word(self) -> int | None:
        index, transcript = item.key if (item := self.gallery.current) else None, self.transcript
        return index if transcript and index is not None and index < len(transcript.words) else None

    def refresh(self) -> None:
        """Show the transcribed words of the active document."""
        session, document, transcript = self.session, self.document, self.transcript
        names = {key: session.visible.full_name(key) for key in self._texts.documents}
        editable = bool(transcript) and session.can_edit(document)
        if not self.inputs_changed(
            (document, transcript, names, editable, self._texts.error, document in self._texts.waiting)
        ):
            return
        self.documents.show_options(names, document)
        self.paste_button.setEnabled(editable)
        self.boxes.editable = editable
        self.unread.say(_reading_notice(transcript) if transcript else "")
        hint = self._texts.error or ("Reading…" if document in self._texts.waiting else "There are no words to read.")
        items = list(self._items(document, transcript, editable)) if document and transcript else []
        same, self._shown = self._shown == document, document
        self.gallery.show_items(items, hint, keep_place=same)

    def _items(self, document: str, transcript: Transcript, editable: bool) -> Iterator[GalleryItem]:
        several = len({word.page for word in transcript.words}) > 1
        for index, word in enumerate(transcript.words):
            before = transcript.words[index - 1] if index else None
            if several and (before is None or before.page != word.page):
                yield GalleryHeading(f"Page {word.page + 1}", large=True)
            elif before and before.line != word.line:
                yield GalleryHeading()
            source, piece = self._pieces.get(index, (None, None))
            if piece is None or word.corrected or source != (document, word, editable, self._texts.transcripts):
                found = occurrence_of(self.session.contents, document, transcript, SearchHit(0, 1, *word.span))
                doubtful = word.read and is_unsure(transcript, index)
                piece = GalleryPiece(found, index, transcript.letters_of(index).text, doubtful, editable)
                self._pieces[index] = (document, word, editable, self._texts.transcripts), piece
            yield piece

    def _show_word(self) -> None:
        document, transcript, index = self.document, self.transcript, self._word
        for each in (self.alike, self.on_page):
            each.setEnabled(index is not None)
        self.restore.setEnabled(self.boxes.editable and bool(self._corrections()))
        if document is None or transcript is None or index is None:
            self.boxes.show_word(None)
            return
        key, viewer = (document, transcript.words[index].page), self.session.viewer
        if self._page and self._page[0] == key:
            self.boxes.show_word(transcript, index, self._page[1])
            return
        self.boxes.show_word(None)
        original = self.session.contents.exhibit_of(document).sha256

        def arrived(page: Page) -> None:
            self._page = key, page
            self._show_word()

        self.session.jobs.look("word", lambda task: viewer.page(document, original, key[1], CROP_PIXELS), arrived)

    def _corrections(self) -> list[Correction]:
        """Return the stored corrections of the current word."""
        transcript, index = self.transcript, self._word
        if transcript is None or index is None or not transcript.words[index].corrected:
            return []
        own = corrections_of(self.session.contents, self.document or "")
        return [each for each in own if corrected_word_index(transcript, each.for_transcript()) == index]

    def _correct(self, index: int | None, text: str, columns: np.ndarray | None = None) -> None:
        if (transcript := self.transcript) is None or index is None or not self.boxes.editable:
            return
        earlier = self._corrections() if index == self._word else []
        try:
            word = make_correction(transcript, index, text, earlier[-1].spaced if earlier else None)
        except TranscriptError as error:
            self.session.error_reported.emit(str(error))
            return
        if columns is not None:
            word = replace(word, edges=edges_on_page(transcript, index, columns))
        action = "Correct word" if columns is None else "Move letter box"
        self.session.edit(letter_edits.correct_words, self.document, [word], action)

    def _move_letters(self, columns: np.ndarray) -> None:
        if isinstance(item := self.gallery.current, GalleryPiece):
            self._correct(item.key, item.caption or "", columns)

    def _restore(self) -> None:
        self.session.edit(letter_edits.restore_words, self.document, self._corrections())

    def _reveal(self) -> None:
        if isinstance(item := self.gallery.current, GalleryPiece):
            self.session.reveal(item.occurrence.place)

    def _search_by_example(self) -> None:
        if (transcript := self.transcript) and (index := self._word) is not None:
            self.example.emit((transcript, *(self.boxes.piece or transcript.words[index].span)))

    def paste(self) -> None:
        """Ask for a text, and align it with the document's words."""
        document, texts = self.document, self._texts.transcripts
        if not (document and texts and self.transcript and self.session.can_edit(document)):
            self.session.error_reported.emit("First choose a document of this case that has been examined.")
            return

        def align(values: FormValues) -> None:
            try:
                words = align_transcript(texts.uncorrected_text(document), values["text"])
            except TranscriptError as error:
                raise CaseError(str(error)) from error
            contents = self.session.case.contents
            self.session.commit(letter_edits.correct_words(contents, document, words, "Paste transcript"))

        note = "Keep the writer's own spelling and capitals. The program matches the text to the words on the page."
        field = TextField("Transcript", hint="The whole text, or one passage", lines=12)
        title = f"Transcript of {self.session.name(document)}"
        self._dialogs.show_form(Form(title, {"text": field}, "Align", note, True), align)
