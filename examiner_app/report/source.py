"""What the sections of a report are written from."""

from collections.abc import Callable
from dataclasses import dataclass

from examiner_app.case.contents import Contents
from examiner_app.case.holdings import Holdings
from examiner_app.case.snapshot import CaseSnapshot


@dataclass(frozen=True, eq=False)
class Source:
    """A case at the moment of its report."""

    holdings: Holdings
    snapshot: CaseSnapshot
    checkpoint: Callable[[], None] = lambda: None
    """To be called often during slow work. It raises when the report is cancelled."""

    @property
    def contents(self) -> Contents:
        return self.snapshot.contents
