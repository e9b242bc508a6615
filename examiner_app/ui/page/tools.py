"""The tools that select and edit things on a page, with one class for each tool. `BaseTool` documents their methods."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from examiner_app.bench.enhancement import InkSeparationError, sample_inks
from examiner_app.case.edits import dividing, page_edits
from examiner_app.case.edits.figure_edits import add_excerpt
from examiner_app.case.figures.excerpts import with_margin
from examiner_app.case.records.contents import Change
from examiner_app.layout.elements import Box, FreehandShape
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.measuring_tools import MEASURING_TOOLS
from examiner_app.ui.page.page_canvas import rect_to_box
from examiner_app.ui.page.page_view import PageView
from examiner_app.ui.page.tool_canvas import DRAG_THRESHOLD, BaseTool
from examiner_app.ui.painting import DASHED, set_style

SMOOTHING = 0.7
"""A freehand line may be simplified by up to this many screen pixels."""


class PageTool(BaseTool):
    """The base of the tools that work on a `PageView` and need an editable page."""

    page: PageView

    @property
    def usable(self) -> bool:
        """Whether the page can be edited."""
        return self.page.editable

    def edit(self, make: Callable[..., Change], *arguments: Any, **keywords: Any) -> Change | None:
        """Apply the edit `make` to this page, and return the change, or None if it was refused."""
        assert self.page.spot is not None
        return self.page.session.edit(make, self.page.spot.document, self.page.spot.page, *arguments, **keywords)


class SelectTool(PageTool):
    """Selects words, regions and measurements, and resizes a word box by its handles."""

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
        """Start resizing, and return True, only if the mouse is pressed on a handle of the selected word's box."""
        self._pressed, self._grip = event.position(), self._grip_at(event.position())
        return self._grip is not None and super().press(event)

    def move(self, event: QMouseEvent) -> None:
        """Follow a resize, or choose the cursor for what is under the pointer."""
        if self.start is not None:
            super().move(event)
        elif event.buttons():
            self.page.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif self._grip_at(event.position()):
            offset = event.position() - self.page.to_view.map(QRectF(*self.page.words[0]).center())
            x, y = (
                round(each / (marks.HANDLE + 3)) if abs(each) > marks.HANDLE + 3 else 0
                for each in (offset.x(), offset.y())
            )
            straight = Qt.CursorShape.SizeHorCursor if x else Qt.CursorShape.SizeVerCursor
            diagonal = Qt.CursorShape.SizeFDiagCursor if x * y > 0 else Qt.CursorShape.SizeBDiagCursor
            self.page.setCursor(diagonal if x and y else straight)
        else:
            self.page.setCursor(self.cursor)

    def release(self, event: QMouseEvent) -> None:
        """Select what was clicked, or finish a resize. Ctrl or Shift adds a word to the selection."""
        self.page.setCursor(self.cursor)
        if QLineF(self._pressed, event.position()).length() < DRAG_THRESHOLD:
            self.start = None
            more = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
            self.page.pick_at(event.position(), add=bool(event.modifiers() & more))
        super().release(event)

    def _resized(self, start: QPointF) -> Box:
        assert self._grip is not None
        (x, y), shift = self._grip, self.now - start
        sides = shift.x() * (x < 0), shift.y() * (y < 0), shift.x() * (x > 0), shift.y() * (y > 0)
        return rect_to_box(QRectF(*self.page.words[0]).adjusted(*sides))

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Save the resized word box."""
        if self.page.words:
            old, new = self.page.words[0], self._resized(start)
            if self.edit(page_edits.resize_word, self.page.all_boxes, old, new):
                self.page.pick([new] if new in self.page.boxes else [])

    def draw(self, painter: QPainter) -> None:
        """Paint the word box at its new size."""
        if self.start is not None and self.page.words:
            marks.draw_selection(painter, self.page.to_view, self._resized(self.start), grips=False)


class _RectangleTool(PageTool):
    """The base of the tools that drag out a rectangle."""

    colour, drags = colours.WORD, True

    def finish(self, start: QPointF, dragged: bool) -> None:
        if dragged:
            self.use(rect_to_box(QRectF(start, self.now)))

    def use(self, box: Box) -> None:
        """Act on the box that was dragged out, in page coordinates."""
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        if self.start is not None:
            set_style(painter, self.colour, 1.5, DASHED, fill=marks.with_alpha(self.colour, 40))
            painter.drawRect(self.page.to_view.mapRect(QRectF(self.start, self.now).normalized()))


class AddWordTool(_RectangleTool):
    """Adds a word box."""

    needs_boxes = True
    advice = "Drag a box around the word."

    def use(self, box: Box) -> None:
        """Add the box as a word, if the page has been examined."""
        if self.page.all_boxes is None:
            self.page.session.error_reported.emit("This page has not been examined yet.")
        else:
            self.edit(page_edits.add_word, self.page.all_boxes, box)


class MaskTool(_RectangleTool):
    """Masks a rectangle, so that its ink is not examined."""

    colour = colours.MASK
    advice = "Drag over the area that should not be examined."

    def use(self, box: Box) -> None:
        """Mask the box."""
        self.edit(page_edits.mask_region, box)


class KeepTool(_RectangleTool):
    """Marks a rectangle as a region to examine, so that the ink outside such regions is ignored."""

    colour = colours.KEEP
    advice = "Drag around the writing to examine. The rest of this page is left out."

    def use(self, box: Box) -> None:
        """Add the box to the kept regions of the page."""
        self.edit(page_edits.keep_region, box)


class SeparateTool(_RectangleTool):
    """Creates a separate document from the rectangle that the examiner drags on a page."""

    colour = colours.KEEP
    advice = "Drag around the writing that should become a separate document."

    def use(self, box: Box) -> None:
        """Make the dragged box a document of its own, and switch back to the Select tool."""
        if self.edit(dividing.separate_region, box):
            self.page.view.set(tool="select")


class SplitWordTool(PageTool):
    """Splits a word box in two at the point that is clicked."""

    needs_boxes = True
    advice = "Click a word box where it should be cut in two."

    def _cut(self) -> tuple[Box | None, bool]:
        return self.page.word_at(self.page.to_view.map(self.now)), round(self.page.rotation / 90) % 2 == 1

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Split the word box under the pointer."""
        box, sideways = self._cut()
        if box:
            at = round(self.now.y() if sideways else self.now.x())
            self.edit(page_edits.split_word, self.page.all_boxes, box, at, sideways=sideways)

    def draw(self, painter: QPainter) -> None:
        """Paint the line along which the box would be split."""
        box, sideways = self._cut()
        if box:
            area, x, y = QRectF(*box), self.now.x(), self.now.y()
            line = QLineF(area.left(), y, area.right(), y) if sideways else QLineF(x, area.top(), x, area.bottom())
            painter.setPen(QPen(QColor(colours.CHOSEN), 2))
            painter.drawLine(self.page.to_view.map(line))


