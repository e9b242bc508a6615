"""The Light Box workspace, which lays one page over another. Each alignment is saved in the case."""

import math

from PySide6.QtCore import QRectF, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QToolBar

from examiner_app.actions.focus import PageLocation
from examiner_app.bench.blending import LIGHT_BOX_TINTS
from examiner_app.case.figures import poses
from examiner_app.case.figures.excerpts import with_margin
from examiner_app.case.records.bench import SIZE_RANGE, Alignment, Excerpt, Pose
from examiner_app.layout.elements import Box
from examiner_app.ui.page.legend import Swatch
from examiner_app.ui.page.light_box_canvas import LightBoxCanvas, LightBoxLayer
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.page_canvas import rect_to_box
from examiner_app.ui.page.scale_strip import ScaleStrip
from examiner_app.ui.page.tool_advice import ToolAdvice
from examiner_app.ui.panel import SessionPanel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import (
    BAR_MARGINS,
    Banner,
    ChoiceBox,
    ElidedLabel,
    FlowLayout,
    button,
    column,
    hint_label,
    horizontal_rule,
    labelled,
    make_panel,
    row,
    slider,
    stacked,
    timer,
    widget_with_layout,
)
from examiner_app.workflow.task import Task

BLENDS = {"Blue and red": "tinted", "Own colours": "plain", "Difference": "difference", "Flicker": "tinted"}
"""The blend that each entry of the display menu uses."""
SAVE_MS = 700
"""An alignment is saved once it has not changed for this long, so a run of nudges is one audit trail entry."""
ALIGNING_WIDTH = 2000
"""Automatic alignment works at about this many pixels across the area to align."""
USAGE_HINT = "Move the upper page by dragging or with the arrow keys. To move both, use Shift+drag or Alt+arrow keys."
NO_SCALE_HINT = "The pages are not at true scale, because the resolution of {} is unknown."
AUTOMATIC_HINT = "This is the best overlap that the program found. Even unrelated writing overlaps in part."


