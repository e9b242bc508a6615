"""Undoing and redoing changes to a case."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from examiner_app.case.records.contents import Change


@dataclass
class _Command:
    title: str
    change: Change
    batch: object


class UndoHistory:
    """The undo and redo stacks. `apply` saves a change and returns whether it succeeded.

    Unlike QUndoStack, the history does not move when saving fails, so the step can be tried again.
    """

    def __init__(self, apply: Callable[[Change], bool]) -> None:
        self._apply = apply
        self._done: list[_Command] = []
        self._undone: list[_Command] = []

    def record(self, change: Change, batch: object = None) -> None:
        """Add a change that has been saved.

        Consecutive changes of one `batch`, such as an import, are undone together.
        """
        self._undone.clear()
        if batch is not None and self._done and self._done[-1].batch is batch:
            first = self._done.pop().change
            steps = first.steps + change.steps
            change = Change("Add scans", f"{first.summary}; {change.summary}", steps)
        self._done.append(_Command(change.action, change, batch))

    def clear(self) -> None:
        """Forget all changes when another examiner takes over, so that nobody undoes another person's work."""
        self._done, self._undone = [], []

    @property
    def undo_title(self) -> str:
        """The name of the change that would be undone, or an empty string."""
        return self._done[-1].title if self._done else ""

    @property
    def redo_title(self) -> str:
        """The name of the change that would be redone, or an empty string."""
        return self._undone[-1].title if self._undone else ""

    @property
    def next_undo(self) -> Change | None:
        """The change that would undo the latest one, or None if there is nothing to undo."""
        return self._done[-1].change.undone() if self._done else None

    def undo(self, reversal: Change | None = None) -> None:
        """Undo the latest change, if there is one.

        `reversal`, if given, is saved in place of `next_undo`. It may have extra steps, which Redo then reverses too.
        """
        if (reversal := reversal or self.next_undo) and self._apply(reversal):
            command = self._done.pop()
            command.change = replace(command.change, steps=reversal.undone().steps)
            self._undone.append(command)

    def redo(self) -> None:
        """Repeat the change that was last undone, if there is one."""
        if self._undone and self._apply(self._undone[-1].change.redone()):
            self._done.append(self._undone.pop())
