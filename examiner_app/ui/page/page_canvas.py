"""What the page and the light box share: magnification, a loupe, a navigator and the examiner's measurements."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPen, QTransform

from examiner_app.actions.focus import Spot
from examiner_app.bench.enhancing import Adjustment
from examiner_app.case.bench_records import Excerpt
from examiner_app.case.excerpts import excerpt_of
from examiner_app.case.measuring import measurement_label
from examiner_app.case.records import Measurement
from examiner_app.layout.model import Box
from examiner_app.report.annotations import Labels, inkiness
from examiner_app.ui import theme
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.options import View
from examiner_app.ui.page.raster import Raster, fit_into
from examiner_app.ui.page.tool_canvas import LEFT, ToolCanvas
from examiner_app.ui.session import Session

LOUPE_RADIUS, LOUPE_POWER = 110, 3
NAVIGATOR_SIDE, NAVIGATOR_MARGIN = 110, 8
MOSTLY_HIDDEN, WIDER = 0.6, 1.1
"""The navigator appears once less than this share of the page is in view, and the page is so much wider than that."""
LABELLING_WIDTH = 900
"""Pixels across the page at which its ink is sought, to keep labels off it."""


def box_of(area: QRectF) -> Box:
    area = area.normalized()
    return round(area.x()), round(area.y()), round(area.width()), round(area.height())


class PageCanvas(ToolCanvas):
    def __init__(self, session: Session, view: View) -> None:
        super().__init__()
        self.session, self.view = session, view
        self.spot: Spot | None = None
        self.scan: Raster | None = None
        self.quarter_turns = 0
        self._navigating = False

    @property
    def editable(self) -> bool:
        return self.spot is not None and self.session.can_edit(self.spot.document)

    @property
    def adjustment(self) -> Adjustment:
        return self.view.options.adjustment_of(self.spot)

    @property
    def measurements(self) -> list[Measurement]:
        here = (self.spot.document, self.spot.page) if self.spot else None
        return [each for each in self.session.contents.measurements.values() if (each.document, each.page) == here]

    @property
    def shows_measurements(self) -> bool:
        return self.view.options.measurements or self.view.options.tool in ("length", "angle")

    @property
    def has_crosshair(self) -> bool:
        return super().has_crosshair or self.view.options.loupe

    @property
    def magnification(self) -> float | None:
        """Against the paper's true size. None where the page has no scale."""
        resolution = self.page_size and self.page_size.resolution
        return self.zoom * resolution[0] / self.view.pixels_per_inch(self.screen()) if resolution else None

    def has_tool(self, name: str) -> bool:
        return False

    def magnify(self, times: float) -> None:
        if now := self.magnification:
            self.zoom_by(times / now)

    def excerpt(self, box: Box | None = None) -> Excerpt:
        """A region, or all that is in view, as it now looks. Raises CaseError if it is off the page."""
        assert self.spot is not None
        where = self.spot.document, self.spot.page, box or box_of(self.in_view)
        shown = self.shows_measurements and bool(self.measurements)
        plain = excerpt_of(self.session.contents, *where)
        return plain.changed(quarter_turns=self.quarter_turns, adjustment=self.adjustment, measurements=shown)

    def draw_page(self, painter: QPainter, to_view: QTransform) -> None:
        """The picture alone, as the loupe and the navigator show it too."""
        raise NotImplementedError

    def draw_marks(self, painter: QPainter) -> None:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        self.draw_page(painter, self.to_view)
        painter.save()
        marks.under_the_ink(painter, self.adjustment.inverted)
        self.draw_marks(painter)
        painter.restore()
        self._draw_navigator(painter)
        self._draw_loupe(painter)
        self.draw_tool(painter)

    def draw_measurements(self, painter: QPainter, lit: Measurement | None = None) -> None:
        if not (self.scan and self.page_size and self.shows_measurements):
            return
        pixels, to_pixels = self.scan.level(LABELLING_WIDTH)
        labels = Labels(inkiness(pixels, self.to_view.inverted()[0] * to_pixels), self.to_view.mapRect(self.scan.area))
        for each in self.measurements:
            text = measurement_label(each.points, self.page_size, each.note)
            told = each == lit or self.view.options.labels
            marks.measurement(painter, self.to_view, each.points, text * told, labels, lit=each == lit)

    def _draw_loupe(self, painter: QPainter) -> None:
        if not self.view.options.loupe or self.pointer is None or self._navigating:
            return
        at, glass = self.to_view.map(self.pointer), QPainterPath()
        glass.addEllipse(at, LOUPE_RADIUS, LOUPE_RADIUS)
        enlarged = QTransform.fromTranslate(at.x(), at.y()).scale(LOUPE_POWER, LOUPE_POWER).translate(-at.x(), -at.y())
        self._draw_inset(painter, glass, self.to_view * enlarged)

    def _draw_inset(self, painter: QPainter, outline: QPainterPath, to_view: QTransform) -> None:
        painter.save()
        painter.fillPath(outline, QColor(theme.current().page_workspace))
        painter.setClipPath(outline)
        self.draw_page(painter, to_view)
        painter.restore()
        painter.strokePath(outline, QPen(QColor(colours.MASK), 1.5))

    def _navigator(self) -> tuple[QRectF, QTransform] | None:
        """Its place, and the transform to it from the page."""
        seen, side = self.in_view, min(NAVIGATOR_SIDE, self.height() // 3)
        if not (self.view.options.navigator and self.scan) or self.tool.advice or self.zoom < WIDER * self.width_zoom():
            return None
        shown = self.scan.outline.boundingRect()
        if (seen & shown).width() * (seen & shown).height() > MOSTLY_HIDDEN * shown.width() * shown.height():
            return None
        page = self.to_upright.mapRect(self.scan.area)
        area = QRectF(QPointF(), page.size().scaled(QSizeF(side, side), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveBottomRight(QPointF(self.width() - NAVIGATOR_MARGIN, self.height() - NAVIGATOR_MARGIN))
        return area, self.to_upright * fit_into(page, area, largest=side)

    def _draw_navigator(self, painter: QPainter) -> None:
        if navigator := self._navigator():
            (area, to_view), outline = navigator, QPainterPath()
            outline.addRect(area)
            self._draw_inset(painter, outline, to_view)
            painter.setPen(QPen(QColor(colours.CHOSEN), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(to_view.mapRect(self.in_view))

    def _navigate(self, position: QPointF) -> None:
        if navigator := self._navigator():
            wanted = self.to_view.map(navigator[1].inverted()[0].map(position))
            self.pan_by(-self.from_middle(wanted))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        navigator = self._navigator()
        self._navigating = bool(navigator and event.button() == LEFT and navigator[0].contains(event.position()))
        self._navigate(event.position()) if self._navigating else super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._navigate(event.position()) if self._navigating else super().mouseMoveEvent(event)
        if self.view.options.loupe:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        navigated, self._navigating = self._navigating, False
        if not navigated:
            super().mouseReleaseEvent(event)
