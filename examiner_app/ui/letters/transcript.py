"""A document's words above their text, which the examiner corrects in place or pastes whole."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QComboBox

from examiner_app.actions.context import Dialogs
from examiner_app.actions.forms import Form, Text, Values
from examiner_app.case import letter_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.letter_charts import corrections_of
from examiner_app.case.letter_records import Correction
from examiner_app.case.pictures import CROP_PIXELS
from examiner_app.letters.corrections import TranscriptError, aligned, edges_on_page, index_of, word_text
from examiner_app.letters.search import LIKELY, Hit
from examiner_app.letters.transcript import Transcript
from examiner_app.scans.page import Page
from examiner_app.ui.letters.gallery import Gallery, Heading, Item, Piece
from examiner_app.ui.letters.letter_boxes import LetterBoxes
from examiner_app.ui.letters.texts import Texts
from examiner_app.ui.panel import Panel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, Elided, button, column, named, row, rule
from examiner_app.workflow.transcripts import occurrence_of

LEGEND = "Grey italics are machine text, and bold is the examiner's. Type on a word to correct it."
Trigger = QAbstractItemView.EditTrigger


class TranscriptView(Panel):
    example = Signal(object)
    """The examiner wants writing like this piece."""

    def __init__(self, session: Session, texts: Texts, dialogs: Dialogs) -> None:
        super().__init__(session)
        self._texts, self._dialogs = texts, dialogs
        self._page: tuple[tuple[str, int], Page] | None = None
        self._shown: str | None = None
        self._pieces: dict[int, tuple[object, Piece]] = {}
        self.documents = named(QComboBox(minimumContentsLength=8), "Document")
        self.documents.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.paste_button = button("Paste a Transcript…", self.paste)
        self.alike, self.restore = button("Find Like This", self._find_like), button("Reader's Text", self._restore)
        self.on_page = button("Show on Page", self._reveal)
        self.unread, legend, self.boxes = Banner("note"), Elided(muted=True), LetterBoxes()
        legend.show_text(LEGEND)
        self.gallery = Gallery(session, "Transcript", zoom=0)
        self.gallery.setEditTriggers(Trigger.AnyKeyPressed | Trigger.DoubleClicked | Trigger.EditKeyPressed)
        self.gallery.setTabKeyNavigation(False)
        controls = row(self.documents, self.paste_button, margins=(12, 8, 12, 4), spacing=6)
        controls.setStretch(0, 1)
        word = row(self.boxes, column(self.alike, self.on_page, self.restore, spacing=4), margins=(0, 0, 12, 0))
        word.setStretch(0, 1)
        self.setLayout(column(controls, self.unread, row(legend, margins=(12, 0, 12, 4)), self.gallery, rule(), word))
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
        return self.session.front.document if self.session.front else None

    @property
    def transcript(self) -> Transcript | None:
        return self._texts.of(self.document) if self.document else None

    @property
    def _word(self) -> int | None:
        return item.key if (item := self.gallery.current) and self.transcript else None

    def refresh(self) -> None:
        session, document, transcript = self.session, self.document, self.transcript
        names = {key: session.full_name(key) for key in self._texts.documents}
        editable = bool(transcript) and session.can_edit(document)
        if not self.is_new((document, transcript, names, editable, self._texts.error, document in self._texts.waiting)):
            return
        self.documents.clear()
        for key, name in names.items():
            self.documents.addItem(name, key)
        self.documents.setCurrentIndex(self.documents.findData(document))
        self.paste_button.setEnabled(editable)
        self.boxes.editable = editable
        self.unread.say(" ".join(dict.fromkeys(transcript.unread.values())) if transcript else "")
        hint = self._texts.error or ("Reading…" if document in self._texts.waiting else "There are no words to read.")
        items = list(self._items(document, transcript, editable)) if document and transcript else []
        same, self._shown = self._shown == document, document
        self.gallery.show_items(items, hint, keep_place=same)

    def _items(self, document: str, transcript: Transcript, editable: bool) -> Iterator[Item]:
        several = len({word.page for word in transcript.words}) > 1
        for index, word in enumerate(transcript.words):
            before = transcript.words[index - 1] if index else None
            if several and (before is None or before.page != word.page):
                yield Heading(f"Page {word.page + 1}", large=True)
            elif before and before.line != word.line:
                yield Heading()
            source, piece = self._pieces.get(index, (None, None))
            if piece is None or word.corrected or source != (document, word, editable, self._texts.transcripts):
                found = occurrence_of(self.session.contents, document, transcript, Hit(0, 1, *word.span))
                doubtful = word.read and not word.corrected and transcript.confidence(index) < LIKELY
                piece = Piece(found, index, transcript.letters_of(index).text, doubtful, editable)
                self._pieces[index] = (document, word, editable, self._texts.transcripts), piece
            yield piece

    def _show_word(self) -> None:
        document, transcript, index = self.document, self.transcript, self._word
        for each in (self.alike, self.on_page):
            each.setEnabled(index is not None)
        self.restore.setEnabled(self.boxes.editable and bool(self._corrections()))
        if document is None or transcript is None or index is None or index >= len(transcript.words):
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
        """Of the word in hand."""
        transcript, index = self.transcript, self._word
        if (
            transcript is None
            or index is None
            or index >= len(transcript.words)
            or not transcript.words[index].corrected
        ):
            return []
        own = corrections_of(self.session.contents, self.document or "")
        return [each for each in own if index_of(transcript, each.for_transcript()) == index]

    def _correct(self, index: int | None, text: str, columns: np.ndarray | None = None) -> None:
        if (transcript := self.transcript) is None or index is None or not self.boxes.editable:
            return
        earlier = self._corrections() if index == self._word else []
        try:
            word = word_text(transcript, index, text, earlier[-1].spaced if earlier else None)
        except TranscriptError as error:
            self.session.complained.emit(str(error))
            return
        if columns is not None:
            word = replace(word, edges=edges_on_page(transcript, index, columns))
        action = "Correct word" if columns is None else "Move letter box"
        self.session.edit(letter_edits.correct_words, self.document, [word], action)

    def _move_letters(self, columns: np.ndarray) -> None:
        if isinstance(item := self.gallery.current, Piece):
            self._correct(item.key, item.caption or "", columns)

    def _restore(self) -> None:
        self.session.edit(letter_edits.restore_words, self.document, self._corrections())

    def _reveal(self) -> None:
        if isinstance(item := self.gallery.current, Piece):
            self.session.reveal(item.occurrence.place)

    def _find_like(self) -> None:
        if (transcript := self.transcript) and (index := self._word) is not None:
            self.example.emit((transcript, *(self.boxes.piece or transcript.words[index].span)))

    def paste(self) -> None:
        document, texts = self.document, self._texts.transcripts
        if not (document and texts and self.transcript and self.session.can_edit(document)):
            self.session.complained.emit("Choose one of this case's documents, once its words have been found.")
            return

        def align(values: Values) -> None:
            try:
                words = aligned(texts.machine_text(document), values["text"])
            except TranscriptError as error:
                raise CaseError(str(error)) from error
            self.session.commit(
                letter_edits.correct_words(self.session.case.contents, document, words, "Paste transcript")
            )

        note = "Keep the writer's own spelling and capitals. The text is shared out among the words."
        field = Text("Transcript", hint="The whole text, or one passage", lines=12)
        self._dialogs.fill_in(
            Form(f"Transcript of {self.session.name(document)}", {"text": field}, "Align", note, True), align
        )
