"""The light box's canvas: the questioned page lies still, and another is moved over it."""

from typing import Literal

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
    QShowEvent,
    QTransform,
)

from examiner_app.actions.focus import Spot
from examiner_app.bench.superimposing import Blend, paper_gain, superimposed, whitened
from examiner_app.case import poses
from examiner_app.case.bench_records import Excerpt, Pose, Superimposed
from examiner_app.case.errors import CaseError
from examiner_app.case.records import PageSize, Point
from examiner_app.layout.model import Box
from examiner_app.report.plates import transform_of
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.canvas import ARROWS
from examiner_app.ui.page.measuring_tools import MEASURING
from examiner_app.ui.page.options import View
from examiner_app.ui.page.page_canvas import PageCanvas
from examiner_app.ui.page.raster import Raster, Rendered, numbers_of
from examiner_app.ui.page.tool_canvas import BaseTool, step_of
from examiner_app.ui.session import Session

FLICKER_MS = 400
"""Each page is shown so long, which keeps under the three flashes a second that can bring on a seizure."""
Layer = Literal["lower", "upper"]


class Sheet(Raster):
    """A page on the light box."""

    def __init__(self, pixels: np.ndarray, spot: Spot, size: PageSize, quarter_turns: int) -> None:
        super().__init__(pixels, size.width, size.height)
        self.spot, self.size, self.quarter_turns, self.gain = spot, size, quarter_turns, paper_gain(pixels)
        self.part: Box | None = None

    def show_only(self, part: Box | None) -> None:
        self.part = part
        self.outline = QPainterPath()
        self.outline.addRect(QRectF(*part) & self.area if part else self.area)


class Glass(PageCanvas):
    posed = Signal()
    """The examiner has moved the upper page."""
    let_go = Signal()
    scan: Sheet | None

    def __init__(self, session: Session, view: View) -> None:
        super().__init__(session, view)
        self.upper: Sheet | None = None
        self.pose = Pose(pivot=(0, 0), onto=(0, 0))
        self.blend: Blend = "tinted"
        self.opacity, self.flickers, self.may_resize = 0.8, False, False
        self.flashed: Layer = "lower"
        self._rendered, self._flicker = Rendered(), QTimer(self, interval=FLICKER_MS)
        self._flicker.timeout.connect(self._flash)
        self.setAccessibleName("Light box")
        self.take_tool("select")

    def take_tool(self, name: str) -> None:
        self.hold(TOOLS.get(name, Move)(self))

    @property
    def sizes(self) -> tuple[PageSize, PageSize]:
        assert self.scan is not None and self.upper is not None
        return self.scan.size, self.upper.size

    @property
    def true_scale(self) -> float | None:
        return poses.true_scale(*self.sizes) if self.upper else None

    @property
    def upper_to_lower(self) -> QTransform:
        return transform_of(poses.matrix_of(self.pose, *self.sizes))

    @property
    def upper_to_view(self) -> QTransform:
        return self.upper_to_lower * self.to_view

    @property
    def alone(self) -> Layer | None:
        """The page that is shown by itself."""
        return self.tool.wanted if isinstance(self.tool, Points) else self.flashed if self.flickers else None

    def set(self, **fields: object) -> None:
        for name, value in fields.items():
            setattr(self, name, value)
        self._flicker.start() if self.flickers and self.isVisible() else self._flicker.stop()
        self.update()

    def move_to(self, pose: Pose) -> None:
        self.pose = pose
        self.posed.emit()
        self.update()

    def slide(self, by: QPointF) -> None:
        """`by` is on the lower page."""
        onto = round(self.pose.onto[0] + by.x(), 2), round(self.pose.onto[1] + by.y(), 2)
        self.move_to(self.pose.changed(onto=onto, method="by hand"))

    def reshape(self, **fields: float) -> None:
        """Turn or resize the upper page about the middle of the view."""
        middle = self.in_view.center()
        pivot = self.upper_to_lower.inverted()[0].map(middle)
        self.move_to(self.pose.changed(pivot=_point(pivot), onto=_point(middle), method="by hand", **fields))

    def excerpt(self, box: Box | None = None) -> Excerpt:
        assert self.scan is not None and self.upper is not None
        spot = self.upper.spot
        over = Superimposed(
            document=spot.document,
            original=self.session.contents.exhibit_of(spot.document).sha256,
            page=spot.page,
            pose=self.pose,
            box=self.upper.part,
            blend=self.blend,
            opacity=self.opacity,
            adjustment=self.view.options.adjustment_of(spot),
        )
        return super().excerpt(box or self.scan.part).changed(over=over)

    def draw_page(self, painter: QPainter, to_view: QTransform) -> None:
        if not (self.scan and self.upper):
            return
        layers = {"lower": (self.scan, to_view), "upper": (self.upper, self.upper_to_lower * to_view)}
        sheets = [layers[self.alone]] if self.alone else list(layers.values())
        adjustments = [self.view.options.adjustment_of(sheet.spot) for sheet, _ in sheets]

        def render(to_device: QTransform, seen: QRect) -> np.ndarray:
            pictures = [
                _cut_out(
                    each.apply(whitened(sheet.render(laid * to_device, seen), sheet.gain)),
                    sheet,
                    laid * to_device,
                    seen,
                )
                for (sheet, laid), each in zip(sheets, adjustments, strict=True)
            ]
            return superimposed(pictures[0], pictures[1], self.blend, self.opacity) if pictures[1:] else pictures[0]

        outlines = [laid.map(sheet.outline) for sheet, laid in layers.values()]
        key = *((sheet, sheet.part, numbers_of(laid)) for sheet, laid in sheets), *adjustments, self.blend, self.opacity
        self._rendered.draw(painter, outlines[0].united(outlines[1]), key, render)
        for each in outlines:
            painter.strokePath(each, QPen(QColor(Qt.GlobalColor.lightGray), 1))

    def draw_marks(self, painter: QPainter) -> None:
        for sheet, laid in ((self.scan, self.to_view), (self.upper, self.upper_to_view)) if self.upper else ():
            document = sheet and self.session.contents.documents.get(sheet.spot.document)
            if sheet and document:
                marks.masks(painter, laid, document.edits_on(sheet.spot.page))
        self.draw_measurements(painter)

    def _flash(self) -> None:
        self.flashed = "upper" if self.flashed == "lower" else "lower"
        self.looked.emit()
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self.set()

    def hideEvent(self, event: QHideEvent) -> None:
        self._flicker.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape:
            self.view.set(tool="select", loupe=False)
        elif (
            key in ARROWS
            and self.upper
            and not self.has_crosshair
            and not event.modifiers() & Qt.KeyboardModifier.AltModifier
        ):
            self.slide(self.to_page(ARROWS[key] * step_of(event, usual=2)) - self.to_page(QPointF()))
        else:
            super().keyPressEvent(event)


