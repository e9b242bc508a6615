"""Reporting the progress of a command to a person or to the window."""

import json
import sys
import time
from dataclasses import dataclass, field

from examiner_app.cli.tables import plain


@dataclass
class ProgressReporter:
    """Prints events as text, or with `as_json` as lines of JSON that each have at least `event` and `text`."""

    as_json: bool = False
    quiet: bool = False
    _last: float = field(default=0.0, repr=False)

    def say(self, event: str, text: str, **fields: object) -> None:
        """Report one event. `fields` appear only in JSON. As text, an event of the kind "error" goes to stderr."""
        if self.quiet:
            return
        if self.as_json:
            print(json.dumps({"event": event, "text": text, **fields}), flush=True)
        else:
            print(
                "\n".join(map(plain, text.split("\n"))), file=sys.stderr if event == "error" else sys.stdout, flush=True
            )

    def count(self, stage: str, done: int, total: int) -> None:
        """Report that `done` of `total` items of a stage are finished, unless that was reported very recently."""
        if done in (0, total) or time.monotonic() - self._last > (0.5 if self.as_json else 20):
            self._last = time.monotonic()
            self.say("stage", f"{stage}: {done} of {total}", stage=stage, done=done, total=total)
