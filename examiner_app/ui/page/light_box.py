"""One page laid over the other at true scale."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QTransform
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox

from examiner_app.actions.focus import Spot
from examiner_app.case.records import PageSize
from examiner_app.ui.page.canvas import ARROWS, Canvas, upright
from examiner_app.ui.page.legend import Swatch
from examiner_app.ui.page.options import View
from examiner_app.ui.page.raster import Raster
from examiner_app.ui.panel import Panel
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import STRETCH, Banner, Elided, button, column, label, named, on_panel, row, rule, slider
from examiner_app.workflow.task import Task

TINTS = (0, 90, 215), (225, 40, 30)


class Glass(Canvas):
    """The canvas's own page lies still. The upper one is dragged and turned."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self.base: Raster | None = None
        self.upper: Raster | None = None
        self.upper_size: PageSize | None = None
        self.pivot, self.shift = QPointF(), QPointF()
        """The point of the upper page that it turns about, and where on the lower, upright page that lies."""
        self.quarter_turns, self.degrees, self.opacity, self.tinted = 0.0, 0.0, 0.7, True
        self._held: QPointF | None = None
        self.setCursor(Qt.CursorShape.SizeAllCursor)
        self.setAccessibleName("Light box")

    @property
    def true_scale(self) -> float | None:
        """Pixels of the lower page to one of the upper."""
        if self.page_size and self.page_size.resolution and self.upper_size and self.upper_size.resolution:
            return self.page_size.resolution[0] / self.upper_size.resolution[0]
        return None

    @property
    def upper_to_view(self) -> QTransform:
        assert self.upper_size is not None
        scale = self.true_scale or 1
        laid = upright(self.upper_size, self.quarter_turns + self.degrees) * QTransform.fromScale(scale, scale)
        move = self.shift - laid.map(self.pivot)
        return laid * QTransform.fromTranslate(move.x(), move.y()) * self.desk_to_view

    def set(self, **fields: object) -> None:
        for name, value in fields.items():
            setattr(self, name, value)
        self.update()

    def draw(self, painter: QPainter) -> None:
        below, above = (replace(self._view.options.adjustment, tint=each if self.tinted else None) for each in TINTS)
        if self.upper and self.upper_size:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(self.upper_to_view.map(self.upper.outline))
        if self.base:
            self.base.draw(painter, self.to_view, below)
        if self.upper and self.upper_size:
            painter.setPen(Qt.GlobalColor.gray)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPolygon(self.upper_to_view.map(self.upper.outline))
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
            painter.setOpacity(self.opacity)
            self.upper.draw(painter, self.upper_to_view, above)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self._held = event.position()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is not None:
            self.set(shift=self.shift + (event.position() - self._held) / self.zoom)
            self._held = event.position()
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self.set(shift=self.shift + ARROWS[Qt.Key(event.key())] / self.zoom)
        else:
            super().keyPressEvent(event)


def _pages(*spots: Spot) -> object:
    return tuple((each.document, each.page) for each in spots)


