"""A character n-gram language model, which helps to decide between letters that the network finds unclear.

The n-grams ignore case, accents and the values of digits. The model never overrules a letter that the network read with
more than `CLEAR_PROBABILITY`.
"""

import heapq
from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import exp

import numpy as np

from ..engine.recognizer import TextRecognizer
from .transcript import fold_letter

NGRAM_ORDER = 6
"""The length of the longest n-gram."""
SYMBOL_BITS = 8
"""An n-gram is packed into one integer, with this many bits for each symbol. No symbol has the number 0."""
COST_STEPS_PER_NAT = 16
"""Costs are negative log probabilities, stored as bytes with this many steps to one nat."""
LANGUAGE_WEIGHT = 0.7
"""The weight of the language model's log probability relative to the network's."""
INSERTION_BONUS = 1.65
"""A bonus in nats for each letter, without which the model would drop letters to save their cost."""
BEAM_WIDTH = 16
"""The number of hypotheses that the beam search keeps."""
PRUNING_THRESHOLD = 0.002
"""A symbol to which the network gives less than this probability is not tried."""
NETWORK_SHARE = 0.05
"""The fraction of each result that stays the network's own probability, so that an odd spelling is searchable."""
ACCENT_RATE = 0.02
"""A language that uses accents has them on at least this fraction of its letters."""
ACCENT_PRIOR = 0.2
"""Every page is treated as if it had this many more accents than were seen."""
INNER_CAPITAL_WEIGHT = 0.1
"""The probability of a capital that follows a small letter in the same word is multiplied by this."""
CLEAR_PROBABILITY = 0.998
"""A letter that the network gives more than this probability is never changed or dropped."""
_HISTORY = (1 << SYMBOL_BITS * (NGRAM_ORDER - 1)) - 1


def symbol_of(letter: str) -> str:
    """Return a character's symbol in the language model: "0" for a digit, or else the small unaccented letter."""
    return "0" if letter.isdigit() else fold_letter(letter)


def _accent_weights(probabilities: np.ndarray, accented: np.ndarray) -> np.ndarray:
    """Return weights that make an accent less probable when the rest of the page has few accents."""
    seen = (probabilities * accented).sum(1, keepdims=True)
    odds = (seen.sum() - seen + ACCENT_PRIOR) / (ACCENT_RATE * len(probabilities) + ACCENT_PRIOR)
    return np.where(accented, np.minimum(odds, 1), 1)


def _capital_weights(
    probabilities: np.ndarray, letters: list[str], where: np.ndarray, opens_line: np.ndarray
) -> np.ndarray:
    small, capital = (np.array(list(map(test, letters)), bool)[where] for test in (str.islower, str.isupper))
    after_small = np.roll((probabilities * small).sum(1) > 0.5, 1) & ~opens_line.astype(bool)
    return np.where(capital & after_small[:, None], INNER_CAPITAL_WEIGHT, 1)


