"""Blind mode and blind review, in which scores are hidden and writers have neutral labels in a shuffled order."""

from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

from examiner_app.case.errors import CaseError
from examiner_app.case.records.base import Record, digest
from examiner_app.case.records.contents import Change, Contents, Step
from examiner_app.case.records.reviews import Review

UNDER_REVIEW = "The case is under blind review."
_shown: WeakKeyDictionary[Contents, Contents] = WeakKeyDictionary()


def review_in_progress(contents: Contents) -> Review | None:
    """Return the blind review that is in progress, if there is one."""
    return next((each for each in contents.reviews.values() if not each.ended), None)


def current_examiner(contents: Contents) -> str:
    """Return the name of the reviewer during a review, and otherwise that of the case's examiner."""
    review = review_in_progress(contents)
    return review.reviewer if review else contents.details.examiner


def is_concealed(contents: Contents, document: str | None) -> bool:
    """Return whether names and scores are hidden while this questioned document, or no document, is selected."""
    return (contents.details.blind and document not in contents.views) or review_in_progress(contents) is not None


def documents_awaiting_view(contents: Contents) -> list[str]:
    """Return the ids of the questioned documents whose results blind mode or a blind review still hides."""
    return [each.id for each in contents.all_questioned if is_concealed(contents, each.id)]


def page_keys(contents: Contents, document: str) -> set[str]:
    """Return a short hash that identifies each page of a document, even if the same scan is added to the case again.

    Blind mode uses the hashes to remember the pages for which the examiner has seen a ranking of writers. A document
    that has been removed from the case gives at most the hash of its first page. If an exhibit was joined from several
    files and does not record each page's source, the hash of each file's first page is added.
    """
    if document in contents.documents:
        exhibit = contents.exhibit_of(document)
        pages = [exhibit.scanned_page(page) for page in contents.documents[document].pages]
        pages += [(each.sha256, 0) for each in exhibit.joined if not exhibit.sheets[0].source]
    else:
        pages = [(result.questioned.original, 0)] if (result := contents.rankings.get(document)) else []
    return {digest(each)[:16] for each in pages}


def seen_pages(contents: Contents, also: Iterable[str] = ()) -> list[str]:
    """Return the hashes (`page_keys`) of every page whose ranking of writers the examiner has been able to see.

    The pages of the documents whose ids are in `also` are included too.
    """
    documents = (*contents.details.shown, *contents.views, *also)
    return sorted(set(contents.details.seen_pages).union(*(page_keys(contents, each) for each in documents)))


def check_no_review(contents: Contents, advice: str) -> None:
    """Raise CaseError during a blind review. `advice` is the sentence that tells the examiner what to do."""
    if review_in_progress(contents):
        raise CaseError(f"{UNDER_REVIEW} {advice}")


def check_revealed(contents: Contents) -> None:
    """Raise CaseError if names and scores are still hidden, and so may not be exported."""
    check_no_review(
        contents, "An export would reveal the scores or the first examiner's opinion. Finish the review first."
    )
    if waiting := documents_awaiting_view(contents):
        raise CaseError(
            f"Blind mode is on, and you have not yet recorded your view of who wrote {contents.name(waiting[0])}. "
            "Record your view of each questioned document, or turn blind mode off."
        )


def record_key(record: Record) -> str:
    """Return a record's kind and id joined into one string, the form in which a review lists the records it hides."""
    return f"{record.kind} {record.id}"


def without_records(contents: Contents, keys: set[str]) -> Contents:
    """Return the contents without the records that have these `record_key` values."""
    return contents.after(Step(each, None) for each in contents.records() if record_key(each) in keys)


def visible_contents(contents: Contents) -> Contents:
    """Return the contents that may be on screen. During a review, they have none of the first examiner's work."""
    review = review_in_progress(contents)
    if review is None:
        return contents
    if contents not in _shown:
        _shown[contents] = replace(without_records(contents, set(review.hidden)), series=None)
    return _shown[contents]


def check_allowed(contents: Contents, change: Change) -> None:
    """Raise CaseError if the change would alter a record that is hidden from the reviewer."""
    review = review_in_progress(contents)
    if review and not set(review.hidden).isdisjoint(record_key(step.record) for step in change.steps):
        raise CaseError(f"{UNDER_REVIEW} This would alter the first examiner's work, so it is not allowed.")


def aliases(contents: Contents, document: str | None) -> dict[str, str]:
    """Return, by writer id, the labels such as "Hand A" that replace the candidates' names during blind work.

    The result is in label order. The labels are shuffled differently for each questioned document.
    """
    review = review_in_progress(contents)  # Shuffle again, in case the first examiner has mentioned a label.
    salt = [review.id] if review else []
    shuffled = sorted(contents.candidate_writers, key=lambda writer: digest([document, writer, *salt]))
    return {writer: f"Hand {_letters(number)}" for number, writer in enumerate(shuffled)}


def _letters(number: int) -> str:
    before, last = divmod(number, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)
