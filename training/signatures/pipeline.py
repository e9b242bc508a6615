"""Making a signature model: training, exporting, calibrating and validating it."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch

from examiner_app.atomic_files import write_atomically
from examiner_app.models.files import read_model_file
from examiner_app.signatures.card import SignatureCard
from examiner_app.signatures.card_wording import UNSEEN_COLLECTION
from examiner_app.signatures.frame import FRAME_COLUMNS, FRAME_ROWS
from examiner_app.signatures.model import OUTPUTS, SignatureModel
from examiner_app.signatures.signature import Signature
from examiner_app.signatures.wording import LOW_RATIO_CAUTION
from examiner_app.text import counted
from examiner_app.workflow.batch import worker_pool

from ..errors import TrainingError
from ..export import append_text, export_with_weights, serialize_sealed, stored_weights
from ..processes import distributed_context
from ..progress import ProgressReporter
from ..recipes import recipe_for
from ..run_folder import remove_checkpoint
from ..starting import choose_starting_weights
from ..trainer import train_for_minutes
from . import validation
from .calibration import (
    MIN_CALIBRATION_SIGNERS,
    calibrate_signatures,
    cross_validated_log_ratios,
    guard_limits,
    trial_log_ratios,
    typical_forms,
)
from .collection import SignerSamples, held_out_signers, read_signers
from .network import STROKE_LENGTH, SignatureExport, SignatureNetwork
from .train import SignatureTask
from .trials import DescribedSigner, describe_signer, signer_trials

SIGNATURE_LIMITATIONS = (
    "The likelihood ratio compares two possibilities: the person's usual signature, and a freehand imitation of it. "
    + LOW_RATIO_CAUTION,
    "The imitations used for validation were made by volunteers after some practice. A skilled forger may do better.",
    "The known signatures used for validation were written at a few sittings. A signature varies more over the years.",
    (
        "The pasted copies and tracings used for validation were simulated. They are detected only if the "
        "signature that was copied is among those compared. An undetected copy can get a high likelihood "
        "ratio, because it has the shape of a genuine signature."
    ),
    "The model examines only a scan. It cannot assess the order of strokes, indentations or guide lines.",
)
UNCALIBRATED_NOTE = (
    f"This model gives no likelihood ratios. Calibrating it needs {MIN_CALIBRATION_SIGNERS} signers who were "
    "not used in training, each with genuine signatures and with imitations of them by other people."
)
FORM_SIGNATURES = 400
"""The typical stroke forms are clustered from one signature each of at most this many signers."""


def _start(choice: str | None) -> tuple[SignatureNetwork, SignatureCard]:
    """Return the network and the card that training starts from.

    Without a choice, they are those of the model in use.
    """
    torch.manual_seed(0)
    network = SignatureNetwork()
    if choice in ("none", "imagenet") or (choice or "").endswith(".safetensors"):
        start = choose_starting_weights(choice, recipe_for("grn", None, {}))
        if start.weights:  # the two channels of a frame share the first filters
            start.weights["conv1.weight"] = start.weights["conv1.weight"].repeat(1, 2, 1, 1) / 2
        start.load_into(network)
        return network, SignatureCard(name="", started_from=start.name, signatures_seen=0, terms=start.terms)
    data = read_model_file(Path(choice) if choice else SignatureModel.default_path())
    card = SignatureModel.from_bytes(data, "cpu").card
    network.load_state_dict(stored_weights(onnx.load_from_string(data)), strict=False)
    return network, card


def _file(network: onnx.ModelProto, card: SignatureCard, forms: np.ndarray) -> bytes:
    return serialize_sealed(network, card.to_metadata({"forms": forms}))


def build_signature_model(options: Namespace, progress: ProgressReporter) -> None:
    """Train, calibrate and write the model that the `signatures` command's options describe."""
    network, card = _start(options.start)
    signers, seen = read_signers(options.collection, progress), set(card.trained_on)
    if unknown := set(options.leave_out) - {each.source for each in signers}:
        raise TrainingError(f"No signer's folder has a name that starts with “{min(unknown)}-”.")
    apart = [each for each in signers if each.source in options.leave_out]
    if any(each.digest in seen for each in apart):
        raise TrainingError(
            "You asked to leave out some signers, but the starting model was already trained on them. Choose another "
            "starting model."
        )
    rest = [each for each in signers if each not in apart]
    fresh = [
        each
        for each in (held_out_signers(rest) if options.minutes else rest)
        if each.forged and each.digest not in seen
    ]
    if options.minutes:
        if not (training := [each for each in rest if each not in fresh]):
            raise TrainingError("No signer is left to train on.")
        progress.say(
            "read",
            (
                f"{counted(len(training), 'signer')} will be used to train the model, and {len(fresh)} others "
                "are kept back to calibrate and test it."
            ),
        )
        with distributed_context(options.device) as processes:
            task = SignatureTask(network, training, card.signatures_seen, processes)
            inputs = options.start, card.signatures_seen, training
            shown = train_for_minutes(task, options.minutes, options.out, progress, inputs)
        card = _trained(card, training, shown)
    terms = append_text(card.terms, options.terms)
    card = card.model_copy(update={"name": options.name, "terms": terms, "calibration": None, "validation": {}})
    card = card.model_copy(update={"limits": (UNCALIBRATED_NOTE, *SIGNATURE_LIMITATIONS)})
    items = ({0: torch.export.Dim("items")},)
    graph = export_with_weights(
        SignatureExport(network), (torch.rand(3, 2, FRAME_ROWS, FRAME_COLUMNS),), ["frames"], OUTPUTS, items
    )
    # The file is written now too, so that the training is kept if calibration is stopped or fails.
    write_atomically(options.out, data := _file(graph, card, np.eye(1, 2 * STROKE_LENGTH)))
    if options.minutes:
        remove_checkpoint(options.out)
    if len(fresh) >= MIN_CALIBRATION_SIGNERS:
        model = _calibrated(SignatureModel.from_bytes(data, options.device), signers, fresh, apart, progress)
        write_atomically(options.out, _file(graph, card := model.card, model.forms.astype(np.float16)))
    lines = [f"{title}: {text}" for title, text in card.validation.items()] or [UNCALIBRATED_NOTE]
    progress.say("done", "\n".join([*lines, f"Wrote {options.out}."]))


