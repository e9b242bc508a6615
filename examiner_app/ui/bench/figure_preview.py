"""The preview of a figure as it will be printed, on which the examiner selects regions and draws arrows."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QTransform

from examiner_app.case.records import PageSize
from examiner_app.case.records.bench import Arrow
from examiner_app.report.annotations import draw_arrow
from examiner_app.report.bands import draw_bands
from examiner_app.report.elements import TEXT_WIDTH
from examiner_app.report.plates import ARROW_COLOUR, ARROW_RING_RADIUS, RenderedFigure
from examiner_app.ui.page import colours
from examiner_app.ui.page.canvas import ARROW_KEYS
from examiner_app.ui.page.tool_canvas import DRAG_THRESHOLD, BaseTool, ToolCanvas
from examiner_app.ui.painting import set_style

PIXELS_PER_POINT = 4
"""The canvas's pixels per typographic point."""
MARGIN = 14
"""The margin around the figure, in points."""
SHAFT_LENGTH = 10.0
"""The distance in points from an arrow's tip to its number, when the arrow is placed with a single click."""


@dataclass(frozen=True)
class FigureSelection:
    """The selection in a figure: a region by its index, or one of that region's arrows."""

    excerpt: int
    arrow: Arrow | None = None


class FigurePreview(ToolCanvas):
    """A zoomable preview of one figure."""

    arrow_drawn = Signal(int, QPointF, QPointF)
    """Emitted with a region's index, and the new arrow's tail and tip in the pixels of its page."""
    picked = Signal()
    delete_pressed = Signal()
    move_pressed = Signal(int)
    arrows_asked = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.shown: RenderedFigure | None = None
        self.pick: FigureSelection | None = None
        self.setAccessibleName("Figure")
        self.draw_arrows(False)

    def draw_arrows(self, on: bool) -> None:
        """Switch between the tool that draws arrows and the tool that selects."""
        self.set_tool(ArrowTool(self) if on else FigureSelectTool(self))

    def show_figure(self, shown: RenderedFigure | None, hint: str = "") -> None:
        """Show a typeset figure, or `hint` if there is none. An edit of the same figure keeps the zoom and position."""
        same = bool(shown and self.shown and shown.figure.id == self.shown.figure.id)
        stays, zoom, middle = same and not self.fitted, self.zoom, self.to_page(QRectF(self.rect()).center())
        self.shown, self.hint = shown, hint
        size = QSizeF(TEXT_WIDTH + 2 * MARGIN, shown.height + 2 * MARGIN) * PIXELS_PER_POINT if shown else None
        self.set_page(PageSize(width=round(size.width()), height=round(size.height())) if size else None)
        self.look(zoom, self.to_upright.map(middle)) if stays else self.fit()
        self.choose(self.pick if same and self.pick in self.picks() else None)

    def picks(self) -> list[FigureSelection]:
        """Return the figure's regions and arrows, in the order in which the keyboard steps through them."""
        excerpts = self.shown.figure.excerpts if self.shown else ()
        return [FigureSelection(at, arrow) for at, each in enumerate(excerpts) for arrow in (None, *each.arrows)]

    def choose(self, pick: FigureSelection | None) -> None:
        """Select one of the figure's page regions or arrows, or clear the selection."""
        self.pick = pick
        self.picked.emit()
        self.update()

    @property
    def paper_to_view(self) -> QTransform:
        """The transform from the figure's coordinates, in points (1/72 inch), to the widget's pixels."""
        return QTransform.fromScale(PIXELS_PER_POINT, PIXELS_PER_POINT).translate(MARGIN, MARGIN) * self.to_view

    def on_paper(self, point: QPointF) -> QPointF:
        """Convert a position from the canvas's pixels to the figure's coordinates, in points (1/72 inch)."""
        return point / PIXELS_PER_POINT - QPointF(MARGIN, MARGIN)

    def area_of(self, pick: FigureSelection) -> QRectF:
        """Return the rectangle that a region or an arrow's number covers in the figure, in points (1/72 inch)."""
        assert self.shown is not None
        placed = self.shown.placed[pick.excerpt]
        if pick.arrow is None:
            return placed.area
        ring = placed.ring_at(placed.from_page.map(QPointF(*pick.arrow.tail)))
        return QRectF(ring, ring).adjusted(-ARROW_RING_RADIUS, -ARROW_RING_RADIUS, ARROW_RING_RADIUS, ARROW_RING_RADIUS)

    def draw(self, painter: QPainter) -> None:
        """Paint the figure and the selection."""
        if self.shown is None:
            return
        painter.save()
        painter.setTransform(self.paper_to_view)
        draw_bands(painter, self.shown.bands)
        painter.restore()
        if self.pick:
            set_style(painter, colours.CHOSEN, 2)
            painter.drawRect(self.paper_to_view.mapRect(self.area_of(self.pick)).adjusted(-2, -2, 2, 2))
        self.draw_tool(painter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers, picks = Qt.Key(event.key()), event.modifiers(), self.picks()
        step = 0 if self.has_crosshair or key not in ARROW_KEYS else round(ARROW_KEYS[key].x())
        if key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_pressed.emit()
        elif key in (Qt.Key.Key_A, Qt.Key.Key_Escape):
            self.arrows_asked.emit(key == Qt.Key.Key_A and not self.has_crosshair)
        elif step and modifiers & Qt.KeyboardModifier.AltModifier:
            self.move_pressed.emit(step)
        elif step and picks and modifiers & Qt.KeyboardModifier.ControlModifier:
            self.choose(picks[(picks.index(self.pick) + step if self.pick else min(step, 0)) % len(picks)])
        else:
            super().keyPressEvent(event)


class FigureSelectTool(BaseTool):
    """Selects the region or arrow under a click. A drag pans."""

    cursor = Qt.CursorShape.ArrowCursor
    page: FigurePreview
    _pressed = QPointF()

    def press(self, event: QMouseEvent) -> bool:
        """Return False, so that the canvas handles the mouse press and a drag pans the view."""
        self._pressed = event.position()
        return False

    def release(self, event: QMouseEvent) -> None:
        """Select what is under the pointer, if this was a click."""
        preview = self.page
        if QLineF(self._pressed, event.position()).length() < DRAG_THRESHOLD:
            at = preview.on_paper(preview.to_page(event.position()))
            preview.choose(
                next((each for each in reversed(preview.picks()) if preview.area_of(each).contains(at)), None)
            )


class ArrowTool(BaseTool):
    """Draws a numbered arrow on a region."""

    advice = (
        "Click a feature of the writing to add a numbered arrow. To choose where the number goes, drag from the "
        "number's place to the feature."
    )
    page: FigurePreview

    @property
    def usable(self) -> bool:
        """Whether a figure is shown."""
        return self.page.shown is not None

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Emit `arrow_drawn` for an arrow from `start` to the pointer.

        After a click without a drag, the arrow's numbered tail is placed automatically, away from the ink.
        """
        preview = self.page
        tail, tip = preview.on_paper(start), preview.on_paper(self.now)
        for index, placed in enumerate(preview.shown.placed if preview.shown else ()):
            if placed.area.contains(tip) and not placed.cut.absent:
                if not dragged:
                    tail = (
                        placed.labels()
                        .place(QSizeF(3 * ARROW_RING_RADIUS, 3 * ARROW_RING_RADIUS), [tip], SHAFT_LENGTH)
                        .center()
                    )
                to_page = placed.from_page.inverted()[0]
                preview.arrow_drawn.emit(index, to_page.map(placed.ring_at(tail)), to_page.map(tip))

    def draw(self, painter: QPainter) -> None:
        """Paint the arrow that is being dragged."""
        if self.start is not None:
            ends = map(self.page.to_view.map, (self.start, self.now))
            draw_arrow(
                painter, next(ends), next(ends), ARROW_RING_RADIUS * PIXELS_PER_POINT * self.page.zoom, ARROW_COLOUR
            )
