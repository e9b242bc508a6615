"""Fitting a character n-gram model with interpolated Kneser-Ney smoothing."""

from collections.abc import Iterable

import numpy as np

from examiner_app.letters.spelling import COST_STEPS_PER_NAT, NGRAM_ORDER, SYMBOL_BITS, symbol_of

DISCOUNT = 0.85
MIN_SPELLING_LETTERS = 20_000
"""With less text, the model would only teach the recogniser the few words in it."""


def fit_spelling(lines: Iterable[str]) -> dict[str, np.ndarray]:
    """Fit a character n-gram language model to the lines, and return the arrays that `SpellingModel` takes.

    The result is empty if there is too little text or there are too many symbols. Identical lines count once.
    """
    text = " ".join(["", *dict.fromkeys("".join(map(symbol_of, line)) for line in lines), ""])
    symbols, numbers = np.unique(list(text), return_inverse=True)
    if len(text) < MIN_SPELLING_LETTERS or len(symbols) > 2**SYMBOL_BITS - 2:
        return {}
    windows = np.lib.stride_tricks.sliding_window_view(numbers.astype(np.int64) + 1, NGRAM_ORDER)
    orders = [np.unique(windows @ (1 << SYMBOL_BITS * np.arange(NGRAM_ORDER)[::-1]), return_counts=True)]
    for length in range(NGRAM_ORDER - 1, 0, -1):  # a shorter gram counts once for each symbol that it has followed
        orders.insert(0, np.unique(orders[0][0] % (1 << SYMBOL_BITS * length), return_counts=True))
    grams = np.concatenate([each for each, _ in orders])
    probabilities, back_offs = np.ones(len(grams)), np.ones(len(grams))
    for length, (own, counts) in enumerate(orders, 1):
        histories, which = np.unique(own >> SYMBOL_BITS, return_inverse=True)
        totals = np.bincount(which, counts)
        spare = DISCOUNT * np.bincount(which) / totals
        shorter = (
            probabilities[np.searchsorted(grams, own % (1 << SYMBOL_BITS * (length - 1)))]
            if length > 1
            else 1 / len(symbols)
        )
        probabilities[np.searchsorted(grams, own)] = (counts - DISCOUNT) / totals[which] + spare[which] * shorter
        places = np.searchsorted(grams, histories)
        back_offs[places[grams[places] == histories]] = spare[grams[places] == histories]

    def costs(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.minimum(-COST_STEPS_PER_NAT * np.log(values), 255).round(), np.uint8)

    listed = np.frombuffer("".join(symbols).encode(), np.uint8)
    return {
        "symbols": listed,
        "gram_steps": np.diff(grams, prepend=0),
        "costs": costs(probabilities),
        "back_offs": costs(back_offs),
    }
