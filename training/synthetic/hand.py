"""A synthetic writer's habits, and the pen paths of a word in that hand. Lengths are in x-heights."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from .letters import ALLOGRAPHS, Allograph, PenStroke

_STEPS = np.linspace(0, 1, 8)[1:, None]


@dataclass(frozen=True)
class SyntheticHand:
    """The habits of one synthetic writer. Lengths are in x-heights."""

    slant: float
    width: float
    ascent: float
    descent: float
    roundness: float
    """At 0 the pen draws straight lines between a form's points, and at 1 it draws full curves."""
    ease: float
    """How far corners are cut."""
    joining: float
    lead_in: float
    lead_out: float
    letter_gap: float
    word_gap: float
    line_gap: float
    unsteadiness: float
    dwindling: float
    """How much smaller each letter of a word is than the one before."""
    pen: float
    shading: float
    """How much heavier the downstrokes are."""
    forms: dict[str, tuple[Allograph, Allograph]]
    """The usual form and the occasional form of each character."""
    lifts: frozenset[str]
    """The letters before which the pen is always lifted."""


def synthetic_hand(writer: int) -> SyntheticHand:
    """Return the habits of the synthetic writer with this number, which are the same in every run."""
    rng = np.random.default_rng([writer, 1])

    def habit(low: float, high: float, stride: float) -> float:
        """Irrational strides keep writers with neighbouring numbers far apart."""
        return low + (high - low) * ((0.5 + writer * stride) % 1)

    loops = habit(0, 1, 2**0.5)
    forms = {}
    for character, choices in ALLOGRAPHS.items():
        weights = np.array([loops**2 * 3 if form.looped else 1 - loops * 0.8 for form in choices]) + 0.01
        usual, occasional = (choices[i] for i in rng.choice(len(choices), 2, p=weights / weights.sum()))
        forms[character] = (_warp(usual, rng, 0.075), _warp(occasional, rng, 0.075))
    return SyntheticHand(
        slant=habit(-0.3, 0.7, 0.618034),
        width=habit(0.8, 1.35, 3**0.5),
        ascent=rng.uniform(0.65, 1.3),
        descent=rng.uniform(0.7, 1.4),
        roundness=habit(0.55, 1.25, 7**0.5),
        ease=rng.uniform(0.5, 1.6),
        joining=float(np.clip(loops * 1.2 + rng.uniform(-0.1, 0.25), 0.05, 0.97)),
        lead_in=loops * rng.uniform(0, 1),
        lead_out=rng.uniform(0, 0.6),
        letter_gap=rng.uniform(0.14, 0.3),
        word_gap=rng.uniform(1.5, 2.2),
        line_gap=rng.uniform(4.4, 5.0),
        unsteadiness=rng.uniform(0.8, 1.35),
        dwindling=rng.uniform(0, 0.03),
        pen=rng.uniform(0.88, 1.12),
        shading=rng.uniform(0.05, 0.25),
        forms=forms,
        lifts=frozenset(letter for letter in "acdgoqstbfk" if rng.random() < 0.3),
    )


def word_paths(hand: SyntheticHand, word: str, rng: np.random.Generator) -> list[np.ndarray]:
    """Return a word's pen paths, as one (points, 2) array for each stroke. It starts near x = 0, and y points up."""
    paths: list[np.ndarray] = []
    marks: list[np.ndarray] = []
    x, y, size = 0.0, 0.0, rng.normal(1.03, 0.045)
    may_join = False
    for place, character in enumerate(word):
        if character not in hand.forms:
            raise ValueError(f"The generator of synthetic handwriting cannot draw {character!r}.")
        form = _warp(hand.forms[character][rng.random() < 0.12], rng, 0.04 * hand.unsteadiness)
        scale = rng.normal(size * max(0.8, 1 - hand.dwindling * place), 0.06 * hand.unsteadiness, 2) * (hand.width, 1)
        y = 0.6 * y + rng.normal(0, 0.045 * hand.unsteadiness)
        drawn = [
            _spline(_proportioned(stroke, hand) * scale, stroke.corners, hand.roundness) for stroke in form.strokes
        ]
        body = np.concatenate([path for path, stroke in zip(drawn, form.strokes, strict=True) if not stroke.mark])
        band = body[body[:, 1] > -0.45]
        joined = may_join and character.islower() and character not in hand.lifts and rng.random() < hand.joining
        shift = np.array([x - band[:, 0].min() + 0.06 * joined, y])
        for number, (path, stroke) in enumerate(zip(drawn, form.strokes, strict=True)):
            path = path + shift
            if stroke.mark:
                marks.append(path + rng.normal(0, 0.06, 2))
            elif number == 0 and joined:
                paths[-1] = np.concatenate([paths[-1], _ligature(paths[-1], path), path])
            elif number == place == 0 and character in "bhijlmnprtuvwy" and rng.random() < hand.lead_in:
                approach = np.array([[-0.5, 0.1], [-0.45, 0.12]]) + shift
                paths.append(np.concatenate([approach, _ligature(approach, path), path]))
            else:
                paths.append(path)
        x = band[:, 0].max() + shift[0] + hand.letter_gap * rng.uniform(0.6, 1.4)
        may_join = form.joins_on
    if may_join and _direction(paths[-1][-2], paths[-1][-1])[0] > 0.5:
        flourish = _direction(paths[-1][-2], paths[-1][-1]) * hand.lead_out * rng.uniform(0.4, 1.2)
        paths[-1] = np.concatenate([paths[-1], paths[-1][-1] + _STEPS * flourish + _STEPS**2 * (0, 0.08)])

    slant = hand.slant + rng.normal(0, 0.04)
    shear = np.array([[1, rng.normal(0, 0.012)], [slant, 1]])
    return [_eased(path, hand, rng) @ shear for path in paths + marks]


