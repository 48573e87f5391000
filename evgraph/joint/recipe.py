"""The settings of a joint model. docs/training.md explains each."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from evgraph.joint.candidates.pairs import candidate_attributes, pair_attributes
from evgraph.joint.features.spans import SPAN_ATTRIBUTES, SPAN_VECTORS
from evgraph.joint.features.templates import Templates, attributes_of
from evgraph.joint.neural.recipe import EncoderOptions
from evgraph.model.recipes import About, Section, Share, suggest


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


class AntecedentOptions(Section):
    sentence_distance: NonNegativeInt = 20
    seen_or_same_lemma: bool = True
    shared_type: bool = False
    most: PositiveInt = 50
    distance_penalty: NonNegativeFloat = 0.0
    repeat_penalty: NonNegativeFloat = 0.0
    likeness_weight: NonNegativeFloat = 2.0


class Features(Section):
    word: list[str] = []
    extent: list[str] = []
    trait: list[str] = []
    subtype: list[str]
    anaphoricity: list[str]
    new: list[str]
    link: list[str]
    subtype_anaphoricity: list[str] = []
    subtype_antecedent: list[str] = []
    anaphoricity_antecedent: list[str] = []


class Inference(Section):
    iterations: PositiveInt = 5
    hard_constraints: bool = False
    decoding: Literal["chains", "variables"] = "chains"


class TriggerLoss(Section):
    weight: NonNegativeFloat = 1.0
    false_trigger: NonNegativeFloat = 1.0
    missed_trigger: NonNegativeFloat = 1.0
    wrong_type: NonNegativeFloat = 1.0


class AnaphoricityLoss(Section):
    weight: NonNegativeFloat = 1.0
    false_anaphor: NonNegativeFloat = 1.0
    false_new: NonNegativeFloat = 1.0


class CoreferenceLoss(AnaphoricityLoss):
    wrong_link: NonNegativeFloat = 1.0


class Loss(Section):
    trigger: TriggerLoss = TriggerLoss()
    anaphoricity: AnaphoricityLoss = AnaphoricityLoss()
    coreference: CoreferenceLoss = CoreferenceLoss()


class Training(Section):
    epochs: PositiveInt = 20
    batch_size: PositiveInt = 1
    optimiser: str = "adagrad_l1"
    learning_rate: PositiveFloat = 1.0
    l1: NonNegativeFloat = 0.001
    optimiser_options: dict[str, float | int | bool] = {}
    least_count: PositiveInt = 1
    folds: PositiveInt = 1
    given_mentions: bool = False


class Thresholds(Section):
    """The least belief in a mention, in a link, and in a link between given mentions."""

    trigger: Share = 0.5
    link: Share = 0.5
    given_link: Share = 0.5


class Evaluation(Section):
    typed: bool = True
    coreference: Literal["average", "conll"] = "average"


class JointRecipe(Section):
    system: Literal["joint"] = "joint"
    name: str = "joint"
    pipeline: str = "en_core_web_md"
    synonyms: str = ""
    about: About = About()
    candidates: CandidateOptions = CandidateOptions()
    proposer: ProposerOptions = ProposerOptions()
    encoder: EncoderOptions = EncoderOptions()
    antecedents: AntecedentOptions = AntecedentOptions()
    inference: Inference = Inference()
    loss: Loss = Loss()
    training: Training = Training()
    thresholds: Thresholds = Thresholds()
    evaluation: Evaluation = Evaluation()
    features: Features

    @cached_property
    def templates(self) -> dict[str, Templates]:
        return {kind: Templates(kind, templates) for kind, templates in self.features}

    @property
    def user_attributes(self) -> set[str]:
        """The names after `user.` in the templates: functions that the caller must supply."""
        names = (name for _, own in self.features for one in own for name in attributes_of(one))
        return {name.partition("user.")[2] for name in names if "user." in name}

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        users = {f"user.{name}" for name in self.user_attributes}
        traits = list(self.proposer.traits) if self.candidates.source == "proposer" else []
        of_spans, of_candidates = SPAN_ATTRIBUTES | users, candidate_attributes(traits) | users
        of_pairs = pair_attributes(of_candidates, traits)
        known = {
            "word": of_spans,
            "extent": of_spans,
            "trait": of_spans,
            "subtype": of_candidates | {"type", "type_prior", "type_share"},
            "anaphoricity": of_candidates,
            "new": of_candidates,
            "link": of_pairs,
            "subtype_anaphoricity": of_candidates | {"type", "anaphoric"},
            "subtype_antecedent": of_pairs | {"earlier.type", "later.type", "same.type"},
            "anaphoricity_antecedent": of_candidates | {"anaphoric", "linked"},
        }
        for kind, templates in self.features:
            for name in (name for template in templates for name in attributes_of(template)):
                if name not in known[kind]:
                    remedy = suggest(name, known[kind])
                    if name.rpartition(".")[2] in self.proposer.traits and not traits:
                        remedy = 'Traits need candidates.source = "proposer".'
                    raise ValueError(f"features.{kind} has no attribute {name!r}. {remedy}")
        if self.encoder.base and self.candidates.source != "proposer":
            raise ValueError('An encoder needs candidates.source = "proposer".')
        for name in self.proposer.vectors:
            if name not in SPAN_VECTORS:
                raise ValueError(f"proposer.vectors has no {name!r}. {suggest(name, SPAN_VECTORS)}")
        return self
