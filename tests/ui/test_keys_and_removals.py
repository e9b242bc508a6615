"""Setting aside, redacting, withdrawing and signing, in the window."""

from PySide6.QtWidgets import QLabel, QTableWidget

from examiner_app.case import edits, keys
from examiner_app.case.review.verification import CheckStatus, check_report_file
from examiner_app.case.verify import verify


def test_an_exemplar_is_set_aside_only_with_a_reason_and_is_brought_back(at_work):
    user, said = at_work, []
    user.select("A1.png")
    with user.answering("Remove", look=lambda form: said.extend(each.text() for each in form.findChildren(QLabel))):
        user.do("remove")
    assert "Give the reason" in " ".join(said) and not user.contents.removals
    with user.answering("Remove", {"Reason": "Its source is disputed."}):
        user.do("remove")
    assert [each.name for each in user.contents.set_aside if each.kind == "documents"] == ["A1.png"]
    with user.answering("Apply"):
        user.do("removals")
    assert user.key_of("A1.png") and not user.contents.removals


def test_undoing_an_examined_import_asks_why_and_redo_takes_the_reason_back(at_work, write, tmp_path):
    user = at_work
    user.drop(user.window.exhibits.questioned, [write(tmp_path / "second.png", 1, 5)])
    with user.answering("Cancel"):
        user.do("undo")
    assert len(user.contents.questioned) == 2
    with user.answering("Undo", {"Reason": "It belongs to another case."}):
        user.do("undo")
    assert (len(user.contents.questioned), len(user.contents.removals)) == (1, 1)
    user.do("redo")
    assert (len(user.contents.questioned), len(user.contents.removals)) == (2, 0)


def test_a_conclusion_cannot_be_cleared_but_can_be_withdrawn(at_work):
    user = at_work
    user.write_opinion("Inconclusive", "Too few capitals.")
    panel = next(each for each in user.window.opinions if each.isVisible())
    panel.save()
    panel.conclusion.setCurrentText("")
    panel.save()
    assert (
        [each.conclusion for each in user.contents.opinions.values()]
        == [panel.conclusion.currentText()]
        == ["Inconclusive"]
    )
    with user.answering("Withdraw", {"Reason": "More exemplars have arrived."}):
        user.click(panel.withdraw)
    assert not user.contents.opinions and [each.conclusion for each in user.contents.set_aside] == ["Inconclusive"]


def test_a_key_is_made_and_signs_a_report_that_the_copy_verifies_against(at_work, monkeypatch):
    monkeypatch.setattr(keys, "KEY_DERIVATION_ROUNDS", 1000)
    monkeypatch.setattr("examiner_app.actions.keys.list_keys", lambda context: None)
    user, report, said = at_work, at_work.folder / "report.pdf", []
    user.session.edit(edits.set_details, reference="Case 14", examiner="Examiner 1")
    passphrases = {"New passphrase": "correct horse", "New passphrase again": "correct horse"}
    with user.answering("Make the Key", {"Your name": "Examiner 1", **passphrases}):
        user.do("create-key")
    wrong = {"Passphrase of the key": "wrong horse"}
    with user.answering("Issue", wrong, look=lambda form: said.extend(e.text() for e in form.findChildren(QLabel))):
        user.do("issue")
    assert "passphrase is wrong" in " ".join(said) and not user.contents.issued
    with user.choosing(report), user.answering("Issue", {"Passphrase of the key": "correct horse"}):
        user.do("issue")
    assert [each.status for each in check_report_file(report.read_bytes(), user.session.case)] == [
        CheckStatus.VALID
    ] * 2

    def read(form):
        table = form.findChild(QTableWidget)
        said[:] = [(table.item(row, 0).text(), table.item(row, 1).text()) for row in range(table.rowCount())]

    with user.choosing(copy := user.folder / "copy.examiner"), user.answering("Continue", look=read):
        user.do("hand-over")
    assert {("letter.png", "Included, byte for byte"), ("Report 1", "Included")} <= set(said)
    assert not verify(copy).problems
