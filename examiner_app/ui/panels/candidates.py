"""The panel on the right of the window that shows the outcome, the ranked candidates and the warnings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from examiner_app.case.blind import review_in_progress
from examiner_app.case.findings.scale import verbal_scale
from examiner_app.case.records.results import RankingResult, Result
from examiner_app.evidence.results import Candidate, Outcome
from examiner_app.evidence.wording import ORDER_NOTE, OUTCOME_TITLES, VerbalScale, chance_text, ratio_text, wording
from examiner_app.text import counted
from examiner_app.ui import theme
from examiner_app.ui.painting import ModelIndex, draw_elided_text, draw_row_background
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.panels.outcome import OUTCOME_COLOURS, OutcomeCard
from examiner_app.ui.panels.plot import ScorePlot
from examiner_app.ui.panels.warnings import WarningsBox
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    Banner,
    ElidedLabel,
    button,
    column,
    horizontal_rule,
    label,
    make_panel,
    plain_tooltip,
    scrolling,
    set_up_list,
)

INDENT = 38
STILL_WORKING = "This result may change, because the program is still working."
ROWS_PER_BATCH = 200
"""The rows of a long ranking are created this many at a time, as it is scrolled."""
WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class CandidateRow:
    """One row of a list of candidates: the writer's id, and the texts for the name, rank, score and strength of
    support.
    """

    writer: str
    name: str
    place: str = ""
    score: str = ""
    strength: str = ""


@lru_cache(64)  # Most candidates in a long ranking share the lowest ratio.
def _strength(ratio: float | None, at_limit: bool, scale: VerbalScale) -> str:
    text = wording(ratio, scale)
    number = "" if ratio is None else f" (likelihood ratio {ratio_text(ratio, at_limit).replace(' ', NO_BREAK_SPACE)})"
    return text[:1].upper() + text[1:] + number


class _CandidateDelegate(QStyledItemDelegate):
    def __init__(self, view: "CandidateList") -> None:
        super().__init__(view)
        self._view = view
        self._heights: dict[tuple[str, int], int] = {}

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        key = text, width = self._view.lines[index.row()].strength, self._view.viewport().width() - INDENT - 12
        if key not in self._heights:
            self._heights[key] = QFontMetrics(theme.font(0.9)).boundingRect(0, 0, width, 999, WRAPPED, text).height()
        return QSize(100, option.fontMetrics.height() + 15 + (self._heights[key] + 2 if text else 0))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        line, colours = self._view.lines[index.row()], theme.current()
        painter.save()
        draw_row_background(painter, option)
        area = option.rect.adjusted(INDENT, 7, -12, 0)
        top = QRect(area.x(), area.y(), area.width(), option.fontMetrics.height())
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.setFont(theme.font(0.9))
        painter.setPen(QColor(colours.muted))
        painter.drawText(QRect(option.rect.x(), top.y(), INDENT - 10, top.height()), right, line.place)
        painter.drawText(top, right, line.score)
        painter.drawText(area.adjusted(0, top.height() + 2, 0, 0), WRAPPED, line.strength)
        top.setRight(top.right() - painter.fontMetrics().horizontalAdvance(line.score) - 8)
        draw_elided_text(painter, top, line.name, colours.text, bold=True)
        painter.restore()


class CandidateList(QListWidget):
    """A list of candidates that creates the rows of a long ranking only as they are scrolled to."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[CandidateRow] = []
        set_up_list(self, "Candidates", _CandidateDelegate(self))
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(110)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    def sizeHint(self) -> QSize:
        """Ask for the minimum size, so that the list takes the remaining space and its panel seldom scrolls."""
        return self.minimumSize()

    def show_lines(self, lines: list[CandidateRow]) -> None:
        """Replace the rows, if they have changed."""
        if lines != self.lines:
            with QSignalBlocker(self):
                self.clear()
                self.lines = lines
                self._list_up_to(ROWS_PER_BATCH)

    def _list_up_to(self, count: int) -> None:
        for line in self.lines[self.count() : count]:
            item = QListWidgetItem(", ".join(filter(None, (line.name, line.score, line.strength))), self)
            item.setToolTip(plain_tooltip(line.name))

    def _scrolled(self, value: int) -> None:
        if value and not self.signalsBlocked() and value == self.verticalScrollBar().maximum():
            self._list_up_to(self.count() + ROWS_PER_BATCH)

    def mark(self, writer: str | None) -> None:
        """Select the row of a writer, or no row, without sending signals."""
        number = next((number for number, each in enumerate(self.lines) if each.writer == writer), -1)
        with QSignalBlocker(self):
            self._list_up_to(number + 1)
            self.setCurrentRow(number)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Lay out the rows again, because their text wraps."""
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()


class ResultPanel(SessionPanel):
    """The base class of the panels that show a ranking of candidate writers, for handwriting or for signatures.

    It creates the widgets that both panels need, and a subclass lays them out.
    """

    def __init__(self, session: Session, record_view: Callable[[], object]) -> None:
        """`record_view` is called by the button for a blind view."""
        super().__init__(session)
        self.subject, self.card, self.list = ElidedLabel(muted=True), OutcomeCard(), CandidateList()
        self.list.setToolTip(plain_tooltip(ORDER_NOTE))
        self.again = button("Examine", session.examine, primary=True)
        self.record = button("Record My View…", record_view, primary=True)
        self.stale = Banner("caution", rounded=True)
        self.footnote = label(role="muted", wrap=True, size=0.85)

    def show_staleness(self, result: Result | None) -> bool:
        """Show a banner if the result is out of date, and return whether it is."""
        cause, busy = self.session.out_of_date(result) if result else "", self.session.jobs.busy
        notice = STILL_WORKING if busy else f"This result is out of date. {cause}"
        self.stale.say(notice if cause else "")
        return bool(cause)


class CandidatesPanel(ResultPanel):
    """Shows the known writers ranked by their similarity to the selected questioned handwriting."""

    def __init__(self, session: Session, record_view: Callable[[], object]) -> None:
        super().__init__(session, record_view)
        self.plot, self.warnings = ScorePlot(), WarningsBox()
        parts = self.subject, self.stale, self.again, self.card, self.warnings, self.record, self.plot
        head = column(*parts, margins=(10, 10, 10, 6), spacing=8)
        layout = column(
            head, self.list, horizontal_rule(), column(self.footnote, margins=(12, 7, 12, 8)), grow=self.list
        )
        make_panel(self, scrolling(layout))
        # The lead is selected automatically, so a click on it does not change the selection.
        for signal in (self.list.itemSelectionChanged, self.list.itemClicked, self.list.itemActivated):
            signal.connect(self._choose)

    def _choose(self) -> None:
        if rows := self.list.selectedIndexes():
            self.session.look_at(chosen=self.list.lines[rows[0].row()].writer)

    def refresh(self) -> None:
        """Show the ranking, or say why there is none."""
        session, visible, contents = self.session, self.session.visible, self.session.contents
        result = visible.ranking if contents.candidate_writers or contents.collections else None
        ready, busy = bool(session.questioned and contents.candidate_writers), session.jobs.busy
        waiting = ready and session.ranking_is_out_of_date(session.questioned or "") is not False
        self.subject.show_text(f"Result for {session.name(session.questioned)}" if session.questioned else "")
        self.again.setText("Examine Again" if visible.ranking else "Examine")
        self.again.setVisible(waiting and session.can_edit() and not busy)
        self.record.setVisible(ready and visible.concealed and session.can_edit() and not review_in_progress(contents))
        self._say_outcome(result, self.show_staleness(result))
        if self.inputs_changed((result, visible.aliases, contents.writers, contents.details.scale, session.questioned)):
            if result:
                self.list.show_lines(
                    [self._line(number, each, result) for number, each in enumerate(result.candidates, 1)]
                )
            else:
                self.list.show_lines([CandidateRow(*each) for each in visible.aliases.items()] if ready else [])
            self.plot.show_plot(result.plot if result and result.outcome != Outcome.TOO_LITTLE_WRITING else None)
        self.list.mark(session.focus.candidate)
        self.warnings.show_warnings(contents, result)
        self.footnote.setText(self._footnote(result))
        references = result.references.items() if result else ()
        self.footnote.setToolTip(plain_tooltip("\n".join(f"{name}: {text}" for name, text in references)))

    def _say_outcome(self, result: RankingResult | None, stale: bool) -> None:
        session, contents = self.session, self.session.contents
        if result:
            title = OUTCOME_TITLES[result.outcome]
            if result.outcome == Outcome.LEAD:
                title = f"{title}: {session.name(result.candidates[0].writer)}"
            if session.case.alterations:
                self.card.say(
                    "Do not rely on this result", f"The case file has been altered. It gives the result as “{title}”."
                )
            else:
                self.card.say(title, result.reason, "" if stale else OUTCOME_COLOURS.get(result.outcome, "too_little"))
        elif session.questioned is None:
            self.card.say("No questioned document", "Add a questioned document. The known writers will be ranked here.")
        elif not contents.candidate_writers:
            series = (
                " To group the questioned documents by writer, open the Series tab."
                if len(contents.questioned) > 1
                else ""
            )
            self.card.say(
                "No known writers", f"Add exemplars of known writers. The writers will be ranked here.{series}"
            )
        elif review_in_progress(contents):
            self.card.say(
                "Blind review",
                "The names, ranking and scores are hidden. Select a writer, and record your conclusion in the "
                "Opinion tab.",
            )
        elif session.visible.concealed:
            self.card.say(
                "Blind", "The names, ranking and scores are hidden. Compare the handwriting, and then record your view."
            )
        elif session.jobs.busy:
            self.card.say("Examining…", "The ranking will appear here.")
        else:
            self.card.say("Not examined", "This document has not been compared with the known writers.")

    def _line(self, number: int, candidate: Candidate, result: RankingResult) -> CandidateRow:
        name, ratio = self.session.name(candidate.writer), candidate.log10_lr
        if candidate.score is None:
            return CandidateRow(
                candidate.writer, name, "–", strength="This writer has no exemplar that can be compared."
            )
        strength = result.own_withheld_reason(candidate) or _strength(
            ratio, candidate.at_limit, verbal_scale(self.session.contents.details)
        )
        strength += "" if candidate.by_chance is None else f". {chance_text(candidate.by_chance)}"
        place = str(number) if len(result.candidates) > 1 else ""
        return CandidateRow(candidate.writer, name, place, f"score {candidate.score:z.2f}", strength)

    def _footnote(self, result: RankingResult | None) -> str:
        caution = "The program only suggests which writers deserve a closer look. The examiner forms the opinion."
        if result is None:
            return caution
        made, models = result.provenance, self.session.contents.models
        model = models[made.model].name if made.model in models else made.model[:12]
        when = made.time[:16].replace("T", " ")
        against = f" The reference population is: {'; '.join(result.references)}." if result.references else ""
        ranked = (
            f"This ranking used {counted(result.words, 'word')}, and was made on {when} UTC by {model} "
            f"({made.devices})."
        )
        return f"{ranked}{against} {caution}"
