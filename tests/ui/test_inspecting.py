"""From a document that was altered to its report, in the window."""

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF

from examiner_app.case.edits import page_edits
from examiner_app.layout.analysis import analyse_layout
from examiner_app.scans.page import Page
from examiner_training.synthetic import write_page


def raised_receipt(path):
    """Write a page in blue ink with one word in black, and return that word's box."""
    grey = write_page(2, 1, lines=6, width=1700).pixels
    x, y, width, height = box = analyse_layout(Page(grey, *grey.shape[::-1])).words[8].box
    ink = np.full((*grey.shape, 3), (30, 50, 150))
    ink[y : y + height, x : x + width] = 40
    Image.fromarray((255 - (255 - grey[..., None]) / 255 * (255 - ink)).astype(np.uint8)).save(path, dpi=(300, 300))
    return box


def test_a_finding_is_accepted_another_is_marked_and_both_reach_the_report(user, tmp_path):
    raised_receipt(tmp_path / "receipt.png")
    user.drop(user.window.welcome.questioned, [tmp_path / "receipt.png"])
    user.do("inspect")
    panel, workspace = user.window.inspection_findings, user.window.inspection
    assert [each.title for each in panel.findings] == ["Another ink, page 1"] and workspace.pictures[1].raster
    with user.answering("Accept", {"Your note": "The word is in black ink."}):
        user.click(panel.accept)
    corners = (workspace.page.to_view.map(QPointF(*each)).toPoint() for each in ((900, 500), (1300, 650)))
    with user.answering("Accept", {"Your note": "The paper is abraded."}):
        user.drag(workspace.page, *corners)
    user.write_opinion("The evidence strongly supports that the document was altered", "Two inks were used.")
    text = user.report()
    assert "Document examination report" in text and "Handwriting examination report" not in text
    assert "whether it was altered" in text and "The examiner accepted 2 findings." in text
    assert "The word is in black ink." in text and "The paper is abraded." in text and "another ink or pen" in text
    assert [each.alteration for each in user.contents.opinions.values()] == [True]


def test_a_masked_place_has_no_finding_and_finding_nothing_is_not_called_unaltered(user, tmp_path):
    box = raised_receipt(tmp_path / "receipt.png")
    user.drop(user.window.welcome.questioned, [tmp_path / "receipt.png"])
    user.session.edit(page_edits.mask_region, user.session.questioned, 0, box)
    user.do("inspect")
    panel = user.window.inspection_findings
    assert not panel.findings and "does not show that the document is unaltered" in panel.state.text()
