"""Brings a case's results up to date by analysing documents, ranking writers and linking a series."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from weakref import WeakKeyDictionary

from examiner_app.case.collections.index import IndexOutdated
from examiner_app.case.collections.large_collection import LargeCollection
from examiner_app.case.collections.views import with_collection_views
from examiner_app.case.errors import DamagedOutputError
from examiner_app.case.holdings import Holdings
from examiner_app.case.records import Collection, Document
from examiner_app.case.records.contents import Change
from examiner_app.case.records.results import (
    ExemplarCheckResult,
    ModelOutput,
    Provenance,
    RankingResult,
    Result,
    ResultInput,
    ScorePlotData,
    SeriesResult,
    StoredWarning,
    model_output_key,
)
from examiner_app.case.snapshot import NOT_SEARCHED, PARTLY_SEARCHED, CaseSnapshot, KnownWriting
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.evidence.background import Exemplars
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.evidence.results import Outcome
from examiner_app.evidence.series import link
from examiner_app.provenance import description_key, ranking_key, source_digests
from examiner_app.scans.page import Page
from examiner_app.text import counted
from examiner_app.workflow.inference import InferenceQueue, read_documents
from examiner_app.workflow.intake import Arrival, import_files
from examiner_app.workflow.model_notes import made_by, names_in, stored_warnings
from examiner_app.workflow.shortlists import Shortlist, shortlists
from examiner_app.workflow.signatures import examine_signatures
from examiner_app.workflow.task import Failure, Task

MAX_INDEX_REPAIRS = 20
"""The most repairs of a large collection's index in one search. Each checks one of its files again."""
RANK_EVERY = 4.0
"""The seconds before the first interim ranking of an import. The wait then doubles, because each one is stored."""
_prepared: WeakKeyDictionary[KnownWriting, dict[str, KnownWriters]] = WeakKeyDictionary()
"""The prepared writers for each model's SHA-256. Preparing many writers takes far longer than searching them."""


def examine(holdings: Holdings, model: Model, task: Task | None = None, *, series: bool | None = None) -> None:
    """Compute and store every result of a case that is missing or out of date.

    If `series` is true, the questioned documents are also compared with each other and grouped by writer. By default
    this is done if it has been done before, or if there are several questioned documents and no known writer.
    """
    task = task or Task()
    holdings.refresh()
    for attempt in count():
        try:
            return _examine(holdings, model, task, series)
        except IndexOutdated:
            if attempt > MAX_INDEX_REPAIRS:
                raise
        except DamagedOutputError:
            if holdings.case.read_only:
                raise
            # The damaged output has been set aside, and the next attempt computes it again.


def _examine(holdings: Holdings, model: Model, task: Task, series: bool | None) -> None:
    borrowed = (each.document for each in holdings.snapshot().known.inputs)
    read_documents(holdings, model, [*holdings.case.contents.documents, *borrowed], task)
    rank(holdings, model, task)
    contents = holdings.snapshot().contents
    if series is None:
        series = contents.series is not None or (len(contents.questioned) > 1 and not holdings.snapshot().known.writers)
    if series:
        link_series(holdings, model, task)
    examine_signatures(holdings, task)


def import_and_examine(
    holdings: Holdings,
    model: Model,
    scans: Sequence[Arrival],
    task: Task | None = None,
    added: Callable[[Change, str], None] = lambda change, document: None,
) -> list[Failure]:
    """Import and analyse scans, bring the case's results up to date, and return the files that failed.

    During a long import, the known writers are ranked at intervals so that early results appear. For each new document,
    `added` is called with the change that was made to the case and with the document's id.
    """
    running, wait, ranked = task or Task(), RANK_EVERY, time.monotonic()
    quiet, unranked = Task(stop=running.stop), False

    def arrived(change: Change, document: str, page: Page | None) -> None:
        nonlocal wait, ranked, unranked
        added(change, document)
        reader.add(document, page)
        is_signature = any(isinstance(step.after, Document) and step.after.is_signature for step in change.steps)
        unranked |= not is_signature
        if unranked and (is_signature or time.monotonic() - ranked > wait):  # handwriting does not wait for signatures
            reader.flush_queue()
            with suppress(DamagedOutputError, IndexOutdated):  # the final ranking repairs these
                rank(holdings, model, quiet)
            wait, ranked, unranked = wait * 2, time.monotonic(), False

    before = holdings.case.contents
    with InferenceQueue(holdings, model, quiet, len(scans)) as reader:
        failures = import_files(holdings.case, scans, running, arrived)
    if holdings.case.contents is not before:
        examine(holdings, model, running)
    return failures


