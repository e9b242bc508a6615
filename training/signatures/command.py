"""`examiner-train signatures` and `examiner-train signature-ink`."""

import base64
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch

from examiner_app.arrays import pack
from examiner_app.layout.learned_ink import TILE
from examiner_app.model_file import read_model_file
from examiner_app.signatures.card import CARD_KEY, FORMS_KEY, SignatureCard
from examiner_app.signatures.finding import Signature
from examiner_app.signatures.frame import COLUMNS, ROWS
from examiner_app.signatures.model import OUTPUTS, SignatureModel, model_in_use
from examiner_app.text import counted
from examiner_app.whole_file import write_whole
from examiner_app.workflow.batch import worker_pool

from ..errors import TrainingError
from ..export import exported, sealed_file, weights_in
from ..processes import distributed_context
from ..progress import Progress
from ..recipes import recipe_for
from ..small_networks import export_small_network
from ..starting import choose_start
from . import validation
from .calibration import LEAST_SIGNERS, calibrate, cross_validated, guard_limits, ratios, typical_forms
from .collection import Signer, held_out, read_signers
from .freeing import train_freeing
from .network import STROKE_LENGTH, BothWaysUp, SignatureNetwork
from .train import train_signatures
from .trials import Described, describe, trials_of

LIMITS = (
    "The ratio weighs the person's usual signature against a freehand imitation. Disguised, ill and hurried signatures "
    "score as low as imitations, so a low ratio never says who signed.",
    "The imitations were made by volunteers after some practice. A skilled forger may do better.",
    "The known signatures of a collection were written at a few sittings. Over years, a signature varies more.",
    "Paste-ups and tracings were simulated, and one is only found if its model is among the signatures compared. One "
    "that is not found can get a high ratio, since it has the shape of a genuine signature.",
    "The model sees a scan. It knows nothing of the order of strokes, indentations or guide lines.",
)
TOO_FEW = f"It gives no ratios: that needs {LEAST_SIGNERS} signers with imitations whom the network never saw."
FORM_SIGNATURES = 400


def _check_target(out: Path) -> None:
    if out.is_dir() or not out.parent.is_dir():
        raise TrainingError(f"{out} cannot be written: it must name a file in a folder that exists.")


def _start(choice: str | None) -> tuple[SignatureNetwork, SignatureCard]:
    """Unchosen, it is the model in use."""
    torch.manual_seed(0)
    network = SignatureNetwork()
    if choice in ("none", "imagenet") or (choice or "").endswith(".safetensors"):
        start = choose_start(choice, recipe_for("grn", None, {}))
        if start.weights:  # the two channels of a frame share the first filters
            start.weights["conv1.weight"] = start.weights["conv1.weight"].repeat(1, 2, 1, 1) / 2
        start.load_into(network)
        return network, SignatureCard(name="", started_from=start.name, signatures_seen=0, terms=start.terms)
    data = read_model_file(Path(choice) if choice else model_in_use())
    card = SignatureModel.from_bytes(data, "cpu").card
    network.load_state_dict(weights_in(onnx.load_from_string(data)), strict=False)
    return network, card


def _file(network: onnx.ModelProto, card: SignatureCard, forms: np.ndarray) -> bytes:
    return sealed_file(
        network, {CARD_KEY: card.model_dump_json(), FORMS_KEY: base64.b64encode(pack({"forms": forms})).decode()}
    )