def _point(point: QPointF) -> Point:
    return round(point.x(), 2), round(point.y(), 2)


def _cut_out(pixels: np.ndarray, sheet: Sheet, to_device: QTransform, seen: QRect) -> np.ndarray:
    """White beyond the page's edge."""
    corners = to_device.map(sheet.outline).toFillPolygon().translated(-QPointF(seen.topLeft()))
    inside = np.zeros(pixels.shape[:2], np.uint8)
    cv2.fillConvexPoly(
        inside, np.array([(each.x(), each.y()) for each in corners.toList()]).round().astype(np.int32), 1
    )
    return cv2.copyTo(pixels, inside, np.full_like(pixels, 255))


class Move(BaseTool):
    cursor = Qt.CursorShape.SizeAllCursor
    page: Glass

    @property
    def usable(self) -> bool:
        return self.page.upper is not None

    def press(self, event: QMouseEvent) -> bool:
        return not event.modifiers() and super().press(event)

    def move(self, event: QMouseEvent) -> None:
        before = self.now
        super().move(event)
        if self.start is not None and self.usable and self.now != before:
            self.page.slide(self.now - before)

    def finish(self, start: QPointF, dragged: bool) -> None:
        self.page.let_go.emit()


class Points(BaseTool):
    advice = "Click a point of the lower page, and the same point of the upper. Then do so for a second, far from it."
    page: Glass

    def __init__(self, page: Glass) -> None:
        super().__init__(page)
        self._points: list[Point] = []

    @property
    def usable(self) -> bool:
        return self.page.upper is not None

    @property
    def wanted(self) -> Layer:
        return "upper" if len(self._points) % 2 else "lower"

    def finish(self, start: QPointF, dragged: bool) -> None:
        glass = self.page
        self._points.append(
            _point(glass.upper_to_lower.inverted()[0].map(self.now) if self.wanted == "upper" else self.now)
        )
        glass.looked.emit()
        if len(self._points) == 4:
            pairs, self._points = list(zip(self._points[::2], self._points[1::2], strict=True)), []
            try:
                glass.move_to(poses.pose_by_points(pairs, *glass.sizes, glass.may_resize))
            except CaseError as error:
                glass.session.complained.emit(str(error))
            else:
                glass.let_go.emit()
                glass.view.set(tool="select")

    def draw(self, painter: QPainter) -> None:
        upper = self.wanted == "upper"
        for number, point in enumerate(self._points[upper::2] if self.usable else (), 1):
            at = (self.page.upper_to_view if upper else self.page.to_view).map(QPointF(*point))
            marks.chosen(painter, QTransform(), (round(at.x()) - 4, round(at.y()) - 4, 8, 8), grips=False)
            marks.tag(painter, at + QPointF(7, -5), str(number), colours.CHOSEN)


TOOLS: dict[str, type[BaseTool]] = {"points": Points, **MEASURING}
