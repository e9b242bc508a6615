"""Selects from a handwriting model's card the validation results that apply to a case, and words them for a lawyer."""

import re
from collections.abc import Iterable, Iterator

from examiner_app.case.records import StoredModelCard
from examiner_app.case.records.contents import Contents
from examiner_app.evidence.validation_figures import MEASURED_ON, figure_title

_AMONG = re.compile(r"among ([\d,]+) writers")
_FIRST = re.compile(r"right writer first (\S+%)")
_FALSE_LEAD = re.compile(r"lead with the writer absent (\S+%)")
_TEST_WRITERS = re.compile(r"[\d,]+(?= writers)")


def script_of(population: str) -> str:
    """Return the writing system that starts a reference population's name, such as "Latin" for "Latin, wills"."""
    return population.partition(",")[0]


def scripts_in(contents: Contents) -> set[str] | None:
    """Return the writing systems, such as Latin, for which the case has likelihood ratios.

    Return None if the case has results from an earlier release, which did not record the writing system.
    """
    references = {
        e.reference for result in contents.rankings.values() for e in result.candidates if e.log10_lr is not None
    }
    references |= {
        e.reference for one in contents.decisions.values() if one.search for e in one.search.candidates if e.reference
    }
    references |= set(contents.series.scripts if contents.series else ())
    return None if "" in references else set(map(script_of, references))


def validation_for_case(contents: Contents, card: StoredModelCard) -> dict[str, str]:
    """Return the validation results from a model card that are relevant to a case, as text by title.

    Results for a script (such as Latin) are left out if the case has no likelihood ratio for writing in that script.
    """
    scripts = scripts_in(contents)
    found = {
        title: text
        for title, text in card.validation.items()
        if scripts is None or ": " not in title or script_of(title.partition(": ")[0]) in scripts
    }
    if any(_FIRST.search(text) and not _AMONG.search(text) for text in found.values()):
        found["Writers searched"] = f"Each search was among {_most_writers(card)}."
    if len(found.keys() & card.validation.keys()) < len(card.validation):
        found["Not listed"] = (
            "Validation results are shown only for the scripts in which this case has a likelihood ratio."
        )
    return found


def _most_writers(card: StoredModelCard) -> str:
    """Return an upper bound on the number of writers in a test search, for a card that gives no number for each."""
    total = _TEST_WRITERS.match(card.validation.get(MEASURED_ON, ""))
    return (
        f"the test writers of one script, of whom there were {f'at most {total[0]}' if total else 'an unknown number'}"
    )


def _results(card: StoredModelCard, script: str, condition: str) -> Iterator[tuple[str, str]]:
    """Yield the source of the test writers, which is empty for those like the training data, and their result."""
    for title, text in card.validation.items():
        population = title.partition(": ")[0]
        if script_of(population) == script and title == figure_title(population, condition):
            yield population.partition(", ")[2], text


def search_error_rows(card: StoredModelCard, conditions: Iterable[tuple[str, str]]) -> list[list[str]]:
    """Return table rows with the model's measured error rates in searching for a document's writer among many.

    `conditions` holds pairs of a script (such as Latin) and the name of a validation test. Pairs for which the model
    card has no result are skipped. A row gives the test material, the number of writers searched, how often the true
    writer ranked first, and how often a writer was suggested although the true writer was absent.
    """
    rows = []
    for script, condition in conditions:
        for source, text in _results(card, script, condition):
            among, first, false_lead = (pattern.search(text) for pattern in (_AMONG, _FIRST, _FALSE_LEAD))
            total = _TEST_WRITERS.match(card.validation.get(MEASURED_ON, ""))
            searched = among[1] if among else f"At most {total[0]}" if total else "Not recorded"
            if first:
                material = f"{script} script, {condition.lower()}{_source_text(source)}"
                rows.append([material, searched, first[1], false_lead[1] if false_lead else "–"])
    return rows


def grouping_error_text(card: StoredModelCard, scripts: Iterable[str], condition: str) -> str:
    """Return report text on how often the model errs when it groups documents by writer.

    The figures are the model card's validation results for these `scripts` (such as Latin) under the test named by
    `condition`. If the card has no such results, the text says that the error rate has not been measured.
    """
    found = [
        f"{script} script{_source_text(source)}: {text}."
        for script in scripts
        for source, text in _results(card, script, condition)
    ]
    if not found:
        return (
            "The error rate of grouping has not been measured for this writing with this model. The program "
            "puts documents in one group only if they are as similar as it requires for suggesting a writer."
        )
    return f"In the model's validation, the errors of grouping were as follows. {' '.join(found)}"


def _source_text(source: str) -> str:
    return source and f", by writers unlike those that the model learned from ({source})"


def material_text(card: StoredModelCard) -> str:
    """Return report text that names the model's validation data, and warns that other writing may give more errors."""
    measured = card.validation.get(MEASURED_ON, "").rstrip(".")
    opening = f"The validation used {measured}. " if measured else ""
    return f"{opening}Errors may be more frequent with writing that is unlike the test material."