def signatures(options: Namespace, progress: Progress) -> None:
    _check_target(options.out)
    network, card = _start(options.start)
    signers, seen = read_signers(options.collection, progress), set(card.trained_on)
    if unknown := set(options.leave_out) - {each.source for each in signers}:
        raise TrainingError(f"No signer's folder is named {min(unknown)}-...")
    apart = [each for each in signers if each.source in options.leave_out]
    if any(each.digest in seen for each in apart):
        raise TrainingError("The starting model was trained on signers that are to be left out.")
    rest = [each for each in signers if each not in apart]
    fresh = [each for each in (held_out(rest) if options.minutes else rest) if each.forged and each.digest not in seen]
    if options.minutes:
        if not (training := [each for each in rest if each not in fresh]):
            raise TrainingError("No signer is left to train on.")
        progress.say("read", f"{counted(len(training), 'signer')} train the network, and {len(fresh)} are held out.")
        with distributed_context(options.device) as processes, processes.stopping_gently():
            shown = train_signatures(network, training, options.minutes, card.signatures_seen, processes, progress)
        card = _trained(card, training, shown)
    terms = card.terms if options.terms in card.terms else f"{card.terms} {options.terms}".strip()
    card = card.model_copy(update={"name": options.name, "terms": terms, "calibration": None, "validation": {}})
    card = card.model_copy(update={"limits": (TOO_FEW, *LIMITS)})
    items = ({0: torch.export.Dim("items")},)
    graph = exported(BothWaysUp(network), (torch.rand(3, 2, ROWS, COLUMNS),), ["frames"], OUTPUTS, items)
    # Written now, so that the training is kept whatever happens to the rest.
    write_whole(options.out, data := _file(graph, card, np.eye(1, 2 * STROKE_LENGTH)))
    if len(fresh) >= LEAST_SIGNERS:
        model = _calibrated(SignatureModel.from_bytes(data, options.device), signers, fresh, apart, progress)
        write_whole(options.out, _file(graph, card := model.card, model.forms.astype(np.float16)))
    lines = [f"{title}: {text}" for title, text in card.validation.items()] or [TOO_FEW]
    progress.say("done", "\n".join([*lines, f"Wrote {options.out}."]))


def _trained(card: SignatureCard, training: Sequence[Signer], shown: int) -> SignatureCard:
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


def _described(model: SignatureModel, signers: Sequence[Signer], progress: Progress) -> list[Described]:
    found = []
    with worker_pool() as pool:
        for each in pool.map(lambda signer: describe(model, signer), signers):
            found.append(each)
            progress.count("Describing unseen signers", len(found), len(signers))
    return found


def _calibrated(
    model: SignatureModel,
    signers: Sequence[Signer],
    fresh: Sequence[Signer],
    apart: Sequence[Signer],
    progress: Progress,
) -> SignatureModel:
    """`fresh` signers calibrate it. Those `apart` only measure it."""
    rng, described = np.random.default_rng(0), _described(model, fresh, progress)
    usual = [each for each in signers if each not in apart][:FORM_SIGNATURES]
    looks = [model.describe(Signature(each.genuine[0])) for each in usual]
    forms = typical_forms(np.concatenate([each.strokes.vectors[::2] for each in looks])).astype(np.float32)
    trials = [trial for each in described for trial in trials_of(each)]
    if (calibration := calibrate(trials, guard_limits(described, forms))) is None:
        return model
    progress.say("stage", "Validating")
    found = cross_validated(trials, calibration)
    calibration = validation.with_disguise(calibration, trials, found)
    model = replace(model, card=model.card.model_copy(update={"calibration": calibration}), forms=forms)
    rows = [
        (
            "Signers",
            f"{len(fresh)} whom the network never saw. Each is measured by a calibration fitted on the others, except "
            "on printed pages and flaws.",
        )
    ]
    rows += [*validation.error_rows(trials, found), *validation.page_rows(model, described, rng)]
    for source in sorted({each.source for each in apart}):
        theirs = _described(model, [each for each in apart if each.source == source], progress)
        own = [trial for each in theirs for trial in trials_of(each)]
        rows += validation.error_rows(own, ratios(calibration, own), f"The collection {source}, never seen. ")
    rows += [*validation.copy_rows([*fresh, *apart], rng), *validation.odd_rows(calibration, described)]
    rows += validation.deletion_rows(model, described, rng)
    return replace(model, card=model.card.model_copy(update={"validation": dict(rows), "limits": LIMITS}))


def signature_ink(options: Namespace, progress: Progress) -> None:
    _check_target(options.out)
    fonts = sorted(file for file in options.fonts.rglob("*") if file.suffix.lower() in (".ttf", ".otf"))
    if not fonts or not options.minutes:
        raise TrainingError("This needs some fonts and some minutes.")
    signers = read_signers(options.collection, progress)
    apart = held_out(signers)
    inks = [ink for signer in signers if signer not in apart for ink in (*signer.genuine, *signer.forged)]
    export_small_network(
        train_freeing(inks, fonts, options.minutes, options.start, progress), options.out, (3, TILE, TILE)
    )
    progress.say("done", f"Wrote {options.out}.")
