"""The light box's canvas and tools. The questioned page is fixed below, and another page is moved over it."""

from typing import Literal

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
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

from examiner_app.actions.focus import PageLocation
from examiner_app.bench.blending import Blend, apply_paper_gain, paper_gain, superimpose
from examiner_app.case.errors import CaseError
from examiner_app.case.figures import poses
from examiner_app.case.records import PageSize, Point
from examiner_app.case.records.bench import Excerpt, Pose, Superimposed
from examiner_app.layout.elements import Box
from examiner_app.report.plates import to_qtransform
from examiner_app.ui.page import colours, marks
from examiner_app.ui.page.canvas import ARROW_KEYS
from examiner_app.ui.page.image_pyramid import ImagePyramid, RenderCache, transform_key
from examiner_app.ui.page.measuring_tools import MEASURING_TOOLS
from examiner_app.ui.page.options import ViewSettings
from examiner_app.ui.page.page_canvas import PageCanvas
from examiner_app.ui.page.tool_canvas import BaseTool, key_step
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import timer

FLICKER_MS = 400
"""How long each page is shown when flickering. It keeps below the three flashes a second that can cause a seizure."""
Layer = Literal["lower", "upper"]


class LightBoxLayer(ImagePyramid):
    """The image of one of the two pages on the light box."""

    def __init__(self, pixels: np.ndarray, spot: PageLocation, size: PageSize, quarter_turns: int) -> None:
        super().__init__(pixels, size.width, size.height)
        self.spot, self.size, self.quarter_turns, self.gain = spot, size, quarter_turns, paper_gain(pixels)
        self.part: Box | None = None

    def show_only(self, part: Box | None) -> None:
        """Show only this box of the page, or all of the page for None."""
        self.part = part
        self.outline = QPainterPath()
        self.outline.addRect(QRectF(*part) & self.area if part else self.area)


class LightBoxCanvas(PageCanvas):
    """Draws two pages superimposed, and lets the examiner move the upper one."""

    pose_changed = Signal()
    """Emitted whenever the upper page moves."""
    move_finished = Signal()
    """Emitted when the examiner has finished a movement."""
    scan: LightBoxLayer | None

    def __init__(self, session: Session, view: ViewSettings) -> None:
        super().__init__(session, view)
        self.upper: LightBoxLayer | None = None
        self.pose = Pose(pivot=(0, 0), onto=(0, 0))
        self.blend: Blend = "tinted"
        self.opacity, self.flickers, self.may_resize = 0.8, False, False
        self.flashed: Layer = "lower"
        self._rendered, self._flicker = RenderCache(), timer(self, FLICKER_MS, self._flash, repeats=True)
        self.setAccessibleName("Light box")
        self.activate_tool("select")

    def activate_tool(self, name: str) -> None:
        """Activate the tool with this name, or the one that moves the upper page if the light box has no such tool."""
        self.set_tool(LIGHT_BOX_TOOLS.get(name, MoveLayerTool)(self))

    @property
    def sizes(self) -> tuple[PageSize, PageSize]:
        """The sizes of the lower and the upper page. Both pages must be loaded."""
        assert self.scan is not None and self.upper is not None
        return self.scan.size, self.upper.size

    @property
    def true_scale(self) -> float | None:
        """The factor that brings the upper page to the lower page's scale, or None if that is unknown."""
        return poses.true_scale(*self.sizes) if self.upper else None

    @property
    def upper_to_lower(self) -> QTransform:
        """The transform from the upper page's pixels to the lower page's."""
        return to_qtransform(poses.pose_to_matrix(self.pose, *self.sizes))

    @property
    def upper_to_view(self) -> QTransform:
        """The transform from the upper page's pixels to the widget."""
        return self.upper_to_lower * self.to_view

    @property
    def alone(self) -> Layer | None:
        """The page layer that is shown by itself, or None if the two pages are blended.

        One page is shown at a time in flicker mode, and while the examiner clicks alignment points.
        """
        return self.tool.wanted if isinstance(self.tool, AlignByPointsTool) else self.flashed if self.flickers else None

    def set(self, **fields: object) -> None:
        """Set the given attributes, start or stop the flicker, and repaint."""
        for name, value in fields.items():
            setattr(self, name, value)
        self._flicker.start() if self.flickers and self.isVisible() else self._flicker.stop()
        self.update()

    def move_to(self, pose: Pose) -> None:
        """Give the upper page a new position, rotation and size."""
        self.pose = pose
        self.pose_changed.emit()
        self.update()

    def slide(self, by: QPointF) -> None:
        """Move the upper page by a distance in the lower page's pixels."""
        onto = round(self.pose.onto[0] + by.x(), 2), round(self.pose.onto[1] + by.y(), 2)
        self.move_to(self.pose.changed(onto=onto, method="by hand"))

    def reshape(self, **fields: float) -> None:
        """Set the upper page's `degrees` or `size`, keeping fixed the point at the centre of the view."""
        middle = self.in_view.center()
        pivot = self.upper_to_lower.inverted()[0].map(middle)
        self.move_to(self.pose.changed(pivot=_point(pivot), onto=_point(middle), method="by hand", **fields))

    def excerpt(self, box: Box | None = None) -> Excerpt:
        """Return a region of the lower page, with the upper page superimposed, for a figure."""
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
        """Paint the two pages blended, or the one that is shown alone."""
        if not (self.scan and self.upper):
            return
        layers = {"lower": (self.scan, to_view), "upper": (self.upper, self.upper_to_lower * to_view)}
        visible = [layers[self.alone]] if self.alone else list(layers.values())
        adjustments = [self.view.options.adjustment_of(layer.spot) for layer, _ in visible]

        def render(to_device: QTransform, seen: QRect) -> np.ndarray:
            pictures = []
            for (layer, transform), adjustment in zip(visible, adjustments, strict=True):
                pixels = adjustment.apply(apply_paper_gain(layer.render(transform * to_device, seen), layer.gain))
                pictures.append(_clip_to_outline(pixels, layer, transform * to_device, seen))
            return superimpose(pictures[0], pictures[1], self.blend, self.opacity) if pictures[1:] else pictures[0]

        outlines = [transform.map(layer.outline) for layer, transform in layers.values()]
        placements = tuple((layer, layer.part, transform_key(transform)) for layer, transform in visible)
        key = placements, *adjustments, self.blend, self.opacity
        self._rendered.draw(painter, outlines[0].united(outlines[1]), key, render)
        for each in outlines:
            painter.strokePath(each, QPen(QColor(Qt.GlobalColor.lightGray), 1))

    def draw_marks(self, painter: QPainter) -> None:
        """Paint both pages' masks, and the measurements."""
        for layer, transform in ((self.scan, self.to_view), (self.upper, self.upper_to_view)) if self.upper else ():
            document = layer and self.session.contents.documents.get(layer.spot.document)
            if layer and document:
                marks.draw_masks(painter, transform, document.edits_on(layer.spot.page))
        self.draw_measurements(painter)

    def _flash(self) -> None:
        self.flashed = "upper" if self.flashed == "lower" else "lower"
        self.view_changed.emit()
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self.set()

    def hideEvent(self, event: QHideEvent) -> None:
        self._flicker.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, alt = Qt.Key(event.key()), event.modifiers() & Qt.KeyboardModifier.AltModifier
        if key == Qt.Key.Key_Escape:
            self.view.set(tool="select", loupe=False)
        elif key in ARROW_KEYS and self.upper and not self.has_crosshair and not alt:
            self.slide(self.to_page(ARROW_KEYS[key] * key_step(event, usual=2)) - self.to_page(QPointF()))
        else:
            super().keyPressEvent(event)


