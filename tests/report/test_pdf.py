import math
import os
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examiner_app.case import edits
from examiner_app.case.edits import page_edits
from examiner_app.case.file import Case
from examiner_app.case.findings import series
from examiner_app.case.records.results import ScorePlotData
from examiner_app.evidence.wording import ratio_text, wording
from examiner_app.report import elements, figures
from examiner_app.report.bands import Band, height_of
from examiner_app.report.pages import paginate, render_pdf
from examiner_app.report.pdf import write_pdf
from examiner_app.workflow.task import Cancelled

pytestmark = pytest.mark.usefixtures("qapp")


def text_of(path):
    with closing(pdfium.PdfDocument(path.read_bytes())) as document:
        return " ".join(" ".join(page.get_textpage().get_text_bounded() for page in document).split())


def report(case):
    path = case.path.with_name("report.pdf")
    write_pdf(case, path)
    return text_of(path)


def test_the_report_holds_everything_that_a_court_needs(case):
    contents, text = case.contents, report(case)
    expected = [
        "24/117 <i>",
        "The examiner",
        *(each.sha256 for each in contents.exhibits.values()),
        "300 dpi",
        "masked 1 region (10, 20, 100, 50)",
        contents.details.same_writer,
        contents.details.different_writer,
        "Lead: <b>Doe & Roe",
        ratio_text(2.4),
        wording(2.4).split(" support")[0],
        "Same open loop",
        "known1.png: This exemplar is unlike the rest.",
        "Examiner 9.8.7",
        "ab" * 32,
        "Cllr 0.123",
        "Not tried on capitals.",
        "25.4 mm",
        "Mask region",
        case.trail()[-2].hash,  # the last entry is that of the report itself
    ]
    assert [each for each in expected if each not in text] == []
    assert text.index("The loops agree") < text.index("Technical annex") < text.index("ab" * 32)
    unwanted = "out of date", "has been altered", "Synthetic", "No card was found.", ".onnx", "Word boxes"
    assert [each for each in unwanted if each in text] == []


def test_ratios_are_explained_once_and_no_step_of_the_scale_reads_as_odds(case):
    text = report(case)
    assert text.count("How to read a likelihood ratio") == 1 and not re.search(r"\b1 to \d|\d to 1\b", text)
    assert "up to 2 Below 1, down to 1/2" in text and "Above 10, up to 100 Below 1/10, down to 1/100 moderate" in text
    case.apply(edits.set_details(case.contents, scale=[(math.log10(2), "unused"), (None, "some")], left_out=["trail"]))
    text = report(case)
    assert "Above 2 Below 1/2 some" in text and "unused" not in text
    case.apply(edits.set_details(case.contents, left_out=["findings", "program"]))
    assert "How to read" not in report(case)


def test_names_show_as_typed(case, make):
    text = report(case)
    for name in make.names[:3]:
        assert f"Known writer: {name}" in text
    assert set(make.names[3]) <= set(text)


def test_a_stale_result_is_marked(case):
    case.apply(page_edits.mask_region(case.contents, case.contents.questioned[0].id, 0, (200, 200, 50, 50)))
    assert "Out of date: do not rely on this result The questioned document has been edited" in report(case)


def test_an_altered_original_is_announced_at_the_front(case):
    case.close()
    with closing(sqlite3.connect(case.path)) as connection, connection:
        for (trigger,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            connection.execute(f"DROP TRIGGER {trigger}")
        connection.execute("UPDATE originals SET data = x'00'")
    with Case.open(case.path) as reopened:
        text = report(reopened)
    assert text.index("The original letter.png has been altered.") < text.index("The examiner's opinion")
    assert "The original file is not available." in text


def test_one_known_writer_gets_a_plot_and_no_rank(empty, make):
    make.add(empty, "diary.png", "Testator")
    plot = ScorePlotData(
        score=0.4, own_scores=[0.7], axis=[0, 0.5, 1], same_writer=[0, 1, 2], different_writer=[2, 1, 0]
    )
    make.rank(empty, make.add(empty, "will.png"), plot=plot)
    text = report(empty)
    assert "Questioned score: 0.40" in text
    assert "– Testator" in text


def test_a_series_lists_its_groups_and_who_decided_them(empty, make):
    for number in range(5):
        make.add(empty, f"letter{number}.png")
    make.link(empty, [[0, 2], [1, 3], [4]])
    empty.apply(series.confirm_groups(empty.contents, series.groups(empty.contents)[1:2]))
    text = report(empty)
    assert "Group 1 Confirmed by the examiner letter1.png and letter3.png" in text
    assert "Proposal A Proposed by the program, and not confirmed letter0.png and letter2.png" in text
    assert "In no group letter4.png" in text


def test_an_empty_synthetic_case_says_so(empty):
    empty.apply(edits.set_details(empty.contents, synthetic=True))
    text = report(empty)
    assert "No person wrote it." in text
    assert "No opinion has been recorded." in text


def test_notes_longer_than_a_page_lose_no_word(case):
    words = [f"w{number}x" for number in range(2500)]
    letter = case.contents.questioned[0].id
    case.apply(edits.describe_exhibit(case.contents, letter, name="", style="cursive", notes=" ".join(words)))
    text, wanted = report(case).split(), set(words)
    assert [word for word in text if word in wanted][: len(words)] == words


def test_it_is_written_on_a_worker_thread_and_leaves_no_other_file(case, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    before, seen = set(tmp_path.rglob("*")), set()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(
            write_pdf, case, tmp_path / "r.pdf", lambda: seen.update(os.scandir(tmp_path / "temporary"))
        ).result()
    assert not seen
    assert set(tmp_path.rglob("*")) - before == {tmp_path / "r.pdf"}
    assert "Inconclusive" in text_of(tmp_path / "r.pdf")


def test_cancelling_keeps_the_earlier_report(case, tmp_path):
    def stop():
        raise Cancelled

    (tmp_path / "r.pdf").write_bytes(b"earlier")
    with pytest.raises(Cancelled):
        write_pdf(case, tmp_path / "r.pdf", stop, replace=True)
    assert (tmp_path / "r.pdf").read_bytes() == b"earlier"


@given(st.lists(st.tuples(st.floats(0.5, 310), st.booleans(), st.booleans()), max_size=60))
def test_pages_keep_every_strip_in_order_and_never_overflow(shapes):
    strips = [Band(height, (lambda painter: None) if inked else None, keep) for height, inked, keep in shapes]
    pages = paginate(strips, 722)
    assert all(height_of(page) <= 722 for page in pages)
    assert all(page[0].draw for page in pages if page)
    assert [each for page in pages for each in page if each.draw] == [each for each in strips if each.draw]


def test_a_plate_has_a_page_of_its_own_and_takes_its_heading_with_it():
    plate = elements.plate(
        figures.picture(np.zeros((8, 8), np.uint8), 400, elements.PLATE_HEIGHT), *elements.paragraph("Key")
    )
    strips = [
        *elements.paragraph("Before"),
        *elements.heading_element("Plates"),
        *plate,
        *plate,
        *elements.paragraph("After"),
    ]
    with pdfium.PdfDocument(render_pdf(strips, "", "", lambda: None)) as pdf:
        texts = [page.get_textpage().get_text_range().partition("Page")[0].split() for page in pdf]
    assert texts == [["Before"], ["Plates", "Key"], ["Key"], ["After"]]
