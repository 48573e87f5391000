"""One article's factor graph: which story it belongs to, and which event each chain is.

`story` is new or an earlier story, and each chain's variable is new or an earlier event. A factor
joins each chain to the story, so the chains weigh in on the story and, through it, on each other.
"""

from functools import cached_property

import numpy as np

from evgraph.across.choices import Choices
from evgraph.across.profiles import Profile
from evgraph.across.weights import LinkWeights, label_keys, link_terms, story_terms
from evgraph.arrays import Floats, Ints
from evgraph.graph.factor_graph import FactorGraph

STORY = "story"


class ArticleGraph:
    """Attributes:
    rows: For each chain that has a choice, where its candidates lie among the choices' rows.
    """

    def __init__(self, article: Profile, choices: Choices) -> None:
        self.article, self.choices = article, choices
        chains, starts, counts = np.unique(choices.chains, return_index=True, return_counts=True)
        self.rows = {
            chain: slice(start, start + count)
            for chain, start, count in zip(
                chains.tolist(), starts.tolist(), counts.tolist(), strict=True
            )
        }

    def variable(self, chain: int) -> str:
        return f"{self.article.labels[chain][2]}_{chain}"

    @cached_property
    def keys(self) -> Ints:
        return label_keys(self.choices.labels, self.article.given)

    @cached_property
    def link_cells(self) -> Ints:
        """Each row's place among the states of the chains."""
        chains = self.choices.chains
        return np.arange(len(chains)) + np.cumsum(np.diff(chains, prepend=-1) > 0)

    @cached_property
    def agreements(self) -> Ints:
        """The kind of each cell of the factors between the story and the chains."""
        choices, tables = self.choices, [np.zeros(0, np.int32)]
        for chain, rows in self.rows.items():
            table = np.zeros((1 + len(choices.stories), 1 + rows.stop - rows.start), np.int32)
            table[1:, 0], table[0, 1:] = 1, 2
            table[1:, 1:] = 3 + choices.in_story[rows].T
            table += 4 * (table > 0) * (chain in self.article.main_chains)
            table[:, 1:] *= [isinstance(target, str) for target in choices.targets[rows]]
            tables.append(table.ravel())
        return np.concatenate(tables)

    def tables(self, scorer: LinkWeights) -> tuple[Floats, Floats]:
        """The features of the stories, and of the links."""
        choices = self.choices
        return (
            scorer.table("story", choices.of_stories, len(choices.stories)),
            scorer.table("link", choices.of_links, len(choices.targets)),
        )

    def factor_graph(self, scorer: LinkWeights) -> FactorGraph:
        choices, params, graph = self.choices, scorer.params, FactorGraph()
        of_stories, of_links = self.tables(scorer)
        graph.add_variable(STORY, ["new", *(f"s{story}" for story in choices.stories)])
        states = [
            [
                "new",
                *(at if isinstance(at, str) else self.variable(at) for at in choices.targets[rows]),
            ]
            for rows in self.rows.values()
        ]
        chains = graph.add_variables(list(map(self.variable, self.rows)), states)[:, None]
        links = np.zeros(len(self.rows) + len(of_links), np.float32)
        links[self.link_cells] = link_terms(params, of_links).sum(axis=1)
        links[self.link_cells] += params["labels"][self.keys].sum(axis=1)
        graph.add_factor(
            [STORY], np.append([0], story_terms(params, of_stories).sum(axis=1)), group="story"
        )
        graph.add_factors(chains, links, group="event")
        weights = np.append([0], params["agreements"][1:])[self.agreements]
        graph.add_factors(np.hstack([0 * chains, chains]), weights, group="story_event")
        return graph
