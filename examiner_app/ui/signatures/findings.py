"""The right-hand panel for a questioned signature: the finding, the measurements, the warnings and the signers."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from examiner_app.case.findings.signature_items import result_headline
from examiner_app.case.records.signature_results import SignatureResult
from examiner_app.evidence.wording import NEUTRAL, ratio_text
from examiner_app.report.signature_range import draw_range
from examiner_app.signatures.ranges import SignatureRange, measurement_ranges, range_note
from examiner_app.signatures.results import SignerCandidate
from examiner_app.signatures.wording import RATIO_PROPOSITIONS, is_low_ratio
from examiner_app.ui import theme
from examiner_app.ui.panels.candidates import CandidateRow, ResultPanel
from examiner_app.ui.panels.warnings import WarningsBox
from examiner_app.ui.session import Session
from examiner_app.ui.signatures.selection import current_signature, current_signer, listed_signers
from examiner_app.ui.widgets import (
    STRETCH,
    ScrollArea,
    column,
    heading,
    label,
    make_panel,
    plain_tooltip,
)


class RangePlot(QWidget):
    """Plots each measurement of the questioned signature against the range of the known signatures."""

    def __init__(self) -> None:
        super().__init__()
        self.ranges: list[SignatureRange] = []
        self.setFont(theme.font(0.9))

    def show_ranges(self, shown: list[SignatureRange]) -> None:
        """Show one line for each range."""
        self.ranges = shown
        text = "\n".join(f"{each.title}: {each.value_text}. Known: {each.span_text}." for each in shown)
        self.setAccessibleName(text)
        self.setToolTip(plain_tooltip(text))
        self.setFixedHeight(len(shown) * (self.fontMetrics().height() + 6))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics = theme.current(), self.fontMetrics()
        line, left, right = metrics.height() + 6, *map(metrics.horizontalAdvance, ("Width to height ", " 000.0 mm?"))
        with QPainter(self) as painter:
            for number, each in enumerate(self.ranges):
                area = QRectF(0, number * line, self.width(), line)
                painter.setPen(QColor(colours.muted))
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, each.title)
                painter.setPen(QColor(colours.danger if each.is_outside else colours.text))
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, each.value_text)
                draw_range(painter, area.adjusted(left, 4, -right, -4), each, colours.accent, colours.caution)


class SignatureFindings(ResultPanel):
    """Shows the result of comparing the current questioned signature with the selected signer."""

    def __init__(self, session: Session, record_view: Callable[[], object]) -> None:
        super().__init__(session, record_view)
        self.plot, self.warnings = RangePlot(), WarningsBox(2000)
        self.caveat, self._ranges = label(wrap=True, size=0.92), heading("Range of the known signatures")
        self._chance = label(role="muted", wrap=True, size=0.85)
        finding = self.subject, self.stale, self.again, self.card, self.caveat, self.record, self.list
        rest = self._ranges, self.plot, self._chance, self.warnings, STRETCH, self.footnote
        scroller = ScrollArea()
        scroller.fill(column(*finding, *rest, margins=(10, 10, 10, 8), spacing=8))
        make_panel(self, column(scroller))
        self.list.itemSelectionChanged.connect(self._choose)

    def _choose(self) -> None:
        if rows := self.list.selectedIndexes():
            self.session.look_at(chosen=self.list.lines[rows[0].row()].writer, front="questioned")

    def refresh(self) -> None:
        """Show the current result, or why there is none."""
        session, busy = self.session, self.session.jobs.busy
        key, writer, result = current_signature(session), current_signer(session), session.visible.signature_result
        signer = result.candidate(writer) if result else None
        against = f", compared with {session.name(writer)}" if writer else ""
        self.subject.show_text(f"{session.name(key)}{against}" if key else "")
        self.again.setVisible(bool(key) and session.can_edit() and not busy and session.needs_examining)
        self.record.setVisible(bool(key) and session.visible.concealed and session.can_edit())
        self.card.say(*self._finding(key, result, signer, self.show_staleness(result)))
        self.caveat.setText(result.caveat if result else "")
        self.caveat.setVisible(signer is not None and is_low_ratio(signer.log10_lr))
        self.list.show_lines([self._line(each, result) for each in listed_signers(session)])
        self.list.mark(writer)
        self.list.setFixedHeight(min(len(self.list.lines), 4) * (max(self.list.sizeHintForRow(0), 0) + 1))
        self.list.setVisible(len(self.list.lines) > 1)
        questioned = result.questioned if result else None
        self.plot.show_ranges(list(measurement_ranges(questioned, signer)) if questioned and signer else [])
        self._chance.setText(range_note(questioned, signer) if questioned and signer else "")
        for each in (self._ranges, self.plot, self._chance):
            each.setVisible(bool(self.plot.ranges))
        self.warnings.show_warnings(session.contents, result)
        first, second = (each.removesuffix(".") for each in RATIO_PROPOSITIONS)
        self.footnote.setText(
            f"The likelihood ratio compares “{first}” with “{second}”. Only the examiner gives an opinion."
        )
        self.footnote.setToolTip(plain_tooltip(result.reference if result else ""))

    def _finding(
        self, key: str | None, result: SignatureResult | None, signer: SignerCandidate | None, stale: bool
    ) -> tuple[str, ...]:
        """Return the title, text and tone of the outcome card."""
        session = self.session
        if key is None:
            return "No questioned signature", "Add a questioned signature, or choose one from the list on the left."
        if session.visible.concealed:
            return "Blind", "Names and scores are hidden. Compare the signatures, then record your view."
        if result and result.questioned is None:
            return (
                "No signature was found",
                "If the document has a signature, open the On the Page tab and draw around the signature.",
                "too_little",
            )
        if not listed_signers(session):
            return (
                "No known signatures",
                "A likelihood ratio needs known signatures. Add about twelve signatures by this person.",
            )
        if result is None or signer is None:
            idle = "Not examined", "This signature has not been compared."
            return ("Examining…", "") if session.jobs.busy else idle
        tone = "too_little" if signer.log10_lr is None else "lead" if signer.log10_lr >= NEUTRAL else "no_lead"
        return *result_headline(session.contents, result, signer), "" if stale else tone

    def _line(self, writer: str, result: SignatureResult | None) -> CandidateRow:
        signer, name = result.candidate(writer) if result else None, self.session.name(writer)
        if signer is None or signer.score is None:
            return CandidateRow(writer, name)
        ratio = "No ratio" if signer.log10_lr is None else ratio_text(signer.log10_lr, signer.at_limit).capitalize()
        return CandidateRow(writer, name, "", f"score {signer.score:z.2f}", ratio)
