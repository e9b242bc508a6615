"""A model card, formatted for reading."""

from html import escape

from examiner_app.engine.card import ModelCard


def card_html(card: ModelCard, sha256: str) -> str:
    """Return a model card as HTML. All its text is escaped, because anyone may have made the model file."""
    calibrations = card.scope.calibrations if card.scope else ()
    facts = {
        "Network": f"{card.arch.upper()}, {card.preset}",
        "Ratios": "; ".join(f"{each.name}, calibrated on {each.writers:,} writers" for each in calibrations)
        or "This model is not calibrated, so it gives no likelihood ratios and suggests no writer as a lead.",
        "Started from": card.started_from,
        "Trained on": card.training_data,
        "Terms of use": card.terms,
        "SHA-256": f"{sha256[:32]} {sha256[32:]}",
    }
    parts = [f"<h2>{escape(card.name)}</h2>", _table(facts)]
    if card.validation:
        parts += ["<h3>Validation</h3>", _table(card.validation)]
    if card.limits:
        parts += ["<h3>Limits</h3>", *(f"<p>{escape(each)}</p>" for each in card.limits)]
    return "".join(parts)


def _table(facts: dict[str, str]) -> str:
    rows = (
        f'<tr><td width="30%"><b>{escape(name)}</b></td><td>{escape(text)}</td></tr>' for name, text in facts.items()
    )
    return f'<table width="100%" cellspacing="0" cellpadding="3">{"".join(rows)}</table>'
