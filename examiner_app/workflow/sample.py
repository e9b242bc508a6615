"""The sample case: handwriting that the project generated, and that is nobody's."""

from dataclasses import replace
from importlib import resources
from pathlib import Path

from examiner_app.case import edits
from examiner_app.case.file import Case
from examiner_app.case.ledger import sha256
from examiner_app.workflow.intake import Arrival, arrivals, enrolments

FOLDER = Path(str(resources.files("examiner_resources") / "sample"))
_SETTING_UP = {"Create case", "Receive files", "Add exemplar", "Add questioned document", "Read document", "Use model"}
_SETTING_UP |= {"Rank writers", "Check exemplars", "Link series", "Read the text"}
_SETTING_UP |= {"Add known signature", "Add questioned signature", "Compare signatures"}


def start_sample(case: Case) -> list[Arrival]:
    """Mark an empty case as the sample, and list the scans to bring into it."""
    request = "Which known writer, if any, wrote or signed each questioned document? All of it is synthetic."
    case.apply(edits.set_details(case.contents, reference="Sample case", request=request, synthetic=True))
    signatures = [*enrolments(FOLDER / "signatures" / "known"), *arrivals([FOLDER / "signatures" / "questioned"])]
    handwriting = [*arrivals([FOLDER / "questioned"]), *enrolments(FOLDER / "known")]
    return [*handwriting, *(replace(each, signature=True) for each in signatures)]


def is_untouched_sample(case: Case) -> bool:
    """Whether it holds nothing that opening the sample again would not give. The file itself is asked."""
    if not case.contents.details.synthetic:
        return False
    trail, own = case.trail(), {sha256(path.read_bytes()) for path in FOLDER.rglob("*.png")}
    start = next((index for index, entry in enumerate(trail) if entry.action == "Receive files"), len(trail))
    return (
        all(entry.action in _SETTING_UP for entry in trail[start:])
        and sum(entry.action == "Receive files" for entry in trail) <= 1
        and all(each.sha256 in own for each in case.contents.exhibits.values())
    )
