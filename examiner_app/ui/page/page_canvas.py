"""The base of the page view and the light box: magnification, the loupe, the navigator and measurements."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPen, QTransform

from examiner_app.actions.focus import PageLocation
from examiner_app.bench.enhancement import Adjustment
from examiner_app.case.figures.excerpts import excerpt_of
from examiner_app.case.figures.measuring import measurement_label
from examiner_app.case.records import Measurement
from examiner_app.case.records.bench import Excerpt
from examiner_app.layout.elements import Box
from examiner_app.report.annotations import LabelPlacer, ink_density
from examiner_app.ui import theme
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.image_pyramid import ImagePyramid, fit_into
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.tool_canvas import LEFT, ToolCanvas
from examiner_app.ui.painting import set_style
from examiner_app.ui.session import Session

LOUPE_RADIUS, LOUPE_POWER = 110, 3
"""The loupe's radius in screen pixels, and its magnification."""
NAVIGATOR_SIDE, NAVIGATOR_MARGIN = 110, 8
NAVIGATOR_VISIBLE_FRACTION = 0.6
"""The navigator appears when less than this fraction of the page is visible."""
NAVIGATOR_MIN_ZOOM = 1.1
"""The page must also be this many times wider than the view."""
LABELLING_WIDTH = 900
"""The width in pixels of the reduced page that is used to keep labels away from the ink."""


def rect_to_box(area: QRectF) -> Box:
    """Round a rectangle to a box of (x, y, width, height), with a positive width and height."""
    area = area.normalized()
    return round(area.x()), round(area.y()), round(area.width()), round(area.height())


class PageCanvas(ToolCanvas):
    """A canvas that shows a page of the case. A subclass paints it in `draw_page` and `draw_marks`."""

    def __init__(self, session: Session, view: ViewSettings) -> None:
        super().__init__()
        self.session, self.view = session, view
        self.spot: PageLocation | None = None
        self.scan: ImagePyramid | None = None
        self.quarter_turns = 0
        self._navigating = False

    @property
    def editable(self) -> bool:
        """Whether a page is shown and the examiner may edit its document."""
        return self.spot is not None and self.session.can_edit(self.spot.document)

    @property
    def adjustment(self) -> Adjustment:
        """The display adjustment that applies to this page."""
        return self.view.options.adjustment_of(self.spot)

    @property
    def measurements(self) -> list[Measurement]:
        """The examiner's measurements on this page."""
        here = (self.spot.document, self.spot.page) if self.spot else None
        return [each for each in self.session.contents.measurements.values() if (each.document, each.page) == here]

    @property
    def shows_measurements(self) -> bool:
        """Whether measurements are drawn. A measuring tool always shows them."""
        return self.view.options.measurements or self.view.options.tool in ("length", "angle")

    @property
    def has_crosshair(self) -> bool:
        """Whether the arrow keys move a crosshair instead of the page, as they do for some tools and for the loupe."""
        return super().has_crosshair or self.view.options.loupe

    @property
    def magnification(self) -> float | None:
        """The size on screen divided by the size on paper, or None if the page has no scale."""
        resolution = self.page_size and self.page_size.resolution
        return self.zoom * resolution[0] / self.view.pixels_per_inch(self.screen()) if resolution else None

    def has_tool(self, name: str) -> bool:
        """Return whether this canvas has the page-editing tool with this name."""
        return False

    def magnify(self, times: float) -> None:
        """Zoom to this multiple of true size, if the page has a scale."""
        if now := self.magnification:
            self.zoom_by(times / now)

    def excerpt(self, box: Box | None = None) -> Excerpt:
        """Return the area `box` of the page, or the visible area by default, as an excerpt for a report figure.

        Raises CaseError if the area is outside the page.
        """
        assert self.spot is not None
        where = self.spot.document, self.spot.page, box or rect_to_box(self.in_view)
        shown = self.shows_measurements and bool(self.measurements)
        plain = excerpt_of(self.session.contents, *where)
        return plain.changed(quarter_turns=self.quarter_turns, adjustment=self.adjustment, measurements=shown)

    def draw_page(self, painter: QPainter, to_view: QTransform) -> None:
        """Paint the image without marks. The loupe and the navigator call this with their own transforms."""
        raise NotImplementedError

    def draw_marks(self, painter: QPainter) -> None:
        """Paint the boxes, masks and measurements over the image."""
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        """Paint the image, its marks, the navigator, the loupe and the tool."""
        self.draw_page(painter, self.to_view)
        painter.save()
        marks.paint_under_ink(painter, self.adjustment.inverted)
        self.draw_marks(painter)
        painter.restore()
        self._draw_navigator(painter)
        self._draw_loupe(painter)
        self.draw_tool(painter)

    def draw_measurements(self, painter: QPainter, lit: Measurement | None = None) -> None:
        """Paint the examiner's measurements, with `lit` highlighted."""
        if not (self.scan and self.page_size and self.shows_measurements):
            return
        pixels, to_pixels = self.scan.level(LABELLING_WIDTH)
        labels = LabelPlacer(
            ink_density(pixels, self.to_view.inverted()[0] * to_pixels), self.to_view.mapRect(self.scan.area)
        )
        for each in self.measurements:
            text = measurement_label(each.points, self.page_size, each.note)
            labelled = each == lit or self.view.options.labels
            marks.draw_measurement(painter, self.to_view, each.points, text * labelled, labels, lit=each == lit)

    def _draw_loupe(self, painter: QPainter) -> None:
        if not self.view.options.loupe or self.pointer is None or self._navigating:
            return
        at, lens = self.to_view.map(self.pointer), QPainterPath()
        lens.addEllipse(at, LOUPE_RADIUS, LOUPE_RADIUS)
        enlarged = QTransform.fromTranslate(at.x(), at.y()).scale(LOUPE_POWER, LOUPE_POWER).translate(-at.x(), -at.y())
        self._draw_inset(painter, lens, self.to_view * enlarged)

    def _draw_inset(self, painter: QPainter, outline: QPainterPath, to_view: QTransform) -> None:
        painter.save()
        painter.fillPath(outline, QColor(theme.current().page_workspace))
        painter.setClipPath(outline)
        self.draw_page(painter, to_view)
        painter.restore()
        painter.strokePath(outline, QPen(QColor(colours.MASK), 1.5))

    def _navigator(self) -> tuple[QRectF, QTransform] | None:
        """Return the navigator's rectangle and the transform from the page to it, or None if it is hidden."""
        seen, side = self.in_view, min(NAVIGATOR_SIDE, self.height() // 3)
        zoomed_in = self.zoom >= NAVIGATOR_MIN_ZOOM * self.width_zoom()
        if not (self.view.options.navigator and self.scan and zoomed_in) or self.tool.advice:
            return None
        shown = self.scan.outline.boundingRect()
        seen &= shown
        if seen.width() * seen.height() > NAVIGATOR_VISIBLE_FRACTION * shown.width() * shown.height():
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
            set_style(painter, colours.CHOSEN, 1.5)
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
