"""What the mouse does on a page: one class a tool."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from examiner_app.bench.enhancing import InkError, inks_at
from examiner_app.case import dividing, page_edits
from examiner_app.case.contents import Change
from examiner_app.case.excerpts import with_room
from examiner_app.case.figure_edits import add_excerpt
from examiner_app.layout.model import Box, Shape
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.measuring_tools import MEASURING
from examiner_app.ui.page.page_canvas import box_of
from examiner_app.ui.page.page_view import PageView
from examiner_app.ui.page.tool_canvas import DRAG, BaseTool

SMOOTHING = 0.7
"""Screen pixels by which a freehand line may be straightened."""
_GRIP_CURSORS = {
    1: Qt.CursorShape.SizeFDiagCursor,
    -1: Qt.CursorShape.SizeBDiagCursor,
}


class Tool(BaseTool):
    """One that edits a page."""

    page: PageView

    @property
    def usable(self) -> bool:
        return self.page.editable

    def edit(self, make: Callable[..., Change], *arguments: Any, **keywords: Any) -> Change | None:
        assert self.page.spot is not None
        return self.page.session.edit(make, self.page.spot.document, self.page.spot.page, *arguments, **keywords)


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
        return box_of(QRectF(*self.page.words[0]).adjusted(*sides))

    def finish(self, start: QPointF, dragged: bool) -> None:
        if self.page.words:
            old, new = self.page.words[0], self._resized(start)
            if self.edit(page_edits.resize_word, self.page.all_boxes, old, new):
                self.page.pick([new] if new in self.page.boxes else [])

    def draw(self, painter: QPainter) -> None:
        if self.start is not None and self.page.words:
            marks.chosen(painter, self.page.to_view, self._resized(self.start), grips=False)


class _Rectangle(Tool):
    colour, drags = colours.WORD, True

    def finish(self, start: QPointF, dragged: bool) -> None:
        if dragged:
            self.use(box_of(QRectF(start, self.now)))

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


class Lasso(Tool):
    """Gives `use` the outline that was drawn."""

    advice = "Draw around what is to be left out."
    colour, drags = colours.MASK, True
    _path: list[QPointF]

    @property
    def brush(self) -> int:
        return 0

    def press(self, event: QMouseEvent) -> bool:
        self._path = [self.page.to_page(event.position())]
        return super().press(event)

    def move(self, event: QMouseEvent) -> None:
        super().move(event)
        if self.start is not None:
            self._path.append(self.now)

    def _shape(self) -> Shape:
        """Without the points that would not show."""
        points = np.array([(each.x(), each.y()) for each in (*self._path, self.now)], np.float32)
        kept = cv2.approxPolyDP(points, SMOOTHING / self.page.zoom, closed=not self.brush)[:, 0].round().astype(int)
        return Shape(
            tuple(dict.fromkeys(map(tuple, kept.tolist())) if len(kept) < 3 else map(tuple, kept.tolist())), self.brush
        )

    def finish(self, start: QPointF, dragged: bool) -> None:
        if (shape := self._shape()).brush or max(shape.box[2:]) * self.page.zoom >= DRAG:
            self.use(shape)

    def use(self, shape: Shape) -> None:
        self.edit(page_edits.mask_shape, shape)

    def draw(self, painter: QPainter) -> None:
        if self.start is not None:
            path = self.page.to_view.map(marks.shape_path(self._shape()))
            painter.fillPath(path, marks.faded(self.colour, 70))
            if not self.brush:
                painter.strokePath(path, QPen(QColor(self.colour), 1.5, Qt.PenStyle.DashLine))


class Brush(Lasso):
    advice = "Paint over what is to be left out."

    @property
    def brush(self) -> int:
        return max(round(self.page.view.options.brush / self.page.zoom), page_edits.SMALLEST_SIDE)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        if self.page.pointer is not None:
            painter.setPen(QPen(QColor(self.colour), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self.page.to_view.map(self.page.pointer), *[self.brush * self.page.zoom / 2] * 2)


class Charting(_Rectangle):
    colour = colours.CHOSEN
    needs_boxes = True
    advice = "Click a word, or drag around any region, to add it to the chart."

    @property
    def usable(self) -> bool:
        """A collection's exemplar can be charted too."""
        return self.page.session.can_edit()

    def finish(self, start: QPointF, dragged: bool) -> None:
        if dragged:
            super().finish(start, dragged)
        elif word := self.page.word_at(self.page.to_view.map(self.now)):
            self.use(with_room(word))

    def use(self, box: Box) -> None:
        session, view = self.page.session, self.page.view
        if change := session.edit(lambda _: add_excerpt(session.contents, view.options.chart, self.page.excerpt(box))):
            view.set(chart=change.steps[0].record.id)

    def draw(self, painter: QPainter) -> None:
        page, chart = self.page, self.page.session.contents.figures.get(self.page.view.options.chart or "")
        painter.setPen(QPen(QColor(self.colour), 1.5, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for each in chart.excerpts if chart else ():
            if page.spot and (each.document, each.page) == (page.spot.document, page.spot.page):
                painter.drawRect(page.to_view.mapRect(QRectF(*each.box)))
        super().draw(painter)


class PartInks(Tool):
    advice = "Click a stroke of the ink to keep, and then one of the ink to remove."
    _kept: QPointF | None = None

    @property
    def usable(self) -> bool:
        return self.page.scan is not None

    def finish(self, start: QPointF, dragged: bool) -> None:
        page, (kept, self._kept) = self.page, (self._kept, None)
        if kept is None:
            self._kept = self.now
        elif page.scan and page.spot:
            pixels, to_pixels = page.scan.level(math.inf)
            first, second = ((each.x(), each.y()) for each in map(to_pixels.map, (kept, self.now)))
            try:
                inks = inks_at(pixels, first, second, max(2, round(DRAG / page.zoom * to_pixels.m11())))
            except InkError as error:
                page.session.complained.emit(str(error))
                return
            page.session.complained.emit("")
            adjustment = replace(page.view.options.adjustment, inks=inks)
            page.view.set(
                adjustment=adjustment, inks_of=(page.spot.document, page.spot.page), tool="select", overlay=""
            )

    def draw(self, painter: QPainter) -> None:
        if self._kept is not None:
            marks.tag(painter, self.page.to_view.map(self._kept) + QPointF(8, -8), "Keep", colours.KEEP)


TOOLS: dict[str, type[BaseTool]] = {
    "select": Select,
    "add-word": AddWord,
    "split": Split,
    "mask": Mask,
    "keep": Keep,
    "separate": Separate,
    "lasso": Lasso,
    "brush": Brush,
    "excerpt": Charting,
    "inks": PartInks,
    **MEASURING,
}
