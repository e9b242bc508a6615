"""One action of the window, as data."""

from collections.abc import Callable
from dataclasses import dataclass

from examiner_app.actions.context import Context

Run = Callable[[Context], object]
Test = Callable[[Context], object]


@dataclass(frozen=True)
class Action:
    text: str
    run: Run
    keys: str = ""
    """Alternatives are parted by "; "."""
    icon: str = ""
    enabled: Test = lambda context: True
    checked: Test | None = None
    short: str = ""
    """Its words on the toolbar."""
