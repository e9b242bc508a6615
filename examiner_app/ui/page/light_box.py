"""One page laid over the other, with the controls that align them. Each alignment is kept in the case."""

import math

from PySide6.QtCore import QRectF, QSize, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QStackedLayout, QToolBar

from examiner_app.actions.focus import Spot
from examiner_app.bench.superimposing import TINTS
from examiner_app.case import poses
from examiner_app.case.bench_records import SIZE_RANGE, Alignment, Excerpt, Pose
from examiner_app.case.excerpts import with_room
from examiner_app.layout.model import Box
from examiner_app.ui import icons
from examiner_app.ui.page.gauge import Gauge
from examiner_app.ui.page.glass import Glass, Sheet
from examiner_app.ui.page.legend import Swatch
from examiner_app.ui.page.options import View
from examiner_app.ui.page.page_canvas import box_of
from examiner_app.ui.page.tool_advice import ToolAdvice
from examiner_app.ui.panel import Panel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    BAR_MARGINS,
    Banner,
    Elided,
    Flow,
    button,
    column,
    holding,
    labelled,
    named,
    on_panel,
    row,
    rule,
    slider,
    small,
)
from examiner_app.workflow.task import Task

BLENDS = {"Blue and red": "tinted", "Own colours": "plain", "Difference": "difference", "Flicker": "tinted"}
SAVE_MS = 700
"""A run of nudges is one entry in the audit trail, made once they have stopped for so long."""
ALIGNING_WIDTH = 2000
"""Pixels across what is in view that are enough to align by."""
HOW = "Drag the upper page, or nudge it with the arrow keys. Shift-drag, or Alt with the arrows, moves both."
BY_THE_PROGRAM = "This is the best overlap that the program found. Any two writings overlap in part."


