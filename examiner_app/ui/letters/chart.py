"""The Letter Chart tab, which compares the current questioned document with one writer, letter by letter."""

from collections.abc import Callable, Iterator

from examiner_app.actions.context import DialogsProtocol
from examiner_app.actions.forms import Form, FormValues, TextField
from examiner_app.actions.visible import HIDDEN_TEXT
from examiner_app.case.edits import letter_edits
from examiner_app.case.errors import CaseError
from examiner_app.case.findings import letter_charts as charts
from examiner_app.case.records.contents import Change, is_collection_id
from examiner_app.case.records.letters import LetterChart, LetterRow
from examiner_app.letters.search import SearchError, validate_query
from examiner_app.text import counted
from examiner_app.ui.letters.gallery import GalleryHeading, GalleryItem, GalleryPiece, OccurrenceGallery
from examiner_app.ui.letters.transcript_loader import TranscriptLoader
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import Banner, ChoiceBox, IconButton, button, column, label, row
from examiner_app.workflow.letter_chart import ChartMaker
from examiner_app.workflow.task import Task

HINT = (
    "Press Fill the Chart to list the words and letter groups that the questioned document shares with this writer, "
    "with all their occurrences. The program chooses them by how often they occur, never by how alike they look."
)
FINDING_COLOURS = {True: "accent", False: "caution", None: "muted"}
"""The theme colour of a row's finding, by whether it is within the writer's range."""


