"""A three-page contract with two parties, initials and a stamp, from its scan to the report."""

import pytest
from PySide6.QtCore import QPointF, QRectF

from examiner_app.actions.focus import PageLocation
from examiner_app.case.findings.signature_items import is_confirmed
from examiner_app.signatures.wording import SIGNATURE_PROPOSITIONS

ITEMS = [f"Signature {n}, page {page}" for n, page in enumerate((1, 1, 3, 3), 1)]
ITEMS += [f"Initials {page + 4}, page {page}" for page in (1, 2, 3)]


@pytest.fixture
def signing(user, contract):
    """With the contract, and the known signatures of the Borrower alone."""
    with user.choosing(contract[0] / "contract.tif"):
        user.do("add-signatures")
    user.drop(user.window.exhibits.known, [contract[0] / "known" / "Borrower"])
    return user


def findings(user):
    rows = user.window.exhibits.questioned.rows
    return {each.name.removesuffix(" (contract.tif)"): rows[each.id].detail for each in user.contents.signatures[None]}


def open_item(user, number):
    user.select(f"{ITEMS[number]} (contract.tif)")
    return user.session.questioned


def say_whose(user, name):
    choice = user.window.signatures.item_bar.signer
    choice.setCurrentText(name)
    choice.activated.emit(choice.currentIndex())
    user.wait()


def test_each_item_is_decided_on_and_reported(signing):
    workspace, found = signing.window.signatures, findings(signing)
    assert list(found) == ITEMS
    assert (found[ITEMS[0]], found[ITEMS[2]]) == ("Like the usual signature", "Unlike the usual signature")
    assert found[ITEMS[1]] == found[ITEMS[3]] == "Whose signature is it?"
    assert {found[each] for each in ITEMS[4:]} == {"No ratio"}

    first = open_item(signing, 0)
    assert workspace.view == "found" and "may be a part of the signature" in workspace.note.text()
    assert {each.verdict for each in signing.window.signature_findings.plot.ranges} == {"Uncertain"}
    say_whose(signing, "Borrower")
    signing.click(workspace.item_bar.confirm)
    assert is_confirmed(signing.contents, first) and signing.session.name(signing.session.questioned).startswith(
        ITEMS[1]
    )
    say_whose(signing, "A person without known signatures")
    assert findings(signing)[ITEMS[1]] == "Another person's signature"
    open_item(signing, 5)
    with signing.answering("Dismiss", {"Reason": "This signature is not one of those that are disputed."}):
        signing.click(workspace.item_bar.dismiss)
    assert list(findings(signing)) == [each for each in ITEMS if each != ITEMS[5]]
    open_item(signing, 2)
    signing.write_opinion("Inconclusive", "The strokes are drawn slowly.")

    text = signing.report()
    assert text.count("As it lies on the page") == 6 and text.count("Borrower3.png Undated") == 1
    assert "signers who took no part in making the model" in text and "was 5.9%" not in text
    assert text.count("The examiner confirmed its outline") == 1
    for said in (ITEMS[2], "unlike this person's usual signature", "that are disputed", SIGNATURE_PROPOSITIONS[0]):
        assert said in text


def test_an_outline_is_corrected_on_its_own_page_and_must_then_be_confirmed_again(signing):
    workspace, first = signing.window.signatures, open_item(signing, 0)
    signing.do("confirm-signature")
    signing.session.look_at(questioned=PageLocation(first, 1))
    signing.click(workspace.item_bar.correct)
    page, ((x, y, width, height),) = workspace.page, workspace.page.boxes
    assert signing.session.front.page == 0 and [label for _, label in page.others] == [ITEMS[1], ITEMS[4]]
    corners = (x - 30, y - 30), (x + width + 60, y + height + 30)
    signing.drag(page, *(page.to_view.map(QPointF(*each)).toPoint() for each in corners))
    assert list(findings(signing)) == ITEMS and not is_confirmed(signing.contents, first)
    signing.click(page, page.to_view.map(QRectF(*page.others[0][0]).center()).toPoint())
    assert signing.session.name(signing.session.questioned).startswith(ITEMS[1])


def test_a_contract_that_was_added_as_handwriting_gets_no_ratio_until_it_is_separated(user, contract):
    user.drop(user.window.welcome.questioned, [contract[0] / "contract.tif"])
    user.select("contract.tif")
    user.do("as-signature")
    user.drop(user.window.exhibits.known, [contract[0] / "known" / "Borrower"])
    (result,) = user.contents.results
    assert len(result.undivided) == 7 and result.candidates[0].log10_lr is None
    user.click(user.window.signatures.item_bar.separate)
    assert list(findings(user)) == ITEMS and findings(user)[ITEMS[2]] == "Unlike the usual signature"
