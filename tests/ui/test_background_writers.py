"""Background writers are a reference population, and never candidates."""

SUSPECTS = ["Writer A", "Writer B", "Writer C"]


def offered_for_an_opinion(user):
    user.do("opinion")
    choices = user.window.opinions[0].parties
    offered = [choices.itemText(row) for row in range(1, choices.count())]
    user.window.side_tabs.setCurrentIndex(0)
    return offered


def listed_as_background(user):
    return [each.title for each in user.window.exhibits.known.rows.values() if each.detail.startswith("Background")]


def test_background_writers_are_listed_but_not_ranked_or_offered_and_can_be_undone(at_work, write, tmp_path):
    user, before = at_work, at_work.contents
    for number in (1, 2):
        write(tmp_path / "pupils" / f"Pupil {number}" / "page.png", 10 + number, number)
    with user.choosing(tmp_path / "pupils"):
        user.do("add-background")
    assert listed_as_background(user) == ["Pupil 1 (background)", "Pupil 2 (background)"]
    assert sorted(user.ranked) == SUSPECTS and not user.window.candidates.stale.isVisible()
    assert offered_for_an_opinion(user) == SUSPECTS
    user.select("Pupil 1 (background)")
    assert user.window.commands.all["background"].isChecked() and offered_for_an_opinion(user) == SUSPECTS

    user.do("blind")
    assert listed_as_background(user) == ["Background writer 1", "Background writer 2"]
    assert user.ranked == offered_for_an_opinion(user) == ["Hand A", "Hand B", "Hand C"]
    with user.answering("Show Them"):
        user.do("blind")

    with user.answering("Undo", {"Reason": "They are of another school."}):
        user.do("undo")
    assert not listed_as_background(user)
    assert (user.contents.writers, user.contents.documents) == (before.writers, before.documents)


def test_a_suspect_can_be_made_a_background_writer_and_that_can_be_undone(at_work):
    user = at_work
    user.select("Writer C")
    assert offered_for_an_opinion(user) == SUSPECTS
    user.do("background")
    assert listed_as_background(user) == ["Writer C"]
    assert sorted(user.ranked) == offered_for_an_opinion(user) == SUSPECTS[:2]
    user.do("undo")
    assert not listed_as_background(user) and user.window.candidates.stale.isVisible()
    user.do("examine")
    assert sorted(user.ranked) == offered_for_an_opinion(user) == SUSPECTS
