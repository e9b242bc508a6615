"""Calibrating a model and measuring it on unseen writers."""

from dataclasses import dataclass, replace
from functools import cached_property

from examiner_app.engine.card import ModelCard
from examiner_app.engine.model import Model
from examiner_app.engine.scope import Scope

from ..data.store import StoredPage
from ..progress import Progress
from .deletion import Deletion, attention_label, deletion_test
from .measures import Rows, figures, searches_by_script
from .scope import fit_scope
from .specimens import describe_specimens
from .two_hands import TwoHands, measure_two_hands

LIMITS = (
    "Not validated for disguise, forgery, or capitals against cursive.",
    "It gives no ratio for a script or a copy that it can tell lies outside its validation. It cannot always tell.",
    "Pens, papers, scanners and flaws were varied by simulation.",
)


@dataclass(frozen=True, eq=False)
class Assessment:
    scope: Scope | None
    fitted_here: bool
    """Whether the scope was fitted on these same writers."""
    writers: int
    searches: dict[str, Rows]
    deletions: dict[str, Deletion]
    two_hands: TwoHands | None

    @cached_property
    def tables(self) -> dict[str, dict[str, dict[str, float]]]:
        """The figures by script, then by row."""
        return {
            script: {row: figures(each, with_ratios=bool(self.scope)) for row, each in rows.items()}
            for script, rows in self.searches.items()
        }

    def on_card(self, card: ModelCard, population: str) -> ModelCard:
        lines = {}
        if self.searches:
            lines["Measured on"] = (
                f"{self.writers} writers of {population} whom the network never saw, "
                "with varied pens, papers, scanners and flaws"
            )
            if self.scope and self.fitted_here:
                lines["Measured on"] += "; the ratios were calibrated on the same writers"
        for script, rows in self.tables.items():
            lines |= {f"{script}: {name.lower()}": _line(row) for name, row in rows.items()}
        if result := self.deletions.get("For and against"):
            lines["For-and-against overlay"] = (
                f"deleting the ink it marks lowers the score by {result.marked:.3f}; "
                f"as much at random, by {result.random:.3f}"
            )
        if hands := self.two_hands:
            lines["Two hands"] = (
                f"{hands.found:.1%} of two-line insertions located; {hands.false_alarms:.1%} of one-hand pages flagged"
            )
        label = attention_label(self.deletions) or ModelCard.model_fields["attention_label"].default
        return card.model_copy(update={"scope": self.scope, "validation": lines, "attention_label": label})


def _line(row: dict[str, float]) -> str:
    text = f"right writer first {row['top1']:.1%}"
    if "cllr" in row:
        text += f", no ratio {row['withheld']:.1%}, Cllr {row['cllr']:.2f}"
        text += f", lead with the writer absent {row['false_lead']:.1%}"
    return text


def assess(model: Model, pages: list[StoredPage], progress: Progress, *, recalibrate: bool) -> Assessment:
    specimens = describe_specimens(model, pages, progress)
    scope = fit_scope(specimens) if recalibrate else model.card.scope
    model = replace(model, card=model.card.model_copy(update={"scope": scope}))
    writers, searches = len({each.page.writer for each in specimens}), searches_by_script(specimens, scope)
    deletions = deletion_test(model, specimens, progress)
    return Assessment(scope, recalibrate, writers, searches, deletions, measure_two_hands(model, specimens))
