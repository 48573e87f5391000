"""Every key of a pairwise model's recipe, with its default. `PairwiseRecipe` is the top level."""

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
    """`[windows]`: how many sentences an anaphor looks back.

    Attributes:
        pronouns, others, repeats: For a pronoun, any other anaphor, and the same stem.
        look_ahead: A pronoun or noun may precede its antecedent within a sentence.
    """

    pronouns: NonNegativeInt = 2
    others: NonNegativeInt = 2
    repeats: NonNegativeInt = 20
    look_ahead: bool = False


class PrunerOptions(Section):
    """`[screen]`: logistic regressions that drop unlikely mentions, and whose odds are features.

    Attributes:
        least_probability: What passes.
        c: The inverse L2 penalty.
    """

    enabled: bool = False
    least_probability: Probability = 0.01
    c: PositiveFloat = 0.1


class SvmOptions(Section):
    """`[svm]`.

    Attributes:
        c, negative_weight: The cost of an error, and a negative pair's share of it.
        tree_weight, decay: The tree kernel's weight, and its λ.
        sample: Pairs for each resolver. Memory grows with its square.
    """

    c: PositiveFloat = 0.2
    negative_weight: PositiveFloat = 0.2
    tree_weight: NonNegativeFloat = 1.0
    decay: Annotated[float, Field(gt=0, le=1)] = 0.4
    sample: Annotated[int, Field(ge=30, le=20_000)] = 4000


class Competing(Section):
    """`[competing]`: the paper's competing classifiers (CC).

    Attributes:
        share: Of the documents, for the object resolvers.
        swap: Those train the event resolvers too, with object resolvers from the rest.
    """

    enabled: bool = True
    share: Annotated[float, Field(gt=0, lt=1)] = 0.26
    swap: bool = False


class ChainOptions(Section):
    """`[chains]`.

    Attributes:
        pronouns: The paper's Pron: pronouns take part in the partitioning.
        least_eigenvalue: There are as many clusters as eigenvalues that reach this.
        transitivity: The penalty on a broken triangle, for `bp`.
    """

    method: Literal["spectral", "best-link", "bp"] = "spectral"
    pronouns: bool = True
    least_eigenvalue: Annotated[float, Field(gt=0, lt=1)] = 0.7
    transitivity: NonNegativeFloat = 1.0


class LinkThresholds(Section):
    """`[thresholds]`, for a model that has no dev set to tune them on.

    Attributes:
        given_shift: Added to the log-odds of given mentions' pairs.
    """

    link: Probability = 0.15
    given_link: Probability = 0.15
    given_shift: float = 0.0


class PairwiseRecipe(Section):
    """A recipe.

    Attributes:
        trees: The corpus's own syntax, or trees made from spaCy's dependencies.
        event_types: Mentions of other types are objects. `[]` makes all of them events.
        features: The groups of the paper's Table 1, and `usage`. `structure` is the tree kernel.
        instances: `all` is the paper's RIS, and `closest` is Ng and Cardie's selection.
        pronoun_pairs: Add a resolver for two pronouns.
    """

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
