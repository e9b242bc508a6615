"""The warnings that go with results: about one document, about a writer's exemplars, and about a comparison."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..engine.description import Profile
from ..engine.scope import Scope
from ..text import counted
from .background import ADVISED_WRITERS, MIN_WRITERS, Background, Exemplars
from .gallery import Gallery
from .results import ResultWarning, WarningKind
from .scope_check import MIN_WORDS
from .writing import Writing, pool

AMPLE_WORDS = 18
"""A writer with less known writing than this, in average words, is often missed."""
ODD_STRENGTH = -1.0
"""An exemplar is odd when its strength against the writer's other exemplars is below this."""
NOTED_RELIABILITY = 0.8
"""The examiner is told when ratios are drawn toward 1 by more than this factor."""
NOTED_SLANT, NOTED_WIDTH = 10.0, 1.2
"""The differences that are pointed out, in degrees and as a factor. One writer's ordinary pages seldom differ so
much."""
MIN_WORDS_FOR_PROPORTIONS = 12
SEVERAL_MATCHES = ResultWarning(
    WarningKind.SEVERAL_MATCHES,
    (
        "More than one candidate matches closely. One person may be in the case under two names. Otherwise, some of "
        "these likelihood ratios are misleading, because each compares one candidate with the reference population "
        "and not with the other candidates."
    ),
)
ADVISE_BACKGROUND = ResultWarning(
    WarningKind.UNUSUAL_POPULATION,
    (
        "The writers may have learned to write in a way that the model has seldom seen. Different people can then "
        f"get high scores. For a more reliable likelihood ratio, add about {ADVISED_WRITERS} background writers: "
        "people who are not suspects, but who learned to write in the same country and period as the suspects."
    ),
)


def about_document(
    profile: Profile, writer: str | None = None, documents: tuple[str, ...] = ()
) -> Iterator[ResultWarning]:
    """Yield warnings if a document seems to have two writers, repeats one of its pages, or has writing in white ink."""
    if profile.hands:
        second = [each for each in profile.hands if each.hand == 2]
        where = f"{counted(sum(len(each.words) for each in second), 'word')} on {_pages(each.page for each in second)}"
        message = (
            f"This document seems to have two writers or two styles: {where} are unlike the rest. Mixed writing gets "
            "no likelihood ratio. Examine only one part, or make each part a separate document."
        )
        yield ResultWarning(WarningKind.TWO_HANDS, message, writer, documents, profile.hands)
    if profile.repeats:
        message = (
            f"This document contains copies of its own pages. The comparison leaves out {_pages(profile.repeats)}."
        )
        yield ResultWarning(WarningKind.REPEATED_PAGE, message, writer, documents)
    if profile.revealed_ink:
        message = (
            "This document has writing in white ink, which a viewer does not show on white paper. "
            "It was made visible and compared."
        )
        yield ResultWarning(WarningKind.INVISIBLE_INK, message, writer, documents)


def _pages(indices: Iterable[int]) -> str:
    numbers = [str(index + 1) for index in sorted(set(indices))]
    return f"page{'s' * (len(numbers) > 1)} {', '.join(numbers)}"


def about_reliability(
    writing: Writing, subject: str, writer: str | None = None, documents: tuple[str, ...] = ()
) -> Iterator[ResultWarning]:
    """Yield a warning if this writing's likelihood ratios are noticeably weakened, for example by a poor scan."""
    cause = writing.check.weakness
    if cause and cause.kind and not writing.reason and writing.check.reliability < NOTED_RELIABILITY:
        message = f"{subject} {cause.fault}, so its likelihood ratios have been weakened. {cause.remedy}"
        yield ResultWarning(cause.kind, message, writer, documents)


def leave_one_out(exemplars: Sequence[Writing]) -> Iterator[tuple[Writing, Writing]]:
    """Yield each exemplar of a writer, paired with all that writer's other exemplars combined into one."""
    for exemplar in exemplars if len(exemplars) > 1 else ():
        yield exemplar, pool([other for other in exemplars if other is not exemplar])


