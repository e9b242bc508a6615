"""The start page, the tabs, the notices and the switch for the untouched exhibit."""

import numpy as np
from PySide6.QtWidgets import QCheckBox, QToolButton

from examiner_app.actions.workspaces import TABS, WORKSPACES, WorkspaceId
from examiner_app.case.collections.large_collection import LargeCollection
from examiner_app.ui.panels.start_page import JOBS


def choose_job(user, title):
    index = [each.title for each in JOBS].index(title)
    user.click(user.window.welcome.jobs.button(index))
    return user.window.welcome.zones[index]


def coloured_pixels(widget):
    image = widget.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3]
    return int((np.ptp(pixels, axis=2) > 40).sum())


def test_a_job_on_the_start_page_leads_to_its_workspace(user, scans):
    (zone,) = choose_job(user, "Link a series")
    user.drop(zone, sorted((scans / "known").glob("*/[AB]*.png")))
    assert user.window.area.current_id is WorkspaceId.SERIES and len(user.contents.series.documents) == 4


def test_a_collection_is_made_and_filled_from_the_start_page(user, scans, tmp_path):
    (folder := tmp_path / "collection").mkdir()
    (zone,) = choose_job(user, "Make or fill a collection")
    for writers, count in (("Writer A", 1), ("Writer B", 2)):
        with user.choosing(folder), user.answering("OK"):
            user.drop(zone, [scans / "known" / writers])
        assert LargeCollection(folder).writers == count and user.contents.is_empty
    with user.choosing(scans):
        user.drop(zone, [scans / "known"])
    assert "holds other files" in user.window.messages.problem.message.text()


def test_every_workspace_is_under_one_tab_and_a_tab_returns_to_its_last_view(at_work):
    assert sorted(each for group in TABS.values() for each in group) == sorted(WORKSPACES)
    tabs = at_work.window.area.navigation.tabs
    at_work.do("pair")
    at_work.do("figures")
    at_work.click(tabs, tabs.tabRect(0).center())
    assert at_work.window.area.current_id is WorkspaceId.SIDE_BY_SIDE


def test_the_untouched_exhibit_has_no_colour_and_the_choice_is_remembered(start, case_file):
    user = start(case_file)
    assert coloured_pixels(user.page) > 500 and not user.page.shows_boxes
    user.click(user.window.page_workspace.tools.findChild(QCheckBox))
    assert coloured_pixels(user.page) < 50
    user.leave()
    user = start(case_file)
    assert user.window.page_workspace.tools.findChild(QCheckBox).isChecked() and coloured_pixels(user.page) < 50
    user.do("add-word")
    assert user.page.shows_boxes and user.window.view.options.overlay == "attention"
    user.do("select")
    assert not user.page.shows_boxes


def test_notices_share_one_line_and_a_small_screen_shows_labelled_tools_and_mostly_the_page(at_work):
    window, messages = at_work.window, at_work.window.messages
    window.resize(1366, 720)
    window.area.fold("similar", True)
    messages.show_written_file(at_work.folder / "report.pdf")
    messages.problem.say("A problem.")
    at_work.wait()
    assert messages.problem.isVisible() and not messages.written.isVisible() and messages.line.more.text() == "1 More"
    assert at_work.page.height() > window.height() / 2
    bar = window.page_workspace.tools
    tools = [bar.widgetForAction(each) for each in bar.actions()]
    assert all(each.text() and each.toolButtonStyle().value == 2 for each in tools if isinstance(each, QToolButton))
    at_work.click(messages.line.more)
    assert messages.problem.isVisible() and messages.written.isVisible()


def test_the_device_that_is_chosen_in_the_menu_is_used_and_remembered(user):
    user.window.commands.run("device-cpu")
    user.wait()
    assert user.session.model.device.reason == "The program was set to use the CPU."
    assert user.window.preferences.device == "cpu"
    user.window.commands.run("device-auto")
    user.wait()
    assert user.session.model.device.reason != "The program was set to use the CPU."
