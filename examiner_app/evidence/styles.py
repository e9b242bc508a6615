"""Like with like: capitals are never weighed against small letters, nor one recorded style against another."""

from dataclasses import dataclass

from ..engine.description import Profile
from .guard import Obstacle
from .results import CautionKind

_REMEDY = "Ask for exemplars in the same style."
OTHER_STYLE = Obstacle(CautionKind.UNLIKE_STYLES, "is in another style, which was not validated", _REMEDY)
IN_CAPITALS = Obstacle(CautionKind.UNLIKE_STYLES, "is in capitals and the questioned writing is not", _REMEDY)
NOT_IN_CAPITALS = Obstacle(CautionKind.UNLIKE_STYLES, "is not in capitals, as the questioned writing is", _REMEDY)
_CAPITALS = {"capitals": True, "cursive": False, "mixed": None}
"""What a recorded style settles. For any other, what the program noticed stands."""


@dataclass(frozen=True)
class Style:
    recorded: str
    """By the examiner, or empty."""
    capitals: bool | None

    @classmethod
    def of(cls, profile: Profile, recorded: str | None) -> "Style":
        return cls(recorded or "", _CAPITALS.get(recorded or "", profile.capitals))

    def obstacle(self, known: "Style") -> Obstacle | None:
        """To comparing questioned writing in this style with known writing in that."""
        if self.recorded and known.recorded:
            return OTHER_STYLE if self.recorded != known.recorded else None
        if {self.capitals, known.capitals} == {True, False}:
            return IN_CAPITALS if known.capitals else NOT_IN_CAPITALS
        return None
