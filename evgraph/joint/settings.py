"""Every key of a joint model's recipe, with its default. `JointSettings` is the top level."""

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
    """`[candidates]`: which spans get variables.

    Attributes:
        source: Phrases that were triggers in training, as in the paper, or a learnt proposer.
        longest_span: In tokens.
        prune_subtypes: Limit each candidate's types.
        exclude_overlaps: Add the `overlap` factors.
        combined_types: How many sets of types on one span are learnt, the commonest first.
        parts_of_words: A trigger may be a part of a token, as in Chinese.
    """

    source: Literal["lexicon", "proposer"] = "lexicon"
    longest_span: Annotated[int, Field(ge=1, le=12)] = 6
    prune_subtypes: bool = True
    exclude_overlaps: bool = False
    combined_types: NonNegativeInt = 0
    parts_of_words: bool = False


class ProposerOptions(Section):
    """`[proposer]`: the log-linear models of head words, boundaries and traits.

    Attributes:
        least_probability: Below this a span is no candidate.
        least_type_share: A type needs this share of the likeliest type's probability.
        vectors, vector_scale: `ROLE.vector` or `ROLE.tensor` inputs, and their length.
        word_l2, extent_l2, trait_l2: The L2 penalties of the three models.
        least_count: Rarer features are dropped.
        sample_rate: The share used of words whose lemma never heads a mention.
        weight: Multiplies its log-odds in the graph.
        traits: Names for `"linked"` (it shares its chain) or `"ATTRIBUTE=VALUE"`.
    """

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
    """`[encoder.fine_tuning]`.

    Attributes:
        layers: How many of the top layers learn. 0 freezes the encoder, and embeddings never learn.
        half_epochs, epochs: On each half of the documents, and then on all.
        rows: A step takes this many times `encoder.window` pieces.
        learning_rate, head_learning_rate: Adam's peak rates for the encoder, and the layers on top.
        sample_rate: The share of sentences without a mention that an epoch uses, weighted to stand
            for the rest. The last epoch uses all.
        dropout, word_dropout: Of hidden units, and of word pieces.
        trait_weight, pair_weight, label_weight, argument_weight: Of those losses, beside 1 for
            types and boundaries.
        graph_epochs, graph_learning_rate: Last epochs under the graph's own loss. They are kept
            only if they help on dev.
        precision: `bfloat16` makes training's products twice as fast with AVX-512 BF16.
    """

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
    """`[encoder]`. A model has one if `base` names it, and `candidates.source` is `proposer`.

    Attributes:
        base: A BERT, RoBERTa or XLM-RoBERTa: its name on the hub, or a folder with `config.json`,
            `tokenizer.json` and `model.safetensors`.
        revision: The hub's branch or commit. A model records the commit.
        window: Word pieces that are read together.
        share, boundary_share: The encoder's part in the blend with the sparse proposer: for types
            and traits, and for boundaries.
    """

    base: str = ""
    revision: str = "main"
    window: Annotated[int, Field(ge=16)] = 128
    share: Share = 0.6
    boundary_share: Share = 0.6
    fine_tuning: FineTuning = FineTuning()


class AntecedentOptions(Section):
    """`[antecedents]`: which pairs may be linked.

    Attributes:
        sentence_distance: The furthest antecedent.
        seen_or_same_lemma: The paper's filter: the two corefer in training, or share a lemma.
        shared_type: The two need a possible type in common.
        most, likeness_weight: How many are kept, and how much similar words count in choosing them.
        distance_penalty: A fixed cost on links for each sentence between them.
        repeat_penalty: A fixed cost on links, times the log of the number of like antecedents:
            those with the mention's stem, or those without.
    """

    sentence_distance: NonNegativeInt = 20
    seen_or_same_lemma: bool = True
    shared_type: bool = False
    most: PositiveInt = 50
    distance_penalty: NonNegativeFloat = 0.0
    repeat_penalty: NonNegativeFloat = 0.0
    likeness_weight: NonNegativeFloat = 2.0


class Inference(Section):
    """`[inference]`.

    Attributes:
        iterations: Sweeps of belief propagation.
        most_iterations: If above 0, resolving runs damped sweeps until no belief moves by 0.001, or
            to this many. Training keeps `iterations`.
        label_weights: Factors on the beliefs in labels before one is chosen, such as `{ happened =
            0.5 }` to favour the rarer statuses.
        chain_weight: With an encoder, the part that its scores of a mention and all of a chain's
            members have in a link, beside the graph's belief.
        one_type_a_chain: Mentions of different types are not linked.
        least_link_probability: No link is made below this, whatever scores best on dev.
        least_link_share: Likewise, the least belief before calibration in a link between mentions
            that the model found. A wrong link costs more pairs than CoNLL F1 shows.
        hard_constraints: Forbid the cells that make no sense, such as a link to a non-trigger.
        decoding: `variables` takes each one's likeliest state, as the paper does.
    """

    iterations: PositiveInt = 5
    most_iterations: NonNegativeInt = 0
    label_weights: dict[str, PositiveFloat] = {}
    chain_weight: Rate = 0.0
    one_type_a_chain: bool = False
    least_link_probability: Rate = 0.0
    least_link_share: Rate = 0.0
    hard_constraints: bool = False
    decoding: Literal["chains", "variables"] = "chains"


class Training(Section):
    """`[training]`: of the graph's weights.

    Attributes:
        batch_size: Documents a step, which are dealt out to all of JAX's devices.
        optimiser, optimiser_options: `adagrad_l1` or an optax optimiser's name, and its further
            arguments.
        l1: The penalty of `adagrad_l1`, on each step.
        least_count: Features that fire in fewer graphs are dropped.
        folds: Each document gets its features from tables that never saw its fold. 1, as in the
            paper, leaks labels.
        given_mentions: Also learn from each document's gold mentions, for `--given-mentions`.
        few_mentions: With fewer than this, `--init` trains only an encoder's last layer.
    """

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
    """`[thresholds]`: least beliefs, for a model that has no dev set to tune them on.

    Attributes:
        trigger, link, given_link: In a mention, a link, and a link between given mentions.
    """

    trigger: Share = 0.5
    link: Share = 0.5
    given_link: Share = 0.5


class Evaluation(Section):
    """`[evaluation]`.

    Attributes:
        typed: Whether types count in dev scores, and by default in `evaluate`.
        coreference: Thresholds maximise this plus trigger F1. The choice of epoch adds half of this
            with given mentions.
    """

    typed: bool = True
    coreference: Literal["average", "conll"] = "average"


class JointSettings(Section):
    """A recipe. The keys of `features` and `loss` depend on the tasks.

    Attributes:
        pipeline: A spaCy package or folder, with a `tok2vec`, a tagger and a parser.
        synonyms: A Cilin file, for the synonym attributes.
        tasks: Any of `status`, `realis`, `salience` and `arguments`, or your own.
        cues: For a type, the words that suggest it, apart by spaces.
        about: `summary`, `data`, `terms` and `limits`, for the card.
        corpora: For a named corpus, the `tasks`, `types` and `regions` that it labels.
        loss: For each task a `weight` and the costs of its errors, all 1 by default. `trigger` has
            `false_trigger`, `missed_trigger` and `wrong_type`; `anaphoricity` has `false_anaphor`
            and `false_new`; `coreference` has those and `wrong_link`; `status`, `realis` and
            `salience` have `wrong_label`; `arguments` has `false_argument`, `missed_argument` and
            `wrong_argument`.
        features: For each kind of factor, its templates.
    """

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
