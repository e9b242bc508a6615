"""The two helpers that every edit is made with."""

from typing import Any

from examiner_app.case.contents import Change, Step
from examiner_app.case.records import Record


def alter(record: Record, **fields: Any) -> Step:
    return Step(record, record.changed(**fields))


def change(action: str, summary: str, *steps: Step) -> Change:
    """Steps that alter nothing are dropped, so a change may have none."""
    return Change(action, summary, tuple(step for step in steps if step.before != step.after))
