"""The settings for how pages are displayed, including the current tool. All page views share them."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QScreen

from examiner_app.actions.focus import PageLocation
from examiner_app.bench.enhancement import Adjustment
from examiner_app.bench.habits import Habit

PLAUSIBLE_SCREEN_DPI = (45.0, 400.0)
"""The plausible range of a screen's pixels per inch. Projectors and remote desktops report none, or a false one."""


@dataclass(frozen=True)
class ViewOptions:
    """One immutable state of the display settings."""

    tool: str = "select"
    untouched: bool = False
    """Whether pages are shown as they were scanned, with no overlay or adjustment. Masked regions stay marked."""
    boxes: bool = False
    overlay: Literal["", "attention", "evidence"] = "attention"
    stage: int = 0
    """The stage of the network whose attention is shown, from 0 for the finest."""
    opacity: float = 0.7
    cleaned: bool = False
    """Whether the page is shown as classified ink, instead of as scanned."""
    linked: bool = True
    """Whether two pages side by side zoom and pan together."""
    measurements: bool = True
    labels: bool = True
    """Whether measurements are labelled."""
    habits: tuple[Habit, ...] = ()
    """The program's own measurements that are drawn on the page."""
    loupe: bool = False
    navigator: bool = True
    own_window: bool = False
    """Whether the view is in a second window."""
    brush: int = 14
    """The width of the masking brush, in screen pixels."""
    measuring: str = ""
    """The name that is given to new measurements."""
    chart: str | None = None
    """The id of the figure to which selected regions are added."""
    adjustment: Adjustment = field(default_factory=Adjustment)
    inks_of: tuple[str, int] | None = None
    """The document and page on which the adjustment's two inks were picked. They apply to no other page."""

    def adjustment_of(self, spot: PageLocation | None) -> Adjustment:
        """Return the display adjustment for the page at `spot`, omitting an ink separation set on another page."""
        own = spot is not None and (spot.document, spot.page) == self.inks_of
        return self.adjustment if own or not self.adjustment.inks else replace(self.adjustment, inks=None)


_UNTOUCHED: dict[str, Any] = {"boxes": False, "overlay": "", "cleaned": False, "habits": (), "measurements": False}
_UNTOUCHED |= {"adjustment": Adjustment()}
_WORD_TOOLS = "add-word", "split"


class ViewSettings(QObject):
    """Holds the current display settings, and emits `changed` when they change."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.chosen = self.options = ViewOptions()
        """`chosen` is what the examiner set, and `options` is what is in effect."""
        self.screen_corrections: dict[str, float] = {}
        """For each `screen_key`, the screen's measured pixels per inch divided by what it reports."""

    def set(self, **fields: Any) -> None:
        """Change the given fields of the options. Taking a tool or turning on an overlay ends the untouched view."""
        marks = any(fields.get(name, off) != off for name, off in (_UNTOUCHED | {"tool": "select"}).items())
        chosen = replace(self.chosen, untouched=self.chosen.untouched and not marks)
        self.chosen = chosen = replace(chosen, **fields)
        boxes = chosen.boxes or chosen.tool in _WORD_TOOLS
        self.options = replace(chosen, **_UNTOUCHED) if chosen.untouched else replace(chosen, boxes=boxes)
        self.changed.emit()

    def adjust(self, **fields: Any) -> None:
        """Change the given fields of the image adjustment."""
        self.set(adjustment=replace(self.options.adjustment, **fields))

    def pixels_per_inch(self, screen: QScreen) -> float:
        """Return a screen's pixel density, corrected by the examiner's calibration."""
        stated = screen.physicalDotsPerInch()
        believed = stated if PLAUSIBLE_SCREEN_DPI[0] < stated < PLAUSIBLE_SCREEN_DPI[1] else screen.logicalDotsPerInch()
        return believed * self.screen_corrections.get(screen_key(screen), 1.0)


def screen_key(screen: QScreen) -> str:
    """Return a text that identifies a screen from one session to the next."""
    return f"{screen.name()} {screen.model()} {screen.serialNumber()}"
