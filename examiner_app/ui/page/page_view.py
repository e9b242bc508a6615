"""One page with its words, regions, measurements and overlay."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QPainter, QPolygonF

from examiner_app.actions.focus import Side, Spot
from examiner_app.case.records import Edits, Measurement
from examiner_app.engine.two_hands import HandRegion
from examiner_app.layout.geometry import outline
from examiner_app.layout.model import Box, PageLayout
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.canvas import Canvas
from examiner_app.ui.page.options import View
from examiner_app.ui.page.raster import CHANNELS, Adjustment, Raster
from examiner_app.ui.session import Session

LEVEL_ENOUGH = 4
"""Degrees of skew up to which a word is outlined by its upright box."""
NEAR = 6
"""Screen pixels within which a click is on a line."""


class PageView(Canvas):
    picked = Signal()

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
        self.setAccessibleName("Questioned page" if side == "questioned" else "Known page")

    @property
    def editable(self) -> bool:
        return self.spot is not None and self.session.can_edit(self.spot.document)

    @property
    def shows_boxes(self) -> bool:
        return self.view.options.boxes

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
        boxes = self.all_boxes or []
        return boxes if self.edits.words is None else list(filter(self.edits.for_layout().counts, boxes))

    @property
    def measurements(self) -> list[Measurement]:
        here = (self.spot.document, self.spot.page) if self.spot else None
        return [each for each in self.session.contents.measurements.values() if (each.document, each.page) == here]

    @property
    def hands(self) -> list[HandRegion]:
        found = self.session.contents.hands_in(self.spot.document) if self.spot else ()
        return [each for each in found if self.spot and each.page == self.spot.page]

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
            quads = (outline(word, region) for _, region, word in self.found.numbered_words())
            return [QPolygonF([QPointF(*each) for each in quad.tolist()]) for quad in quads]
        return [QPolygonF(QRectF(*box)) for box in self.boxes]

    def draw(self, painter: QPainter) -> None:
        assert self.page_size is not None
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
        marks.regions(painter, to_view, self.edits, self.page_size)
        marks.hands(painter, to_view, self.hands)
        if self.shows_boxes:
            coloured = options.overlay == "evidence" or options.cleaned
            marks.words(painter, to_view, self._outlines(), colours.MASK if coloured else colours.WORD)
        for box in [self.region] if self.region else self.words:
            marks.chosen(
                painter, to_view, box, grips=self.editable and len(self.words) == 1 and options.tool == "select"
            )
        for each in self.measurements:
            lit = each == self.measurement
            marks.measurement(
                painter, to_view, each.points, self.page_size, each.note, lit=lit, told=lit or options.labels
            )
        self._draw_keys(painter)

    def _draw_keys(self, painter: QPainter) -> None:
        options, corner = self.view.options, QPointF(8, self.height() - 8)
        if self.found and self.found.is_repeat:
            marks.tag(painter, corner, "A copy of another page, which alone is compared", colours.MASK)
        elif self.cleaned:
            corner = marks.tag(painter, corner, "Handwriting", colours.INK)
            for reason, colour in colours.LEFT_OUT.items():
                corner = marks.tag(painter, corner, reason.value.capitalize(), colour)
        elif options.cleaned:
            marks.tag(painter, corner, "Cleaning…", colours.MASK)
        elif options.adjustment != Adjustment():
            marks.tag(painter, corner, "Adjusted for viewing", colours.MASK)