class LightBox(Panel):
    scale_asked = Signal(Spot)

    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session)
        self.view, self._tool = view, "select"
        glass = self.glass = Glass(session, view)
        self.tools = QToolBar()
        self.tools.setIconSize(QSize(icons.SIZE, icons.SIZE))
        self._names = Elided(bold=True), Elided(bold=True)
        self._swatches = [Swatch(((*each, 255),), 11) for each in TINTS]
        names = row(self._swatches[0], self._names[0], self._swatches[1], self._names[1], margins=(12, 5, 12, 5))
        self._unscaled: list[Spot] = []
        self.set_scale = button("Set the Scale…", lambda: self.scale_asked.emit(self._unscaled[0]))
        self.unscaled = Banner("caution", "", self.set_scale)
        self.gauge, self.advice, self.remark = Gauge(glass), ToolAdvice(session, view), small()
        self._foot = QStackedLayout()
        self._foot.addWidget(holding(row(self.remark, margins=BAR_MARGINS)))
        self._foot.addWidget(self.advice)
        foot = holding(self._foot)
        foot.setFixedHeight(2 * self.remark.fontMetrics().height() + 6)
        layout = column(self.tools, rule(), names, self.unscaled, glass, self.gauge, self._controls(), foot)
        layout.setStretch(4, 1)
        self.setLayout(layout)
        on_panel(self)
        self._kept: Alignment | None = None
        self._unsaved: dict[object, Pose] = {}
        """Those of a read-only case."""
        self._saver = QTimer(self, singleShot=True, interval=SAVE_MS)
        self._saver.timeout.connect(self._save)
        glass.posed.connect(self._saver.start)
        glass.posed.connect(self._describe)
        glass.looked.connect(self._light_names)
        for signal in (glass.let_go, session.leaving):
            signal.connect(self._save_if_moved)
        session.opened.connect(self._unsaved.clear)
        self.advice.named.connect(glass.setFocus)
        view.changed.connect(self.refresh_if_shown)

    def _controls(self) -> Flow:
        glass = self.glass
        self.blend = named(QComboBox(), "How the pages are shown")
        self.blend.addItems(list(BLENDS))
        self.blend.currentTextChanged.connect(self._blend)
        self.opacity = slider(0, 100, 80, "Opacity of the upper page", lambda value: glass.set(opacity=value / 100))
        self.opacity.setFixedWidth(70)
        self.turn = QDoubleSpinBox(decimals=1, minimum=-180, maximum=180, singleStep=0.5, suffix="°")
        self.turn.setWrapping(True)
        self.turn.valueChanged.connect(lambda degrees: glass.reshape(degrees=degrees + self._upright_turn))
        low, high = (100 * each for each in SIZE_RANGE)
        self.scale = QDoubleSpinBox(decimals=1, minimum=low, maximum=high, singleStep=0.5, suffix="%")
        self.scale.valueChanged.connect(lambda percent: glass.reshape(size=round(percent / 100, 4)))
        for each in (self.turn, self.scale):
            each.setKeyboardTracking(False)
        self.resizing = QCheckBox("May resize")
        self.resizing.setToolTip("Let aligning change the size of the upper page")
        self.resizing.toggled.connect(lambda on: glass.set(may_resize=on))
        self.words_alone = QCheckBox("Only the words")
        self.words_alone.setChecked(True)
        self.words_alone.toggled.connect(lambda: self._describe())
        fields = labelled("Opacity", self.opacity), labelled("Turn", self.turn), labelled("Size", self.scale)
        self._adjusters = self.blend, *fields, self.resizing, self.words_alone
        return Flow(*self._adjusters, margins=(12, 2, 10, 0))

    def _blend(self, title: str) -> None:
        self.glass.set(blend=BLENDS[title], flickers=title == "Flicker")
        self.opacity.setEnabled(title not in ("Difference", "Flicker"))
        self._light_names()

    def _light_names(self) -> None:
        """While one page is shown alone, the other's name fades."""
        for layer, name, swatch in zip(("lower", "upper"), self._names, self._swatches, strict=True):
            name.set_muted(self.glass.alone not in (None, layer))
            swatch.setEnabled(self.glass.alone is None and self.glass.blend != "plain")

    def excerpts(self) -> list[list[Excerpt]]:
        return [[self.glass.excerpt()]] if self.glass.upper else []

    def refresh(self) -> None:
        session, glass = self.session, self.glass
        contents, lower, upper = session.contents, session.focus.questioned, session.focus.other
        for name, spot in zip(self._names, (lower, upper), strict=True):
            name.show_text(session.full_name(spot.document) if spot else "")
        if self._tool != self.view.options.tool:
            self._tool = self.view.options.tool
            glass.take_tool(self._tool)
            glass.setFocus()
        if lower is None or upper is None:
            self.is_new(None)
            self._clear("Choose a questioned document and an exemplar to lay one over the other.")
        elif self.is_new(
            [(e, contents.page_size(e.document, e.page), contents.reading(e.document)) for e in (lower, upper)]
        ):
            self._clear("Laying the pages…")
            self._fetch(lower, upper)
        elif glass.upper and not self._saver.isActive() and self._stored() != self._kept:
            self._take_pose()  # it has been undone or redone
        self._describe()

    def _clear(self, hint: str) -> None:
        self._saver.stop()
        for job in ("light box", "aligning"):
            self.session.jobs.forget(job)
        self.glass.set(hint=hint, spot=None, scan=None, upper=None)
        self.glass.take_tool(self._tool)

    def _fetch(self, *spots: Spot) -> None:
        contents, viewer, glass = self.session.contents, self.session.viewer, self.glass

        def fetch(spot: Spot, task: Task) -> Sheet:
            task.checkpoint()
            page = viewer.page(spot.document, contents.exhibit_of(spot.document).sha256, spot.page)
            description = viewer.description(reading) if (reading := contents.reading(spot.document)) else None
            turns = [each.rotation for each in (description.pages if description else ()) if each.index == spot.page]
            return Sheet(page.pixels, spot, contents.page_size(spot.document, spot.page), round(sum(turns) / 90))

        def lay(sheets: list[Sheet]) -> None:
            lower, upper = sheets
            glass.lay(lower.size, 90 * lower.quarter_turns)
            glass.set(hint="", spot=lower.spot, scan=lower, upper=upper, quarter_turns=lower.quarter_turns)
            self.resizing.setChecked(glass.true_scale is None)
            self._take_pose()
            self._look()

        self.session.jobs.look("light box", lambda task: [fetch(each, task) for each in spots], lay)

    @property
    def _spots(self) -> tuple[Spot, Spot]:
        assert self.glass.scan is not None and self.glass.upper is not None
        return self.glass.scan.spot, self.glass.upper.spot

    @property
    def _words(self) -> tuple[Box, Box] | None:
        lower, upper = self._spots
        return (lower.word, upper.word) if lower.word and upper.word else None

    @property
    def _upright_turn(self) -> float:
        """The turn at which both pages are the right way up."""
        lower, upper = self.glass.scan, self.glass.upper
        return 90.0 * (upper.quarter_turns - lower.quarter_turns) if lower and upper else 0.0

    def _stored(self) -> Alignment | None:
        lower, upper = ((each.document, each.page) for each in self._spots)
        return poses.kept_alignment(self.session.contents, lower, upper, self._words)

    def _first_pose(self) -> Pose:
        """On the two words in focus if there are two, and otherwise on the pages' middles."""
        onto, pivot = (
            QRectF(*each).center() for each in self._words or [(0, 0, e.width, e.height) for e in self.glass.sizes]
        )
        return Pose(pivot=(pivot.x(), pivot.y()), onto=(onto.x(), onto.y()), degrees=self._upright_turn)

    def _take_pose(self) -> None:
        kept = self._kept = self._stored()
        self.glass.set(pose=self._unsaved.get(self._spots) or (kept.pose if kept else self._first_pose()))
        self._describe()

    def _look(self) -> None:
        words = self._words or (self._kept and self._kept.words)
        self.glass.bring_into_view(QRectF(*words[0]), 110) if words else self.glass.open_out()

    def _save_if_moved(self) -> None:
        if self._saver.isActive():
            self._save()

    def _save(self) -> None:
        self._saver.stop()
        if not self.session.can_edit() or any(e.document not in self.session.contents.documents for e in self._spots):
            self._unsaved[self._spots] = self.glass.pose
            return
        lower, upper = ((each.document, each.page) for each in self._spots)
        new = Alignment(lower=lower, upper=upper, words=self._words, pose=self.glass.pose)
        alignment = self._kept.changed(pose=new.pose) if self._kept else new
        self.session.edit(lambda _: poses.align(self.session.contents, alignment))

    def _adopt(self, pose: Pose) -> None:
        self.glass.move_to(pose)
        self._save()

    def start_again(self) -> None:
        if self.glass.upper:
            self._adopt(self._first_pose())
            self._look()

    def align(self) -> None:
        """On the word in focus if that is in view, and otherwise on all that is."""
        glass, words = self.glass, self.glass.upper and self._words
        if not (glass.scan and glass.upper) or glass.in_view.isEmpty():
            return
        on_word = words and glass.in_view.contains(QRectF(*words[0]))
        area = with_room(words[0]) if words and on_word else box_of(glass.in_view)
        enlarged = ALIGNING_WIDTH / max(area[2:])
        upper = enlarged * math.sqrt(abs(glass.upper_to_lower.determinant()))
        pictures = [
            e.level(times * e.area.width() / 2)[0] for e, times in ((glass.scan, enlarged), (glass.upper, upper))
        ]
        sizes, start, resizing = glass.sizes, glass.pose, glass.may_resize
        self.remark.setText("Aligning…")
        self.session.jobs.look(
            "aligning",
            lambda task: poses.pose_by_ink(
                pictures, sizes, area, start, task.checkpoint, resizing=resizing, far=not on_word
            ),
            self._adopt,
        )

    def _describe(self) -> None:
        glass, pose = self.glass, self.glass.pose
        for field, value in (
            (self.turn, (pose.degrees - self._upright_turn + 180) % 360 - 180),
            (self.scale, 100 * pose.size),
        ):
            field.blockSignals(True)
            field.setValue(value)
            field.blockSignals(False)
        for each in self._adjusters:
            each.setEnabled(glass.upper is not None)
        words = self._words if glass.upper else None
        self.words_alone.setVisible(words is not None)
        for sheet in filter(None, (glass.scan, glass.upper)):
            word = words and self.words_alone.isChecked() and sheet.spot.word
            sheet.show_only(with_room(word) if word else None)
        unscaled = [sheet.spot for sheet in (glass.scan, glass.upper) if sheet and not sheet.size.resolution]
        names = " and ".join(self.session.name(each.document) for each in unscaled)
        self._unscaled = [each for each in unscaled if self.session.can_edit(each.document)]
        self.set_scale.setVisible(bool(self._unscaled))
        self.unscaled.say(f"Not at true scale: the resolution of {names} is unknown." if unscaled else "")
        scale = (
            "Both pages are at one true scale." if pose.size == 1 else "NOT AT TRUE SCALE: the upper page is resized."
        )
        said = scale * (not unscaled), BY_THE_PROGRAM if pose.method == "by the program" else HOW
        self.remark.setText(" ".join(said).strip() if glass.upper else "")
        self.advice.advise(glass.tool.advice)
        self._foot.setCurrentIndex(bool(glass.tool.advice))
        self._light_names()
        self.gauge.refresh()
        glass.update()
