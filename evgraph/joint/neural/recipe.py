"""The `[encoder]` table of a recipe. docs/neural.md explains each setting."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from evgraph.model.recipes import Section, Share

Rate = Annotated[float, Field(ge=0, lt=1)]


class FineTuning(Section):
    layers: NonNegativeInt = 6
    half_epochs: PositiveInt = 3
    epochs: PositiveInt = 4
    rows: PositiveInt = 8
    learning_rate: PositiveFloat = 1.5e-4
    head_learning_rate: PositiveFloat = 1e-3
    sample_rate: Share = 1.0
    dropout: Rate = 0.1
    word_dropout: Rate = 0.05
    trait_weight: NonNegativeFloat = 0.5
    pair_weight: NonNegativeFloat = 0.5
    precision: Literal["float32", "bfloat16"] = "float32"


class EncoderOptions(Section):
    """A model has an encoder if `base` names one."""

    base: str = ""
    revision: str = "main"
    window: Annotated[int, Field(ge=16)] = 128
    share: Share = 0.6
    boundary_share: Share = 0.6
    fine_tuning: FineTuning = FineTuning()