def known_writers(holdings: Holdings, model: Model, snapshot: CaseSnapshot | None = None) -> KnownWriters | None:
    """Return the known writers, by id, ready for ranking, or None while an exemplar has not been analysed."""
    snapshot = snapshot or holdings.snapshot()
    if model.sha256 not in (prepared := _prepared.setdefault(snapshot.known, {})):
        contents = snapshot.known.contents
        known = _profiles_by_writer(holdings, snapshot, contents.candidate_writers, model)
        background = _profiles_by_writer(holdings, snapshot, contents.background_writers, model)
        if known is None or background is None:
            return None
        prepared[model.sha256] = KnownWriters(known, model.card.scope, background)
    return prepared[model.sha256]


def _profiles_by_writer(
    holdings: Holdings, snapshot: CaseSnapshot, writers: Iterable[str], model: Model
) -> Exemplars | None:
    """Return the profiles of these writers' exemplars, or None while one of them has yet to be read."""
    contents = snapshot.contents
    exemplars = {writer: contents.exemplars.get(writer, ()) for writer in writers}
    readings = _model_outputs(snapshot, [contents.input(each) for own in exemplars.values() for each in own], model)
    if readings is None:
        return None
    profiles = holdings.profiles(readings)
    return {writer: {each.id: profiles[each.id] for each in own} for writer, own in exemplars.items()}


def rank(holdings: Holdings, model: Model, task: Task) -> None:
    """Rank the known writers for each analysed questioned document whose ranking is missing or out of date.

    The rankings are stored in the case, together with any warnings about the exemplars.
    """
    if large := holdings.large:
        for collection in large.values():
            collection.update(model, task.progress)
        holdings.borrow()
    snapshot = holdings.snapshot()
    contents = snapshot.contents

    def due(result: Result | None) -> bool:
        return result is None or bool(snapshot.out_of_date(result, model.sha256))

    waiting = [each for each in snapshot.series_inputs if due(contents.rankings.get(each.document))]
    if not (contents.candidate_writers or large) or contents.only_signatures or not (waiting or due(contents.known)):
        return
    task.progress(0, 0, "Ranking the writers")
    known = known_writers(holdings, model, snapshot)
    if known is None:
        return
    exemplars = _model_outputs(snapshot, snapshot.known.inputs, model) or []
    made, results = _provenance(holdings, model, exemplars), list[Result]()
    common_warnings = [*_unreadable(exemplars), *_unsearched(snapshot), *_partly_searched(large)]
    if due(contents.known):
        warnings = (*stored_warnings(contents, known.warnings), *common_warnings)
        names = names_in(contents, warnings)
        results.append(
            ExemplarCheckResult(provenance=made, inputs=snapshot.known.digest, warnings=warnings, names=names)
        )
    read = [(each, reading) for each in waiting for reading in _model_outputs(snapshot, [each], model) or []]
    profiles, loans = holdings.profiles([reading for _, reading in read]), []
    for done, shortlist in enumerate(shortlists(large, model, list(profiles.values()))):
        task.progress(done, len(read), "Ranking the writers")
        questioned, reading = read[done]
        own, profile = made.changed(read_on=sorted({*made.read_on, *_devices([reading])})), profiles[reading.document]
        results.append(_rank_one(snapshot, known, shortlist, questioned, reading, profile, own, common_warnings))
        loans += shortlist.loans
    if results:
        ranked = [each.subject for each in results if isinstance(each, RankingResult)]
        what = contents.name(ranked[0]) if len(ranked) == 1 else f"{len(ranked)} questioned documents"
        against = f"{counted(snapshot.known.writers, 'known writer')}, model {model.sha256[:12]}"
        action, summary = ("Rank writers", f"{what} against {against}") if ranked else ("Check exemplars", against)
        holdings.case.store_results(results, snapshot.known.searched, action, summary)
        holdings.borrow(loans)


def _rank_one(
    snapshot: CaseSnapshot,
    known: KnownWriters,
    shortlist: Shortlist,
    questioned: ResultInput,
    reading: ModelOutput,
    profile: Profile | None,
    made: Provenance,
    common_warnings: Sequence[StoredWarning],
) -> RankingResult:
    known, plot, contents = shortlist.beside(known), None, with_collection_views(snapshot.contents, shortlist.loans)
    ranking = known.rank(profile, shortlist.unscored)
    writers = [each.writer for each in ranking.candidates]
    if profile is not None and len(writers) == 1 and (found := known.verify(profile, writers[0])):
        plot = ScorePlotData(
            score=found.score,
            own_scores=found.own_scores,
            axis=found.axis.tolist(),
            same_writer=found.same_writer.tolist(),
            different_writer=found.different_writer.tolist(),
            background_scores=found.background_scores,
        )
    warnings = (
        *stored_warnings(snapshot.contents, ranking.warnings, questioned.document),
        *_cut_from(snapshot, questioned),
        *common_warnings,
    )
    return RankingResult(
        subject=questioned.document,
        provenance=made,
        inputs=snapshot.known.digest,
        questioned=questioned,
        words=reading.words,
        outcome=Outcome.UNREADABLE if reading.error else ranking.outcome,
        reason=reading.error or ranking.reason,
        candidates=ranking.candidates,
        references=dict(ranking.references),
        unlisted=ranking.unlisted,
        plot=plot,
        warnings=warnings,
        names=names_in(contents, warnings, writers),
    )


