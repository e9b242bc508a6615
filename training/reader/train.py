"""Training the text recogniser with connectionist temporal classification (CTC; Graves and others, 2006)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from examiner_app.engine.line_image import LINE_GAP
from examiner_app.engine.recognizer import FRAME_WIDTH, greedy_decode

from ..muon import muon_and_adamw
from ..processes import DistributedContext
from ..progress import ProgressReporter
from ..trainer import BatchLoss, TrainingTask
from .alphabet import encode_text
from .batches import BATCH_WIDTH, LineBatch, line_batches, sampling_probabilities
from .cut_letters import LetterBank, collect_letters, correct_case
from .fitting import character_error_rate
from .lines import TrainingLine
from .network import RecognizerNetwork

RATE, FINE_TUNING_RATE = 4e-3, 2e-3
NARROW_VIEW_WEIGHT = 0.25
"""The weight of the loss on the view that sees little more than one letter. It ties each letter to its position."""
REVIEW_AT = 0.4
"""The share of a new network's run after which it can recognise capitals, and reviews the training lines."""
CAPITAL_CREDIT = 0.4
"""Before the review, a capital earns this share of the credit where the transcript has a lower-case letter."""


@dataclass
class RecognizerTask(TrainingTask):
    """Trains the text recogniser.

    Partway through, it reads all the training lines in order to correct their case, cut out letters for augmentation,
    and show difficult writers more often.
    """

    model: RecognizerNetwork
    alphabet: str
    lines: Sequence[TrainingLine]
    seen_before: int
    """How many lines the starting network was shown in earlier runs. It is 0 for a new network."""
    processes: DistributedContext
    progress: ProgressReporter

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """Create Muon and AdamW, with a lower rate for a network that is already trained."""
        return muon_and_adamw(self.model, FINE_TUNING_RATE if self.seen_before else RATE, 0.1)

    def begin(self, step: int) -> None:
        """Start making batches from the original transcripts. A resumed run corrects them again when that is due."""
        self._rng, self._reviewed = np.random.default_rng([self.seen_before, step]), False
        self._batches = line_batches(self.lines, sampling_probabilities(self.lines), LetterBank(), self._rng)

    def next_loss(self, done: float) -> BatchLoss:
        """Compute the next batch's CTC loss, for the final output and for an auxiliary output with less context."""
        if not self._reviewed and (self.seen_before or done >= REVIEW_AT):
            self._review()
        batch = next(self._batches)
        with self.processes.mixed_precision():
            views = self.model(_tensor(batch.image, self.processes))
        whole, narrow = (_loss(view[0].float(), batch, self.alphabet, lenient=not self._reviewed) for view in views)
        return BatchLoss.sum_of({"letters": whole, "narrow view": NARROW_VIEW_WEIGHT * narrow}, len(batch.texts))

    def _review(self) -> None:
        """Read all the lines, to correct their case, cut out letters, and show difficult writers more often."""
        lines, alphabet, probabilities = (
            self.lines,
            self.alphabet,
            line_probabilities(self.model, self.lines, self.processes),
        )
        self.model.train()
        cased = correct_case(lines, probabilities, alphabet)
        cut = collect_letters(cased, probabilities, alphabet)
        pages = {a.page for a, b in zip(lines, cased, strict=True) if a is not b}
        letters = sum(map(len, cut.cut.values()))
        self.progress.say("stage", f"{len(pages)} pages are written in capitals. {letters:,} letters were cut out.")
        misread = [
            min(character_error_rate([line], [greedy_decode(own, alphabet)]), 0.5)
            for line, own in zip(lines, probabilities, strict=True)
        ]
        self._batches, self._reviewed = (
            line_batches(cased, sampling_probabilities(lines, misread), cut, self._rng),
            True,
        )


def _tensor(image: np.ndarray, processes: DistributedContext) -> Tensor:
    pixels = torch.from_numpy(image).to(processes.device)[None, :, :, None] / 255
    return pixels.permute(0, 3, 1, 2)


def _loss(logits: Tensor, batch: LineBatch, alphabet: str, *, lenient: bool) -> Tensor:
    """Return the CTC loss per character. If `lenient`, a capital partly counts for its lower-case letter."""
    probabilities = logits.log_softmax(1)
    if lenient:
        capital = [0, *(1 + alphabet.find(each.upper()) if each.islower() else 0 for each in alphabet)]
        credit = torch.tensor([math.log(CAPITAL_CREDIT) if each else -1e4 for each in capital], device=logits.device)
        probabilities = torch.logaddexp(probabilities, probabilities[:, capital] + credit)
    lines, targets = (
        [probabilities[a:b] for a, b in batch.frames],
        [encode_text(text, alphabet) for text in batch.texts],
    )
    joined = torch.tensor([output for target in targets for output in target], device=logits.device)
    lengths = [len(line) for line in lines], [len(target) for target in targets]
    costs = functional.ctc_loss(pad_sequence(lines), joined, *lengths, reduction="none", zero_infinity=True)  # type: ignore[arg-type]
    # torch's gradient has a term that only cancels when each frame's probabilities add up to one.
    totals = torch.stack([line.exp().sum() for line in lines])
    return (costs - (totals - totals.detach()) * (costs > 0)).sum() / max(len(joined), 1)


@torch.no_grad()
def line_probabilities(
    network: RecognizerNetwork, lines: Sequence[TrainingLine], processes: DistributedContext
) -> list[np.ndarray]:
    """Run the network in evaluation mode, and return each line's probabilities, of shape (frames, classes)."""
    network.eval()
    padded = [np.pad(each.image, ((0, 0), (0, LINE_GAP + -each.image.shape[1] % FRAME_WIDTH))) for each in lines]
    image, margin = np.concatenate(padded, 1), 4 * LINE_GAP
    image, found = np.pad(image, ((0, 0), (margin, -image.shape[1] % BATCH_WIDTH + margin))), []
    for left in range(0, image.shape[1] - 2 * margin, BATCH_WIDTH):
        with processes.mixed_precision():
            logits = network(_tensor(image[:, left : left + BATCH_WIDTH + 2 * margin].copy(), processes))[0][0]
        found.append(logits[margin // FRAME_WIDTH : -margin // FRAME_WIDTH].float().softmax(1).half().cpu().numpy())
    probabilities, ends = np.concatenate(found), np.cumsum([each.shape[1] // FRAME_WIDTH for each in padded])
    return [part[: -LINE_GAP // FRAME_WIDTH // 2] for part in np.split(probabilities, ends)[:-1]]
