"""Works out which questioned signature and which signer the window is showing."""

from examiner_app.ui.session import Session


def current_signature(session: Session) -> str | None:
    """Return the key of the current questioned document if it is a signature, or else None."""
    key = session.questioned
    return key if key and session.contents.documents[key].is_signature else None


def listed_signers(session: Session) -> list[str]:
    """Return the ids of the people who have known signatures, with the best match first.

    In blind mode, which hides names and scores from the examiner, they are in the order of their anonymous labels.
    """
    return [key for key in session.visible.writer_order if session.contents.signatures.get(key)]


def current_signer(session: Session) -> str | None:
    """Return the id of the person whose known signatures are shown, or None if nobody has any.

    It is the writer of the active document, or else the selected writer, or else the first signer in the list.
    """
    front, listed = session.front, listed_signers(session)
    owner = session.contents.documents[front.document].writer if front else None
    return next((each for each in (owner, session.focus.chosen, *listed) if each in listed), None)