def link_series(holdings: Holdings, model: Model, task: Task) -> None:
    """Compare the questioned documents with each other, and store the scores and the proposed groups by writer.

    Nothing is done if the stored result is up to date.
    """
    snapshot = holdings.snapshot()
    contents, inputs = snapshot.contents, snapshot.series_inputs
    readings = _model_outputs(snapshot, inputs, model)
    background = _profiles_by_writer(holdings, snapshot, contents.background_writers, model)
    if (
        not readings
        or background is None
        or (contents.series and not snapshot.out_of_date(contents.series, model.sha256))
    ):
        return
    task.progress(0, 0, "Linking the series")
    series = link(holdings.profiles(readings), model.card.scope, background)
    task.checkpoint()
    warnings = (*stored_warnings(contents, series.warnings), *_unreadable(readings))
    result = SeriesResult(
        provenance=_provenance(holdings, model, readings),
        inputs=snapshot.series_digest,
        documents=series.documents,
        scores=tuple(
            tuple(None if math.isnan(each) else round(each, 6) for each in row) for row in series.scores.tolist()
        ),
        groups=series.groups,
        scripts=series.scripts,
        warnings=warnings,
        names=names_in(contents, warnings, series.documents),
    )
    summary = f"{len(inputs)} documents, model {model.sha256[:12]}"
    holdings.case.store_results([result], snapshot.linked_inputs, "Link series", summary)


def _model_outputs(snapshot: CaseSnapshot, inputs: Sequence[ResultInput], model: Model) -> list[ModelOutput] | None:
    keys = [model_output_key(each.document, each.revision, model.sha256, description_key()) for each in inputs]
    stored = snapshot.contents.model_outputs
    return [stored[key] for key in keys] if all(key in stored for key in keys) else None


def _devices(readings: Iterable[ModelOutput]) -> tuple[str, ...]:
    return tuple(sorted({each.device for each in readings if each.device}))


def _provenance(holdings: Holdings, model: Model, readings: Iterable[ModelOutput]) -> Provenance:
    made = made_by(holdings.case, model, source_digests(), ranking_key())
    return made.changed(reading_method=description_key(), read_on=_devices(readings))


def _cut_from(snapshot: CaseSnapshot, questioned: ResultInput) -> Iterator[StoredWarning]:
    """Yield a warning for each exemplar that was cut from the same scan as the questioned document."""

    def scans(document: str) -> set[str]:
        pages = snapshot.contents.documents[document].pages
        return {snapshot.contents.page_size(document, page).part for page in pages}

    message = (
        "This exemplar comes from the same file as the questioned document. Make sure that you know who wrote the "
        "exemplar."
    )
    for each in snapshot.known.inputs:
        if each.original == questioned.original and scans(each.document) & scans(questioned.document):
            yield StoredWarning(kind="same-exhibit", message=message, writer=each.writer, documents=(each.document,))


def _unreadable(readings: Iterable[ModelOutput]) -> list[StoredWarning]:
    return [
        StoredWarning(kind="unreadable", message=each.error, documents=(each.document,))
        for each in readings
        if each.error
    ]


def _unsearched(snapshot: CaseSnapshot) -> list[StoredWarning]:
    collections = snapshot.contents.collections
    return [
        StoredWarning(kind=NOT_SEARCHED, message=f"The collection {collections[key].name} was not searched. {cause}")
        for key, cause in snapshot.unavailable.items()
    ]


def _partly_searched(large: Mapping[Collection, LargeCollection]) -> Iterator[StoredWarning]:
    for record, collection in large.items():
        for text in collection.shortcomings():
            yield StoredWarning(kind=PARTLY_SEARCHED, message=f"The collection {record.name}: {text}")


def known_writer(holdings: Holdings, model: Model, writer: str) -> KnownWriters | None:
    """Return one writer's exemplars in the form used for ranking, or None until they have been analysed.

    The writer may belong to the case or to any collection of known writers that the case uses.
    """
    snapshot = holdings.snapshot()
    known = _profiles_by_writer(holdings, snapshot, [writer], model)
    background = _profiles_by_writer(holdings, snapshot, snapshot.contents.background_writers, model)
    return KnownWriters(known, model.card.scope, background) if known and known[writer] else None