def _point(point: QPointF) -> Point:
    return round(point.x(), 2), round(point.y(), 2)


def _clip_to_outline(pixels: np.ndarray, layer: LightBoxLayer, to_device: QTransform, seen: QRect) -> np.ndarray:
    """Return the pixels with everything outside the layer's outline made white."""
    corners = to_device.map(layer.outline).toFillPolygon().translated(-QPointF(seen.topLeft()))
    inside, points = np.zeros(pixels.shape[:2], np.uint8), [(each.x(), each.y()) for each in corners.toList()]
    cv2.fillConvexPoly(inside, np.round(points).astype(np.int32), 1)
    return cv2.copyTo(pixels, inside, np.full_like(pixels, 255))


class MoveLayerTool(BaseTool):
    """Drags the upper page over the lower one."""

    cursor = Qt.CursorShape.SizeAllCursor
    page: LightBoxCanvas

    @property
    def usable(self) -> bool:
        """Whether both pages are loaded."""
        return self.page.upper is not None

    def press(self, event: QMouseEvent) -> bool:
        """Start dragging the upper page and return True. With a modifier key held, return False to pan both pages."""
        return not event.modifiers() and super().press(event)

    def move(self, event: QMouseEvent) -> None:
        """Slide the upper page with the pointer."""
        before = self.now
        super().move(event)
        if self.start is not None and self.usable and self.now != before:
            self.page.slide(self.now - before)

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Report that the movement has ended, so that the alignment is saved."""
        self.page.move_finished.emit()


class AlignByPointsTool(BaseTool):
    """Aligns the pages by two pairs of corresponding points."""

    advice = "Click a point on the lower page, then the same point on the upper page. Repeat with a distant point."
    page: LightBoxCanvas

    def __init__(self, page: LightBoxCanvas) -> None:
        super().__init__(page)
        self._points: list[Point] = []

    @property
    def usable(self) -> bool:
        """Whether both pages are loaded."""
        return self.page.upper is not None

    @property
    def wanted(self) -> Layer:
        """The layer on which the next point is to be clicked."""
        return "upper" if len(self._points) % 2 else "lower"

    def finish(self, start: QPointF, dragged: bool) -> None:
        """Record a point, and align the pages after the fourth."""
        canvas = self.page
        at = canvas.upper_to_lower.inverted()[0].map(self.now) if self.wanted == "upper" else self.now
        self._points.append(_point(at))
        canvas.view_changed.emit()
        if len(self._points) == 4:
            pairs, self._points = list(zip(self._points[::2], self._points[1::2], strict=True)), []
            try:
                canvas.move_to(poses.pose_by_points(pairs, *canvas.sizes, canvas.may_resize))
            except CaseError as error:
                canvas.session.error_reported.emit(str(error))
            else:
                canvas.move_finished.emit()
                canvas.view.set(tool="select")

    def draw(self, painter: QPainter) -> None:
        """Paint the numbered points of the page that is shown."""
        upper = self.wanted == "upper"
        for number, point in enumerate(self._points[upper::2] if self.usable else (), 1):
            at = (self.page.upper_to_view if upper else self.page.to_view).map(QPointF(*point))
            marks.draw_selection(painter, QTransform(), (round(at.x()) - 4, round(at.y()) - 4, 8, 8), grips=False)
            marks.draw_tag(painter, at + QPointF(7, -5), str(number), colours.CHOSEN)


LIGHT_BOX_TOOLS: dict[str, type[BaseTool]] = {"points": AlignByPointsTool, **MEASURING_TOOLS}
