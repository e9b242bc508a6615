"""Which letters tend to follow which (an n-gram model), to decide among those that the ink leaves open.

It knows no case or digit's value, and it overrules no letter that the network is sure of.
"""

import heapq
from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import exp

import numpy as np

from ..engine.reader import Reader
from .transcript import plain_letter

ORDER = 6
BITS = 8
"""An n-gram is one number, with so many bits for each of its symbols, and none of them 0."""
STEPS_TO_A_NAT = 16
WEIGHT, FOR_A_LETTER = 0.7, 1.65
"""Of the model's log chance beside the network's, and what each letter gets back so that none is dropped to save it."""
BEAM, FAINTEST = 16, 0.002
"""So many readings are followed at once. A letter with less than this chance is not tried."""
INK_ALONE = 0.05
"""The share of each chance that stays the network's own, so that an odd spelling can still be searched for."""
ACCENTED, ACCENTS_ALLOWED = 0.02, 0.2
"""A language with accents has them on at least this share of its letters. Any page is allowed the second number."""
CAPITAL_WITHIN = 0.1
"""A capital that follows a small letter in one word needs so much clearer ink."""
_HISTORY = (1 << BITS * (ORDER - 1)) - 1


def symbol_of(letter: str) -> str:
    return "0" if letter.isdigit() else plain_letter(letter)


def _accent_weights(chances: np.ndarray, accented: np.ndarray) -> np.ndarray:
    """An accent needs clearer ink, the fewer there are on the rest of the page."""
    seen = (chances * accented).sum(1, keepdims=True)
    odds = (seen.sum() - seen + ACCENTS_ALLOWED) / (ACCENTED * len(chances) + ACCENTS_ALLOWED)
    return np.where(accented, np.minimum(odds, 1), 1)


def _capital_weights(chances: np.ndarray, letters: list[str], where: np.ndarray, opens_line: np.ndarray) -> np.ndarray:
    small, capital = (np.array(list(map(test, letters)), bool)[where] for test in (str.islower, str.isupper))
    after_small = np.roll((chances * small).sum(1) > 0.5, 1) & ~opens_line.astype(bool)
    return np.where(capital & after_small[:, None], CAPITAL_WITHIN, 1)


class Spelling:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        """From `training.reader.spelling`."""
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
        if not (history := gram >> BITS):
            return 8 * STEPS_TO_A_NAT
        place = bisect_left(self._grams, history, hi=len(self._grams) - 1)
        shorter = gram & (1 << BITS * ((gram.bit_length() - 1) // BITS)) - 1
        return self._back_offs[place] * (self._grams[place] == history) + self._cost(shorter)

    def _weigh(self, gram: int) -> float:
        return exp(FOR_A_LETTER - WEIGHT * self._cost(gram) / STEPS_TO_A_NAT)

    def in_context(
        self, codes: np.ndarray, chances: np.ndarray, absent: np.ndarray, opens_line: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`Letters.chances` and `absent`, given all the other letters too (the forward-backward algorithm)."""
        kinds, where = np.unique(codes, return_inverse=True)
        numbers = np.array([self._numbers.get(symbol_of(chr(code)), self._unknown) for code in kinds.tolist()])[where]
        numbers, own = np.hstack([numbers, np.zeros((len(codes), 1), int)]), np.hstack([chances, absent[:, None]])
        alike = numbers[:, :, None] == numbers[:, None]
        together = np.einsum("nij,nj->ni", alike, own)
        rows: list[dict[int, float]] = []
        for row, totals, opens in zip(numbers.tolist(), together.tolist(), opens_line.tolist(), strict=True):
            rows += [{self._space: 1.0}] * opens
            rows.append({number: total for number, total in zip(row, totals, strict=True) if total >= FAINTEST})
        found = self._posteriors([*rows, {self._space: 1.0}])
        places = np.arange(len(codes)) + np.cumsum(opens_line)
        after = np.array(
            [[found[place].get(n, 0) for n in row] for place, row in zip(places, numbers.tolist(), strict=True)]
        )
        accented = np.array([symbol_of(chr(code)) not in ("0", chr(code).lower()) for code in kinds.tolist()])[where]
        own[:, :-1] *= _accent_weights(chances, accented)
        own[:, :-1] *= _capital_weights(chances, [chr(code) for code in kinds.tolist()], where, opens_line)
        weighed = np.einsum("nij,nj->ni", alike, own)
        mixed = own * (INK_ALONE * together + (1 - INK_ALONE) * after) / np.maximum(weighed, 1e-12)
        return mixed[:, :-1].astype(np.float32), mixed[:, -1].astype(np.float32)

    def _posteriors(self, rows: Sequence[Mapping[int, float]]) -> list[dict[int, float]]:
        """Each row has the chance of each symbol, and under 0 of none."""
        states, steps = {self._space: 1.0}, []
        for row in rows:
            edges, reached = [], dict[int, float]()
            for state, before in states.items():
                for number, chance in row.items():
                    after = state
                    if number and not number == self._space == state % (1 << BITS):
                        gram = state << BITS | number
                        after, chance = gram & _HISTORY, chance * self._gain(gram)
                    reached[after] = reached.get(after, 0) + before * chance
                    edges.append((state, number, after, chance, before))
            kept = heapq.nlargest(BEAM, reached, key=reached.__getitem__)
            states = {state: reached[state] / reached[kept[0]] for state in kept}
            steps.append(edges)
        onward, found = dict.fromkeys(states, 1.0), []
        for edges in reversed(steps):
            earlier, shares = dict[int, float](), dict[int, float]()
            for state, number, after, chance, before in edges:
                if weight := chance * onward.get(after, 0):
                    earlier[state] = earlier.get(state, 0) + weight
                    shares[number] = shares.get(number, 0) + before * weight
            total = sum(shares.values())
            found.append({number: share / total for number, share in shares.items()})
            onward = {state: weight / total for state, weight in earlier.items()}
        return found[::-1]


@lru_cache(2)
def spelling_of(reader: Reader) -> Spelling | None:
    """None for a reader that was trained on little text."""
    return Spelling(reader.arrays) if "symbols" in reader.arrays else None