class LightBox(SessionPanel):
    """The light box's canvas with the controls for blending, rotating, resizing and aligning the upper page."""

    scale_asked = Signal(PageLocation)
    """Emitted with a page that has no scale, when the examiner asks to set one."""

    def __init__(self, session: Session, view: ViewSettings) -> None:
        super().__init__(session)
        self.view, self._tool = view, "select"
        canvas = self.canvas = LightBoxCanvas(session, view)
        self.tools = QToolBar()
        self._names = ElidedLabel(bold=True), ElidedLabel(bold=True)
        self._swatches = [Swatch(((*each, 255),), 11) for each in LIGHT_BOX_TINTS]
        names = row(self._swatches[0], self._names[0], self._swatches[1], self._names[1], margins=(12, 5, 12, 5))
        self._unscaled: list[PageLocation] = []
        self.set_scale = button("Set the Scale…", lambda: self.scale_asked.emit(self._unscaled[0]))
        self.unscaled = Banner("caution", "", self.set_scale)
        self.gauge, self.advice, self.remark = ScaleStrip(canvas), ToolAdvice(session, view), hint_label()
        self._foot = stacked(widget_with_layout(row(self.remark, margins=BAR_MARGINS)), self.advice)
        self._foot.setFixedHeight(2 * self.remark.fontMetrics().height() + 6)
        above, below = (self.tools, horizontal_rule(), names, self.unscaled), (self.gauge, self._controls(), self._foot)
        make_panel(self, column(*above, canvas, *below, grow=canvas))
        self._saved: Alignment | None = None
        self._unsaved: dict[object, Pose] = {}
        """The alignments that cannot be saved, as in a read-only case."""
        self._saver = timer(self, SAVE_MS, self._save)
        canvas.pose_changed.connect(self._saver.start)
        canvas.pose_changed.connect(self._update_controls)
        canvas.view_changed.connect(self._update_names)
        for signal in (canvas.move_finished, session.leaving):
            signal.connect(self._save_if_moved)
        session.opened.connect(self._unsaved.clear)
        self.advice.named.connect(canvas.setFocus)
        view.changed.connect(self.refresh_if_shown)

    def _controls(self) -> FlowLayout:
        canvas = self.canvas
        self.blend = ChoiceBox("How the pages are shown", dict(enumerate(BLENDS)))
        self.blend.currentTextChanged.connect(self._blend)
        self.opacity = slider(
            0, 100, 80, "Opacity of the upper page", lambda value: canvas.set(opacity=value / 100), 70
        )
        self.turn = QDoubleSpinBox(decimals=1, minimum=-180, maximum=180, singleStep=0.5, suffix="°")
        self.turn.setWrapping(True)
        self.turn.valueChanged.connect(lambda degrees: canvas.reshape(degrees=degrees + self._upright_turn))
        low, high = (100 * each for each in SIZE_RANGE)
        self.scale = QDoubleSpinBox(decimals=1, minimum=low, maximum=high, singleStep=0.5, suffix="%")
        self.scale.valueChanged.connect(lambda percent: canvas.reshape(size=round(percent / 100, 4)))
        for each in (self.turn, self.scale):
            each.setKeyboardTracking(False)
        self.resizing = QCheckBox("Allow resizing")
        self.resizing.setToolTip("Allow an alignment to change the size of the upper page")
        self.resizing.toggled.connect(lambda on: canvas.set(may_resize=on))
        self.words_alone = QCheckBox("Selected words only")
        self.words_alone.setChecked(True)
        self.words_alone.toggled.connect(lambda: self._update_controls())
        fields = labelled("Opacity", self.opacity), labelled("Rotation", self.turn), labelled("Size", self.scale)
        self._adjusters = self.blend, *fields, self.resizing, self.words_alone
        return FlowLayout(*self._adjusters, margins=(12, 2, 10, 0))

    def _blend(self, title: str) -> None:
        self.canvas.set(blend=BLENDS[title], flickers=title == "Flicker")
        self.opacity.setEnabled(title not in ("Difference", "Flicker"))
        self._update_names()

    def _update_names(self) -> None:
        """Fade the name of the hidden page while the other is shown alone."""
        for layer, name, swatch in zip(("lower", "upper"), self._names, self._swatches, strict=True):
            name.set_muted(self.canvas.alone not in (None, layer))
            swatch.setEnabled(self.canvas.alone is None and self.canvas.blend != "plain")

    def excerpts(self) -> list[list[Excerpt]]:
        """Return the present view of the two overlaid pages as a region for a report figure."""
        return [[self.canvas.excerpt()]] if self.canvas.upper else []

    def refresh(self) -> None:
        """Load the two selected pages if they have changed, and update their alignment after an undo or redo."""
        session, canvas = self.session, self.canvas
        contents, lower, upper = session.contents, session.focus.questioned, session.focus.other
        for name, spot in zip(self._names, (lower, upper), strict=True):
            name.show_text(session.visible.full_name(spot.document) if spot else "")
        if self._tool != self.view.options.tool:
            self._tool = self.view.options.tool
            canvas.activate_tool(self._tool)
            canvas.setFocus()
        if lower is None or upper is None:
            self.inputs_changed(None)
            self._clear("Choose a questioned document and an exemplar to lay one over the other.")
        elif self.inputs_changed(
            [(e, contents.page_size(e.document, e.page), contents.model_output(e.document)) for e in (lower, upper)]
        ):
            self._clear("Loading the pages…")
            self._fetch(lower, upper)
        elif canvas.upper and not self._saver.isActive() and self._stored() != self._saved:
            self._load_pose()  # it has been undone or redone
        self._update_controls()

    def _clear(self, hint: str) -> None:
        self._saver.stop()
        for job in ("light box", "aligning"):
            self.session.jobs.forget(job)
        self.canvas.set(hint=hint, spot=None, scan=None, upper=None)
        self.canvas.activate_tool(self._tool)

    def _fetch(self, *spots: PageLocation) -> None:
        contents, viewer, canvas = self.session.contents, self.session.viewer, self.canvas

        def fetch(spot: PageLocation, task: Task) -> LightBoxLayer:
            task.checkpoint()
            page = viewer.page(spot.document, contents.exhibit_of(spot.document).sha256, spot.page)
            description = viewer.description(reading) if (reading := contents.model_output(spot.document)) else None
            turns = [each.rotation for each in (description.pages if description else ()) if each.index == spot.page]
            size = contents.page_size(spot.document, spot.page)
            return LightBoxLayer(page.pixels, spot, size, round(sum(turns) / 90))

        def set_page(layers: list[LightBoxLayer]) -> None:
            lower, upper = layers
            canvas.set_page(lower.size, 90 * lower.quarter_turns)
            canvas.set(hint="", spot=lower.spot, scan=lower, upper=upper, quarter_turns=lower.quarter_turns)
            self.resizing.setChecked(canvas.true_scale is None)
            self._load_pose()
            self._frame_view()

        self.session.jobs.look("light box", lambda task: [fetch(each, task) for each in spots], set_page)

    @property
    def _spots(self) -> tuple[PageLocation, PageLocation]:
        assert self.canvas.scan is not None and self.canvas.upper is not None
        return self.canvas.scan.spot, self.canvas.upper.spot

    @property
    def _words(self) -> tuple[Box, Box] | None:
        lower, upper = self._spots
        return (lower.word, upper.word) if lower.word and upper.word else None

    @property
    def _upright_turn(self) -> float:
        """The rotation of the upper page, in degrees, at which both pages are upright."""
        lower, upper = self.canvas.scan, self.canvas.upper
        return 90.0 * (upper.quarter_turns - lower.quarter_turns) if lower and upper else 0.0

    def _stored(self) -> Alignment | None:
        lower, upper = ((each.document, each.page) for each in self._spots)
        return poses.stored_alignment(self.session.contents, lower, upper, self._words)

    def _first_pose(self) -> Pose:
        """Return the starting alignment: on the two selected words if there are two, or else on the pages' centres."""
        boxes = self._words or [(0, 0, each.width, each.height) for each in self.canvas.sizes]
        onto, pivot = (QRectF(*each).center() for each in boxes)
        return Pose(pivot=(pivot.x(), pivot.y()), onto=(onto.x(), onto.y()), degrees=self._upright_turn)

    def _load_pose(self) -> None:
        kept = self._saved = self._stored()
        self.canvas.set(pose=self._unsaved.get(self._spots) or (kept.pose if kept else self._first_pose()))
        self._update_controls()

    def _frame_view(self) -> None:
        words = self._words or (self._saved and self._saved.words)
        self.canvas.bring_into_view(QRectF(*words[0]), 110) if words else self.canvas.fit_readably()

    def _save_if_moved(self) -> None:
        if self._saver.isActive():
            self._save()

    def _save(self) -> None:
        self._saver.stop()
        if not self.session.can_edit() or any(e.document not in self.session.contents.documents for e in self._spots):
            self._unsaved[self._spots] = self.canvas.pose
            return
        lower, upper = ((each.document, each.page) for each in self._spots)
        new = Alignment(lower=lower, upper=upper, words=self._words, pose=self.canvas.pose)
        alignment = self._saved.changed(pose=new.pose) if self._saved else new
        self.session.edit_with_collections(poses.align, alignment)

    def _apply_pose(self, pose: Pose) -> None:
        self.canvas.move_to(pose)
        self._save()

    def start_again(self) -> None:
        """Return the upper page to its starting position."""
        if self.canvas.upper:
            self._apply_pose(self._first_pose())
            self._frame_view()

    def align(self) -> None:
        """Align the ink automatically, on the selected word if it is visible, or else on everything in view."""
        canvas, words = self.canvas, self.canvas.upper and self._words
        if not (canvas.scan and canvas.upper) or canvas.in_view.isEmpty():
            return
        on_word = words and canvas.in_view.contains(QRectF(*words[0]))
        area = with_margin(words[0]) if words and on_word else rect_to_box(canvas.in_view)
        enlarged = ALIGNING_WIDTH / max(area[2:])
        upper = enlarged * math.sqrt(abs(canvas.upper_to_lower.determinant()))
        layers = (canvas.scan, enlarged), (canvas.upper, upper)
        pictures = [layer.level(times * layer.area.width() / 2)[0] for layer, times in layers]
        sizes, start, resizing = canvas.sizes, canvas.pose, canvas.may_resize
        self.remark.setText("Aligning…")

        def find_pose(task: Task) -> Pose:
            return poses.pose_by_ink(pictures, sizes, area, start, task.checkpoint, resizing=resizing, far=not on_word)

        self.session.jobs.look("aligning", find_pose, self._apply_pose)

    def _update_controls(self) -> None:
        canvas, pose = self.canvas, self.canvas.pose
        with QSignalBlocker(self.turn), QSignalBlocker(self.scale):
            self.turn.setValue((pose.degrees - self._upright_turn + 180) % 360 - 180)
            self.scale.setValue(100 * pose.size)
        for each in self._adjusters:
            each.setEnabled(canvas.upper is not None)
        words = self._words if canvas.upper else None
        self.words_alone.setVisible(words is not None)
        for layer in filter(None, (canvas.scan, canvas.upper)):
            word = words and self.words_alone.isChecked() and layer.spot.word
            layer.show_only(with_margin(word) if word else None)
        unscaled = [layer.spot for layer in (canvas.scan, canvas.upper) if layer and not layer.size.resolution]
        names = " and ".join(self.session.name(each.document) for each in unscaled)
        self._unscaled = [each for each in unscaled if self.session.can_edit(each.document)]
        self.set_scale.setVisible(bool(self._unscaled))
        self.unscaled.say(NO_SCALE_HINT.format(names) if unscaled else "")
        scale = "Both pages are at true scale." if pose.size == 1 else "NOT AT TRUE SCALE: the upper page is resized."
        said = scale * (not unscaled), AUTOMATIC_HINT if pose.method == "by the program" else USAGE_HINT
        self.remark.setText(" ".join(said).strip() if canvas.upper else "")
        self.advice.advise(canvas.tool.advice)
        self._foot.setCurrentIndex(bool(canvas.tool.advice))
        self._update_names()
        self.gauge.refresh()
        canvas.update()
