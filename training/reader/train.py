"""Training the reader's network with connectionist temporal classification (Graves and others, 2006)."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from examiner_app.engine.line_image import BETWEEN_LINES
from examiner_app.engine.reader import FRAME, text_of

from ..muon import muon_inside
from ..processes import DistributedContext
from ..progress import Progress
from ..timed import TimedRun
from .alphabet import outputs_of
from .batches import WIDTH, Batch, batches, shares_of
from .cut_letters import CutLetters, cut_letters, with_true_case
from .fitting import letter_error
from .lines import TrainingLine
from .network import ReaderNetwork

RATE, RATE_GOING_ON = 4e-3, 2e-3
NARROW_VIEW = 0.25
"""The weight of the loss on the view that sees little more than one letter. It ties a letter to its own place."""
HALF_TRAINED = 0.4
"""The share of a first run after which the network can tell capitals."""
CAPITAL_FOR_SMALL = 0.4
"""Until then, a capital earns this much of the credit where the transcript has a small letter."""


def train_reader(
    network: ReaderNetwork,
    alphabet: str,
    lines: Sequence[TrainingLine],
    minutes: float,
    seen: int,
    processes: DistributedContext,
    progress: Progress,
) -> int:
    """`seen` is the number of lines that the network has been shown, and so is the result."""
    network.train().to(processes.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    rng, rate, review_at = np.random.default_rng(seen), *((RATE_GOING_ON, 0.0) if seen else (RATE, HALF_TRAINED))
    source = batches(lines, shares_of(lines), CutLetters(), rng)
    run = TimedRun(muon_inside(network, rate, 0.1), minutes, processes, progress)
    for done in run:
        if done >= review_at:
            source, review_at = batches(*_reviewed(network, alphabet, lines, processes, progress), rng), math.inf
        batch = next(source)
        with processes.mixed_precision():
            views = network(_tensor(batch.image, processes))
        whole, narrow = (_loss(view[0].float(), batch, alphabet, lenient=review_at < math.inf) for view in views)
        run.learn({"letters": whole, "narrow view": NARROW_VIEW * narrow})
        seen += len(batch.texts)
    return seen


def _tensor(image: np.ndarray, processes: DistributedContext) -> Tensor:
    pixels = torch.from_numpy(image).to(processes.device)[None, :, :, None] / 255
    return pixels.permute(0, 3, 1, 2)


def _loss(logits: Tensor, batch: Batch, alphabet: str, *, lenient: bool) -> Tensor:
    chances = logits.log_softmax(1)
    if lenient:
        capital = [0, *(1 + alphabet.find(each.upper()) if each.islower() else 0 for each in alphabet)]
        credit = torch.tensor([math.log(CAPITAL_FOR_SMALL) if each else -1e4 for each in capital], device=logits.device)
        chances = torch.logaddexp(chances, chances[:, capital] + credit)
    lines, targets = [chances[a:b] for a, b in batch.frames], [outputs_of(text, alphabet) for text in batch.texts]
    joined = torch.tensor([output for target in targets for output in target], device=logits.device)
    lengths = [len(line) for line in lines], [len(target) for target in targets]
    costs = functional.ctc_loss(pad_sequence(lines), joined, *lengths, reduction="none", zero_infinity=True)  # type: ignore[arg-type]
    # torch's gradient has a term that only cancels when each frame's chances add up to one.
    totals = torch.stack([line.exp().sum() for line in lines])
    return (costs - (totals - totals.detach()) * (costs > 0)).sum() / max(len(joined), 1)


def _reviewed(
    network: ReaderNetwork,
    alphabet: str,
    lines: Sequence[TrainingLine],
    processes: DistributedContext,
    progress: Progress,
) -> tuple[list[TrainingLine], np.ndarray, CutLetters]:
    chances = chances_of(network, lines, processes)
    network.train()
    cased = with_true_case(lines, chances, alphabet)
    cut, pages = (
        cut_letters(cased, chances, alphabet),
        {a.page for a, b in zip(lines, cased, strict=True) if a is not b},
    )
    progress.say(
        "stage", f"{len(pages)} pages are in capitals. {sum(map(len, cut.cut.values())):,} letters were cut out."
    )
    misread = [
        min(letter_error([line], [text_of(own, alphabet)]), 0.5) for line, own in zip(lines, chances, strict=True)
    ]
    return cased, shares_of(lines, misread), cut


@torch.no_grad()
def chances_of(
    network: ReaderNetwork, lines: Sequence[TrainingLine], processes: DistributedContext
) -> list[np.ndarray]:
    """For each line, (frames, outputs)."""
    network.eval()
    padded = [np.pad(each.image, ((0, 0), (0, BETWEEN_LINES + -each.image.shape[1] % FRAME))) for each in lines]
    image, margin = np.concatenate(padded, 1), 4 * BETWEEN_LINES
    image, found = np.pad(image, ((0, 0), (margin, -image.shape[1] % WIDTH + margin))), []
    for left in range(0, image.shape[1] - 2 * margin, WIDTH):
        with processes.mixed_precision():
            logits = network(_tensor(image[:, left : left + WIDTH + 2 * margin].copy(), processes))[0][0]
        found.append(logits[margin // FRAME : -margin // FRAME].float().softmax(1).half().cpu().numpy())
    chances, ends = np.concatenate(found), np.cumsum([each.shape[1] // FRAME for each in padded])
    return [part[: -BETWEEN_LINES // FRAME // 2] for part in np.split(chances, ends)[:-1]]