class SpellingModel:
    """A character n-gram model with back-off, which rescores the recognizer's alternatives for each letter."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Read the model from the arrays that `training.reader.spelling` fits."""
        symbols = arrays["symbols"].tobytes().decode()
        self._numbers = {symbol: number for number, symbol in enumerate(symbols, 1)}
        self._unknown, self._space = len(symbols) + 1, self._numbers[" "]
        self._grams = array("q", np.cumsum(arrays["gram_steps"]).tobytes())
        self._costs, self._back_offs = arrays["costs"].tobytes(), arrays["back_offs"].tobytes()
        self._gain = lru_cache(200_000)(self._weigh)

    def _cost(self, gram: int) -> int:
        place = bisect_left(self._grams, gram, hi=len(self._grams) - 1)
        if self._grams[place] == gram:
            return self._costs[place]
        if not (history := gram >> SYMBOL_BITS):
            return 8 * COST_STEPS_PER_NAT
        place = bisect_left(self._grams, history, hi=len(self._grams) - 1)
        shorter = gram & (1 << SYMBOL_BITS * ((gram.bit_length() - 1) // SYMBOL_BITS)) - 1
        return self._back_offs[place] * (self._grams[place] == history) + self._cost(shorter)

    def _weigh(self, gram: int) -> float:
        return exp(INSERTION_BONUS - LANGUAGE_WEIGHT * self._cost(gram) / COST_STEPS_PER_NAT)

    def rescore(
        self, codes: np.ndarray, probabilities: np.ndarray, absent: np.ndarray, opens_line: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rescore each letter's alternative readings in context, with the forward-backward algorithm.

        `codes` (code points) and `probabilities` have shape (letters, alternatives). For each letter, `absent` is the
        probability that it is no letter at all, and `opens_line` says whether it starts a line. Returns the new
        `probabilities` and `absent`.
        """
        kinds, where = np.unique(codes, return_inverse=True)
        numbers = np.array([self._numbers.get(symbol_of(chr(code)), self._unknown) for code in kinds.tolist()])[where]
        numbers, own = np.hstack([numbers, np.zeros((len(codes), 1), int)]), np.hstack([probabilities, absent[:, None]])
        alike = numbers[:, :, None] == numbers[:, None]
        together = np.einsum("nij,nj->ni", alike, own)
        rows: list[dict[int, float]] = []
        for row, totals, opens in zip(numbers.tolist(), together.tolist(), opens_line.tolist(), strict=True):
            rows += [{self._space: 1.0}] * opens
            rows.append({n: total for n, total in zip(row, totals, strict=True) if total >= PRUNING_THRESHOLD})
        found = self._posteriors([*rows, {self._space: 1.0}])
        places = np.arange(len(codes)) + np.cumsum(opens_line)
        after = np.array([[found[at].get(n, 0) for n in row] for at, row in zip(places, numbers.tolist(), strict=True)])
        accented = np.array([symbol_of(chr(code)) not in ("0", chr(code).lower()) for code in kinds.tolist()])[where]
        network = own.copy()
        own[:, :-1] *= _accent_weights(probabilities, accented)
        own[:, :-1] *= _capital_weights(probabilities, [chr(code) for code in kinds.tolist()], where, opens_line)
        weighed = np.einsum("nij,nj->ni", alike, own)
        mixed = own * (NETWORK_SHARE * together + (1 - NETWORK_SHARE) * after) / np.maximum(weighed, 1e-12)
        overruled = (network[:, :-1].max(1) > CLEAR_PROBABILITY) & (mixed.argmax(1) != network.argmax(1))
        mixed[overruled] = network[overruled]
        return mixed[:, :-1].astype(np.float32), mixed[:, -1].astype(np.float32)

    def _posteriors(self, rows: Sequence[Mapping[int, float]]) -> list[dict[int, float]]:
        """Return the posterior of each symbol in each row, given the network's. The symbol 0 means no letter."""
        states, steps = {self._space: 1.0}, []
        for row in rows:
            edges, reached = [], dict[int, float]()
            for state, before in states.items():
                for number, probability in row.items():
                    after = state
                    if number and not number == self._space == state % (1 << SYMBOL_BITS):
                        gram = state << SYMBOL_BITS | number
                        after, probability = gram & _HISTORY, probability * self._gain(gram)
                    reached[after] = reached.get(after, 0) + before * probability
                    edges.append((state, number, after, probability, before))
            kept = heapq.nlargest(BEAM_WIDTH, reached, key=reached.__getitem__)
            states = {state: reached[state] / reached[kept[0]] for state in kept}
            steps.append(edges)
        onward, found = dict.fromkeys(states, 1.0), []
        for edges in reversed(steps):
            earlier, shares = dict[int, float](), dict[int, float]()
            for state, number, after, probability, before in edges:
                if weight := probability * onward.get(after, 0):
                    earlier[state] = earlier.get(state, 0) + weight
                    shares[number] = shares.get(number, 0) + before * weight
            total = sum(shares.values())
            found.append({number: share / total for number, share in shares.items()})
            onward = {state: weight / total for state, weight in earlier.items()}
        return found[::-1]


@lru_cache(2)
def spelling_model_of(recognizer: TextRecognizer) -> SpellingModel | None:
    """Return a recognizer's spelling model, or None if it was trained on too little text to have one."""
    return SpellingModel(recognizer.arrays) if "symbols" in recognizer.arrays else None
