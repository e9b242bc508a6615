"""The weights that a run starts from, and the terms of use that come with them."""

from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn

from examiner_app.engine.card import ModelCard
from examiner_app.engine.model import Model, ModelError, shipped_model
from examiner_app.models.files import read_model_file

from .errors import TrainingError
from .export import stored_weights
from .legacy import OPTIONAL_WEIGHTS
from .recipes import Recipe

IMAGENET = "timm/resnet18.a1_in1k"


@dataclass(frozen=True, eq=False)
class StartingWeights:
    """The weights that a run starts from, with their name and terms of use. `weights` is None for random weights."""

    name: str
    terms: str = ""
    weights: dict[str, Tensor] | None = None
    card: ModelCard | None = None
    """The card of the Examiner model that the weights come from, if they come from one."""

    def load_into(self, network: nn.Module) -> None:
        """Copy the weights into `network`, or raise TrainingError if they do not fit it."""
        if self.weights is None:
            return
        own = network.state_dict()
        weights = {name: weight for name, weight in self.weights.items() if name in own}
        needed = [name for name, _ in network.named_parameters() if self.card or name.startswith(("conv1", "layer"))]
        needed = [name for name in needed if not name.startswith(OPTIONAL_WEIGHTS)]
        if not needed or any(name not in weights or weights[name].shape != own[name].shape for name in needed):
            raise TrainingError(
                f"Training cannot continue from {self.name}, which is a different kind of model. To train a new "
                "model from scratch, use --from none."
            )
        network.load_state_dict(weights, strict=False)
        if self.card is None:
            _normalize_filters(network)


def choose_starting_weights(choice: str | None, recipe: Recipe) -> StartingWeights:
    """Load the weights that `choice` names: a file, "imagenet" or "none".

    Without a choice, the compact GRN starts from the shipped model, and other networks from random weights.
    """
    if choice is None:
        choice = str(shipped_model()) if recipe.inputs == "tiles" and not recipe.options() else "none"
    if choice == "none":
        return StartingWeights("random weights")
    if choice == "imagenet":
        try:
            file = Path(hf_hub_download(IMAGENET, "model.safetensors"))
        except Exception as error:  # the hub's client raises errors of several libraries
            raise TrainingError(
                f"The public network that training starts from, {IMAGENET}, could not be downloaded. Download its "
                "file model.safetensors on another computer, and name that file with the option --from."
            ) from error
        return StartingWeights(
            IMAGENET,
            f"Its training started from the public network {IMAGENET} (Apache 2.0 licence), which was trained "
            "on ImageNet.",
            _resnet(file),
        )
    path = Path(choice)
    if path.suffix == ".safetensors":
        return StartingWeights(
            path.name, f"The licence terms of the starting weights, {path.name}, apply too.", _resnet(path)
        )
    try:
        card = Model.load(path, "cpu").card
    except ModelError as error:
        raise TrainingError(f"{path}: {error}") from error
    if (card.arch, card.preset, card.options) != (recipe.arch, recipe.preset, recipe.options()):
        raise TrainingError(
            f"{path} is a {card.arch} with the {card.preset} preset. Its settings differ from this run's."
        )
    return StartingWeights(card.name, card.terms, stored_weights(onnx.load_from_string(read_model_file(path))), card)


def _resnet(file: Path) -> dict[str, Tensor]:
    try:
        weights = load_file(file)
        # Three colours become one channel, in which ink is bright.
        return weights | {"conv1.weight": -weights["conv1.weight"].sum(1, keepdim=True)}
    except Exception as error:  # safetensors' own error is not exported
        raise TrainingError(
            f"{file} cannot be used to start training, because it is not a saved ResNet-18 model."
        ) from error


@torch.no_grad()
def _normalize_filters(network: nn.Module) -> None:
    """Scale filters to unit length, so that all layers learn equally fast. Batch norm makes their scale arbitrary."""
    for module in network.modules():
        if isinstance(module, nn.Conv2d) and module.bias is None:
            module.weight.mul_(len(module.weight) ** 0.5 / module.weight.norm())
