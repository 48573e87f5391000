"""The settings of a joint model. docs/training.md and docs/neural.md explain each."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from evgraph.joint.features.cues import Cues
from evgraph.joint.features.templates import Templates, attributes_of
from evgraph.model.corpora import CorpusOptions
from evgraph.model.recipes import About, Section, Share

Rate = Annotated[float, Field(ge=0, lt=1)]
Labels = Mapping[str, Sequence[str]]
"""What each further task chooses among, by its name."""

ARGUMENTS = "arguments"
"""The task whose labels are roles."""


class CandidateOptions(Section):
    source: Literal["lexicon", "proposer"] = "lexicon"
    longest_span: Annotated[int, Field(ge=1, le=12)] = 6
    prune_subtypes: bool = True
    exclude_overlaps: bool = False
    combined_types: NonNegativeInt = 0
    parts_of_words: bool = False


class ProposerOptions(Section):
    least_probability: Share = 0.02
    least_type_share: Share = 0.05
    vectors: list[str] = []
    vector_scale: PositiveFloat = 1.5
    word_l2: PositiveFloat = 3.0
    extent_l2: PositiveFloat = 3.0
    least_count: PositiveInt = 3
    sample_rate: Share = 1.0
    weight: NonNegativeFloat = 1.0
    traits: dict[str, Annotated[str, Field(pattern="^(linked|.+=.+)$")]] = {}
    trait_l2: PositiveFloat = 10.0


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
    label_weight: NonNegativeFloat = 0.5
    argument_weight: NonNegativeFloat = 0.5
    graph_epochs: NonNegativeInt = 0
    graph_learning_rate: PositiveFloat = 1e-5
    precision: Literal["float32", "bfloat16"] = "float32"


class EncoderOptions(Section):
    """A model has an encoder if `base` names one."""

    base: str = ""
    revision: str = "main"
    window: Annotated[int, Field(ge=16)] = 128
    share: Share = 0.6
    boundary_share: Share = 0.6
    fine_tuning: FineTuning = FineTuning()


class AntecedentOptions(Section):
    sentence_distance: NonNegativeInt = 20
    seen_or_same_lemma: bool = True
    shared_type: bool = False
    most: PositiveInt = 50
    distance_penalty: NonNegativeFloat = 0.0
    repeat_penalty: NonNegativeFloat = 0.0
    likeness_weight: NonNegativeFloat = 2.0


class Inference(Section):
    iterations: PositiveInt = 5
    most_iterations: NonNegativeInt = 0
    label_weights: dict[str, PositiveFloat] = {}
    least_link_probability: Rate = 0.0
    hard_constraints: bool = False
    decoding: Literal["chains", "variables"] = "chains"


class Training(Section):
    epochs: PositiveInt = 20
    batch_size: PositiveInt = 1
    optimiser: str = "adagrad_l1"
    learning_rate: PositiveFloat = 1.0
    l1: NonNegativeFloat = 0.001
    optimiser_options: dict[str, float | int | bool] = {}
    least_count: PositiveInt = 1
    folds: PositiveInt = 5
    given_mentions: bool = False
    few_mentions: NonNegativeInt = 1000


class Thresholds(Section):
    """The least belief in a mention, in a link, and in a link between given mentions."""

    trigger: Share = 0.5
    link: Share = 0.5
    given_link: Share = 0.5


class Evaluation(Section):
    typed: bool = True
    coreference: Literal["average", "conll"] = "average"


class JointSettings(Section):
    """The keys of `features` and `loss` depend on the tasks, and `JointRecipe` checks them."""

    system: Literal["joint"] = "joint"
    name: str = "joint"
    pipeline: str = "en_core_web_md"
    synonyms: str = ""
    tasks: list[str] = []
    cues: dict[str, str] = {}
    about: About = About()
    corpora: dict[str, CorpusOptions] = {}
    candidates: CandidateOptions = CandidateOptions()
    proposer: ProposerOptions = ProposerOptions()
    encoder: EncoderOptions = EncoderOptions()
    antecedents: AntecedentOptions = AntecedentOptions()
    inference: Inference = Inference()
    loss: dict[str, dict[str, NonNegativeFloat]] = {}
    training: Training = Training()
    thresholds: Thresholds = Thresholds()
    evaluation: Evaluation = Evaluation()
    features: dict[str, list[str]]

    @cached_property
    def templates(self) -> dict[str, Templates]:
        return {kind: Templates(kind, templates) for kind, templates in self.features.items()}

    @cached_property
    def cue_index(self) -> Cues:
        return Cues(self.cues)

    @property
    def attributes(self) -> set[str]:
        """All that the templates name."""
        templates = (template for listed in self.features.values() for template in listed)
        return {name for template in templates for name in attributes_of(template)}

    @property
    def user_attributes(self) -> set[str]:
        """The names after `user.` in the templates: functions that the caller must supply."""
        return {name.partition("user.")[2] for name in self.attributes if "user." in name}