def about_exemplars(writer: str, exemplars: Sequence[Writing], scope: Scope | None) -> Iterator[ResultWarning]:
    """Yield the warnings that a writer's exemplars are too few, unusable, in several scripts or unlike each other."""
    if scope is None or not exemplars:
        return
    if (amount := sum(each.amount for each in exemplars)) < AMPLE_WORDS:
        message = (
            f"There is little known writing. It is as long as about {counted(max(1, round(amount)), 'average word')}, "
            f"and {AMPLE_WORDS} or more are recommended."
        )
        yield ResultWarning(WarningKind.LITTLE_KNOWN_WRITING, message, writer)
    by_script: dict[str, list[Writing]] = {}
    for each in (each for each in exemplars if not each.check.reason):
        by_script.setdefault(each.check.script, []).append(each)
    for each in exemplars:
        if (reason := each.check.reason) and reason.kind and (by_script or each.amount >= MIN_WORDS):
            fate = "It is left out of the writer's likelihood ratios." if by_script else "It gives no likelihood ratio."
            yield ResultWarning(
                reason.kind, f"This exemplar {reason.fault}. {fate} {reason.remedy}", writer, each.documents
            )
        yield from about_reliability(each, "This exemplar", writer, each.documents)
    if len(by_script) > 1:
        message = (
            f"The exemplars are in {' and '.join(by_script)} script. Each likelihood ratio uses only the "
            "exemplars in one of these scripts."
        )
        yield ResultWarning(WarningKind.TWO_SCRIPTS, message, writer)
    for own in by_script.values():
        yield from _odd_exemplars(writer, own, scope)


def _odd_exemplars(writer: str, exemplars: Sequence[Writing], scope: Scope) -> Iterator[ResultWarning]:
    pairs = leave_one_out(exemplars)
    odd = [each for each, others in pairs if Gallery([others], scope).compare(each).strengths[0] < ODD_STRENGTH]
    if odd and len(exemplars) == 2:
        message = "The writer's two exemplars are unlike each other. Check that both are by this writer, in one style."
        yield ResultWarning(WarningKind.ODD_EXEMPLAR, message, writer, pool(exemplars).documents)
        return
    for each in odd:
        message = "This exemplar is unlike the writer's others. Check that it is by this writer, in the same style."
        yield ResultWarning(WarningKind.ODD_EXEMPLAR, message, writer, each.documents)


def about_proportions(questioned: Writing, known: Writing, writer: str) -> Iterator[ResultWarning]:
    """Yield a warning if two writings whose letter forms agree differ clearly in slant or in width."""
    if min(questioned.amount, known.amount) < MIN_WORDS_FOR_PROPORTIONS:
        return
    own, other = questioned.proportions, known.proportions
    widening, differences = math.exp(own.width - other.width), []
    # Narrower writing is steeper by that alone, so the slants are compared at one width as well as they are written.
    lean = min((math.degrees(math.atan(own.slant) - math.atan(other.slant * k)) for k in (1, widening)), key=abs)
    if abs(lean) >= NOTED_SLANT:
        differences.append(f"leans about {abs(lean):.0f} degrees further to the {'right' if lean > 0 else 'left'}")
    if max(widening, 1 / widening) >= NOTED_WIDTH:
        differences.append(f"is about {abs(widening - 1):.0%} {'wider' if widening > 1 else 'narrower'} for its height")
    if differences:
        message = (
            "The letter forms agree with this writer's, but the questioned writing "
            f"{' and '.join(differences)}. Slant and width count for little in the likelihood ratio, because "
            "haste, lack of space or disguise can change them."
        )
        yield ResultWarning(WarningKind.SLANT_OR_WIDTH, message, writer)


def about_background(writers: Exemplars, backgrounds: Mapping[str, Background]) -> Iterator[ResultWarning]:
    """Yield warnings about background (reference) writers who were supplied but could not be used.

    There is a single warning if none of them is used, and otherwise one for each unused writer.
    """
    if writers and not backgrounds:
        message = (
            f"The background writers are not used, because fewer than {MIN_WRITERS} of them have usable writing in one "
            f"validated script. About {ADVISED_WRITERS} writers with a page each are recommended."
        )
        yield ResultWarning(WarningKind.BACKGROUND, message)
        return
    used = {writer for each in backgrounds.values() for writer in each.writers}
    for writer in (each for each in writers if each not in used):
        message = (
            "This background writer is not used: the writing is too short, unusable, in another script or not needed."
        )
        yield ResultWarning(WarningKind.BACKGROUND, message, writer)


def about_look_alikes(
    writing: Writing, backgrounds: Mapping[str, Background], subject: str, documents: tuple[str, ...] = ()
) -> Iterator[ResultWarning]:
    """Yield a warning for each background (reference) writer who matches this writing far better than the others do.

    Such a person may be its writer. `subject` is the phrase by which the message refers to the writing.
    """
    if (background := backgrounds.get(writing.check.script)) and not writing.reason:
        for writer, is_alike in zip(background.writers, background.look_alikes(writing.vector), strict=True):
            if is_alike:
                message = (
                    f"This background writer's handwriting resembles {subject} far more than that of any other "
                    "background writer does. Check that this person is not a suspect."
                )
                yield ResultWarning(WarningKind.BACKGROUND, message, writer, documents)