class LassoTool(PageTool):
    """Masks the area inside a freehand outline."""

    advice = "Draw around the area that should not be examined."
    colour, drags = colours.MASK, True
    _path: list[QPointF]

    @property
    def brush(self) -> int:
        """The width of the stroke in page pixels, or 0 for a closed outline."""
        return 0

    def press(self, event: QMouseEvent) -> bool:
        """Start a new shape."""
        self._path = [self.page.to_page(event.position())]
        return super().press(event)

    def move(self, event: QMouseEvent) -> None:
        """Extend the shape to the pointer."""
        super().move(event)
        if self.start is not None:
            self._path.append(self.now)

    def _shape(self) -> FreehandShape:
        """Return the drawn shape, without points that make no visible difference."""
        points = np.array([(each.x(), each.y()) for each in (*self._path, self.now)], np.float32)
        kept = cv2.approxPolyDP(points, SMOOTHING / self.page.zoom, closed=not self.brush)[:, 0].round().astype(int)
        corners = list(map(tuple, kept.tolist()))
        return FreehandShape(tuple(dict.fromkeys(corners) if len(corners) < 3 else corners), self.brush)

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Mask the shape, unless it is an outline no larger than a click."""
        if (shape := self._shape()).brush or max(shape.box[2:]) * self.page.zoom >= DRAG_THRESHOLD:
            self.edit(page_edits.mask_shape, shape)

    def draw(self, painter: QPainter) -> None:
        """Paint the shape so far."""
        if self.start is not None:
            path = self.page.to_view.map(marks.shape_path(self._shape()))
            painter.fillPath(path, marks.with_alpha(self.colour, 70))
            if not self.brush:
                painter.strokePath(path, QPen(QColor(self.colour), 1.5, Qt.PenStyle.DashLine))


class BrushTool(LassoTool):
    """Masks the area that is painted over."""

    advice = "Paint over the area that should not be examined."

    @property
    def brush(self) -> int:
        """The width of the brush in page pixels at the current zoom."""
        return max(round(self.page.view.options.brush / self.page.zoom), page_edits.MIN_BOX_SIDE)

    def draw(self, painter: QPainter) -> None:
        """Paint the stroke so far, and the outline of the brush at the pointer."""
        super().draw(painter)
        if self.page.pointer is not None:
            set_style(painter, self.colour, 1)
            painter.drawEllipse(self.page.to_view.map(self.page.pointer), *[self.brush * self.page.zoom / 2] * 2)


class ChartRegionTool(_RectangleTool):
    """Adds a word or a region to a chart."""

    colour = colours.CHOSEN
    needs_boxes = True
    advice = "Click a word, or drag around any region, to add it to the chart."

    @property
    def usable(self) -> bool:
        """Whether the case can be edited. The page may be read-only, as an exemplar from a collection is."""
        return self.page.session.can_edit()

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Add the dragged region, or the clicked word with a margin."""
        if dragged:
            super().finish(start, dragged)
        elif word := self.page.word_at(self.page.to_view.map(self.now)):
            self.use(with_margin(word))

    def use(self, box: Box) -> None:
        """Add the box to the current chart, or start a chart with it."""
        session, view = self.page.session, self.page.view
        if change := session.edit(
            lambda _: add_excerpt(session.unredacted, view.options.chart, self.page.excerpt(box))
        ):
            view.set(chart=change.steps[0].record.id)

    def draw(self, painter: QPainter) -> None:
        """Outline the regions of this page that are already in the chart, and the one that is being dragged."""
        page, chart = self.page, self.page.session.contents.figures.get(self.page.view.options.chart or "")
        set_style(painter, self.colour, 1.5, DASHED)
        for each in chart.excerpts if chart else ():
            if page.spot and (each.document, each.page) == (page.spot.document, page.spot.page):
                painter.drawRect(page.to_view.mapRect(QRectF(*each.box)))
        super().draw(painter)


