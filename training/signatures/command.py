"""`examiner-train signatures`."""

import time
from argparse import Namespace
from pathlib import Path

import onnx
import torch

from examiner_app.signatures.frame import COLUMNS, ROWS
from examiner_app.whole_file import write_whole

from ..export import exported, sealed_file, weights_in
from ..processes import distributed_context
from ..progress import Progress
from ..starting import _even_out, _resnet
from .collection import held_out, read_signers
from .network import SignatureNetwork
from .train import train_signatures


class _Named(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.weights = network

    def forward(self, frames):
        return self.weights(frames)


def export(network):
    example, outputs = (torch.rand(3, 2, ROWS, COLUMNS),), ["whole", "parts", "shares", "imitated"]
    return exported(_Named(network), example, ["frames"], outputs, ({0: torch.export.Dim("items")},))


def signatures(options: Namespace, progress: Progress) -> None:
    network = SignatureNetwork()
    if options.start.endswith(".safetensors"):
        weights = _resnet(Path(options.start))
        weights["conv1.weight"] = weights["conv1.weight"].repeat(1, 2, 1, 1) / 2
        network.load_state_dict(weights, strict=False)
        _even_out(network)
    else:
        network.load_state_dict(weights_in(onnx.load(options.start)), strict=False)
    export(network)
    signers = read_signers(options.collection, progress)
    kept = held_out(signers)
    training = [s for s in signers if s not in kept and s.source not in options.leave_out]
    with distributed_context(options.device) as processes, processes.stopping_gently():
        shown = train_signatures(network, training, options.minutes, int(time.time()), processes, progress)
    write_whole(options.out, sealed_file(export(network), {}))
    progress.say("done", f"Wrote {options.out}. {shown}")


def signature_ink(options: Namespace, progress: Progress) -> None:
    from examiner_app.layout.learned_ink import TILE

    from ..small_networks import export_small_network
    from .freeing import train_freeing

    fonts = sorted(file for file in options.fonts.rglob("*") if file.suffix.lower() in (".ttf", ".otf"))
    signers = read_signers(options.collection, progress)
    kept = held_out(signers)
    inks = [ink for signer in signers if signer not in kept for ink in (*signer.genuine, *signer.forged)]
    network = train_freeing(inks, fonts, options.minutes, options.start, progress)
    export_small_network(network, options.out, (3, TILE, TILE))
    progress.say("done", f"Wrote {options.out}.")
