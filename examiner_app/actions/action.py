"""The description of one command of the window."""

from collections.abc import Callable
from dataclasses import dataclass

from examiner_app.actions.context import Context

Condition = Callable[[Context], object]


@dataclass(frozen=True)
class Action:
    """A command with its menu text and shortcuts, and the conditions under which it is enabled and ticked."""

    text: str
    run: Callable[[Context], object]
    keys: str = ""
    """The keyboard shortcuts, separated by "; "."""
    icon: str = ""
    enabled: Condition = lambda context: True
    checked: Condition | None = None
    short: str = ""
    """The text of its toolbar button, if the button has any."""