class SeparateInksTool(PageTool):
    """Separates two inks for viewing, from one click on each."""

    advice = "Click a stroke in the ink that you want to keep, and then a stroke in the ink that you want to hide."
    _kept: QPointF | None = None

    @property
    def usable(self) -> bool:
        """Whether the scan is loaded."""
        return self.page.scan is not None

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Remember the first click. After the second, separate the two inks."""
        page, (kept, self._kept) = self.page, (self._kept, None)
        if kept is None:
            self._kept = self.now
        elif page.scan and page.spot:
            pixels, to_pixels = page.scan.level(math.inf)
            first, second = ((each.x(), each.y()) for each in map(to_pixels.map, (kept, self.now)))
            try:
                inks = sample_inks(pixels, first, second, max(2, round(DRAG_THRESHOLD / page.zoom * to_pixels.m11())))
            except InkSeparationError as error:
                page.session.error_reported.emit(str(error))
                return
            page.session.error_reported.emit("")
            adjustment = replace(page.view.options.adjustment, inks=inks)
            page.view.set(
                adjustment=adjustment, inks_of=(page.spot.document, page.spot.page), tool="select", overlay=""
            )

    def draw(self, painter: QPainter) -> None:
        """Label the point of the first click."""
        if self._kept is not None:
            marks.draw_tag(painter, self.page.to_view.map(self._kept) + QPointF(8, -8), "Keep", colours.KEEP)


PAGE_TOOLS: dict[str, type[BaseTool]] = {
    "select": SelectTool,
    "add-word": AddWordTool,
    "split": SplitWordTool,
    "mask": MaskTool,
    "keep": KeepTool,
    "separate": SeparateTool,
    "lasso": LassoTool,
    "brush": BrushTool,
    "excerpt": ChartRegionTool,
    "inks": SeparateInksTool,
    **MEASURING_TOOLS,
}