class LetterChartView(SessionPanel):
    """Shows a letter chart, and lets the examiner fill it, strike out badly segmented letters and annotate rows."""

    def __init__(self, session: Session, texts: TranscriptLoader, dialogs: DialogsProtocol) -> None:
        super().__init__(session)
        self._texts, self._dialogs = texts, dialogs
        self.writer = ChoiceBox("Writer", min_characters=8)
        self.fill_button = button("Fill the Chart", self.fill, primary=True)
        self.strike = button("Strike Out", lambda: self._strike(self.gallery.current))
        self.note = button("Note…", self._annotate)
        self.remove = IconButton("delete", "Remove this chart", self._remove)
        self.stale, self.summary = Banner("caution"), label(wrap=True)
        self.gallery = OccurrenceGallery(session, "Letter chart")
        buttons = self.fill_button, self.strike, self.note, self.remove
        controls = row(self.writer, *buttons, margins=(12, 8, 12, 4), spacing=6, grow=self.writer)
        self.setLayout(column(controls, self.stale, row(self.summary, margins=(12, 2, 12, 2)), self.gallery))
        self.writer.activated.connect(lambda: session.look_at(chosen=self.writer.currentData()))
        self.gallery.opened.connect(lambda piece: session.reveal(piece.occurrence.place))
        self.gallery.doubleClicked.connect(self._double_clicked)
        self.gallery.deleted.connect(self._strike)
        self.gallery.moved.connect(self._update_buttons)

    @property
    def chosen(self) -> str | None:
        """The id of the writer whose chart is shown.

        It is the selected candidate, or else the first writer who has a chart, or else the first writer.
        """
        session, writers = self.session, self._texts.writers
        charted = (key for key in writers if charts.chart_of(session.contents, session.questioned, key))
        candidate = session.focus.candidate
        return candidate if candidate in writers else next(charted, next(iter(writers), None))

    @property
    def chart(self) -> LetterChart | None:
        """The chart of the current questioned document and the chosen writer, if one has been made."""
        return charts.chart_of(self.session.contents, self.session.questioned, self.chosen)

    @property
    def _can_fill(self) -> bool:
        session = self.session
        return bool(self.chosen and session.can_edit() and session.questioned in self._texts.documents)

    def refresh(self) -> None:
        """Show the current chart, and say if it is out of date."""
        session, chart = self.session, self.chart
        rows = charts.rows_of(session.contents, chart) if chart else []
        names = {e: session.name(e) for e in self._texts.writers}
        self.stale.say(charts.LETTER_CHART_OUT_OF_DATE if chart and not session.visible.chart_is_current(chart) else "")
        self.fill_button.setEnabled(self._can_fill)
        self.fill_button.setText("Fill Again" if chart else "Fill the Chart")
        if self.inputs_changed((chart, rows, names, self.chosen, session.contents.exhibits, self._can_fill)):
            self.writer.show_options(names, self.chosen)
            self.summary.setText(self._summary(chart, rows) if chart else "")
            self.summary.setVisible(bool(chart))
            same = bool(rows and self.gallery.items) and self.gallery.items[0].key == rows[0].id
            hint = HINT if self._can_fill else "A letter chart needs questioned handwriting and a known writer."
            self.gallery.show_items([item for each in rows for item in self._items(each)], hint, keep_place=same)
        self._update_buttons()

    def _summary(self, chart: LetterChart, rows: list[LetterRow]) -> str:
        lines = [f"{name}: {', '.join(map(charts.title, own)) or 'none'}." for name, own in charts.summary(rows)]
        lines = self.session.visible.unless_concealed(lines, ["The program's findings are hidden in blind mode."])
        if chart.lacking:
            lines.append(
                "The program read these characters in the questioned writing but not in the exemplars: "
                f"{' '.join(chart.lacking)}. It can misread a letter or confuse capital and small letters, so "
                "check this on the pages."
            )
        return "\n".join([*lines, *chart.unread])

    def _items(self, each: LetterRow) -> Iterator[GalleryItem]:
        commonness, finding = (
            charts.commonness_text(each),
            self.session.visible.unless_concealed(charts.finding_text(each), ""),
        )
        remark = " ".join(filter(None, (commonness, each.note and f"Note: {each.note}")))
        detail = ". ".join(filter(None, (finding, "Left out of the report" * each.left_out)))
        yield GalleryHeading(charts.title(each), detail, FINDING_COLOURS[each.within], True, remark, each.id)
        for name, side in () if each.left_out else (("Questioned", each.questioned), ("Known", each.known)):
            yield GalleryHeading(name, charts.count_text(side), "muted")
            yield from (GalleryPiece(occurrence, each.id) for occurrence in side.occurrences)

    def _update_buttons(self) -> None:
        item, editable = self.gallery.current, self.session.can_edit()
        known = self.session.contents.letter_rows.get(item.key) if item else None
        struck = item.occurrence.struck if isinstance(item, GalleryPiece) else bool(known and known.left_out)
        removal = "Leave Row Out" if isinstance(item, GalleryHeading) else "Strike Out"
        self.strike.setText("Restore" if struck else removal)
        self.strike.setToolTip(
            "Press Del to strike out letters that the program cut out of the page wrongly. The report says how many "
            "were struck out."
        )
        self.strike.setEnabled(editable and known is not None)
        self.note.setEnabled(editable and known is not None and known.note != HIDDEN_TEXT)
        self.remove.setEnabled(editable and self.chart is not None)

    def fill(self) -> None:
        """Choose the chart's rows and find their occurrences, in the background."""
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

    def _strike(self, item: GalleryItem | None) -> None:
        if item is None or item.key not in self.session.contents.letter_rows or not self.session.can_edit():
            return
        if isinstance(item, GalleryHeading):
            self.session.edit(letter_edits.toggle_row, item.key)
            return
        place, text = item.occurrence.place, self.session.contents.letter_rows[item.key].text
        what = f"{text} on page {place.page + 1} of {self.session.unredacted.name(place.document)}, at {place.box[:2]}"
        action = "Bring back letters" if item.occurrence.struck else "Strike out letters"
        self._rebuild_chart(lambda maker: maker.with_strike(item.key, place), action, lambda rows: what)

    def _rebuild_chart(
        self, rows_of: Callable[[ChartMaker], list[LetterRow]], action: str, what: Callable[[list[LetterRow]], str]
    ) -> None:
        session, document, writer, texts = self.session, self.session.questioned, self.chosen, self._texts
        if not (self._can_fill and document and writer):
            return

        def make(task: Task) -> tuple[Change, list[bytes]]:
            contents = session.unredacted
            if document not in contents.documents or writer not in contents.writers:
                raise CaseError("The document or the writer has been removed.")
            maker = ChartMaker(texts.ready(), contents, document, writer, task.checkpoint)
            rows = rows_of(maker)
            # Copy a collection's scans into the case, so that the chart prints when the collection is unavailable.
            places = {each.place.original: each.place for one in rows for each in one.known.occurrences}
            borrowed = [
                e for sha, e in places.items() if is_collection_id(e.document) and not session.case.has_original(sha)
            ]
            originals = [session.holdings.original(each.document, each.original) for each in borrowed]
            return letter_edits.set_chart(contents, maker.chart, rows, action, what(rows)), originals

        session.jobs.work("Filling the letter chart", make, lambda made: session.commit(made[0], originals=made[1]))

    def _double_clicked(self) -> None:
        if isinstance(item := self.gallery.current, GalleryPiece):
            self.session.reveal(item.occurrence.place)
        else:
            self._annotate()

    def _annotate(self) -> None:
        known = self.session.contents.letter_rows.get(item.key) if (item := self.gallery.current) else None
        if known and self.note.isEnabled():
            form = Form(f"Note on {charts.title(known)}", {"note": TextField("What do you see?", known.note, lines=4)})

            def save(values: FormValues) -> bool:
                contents = self.session.case.contents
                return self.session.commit(letter_edits.annotate_row(contents, known.id, values["note"]))

            self._dialogs.show_form(form, save)

    def _remove(self) -> None:
        if chart := self.chart:
            self.session.edit(letter_edits.remove_chart, chart.id)
