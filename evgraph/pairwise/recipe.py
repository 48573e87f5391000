"""The settings of a pairwise model. docs/pairwise.md explains each."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from evgraph.model.recipes import About, Section

Probability = Annotated[float, Field(ge=0, le=1)]
Group = Literal[
    "distance",
    "string",
    "arguments",
    "contexts",
    "np-type",
    "verb-type",
    "pronoun-type",
    "named-entities",
    "event-classes",
    "object-classes",
    "roles",
    "synonyms",
    "morphology",
    "structure",
    "usage",
]


class Windows(Section):
    pronouns: NonNegativeInt = 2
    others: NonNegativeInt = 2
    repeats: NonNegativeInt = 20
    look_ahead: bool = False


class PrunerOptions(Section):
    enabled: bool = False
    least_probability: Probability = 0.01
    c: PositiveFloat = 0.1


class SvmOptions(Section):
    c: PositiveFloat = 0.2
    negative_weight: PositiveFloat = 0.2
    tree_weight: NonNegativeFloat = 1.0
    decay: Annotated[float, Field(gt=0, le=1)] = 0.4
    sample: Annotated[int, Field(ge=30, le=20_000)] = 4000


class Competing(Section):
    enabled: bool = True
    share: Annotated[float, Field(gt=0, lt=1)] = 0.26
    swap: bool = False


class ChainOptions(Section):
    method: Literal["spectral", "best-link", "bp"] = "spectral"
    pronouns: bool = True
    least_eigenvalue: Annotated[float, Field(gt=0, lt=1)] = 0.7
    transitivity: NonNegativeFloat = 1.0


class LinkThresholds(Section):
    link: Probability = 0.15
    given_link: Probability = 0.15
    given_shift: float = 0.0


class PairwiseRecipe(Section):
    system: Literal["pairwise"]
    name: str
    about: About = About()
    pipeline: str = "en_core_web_md"
    trees: Literal["gold", "parsed"] = "parsed"
    event_types: list[str] = ["event"]
    features: Annotated[list[Group], Field(min_length=1)]
    instances: Literal["closest", "all"] = "all"
    pronoun_pairs: bool = False
    windows: Windows = Windows()
    screen: PrunerOptions = PrunerOptions()
    svm: SvmOptions = SvmOptions()
    competing: Competing = Competing()
    chains: ChainOptions = ChainOptions()
    thresholds: LinkThresholds = LinkThresholds()
