"""Finds each questioned document's closest writers in the large collections, so that they can be ranked exactly."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from examiner_app.case.collections.large_collection import LargeCollection
from examiner_app.case.collections.views import CollectionView, DamagedCollectionError
from examiner_app.case.records import Collection
from examiner_app.case.records.results import model_output_key
from examiner_app.engine.description import Profile
from examiner_app.engine.model import Model
from examiner_app.evidence.background import Exemplars
from examiner_app.evidence.ranking import KnownWriters
from examiner_app.evidence.shortlist import UnscoredWriters
from examiner_app.provenance import description_key


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The writers in large collections whose handwriting is most similar to one questioned document.

    A large collection is searched through an index, and only these writers are then scored in full. The list is empty
    if the case has no large collection or the document has no handwriting.
    """

    loans: list[CollectionView] = field(default_factory=list)
    """The parts of the collections that hold these writers."""
    exemplars: Exemplars = field(default_factory=dict)
    unscored: UnscoredWriters | None = None
    """The other writers who were searched, if there are any."""

    def beside(self, known: KnownWriters) -> KnownWriters:
        """Return the case's own known writers together with the closest writers from its large collections."""
        return known.with_more(self.exemplars) if self.exemplars else known


def exemplars_in(loan: CollectionView, model: Model) -> Exemplars:
    """Return the handwriting profiles of the exemplars in one file of a collection, by writer id and document id.

    Exemplars that this model has not analysed are left out.
    """
    contents = loan.contents
    keys = (
        model_output_key(key, each.revision, model.sha256, description_key())
        for key, each in contents.documents.items()
    )
    profiles = loan.profiles(contents.model_outputs[key] for key in keys if key in contents.model_outputs)
    return {key: {e.id: profiles[e.id] for e in own if e.id in profiles} for key, own in contents.exemplars.items()}


def shortlists(
    collections: Mapping[Collection, LargeCollection], model: Model, questioned: Sequence[Profile | None]
) -> Iterator[Shortlist]:
    """Yield, for each questioned handwriting profile, the most similar writers in the large collections.

    Each collection's search index must have been updated for this model. If one proves to be out of date, this raises
    IndexOutdated, and the caller must update the collections again.
    """
    searches = [each.closest(model, list(filter(None, questioned))) for each in collections.values()]
    for profile in questioned:
        if profile is None or not collections:
            yield Shortlist()
            continue
        found, loans, exemplars = list(map(next, searches)), [], dict[str, Mapping[str, Profile | None]]()
        for (record, collection), closest in zip(collections.items(), found, strict=True):
            for loan in collection.loans(record, closest):
                try:
                    exemplars |= exemplars_in(loan, model)
                except DamagedCollectionError:
                    collection.distrust(loan.volume)
                loans.append(loan)
        count = sum(each.writers for each in collections.values()) - len(exemplars)
        yield Shortlist(loans, exemplars, UnscoredWriters(count, frozenset(exemplars)) if count else None)
