"""Like is compared with like: capitals are never weighed against small letters, nor one recorded style against
another."""

from dataclasses import dataclass

from ..engine.description import Profile
from .results import WarningKind
from .scope_check import DISGUISED_STYLE, FOREIGN_STYLE, WithholdReason

_REMEDY = "Ask for exemplars in the same style."
OTHER_STYLE = WithholdReason(WarningKind.UNLIKE_STYLES, "is in another style than the questioned writing", _REMEDY)
IN_CAPITALS = WithholdReason(WarningKind.UNLIKE_STYLES, "is in capitals and the questioned writing is not", _REMEDY)
NOT_IN_CAPITALS = WithholdReason(
    WarningKind.UNLIKE_STYLES, "is in small letters and the questioned writing is in capitals", _REMEDY
)
_CAPITALS = {"capitals": True, "cursive": False, "mixed": None}
"""What each recorded style says about capitals. For any other style, the program's own finding stands."""


@dataclass(frozen=True)
class WritingStyle:
    """A document's style of writing, such as capitals, as recorded by the examiner or detected by the program."""

    recorded: str
    """The style that the examiner recorded, or an empty string."""
    capitals: bool | None

    @classmethod
    def of(cls, profile: Profile) -> "WritingStyle":
        """Return a document's writing style. A recorded style that only notes disguise or another script is ignored."""
        recorded = "" if profile.style in (DISGUISED_STYLE, FOREIGN_STYLE) else profile.style
        return cls(recorded, _CAPITALS.get(recorded, profile.capitals))

    def mismatch(self, known: "WritingStyle") -> WithholdReason | None:
        """Return why two writing styles, such as capitals and cursive, cannot be compared, or None if they can."""
        if self.recorded and known.recorded:
            return OTHER_STYLE if self.recorded != known.recorded else None
        if {self.capitals, known.capitals} == {True, False}:
            return IN_CAPITALS if known.capitals else NOT_IN_CAPITALS
        return None
