"""Calibrates a model, and measures it on writers whom it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from examiner_app.engine.card import ModelCard
from examiner_app.engine.model import Model
from examiner_app.engine.scope import Scope
from examiner_app.evidence.validation_figures import GROUPING, MEASURED_ON, figure_title
from examiner_app.workflow.batch import worker_pool

from ..data.split import pages_by_writer
from ..data.store import StoredPage
from ..progress import ProgressReporter
from .deletion import Deletion, attention_label, deletion_test
from .grouping_errors import GroupingErrors, measure_grouping
from .measures import Rows, figures, searches_by_script
from .scope import fit_scope
from .specimen_cache import SpecimenCache
from .specimens import DescribedSpecimen, describe_writer
from .two_hands import TwoHands, measure_two_hands

LIMITS = (
    "The model has not been validated for disguise, for forgery, or for comparing capitals with cursive writing.",
    "The program weakens or withholds the likelihood ratio for a script or a poor reproduction on which the model "
    "was not tested, but it does not recognise every such case.",
    (
        "People who learned to write in one school can resemble each other more than the calibration allows for. "
        "Background writers from that school give a better founded likelihood ratio."
    ),
    "In its validation, changes of pen, paper, scanner and day, and the flaws of copies, were simulated.",
)


@dataclass(frozen=True, eq=False)
class Assessment:
    """The results of validating a model on one set of writers that it was not trained on."""

    scope: Scope | None
    fitted_here: bool
    """Whether the scope was fitted on these same writers."""
    writers: int
    searches: dict[str, Rows]
    deletions: dict[str, Deletion]
    two_hands: TwoHands | None
    groupings: dict[str, GroupingErrors] = field(default_factory=dict)
    """The errors of grouping a series, by population."""

    @cached_property
    def tables(self) -> dict[str, dict[str, dict[str, float]]]:
        """The accuracy figures, by script, then by amount of writing, and then by name."""
        return {
            script: {row: figures(each, with_ratios=bool(self.scope)) for row, each in rows.items()}
            for script, rows in self.searches.items()
        }

    def on_card(self, card: ModelCard, population: str) -> ModelCard:
        """Return the model card with this calibration and these figures. `population` describes the writers."""
        lines = {}
        if self.searches:
            lines[MEASURED_ON] = (
                f"{self.writers} writers of {population} whom the network never saw, "
                "with varied pens, papers, scanners and flaws"
            )
            if self.scope and self.fitted_here:
                lines[MEASURED_ON] += ". The ratios were calibrated on these same writers."
        for script, rows in self.tables.items():
            lines |= {figure_title(script, name): _line(row) for name, row in rows.items()}
            if grouping := self.groupings.get(script):
                lines[figure_title(script, GROUPING)] = grouping.text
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
    text = f"right writer first {row['top1']:.1%} among {row['writers']:,.0f} writers"
    if "cllr" in row:
        text += f", no ratio {row['withheld']:.1%}, Cllr {row['cllr']:.2f}"
        text += f", lead with the writer absent {row['false_lead']:.1%}"
    return text


def describe_specimens(
    model: Model, pages: list[StoredPage], seed: int, progress: ProgressReporter
) -> list[DescribedSpecimen]:
    """Simulate new scans, excerpts and poor copies of these pages, and return each with the model's features for it.

    The work runs on every core. The model's present calibration is not used.
    """
    model = replace(model, card=model.card.model_copy(update={"scope": None}))
    writers, stored, found = list(pages_by_writer(pages).values()), SpecimenCache(model, seed), []
    with worker_pool() as pool:
        parts = pool.map(lambda own: stored.get(own, partial(describe_writer, model, own, seed)), writers)
        for done, part in enumerate(parts, 1):
            found += part
            progress.count("Examining unseen writers", done, len(writers))
    return found


def assess(
    model: Model,
    pages: list[StoredPage],
    progress: ProgressReporter,
    *,
    recalibrate: bool,
    foreign_pages: Sequence[StoredPage] = (),
    seed: int = 0,
) -> Assessment:
    """Validate the model on pages that it was not trained on, after calibrating it on them if `recalibrate` is true.

    `foreign_pages` are further pages, by writers from populations that are absent from the training data.
    """
    specimens = describe_specimens(model, pages, seed, progress)
    foreign = [replace(each, foreign=True) for each in describe_specimens(model, [*foreign_pages], seed, progress)]
    scope = fit_scope(specimens + foreign, model.back_end) if recalibrate else model.card.scope
    model = replace(model, card=model.card.model_copy(update={"scope": scope}))
    writers, searches = (
        len({each.page.writer for each in specimens + foreign}),
        searches_by_script(specimens + foreign, scope),
    )
    deletions = deletion_test(model, specimens, progress)
    two_hands, groupings = measure_two_hands(model, specimens), measure_grouping(specimens + foreign, scope)
    return Assessment(scope, recalibrate, writers, searches, deletions, two_hands, groupings)
