"""The validation report: one HTML page with its plots inside it, and the same figures as JSON."""

import base64
import io
import json
from dataclasses import asdict
from html import escape
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from examiner_app.engine.card import Calibration, ModelCard

from ..files import write_whole
from .assess import Assessment
from .measures import Searches, reported

COLUMNS = {
    "searches": ("Searches", ".0f"),
    "top1": ("Right writer first", ".1%"),
    "top5": ("In the first five", ".1%"),
    "right_lead": ("Right lead", ".1%"),
    "wrong_lead": ("Wrong lead", ".1%"),
    "false_lead": ("Lead, writer absent", ".1%"),
    "cllr": ("Cllr", ".3f"),
    "least_cllr": ("Least Cllr", ".3f"),
    "misleading_same": ("Same writer, ratio below 1", ".1%"),
    "misleading_different": ("Other writer, ratio above 1", ".1%"),
}
STYLE = """
body { font: 15px sans-serif; max-width: 70em; margin: 2em auto }
table { border-collapse: collapse }
td, th { padding: .3em .7em; text-align: right; border-bottom: 1px solid #ccc }
td:first-child, th:first-child { text-align: left }
img { max-width: 100% }
"""


def write_report(assessment: Assessment, card: ModelCard, sha256: str, out: Path) -> None:
    """Writes `out`, and beside it the figures as .json and the plots as .png."""
    rows = assessment.by_amount()
    assert assessment.searches is not None
    picture = _plots(assessment.searches, assessment.calibration, rows)
    columns = [name for name in COLUMNS if name in next(iter(rows.values()))]
    by_amount = [[band, *(format(row[name], COLUMNS[name][1]) for name in columns)] for band, row in rows.items()]
    deletions = [
        [name, f"{d.marked:.3f}", f"{d.random:.3f}", f"{d.error:.3f}", "yes" if d.faithful else "no"]
        for name, d in assessment.deletions.items()
    ]
    ratios = (
        "This model gives no ratios."
        if assessment.calibration is None
        else (
            "The ratios were calibrated on these same writers."
            if assessment.fitted_here
            else "The ratios are the model's own."
        )
    )
    parts = [
        f"<!doctype html><meta charset=utf-8><title>Validation</title><style>{STYLE}</style>",
        f"<h1>Validation of {escape(card.name)}</h1><p>SHA-256 {sha256}</p>",
        f"<p>Each search sets writing from one page against a page of each of "
        f"{assessment.searches.strengths.shape[1]} writers "
        f"whom the network never saw. Pens, papers and scanners are varied by simulation. {ratios}</p>",
        _table(["Questioned writing", *(COLUMNS[name][0] for name in columns)], by_amount),
        f'<p><img alt="Plots" src="data:image/png;base64,{base64.b64encode(picture).decode()}"></p>',
        "<h2>Overlays</h2><p>The fall in the score on deleting the fifth of the ink that is marked most.</p>",
        _table(["Overlay", "Marked ink", "Random ink", "Standard error", "Faithful"], deletions),
        "<h2>Limits</h2>" + "".join(f"<p>{escape(text)}</p>" for text in (*card.limits, card.terms)),
    ]
    numbers = {
        "model": sha256,
        "by_amount": rows,
        "deletions": {name: asdict(d) for name, d in assessment.deletions.items()},
    }
    write_whole(out, "\n".join(parts).encode(errors="replace"))
    write_whole(out.with_suffix(".json"), json.dumps(numbers, indent=1).encode())
    write_whole(out.with_suffix(".png"), picture)


def _table(heads: list[str], rows: list[list[str]]) -> str:
    lines = (
        f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>"
        for tag, row in [("th", heads), *(("td", r) for r in rows)]
    )
    return f"<table>{''.join(lines)}</table>"


def _plots(searches: Searches, calibration: Calibration | None, rows: dict[str, dict[str, float]]) -> bytes:
    figure = Figure((11, 8 if calibration else 4), layout="constrained")
    ranks, amounts, *more = figure.subplots(2 if calibration else 1, 2).ravel()
    places = np.arange(1, min(20, searches.strengths.shape[1]) + 1)
    for name, band in searches.bands().items():
        ranks.plot(places, [100 * (band.ranks <= place).mean() for place in places], label=name)
    ranks.set(title="Ranks", xlabel="Rank", ylabel="Right writer found (%)", xticks=places[places % 5 == 0])
    for name in ("top1", "right_lead", "false_lead")[: 3 if calibration else 1]:
        amounts.plot(
            [band.replace(" words", "") for band in rows],
            [100 * row[name] for row in rows.values()],
            "o-",
            label=COLUMNS[name][0],
        )
    amounts.set(title="By amount of writing", xlabel="Words", ylabel="%", ylim=(-2, 102))
    if calibration:
        tippett, false = more
        axis = np.linspace(calibration.lowest - 0.2, calibration.highest + 0.2, 300)
        for index, (name, band) in enumerate(searches.bands().items()):
            same, different = reported(band, calibration)
            tippett.plot(axis, [100 * (same >= x).mean() for x in axis], f"C{index}", label=name)
            tippett.plot(axis, [100 * (different >= x).mean() for x in axis], f"C{index}--")
        tippett.set(
            title="Tippett plot: same writer solid, others dashed",
            xlabel="log10 likelihood ratio",
            ylabel="At least this high (%)",
        )
        enough = searches.where(searches.amounts >= calibration.least_words)
        sizes = np.unique(np.geomspace(1, searches.strengths.shape[1], 15).astype(int))
        passing = [
            (enough.strengths >= calibration.threshold(size, enough.amounts[:, None])) & ~enough.same for size in sizes
        ]
        rates = [
            100 * (1 - (1 - each.sum() / max((~enough.same).sum(), 1)) ** size)
            for each, size in zip(passing, sizes, strict=True)
        ]
        false.semilogx(sizes, rates, "o-", label="Measured")
        false.axhline(100 * calibration.false_lead, color="grey", linestyle=":", label="Allowed")
        false.set(title="False leads, with the writer absent", xlabel="Writers searched", ylabel="%", ylim=(0, None))
    for panel in figure.axes:
        panel.grid(alpha=0.3)
        panel.legend(fontsize=8)
    out = io.BytesIO()
    figure.savefig(out, format="png", dpi=90)
    return out.getvalue()
