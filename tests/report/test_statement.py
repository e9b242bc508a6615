"""The examiner's statement and its annex: what each holds, how long it is, and how a reader finds a page."""

import re

import docx
import pikepdf
import pypdfium2
import pytest
from PIL import Image

from examiner_app.case import edits
from examiner_app.case.edits import bulk_edits
from examiner_app.case.file import Case
from examiner_app.case.findings import opinions, series
from examiner_app.case.records import StoredModelCard
from examiner_app.case.records.contents import Change, Step
from examiner_app.case.records.results import StoredWarning
from examiner_app.cli.main import main
from examiner_app.evidence import result_warnings, scope_check
from examiner_app.evidence.results import Candidate
from examiner_app.report.pdf import write_pdf, write_word
from examiner_app.report.prompts import without_prompts
from examiner_app.workflow.intake import Arrival, import_files

pytestmark = pytest.mark.usefixtures("qapp")
VALIDATION = {
    "Measured on": "300 writers of a collection whom the network never saw",
    "Latin: 8 to 20 words": "right writer first 91.0% among 160 writers, lead with the writer absent 0.1%",
    "Latin: a page": "right writer first 98.3% among 160 writers, Cllr 0.10, lead with the writer absent 0.4%",
    "Latin, wills: a page": "right writer first 80.0% among 40 writers, lead with the writer absent 2.5%",
    "Arabic: a page": "right writer first 77.7% among 100 writers, lead with the writer absent 0.9%",
}


def pages_in(path):
    with pypdfium2.PdfDocument(path.read_bytes()) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def parts(case):
    """Return the text of each page of the statement, and of each page of the annex."""
    write_pdf(case, path := case.path.with_name("report.pdf"))
    pages = pages_in(path)
    return [each for each in pages if "Annex page" not in each], [each for each in pages if "Annex page" in each]


def missing(pages, *expected):
    return [each for each in expected if each not in " ".join(pages)]


def with_validation(case, make, validation):
    (card,), (letter,) = case.contents.models.values(), case.contents.questioned
    case.apply(Change("Use model", "", (Step(card, StoredModelCard(id=card.id, name="m", validation=validation)),)))
    writer = next(iter(case.contents.writers))
    make.rank(case, letter.id, candidates=[Candidate(writer=writer, score=1, log10_lr=2, reference="Latin")])


def test_the_statement_has_the_client_the_custody_and_the_standing_text_and_ends_with_the_signature(case):
    texts = {"client": "North Police", "client_reference": "NP-9", "method": "We compare like with like."}
    texts |= {"declaration": "My duty is to the court.", "qualifications": "Twelve years of casework."}
    case.apply(edits.set_details(case.contents, **texts))
    receipt = {"received": "3 March", "received_from": "A courier", "custody": "Returned on 9 March"}
    letter = case.contents.questioned[0].id
    case.apply(bulk_edits.describe_many(case.contents, [letter], description="One sheet", form="copy", **receipt))
    statement, annex = parts(case)
    assert not missing(statement, *texts.values(), *receipt.values(), "letter.png One sheet; 1 page Copy")
    assert not missing(statement, "receipt and custody of these items were not recorded", case.trail()[-2].hash)
    assert "North Police" in statement[0] and statement[-1].index("duty is") < statement[-1].index("Examiner.")
    hashes = [each.sha256 for each in case.contents.exhibits.values()]
    assert missing(statement, *hashes, "Audit trail") == [*hashes, "Audit trail"] and not missing(annex, *hashes)
    assert statement[-1].endswith(f"Page {len(statement)} of {len(statement)}")
    assert annex[0].endswith(f"Annex page 1 of {len(annex)}")


def test_the_contents_and_the_bookmarks_give_the_page_of_each_heading(case):
    statement, annex = parts(case)
    with pikepdf.open(case.path.with_name("report.pdf")) as pdf, pdf.open_outline() as outline:
        marks = [
            [(" ".join(e.title.split()), pikepdf.Page(e.destination[0]).index) for e in root.children]
            for root in outline.root
        ]
    for pages, own, offset in ((statement, marks[0], 0), (annex, marks[1], len(statement))):
        numbered = [(title, index - offset) for title, index in own if re.match(r"A?\d", title)]
        assert len(numbered) > 4 and len({index for _, index in numbered}) > 1
        for title, index in numbered:
            assert f"{title} {index + 1} " in pages[0] and pages[index].count(title) == 1 + (index == 0)


def test_the_word_file_has_page_references_to_its_headings_and_numbers_the_annex_apart(case, tmp_path):
    write_word(case, tmp_path / "report.docx")
    document = docx.Document(tmp_path / "report.docx")
    body = document.element.body
    targets = {each.split()[1] for each in body.xpath(".//w:instrText/text()")}
    headings = [each for each in document.paragraphs if each.style.name == "Heading 1"]
    assert targets == {each._p.xpath("w:bookmarkStart/@w:name")[0] for each in headings} and len(targets) > 8
    statement, annex = document.sections
    assert "\tPage 1 of" in statement.footer.paragraphs[0].text and "\tAnnex page" in annex.footer.paragraphs[0].text
    assert annex._sectPr.xpath("w:pgNumType/@w:start") == ["1"]


