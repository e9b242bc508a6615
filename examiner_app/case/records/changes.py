"""The two helper functions from which every edit is built."""

from typing import Any

from examiner_app.case.records.base import Record
from examiner_app.case.records.contents import Change, Step


def alter(record: Record, **fields: Any) -> Step:
    """Return the step that gives new values to some fields of a record."""
    return Step(record, record.changed(**fields))


def change(action: str, summary: str, *steps: Step) -> Change:
    """Return a `Change` made of the given edit steps, without those whose record is the same before and after."""
    return Change(action, summary, tuple(step for step in steps if step.before != step.after))
