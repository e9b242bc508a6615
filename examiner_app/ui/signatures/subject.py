"""Which signature and which person the window is about."""

from examiner_app.case.signature_results import SignatureResult
from examiner_app.ui.session import Session


def signature_in_hand(session: Session) -> str | None:
    key = session.questioned
    return key if key and session.contents.documents[key].is_signature else None


def result_on_show(session: Session) -> SignatureResult | None:
    return None if session.concealed else session.contents.signature_results.get(signature_in_hand(session) or "")


def signers(session: Session) -> list[str]:
    """Those with known signatures: the most alike first or, in blind mode, in the order of their labels."""
    result, signatures = result_on_show(session), session.contents.signatures
    ranked = [each.writer for each in result.candidates] if result else []
    return [
        key for key in dict.fromkeys([*ranked, *(session.aliases or session.contents.writers)]) if signatures.get(key)
    ]


def signer_in_hand(session: Session) -> str | None:
    """The owner of a known signature in front, or the one whom the examiner chose, or else the first."""
    front, listed = session.front, signers(session)
    owner = session.contents.documents[front.document].writer if front else None
    return next((each for each in (owner, session.focus.chosen, *listed) if each in listed), None)
