"""The sample case: handwriting that the project generated, and that is nobody's."""

from importlib import resources
from pathlib import Path

from examiner_app.case import edits
from examiner_app.case.file import Case
from examiner_app.workflow.intake import Arrival, arrivals, enrolments


def start_sample(case: Case) -> list[Arrival]:
    """Mark an empty case as the sample, and list the scans to bring into it."""
    request = "Which known writer, if any, wrote each questioned document? All of this handwriting is synthetic."
    case.apply(edits.set_details(case.contents, reference="Sample case", request=request, synthetic=True))
    folder = Path(str(resources.files("examiner_resources") / "sample"))
    return [*arrivals([folder / "questioned"]), *enrolments(folder / "known")]
