"""The Letter Chart tab, in which the examiner checks and approves a comparison of two writings, letter by letter."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from examiner_app.actions.context import DialogsProtocol
from examiner_app.actions.forms import Form, FormValues, TextField
from examiner_app.actions.visible import HIDDEN_TEXT
from examiner_app.case.edits import letter_edits
from examiner_app.case.findings import letter_charts as charts
from examiner_app.case.records.letters import LetterChart, LetterRow, Occurrence
from examiner_app.letters.quality import poorly_read_pages
from examiner_app.letters.search import SearchError, validate_query
from examiner_app.text import counted
from examiner_app.ui.letters.chart_jobs import ChartJob, ChartJobs
from examiner_app.ui.letters.gallery import GalleryHeading, GalleryItem, GalleryPiece, OccurrenceGallery
from examiner_app.ui.letters.transcript_loader import TranscriptLoader
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, ChoiceBox, IconButton, button, column, label, row
from examiner_app.workflow.letter_chart import ChartMaker

HINT = (
    "Press Fill the Chart to list the words and letter groups that the two writings share, with all their "
    "occurrences. The program chooses them by how often they occur, never by how alike they look."
)
NO_COUNTERPART = "A letter chart needs questioned handwriting, and a known writer or a second questioned document."
FINDING_COLOURS = {True: "accent", False: "caution", None: "muted"}
"""The theme colour of a row's finding, by whether it is within the writer's range."""
MAX_NAMED = 3
"""The most documents that the notice about badly read writing names."""


class LetterChartView(SessionPanel):
    """Shows a letter chart, which compares images of the same letters from questioned and known writing in rows.

    The examiner can fill the chart, strike out images that show the wrong letters, and approve and annotate rows.
    """

    transcript_wanted = Signal(str)
    """Emitted with a document's id when the examiner offers to supply its text."""

    def __init__(self, session: Session, texts: TranscriptLoader, dialogs: DialogsProtocol) -> None:
        super().__init__(session)
        self._texts, self._dialogs, self._jobs = texts, dialogs, ChartJobs(session, texts)
        self._other_document: tuple[object, str] | None = None
        """The questioned document that was chosen in place of a writer, after the selection that it was chosen for."""
        self.writer = ChoiceBox("Compare with", min_characters=8)
        self.fill_button = button("Fill the Chart", self.fill)
        self.approve = button(
            "Approve Row", self._approve, primary=True, tip="Confirm that every picture shows these letters (Space)."
        )
        self.strike = button(
            "Strike Out",
            lambda: self._toggle(self.gallery.current),
            tip=(
                "If a picture shows the wrong letters, press Del to remove it. Press Del again to restore it. The "
                "report says how many were left out."
            ),
        )
        self.note = button("Note…", self._annotate)
        self.remove = IconButton("delete", "Remove this chart", self._remove)
        self.held_back = QCheckBox("Show doubtful pictures")
        self.paste = button("Paste a Transcript…", lambda: self.transcript_wanted.emit(self._badly_read()[0]))
        self.stale, self.poor = Banner("caution"), Banner("caution", "", self.paste)
        self.summary, self.gallery = label(wrap=True), OccurrenceGallery(session, "Letter chart")
        buttons = self.fill_button, self.approve, self.strike, self.note, self.remove
        controls = row(self.writer, *buttons, margins=(12, 8, 12, 4), spacing=6, grow=self.writer)
        status = row(self.summary, self.held_back, margins=(12, 2, 12, 2), grow=self.summary)
        self.setLayout(column(controls, self.stale, self.poor, status, self.gallery))
        self.writer.activated.connect(lambda: self.choose(self.writer.currentData()))
        self.held_back.toggled.connect(lambda: self.refresh())
        self.gallery.opened.connect(lambda piece: session.reveal(piece.occurrence.place))
        self.gallery.doubleClicked.connect(self._double_clicked)
        self.gallery.deleted.connect(self._toggle)
        self.gallery.confirmed.connect(self._approve_when_seen)
        self.gallery.moved.connect(self._update_buttons)
        texts.changed.connect(self.refresh_if_shown)

    @property
    def counterparts(self) -> list[str]:
        """The ids of the writers, and then of the other questioned documents, that the document can be charted with.

        A writer or document that already has a chart stays listed, so that the chart can still be removed.
        """
        contents, document = self.session.contents, self.session.questioned
        others = (each.id for each in contents.questioned if each.id != document)
        charted = (each.counterpart for each in contents.letter_charts.values() if each.document == document)
        return list(dict.fromkeys([*self._texts.writers, *others, *charted]))

    @property
    def chosen(self) -> str | None:
        """The id of the writer or second questioned document whose chart is shown.

        It is the document that the examiner chose, or the selected candidate, or the first that has a chart.
        """
        session, listed = self.session, self.counterparts
        selection, other = self._other_document or (None, None)
        wanted = [other] * (selection == self._selection) + [session.focus.candidate]
        charted = [key for key in listed if charts.chart_of(session.contents, session.questioned, key)]
        return next((key for key in (*wanted, *charted, *listed) if key in listed), None)

    @property
    def chart(self) -> LetterChart | None:
        """The chart of the current questioned document and the chosen counterpart, if one has been made."""
        return charts.chart_of(self.session.contents, self.session.questioned, self.chosen)

    @property
    def _selection(self) -> object:
        return self.session.questioned, self.session.focus.candidate

    @property
    def _can_fill(self) -> bool:
        session = self.session
        return bool(self.chosen and session.can_edit() and session.questioned in self._texts.documents)

    @property
    def _current_row(self) -> LetterRow | None:
        return self.session.contents.letter_rows.get(item.key) if (item := self.gallery.current) else None

    def choose(self, key: str) -> None:
        """Show the chart against the writer, or the second questioned document, that has this id."""
        is_writer = key in self.session.contents.writers
        self._other_document = None if is_writer else (self._selection, key)
        self.session.look_at(**{"chosen": key} if is_writer else {})

    def _documents(self) -> list[str]:
        """Return the ids of the documents on both sides of the chart."""
        contents, document, chosen = self.session.contents, self.session.questioned, self.chosen
        return [document, *charts.compared_documents(contents, document, chosen)] if document and chosen else []

    def _badly_read(self) -> list[str]:
        """Return the ids of the chart's documents that need a transcript, and can be given one."""
        read = ((key, self._texts.of(key)) for key in self._documents() if self.session.can_edit(key))
        return [key for key, transcript in read if transcript and poorly_read_pages(transcript)]

    def refresh(self) -> None:
        """Show the current chart, and say if it is out of date or if its writing needs a transcript."""
        session, chart, chosen, can_fill = self.session, self.chart, self.chosen, self._can_fill
        rows = charts.rows_of(session.contents, chart) if chart else []
        names = {key: self._counterpart_name(key) for key in self.counterparts}
        self.stale.say(charts.LETTER_CHART_OUT_OF_DATE if chart and not session.visible.chart_is_current(chart) else "")
        self.poor.say(self._request_for_transcript())
        self.fill_button.setEnabled(can_fill)
        self.fill_button.setText("Fill Again" if chart else "Fill the Chart")
        read, with_held = list(map(self._texts.of, self._documents())), self.held_back.isChecked()
        if self.inputs_changed((chart, rows, names, chosen, session.contents.exhibits, can_fill, read, with_held)):
            self.writer.show_options(names, chosen)
            self.summary.setText(self._summary(chart, rows) if chart else "")
            for each in (self.summary, self.held_back, self.approve):
                each.setVisible(bool(chart))
            self._show_rows(chart, rows)
        self._update_buttons()

    def _counterpart_name(self, key: str) -> str:
        name = self.session.name(key)
        return f"Questioned: {name}" if key in self.session.contents.documents else name

    def _request_for_transcript(self) -> str:
        if not (poor := self._badly_read()):
            return ""
        names = ", ".join(map(self.session.visible.full_name, poor[:MAX_NAMED]))
        names += f" and {counted(len(poor) - MAX_NAMED, 'other document')}" if len(poor) > MAX_NAMED else ""
        return f"The program read {names} badly, so the chart will miss many letters. Please supply the text."

    def _summary(self, chart: LetterChart, rows: list[LetterRow]) -> str:
        lines = []
        if waiting := len(charts.awaiting_approval(rows)):
            lines.append(
                f"{counted(waiting, 'row')} to check. The program compares and prints only the rows that you have "
                "approved."
            )
        if chart.writer and any(each.approved for each in rows):
            found = [f"{name}: {', '.join(map(charts.title, own)) or 'none'}." for name, own in charts.summary(rows)]
            lines.append(
                self.session.visible.unless_concealed(
                    " ".join(found), "The program's findings are hidden in blind mode."
                )
            )
        # The oldest charts, which have no `quality`, listed characters that the recognizer had merely misread.
        if chart.lacking and chart.quality and self.session.visible.chart_is_current(chart):
            other = "the other document" if chart.other_document else "the exemplars"
            caveat = "" if charts.is_fully_typed(chart) else " The program can misread, so check this on the pages."
            lines.append(f"Characters not found in {other}: {' '.join(chart.lacking)}.{caveat}")
        return "\n".join([*lines, *(() if charts.is_fully_typed(chart) else chart.unread)])

    def _show_rows(self, chart: LetterChart | None, rows: list[LetterRow]) -> None:
        """List the rows. The cursor stays in its row or, in a chart that was not on show, starts at the first."""
        sides = [each.questioned for each in rows] + [each.known for each in rows]
        labels = charts.source_labels(self.session.contents, (each for side in sides for each in side.occurrences))
        items = [item for each in rows if chart for item in self._items(chart, each, labels)]
        same, before = bool(rows and self.gallery.items) and self.gallery.items[0].key == rows[0].id, self._current_row
        self.gallery.show_items(items, HINT if self._can_fill else NO_COUNTERPART, keep_place=same)
        now = self._current_row
        if same and before and (now is None or now.id != before.id):
            self._go_to_row(before)
        elif rows and not same:
            self._go_to_row([*charts.awaiting_approval(rows), *rows][0])

    def _go_to_row(self, wanted: LetterRow) -> None:
        self.gallery.bring_to_top(next((at for at, e in enumerate(self.gallery.items) if e.key == wanted.id), 0))

    def _items(self, chart: LetterChart, each: LetterRow, labels: dict[tuple[str, int], str]) -> Iterator[GalleryItem]:
        finding = self.session.visible.unless_concealed(charts.finding_text(each), "") if chart.writer else ""
        states = ["Approved", finding] if each.approved else ["Not approved"] * (not each.left_out)
        detail = ". ".join(filter(None, [*states, "Left out of the report" * each.left_out]))
        advice = f"Press Del on any picture that does not show “{each.text}”. Then press Space to approve the row."
        remark = charts.commonness_text(each) if each.approved or each.left_out else advice
        remark = " ".join(filter(None, (each.note and f"Note: {each.note}", remark)))
        yield GalleryHeading(charts.title(each), detail, FINDING_COLOURS[each.finding], True, remark, each.id)
        documents = chart.document, chart.other_document
        names = map(self.session.name, documents) if chart.other_document else ("Questioned", "Known")
        for name, side in () if each.left_out else zip(names, (each.questioned, each.known), strict=True):
            yield GalleryHeading(name, charts.count_text(side), "muted")
            for found in (one for one in side.occurrences if self.held_back.isChecked() or not one.held_back):
                source = f"({labels[found.place.document, found.place.page]}) · {self._word_of(found)}"
                why = f"Held back. {charts.DOUBTS[found.doubt]}" if found.doubt and found.held_back else ""
                yield GalleryPiece(found, each.id, source, doubtful=found.held_back, remark=why)

    def _word_of(self, found: Occurrence) -> str:
        """Return the present text of the word that a cut comes from.

        The chart does not store this text, so it cannot show a word that has since been masked.
        """
        transcript = self._texts.of(found.place.document)
        index = transcript.word_at(found.place.page, found.place.box) if transcript else None
        return transcript.letters_of(index).text if transcript and index is not None else "…"

    def _update_buttons(self) -> None:
        item, editable, known = self.gallery.current, self.session.can_edit(), self._current_row
        if isinstance(item, GalleryPiece):
            found = item.occurrence
            self.strike.setText("Strike Out" if found.is_shown else "Accept Picture" if found.held_back else "Restore")
        else:
            self.strike.setText("Restore" if known and known.left_out else "Leave Row Out")
        self.strike.setEnabled(editable and known is not None)
        self.approve.setEnabled(editable and known is not None and not (known.approved or known.left_out))
        self.note.setEnabled(editable and known is not None and known.note != HIDDEN_TEXT)
        self.remove.setEnabled(editable and self.chart is not None)

    def fill(self) -> None:
        """Choose the chart's rows and find their occurrences, in the background."""
        self.gallery.setFocus()
        self._rebuild_chart(ChartMaker.filled, "Fill letter chart", lambda rows: counted(len(rows), "row"))

    def add_row(self, text: str, whole_word: bool) -> None:
        """Add a row for letters or a whole word that the examiner chose."""
        try:
            text = validate_query(text)
        except SearchError as error:
            self.session.error_reported.emit(str(error))
            return
        self._rebuild_chart(
            lambda maker: maker.with_row(text, whole_word), "Add row", lambda rows: charts.title(rows[-1])
        )

    def _approve_when_seen(self) -> None:
        """Approve the current row or, if it continues below the view, first show the rest of it."""
        if known := self._current_row:
            last = max(at for at, item in enumerate(self.gallery.items) if item.key == known.id)
            if not (self.approve.isEnabled() and self.gallery.scroll_towards(last)):
                self._approve()

    def _approve(self) -> None:
        """Approve the current row if it awaits approval, and move on to the next row that does."""
        if not ((known := self._current_row) and (chart := self.chart)):
            return
        if self.approve.isEnabled():
            what = f"{charts.title(known)}, with {counted(len(known.questioned.shown + known.known.shown), 'cut')}"
            self._rebuild_chart(lambda maker: maker.with_approval(known.id), "Approve row", lambda rows: what)
        rows = charts.rows_of(self.session.contents, chart)
        if following := charts.awaiting_approval(rows[rows.index(known) + 1 :]):
            self._go_to_row(following[0])
        self.gallery.setFocus()

    def _toggle(self, item: GalleryItem | None) -> None:
        if item is None or item.key not in self.session.contents.letter_rows or not self.session.can_edit():
            return
        if isinstance(item, GalleryHeading):
            self.session.edit(letter_edits.toggle_row, item.key)
            return
        found, text = item.occurrence, self.session.contents.letter_rows[item.key].text
        place, shown = found.place, not found.is_shown
        what = f"{text} on page {place.page + 1} of {self.session.unredacted.name(place.document)}, at {place.box[:2]}"
        action = (
            "Accept doubtful letters" if found.held_back else "Bring back letters" if shown else "Strike out letters"
        )
        self._rebuild_chart(lambda maker: maker.with_cut(item.key, place, shown=shown), action, lambda rows: what)

    def _rebuild_chart(
        self, rows_of: Callable[[ChartMaker], list[LetterRow]], action: str, what: Callable[[list[LetterRow]], str]
    ) -> None:
        document, counterpart = self.session.questioned, self.chosen
        if self._can_fill and document and counterpart:
            self._jobs.add(ChartJob(document, counterpart, rows_of, action, what))

    def _double_clicked(self) -> None:
        if isinstance(item := self.gallery.current, GalleryPiece):
            self.session.reveal(item.occurrence.place)
        else:
            self._annotate()

    def _annotate(self) -> None:
        if (known := self._current_row) and self.note.isEnabled():
            form = Form(f"Note on {charts.title(known)}", {"note": TextField("What do you see?", known.note, lines=4)})

            def save(values: FormValues) -> bool:
                contents = self.session.case.contents
                return self.session.commit(letter_edits.annotate_row(contents, known.id, values["note"]))

            self._dialogs.show_form(form, save)

    def _remove(self) -> None:
        if chart := self.chart:
            self.session.edit(letter_edits.remove_chart, chart.id)
