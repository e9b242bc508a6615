"""One file that holds more than one document."""

import zipfile

import numpy as np
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from examiner_app.case.verify import verify
from examiner_training.synthetic import write_page


def firsts(user):
    return [
        user.contents.name(user.contents.rankings[each.id].candidates[0].writer) for each in user.contents.questioned
    ]


def test_one_click_makes_each_hand_a_document(at_work, tmp_path):
    parts = [
        write_page(writer, seed, lines=n, width=1700).pixels for writer, seed, n in ((1, 5, 3), (2, 6, 2), (1, 7, 3))
    ]
    Image.fromarray(np.vstack(parts)).save(tmp_path / "will.png")
    at_work.drop(at_work.window.exhibits.questioned, [tmp_path / "will.png"])
    pane, whole = at_work.window.page_workspace.front, at_work.session.result.words
    assert [each.hand for each in pane.page.hands] == [1, 2, 1]
    at_work.click(pane.separate)
    assert firsts(at_work) == ["Writer B", "Writer A", "Writer B"] and not pane.hands.isVisible()
    assert sum(at_work.contents.model_output(each.id).words for each in at_work.contents.questioned[1:]) == whole
    at_work.do("undo")
    assert len(at_work.contents.questioned) == 2 and not verify(at_work.session.case.path).problems


def test_the_examiner_chooses_among_an_archive_s_scans_and_the_case_keeps_it_whole(at_work, write, tmp_path):
    with zipfile.ZipFile(tmp_path / "post.zip", "w") as archive:
        for writer in (1, 2, 3):
            archive.write(write(tmp_path / "scan.png", writer, 50 + writer), f"letter {writer}.png")
        archive.writestr("recording.wav", b"RIFF")
    choices = {"Scans": ["letter 1.png", "letter 3.png"], "Examine": "Each as its own document"}
    choices["Reason"] = "The second letter is not in question."
    with at_work.answering("Choose", choices):
        at_work.drop(at_work.window.exhibits.questioned, [tmp_path / "post.zip"])
    first, second = at_work.contents.questioned[1:]
    assert (first.name, second.name) == ("post.zip (letter 1.png)", "post.zip (letter 3.png)")
    assert firsts(at_work)[1:] == ["Writer A", "Writer C"]
    kept = at_work.session.case.original(at_work.contents.exhibit_of(first.id).sha256)
    assert kept == (tmp_path / "post.zip").read_bytes()
    assert "post.zip/recording.wav" in at_work.window.messages.files.texts[0]
    text = at_work.report()
    assert "letter 3.png" in text and "recording.wav The file is not an image" in text


def test_a_drag_out_of_outlook_says_what_to_do(user):
    data = QMimeData()
    data.setData('application/x-qt-windows-mime;value="FileGroupDescriptorW"', b"x")
    for kind in (QDragEnterEvent, QDropEvent):
        keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(user.window, kind(QPointF(5, 5), Qt.DropAction.CopyAction, data, *keys))
    user.wait()
    assert "Save the message" in user.window.messages.problem.message.text()
