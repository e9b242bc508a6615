"""What the mouse does on a page: one class a tool."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from examiner_app.case import dividing, edits, page_edits
from examiner_app.case.contents import Change
from examiner_app.case.measuring import dpi_from_length
from examiner_app.case.records import Measurement, Point
from examiner_app.layout.model import Box
from examiner_app.ui.dialogs import Form
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.page_view import PageView

DRAG = 4
"""Screen pixels that tell a drag from a click."""
_GRIP_CURSORS = {
    1: Qt.CursorShape.SizeFDiagCursor,
    -1: Qt.CursorShape.SizeBDiagCursor,
}


class Tool:
    cursor = Qt.CursorShape.CrossCursor
    needs_boxes = False
    advice = ""

    def __init__(self, page: PageView) -> None:
        self.page = page
        self.start: QPointF | None = None
        """Where the button went down, on the page."""
        self.now = QPointF()

    def press(self, event: QMouseEvent) -> bool:
        """Whether the tool takes this drag. If not, it pans."""
        if not self.page.editable:
            return False
        self.start = self.now = self.page.to_page(event.position())
        return True

    def move(self, event: QMouseEvent) -> None:
        self.now = self.page.to_page(event.position())
        self.page.update()

    def release(self, event: QMouseEvent) -> None:
        self.now = self.page.to_page(event.position())
        start, self.start = self.start, None
        if start is not None:
            self.finish(start, QLineF(start, self.now).length() * self.page.zoom >= DRAG)

    def finish(self, start: QPointF, dragged: bool) -> None:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def edit(self, make: Callable[..., Change], *arguments: Any, **keywords: Any) -> Change | None:
        assert self.page.spot is not None
        return self.page.session.edit(make, self.page.spot.document, self.page.spot.page, *arguments, **keywords)


def _box(area: QRectF) -> Box:
    area = area.normalized()
    return round(area.x()), round(area.y()), round(area.width()), round(area.height())


class Select(Tool):
    cursor = Qt.CursorShape.ArrowCursor
    _pressed = QPointF()
    _grip: tuple[int, int] | None = None

    def _grip_at(self, position: QPointF) -> tuple[int, int] | None:
        if len(self.page.words) != 1 or not self.page.editable or self.page.words[0] not in self.page.boxes:
            return None
        for direction, point in marks.handles(QRectF(*self.page.words[0])).items():
            if QLineF(self.page.to_view.map(point), position).length() <= marks.HANDLE + 2:
                return direction
        return None

    def press(self, event: QMouseEvent) -> bool:
        self._pressed, self._grip = event.position(), self._grip_at(event.position())
        return self._grip is not None and super().press(event)

    def move(self, event: QMouseEvent) -> None:
        if self.start is not None:
            super().move(event)
        elif event.buttons():
            self.page.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif self._grip_at(event.position()):
            way = event.position() - self.page.to_view.map(QRectF(*self.page.words[0]).center())
            x, y = (
                round(each / (marks.HANDLE + 3)) if abs(each) > marks.HANDLE + 3 else 0 for each in (way.x(), way.y())
            )
            straight = Qt.CursorShape.SizeHorCursor if x else Qt.CursorShape.SizeVerCursor
            self.page.setCursor(_GRIP_CURSORS[1 if x * y > 0 else -1] if x and y else straight)
        else:
            self.page.setCursor(self.cursor)

    def release(self, event: QMouseEvent) -> None:
        self.page.setCursor(self.cursor)
        if QLineF(self._pressed, event.position()).length() < DRAG:
            self.start = None
            more = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
            self.page.pick_at(event.position(), add=bool(event.modifiers() & more))
        super().release(event)

    def _resized(self, start: QPointF) -> Box:
        assert self._grip is not None
        (x, y), shift = self._grip, self.now - start
        sides = shift.x() * (x < 0), shift.y() * (y < 0), shift.x() * (x > 0), shift.y() * (y > 0)
        return _box(QRectF(*self.page.words[0]).adjusted(*sides))

    def finish(self, start: QPointF, dragged: bool) -> None:
        if self.page.words:
            old, new = self.page.words[0], self._resized(start)
            if self.edit(page_edits.resize_word, self.page.all_boxes, old, new):
                self.page.pick([new] if new in self.page.boxes else [])

    def draw(self, painter: QPainter) -> None:
        if self.start is not None and self.page.words:
            marks.chosen(painter, self.page.to_view, self._resized(self.start), grips=False)


class _Rectangle(Tool):
    colour = colours.WORD

    def finish(self, start: QPointF, dragged: bool) -> None:
        if dragged:
            self.use(_box(QRectF(start, self.now)))

    def use(self, box: Box) -> None:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        if self.start is not None:
            painter.setPen(QPen(QColor(self.colour), 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(marks.faded(self.colour, 40))
            painter.drawRect(self.page.to_view.mapRect(QRectF(self.start, self.now).normalized()))


class AddWord(_Rectangle):
    needs_boxes = True
    advice = "Drag a box around the word."

    def use(self, box: Box) -> None:
        if self.page.all_boxes is None:
            self.page.session.complained.emit("This page has not been examined yet.")
        else:
            self.edit(page_edits.add_word, self.page.all_boxes, box)


class Mask(_Rectangle):
    colour = colours.MASK
    advice = "Drag over what is to be left out."

    def use(self, box: Box) -> None:
        self.edit(page_edits.mask_region, box)


class Keep(_Rectangle):
    colour = colours.KEEP
    advice = "Drag around the writing to examine. The rest of this page is left out."

    def use(self, box: Box) -> None:
        self.edit(page_edits.keep_region, box)


class Separate(_Rectangle):
    colour = colours.KEEP
    advice = "Drag around writing that is to be a document of its own."

    def use(self, box: Box) -> None:
        if self.edit(dividing.separate_region, box):
            self.page.view.set(tool="select")


class Split(Tool):
    needs_boxes = True
    advice = "Click a word box where it should be cut in two."

    def _cut(self) -> tuple[Box | None, bool]:
        return self.page.word_at(self.page.to_view.map(self.now)), round(self.page.rotation / 90) % 2 == 1

    def finish(self, start: QPointF, dragged: bool) -> None:
        box, sideways = self._cut()
        if box:
            at = round(self.now.y() if sideways else self.now.x())
            self.edit(page_edits.split_word, self.page.all_boxes, box, at, sideways=sideways)

    def draw(self, painter: QPainter) -> None:
        box, sideways = self._cut()
        if box:
            area, x, y = QRectF(*box), self.now.x(), self.now.y()
            line = QLineF(area.left(), y, area.right(), y) if sideways else QLineF(x, area.top(), x, area.bottom())
            painter.setPen(QPen(QColor(colours.CHOSEN), 2))
            painter.drawLine(self.page.to_view.map(line))


class Length(Tool):
    advice = "Drag from one point to the other, or click each."
    needed = 2

    def __init__(self, page: PageView) -> None:
        super().__init__(page)
        self.points: list[Point] = []

    def finish(self, start: QPointF, dragged: bool) -> None:
        for each in [start, self.now] if dragged and not self.points else [self.now]:
            point = round(each.x(), 1), round(each.y(), 1)
            if point not in self.points:
                self.points.append(point)
        if len(self.points) == self.needed:
            points, self.points = self.points, []
            self.use(points)

    def use(self, points: list[Point]) -> None:
        assert self.page.spot is not None
        measurement = Measurement(document=self.page.spot.document, page=self.page.spot.page, points=tuple(points))
        self.page.session.edit(edits.add_measurement, measurement)

    def draw(self, painter: QPainter) -> None:
        points = self.points or ([] if self.start is None else [(self.start.x(), self.start.y())])
        if points and self.page.page_size:
            marks.measurement(painter, self.page.to_view, [*points, (self.now.x(), self.now.y())], self.page.page_size)


class Angle(Length):
    advice = "Click the end of one arm, the corner, and the end of the other."
    needed = 3


class Scale(Length):
    advice = "Drag along something of known length, such as a ruler or the sheet's edge."

    def use(self, points: list[Point]) -> None:
        spot, page_size, session = self.page.spot, self.page.page_size, self.page.session
        assert spot is not None and page_size is not None
        form = Form(self.page, "Set the scale", note="How long is the line that you drew?")
        length = form.number("Length", 100, 0.1, 5000, " mm")

        def save() -> bool:
            dpi = dpi_from_length(points[0], points[1], length.value(), page_size)
            return session.commit(page_edits.set_scale(session.case.contents, spot.document, [spot.page], dpi))

        if form.run(save):
            self.page.view.set(tool="select")


TOOLS: dict[str, type[Tool]] = {
    "select": Select,
    "add-word": AddWord,
    "split": Split,
    "mask": Mask,
    "keep": Keep,
    "separate": Separate,
    "length": Length,
    "angle": Angle,
    "scale": Scale,
}
