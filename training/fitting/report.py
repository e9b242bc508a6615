"""The validation report: one HTML page with its plots inside it, and the same figures as JSON."""

import base64
import io
import json
from dataclasses import asdict
from html import escape
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from examiner_app.atomic_files import write_atomically
from examiner_app.engine.card import ModelCard

from .assess import Assessment
from .measures import BANDS, reported

COLUMNS = {
    "searches": ("Searches", ".0f"),
    "top1": ("Right writer first", ".1%"),
    "top5": ("In the first five", ".1%"),
    "withheld": ("No ratio", ".1%"),
    "right_lead": ("Right lead", ".1%"),
    "wrong_lead": ("Wrong lead", ".1%"),
    "false_lead": ("Lead, writer absent", ".1%"),
    "cllr": ("Cllr", ".3f"),
    "least_cllr": ("Least Cllr", ".3f"),
    "own_tenth": ("True writer at 1/10 or less", ".1%"),
    "strangers10": ("Stranger at 10 or more", ".1%"),
    "strangers100": ("Stranger at 100 or more", ".2%"),
}
STYLE = """
body { font: 15px sans-serif; max-width: 70em; margin: 2em auto }
table { border-collapse: collapse }
td, th { padding: .3em .7em; text-align: right; border-bottom: 1px solid #ccc }
td:first-child, th:first-child { text-align: left }
img { max-width: 100% }
"""


def write_report(assessment: Assessment, card: ModelCard, sha256: str, out: Path) -> None:
    """Write the validation report as HTML to `out`, and beside it the figures as .json and the plots as .png."""
    picture = _plots(assessment)
    deletions = [
        [name, f"{d.marked:.3f}", f"{d.random:.3f}", f"{d.error:.3f}", "yes" if d.faithful else "no"]
        for name, d in assessment.deletions.items()
    ]
    ratios = (
        "This model gives no likelihood ratios."
        if assessment.scope is None
        else (
            "The likelihood ratios were calibrated on the writers of this test, so results on other writers "
            "may be worse."
            if assessment.fitted_here
            else "The likelihood ratios were not recalibrated for this test."
        )
    )
    parts = [
        f"<!doctype html><meta charset=utf-8><title>Validation</title><style>{STYLE}</style>",
        f"<h1>Validation of {escape(card.name)}</h1><p>SHA-256 {sha256}</p>",
        f"<p>The network never saw these {assessment.writers} writers. Each search sets writing from one page against "
        "a page of every writer of its script. Pens, papers, scanners and flaws are varied by simulation. For a poor "
        f"copy, the strangers counted have the very same flaw. A withheld ratio counts as 1. {ratios}</p>",
        *(f"<h2>{escape(script)}</h2>{_figures(rows)}" for script, rows in assessment.tables.items()),
        f'<p><img alt="Plots" src="data:image/png;base64,{base64.b64encode(picture).decode()}"></p>',
        "<h2>Overlays</h2><p>The fall in the score on deleting the fifth of the ink that is marked most.</p>",
        _table(["Overlay", "Marked ink", "Random ink", "Standard error", "Faithful"], deletions),
        _two_hands(assessment),
        "<h2>Limits</h2>" + "".join(f"<p>{escape(text)}</p>" for text in (*card.limits, card.terms)),
    ]
    numbers = {
        "model": sha256,
        "by_amount": next(iter(assessment.tables.values())),
        "by_script": assessment.tables,
        "deletions": {name: asdict(d) for name, d in assessment.deletions.items()},
        "two_hands": assessment.two_hands and asdict(assessment.two_hands),
    }
    write_atomically(out, "\n".join(parts).encode(errors="replace"))
    write_atomically(out.with_suffix(".json"), json.dumps(numbers, indent=1).encode())
    write_atomically(out.with_suffix(".png"), picture)


def _two_hands(assessment: Assessment) -> str:
    if not (hands := assessment.two_hands):
        return ""
    return (
        f"<h2>Two hands</h2><p>Of {hands.insertions} pages with two lines by another writer, {hands.found:.1%} were "
        f"flagged in the right place. Of {hands.pages} pages by one hand, {hands.false_alarms:.1%} were flagged.</p>"
    )


def _figures(rows: dict[str, dict[str, float]]) -> str:
    columns = [name for name in COLUMNS if any(name in row for row in rows.values())]
    cells = [
        [label, *(format(row[name], COLUMNS[name][1]) if name in row else "" for name in columns)]
        for label, row in rows.items()
    ]
    return _table(["Questioned writing", *(COLUMNS[name][0] for name in columns)], cells)


def _table(heads: list[str], rows: list[list[str]]) -> str:
    lines = (
        f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>"
        for tag, row in [("th", heads), *(("td", r) for r in rows)]
    )
    return f"<table>{''.join(lines)}</table>"


def _plots(assessment: Assessment) -> bytes:
    """A row for each script: its ranks and, with ratios, its Tippett plot."""
    figure = Figure((11, 3.2 * len(assessment.searches)), layout="constrained")
    grid = figure.subplots(len(assessment.searches), 2 if assessment.scope else 1, squeeze=False)
    places, axis = np.arange(1, 21), np.linspace(-2.6, 4.1, 300)
    for (script, rows), (ranks, *tippett) in zip(assessment.searches.items(), grid, strict=True):
        ranks.set(title=f"{script}: ranks", xlabel="Rank", ylabel="Right writer found (%)", xticks=[1, 5, 10, 15, 20])
        for colour, name in ((f"C{index}", name) for index, name in enumerate(BANDS) if name in rows):
            found = np.array([each.rank for each in rows[name]])
            ranks.plot(places, [100 * (found <= place).mean() for place in places], colour, label=name)
            if "cllr" in assessment.tables[script][name]:
                same, different = reported(rows[name])
                tippett[0].plot(axis, [100 * (same >= x).mean() for x in axis], colour, label=name)
                tippett[0].plot(axis, [100 * (different >= x).mean() for x in axis], f"{colour}--")
        for panel in tippett:
            title = "Tippett plot: same writer solid, others dashed"
            panel.set(title=title, xlabel="log10 likelihood ratio", ylabel="At least this high (%)")
    for panel in figure.axes:
        panel.grid(alpha=0.3)
        if panel.lines:
            panel.legend(fontsize=8)
    out = io.BytesIO()
    figure.savefig(out, format="png", dpi=90)
    return out.getvalue()
