"""One page with its words, regions, measurements and overlay, and the mouse that edits them."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPolygonF

from examiner_app.case.records import Edits, Measurement
from examiner_app.layout.model import Box, PageLayout, Reason
from examiner_app.ui.focus import Side, Spot
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.canvas import Canvas
from examiner_app.ui.page.options import View
from examiner_app.ui.page.raster import CHANNELS, Adjustment, Raster
from examiner_app.ui.page.tools import TOOLS, Tool
from examiner_app.ui.session import Session

LEVEL_ENOUGH = 4
"""Degrees of skew up to which a word is outlined by its upright box."""
NEAR = 6
"""Screen pixels within which a click is on a line."""


class SheetView(Canvas):
    picked = Signal()
    fit_asked = Signal()

    def __init__(self, session: Session, view: View, side: Side) -> None:
        super().__init__()
        self.session, self.view, self.side = session, view, side
        self.spot: Spot | None = None
        self.scan: Raster | None = None
        self.cleaned: Raster | None = None
        self.overlay: Raster | None = None
        self.found: PageLayout | None = None
        self.edits = Edits()
        self.words: list[Box] = []
        """Those picked, like the two below."""
        self.region: Box | None = None
        self.measurement: Measurement | None = None
        self.tool: Tool = TOOLS["select"](self)
        self._tool_has_mouse = False
        self.setAccessibleName("Questioned page" if side == "questioned" else "Known page")

    def take_tool(self, name: str) -> None:
        self.tool = TOOLS[name](self)
        self.setCursor(self.tool.cursor)
        self.update()

    @property
    def editable(self) -> bool:
        return self.spot is not None and self.session.can_edit(self.spot.document)

    @property
    def rotation(self) -> float:
        return self.edits.rotation if self.edits.rotation is not None else self.found.rotation if self.found else 0

    @property
    def all_boxes(self) -> list[Box] | None:
        """What an edit of the boxes starts from, those under a mask included. None until the page is read."""
        if self.edits.words is not None:
            return list(self.edits.words)
        return [word.box for word in self.found.words] if self.found else None

    @property
    def boxes(self) -> list[Box]:
        masks, keep = ([QRectF(*each) for each in boxes] for boxes in (self.edits.masks, self.edits.keep))

        def counts(box: Box) -> bool:
            area = QRectF(*box)
            return not any(each.contains(area) for each in masks) and (not keep or any(map(area.intersects, keep)))

        return list(filter(counts, self.all_boxes or ())) if masks or keep else self.all_boxes or []

    @property
    def measurements(self) -> list[Measurement]:
        here = (self.spot.document, self.spot.page) if self.spot else None
        return [each for each in self.session.contents.measurements.values() if (each.document, each.page) == here]

    def word_at(self, position: QPointF) -> Box | None:
        point = self.to_page(position)
        return min(
            (box for box in self.boxes if QRectF(*box).contains(point)), key=lambda box: box[2] * box[3], default=None
        )

    def pick_at(self, position: QPointF, *, add: bool = False) -> None:
        point, word = self.to_page(position), self.word_at(position)
        measurement = next((each for each in self.measurements if self._touches(each, position)), None)
        regions = [box for box in (*self.edits.masks, *self.edits.keep) if QRectF(*box).contains(point)]
        if measurement:
            self.pick(measurement=measurement)
        elif word and add:
            self.pick([each for each in self.words if each != word] if word in self.words else [*self.words, word])
        elif word:
            self.pick([word])
        elif not add:
            self.pick(region=regions[0] if regions else None)

    def pick(
        self, words: list[Box] | None = None, *, region: Box | None = None, measurement: Measurement | None = None
    ) -> None:
        self.words, self.region, self.measurement = words or [], region, measurement
        if self.spot:
            self.session.show(
                Spot(self.spot.document, self.spot.page, self.words[0] if self.words else None), self.side
            )
        self.picked.emit()
        self.update()

    def _touches(self, measurement: Measurement, position: QPointF) -> bool:
        points = [self.to_view.map(QPointF(*each)) for each in measurement.points]
        for start, end in pairwise(points):
            run = end - start
            along = QPointF.dotProduct(position - start, run) / max(QPointF.dotProduct(run, run), 1e-9)
            if QLineF(position, start + run * min(max(along, 0), 1)).length() < NEAR:
                return True
        return False

    def _outlines(self) -> list[QPolygonF]:
        if self.found and self.edits.words is None and abs((self.rotation + 45) % 90 - 45) > LEVEL_ENOUGH:
            return [QPolygonF([QPointF(*each) for each in word.quad.tolist()]) for word in self.found.words]
        return [QPolygonF(QRectF(*box)) for box in self.boxes]

    def draw(self, painter: QPainter) -> None:
        assert self.sheet is not None
        options, to_view = self.view.options, self.to_view
        if self.cleaned:
            self.cleaned.draw(painter, to_view)
        elif self.scan:
            grey = self.overlay and options.overlay == "evidence" and options.adjustment.channel == CHANNELS[0]
            # Blue ink would pass for ink that speaks for the candidate.
            self.scan.draw(
                painter, to_view, replace(options.adjustment, channel="Grey") if grey else options.adjustment
            )
        if self.overlay:
            painter.save()
            painter.setOpacity(options.opacity)
            if options.overlay == "attention" and not options.adjustment.inverted:  # as a highlighter: ink stays dark
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
            self.overlay.draw(painter, to_view)
            painter.restore()
        marks.regions(painter, to_view, self.edits, self.sheet)
        if options.boxes or self.tool.needs_boxes:
            blue_is_taken = options.overlay == "evidence" or options.cleaned
            marks.words(painter, to_view, self._outlines(), colours.MASK if blue_is_taken else colours.WORD)
        for box in [self.region] if self.region else self.words:
            marks.chosen(
                painter, to_view, box, grips=self.editable and len(self.words) == 1 and options.tool == "select"
            )
        for each in self.measurements:
            marks.measurement(painter, to_view, each.points, self.sheet, each.note, lit=each == self.measurement)
        self.tool.draw(painter)
        self._draw_keys(painter)

    def _draw_keys(self, painter: QPainter) -> None:
        options, corner = self.view.options, QPointF(8, self.height() - 8)
        if self.tool.advice and self.editable:
            marks.tag(painter, QPointF(8, 26), f"{self.tool.advice} Esc to stop.", colours.WORD)
        if self.cleaned:
            corner = marks.tag(painter, corner, "Handwriting", colours.INK)
            for reason in Reason:
                corner = marks.tag(
                    painter, corner, reason.value.capitalize(), colours.LEFT_OUT.get(reason, colours.MASK)
                )
        elif options.cleaned:
            marks.tag(painter, corner, "Cleaning…", colours.MASK)
        elif options.adjustment != Adjustment():
            marks.tag(painter, corner, "Adjusted for viewing", colours.MASK)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.spot is None:
            return
        if self.session.focus.front != self.side:
            self.session.look_at(front=self.side)
        if event.button() == Qt.MouseButton.RightButton and self.word_at(event.position()) not in self.words:
            self.pick_at(event.position())
        self._tool_has_mouse = event.button() == Qt.MouseButton.LeftButton and self.tool.press(event)
        if not self._tool_has_mouse:
            super().mousePressEvent(event)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.spot and self.view.options.tool == "select" and event.button() == Qt.MouseButton.LeftButton:
            far = self.zoom < 1.2 * self.fitting_zoom()
            self.glide(3, self.from_middle(event.position())) if far else self.fit_asked.emit()
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.spot is not None:
            self.tool.move(event)
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.spot is not None and event.button() == Qt.MouseButton.LeftButton:
            self.tool.release(event)
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.view.set(tool="select")
            self.take_tool("select")
            self.pick()
        else:
            super().keyPressEvent(event)
