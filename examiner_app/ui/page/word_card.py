"""A button that shows one word cut from its page. Clicking it shows the word on that page."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QEnterEvent, QFocusEvent, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QScrollArea

from examiner_app.case import edits
from examiner_app.case.errors import CaseError
from examiner_app.case.records import Pin, WordPlace
from examiner_app.case.records.contents import is_collection_id
from examiner_app.ui import theme
from examiner_app.ui.page import colours
from examiner_app.ui.page.canvas import ARROW_KEYS
from examiner_app.ui.page.image_pyramid import ImagePyramid, fit_into
from examiner_app.ui.painting import set_style, smooth_painter
from examiner_app.ui.session import Session
from examiner_app.ui.widgets import IconButton, plain_tooltip


def find_pin(session: Session, questioned: WordPlace, known: WordPlace) -> Pin | None:
    """Return the record that pins this pair of words to the comparison chart, or None if the pair is not pinned."""
    pins = session.contents.pins.values()
    return next((each for each in pins if (each.questioned, each.known) == (questioned, known)), None)


def toggle_pin(session: Session, questioned: WordPlace, known: WordPlace) -> None:
    """Pin a pair of words to the comparison chart, or unpin them if they are pinned."""
    if pin := find_pin(session, questioned, known):
        session.edit(edits.unpin_words, pin.id)
        return
    contents = session.unredacted
    writer = contents.documents[known.document].writer or ""
    known_label = f"{contents.name(writer)} · {contents.name(known.document)}"
    pin = Pin(questioned=questioned, known=known, known_label=known_label)
    try:  # copy a collection's scan into the case, so that the chart prints without the collection
        originals = (
            [session.holdings.original(known.document, known.original)] if is_collection_id(known.document) else []
        )
    except CaseError as error:
        session.error_reported.emit(str(error))
        return
    session.commit(edits.pin_words(contents, pin), originals=originals)


class WordCard(QAbstractButton):
    """The image of one word, which can be reached with the arrow keys and pinned to the comparison chart."""

    def __init__(
        self,
        session: Session,
        place: WordPlace,
        pixels: np.ndarray | None,
        size: QSize,
        *,
        beside: WordPlace | None = None,
    ) -> None:
        """If this is a known word, `beside` is the questioned word with which it can be pinned."""
        super().__init__()
        self.session, self.place, self.beside, self.lit = session, place, beside, False
        self._pixels = pixels
        self._picture: ImagePyramid | None = None
        self.setFixedSize(size)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        where = f"{session.visible.full_name(place.document)}, page {place.page + 1}"
        self.setAccessibleName(f"Word in {where}")
        self.setToolTip(plain_tooltip(f"{where}\nClick to see it on its page."))
        self.pin: IconButton | None = None
        self.clicked.connect(self.show_on_page)
        self.show_pin()

    def show_on_page(self) -> None:
        """Open the page that this word is on, beside the questioned word that it was matched with, if there is one."""
        if self.beside:
            self.session.compare(self.beside, self.place)
        else:
            self.session.reveal(self.place)

    def show_pin(self, offered: bool = False) -> None:
        """Show or hide the pin button. It is created only when first needed, because a chart has many cards."""
        beside = self.beside
        if beside is None:
            return
        pinned = find_pin(self.session, beside, self.place) is not None
        wanted = pinned or ((offered or self.underMouse()) and self.session.can_edit())
        if wanted and self.pin is None:
            self.pin = IconButton(
                "pin", "Pin to the comparison chart (P)", lambda: toggle_pin(self.session, beside, self.place)
            )
            self.pin.setParent(self)
            self.pin.setCheckable(True)
            self.pin.setStyleSheet("QToolButton:!checked { background: palette(window); } QToolButton { padding: 0; }")
            self.pin.setGeometry(self.width() - 26, 3, 23, 23)
            self.pin.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if self.pin:
            self.pin.setChecked(pinned)
            self.pin.setVisible(wanted)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.show_pin(offered=True)
        self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Make this the only card of its group at which Tab stops, because there may be hundreds."""
        self.show_pin(offered=True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for each in self._others():
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        group = self.parentWidget()
        while group and not isinstance(group, QScrollArea):
            group = group.parentWidget()
        if isinstance(group, QScrollArea):
            group.ensureWidgetVisible(self, 40, 10)
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.show_pin()
        super().focusOutEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_P and self.beside and self.session.can_edit():
            toggle_pin(self.session, self.beside, self.place)
        elif event.key() in ARROW_KEYS:
            self._step(ARROW_KEYS[Qt.Key(event.key())].toPoint())
        else:
            super().keyPressEvent(event)

    def _others(self) -> list["WordCard"]:
        group = self.parentWidget()
        return [each for each in group.findChildren(WordCard) if each is not self] if group else []

    def _step(self, direction: QPoint) -> None:
        """Move the focus to the nearest card in this direction."""
        offsets = {each: each.geometry().center() - self.geometry().center() for each in self._others()}
        ahead = [each for each, by in offsets.items() if 2 * QPoint.dotProduct(by, direction) > by.manhattanLength()]
        if ahead:
            min(ahead, key=lambda each: offsets[each].manhattanLength()).setFocus(Qt.FocusReason.TabFocusReason)

    def leaveEvent(self, event: QEvent) -> None:
        self.show_pin()
        self.update()

    def _paper(self) -> QColor:
        if self._pixels is None:
            return QColor("white")
        return QColor(*np.broadcast_to(np.median(self._pixels[::5, ::5], axis=(0, 1)), 3).astype(int).tolist())

    def paintEvent(self, event: QPaintEvent) -> None:
        shades = theme.current()
        area = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with smooth_painter(self) as painter:
            active = self.underMouse() or self.hasFocus()
            edge = colours.CHOSEN if self.lit else shades.accent if active else shades.border
            set_style(painter, edge, 2 if self.lit or self.hasFocus() else 1, fill=self._paper())
            painter.drawRoundedRect(area, 5, 5)
            if self._pixels is None:
                painter.setPen(QColor(colours.MASK))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Not available")
            else:
                rows, columns = self._pixels.shape[:2]
                self._picture = self._picture or ImagePyramid(self._pixels, columns, rows, smallest=40)
                self._picture.draw(painter, fit_into(self._picture.area, area.adjusted(4, 4, -4, -4), largest=0.9))