def _trained(card: SignatureCard, training: Sequence[SignerSamples], shown: int) -> SignatureCard:
    genuine, forged = (sum(len(getattr(each, kind)) for each in training) for kind in ("genuine", "forged"))
    sources = ", ".join(sorted({each.source for each in training} - {""}))
    data = f"{genuine:,} genuine and {forged:,} imitated signatures of {counted(len(training), 'signer')}"
    data += f", from the collections {sources}." if sources else "."
    digests = {each.digest for each in training}
    if not digests.issuperset(card.trained_on):
        data += f" Before that: {card.training_data}"
    trained_on = tuple(sorted({*card.trained_on, *digests}))
    return card.model_copy(
        update={"signatures_seen": card.signatures_seen + shown, "trained_on": trained_on, "training_data": data}
    )


def _described(
    model: SignatureModel, signers: Sequence[SignerSamples], progress: ProgressReporter
) -> list[DescribedSigner]:
    found = []
    with worker_pool() as pool:
        for each in pool.map(lambda signer: describe_signer(model, signer), signers):
            found.append(each)
            progress.count("Describing unseen signers", len(found), len(signers))
    return found


def _calibrated(
    model: SignatureModel,
    signers: Sequence[SignerSamples],
    fresh: Sequence[SignerSamples],
    apart: Sequence[SignerSamples],
    progress: ProgressReporter,
) -> SignatureModel:
    """Calibrate and validate the model on the `fresh` signers. The signers in `apart` are used only for validation."""
    rng, described = np.random.default_rng(0), _described(model, fresh, progress)
    usual = [each for each in signers if each not in apart][:FORM_SIGNATURES]
    looks = [model.describe(Signature(each.genuine[0])) for each in usual]
    forms = typical_forms(np.concatenate([each.strokes.vectors[::2] for each in looks])).astype(np.float32)
    trials = [trial for each in described for trial in signer_trials(each)]
    if (calibration := calibrate_signatures(trials, guard_limits(described, forms))) is None:
        return model
    progress.say("stage", "Validating")
    found = cross_validated_log_ratios(trials, calibration)
    calibration = validation.with_disguise_rate(calibration, trials, found)
    model = replace(model, card=model.card.model_copy(update={"calibration": calibration}), forms=forms)
    rows = [
        (
            "Signers",
            (
                f"The figures come from {len(fresh)} signers who were not used in training. Each signer's "
                "likelihood ratios were calibrated on the other signers only. The exceptions are the tests with "
                "signatures on printed pages and with poor copies, which used the calibration from all the "
                "signers."
            ),
        )
    ]
    rows += [*validation.error_rows(trials, found), *validation.page_rows(model, described, rng)]
    for source in sorted({each.source for each in apart}):
        theirs = _described(model, [each for each in apart if each.source == source], progress)
        own = [trial for each in theirs for trial in signer_trials(each)]
        rows += validation.error_rows(own, trial_log_ratios(calibration, own), f"{UNSEEN_COLLECTION} {source}: ")
    rows += [*validation.copy_rows([*fresh, *apart], rng), *validation.outlier_rows(calibration, described)]
    rows += validation.deletion_rows(model, described, rng)
    return replace(
        model, card=model.card.model_copy(update={"validation": dict(rows), "limits": SIGNATURE_LIMITATIONS})
    )
