"""The handwriting networks that can be trained, each with its inputs and its optimiser."""

from dataclasses import dataclass, replace
from typing import Literal

from torch import nn

from examiner_app.engine.inputs import PATCH_SIDE, InputKind

from .errors import TrainingError
from .networks.compact import CompactGrn
from .networks.paper import Fusion, PaperGrn
from .networks.plain import PlainCnn, StrokeLstm


@dataclass(frozen=True)
class Recipe:
    """A handwriting network's architecture and training settings. `rate` is the peak learning rate."""

    arch: str
    preset: str
    inputs: InputKind
    width: int
    batch: int
    rate: float
    optimiser: Literal["muon", "adam"] = "adam"
    """Muon is used with a cosine softmax and linear decay, and Adam with a plain softmax and a rate halved three times.
    """
    epochs: int = 70
    """The length of a run for which neither minutes nor steps are given."""
    side: int = 0
    fusion: Fusion = "all"
    attention: bool = True
    k: float = 0.5

    @property
    def heads(self) -> tuple[float, ...]:
        """The weight of each embedding's classifier in the loss."""
        if self.inputs == "tiles":
            return 0.3, 0.35, 0.35
        return (1 - self.k, self.k) if self.fusion == "none" else (1.0,)

    @property
    def embedding(self) -> int:
        """The length of each embedding."""
        return {"tiles": 256, "squares": 8 * self.width, "pieces": 8 * self.width, "strokes": 2 * self.width}[
            self.inputs
        ]

    def network(self) -> nn.Module:
        """Build the network with random weights."""
        if self.inputs == "tiles":
            return CompactGrn(self.width)
        if self.inputs == "squares":
            return PaperGrn(self.width, self.fusion, self.attention, self.k)
        if self.inputs == "pieces":
            return PlainCnn(self.width, 4 if self.preset == "deep" else 1)
        return StrokeLstm(self.width)

    def options(self) -> dict[str, str]:
        """Return the options that differ from the preset, in the form that `recipe_for` takes."""
        preset = PRESETS[self.arch, self.preset]
        return {name: str(getattr(self, name)) for name in OPTIONS if getattr(self, name) != getattr(preset, name)}


PRESETS = {
    (recipe.arch, recipe.preset): recipe
    for recipe in (
        Recipe(
            "grn", "compact", "tiles", width=64, batch=128, rate=1.8e-3, optimiser="muon", epochs=4, side=PATCH_SIDE
        ),
        Recipe("grn", "paper", "squares", width=64, batch=32, rate=1e-3, epochs=120, side=256),
        Recipe("cnn", "paper", "pieces", width=16, batch=16, rate=3e-3),
        Recipe("cnn", "deep", "pieces", width=16, batch=16, rate=1e-3),
        Recipe("rnn", "paper", "strokes", width=128, batch=64, rate=5e-3),
    )
}
OPTIONS = {"width": int, "side": int, "fusion": str, "attention": lambda text: text == "True", "k": float}
"""The options that can change a preset, each with the function that parses its text."""


def network_options(arguments: dict[str, object]) -> dict[str, str]:
    """Pick the network options that were given among a command's arguments, in the form that `recipe_for` takes."""
    return {name: str(value) for name in OPTIONS if (value := arguments.get(name)) is not None}


def recipe_for(arch: str, preset: str | None, options: dict[str, str]) -> Recipe:
    """Return an architecture's preset, or its first if none is named, with the options checked and applied."""
    presets = [name for kind, name in PRESETS if kind == arch]
    if not presets or (preset or presets[0]) not in presets:
        raise TrainingError(f"There is no preset {preset} for {arch}. Its presets are: {', '.join(presets) or 'none'}.")
    recipe = PRESETS[arch, preset or presets[0]]
    if recipe.inputs != "squares" and (unfit := sorted(set(options) - {"width"})):
        raise TrainingError(
            f"The option {unfit[0]} can be used only with the architecture “grn” and the preset “paper”."
        )
    recipe = replace(recipe, **{name: OPTIONS[name](text) for name, text in options.items()})  # type: ignore[operator]
    if (
        not (16 if recipe.inputs == "tiles" else 4) <= recipe.width <= 512
        or not 0 <= recipe.k <= 1
        or (recipe.side and not (recipe.side % 32 == 0 and 64 <= recipe.side <= 512))
    ):
        raise TrainingError(
            "--width must be from 4 to 512 (from 16 for the compact preset), --k from 0 to 1, "
            "and --side a multiple of 32 from 64 to 512."
        )
    return recipe