class LightBox(Panel):
    scale_asked = Signal(Spot)

    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session)
        glass = self.glass = Glass(view)
        self._names = Elided(bold=True), Elided(bold=True)
        self.turn = named(QDoubleSpinBox(decimals=1, minimum=-180, maximum=180, singleStep=0.5), "Turn")
        self.turn.setSuffix("°")
        self.turn.valueChanged.connect(lambda value: glass.set(degrees=value))
        opacity = slider(0, 100, 70, "Opacity of the upper page", lambda value: glass.set(opacity=value / 100))
        opacity.setFixedWidth(110)
        tinted = QCheckBox("Tint")
        tinted.setChecked(True)
        tinted.toggled.connect(lambda on: glass.set(tinted=on))
        self._unscaled: list[Spot] = []
        self._pair: tuple[Spot, Spot] | None = None
        self._alignments: dict[object, tuple[object, QPointF, QPointF, float]] = {}
        """By the two pages: the spots that were in focus, and how the upper page lay."""
        self.set_scale = button("Set the Scale…", lambda: self.scale_asked.emit(self._unscaled[0]))
        self.unscaled = Banner("caution", "", self.set_scale)
        swatches = [Swatch(((*each, 255),), 11) for each in TINTS]
        names = row(swatches[0], self._names[0], swatches[1], self._names[1], margins=(12, 8, 12, 8))
        controls = label("Turn", "muted"), self.turn, label("Opacity", "muted"), opacity, tinted, STRETCH
        self.advice = label(role="muted", wrap=True, size=0.9)
        foot = column(
            row(*controls, button("Line up again", self._line_up)), self.advice, margins=(12, 6, 12, 6), spacing=4
        )
        layout = column(names, self.unscaled, glass, rule(), foot)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        on_panel(self)
        view.changed.connect(glass.update)

    def refresh(self) -> None:
        session, glass = self.session, self.glass
        contents, lower, upper = session.contents, session.focus.questioned, session.focus.other
        for name, spot in zip(self._names, (lower, upper), strict=True):
            name.show_text(session.full_name(spot.document) if spot else "")
        if lower is None or upper is None:
            self.is_new(None)
            self.unscaled.say("")
            glass.set(
                hint="Choose a questioned document and an exemplar to lay one over the other.", base=None, upper=None
            )
            return
        sizes = [contents.page_size(each.document, each.page) for each in (lower, upper)]
        readings = [contents.reading(each.document) for each in (lower, upper)]
        if not self.is_new((lower, upper, sizes, readings)):
            return
        if self._pair:
            self._alignments[_pages(*self._pair)] = self._pair, glass.pivot, glass.shift, self.turn.value()
            self._pair = None
        glass.set(hint="Laying the pages…", base=None, upper=None)
        viewer = session.viewer

        def fetch(task: Task) -> list[tuple[Raster, float]]:
            fetched = []
            for spot, page_size, reading in zip((lower, upper), sizes, readings, strict=True):
                task.checkpoint()
                page = viewer.page(spot.document, contents.exhibit_of(spot.document).sha256, spot.page)
                description = viewer.description(reading) if reading else None
                turns = [
                    each.rotation for each in (description.pages if description else ()) if each.index == spot.page
                ]
                fetched.append((Raster(page.pixels, page_size.width, page_size.height), round(sum(turns) / 90) * 90.0))
            return fetched

        def lay(fetched: list[tuple[Raster, float]]) -> None:
            glass.lay(sizes[0], fetched[0][1])
            glass.set(
                hint="", base=fetched[0][0], upper=fetched[1][0], upper_size=sizes[1], quarter_turns=fetched[1][1]
            )
            self._say_scale(
                [each for each, page_size in zip((lower, upper), sizes, strict=True) if not page_size.resolution]
            )
            self._line_up()
            self._pair = lower, upper
            kept = self._alignments.get(_pages(lower, upper))
            if kept and (kept[0] == self._pair or not (lower.word and upper.word)):
                glass.set(pivot=kept[1], shift=kept[2])
                self.turn.setValue(kept[3])

        session.jobs.look("light box", fetch, lay)

    def _say_scale(self, unscaled: list[Spot]) -> None:
        names = " and ".join(self.session.name(each.document) for each in unscaled)
        warning = f"Not at true scale: the resolution of {names} is unknown."
        self._unscaled = [each for each in unscaled if self.session.can_edit(each.document)]
        self.set_scale.setVisible(bool(self._unscaled))
        self.unscaled.say(warning if unscaled else "")
        how = "Drag the upper page, or nudge it with the arrow keys. Shift-drag moves both."
        self.advice.setText(how if unscaled else f"Both pages are at one true scale. {how}")

    def _line_up(self) -> None:
        """On the two words in focus if there are two, and otherwise on the pages' middles."""
        glass, lower, upper = self.glass, self.session.focus.questioned, self.session.focus.other
        if not (lower and upper and glass.upper):
            return
        self.turn.setValue(0)
        if lower.word and upper.word:
            glass.set(pivot=QRectF(*upper.word).center(), shift=glass.to_upright.map(QRectF(*lower.word).center()))
            glass.bring_into_view(QRectF(*lower.word), 110)
        else:
            glass.set(pivot=glass.upper.area.center(), shift=QPointF())
            glass.fit()
