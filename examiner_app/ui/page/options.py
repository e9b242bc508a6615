"""How pages are shown, and the tool in hand."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QScreen

from examiner_app.actions.focus import Spot
from examiner_app.bench.enhancing import Adjustment
from examiner_app.bench.habits import Habit

BELIEVABLE_SCREEN = (45.0, 400.0)
"""In pixels to the inch. Projectors and remote desktops state no size, or a false one."""


@dataclass(frozen=True)
class Options:
    tool: str = "select"
    boxes: bool = True
    overlay: Literal["", "attention", "evidence"] = "attention"
    stage: int = 0
    opacity: float = 0.7
    cleaned: bool = False
    linked: bool = True
    measurements: bool = True
    labels: bool = True
    """Those of measurements."""
    habits: tuple[Habit, ...] = ()
    """The program's measurements that are drawn."""
    loupe: bool = False
    navigator: bool = True
    own_window: bool = False
    """Whether the view has left the main window, for another screen."""
    brush: int = 14
    """In screen pixels."""
    measuring: str = ""
    """The name that new measurements get."""
    chart: str | None = None
    """The figure that charted regions are added to."""
    adjustment: Adjustment = field(default_factory=Adjustment)
    inks_of: tuple[str, int] | None = None
    """The document and page whose inks the adjustment parts. They mean nothing on another."""

    def adjustment_of(self, spot: Spot | None) -> Adjustment:
        own = spot is not None and (spot.document, spot.page) == self.inks_of
        return self.adjustment if own or not self.adjustment.inks else replace(self.adjustment, inks=None)


class View(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.options = Options()
        self.screen_corrections: dict[str, float] = {}
        """By `screen_key`: its measured pixels to the inch over those that it states."""

    def set(self, **fields: Any) -> None:
        self.options = replace(self.options, **fields)
        self.changed.emit()

    def adjust(self, **fields: Any) -> None:
        self.set(adjustment=replace(self.options.adjustment, **fields))

    def pixels_per_inch(self, screen: QScreen) -> float:
        stated = screen.physicalDotsPerInch()
        believed = stated if BELIEVABLE_SCREEN[0] < stated < BELIEVABLE_SCREEN[1] else screen.logicalDotsPerInch()
        return believed * self.screen_corrections.get(screen_key(screen), 1.0)


def screen_key(screen: QScreen) -> str:
    return f"{screen.name()} {screen.model()} {screen.serialNumber()}"
