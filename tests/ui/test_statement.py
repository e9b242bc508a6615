"""Standing text, custody, the checklist and the groups of a series, as an examiner works with them in the window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidget

from examiner_app.case.edits import page_edits
from examiner_app.case.findings import group_searches, opinions
from examiner_app.case.verify import verify

STANDING = {"Method": "We compare like with like.", "Declaration": "My duty is to the court."}


def checklist_of(user):
    rows = {}

    def read(dialog):
        table = dialog.findChild(QTableWidget)
        rows.update({table.item(at, 0).text(): table.item(at, 1).text() for at in range(table.rowCount())})

    with user.answering("Close", look=read):
        user.do("checklist")
    return rows


def test_standing_text_is_entered_once_and_qualifications_follow_their_examiner(start, case_file):
    user = start()
    with user.answering("Save", {"Examiner": "First"}):
        user.do("details")
    with user.answering("Save", STANDING | {"Qualifications": "Twelve years of casework."}):
        user.do("letterhead")
    user.leave()

    older = start(case_file)
    with older.answering("Save", {"Examiner": "Second", "Client": "North Police"}):
        older.do("details")
    assert "the method" in checklist_of(older)["Standing text"] and not older.contents.details.qualifications
    with older.answering("Save", {"Examiner": "First"}):
        older.do("details")
    with older.answering("Save"):
        older.do("letterhead")
    assert "Nothing to do" in checklist_of(older)["Standing text"]
    older.leave()

    details = start().contents.details
    assert (details.method, details.declaration) == tuple(STANDING.values())
    assert (details.qualifications, details.client) == ("Twelve years of casework.", "")


def test_custody_is_recorded_and_stale_opinions_are_listed_and_confirmed_together(at_work):
    user, letter = at_work, at_work.key_of("letter.png")
    user.select("letter.png")
    with user.answering("Save", {"Received on": "3 March", "Received from": "A courier", "Custody": "In the safe"}):
        user.do("exhibit")
    assert "custody is not recorded for 6 items" in checklist_of(user)["Items"]
    user.session.edit(opinions.write, letter, list(user.contents.writers), conclusion="Inconclusive", reasons="Few.")
    user.session.edit(page_edits.mask_region, letter, 0, (0, 0, 20, 20))
    user.wait()
    assert "before the evidence changed" in checklist_of(user)["Opinions"]
    held = [f"letter.png, Writer {each}: Inconclusive" for each in "AB"]
    with user.answering("Confirm", {"Opinions": held}):
        user.do("confirm-opinions")
    assert checklist_of(user)["Opinions"] == "Recorded before the evidence changed: letter.png, Writer C."
    user.do("examine")
    assert "Received on: 3 March Received from: A courier Custody: In the safe" in user.report()


def test_a_group_is_named_searched_as_one_writer_and_two_of_its_letters_are_charted(at_work, write, tmp_path):
    user, panel = at_work, at_work.window.series
    user.drop(user.window.exhibits.questioned, [write(tmp_path / "second.png", 2, 98)])
    user.do("series")
    user.do("link")
    assert [each.title for each in panel.groups] == ["Proposal A"] and not panel.search.isEnabled()
    with user.answering("Save", {"Name": "Blue ink"}):
        user.click(panel.name)
    user.click(panel.search)
    (group,) = panel.groups
    search = group_searches.search_of(user.contents, group)
    assert (group.title, len(search.compared), search.searched) == ("Group 1 (Blue ink)", 2, 3)
    assert panel.found.message.text().startswith("Lead.") and "1. Writer B" in panel.found.message.text()

    for at in range(2):
        user.click_item(panel.members, panel.members.item(at), Qt.KeyboardModifier.ControlModifier)
    user.click(panel.chart)
    (chart,) = user.contents.letter_charts.values()
    assert {chart.document, chart.other_document} == set(group.documents) and user.window.letters.chart.isVisible()
    assert "not approved" in checklist_of(user)["Letter charts"]
    text = user.report()
    assert "The search for the writer of Group 1 (Blue ink) gave a lead to Writer B." in text
    assert not verify(user.session.case.path).problems