def test_the_annex_can_be_left_out_and_written_by_itself(case, tmp_path):
    case.apply(edits.set_details(case.contents, left_out=["annex"]))
    statement, annex = parts(case)
    assert not annex and "is a separate document" in statement[0]
    sha = case.contents.exhibit_of(case.contents.questioned[0].id).sha256
    case.close()
    main(["report", str(case.path), str(tmp_path / "annex.pdf"), "--annex"])
    pages = pages_in(tmp_path / "annex.pdf")
    assert not missing(pages, "Technical annex Case 24/117", sha) and all("Annex page" in each for each in pages)


def test_a_questioned_page_is_printed_large_without_its_blank_margins(empty, tmp_path):
    page = Image.new("L", (2480, 3508), 255)
    page.paste(0, (300, 400, 2100, 1600))
    page.save(tmp_path / "letter.png", dpi=(300, 300))
    import_files(empty, [Arrival(tmp_path / "letter.png")])
    assert not missing(parts(empty)[0], "True size. Blank margins are not shown.")
    with pypdfium2.PdfDocument(empty.path.with_name("report.pdf").read_bytes()) as pdf:
        (picture,) = (each for page in pdf for each in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
        assert picture.get_matrix().a == pytest.approx((1800 + 140) / 300 * 72, abs=3)


def test_the_error_rates_are_those_for_this_script_and_amount_and_say_among_how_many(case, make):
    with_validation(case, make, VALIDATION)
    statement, annex = parts(case)
    assert not missing(statement, "Latin script, a page 160 98.3% 0.4%", "(wills) 40 80.0% 2.5%", "300 writers")
    assert missing(statement, "91.0%") and not missing(annex, "91.0%") and missing(statement + annex, "Arabic")


def test_a_card_that_does_not_say_among_how_many_gets_an_upper_bound(case, make):
    with_validation(case, make, {key: re.sub(r" among \d+ writers", "", text) for key, text in VALIDATION.items()})
    statement, annex = parts(case)
    assert not missing(statement, "a page At most 300 98.3%") and not missing(annex, "there were at most 300")


def test_no_advice_to_the_operator_is_printed(case, make):
    reasons = [each for each in vars(scope_check).values() if isinstance(each, scope_check.WithholdReason)]
    reasons.append(scope_check.two_scripts("Latin", "Greek"))
    for reason in reasons:
        printed = without_prompts(f"{reason.sentence('It')} {reason.remedy}")
        is_statement = reason in (scope_check.DISGUISED, scope_check.STRANGE)
        assert printed.startswith(reason.sentence("It")) and (is_statement or printed == reason.sentence("It"))
    assert without_prompts(result_warnings.SEVERAL_MATCHES.message) == result_warnings.SEVERAL_MATCHES.message
    assert without_prompts(result_warnings.ADVISE_BACKGROUND.message).endswith("can then get high scores.")
    advice = StoredWarning(kind="unknown-script", message="It is in another script. Recalibrate the model on it.")
    make.rank(case, case.contents.questioned[0].id, warnings=[advice])
    statement, annex = parts(case)
    assert not missing(statement, "It is in another script.") and missing(statement + annex, "Recalibrate")


def test_a_pdf_is_not_called_a_scan_and_unscaled_words_have_no_scale_bar(case, tmp_path):
    pdf = pikepdf.new()
    pdf.add_blank_page(page_size=(595, 842))
    pdf.save(tmp_path / "typed.pdf")
    import_files(case, [Arrival(tmp_path / "typed.pdf")])
    assert not missing(parts(case)[1], "typed.pdf 1 page · PDF page of 210 by 297 mm")
    (pin,) = case.contents.pins.values()
    for key, bar in (
        (pin.known.document, "applies only to the words"),
        (pin.questioned.document, ""),
    ):
        exhibit = case.contents.exhibit_of(key)
        case.apply(Change("Edit", "", (Step(exhibit, exhibit.changed(sheets=[exhibit.sheets[0].changed(dpi=None)])),)))
        text = " ".join(parts(case)[0])
        assert "This word is not to scale" in text and bar in text and ("The bar represents" in text) == bool(bar)


def test_a_search_of_a_collection_opens_with_a_summary_and_names_no_stranger_in_the_statement(empty, make, tmp_path):
    with Case.create(tmp_path / "lab.examiner") as collection:
        for number in range(30):
            make.add(collection, f"{number}.png", f"Person {number:02}")
    letter = make.add(empty, "letter.png")
    empty.apply(edits.add_collection(empty.contents, collection.path))
    make.rank(empty, letter, outcome="no-lead")
    statement, annex = parts(empty)
    assert "The program searched 30 known writers. It gave no lead for letter.png." in statement[0]
    assert missing(statement, "Person") and len(statement) <= 3 and len(annex) <= 4


def test_a_long_series_opens_with_a_summary_stays_short_and_shows_every_document(empty, make):
    keys = [make.add(empty, f"letter{number:02}.png") for number in range(60)]
    make.link(empty, [list(range(20)), list(range(20, 25)), *([each] for each in range(25, 60))])
    empty.apply(series.name_group(empty.contents, series.groups(empty.contents)[0], "Blue ink"))
    empty.apply(opinions.write(empty.contents, "series", [tuple(keys[:20])], conclusion="One writer"))
    statement, annex = parts(empty)
    summary = "The examiner placed 20 documents in 1 group.", "a further 5 documents", "leaves 35 documents in no group"
    assert not missing(statement[:1], *summary, "Group 1 (Blue ink) 20 documents, listed in the annex One another")
    assert not missing(statement + annex, *(f"letter{number:02}.png · True size" for number in range(60)))
    assert len(statement) <= 5 and "Add questioned document (60)" in " ".join(annex)