def _warp(form: Allograph, rng: np.random.Generator, amount: float) -> Allograph:
    """Bend a form smoothly, so that strokes which met still meet, and then move each point a little."""
    waves, phases, pushes = rng.normal(0, 2.2, (2, 3)), rng.uniform(0, 7, 3), rng.normal(0, amount * 0.8, (3, 2))

    def moved(points: np.ndarray) -> np.ndarray:
        return points + np.sin(points @ waves + phases) @ pushes + rng.normal(0, amount * 0.35, points.shape)

    strokes = tuple(PenStroke(moved(stroke.points), stroke.corners, stroke.mark) for stroke in form.strokes)
    return Allograph(strokes, form.looped, form.joins_on)


def _proportioned(stroke: PenStroke, hand: SyntheticHand) -> np.ndarray:
    x, y = stroke.points.T
    return np.column_stack([x, np.clip(y, 0, 1) + np.maximum(y - 1, 0) * hand.ascent + np.minimum(y, 0) * hand.descent])


def _hermite(start: np.ndarray, end: np.ndarray, leaving: np.ndarray, arriving: np.ndarray) -> np.ndarray:
    t = _STEPS
    return start + (3 * t**2 - 2 * t**3) * (end - start) + t * (1 - t) ** 2 * leaving - t**2 * (1 - t) * arriving


def _spline(points: np.ndarray, corners: tuple[int, ...], roundness: float) -> np.ndarray:
    pieces = [points[:1]]
    for first, last in pairwise([0, *corners, len(points) - 1]):
        run = points[first : last + 1]
        steps = np.diff(run, axis=0)
        lengths = np.linalg.norm(steps, axis=1, keepdims=True) + 1e-9
        units = steps / lengths
        tangents = np.concatenate([units[:1], units[:-1] + units[1:], units[-1:]])
        tangents *= roundness / (np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-9)
        pieces += [_hermite(run[i], run[i + 1], *tangents[i : i + 2] * lengths[i]) for i in range(len(steps))]
    return np.concatenate(pieces)


def _direction(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return (end - start) / (np.linalg.norm(end - start) + 1e-9)


def _ligature(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return the path from one letter to the next. If the next starts downwards or backwards, the pen turns sharply."""
    leaving, arriving = _direction(before[-2], before[-1]), _direction(after[0], after[2])
    reach = float(np.linalg.norm(after[0] - before[-1]))
    if arriving[1] < -0.6:
        arriving = -arriving + np.array([0.25, 0])
    elif arriving[0] < 0:
        arriving = np.array([1.0, 0.0])
    return _hermite(before[-1], after[0], leaving * min(reach, 0.7), arriving * reach)[:-1]


def _eased(path: np.ndarray, hand: SyntheticHand, rng: np.random.Generator) -> np.ndarray:
    """Round a path's corners, as the inertia of a hand does, and add a slight tremor."""
    tremor = cv2.GaussianBlur(rng.normal(0, 0.03 * hand.unsteadiness, path.shape), (1, 13), 0, sigmaY=2.5)
    return cv2.GaussianBlur(path, (1, 9), 0, sigmaY=hand.ease, borderType=cv2.BORDER_REPLICATE) + tremor
